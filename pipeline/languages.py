"""The languages that have a normalizer and a g2p."""

from typing import Any, Literal

from .errors import InputError
from .registry import PARTS

Language = Literal["ko", "en"]
_NAMES = {"ko": "korean", "en": "english"}


def part_for(language: Language, kind: Literal["normalizer", "g2p"]) -> Any:
    """A new part of that kind, with its default options."""
    if language not in _NAMES:
        raise InputError(f"no language is named {language!r}; choose {' or '.join(_NAMES)}")
    return PARTS.load(f"{_NAMES[language]}_{kind}")()

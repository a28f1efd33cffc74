"""Scoring the spoken form of a recogniser that writes digits and punctuation."""

import re

import numpy as np

from ...pipeline.compiled import Ints
from ...pipeline.protocols import Normalizer
from ...pipeline.symbols import Symbols
from .vocabulary import RESERVED, UNKNOWN

_PUNCTUATION = re.compile(r"[^\w\s'<>]")  # an apostrophe and <unk> are spelling
_UNASKED = -1


def spoken_form(text: str, normalizer: Normalizer | None) -> str:
    if normalizer is None or text == RESERVED[UNKNOWN]:
        return text
    return _PUNCTUATION.sub(" ", normalizer.normalize(text).text)


class WrittenUnits:
    """Finds the units whose spoken form differs, asking the normalizer about each only once."""

    def __init__(self, symbols: Symbols, normalizer: Normalizer | None) -> None:
        self._texts, self._normalizer = symbols.spellings, normalizer
        self._differs = np.full(len(symbols), _UNASKED, np.int8)

    def occur_in(self, labels: Ints) -> bool:
        if self._normalizer is None or not self._differs[labels].any():
            return False
        for label in set(labels[self._differs[labels] == _UNASKED].tolist()):
            text = self._texts[label].strip()
            self._differs[label] = spoken_form(text, self._normalizer) != text
        return bool(self._differs[labels].any())

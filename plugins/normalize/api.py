"""The normalizers as plain functions.

>>> normalize("400m 앞")
'사백 미터 앞'
>>> canonical("테헤란로 사백이십칠", "address")
'테헤란로 427'
"""

from functools import cache
from typing import Any, Literal

from ...pipeline.languages import Language, part_for
from ...pipeline.protocols import Normalizer


def normalize(text: str, language: Language = "ko") -> str:
    """`text` as it is spoken. What cannot be read aloud is passed on."""
    return _normalizer(language).normalize(text).text


def canonical(
    text: str, kind: Literal["address", "time"], language: Language = "ko"
) -> str | dict[str, Any] | None:
    """An address with its numbers in digits, or a time as fields; None with nothing to add."""
    return _normalizer(language).canonical(text, kind)


@cache
def _normalizer(language: Language) -> Normalizer:
    normalizer: Normalizer = part_for(language, "normalizer")
    return normalizer

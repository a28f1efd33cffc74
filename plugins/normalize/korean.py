"""The Korean normalizer.

Its patterns are imported when first needed: many recognisers write nothing but Hangul, and
never pay for compiling them.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

from ...pipeline.speech import Spoken
from .counters import CLINGING
from .rewriting import Piece, Rule, rewrite, scan

_NEEDS_READING = re.compile("[^가-힣 .,?!]")


class KoreanNormalizer:
    """Writes numbers, signs and letters in Hangul, as they are said."""

    def normalize(self, text: str) -> Spoken:
        if not _NEEDS_READING.search(text):
            return Spoken.unchanged(text)
        return rewrite(text, _pieces, CLINGING)

    def canonical(self, text: str, kind: str) -> str | dict[str, Any] | None:
        """An `address` with its numbers in digits, or a `time` as fields; else None."""
        if kind == "time":
            from .times import parse_time

            return parse_time(self.normalize(text).text)
        if kind == "address":
            from .addresses import canonical_address

            address = canonical_address(unicodedata.normalize("NFKC", text))
            return None if address == " ".join(text.split()) else address
        return None


def _pieces(text: str) -> Iterator[Piece]:
    return scan(text, _NEEDS_READING, _rules())


@cache
def _rules() -> list[Rule]:
    from . import letters, quantities

    return [*letters.RULES, *quantities.RULES]

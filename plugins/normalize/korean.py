"""The Korean normalizer."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ...pipeline.protocols import Phonemizer
from ...pipeline.speech import Spoken
from .counters import CLINGING
from .rewriting import Piece, Rule, rewrite, scan

_NEEDS_READING = re.compile("[^가-힣 .,?!]")


class KoreanNormalizer:
    """Writes numbers, signs and letters in Hangul, as they are said.

    Given an `english` phonemizer, Latin words are read as loanwords. Without one, all but the
    listed names are spelled out.
    """

    def __init__(self, english: Phonemizer | None = None) -> None:
        self.english = english

    def normalize(self, text: str) -> Spoken:
        if not _NEEDS_READING.search(text):
            return Spoken.unchanged(text)
        return rewrite(text, self._pieces, CLINGING)

    def canonical(self, text: str, kind: str) -> str | dict[str, Any] | None:
        """An `address` with its numbers in digits, or a `time` as fields; else None."""
        from .addresses import canonical_address
        from .times import parse_time

        if kind == "time":
            return parse_time(self.normalize(text).text)
        if kind == "address":
            address = canonical_address(unicodedata.normalize("NFKC", text))
            return None if address == " ".join(text.split()) else address
        return None

    def _pieces(self, text: str) -> Iterator[Piece]:
        return scan(text, _NEEDS_READING, self._rules)

    @cached_property
    def _rules(self) -> list[Rule]:
        # Many recognisers write nothing but Hangul, and never pay for compiling these.
        from . import letters, quantities

        return [*letters.rules(self.english), *quantities.RULES]

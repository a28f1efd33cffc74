"""Written text to its pronunciation in one call: the normalizer, then the g2p.

>>> g2p("독립문 3번 출구", "hangul")
'동님문 삼 번 출구'
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from ...pipeline.errors import InputError
from ...pipeline.languages import Language, part_for
from ...pipeline.protocols import Normalizer, Phonemizer
from ...pipeline.speech import Phonemes
from .english import EnglishG2p
from .korean import KoreanG2p
from .notation import as_hangul, as_ipa, as_symbols

Notation = Literal["symbols", "ipa", "hangul"]


class Sound(NamedTuple):
    """A phoneme that came from `written[start:end]`."""

    symbol: str
    start: int
    end: int


class Pronouncer:
    """Pronounces written text. `lexicons` are files of Korean exceptions, in `encoding`."""

    def __init__(
        self, language: Language = "ko", lexicons: Sequence[Path] = (), encoding: str = "utf-8"
    ) -> None:
        self.normalizer: Normalizer = part_for(language, "normalizer")
        self._korean = language == "ko"
        if lexicons and not self._korean:
            raise InputError("a lexicon of exceptions is for Korean only")
        self.phonemizer: Phonemizer = (
            KoreanG2p(lexicons, encoding=encoding) if self._korean else EnglishG2p()
        )

    def say(self, text: str, notation: Notation = "symbols") -> str:
        """The standard pronunciation. What cannot be read stays in its place."""
        spoken = self.normalizer.normalize(text).text
        return self._write(spoken, self.phonemizer.phonemize(spoken), notation)

    def alternatives(self, text: str, notation: Notation = "symbols") -> list[str]:
        """The standard pronunciation, then the permitted ones."""
        spoken = self.normalizer.normalize(text).text
        return [
            self._write(spoken, each, notation) for each in self.phonemizer.pronunciations(spoken)
        ]

    def sounds(self, text: str) -> list[Sound]:
        """Each phoneme with the stretch of `text` that gave it."""
        spoken, starts, ends = self.normalizer.normalize(text)
        return [
            Sound(self.phonemizer.inventory[each], starts[at], ends[at])
            for each, at in zip(*self.phonemizer.phonemize(spoken), strict=True)
        ]

    def kaldi_rows(self, word: str) -> list[str]:
        """The word's rows of a `lexicon.txt`: none if some letter or digit of it cannot be read."""
        spoken = self.normalizer.normalize(word).text
        readings = self.phonemizer.pronunciations(spoken)
        inventory = self.phonemizer.inventory
        unread = set(as_symbols(spoken, readings[0], inventory).split()) - set(inventory)
        if not readings[0].ids or any(map(str.isalnum, "".join(unread))):
            return []
        return [" ".join([word, *(inventory[each] for each in ids)]) for ids, _ in readings]

    def _write(self, spoken: str, phonemes: Phonemes, notation: Notation) -> str:
        if notation == "symbols":
            return as_symbols(spoken, phonemes, self.phonemizer.inventory)
        if notation == "ipa":
            return as_ipa(spoken, phonemes, self.phonemizer.inventory)
        if notation == "hangul" and self._korean:
            return as_hangul(spoken, phonemes)
        choices = "symbols, ipa or hangul" if self._korean else "symbols or ipa for English"
        raise InputError(f"cannot write a pronunciation as {notation}; choose {choices}")


_pronouncer = cache(Pronouncer)


def g2p(text: str, notation: Notation = "symbols", language: Language = "ko") -> str:
    return _pronouncer(language).say(text, notation)

"""A word as its n-grams of characters, jamo or phonemes, and a vector for each n-gram."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

import msgspec
import numpy as np

from ...pipeline.languages import Language, part_for
from ...pipeline.protocols import Normalizer, Phonemizer
from .algebra import Matrix

SubwordUnits = Literal["char", "jamo", "phoneme"]
Pronunciation = Literal["shortest", "standard", "all"]

_LONGEST_WORD = 64  # characters; the rest of a longer word gives no n-gram


@cache
def _speech_parts(language: Language) -> tuple[Normalizer, Phonemizer]:
    return part_for(language, "normalizer"), part_for(language, "g2p")


class Spelling(msgspec.Struct, frozen=True):
    units: SubwordUnits
    language: Language
    shortest: int
    longest: int
    pronunciation: Pronunciation = "shortest"

    def ngrams(self, word: str) -> list[str]:
        """The distinct n-grams, with < and > for the word's edges: `<독립`, or `<_d_o`."""
        return list(dict.fromkeys(self.ngrams_with_repeats(word)))

    def ngrams_with_repeats(self, word: str) -> list[str]:
        joint = "_" if self.units == "phoneme" else ""
        grams = []
        for symbols in self._spell(word[:_LONGEST_WORD]):
            edged = ["<", *symbols, ">"]
            for size in range(self.shortest, min(self.longest, len(edged)) + 1):
                grams += [joint.join(edged[at : at + size]) for at in range(len(edged) - size + 1)]
        return [gram for gram in grams if gram not in ("<", ">")]

    def _spell(self, word: str) -> Sequence[Sequence[str]]:
        if self.units == "phoneme":
            return self._pronounce(word)
        return [unicodedata.normalize("NFD", word) if self.units == "jamo" else word]

    def _pronounce(self, word: str) -> list[list[str]]:
        normalizer, g2p = _speech_parts(self.language)
        spoken = normalizer.normalize(word).text
        choices = [each.ids for each in g2p.pronunciations(spoken) if each.ids]
        if self.pronunciation == "shortest":
            choices.sort(key=len)
        chosen = choices if self.pronunciation == "all" else choices[:1]
        return [[g2p.inventory[symbol] for symbol in ids] for ids in chosen]


def choose_inventory(
    grams_of_words: Iterable[list[str]], limit: int | None = None, share: float = 1.0
) -> list[str]:
    """The n-grams that words have in common, commonest first.

    At most `limit` are kept, and no more than make up `share` of all their occurrences.
    """
    counts = Counter(gram for grams in grams_of_words for gram in grams)
    common = [gram for gram, count in counts.most_common() if count > 1]
    running = np.cumsum([0] + [counts[gram] for gram in common])
    return common[: np.searchsorted(running, share * running[-1])][:limit]


def _fasttext_hash(gram: str) -> int:
    """FNV-1a as fastText has it, over bytes taken as signed."""
    value = 2166136261
    for byte in memoryview(gram.encode()).cast("b"):
        value = (value ^ byte) * 16777619 & 0xFFFFFFFF
    return value


@dataclass(frozen=True)
class Subwords:
    """A word's vector is `offset` plus the known rows of its n n-grams, divided by n ** `power`."""

    spelling: Spelling
    inventory: list[str] | None
    "The n-gram of each row, or None for a fastText model, whose rows are found by a hash."
    matrix: Matrix
    offset: Matrix
    power: float = 1.0

    @cached_property
    def _index(self) -> dict[str, int]:
        return {gram: row for row, gram in enumerate(self.inventory or [])}

    def compose(self, word: str) -> Matrix | None:
        """None if the word has no known n-gram."""
        if self.inventory is None:
            grams = self.spelling.ngrams_with_repeats(word)
            rows = [_fasttext_hash(gram) % len(self.matrix) for gram in grams]
        else:
            grams = self.spelling.ngrams(word)
            rows = [self._index[gram] for gram in grams if gram in self._index]
        if not rows:
            return None
        vector: Matrix = self.matrix[rows].sum(axis=0) / len(grams) ** self.power + self.offset
        return vector

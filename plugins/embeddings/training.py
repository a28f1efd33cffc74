"""Training word and subword vectors for one language (Chung et al., 2017)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from ...pipeline.errors import InputError, require
from ...pipeline.files import read_lines
from ...pipeline.languages import Language
from ...pipeline.progress import progress
from .corpus import Corpus, open_spool
from .segment import split_words
from .skipgram import SkipGram, Weights, train_skipgram
from .subwords import Pronunciation, Spelling, Subwords, choose_inventory
from .vectors import WordVectors

_NGRAMS = {
    ("ko", "char"): (1, 3),
    ("ko", "jamo"): (3, 5),
    ("ko", "phoneme"): (3, 5),
    ("en", "char"): (4, 5),
    ("en", "jamo"): (4, 5),
    ("en", "phoneme"): (3, 4),
}
_LONGEST_NGRAM = 12

# In a large Korean corpus the strongest directions tell nouns from endings and one register from
# another, and hide meaning. In English, and in a small vocabulary, they are meaning.
_KOREAN_DROPPED = 2
_LARGE_VOCABULARY = 10_000
_FEWEST_REFINED_DIMENSIONS = 8


@dataclass(frozen=True)
class Units:
    units: Literal["word", "char", "jamo", "phoneme"] = "char"
    "What a word is made of. With `word`, an unseen word has no vector."
    ngrams: tuple[int, int] | None = None
    "The shortest and the longest n-gram, as in --ngrams 2 5. The default suits the units."
    max_subwords: int | None = None
    "Keep only this many of the commonest n-grams."
    subword_share: float = 1.0
    "Keep only the commonest n-grams that make up this share of all, such as 0.9."
    pronunciation: Pronunciation = "shortest"
    "Which of a word's pronunciations give its phoneme n-grams."
    language: Language | None = None
    "Chooses the g2p and the defaults. By default ko if most words are in Hangul."
    segment: bool = True
    "Cut Korean words into stem and ending. Turn it off for text that is cut already."

    def __post_init__(self) -> None:
        if self.ngrams and not 1 <= self.ngrams[0] <= self.ngrams[1] <= _LONGEST_NGRAM:
            raise InputError(
                f"--ngrams: give the shorter first, and both from 1 to {_LONGEST_NGRAM}"
            )
        if self.max_subwords is not None and self.max_subwords < 1:
            raise InputError(f"--max-subwords {self.max_subwords}: must be 1 or more")
        if not 0 < self.subword_share <= 1:
            raise InputError(
                f"--subword-share {self.subword_share}: must be above 0, and at most 1"
            )

    def spelling(self, language: Language) -> Spelling | None:
        if self.units == "word":
            return None
        shortest, longest = self.ngrams or _NGRAMS[language, self.units]
        return Spelling(self.units, language, shortest, longest, self.pronunciation)


@dataclass(frozen=True)
class Trained:
    """Skip-gram's weights, from which either kind of vectors is made."""

    language: Language
    vocabulary: dict[str, int]
    spelling: Spelling | None
    inventory: list[str]
    ngram_rows: list[list[int]]
    weights: Weights

    def plain(self) -> WordVectors:
        """The vectors as the paper has them."""
        subwords = None
        if self.spelling and self.weights.ngrams is not None:
            offset = np.zeros_like(self.weights.words[0])
            subwords = Subwords(self.spelling, self.inventory, self.weights.ngrams, offset)
        counts = np.array(list(self.vocabulary.values()))
        return WordVectors(list(self.vocabulary), self.weights.words, counts, subwords)

    def refined(self) -> WordVectors:
        from . import refine  # scikit-learn is slow to import, and --help imports this module

        plain = self.plain()
        if plain.dimensions < _FEWEST_REFINED_DIMENSIONS:
            return plain
        large_korean = self.language == "ko" and len(plain.words) >= _LARGE_VOCABULARY
        dropped = _KOREAN_DROPPED if large_korean else 0
        matrix = refine.spread(self.weights.words, dropped)
        # Korean syllables say enough of an unseen word that it is best left as guessed.
        axis = refine.common_axis(plain.dimensions) * (self.language == "en")
        subwords = None
        if self.spelling and self.inventory:
            ngrams = refine.refit_ngrams(matrix, plain.counts, self.ngram_rows)
            subwords = Subwords(self.spelling, self.inventory, ngrams, axis, refine.NGRAM_POWER)
        return WordVectors(plain.words, matrix + axis, plain.counts, subwords)


def train_monolingual(
    paths: Sequence[str | Path], units: Units, settings: SkipGram, encoding: str = "utf-8"
) -> Trained:
    """Train on text files, with one sentence or paragraph a line."""
    require("gensim", "train")
    names = ", ".join(map(str, paths))
    with open_spool() as spool:
        for path in paths:
            for line in progress(read_lines(path, encoding), f"reading {path}"):
                if words := split_words(line):
                    spool.add(words)
        if not len(spool):
            raise InputError(f"{names}: no words to train on")
        corpus = Corpus(spool, units.segment)
        tokens = corpus.counts.total()
        min_count = settings.min_count or min(5, max(1, round(math.sqrt(tokens) / 600)))
        vocabulary = corpus.vocabulary(min_count)
        if len(vocabulary) < 2:
            raise InputError(
                f"{names}: fewer than two different words reach --min-count {min_count}"
            )
        language = units.language or corpus.language
        spelling = units.spelling(language)
        inventory, rows = (
            _number_ngrams(list(vocabulary), spelling, units) if spelling else ([], [])
        )
        weights = train_skipgram(
            corpus.__getitem__, len(corpus), tokens, vocabulary, settings, rows
        )
    return Trained(language, vocabulary, spelling, inventory, rows, weights)


def _number_ngrams(
    words: list[str], spelling: Spelling, units: Units
) -> tuple[list[str], list[list[int]]]:
    grams_of_words = [spelling.ngrams(word) for word in progress(words, "spelling")]
    inventory = choose_inventory(grams_of_words, units.max_subwords, units.subword_share)
    index = {gram: row for row, gram in enumerate(inventory)}
    return inventory, [[index[gram] for gram in grams if gram in index] for grams in grams_of_words]

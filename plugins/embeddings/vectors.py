"""The vectors of one language."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .algebra import Matrix, Rows, best_first, products, unit_rows
from .segment import cut_ending, split_words
from .subwords import Subwords

# An ending tells 잠실까지 from 잠실에서, but the stem carries the meaning.
_ENDING_WEIGHT = 0.3

Match = tuple[str, float]


@dataclass
class WordVectors:
    """A vocabulary, commonest word first, with a row of `matrix` and a count for each word."""

    words: list[str]
    matrix: Matrix
    counts: Rows
    subwords: Subwords | None = None

    def __post_init__(self) -> None:
        self.dimensions: int = self.matrix.shape[1]
        self.index = {word: row for row, word in enumerate(self.words)}

    @cached_property
    def unit_matrix(self) -> Matrix:
        return unit_rows(self.matrix)

    def row(self, word: str) -> int | None:
        """Where the vocabulary has the word, as written or else in lower case."""
        return self.index.get(word, self.index.get(word.lower()))

    def count(self, word: str) -> int:
        row = self.row(word)
        return 0 if row is None else int(self.counts[row])

    def lookup(self, words: Sequence[str]) -> Matrix:
        """One row a word; zeros for a word that has no vector."""
        found = np.zeros((len(words), self.dimensions), np.float32)
        for at, word in enumerate(words):
            if (row := self.row(word)) is not None:
                found[at] = self.matrix[row]
            elif parts := split_words(word):
                vectors = [each for each in map(self._compose, parts) if each is not None]
                if len(vectors) == len(parts):
                    found[at] = np.mean(vectors, axis=0)
        return found

    def _compose(self, word: str) -> Matrix | None:
        stem, *ending = cut_ending(word, self.index)
        if stem not in self.index:
            return self.subwords.compose(word) if self.subwords else None
        vector: Matrix = self.matrix[self.index[stem]]
        if ending and ending[0] in self.index:
            ending_vector = self.matrix[self.index[ending[0]]]
            vector = (1 - _ENDING_WEIGHT) * vector + _ENDING_WEIGHT * ending_vector
        return vector

    def nearest(self, words: Sequence[str], count: int = 10) -> Iterator[list[Match]]:
        """For each word, the other words of highest cosine; none for a word without a vector."""
        queries = unit_rows(self.lookup(words))
        for block, cosines in products(queries, self.unit_matrix):
            for word, query, scores in zip(words[block], queries[block], cosines, strict=True):
                if (own := self.row(word)) is not None:
                    scores[own] = -np.inf
                yield self.matches(scores, count) if query.any() else []

    def matches(self, scores: Matrix, count: int) -> list[Match]:
        """The best words, given a score for each of the vocabulary."""
        return [(self.words[row], float(scores[row])) for row in best_first(scores, count)]


def counts_from_ranks(size: int) -> Rows:
    """Counts by Zipf's law, for a vocabulary of which only the order is known."""
    return size // np.arange(1, size + 1)

"""Two languages in one space, and translation between them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from .algebra import Matrix, crowding, products, unit_rows
from .vectors import Match, WordVectors

Retrieval = Literal["cosine", "csls", "informed"]

# A rare word's nearest neighbours are all the rare words of its few sentences. Of those, the
# commoner and the one spelt alike (a cognate or a name) is more often the translation.
_FREQUENCY_WEIGHT = 0.05
_SPELLING_WEIGHT = 0.6


@dataclass
class BilingualVectors:
    source: WordVectors
    target: WordVectors

    def __post_init__(self) -> None:
        self.dimensions: int = self.source.dimensions

    def reversed(self) -> "BilingualVectors":
        return BilingualVectors(self.target, self.source)

    def lookup(self, words: Sequence[str]) -> Matrix:
        """One row a word of either language. A word of both is taken where it is commoner."""
        found = self.source.lookup(words)
        for at, word in enumerate(words):
            if not found[at].any() or self.target.count(word) > self.source.count(word):
                found[at] = self.target.lookup([word])[0]
        return found

    @cached_property
    def _target_crowding(self) -> Matrix:
        return crowding(self.target.unit_matrix, self.source.unit_matrix)

    def translate(
        self, words: Sequence[str], count: int = 10, retrieval: Retrieval = "informed"
    ) -> Iterator[list[Match]]:
        """For each source word, the best target words; none for a word without a vector.

        `csls` (Conneau et al., 2018) takes from twice the cosine how near the target is to all
        source words, less a constant. `informed` adds the target's frequency and spelling.
        """
        queries = unit_rows(self.source.lookup(words))
        for block, scores in products(queries, self.target.unit_matrix):
            if retrieval != "cosine":
                scores = 2 * scores - self._target_crowding
            if retrieval == "informed":
                scores += self._prior(words[block])
            for query, row in zip(queries[block], scores, strict=True):
                yield self.target.matches(row, count) if query.any() else []

    def _prior(self, words: Sequence[str]) -> Matrix:
        lowered = [word.lower() for word in words]
        alike: Matrix = cdist(lowered, self.target.words, scorer=Indel.normalized_similarity)
        frequency = np.log(self.target.counts / self.target.counts.max(), dtype=np.float32)
        prior: Matrix = _SPELLING_WEIGHT * alike**2 + _FREQUENCY_WEIGHT * frequency
        return prior

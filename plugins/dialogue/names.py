"""Telling offered candidates apart by a part of their names, even a misheard one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...pipeline.compiled import Bytes, Floats, kernel
from ...pipeline.frame import Place
from ...pipeline.protocols import Normalizer, Phonemizer
from ...pipeline.tokens import letters_of

_MIN_LETTERS = 2
_MAX_WORDS = 4
_GAP = 0.8  # the cost of a phoneme that only one side has
_TOLERANCE = 0.15  # the most cost for each phoneme heard
_MARGIN = 0.25  # by which the nearest name must be nearer than the next


class Heard(NamedTuple):
    letters: str
    phonemes: Bytes


class Match(NamedTuple):
    """The candidates that some words could name. More than one means that they are ambiguous."""

    positions: list[int]
    likeness: float  # 1 for words that are in the name


class Names:
    """Without a phonemizer, only parts that are spelled right match."""

    def __init__(self, normalizer: Normalizer | None, phonemizer: Phonemizer | None) -> None:
        self._normalizer = normalizer
        self._phonemizer = phonemizer
        self._distances = phonemizer.distances() if phonemizer else None

    def hear(self, text: str) -> Heard:
        spoken = self._normalizer.normalize(text).text if self._normalizer else text
        ids = self._phonemizer.phonemize(spoken).ids if self._phonemizer else b""
        return Heard(letters_of(spoken), np.frombuffer(ids, np.uint8))

    def prepare(self, offered: Sequence[Place]) -> list[list[Heard]]:
        return [[self.hear(name) for name in (place.name, *place.aliases)] for place in offered]

    def match(self, text: str, offered: list[list[Heard]]) -> Match | None:
        said = self.hear(text)
        if len(said.letters) < _MIN_LETTERS:
            return None
        # A whole name is no part: 강남역 is not ambiguous beside 강남역 3번 출구.
        whole = [
            at
            for at, own in enumerate(offered)
            if any(name.letters == said.letters for name in own)
        ]
        if whole:
            return Match(whole, 1.0)
        words = text.split()
        readings = [[said]]
        if 1 < len(words) <= _MAX_WORDS and min(map(len, words)) >= _MIN_LETTERS:
            readings.append([self.hear(word) for word in words])  # in any order: 역삼 스타벅스
        costs = [
            min(sum(self._cost(part, name) for part in parts) for parts in readings for name in own)
            for own in offered
        ]
        error = min(costs) / max(len(said.phonemes), 1)
        if error > _TOLERANCE:
            return None
        near = [at for at, cost in enumerate(costs) if cost < min(costs) + _MARGIN]
        return Match(near, 1 - 2 * error)

    def _cost(self, part: Heard, name: Heard) -> float:
        if part.letters in name.letters:
            return 0.0
        if self._distances is None or not len(part.phonemes):
            return np.inf
        return max(_cost_within(part.phonemes, name.phonemes, self._distances), _MARGIN)


@kernel
def _cost_within(part: Bytes, name: Bytes, distances: Floats) -> float:
    """The least weighted edit distance from `part` to any stretch of `name`."""
    row = np.zeros(len(name) + 1)
    for phoneme in part:
        diagonal = row[0]
        row[0] += _GAP
        for at in range(1, len(row)):
            replaced = diagonal + distances[phoneme, name[at - 1]]
            diagonal = row[at]
            row[at] = min(replaced, row[at] + _GAP, row[at - 1] + _GAP)
    return float(row.min())

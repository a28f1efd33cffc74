"""A corpus that is read once and spooled to disk, so that only its vocabulary is in memory."""

import tempfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import IO

import numpy as np

from ...pipeline.files import naming_full_disk
from .segment import cut_ending, language_of, learn_stems

_COUNTING_BLOCK = 1 << 22


class Spool:
    """Takes sentences, and writes the numbers of their words to a file."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.ids: defaultdict[str, int] = defaultdict(count().__next__)
        self.bounds = array("q", [0])

    def add(self, words: list[str]) -> None:
        self.file.write(array("i", map(self.ids.__getitem__, words)))
        self.bounds.append(self.bounds[-1] + len(words))

    def __len__(self) -> int:
        return len(self.bounds) - 1


@contextmanager
def open_spool() -> Iterator[Spool]:
    with naming_full_disk(tempfile.gettempdir()), tempfile.TemporaryFile() as file:
        yield Spool(file)


class Corpus:
    """The sentences of a spool that is not empty, as tokens: words, or stems and endings."""

    def __init__(self, spool: Spool, segment: bool = True) -> None:
        spool.file.flush()
        self._bounds = spool.bounds
        self._ids = np.asarray(np.memmap(spool.file, np.int32, "r"))
        totals = np.zeros(len(spool.ids), np.int64)
        for start in range(0, len(self._ids), _COUNTING_BLOCK):
            totals += np.bincount(self._ids[start : start + _COUNTING_BLOCK], minlength=len(totals))
        word_counts = dict(zip(spool.ids, totals.tolist(), strict=True))
        stems = learn_stems(word_counts) if segment else set()
        self._tokens = [cut_ending(word, stems) if stems else (word,) for word in word_counts]
        self.language = language_of(word_counts)
        self.counts: Counter[str] = Counter()
        for tokens, total in zip(self._tokens, word_counts.values(), strict=True):
            for token in tokens:
                self.counts[token] += total

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __getitem__(self, number: int) -> list[str]:
        ids = self._ids[self._bounds[number] : self._bounds[number + 1]].tolist()
        return [token for each in ids for token in self._tokens[each]]

    def vocabulary(self, min_count: int) -> dict[str, int]:
        """The tokens seen at least `min_count` times, commonest first."""
        return {token: total for token, total in self.counts.most_common() if total >= min_count}

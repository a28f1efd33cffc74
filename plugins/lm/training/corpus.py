"""Training text as token ids on disk, read back in shuffled chunks that fit in memory."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ....pipeline.files import naming_full_disk
from ..vocabulary import BOUNDARY, Vocabulary

Tokens = NDArray[np.int32]  # whole sentences, each followed by BOUNDARY

CHUNK_TOKENS = 2_000_000
_RUN_TOKENS = 2_000
_MOST_REPEATS = 10.0


@dataclass(frozen=True)
class Corpus:
    """A file of token ids, cut into short runs of whole sentences, which are what is shuffled."""

    path: Path
    bounds: NDArray[np.int64]  # run i is tokens bounds[i] to bounds[i + 1]
    repeats: NDArray[np.float64]  # how often each run is seen in a pass, on average
    counts: NDArray[np.float64]  # how often each token is seen in a pass
    digest: str

    @property
    def tokens_a_pass(self) -> float:
        return float(self.counts.sum())

    def plan_pass(self, random: np.random.Generator) -> list[NDArray[np.int64]]:
        """The runs of each chunk of one shuffled pass."""
        times = (self.repeats + random.random(len(self.repeats))).astype(np.int64)
        runs = random.permutation(np.repeat(np.arange(len(times)), times))
        return _in_chunks(runs, self.tokens_a_pass)

    def chunks(self) -> Iterator[Tokens]:
        """Every sentence once, in order."""
        return map(self.read, _in_chunks(np.arange(len(self.repeats)), float(self.bounds[-1])))

    def read(self, runs: NDArray[np.int64]) -> Tokens:
        with self.path.open("rb") as file:
            parts = []
            for run in runs:
                file.seek(4 * self.bounds[run])
                parts.append(file.read(4 * (self.bounds[run + 1] - self.bounds[run])))
        return np.frombuffer(bytearray().join(parts), np.int32)


def _in_chunks(runs: NDArray[np.int64], tokens: float) -> list[NDArray[np.int64]]:
    return np.array_split(runs, min(len(runs), int(tokens // CHUNK_TOKENS) + 1))


def encode(sentences: Iterable[str], vocabulary: Vocabulary) -> Iterator[Tokens]:
    """Runs of about _RUN_TOKENS ids."""
    ids: list[int] = []
    for sentence in sentences:
        ids += vocabulary.ids(vocabulary.tokenize(sentence))
        ids.append(BOUNDARY)
        if len(ids) >= _RUN_TOKENS:
            yield np.array(ids, np.int32)
            ids = []
    if ids:
        yield np.array(ids, np.int32)


def write_corpus(
    sources: Sequence[Iterable[str]], vocabulary: Vocabulary, path: Path, balance: float
) -> Corpus:
    """Encode each source's sentences. With `balance` above 0, smaller sources are repeated."""
    lengths, owners = [0], []
    counts = np.zeros((len(sources), len(vocabulary)))
    digest = hashlib.sha256("\n".join(vocabulary.tokens).encode())
    with naming_full_disk(path), path.open("wb") as file:
        for number, sentences in enumerate(sources):
            for run in encode(sentences, vocabulary):
                file.write(run.data)
                digest.update(run.data)
                np.add.at(counts[number], run, 1.0)
                lengths.append(len(run))
                owners.append(number)
    sizes = np.maximum(counts.sum(axis=1), 1)
    repeats = np.minimum((sizes.max() / sizes) ** balance, _MOST_REPEATS)
    return Corpus(path, np.cumsum(lengths), repeats[owners], repeats @ counts, digest.hexdigest())


def histories(tokens: Tokens, length: int) -> Tokens:
    """For each token the `length` before it, latest first, with BOUNDARY before its sentence."""
    result = np.full((len(tokens), length), BOUNDARY, np.int32)
    result[1:, 0] = tokens[:-1]
    for back in range(1, length):
        result[1:, back] = np.where(tokens[:-1] == BOUNDARY, BOUNDARY, result[:-1, back - 1])
    return result

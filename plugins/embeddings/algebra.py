"""Cosines between many vectors, in bounded memory."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Rows = NDArray[np.int64]

_BLOCK_CELLS = 4_000_000
_CSLS_NEIGHBOURS = 10


def unit_rows(matrix: Matrix) -> Matrix:
    """Rows of length one. A zero row stays zero."""
    lengths = np.linalg.norm(matrix, axis=-1, keepdims=True)
    return np.asarray(matrix / np.maximum(lengths, 1e-12), dtype=np.float32)


def centred(matrix: Matrix) -> Matrix:
    """Unit rows without the direction that they all share."""
    unit = unit_rows(matrix)
    return unit_rows(unit - unit.mean(axis=0))


def products(queries: Matrix, keys: Matrix) -> Iterator[tuple[slice, Matrix]]:
    """`queries @ keys.T`, a block of queries at a time."""
    step = max(16, _BLOCK_CELLS // max(1, len(keys)))
    for start in range(0, len(queries), step):
        block = slice(start, start + step)
        yield block, queries[block] @ keys.T


def best_first(scores: Matrix, count: int) -> Rows:
    """The positions of the `count` highest finite scores."""
    best = np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
    best = best[np.argsort(-scores[best], kind="stable")]
    return best[np.isfinite(scores[best])]


def crowding(vectors: Matrix, others: Matrix) -> Matrix:
    """Each vector's mean cosine with its nearest `others`: CSLS's penalty for being a hub."""
    count = min(_CSLS_NEIGHBOURS, len(others))
    means = [
        np.partition(cosines, -count, axis=1)[:, -count:].mean(axis=1)
        for _, cosines in products(vectors, others)
    ]
    return np.concatenate(means)

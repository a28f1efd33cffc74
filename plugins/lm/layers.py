"""The input and output layers that the feed-forward and the recurrent network share."""

from typing import NamedTuple, Self

import numpy as np

from ...pipeline.compiled import Flags, Floats, Ints, inner_kernel, vector_kernel
from .matrices import aligned_zeros

_LOGITS_AT_ONCE = 1 << 22


class Products(NamedTuple):
    """`vectors @ weight`, each row computed when its token is first met.

    A layer whose input is a token thus costs one look-up, and memory goes only to the tokens
    in use. Threads may share it: two that fill a row write the same numbers.
    """

    vectors: Floats
    weight: Floats  # transposed
    rows: Floats
    ready: Flags

    @classmethod
    def of(cls, vectors: Floats, weight: Floats) -> Self:
        rows = aligned_zeros(len(vectors), weight.shape[1])
        return cls(vectors, np.ascontiguousarray(weight.T), rows, np.zeros(len(vectors), np.bool_))


@inner_kernel
def dot(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for at in range(len(left)):
        total += left[at] * right[at]
    return total


@vector_kernel
def _fill_row(vector: Floats, weight: Floats, row: Floats) -> None:
    for column in range(len(row)):
        row[column] = dot(vector, weight[column])


@inner_kernel
def prepare_row(products: Products, token: int) -> None:
    if not products.ready[token]:
        _fill_row(products.vectors[token], products.weight, products.rows[token])
        products.ready[token] = True


class States(NamedTuple):
    """What a network makes of each position's history: position `p` has `vectors[rows[p]]`."""

    vectors: Floats
    rows: Ints


class Softmax(NamedTuple):
    """The output layer. It was trained to sum to about 1, so rescoring never computes the sum."""

    embedding: Floats
    bias: Floats

    def costs(self, states: States, classes: Ints, exact: bool) -> Floats:
        costs = _raw_costs(states.vectors, states.rows, classes, self.embedding, self.bias)
        return costs + self._log_sums(states.vectors)[states.rows] if exact else costs

    def _log_sums(self, vectors: Floats) -> Floats:
        sums = np.empty(len(vectors), np.float32)
        step = max(1, _LOGITS_AT_ONCE // len(self.bias))
        for first in range(0, len(vectors), step):
            logits = vectors[first : first + step] @ self.embedding.T + self.bias
            peak = logits.max(axis=1, keepdims=True)
            sums[first : first + step] = peak[:, 0] + np.log(np.exp(logits - peak).sum(axis=1))
        return sums


@vector_kernel
def _raw_costs(
    vectors: Floats, rows: Ints, classes: Ints, embedding: Floats, bias: Floats
) -> Floats:
    costs = np.empty(len(classes), np.float32)
    for position in range(len(classes)):
        token = classes[position]
        costs[position] = -(bias[token] + dot(vectors[rows[position]], embedding[token]))
    return costs

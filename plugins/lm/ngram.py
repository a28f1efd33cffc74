"""Back-off n-gram models in one open-addressed hash table.

An n-gram's key is the hash of its last token, then the one before, and so on. Only the 64-bit
key is kept, as in KenLM's probing table. Histories too have the latest token first.
"""

from typing import NamedTuple, Self

import numpy as np

from ...pipeline.compiled import Floats, Ints, Longs, helper_kernel, inner_kernel, kernel
from .vocabulary import BOUNDARY

EMPTY_KEY = 0x1234567
_COST, _BACKOFF = 2, 3


class Ngrams(NamedTuple):
    """`keys` and `values` are two views of the same rows, so a look-up touches one cache line."""

    order: int
    keys: Longs  # the key; then the two values
    values: Floats  # the key's two halves; the cost, infinite for a mere history; the back-off cost

    @classmethod
    def from_rows(cls, order: int, rows: Longs) -> Self:
        return cls(order, rows, rows.view(np.float32))

    @classmethod
    def with_room(cls, order: int, entries: int) -> Self:
        table = cls.from_rows(order, np.zeros((1 << (3 * entries // 2).bit_length(), 2), np.int64))
        table.values[:, _COST] = np.inf
        return table


NO_NGRAMS = Ngrams.with_room(0, 0)


@kernel
def extend_key(key: int, token: int) -> int:
    """Never 0, which marks a free row. Saved models depend on this function."""
    # Unsigned, because the compiler assumes that signed products never overflow.
    mixed = (np.uint64(key) + np.uint64(token)) * np.uint64(0x2545F4914F6CDD1D)
    return int(np.int64(mixed ^ (mixed >> np.uint64(31))) | 1)


@kernel
def find_row(keys: Longs, key: int) -> int:
    """The row that holds the key, or the free row where it belongs."""
    mask = len(keys) - 1
    row = (key >> 24) & mask
    while keys[row, 0] != 0 and keys[row, 0] != key:
        row = (row + 1) & mask
    return row


@kernel
def set_cost(table: Ngrams, key: int, cost: float) -> None:
    row = find_row(table.keys, key)
    table.keys[row, 0], table.values[row, _COST] = key, cost


@helper_kernel
def set_backoff(table: Ngrams, key: int, backoff: float) -> None:
    row = find_row(table.keys, key)
    table.keys[row, 0], table.values[row, _BACKOFF] = key, backoff


@inner_kernel
def ngram_cost(table: Ngrams, history: Ints, token: int) -> float:
    """Minus the log probability. The history has at least `order - 1` tokens."""
    keys, values = table.keys, table.values
    key, context = extend_key(EMPTY_KEY, token), EMPTY_KEY
    cost = float(values[find_row(keys, key), _COST])
    for back in range(table.order - 1):
        key, context = extend_key(key, history[back]), extend_key(context, history[back])
        longer = values[find_row(keys, key), _COST]
        cost = longer if longer < np.inf else cost + values[find_row(keys, context), _BACKOFF]
        if history[back] == BOUNDARY:
            break
    return cost


@inner_kernel
def read_history(previous: Ints, tokens: Ints, position: int, history: Ints) -> None:
    """Fill `history` with the tokens before a position. `previous` is -1 at a sentence's start."""
    for back in range(len(history)):
        position = previous[position] if position >= 0 else -1
        history[back] = tokens[position] if position >= 0 else BOUNDARY


@kernel
def ngram_costs(table: Ngrams, previous: Ints, tokens: Ints) -> Floats:
    costs = np.empty(len(tokens), np.float32)
    history = np.empty(table.order - 1, np.int32)
    for position in range(len(tokens)):
        read_history(previous, tokens, position, history)
        costs[position] = ngram_cost(table, history, tokens[position])
    return costs

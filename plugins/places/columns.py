"""Aligns the hypotheses' phonemes in columns, so that one search serves them all."""

import numpy as np

from ...pipeline.compiled import Bytes, Flags, Floats, Ints, helper_kernel, kernel

_GAP = 0.6  # the cost of a phoneme against nothing, on the scale of the phoneme distances
_BAND = 12  # how far an alignment may stray beyond what the lengths' difference needs
_PAIR, _NEW_COLUMN, _EMPTY_COLUMN = 0, 1, 2


@kernel
def align(phones: Bytes, starts: Ints, distances: Floats) -> tuple[Ints, int]:
    """Each phoneme's column, and how many columns there are.

    Hypothesis `h` is `phones[starts[h]:starts[h + 1]]`; each is aligned to those before it.
    """
    column_of = np.empty(len(phones), np.int32)  # columns are named as they are made
    nearest = np.empty((len(phones), len(distances)), np.float32)  # to any phoneme in the column
    optional = np.zeros(len(phones), np.bool_)  # some hypothesis has nothing there
    order = np.empty(0, np.int32)
    for hypothesis in range(len(starts) - 1):
        first, end = starts[hypothesis], starts[hypothesis + 1]
        moves = _cheapest_moves(phones[first:end], order, nearest, optional)
        merged = np.empty(len(moves), np.int32)
        phone, old, made = first, 0, len(order)
        for at in range(len(moves)):
            if moves[at] == _NEW_COLUMN:
                column = made
                made += 1
                nearest[column] = np.inf
                optional[column] = hypothesis > 0
            else:
                column = order[old]
                old += 1
            merged[at] = column
            if moves[at] == _EMPTY_COLUMN:
                optional[column] = True
            else:
                column_of[phone] = column
                for other in range(len(distances)):
                    distance = distances[phones[phone], other]
                    nearest[column, other] = min(nearest[column, other], distance)
                phone += 1
        order = merged
    rank = np.empty(len(order), np.int32)
    for position in range(len(order)):
        rank[order[position]] = position
    for phone in range(starts[0], starts[-1]):
        column_of[phone] = rank[column_of[phone]]
    return column_of, len(order)


@helper_kernel
def _cheapest_moves(phones: Bytes, order: Ints, nearest: Floats, optional: Flags) -> Bytes:
    """Banded edit distance: cell (i, k) pairs `i` phonemes with `i + k - shift` columns."""
    count, columns = len(phones), len(order)
    shift = _BAND + max(count - columns, 0)
    width = 2 * _BAND + abs(count - columns) + 1
    move = np.empty((count + 1, width), np.uint8)
    cost = np.full(width + 1, np.inf, np.float32)
    for i in range(count + 1):
        for k in range(max(shift - i, 0), min(width, columns - i + shift + 1)):
            j = i + k - shift
            best, how = (cost[k + 1] + _GAP if i else np.inf), _NEW_COLUMN
            if i == j == 0:
                best = 0.0
            if i and j and cost[k] + nearest[order[j - 1], phones[i - 1]] < best:
                best, how = cost[k] + nearest[order[j - 1], phones[i - 1]], _PAIR
            if j and k:
                skipping = cost[k - 1] + (0.05 if optional[order[j - 1]] else _GAP)
                if skipping < best:
                    best, how = skipping, _EMPTY_COLUMN
            cost[k], move[i, k] = best, how
    moves = np.empty(count + columns, np.uint8)
    at, i, j = len(moves), count, columns
    while i or j:
        at -= 1
        moves[at] = move[i, j - i + shift]
        i -= moves[at] != _EMPTY_COLUMN
        j -= moves[at] != _NEW_COLUMN
    return moves[at:]

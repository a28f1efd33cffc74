"""Interpolated modified Kneser-Ney n-grams (Chen and Goodman, 1998)."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ....pipeline.compiled import Doubles, Flags, Ints, Longs, kernel
from ..ngram import EMPTY_KEY, Ngrams, extend_key, set_backoff, set_cost
from ..vocabulary import BOUNDARY
from .corpus import Tokens, histories

DEFAULT_ORDER = 3
_FALLBACK_DISCOUNTS = np.array([0.5, 1.0, 1.5])


class _Counts(NamedTuple):
    """Distinct n-grams in the order of their keys: a token, then its history, latest first."""

    grams: Ints
    counts: Doubles
    keys: Longs


def estimate_ngrams(chunks: Iterable[Tokens], order: int, predicted: Flags) -> Ngrams:
    """A model that shares all probability among the `predicted` tokens. Any may be history.

    Memory grows with the number of distinct n-grams, and not with the text.
    """
    levels = _count(chunks, order, predicted)
    table = Ngrams.with_room(order, len(predicted) + 2 * sum(len(each.keys) for each in levels))
    unigrams, *longer = levels
    tokens = np.flatnonzero(predicted).astype(np.int32)
    kept = unigrams.counts - _discounts(unigrams.counts)
    seen = np.bincount(unigrams.grams[:, 0], kept, len(predicted)) / max(unigrams.counts.sum(), 1)
    shorter_keys, shorter = _keys(tokens[:, None]), seen[tokens] + (1 - seen.sum()) / len(tokens)
    _insert(table, shorter_keys, -np.log(shorter), False)
    for grams, counts, keys in longer:
        contexts, context = np.unique(_keys(grams[:, 1:]), return_inverse=True)
        discounts, totals = _discounts(counts), np.bincount(context, counts)
        spare = np.bincount(context, discounts) / totals
        by_key = np.argsort(shorter_keys)
        lower = shorter[by_key[np.searchsorted(shorter_keys[by_key], _keys(grams[:, :-1]))]]
        shorter_keys, shorter = (
            keys,
            (counts - discounts) / totals[context] + spare[context] * lower,
        )
        _insert(table, keys, -np.log(shorter), False)
        _insert(table, contexts, -np.log(spare), True)
    return table


def _count(chunks: Iterable[Tokens], order: int, predicted: Flags) -> list[_Counts]:
    """From unigrams up. Below the top, an n-gram's count is how many longer ones end in it."""
    level = _merge(np.zeros((0, order), np.int32), np.zeros(0))
    for tokens in chunks:
        grams = np.c_[tokens, histories(tokens, order - 1)][predicted[tokens]]
        level = _merge(np.r_[level.grams, grams], np.r_[level.counts, np.ones(len(grams))])
    levels = []
    for length in range(order, 1, -1):
        # One that reaches back past the sentence's start is really shorter, and keeps its count.
        padded = (level.grams[:, -2] == BOUNDARY) & (length > 2)
        levels.append(_Counts(level.grams[~padded], level.counts[~padded], level.keys[~padded]))
        level = _merge(level.grams[:, :-1], np.where(padded, level.counts, 1.0))
    return [level, *levels[::-1]]


def _merge(grams: Ints, counts: Doubles) -> _Counts:
    keys, first, inverse = np.unique(_keys(grams), return_index=True, return_inverse=True)
    return _Counts(grams[first], np.bincount(inverse, counts).astype(np.float64), keys)


def _discounts(counts: Doubles) -> Doubles:
    """Each n-gram's discount, from how many n-grams were seen once, twice, three and four times."""
    times = np.bincount(np.minimum(counts, 5).astype(np.int64), minlength=6)[1:5]
    discounts = _FALLBACK_DISCOUNTS
    if times.all():
        ranks = np.arange(1, 4)
        estimated = (
            ranks - (ranks + 1) * times[0] / (times[0] + 2 * times[1]) * times[1:] / times[:3]
        )
        discounts = estimated if (estimated > 0).all() else discounts
    return discounts[np.minimum(counts, 3).astype(np.int64) - 1]


def _keys(grams: Ints) -> Longs:
    return _hash_rows(np.ascontiguousarray(grams))


@kernel
def _hash_rows(grams: Ints) -> Longs:
    keys = np.full(len(grams), EMPTY_KEY, np.int64)
    for row in range(len(grams)):
        for token in grams[row]:
            keys[row] = extend_key(keys[row], token)
    return keys


@kernel
def _insert(table: Ngrams, keys: Longs, costs: Doubles, as_backoffs: bool) -> None:
    for at in range(len(keys)):
        if as_backoffs:
            set_backoff(table, keys[at], costs[at])
        else:
            set_cost(table, keys[at], costs[at])

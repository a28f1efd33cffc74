"""Blocks of training examples: regrouped histories, or whole sentences of like length."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..vocabulary import BOUNDARY
from .corpus import Tokens, histories

Indices = NDArray[np.int64]

# A very common history is split, or the one step that held it would be about nothing else.
_LARGEST_GROUP = 8
_LONGEST_SEQUENCE = 128
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Batch(NamedTuple):
    """A network turns `inputs` into rows, and each target names the row that predicts it."""

    inputs: Tokens
    rows: Indices
    targets: Indices  # distinct within a row
    counts: Indices


def history_batches(
    tokens: Tokens,
    targets: Tokens,
    length: int,
    block: int,
    regroup: bool,
    random: np.random.Generator,
) -> Iterator[Batch]:
    """Blocks of `block` histories, each with all the tokens that its group was followed by."""
    before = histories(tokens, length)
    groups = _groups(before, random) if regroup else np.arange(len(tokens))
    groups = random.permutation(int(groups.max()) + 1)[groups]
    inputs = np.empty((int(groups.max()) + 1, length), np.int32)
    inputs[groups] = before
    pairs, counts = np.unique(groups << 32 | targets, return_counts=True)
    rows, distinct = pairs >> 32, pairs & 0xFFFFFFFF
    for first in range(0, len(inputs), block):
        part = slice(*np.searchsorted(rows, [first, first + block]))
        yield Batch(inputs[first : first + block], rows[part] - first, distinct[part], counts[part])


def _groups(before: Tokens, random: np.random.Generator) -> Indices:
    """Number the examples so that those with the same number have the same history."""
    keys = np.zeros(len(before), np.uint64)
    for column in before.T:
        keys = (keys + column.astype(np.uint64)) * _HASH_MULTIPLIER
    shuffled = random.permutation(len(keys))
    order = shuffled[np.argsort(keys[shuffled], kind="stable")]
    position = np.arange(len(keys))
    is_new = np.r_[True, (before[order[1:]] != before[order[:-1]]).any(axis=1)]
    rank = position - np.maximum.accumulate(position * is_new)
    groups = np.empty(len(keys), np.int64)
    groups[order] = np.cumsum(rank % _LARGEST_GROUP == 0) - 1
    return groups


def sentence_batches(
    tokens: Tokens, targets: Tokens, block: int, random: np.random.Generator
) -> Iterator[Batch]:
    """Blocks of about `block` tokens, shaped (time, sentence). Long sentences are cut."""
    starts, lengths = _sequences(tokens)
    order = np.argsort(-lengths - random.random(len(lengths)))
    blocks, first = [], 0
    while first < len(order):
        size = max(1, block // int(lengths[order[first]]))
        blocks.append(order[first : first + size])
        first += size
    previous = np.r_[np.int32(BOUNDARY), tokens[:-1]]
    for number in random.permutation(len(blocks)):
        members = blocks[number]
        time = np.arange(lengths[members[0]])[:, None]
        positions = np.minimum(starts[members] + time, len(tokens) - 1)
        rows = np.flatnonzero(time < lengths[members])
        wanted = targets[positions.ravel()[rows]].astype(np.int64)
        yield Batch(previous[positions], rows, wanted, np.ones_like(rows))


def _sequences(tokens: Tokens) -> tuple[Indices, Indices]:
    position = np.arange(len(tokens))
    starts_sentence = np.r_[True, tokens[:-1] == BOUNDARY]
    depth = position - np.maximum.accumulate(position * starts_sentence)
    starts = np.flatnonzero(depth % _LONGEST_SEQUENCE == 0)
    return starts, np.diff(starts, append=len(tokens))

"""The first step of rescoring: split a lattice's states by history, and score every arc.

Each state has a few slots, one for each of the best histories that reach it. Histories that
end in the same units share a slot, and the better one's words are carried on.
"""

from typing import NamedTuple

import numpy as np

from ...pipeline.compiled import (
    Doubles,
    Flags,
    Floats,
    Ints,
    Longs,
    helper_kernel,
    inner_kernel,
    kernel,
    vector_kernel,
)
from ...pipeline.search import arc_excess
from ...pipeline.symbols import EPSILON
from .feedforward import compute_hidden, output_cost
from .model import QuickModel
from .ngram import EMPTY_KEY, Ngrams, extend_key, ngram_cost
from .spelling import Spelling
from .vocabulary import BOUNDARY, RARE

_TOLERANCE = 1e-6  # for rounding, so that a path is kept or dropped whole
_WIDEST_BEAM, _BISECTIONS = 1e3, 16


class Arcs(NamedTuple):
    """The recogniser's lattice."""

    first_arc: Ints
    target: Ints
    label: Ints
    cost: Doubles
    assumed_old: Doubles  # stands for the first-pass model's cost when that model is absent


class Models(NamedTuple):
    new: QuickModel
    spelling: Spelling
    old: Ngrams
    old_spelling: Spelling


class _Slots(NamedTuple):
    """A history is its last units, then the first-pass model's tokens, then the new model's."""

    keys: Longs  # 0 while the slot is free
    costs: Doubles
    histories: Ints  # the last row is spare
    old_at: int
    new_at: int


class Expansion(NamedTuple):
    """A lattice's shape, and what each arc cost."""

    first_arc: Ints
    target: Ints
    origin: Ints  # the arc of the recogniser's lattice that this one copies
    total: Doubles  # the cost after rescoring
    old: Doubles
    quick: Doubles
    starts_word: Flags  # whether a space comes before the arc


class Tree(NamedTuple):
    """Positions for a recurrent model: each has a token, the position before it, and its arc."""

    previous: Ints
    tokens: Ints
    arcs: Ints


class Weights(NamedTuple):
    new: float
    old: float
    word: float


class Limits(NamedTuple):
    beam: float
    slots: int
    merge_after: int  # units


@inner_kernel
def _push(history: Ints, token: int) -> None:
    for back in range(len(history) - 1, 0, -1):
        history[back] = history[back - 1]
    if len(history):
        history[0] = token


@inner_kernel
def _copy(source: Ints, target: Ints) -> None:
    for at in range(len(source)):
        target[at] = source[at]


@inner_kernel
def _old_cost(old: Ngrams, spelling: Spelling, unit: int, ends: bool, history: Ints) -> float:
    """The cost of a unit, and of the sentence's end if it `ends`. Moves the history past it."""
    cost = 0.0
    for at in range(spelling.starts[unit], spelling.starts[unit + 1]):
        cost += ngram_cost(old, history, spelling.tokens[at])
        _push(history, spelling.tokens[at])
    return cost + ngram_cost(old, history, BOUNDARY) if ends else cost


@inner_kernel
def unit_token(spelling: Spelling, unit: int, place: int, starts_word: bool) -> int:
    """A unit's token at `place`; just past its last one comes the end of the sentence."""
    at = spelling.starts[unit] + place
    if at == spelling.starts[unit + 1]:
        return BOUNDARY
    token = spelling.tokens[at]
    return int(spelling.after_space[token] if starts_word and place == 0 else token)


@inner_kernel
def _quick_cost(
    model: QuickModel,
    spelling: Spelling,
    unit: int,
    starts_word: bool,
    ends: bool,
    history: Ints,
    hidden: Floats,
) -> float:
    """As `_old_cost`. `hidden[0]` is the history's hidden layer; the other rows are spare."""
    cost = float(spelling.unknown_costs[unit])
    for place in range(spelling.starts[unit + 1] - spelling.starts[unit] + ends):
        token = unit_token(spelling, unit, place, starts_word)
        if model.network.context:
            if place:
                compute_hidden(model.network, history, hidden[1], hidden[2])
            cost += output_cost(model.network, hidden[min(place, 1)], model.classes[token])
        if model.ngrams.order and model.classes[token] == RARE:
            cost += ngram_cost(model.ngrams, history, token)
        _push(history, token)
    return cost


@inner_kernel
def _key(units: Ints) -> int:
    key = EMPTY_KEY
    for at in range(len(units)):
        key = extend_key(key, units[at])
    return key


@inner_kernel
def _choose_slot(slots: _Slots, first: int, count: int, key: int) -> int:
    """The slot that has this key, or else a free one, or else the worst."""
    worst = first
    for slot in range(first, first + count):
        if slots.keys[slot] == key or slots.keys[slot] == 0:
            return slot
        if slots.costs[slot] > slots.costs[worst]:
            worst = slot
    return worst


@vector_kernel
def expand(
    arcs: Arcs, models: Models, weights: Weights, limits: Limits, breadth: float
) -> Expansion:
    """The paths within the beam, as far as `breadth` arcs for each arc of the best path go."""
    count, room = (len(arcs.first_arc) - 2) * limits.slots + 1, len(arcs.target) * limits.slots
    old_at = max(limits.merge_after, models.old.order - 1)
    new_at = old_at + max(models.old.order - 1, 0)
    width = new_at + max(models.new.network.context, models.new.ngrams.order - 1)
    histories = np.empty((count + 1, width), np.int32)
    slots = _Slots(np.zeros(count, np.int64), np.full(count, np.inf), histories, old_at, new_at)
    histories[0], slots.keys[0], slots.costs[0] = BOUNDARY, EMPTY_KEY, 0.0
    ints, costs = np.empty((2, room), np.int32), np.empty((3, room))
    first_arc, flags = np.empty(count + 1, np.int32), np.empty(room, np.bool_)
    out = Expansion(first_arc, ints[0], ints[1], costs[0], costs[1], costs[2], flags)
    excess = arc_excess(arcs.first_arc, arcs.target, arcs.cost, False)
    hidden = np.empty((3, len(models.new.network.first_bias)), np.float32)
    _follow_arcs(
        arcs, excess, models, weights, limits, slots, hidden, np.empty(room, np.int64), out
    )
    return _survivors(out, limits.beam, breadth)


@inner_kernel
def _follow_arcs(
    arcs: Arcs,
    excess: Doubles,
    models: Models,
    weights: Weights,
    limits: Limits,
    slots: _Slots,
    hidden: Floats,
    wanted_keys: Longs,
    out: Expansion,
) -> None:
    """An arc is followed if it and its history together lose less than the beam to the best."""
    final, spelling, count = len(arcs.first_arc) - 2, models.spelling, 0
    after = slots.histories[-1]
    units, old_history = after[: slots.old_at], after[slots.old_at : slots.new_at]
    for state in range(final):
        first, best = state * limits.slots, np.inf
        for slot in range(first, first + limits.slots):
            best = min(best, slots.costs[slot])
        for slot in range(first, first + limits.slots):
            out.first_arc[slot], history = count, slots.histories[slot]
            if slots.keys[slot] == 0:
                continue
            starts_word = history[0] == EPSILON or spelling.ends_in_space[history[0]]
            for arc in range(arcs.first_arc[state], arcs.first_arc[state + 1]):
                if slots.costs[slot] - best + excess[arc] > limits.beam + _TOLERANCE:
                    continue
                if count == out.first_arc[slot]:
                    compute_hidden(
                        models.new.network, history[slots.new_at :], hidden[0], hidden[2]
                    )
                unit, ends = arcs.label[arc], arcs.target[arc] == final
                _copy(history, after)
                old = arcs.assumed_old[arc]
                if models.old.order:
                    old = _old_cost(models.old, models.old_spelling, unit, ends, old_history)
                quick = _quick_cost(
                    models.new, spelling, unit, starts_word, ends, after[slots.new_at :], hidden
                )
                if not spelling.silent[unit]:
                    _push(units, unit)
                total = arcs.cost[arc] + weights.new * quick - weights.old * old
                total += weights.word * spelling.words[unit]
                key, rivals = (EMPTY_KEY, 1) if ends else (_key(units), limits.slots)
                into = _choose_slot(slots, arcs.target[arc] * limits.slots, rivals, key)
                if slots.costs[slot] + total < slots.costs[into]:
                    slots.keys[into], slots.costs[into] = key, slots.costs[slot] + total
                    _copy(after, slots.histories[into])
                out.target[count], out.origin[count], out.total[count] = into, arc, total
                out.old[count], out.quick[count] = old, quick
                out.starts_word[count], wanted_keys[count] = starts_word, key
                count += 1
    out.first_arc[-2] = out.first_arc[-1] = count
    for arc in range(count):
        if slots.keys[out.target[arc]] != wanted_keys[arc]:  # a better history has the slot
            out.total[arc] = np.inf


@helper_kernel
def _survivors(arcs: Expansion, beam: float, breadth: float) -> Expansion:
    excess = arc_excess(arcs.first_arc, arcs.target[: arcs.first_arc[-1]], arcs.total, False)
    threshold = _threshold(excess, beam, breadth)
    out, count, states = arcs, 0, 0  # in place, since arcs and states only move down
    number = np.empty(len(arcs.first_arc) - 1, np.int32)
    for slot in range(len(number)):
        number[slot], first = states, count
        for arc in range(arcs.first_arc[slot], arcs.first_arc[slot + 1]):
            if excess[arc] < threshold:
                out.target[count], out.origin[count] = arcs.target[arc], arcs.origin[arc]
                out.total[count], out.old[count] = arcs.total[arc], arcs.old[arc]
                out.quick[count], out.starts_word[count] = arcs.quick[arc], arcs.starts_word[arc]
                count += 1
        if count > first:
            out.first_arc[states] = first
            states += 1
    for arc in range(count):
        out.target[arc] = number[out.target[arc]]
    out.first_arc[states] = out.first_arc[states + 1] = count
    return Expansion(
        out.first_arc[: states + 2].copy(),
        out.target[:count].copy(),
        out.origin[:count],
        out.total[:count],
        out.old[:count],
        out.quick[:count],
        out.starts_word[:count],
    )


@helper_kernel
def _threshold(excess: Doubles, beam: float, breadth: float) -> float:
    """The excess below which arcs survive, found by bisection if the beam leaves too many."""
    low, high = _TOLERANCE, beam + _TOLERANCE
    budget = breadth * _count_below(excess, low)
    if _count_below(excess, high) <= budget:
        return high
    high = min(high, _WIDEST_BEAM)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if _count_below(excess, middle) <= budget else (low, middle)
    return low


@inner_kernel
def _count_below(values: Doubles, limit: float) -> int:
    count = 0
    for at in range(len(values)):
        count += values[at] < limit
    return count


@kernel
def token_tree(arcs: Expansion, units: Ints, spelling: Spelling) -> Tree:
    """Every arc's tokens, placed after those of the best path into its state.

    A recurrent model thus runs once a state, and not once a path.
    """
    final = len(arcs.first_arc) - 2
    sizes, total = np.empty(len(units), np.int32), 0
    for arc, unit in enumerate(units):
        sizes[arc] = spelling.starts[unit + 1] - spelling.starts[unit] + (arcs.target[arc] == final)
        total += sizes[arc]
    previous, tokens, owners = np.empty((3, total), np.int32)
    best, last = np.full(final + 1, np.inf), np.full(final + 1, -1, np.int32)
    best[0] = 0.0
    position = 0
    for state in range(final):
        for arc in range(arcs.first_arc[state], arcs.first_arc[state + 1]):
            before = last[state]
            for place in range(sizes[arc]):
                tokens[position] = unit_token(spelling, units[arc], place, arcs.starts_word[arc])
                previous[position], owners[position] = before, arc
                before = position
                position += 1
            if best[state] + arcs.total[arc] < best[arcs.target[arc]]:
                best[arcs.target[arc]], last[arcs.target[arc]] = (
                    best[state] + arcs.total[arc],
                    before,
                )
    return Tree(previous, tokens, owners)

"""The first step of rescoring: split a lattice's states by history, and score every arc.

Each state has a few slots, one for each of the best histories that reach it. Histories that
end in the same units share a slot, and the better one's words are carried on.
"""

from typing import NamedTuple

import numpy as np

from ...pipeline.compiled import Doubles, Flags, Floats, Ints, Longs, kernel, vector_kernel
from ...pipeline.search import _arc_excess as arc_excess
from .feedforward import compute_hidden, output_cost
from .model import QuickModel
from .ngram import EMPTY_KEY, Ngrams, extend_key, ngram_cost
from .spelling import Spelling
from .vocabulary import BOUNDARY, RARE

_TOLERANCE = 1e-6  # for rounding, so that a path is kept or dropped whole


class Expansion(NamedTuple):
    """A lattice's shape, and what each arc cost. It may have dead ends and unused states."""

    first_arc: Ints
    target: Ints
    origin: Ints  # the arc of the recogniser's lattice that this one copies
    total: Doubles  # the cost after rescoring
    old: Doubles  # the first-pass model's cost, or without that model the whole graph cost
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


@kernel
def _push(history: Ints, token: int) -> None:
    for back in range(len(history) - 1, 0, -1):
        history[back] = history[back - 1]
    if len(history):
        history[0] = token


@kernel
def _copy(source: Ints, target: Ints) -> None:
    for at in range(len(source)):
        target[at] = source[at]


@kernel
def _old_cost(old: Ngrams, spelling: Spelling, unit: int, ends: bool, history: Ints) -> float:
    """The cost of a unit, and of the sentence's end if it `ends`. Moves the history past it."""
    cost = 0.0
    for at in range(spelling.starts[unit], spelling.starts[unit + 1]):
        cost += ngram_cost(old, history, spelling.tokens[at])
        _push(history, spelling.tokens[at])
    return cost + ngram_cost(old, history, BOUNDARY) if ends else cost


@kernel
def unit_token(spelling: Spelling, unit: int, place: int, starts_word: bool) -> int:
    """A unit's token at `place`; just past its last one comes the end of the sentence."""
    at = spelling.starts[unit] + place
    if at == spelling.starts[unit + 1]:
        return BOUNDARY
    token = spelling.tokens[at]
    return int(spelling.after_space[token] if starts_word and place == 0 else token)


@vector_kernel
def _quick_cost(
    model: QuickModel,
    spelling: Spelling,
    unit: int,
    starts_word: bool,
    ends: bool,
    history: Ints,
    hidden: Floats,
) -> float:
    """As `_old_cost`. `hidden[0]` is the history's hidden layer; `hidden[1]` is free for use."""
    cost = float(spelling.unknown_costs[unit])
    for place in range(spelling.starts[unit + 1] - spelling.starts[unit] + ends):
        token = unit_token(spelling, unit, place, starts_word)
        if model.network.context:
            if place:
                compute_hidden(model.network, history, hidden[1])
            cost += output_cost(model.network, hidden[min(place, 1)], model.classes[token])
        if model.ngrams.order and model.classes[token] == RARE:
            cost += ngram_cost(model.ngrams, history, token)
        _push(history, token)
    return cost


@kernel
def _key(units: Ints) -> int:
    key = EMPTY_KEY
    for unit in units:
        key = extend_key(key, unit)
    return key


@kernel
def _choose_slot(keys: Longs, costs: Doubles, first: int, count: int, key: int) -> int:
    """The slot that has this key, or else a free one, or else the worst."""
    worst = first
    for slot in range(first, first + count):
        if keys[slot] == key or keys[slot] == 0:
            return slot
        if costs[slot] > costs[worst]:
            worst = slot
    return worst


@vector_kernel
def expand(
    first_arc: Ints,
    target: Ints,
    label: Ints,
    cost: Doubles,
    graph: Doubles,
    model: QuickModel,
    spelling: Spelling,
    old: Ngrams,
    old_spelling: Spelling,
    weights: Weights,
    limits: Limits,
) -> Expansion:
    """An arc is followed if it and its history together lose less than the beam to the best."""
    final, slots = len(first_arc) - 2, limits.slots
    excess = arc_excess(first_arc, target, cost, False)
    # A history is its last units, then the first-pass model's last tokens, then the new model's.
    old_at = max(limits.merge_after, old.order - 1)
    new_at = old_at + max(old.order - 1, 0)
    width = new_at + max(model.network.context, model.ngrams.order - 1)
    histories = np.empty((final * slots + 1, width), np.int32)
    keys, costs = np.zeros(len(histories), np.int64), np.full(len(histories), np.inf)
    histories[0], keys[0], costs[0] = BOUNDARY, EMPTY_KEY, 0.0
    after = np.empty(width, np.int32)
    units, old_history, new_history = after[:old_at], after[old_at:new_at], after[new_at:]
    hidden = np.empty((2, len(model.network.first_bias)), np.float32)

    room = len(target) * slots
    out = Expansion(
        np.empty(len(histories) + 1, np.int32),
        np.empty(room, np.int32),
        np.empty(room, np.int32),
        np.empty(room),
        np.empty(room),
        np.empty(room),
        np.empty(room, np.bool_),
    )
    wanted_keys = np.empty(room, np.int64)
    arcs = 0
    for state in range(final):
        best = costs[state * slots : (state + 1) * slots].min()
        for slot in range(state * slots, (state + 1) * slots):
            out.first_arc[slot] = arcs
            if keys[slot] == 0:
                continue
            starts_word = histories[slot, 0] == 0 or spelling.ends_in_space[histories[slot, 0]]
            for arc in range(first_arc[state], first_arc[state + 1]):
                if costs[slot] - best + excess[arc] > limits.beam + _TOLERANCE:
                    continue
                if arcs == out.first_arc[slot]:
                    compute_hidden(model.network, histories[slot, new_at:], hidden[0])
                unit, ends = label[arc], target[arc] == final
                _copy(histories[slot], after)
                old_cost = graph[arc]
                if old.order:
                    old_cost = _old_cost(old, old_spelling, unit, ends, old_history)
                quick = _quick_cost(model, spelling, unit, starts_word, ends, new_history, hidden)
                if not spelling.silent[unit]:
                    _push(units, unit)
                total = cost[arc] + weights.new * quick - weights.old * old_cost
                total += weights.word * spelling.words[unit]
                key = EMPTY_KEY if ends else _key(units)
                into = _choose_slot(keys, costs, target[arc] * slots, 1 if ends else slots, key)
                if costs[slot] + total < costs[into]:
                    keys[into], costs[into] = key, costs[slot] + total
                    _copy(after, histories[into])
                out.target[arcs], out.origin[arcs], out.total[arcs] = into, arc, total
                out.old[arcs], out.quick[arcs] = old_cost, quick
                out.starts_word[arcs], wanted_keys[arcs] = starts_word, key
                arcs += 1
    out.first_arc[-2:] = arcs
    for arc in range(arcs):
        if keys[out.target[arc]] != wanted_keys[arc]:  # a better history took its slot
            out.total[arc] = np.inf
    return _select(out, out.first_arc, out.target[:arcs], np.arange(arcs))


@kernel
def _select(arcs: Expansion, first_arc: Ints, target: Ints, kept: Longs) -> Expansion:
    return Expansion(
        first_arc,
        target,
        arcs.origin[kept],
        arcs.total[kept],
        arcs.old[kept],
        arcs.quick[kept],
        arcs.starts_word[kept],
    )


@kernel
def survivors(arcs: Expansion, beam: float, breadth: float) -> Expansion:
    """The paths within the beam, as far as `breadth` arcs for each arc of the best path go."""
    excess = arc_excess(arcs.first_arc, arcs.target, arcs.total, False)
    within = excess[excess < beam + _TOLERANCE]
    budget = breadth * np.sum(within < _TOLERANCE)
    if budget < len(within):
        beam = np.partition(within, int(budget))[int(budget)] - 2 * _TOLERANCE
    kept = np.flatnonzero(excess < max(beam, 0.0) + _TOLERANCE)
    source = np.repeat(np.arange(len(arcs.first_arc) - 1), np.diff(arcs.first_arc))
    number = np.empty(len(arcs.first_arc) - 1, np.int32)
    first_arc = np.empty(len(kept) + 2, np.int32)
    states = 0
    for at in range(len(kept)):
        if at == 0 or source[kept[at]] != source[kept[at - 1]]:
            number[source[kept[at]]], first_arc[states] = states, at
            states += 1
    number[-1], first_arc[states : states + 2] = states, len(kept)
    return _select(arcs, first_arc[: states + 2], number[arcs.target[kept]], kept)


@kernel
def token_tree(arcs: Expansion, units: Ints, spelling: Spelling) -> Tree:
    """Every arc's tokens, placed after those of the best path into its state.

    A recurrent model thus runs once a state, and not once a path.
    """
    final = len(arcs.first_arc) - 2
    sizes = spelling.starts[units + 1] - spelling.starts[units] + (arcs.target == final)
    previous, tokens, owners = np.empty((3, sizes.sum()), np.int32)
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

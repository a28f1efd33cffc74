"""From a lattice of a decoder's units to one of whole words."""

from dataclasses import replace
from itertools import count

import numpy as np

from .compiled import Doubles, Flags, Ints, kernel
from .lattice import Lattice
from .search import costs_from_start, costs_to_end, prune, spell
from .symbols import EPSILON, Words

_BEAMS = (8.0, 5.0, 3.0, 1.0)  # tried in turn until the words fit the budget
_SPARE_STEPS = 200_000


def word_lattice(lattice: Lattice) -> Lattice:
    """One arc a word, and epsilon for what spells nothing.

    Pieces can spell exponentially many words, so the least likely of those are left out.
    """
    points, point_starts = lattice.symbols.characters
    begins, ends = point_starts[lattice.label], point_starts[lattice.label + 1]
    if not lattice.symbols.pieces or not (ends > begins).any():
        return replace(lattice, label=np.where(ends > begins, lattice.label, np.int32(EPSILON)))
    opens = (ends > begins) & (points.take(begins, mode="clip") == ord(" "))
    budget = 2 * lattice.arcs + _SPARE_STEPS
    for beam in _BEAMS:
        fits, arcs, starts = _runs(
            lattice.first_arc, lattice.target, lattice.costs, opens, beam, budget
        )
        if fits and len(arcs):
            return _joined(lattice, arcs, starts)
    return word_lattice(prune(lattice, max_arcs=0))


def _joined(lattice: Lattice, arcs: Ints, starts: Ints) -> Lattice:
    """The lattice in which each run of arcs is one arc."""
    words = spell(lattice, arcs, starts)
    labels = dict(zip(dict.fromkeys(["", *words]), count(EPSILON)))
    first, last = arcs[starts[:-1]], arcs[starts[1:] - 1]
    times, confidences = lattice.times, lattice.confidences
    return Lattice.from_arcs(
        Words(list(labels), pieces=False),
        lattice.source[first],
        lattice.target[last],
        np.fromiter(map(labels.get, words), np.int32, len(words)),
        np.add.reduceat(lattice.graph[arcs], starts[:-1]),
        np.add.reduceat(lattice.acoustic[arcs], starts[:-1]),
        start=0,
        final=lattice.states - 1,
        acoustic_scale=lattice.acoustic_scale,
        times=None if times is None else np.column_stack([times[first, 0], times[last, 1]]),
        confidences=None
        if confidences is None
        else np.minimum.reduceat(confidences[arcs], starts[:-1]),
    )


@kernel
def _runs(
    first_arc: Ints, target: Ints, cost: Doubles, opens: Flags, beam: float, budget: int
) -> tuple[bool, Ints, Ints]:
    """Every run of arcs within the beam from where a word opens to where the next may.

    Gives whether they fit the budget, their arcs end to end, and where each starts.
    """
    so_far = costs_from_start(first_arc, target, cost, False)
    rest = costs_to_end(first_arc, target, cost, False)
    final = len(rest) - 1
    limit = rest[0] + beam + 1e-9 * np.abs(cost).sum()
    boundary = np.zeros(len(rest), np.bool_)
    boundary[final] = True
    for state in range(final):
        boundary[state] = opens[first_arc[state] : first_arc[state + 1]].any()
    arcs, starts = np.empty(budget, np.int32), [0]
    run = np.empty(len(rest), np.int32)
    for state in range(final):
        leaving = range(first_arc[state], first_arc[state + 1])
        stack = [(arc, 1, so_far[state]) for arc in leaving if opens[arc] or state == 0]
        while stack:
            arc, length, total = stack.pop()
            total += cost[arc]
            reached = target[arc]
            if total + rest[reached] > limit:
                continue
            run[length - 1] = arc
            budget -= length if boundary[reached] else 1
            if budget < 0:
                return False, arcs[:0], arcs[:0]
            if boundary[reached]:
                for step in range(length):
                    arcs[starts[-1] + step] = run[step]
                starts.append(starts[-1] + length)
            for following in range(first_arc[reached], first_arc[reached + 1]):
                if not opens[following]:
                    stack.append((following, length + 1, total))
    return True, arcs[: starts[-1]], np.array(starts, np.int32)

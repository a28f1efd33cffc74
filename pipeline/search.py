"""Best path, k best distinct texts, posteriors and pruning."""

import heapq
from typing import NamedTuple

import numpy as np

from .compiled import Doubles, Ints, from_code_points, helper_kernel, kernel
from .lattice import Lattice

_SPACE, _NEWLINE = ord(" "), ord("\n")


class Paths(NamedTuple):
    """Paths from best to worst. Path `p` is `arcs[starts[p]:starts[p + 1]]`."""

    texts: list[str]
    costs: Doubles
    arcs: Ints
    starts: Ints

    def arcs_of(self, path: int) -> Ints:
        return self.arcs[self.starts[path] : self.starts[path + 1]]


def best_path(lattice: Lattice) -> Ints:
    """The arcs of the cheapest path."""
    return _best_path(lattice.first_arc, lattice.target, lattice.costs)


def best_text(lattice: Lattice) -> str:
    return lattice.symbols.text(lattice.label[best_path(lattice)].tolist())


def k_best(lattice: Lattice, k: int, *, ignore_spaces: bool = False) -> Paths:
    """The cheapest path of each of the `k` best texts, however they are cut into units."""
    points, point_starts = lattice.symbols.characters
    costs, arcs, starts = _k_best(
        lattice.first_arc,
        lattice.target,
        lattice.label,
        lattice.costs,
        points,
        point_starts,
        k,
        ignore_spaces,
    )
    return Paths(spell(lattice, arcs, starts), costs, arcs, starts)


def spell(lattice: Lattice, arcs: Ints, starts: Ints) -> list[str]:
    """The text of each run of arcs, `arcs[starts[r]:starts[r + 1]]`."""
    spelled = _spell(lattice.label[arcs], starts, *lattice.symbols.characters)
    return from_code_points(spelled).split("\n")[:-1]


def arc_posteriors(lattice: Lattice) -> Doubles:
    """For each arc, the probability that the path said goes through it."""
    return np.exp(-arc_excess(lattice.first_arc, lattice.target, lattice.costs, True))


def prune(lattice: Lattice, beam: float = np.inf, max_arcs: int | None = None) -> Lattice:
    """Keep the arcs on paths within `beam` of the best, which itself always stays."""
    excess = arc_excess(lattice.first_arc, lattice.target, lattice.costs, False)
    wanted = excess <= beam + 1e-9
    if max_arcs is not None and wanted.sum() > max_arcs:
        wanted[np.argpartition(excess, max_arcs)[max_arcs:]] = False
    wanted[best_path(lattice)] = True
    return lattice.keeping(wanted)


@helper_kernel
def _either(a: float, b: float, summed: bool) -> float:
    return float(-np.logaddexp(-a, -b)) if summed else min(a, b)


@helper_kernel
def costs_to_end(first_arc: Ints, target: Ints, cost: Doubles, summed: bool) -> Doubles:
    """From each state: the cheapest way to the end or, if `summed`, all ways together."""
    rest = np.full(len(first_arc) - 1, np.inf)
    rest[-1] = 0.0
    for state in range(len(rest) - 2, -1, -1):
        for arc in range(first_arc[state], first_arc[state + 1]):
            rest[state] = _either(rest[state], cost[arc] + rest[target[arc]], summed)
    return rest


@kernel
def costs_from_start(first_arc: Ints, target: Ints, cost: Doubles, summed: bool) -> Doubles:
    """To each state: the cheapest way from the start or, if `summed`, all ways together."""
    so_far = np.full(len(first_arc) - 1, np.inf)
    so_far[0] = 0.0
    for state in range(len(so_far)):
        for arc in range(first_arc[state], first_arc[state + 1]):
            so_far[target[arc]] = _either(so_far[target[arc]], so_far[state] + cost[arc], summed)
    return so_far


@kernel
def arc_excess(first_arc: Ints, target: Ints, cost: Doubles, summed: bool) -> Doubles:
    """How much dearer than the best path (if `summed`: than all) those through each arc are."""
    rest = costs_to_end(first_arc, target, cost, summed)
    so_far = costs_from_start(first_arc, target, cost, summed)
    excess = np.empty(len(target))
    for state in range(len(rest)):
        for arc in range(first_arc[state], first_arc[state + 1]):
            excess[arc] = so_far[state] + cost[arc] + rest[target[arc]] - rest[0]
    return excess


@helper_kernel
def _best_arc(first_arc: Ints, target: Ints, cost: Doubles, rest: Doubles, state: int) -> int:
    best = int(first_arc[state])
    for arc in range(best + 1, first_arc[state + 1]):
        if cost[arc] + rest[target[arc]] < cost[best] + rest[target[best]]:
            best = arc
    return best


@kernel
def _best_path(first_arc: Ints, target: Ints, cost: Doubles) -> Ints:
    rest = costs_to_end(first_arc, target, cost, False)
    path = np.empty(len(rest), np.int32)
    state = length = 0
    while state < len(rest) - 1:
        path[length] = _best_arc(first_arc, target, cost, rest, state)
        state = target[path[length]]
        length += 1
    return path[:length]


@helper_kernel
def _extend_hash(text: int, points: Ints, start: int, end: int, ignore_spaces: bool) -> int:
    """Hash more characters. The lowest bit says that a space is due before the next one."""
    for at in range(start, end):
        if points[at] != _SPACE:
            mixed = (text ^ (int(points[at]) << 1)) * 0x2545F4914F6CDD1D
            text = ((mixed ^ (mixed >> 29)) << 2) | 2
        elif text and not ignore_spaces:
            text |= 1
    return text


@kernel
def _k_best(
    first_arc: Ints,
    target: Ints,
    label: Ints,
    cost: Doubles,
    points: Ints,
    point_starts: Ints,
    k: int,
    ignore_spaces: bool,
) -> tuple[Doubles, Ints, Ints]:
    """Take the cheapest detour, then follow best arcs to the end, noting further detours.

    A walk stops at a state that a cheaper one reached with the same text, so repeated texts
    cost no more than the states that they pass.
    """
    rest = costs_to_end(first_arc, target, cost, False)
    final = len(rest) - 1
    steps = [(-1, -1, 0)]  # the step before, the arc taken, the hash of the text so far
    detours = [(rest[0], 0, -1)]  # the cost of the whole path, the step before, the arc
    seen = {(-1, 0)}
    ends = [0]
    found = [rest[0]]
    while detours and len(ends) <= k:
        total, step, arc = heapq.heappop(detours)
        while True:
            state, text = 0, steps[step][2]
            if arc >= 0:
                unit = label[arc]
                state = target[arc]
                text = _extend_hash(
                    text, points, point_starts[unit], point_starts[unit + 1], ignore_spaces
                )
                key = (int(state), text & ~1 if state == final else text)
                if key in seen:
                    break
                seen.add(key)
                steps.append((step, arc, text))
                step = len(steps) - 1
            if state == final:
                ends.append(step)
                found.append(total)
                break
            arc = _best_arc(first_arc, target, cost, rest, state)
            for other in range(first_arc[state], first_arc[state + 1]):
                if other != arc:
                    extra = cost[other] + rest[target[other]] - rest[state]
                    heapq.heappush(detours, (total + extra, step, other + 0))  # widens to int64
    totals = np.array(found[1:])
    arcs = [0]
    starts = np.zeros(len(ends), np.int32)
    for path in range(1, len(ends)):
        step, backwards = ends[path], []
        while step > 0:
            backwards.append(steps[step][1])
            step = steps[step][0]
        arcs.extend(backwards[::-1])
        starts[path] = len(arcs) - 1
    return totals, np.array(arcs[1:], np.int32), starts


@kernel
def _spell(labels: Ints, starts: Ints, points: Ints, point_starts: Ints) -> Ints:
    """The paths' texts with single spaces, a line each."""
    size = len(starts)
    for unit in labels:
        size += point_starts[unit + 1] - point_starts[unit]
    out = np.empty(size, np.int32)
    at = 0
    for path in range(len(starts) - 1):
        first = at
        for unit in labels[starts[path] : starts[path + 1]]:
            for point in points[point_starts[unit] : point_starts[unit + 1]]:
                if point > _SPACE or (point < _SPACE and point != _NEWLINE):
                    out[at] = point
                    at += 1
                elif at > first and out[at - 1] != _SPACE:
                    out[at] = _SPACE
                    at += 1
        if at > first and out[at - 1] == _SPACE:
            at -= 1
        out[at] = _NEWLINE
        at += 1
    return out[:at]

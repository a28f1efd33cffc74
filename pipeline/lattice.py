"""The one representation of what a recogniser might have heard."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from .compiled import Doubles, Flags, Ints, kernel
from .errors import InputError
from .symbols import EPSILON, Symbols, Words


class Alignments(NamedTuple):
    """Kaldi's transition ids: arc `a` has `ids[spans[a, 0]:spans[a, 1]]`."""

    ids: Ints
    spans: Ints


@dataclass(frozen=True, slots=True, eq=False)
class Lattice:
    """An acyclic graph on flat arrays.

    Every arc goes to a higher state and lies on a path from state 0 to the last state, the
    only final one; a format's final weights become epsilon arcs into it. The arcs that leave
    state `s` are `first_arc[s]:first_arc[s + 1]`. An arc costs `graph + acoustic_scale *
    acoustic`, and lower wins. An empty lattice has one state and no arc.
    """

    symbols: Symbols
    first_arc: Ints
    target: Ints
    label: Ints
    graph: Doubles
    acoustic: Doubles
    acoustic_scale: float = 1.0
    times: Doubles | None = None  # each arc's start and end, in seconds
    alignments: Alignments | None = None
    confidences: Doubles | None = None  # each arc's, where the recogniser gave its own

    @property
    def states(self) -> int:
        return len(self.first_arc) - 1

    @property
    def arcs(self) -> int:
        return len(self.target)

    @property
    def source(self) -> Ints:
        return np.repeat(np.arange(self.states, dtype=np.int32), np.diff(self.first_arc))

    @property
    def costs(self) -> Doubles:
        return self.graph + self.acoustic_scale * self.acoustic

    @property
    def is_single_path(self) -> bool:
        return self.arcs == self.states - 1

    @classmethod
    def from_arcs(
        cls,
        symbols: Symbols,
        source: ArrayLike,
        target: ArrayLike,
        label: ArrayLike,
        graph: ArrayLike,
        acoustic: ArrayLike,
        *,
        start: int,
        final: int,
        acoustic_scale: float = 1.0,
        times: Doubles | None = None,
        alignments: Alignments | None = None,
        confidences: Doubles | None = None,
    ) -> Self:
        """Check and sort arcs in any order. Dead ends and arcs of infinite cost are dropped."""
        labels = np.ascontiguousarray(label, np.int32)
        graphs = np.ascontiguousarray(graph, np.float64)
        acoustics = np.ascontiguousarray(acoustic, np.float64)
        sources = np.ascontiguousarray(source, np.int32)
        targets = np.ascontiguousarray(target, np.int32)
        if not len(sources) == len(targets) == len(labels) == len(graphs) == len(acoustics):
            raise InputError("the arcs' arrays differ in length")
        if len(labels) and max(sources.max(), targets.max(), start, final) > 2 * len(labels):
            # State numbers are names; memory must follow the arcs, not the largest name.
            names, ranks = np.unique(np.r_[sources, targets, start, final], return_inverse=True)
            dense = ranks.astype(np.int32) + min(int(names[0]), 0)
            sources, targets = dense[: len(labels)], dense[len(labels) : -2]
            start, final = int(dense[-2]), int(dense[-1])
        fault, at = _find_fault(sources, targets, labels, graphs, acoustics, len(symbols))
        if fault:
            raise InputError(_FAULTS[fault].format(label=labels[at], symbols=len(symbols)))
        usable = np.isfinite(graphs + acoustics)
        acyclic, first_arc, sorted_targets, kept = _sort(sources, targets, usable, start, final)
        if not acyclic:
            raise InputError("the lattice has a cycle")
        unsorted = cls(
            symbols,
            first_arc,
            targets,
            labels,
            graphs,
            acoustics,
            acoustic_scale,
            times,
            alignments,
            confidences,
        )
        return unsorted.rewired(first_arc, sorted_targets, kept)

    @classmethod
    def from_texts(
        cls,
        texts: Sequence[str],
        graph: Sequence[float] | Doubles | None = None,
        acoustic: Sequence[float] | Doubles | None = None,
        acoustic_scale: float = 1.0,
    ) -> Self:
        """One path of words for each text. Without costs, the texts are ranked best first."""
        labels = {"<eps>": EPSILON}
        paths = [
            [labels.setdefault(word, len(labels)) for word in text.split()] or [EPSILON]
            for text in texts
        ]
        units = np.array([label for path in paths for label in path], np.int32)
        symbols = Words(list(labels), pieces=False)
        return cls.from_paths(symbols, units, [*map(len, paths)], graph, acoustic, acoustic_scale)

    @classmethod
    def from_paths(
        cls,
        symbols: Symbols,
        labels: Ints,
        lengths: Sequence[int],
        graph: Sequence[float] | Doubles | None = None,
        acoustic: Sequence[float] | Doubles | None = None,
        acoustic_scale: float = 1.0,
    ) -> Self:
        """Side by side, paths of one label or more, whose labels are given end to end."""
        ends = np.cumsum(lengths, dtype=np.int32)
        firsts = ends - np.array(lengths, np.int32)
        total = len(labels)
        source = np.arange(total, dtype=np.int32)
        target = source + 1
        source[firsts], target[ends - 1] = 0, total
        graphs, acoustics = np.zeros((2, total))
        graphs[firsts] = rank_costs(len(lengths)) if graph is None else graph
        acoustics[firsts] = 0.0 if acoustic is None else acoustic
        return cls.from_arcs(
            symbols,
            source,
            target,
            labels,
            graphs,
            acoustics,
            start=0,
            final=total,
            acoustic_scale=acoustic_scale,
        )

    def arc_times(self, frame_shift: float) -> Doubles | None:
        """`times`, or else those that alignments imply at `frame_shift` seconds an id."""
        if self.times is not None or self.alignments is None:
            return self.times
        spans = self.alignments.spans
        return frame_shift * _frames(self.first_arc, self.target, spans[:, 1] - spans[:, 0])

    def rewired(self, first_arc: Ints, target: Ints, origin: Ints) -> Self:
        """A lattice of another shape whose arc `a` copies all else from our arc `origin[a]`."""
        alignments = self.alignments
        return replace(
            self,
            first_arc=first_arc,
            target=target,
            label=self.label[origin],
            graph=self.graph[origin],
            acoustic=self.acoustic[origin],
            times=None if self.times is None else self.times[origin],
            alignments=alignments and Alignments(alignments.ids, alignments.spans[origin]),
            confidences=None if self.confidences is None else self.confidences[origin],
        )

    def keeping(self, wanted: Flags) -> Self:
        """The paths made only of the wanted arcs."""
        _, first_arc, target, kept = _sort(self.source, self.target, wanted, 0, self.states - 1)
        return self.rewired(first_arc, target, kept)


def rank_costs(count: int) -> Doubles:
    """Costs for a list that has ranks only: the posterior falls as 1 / rank^1.5."""
    return np.asarray(1.5 * np.log(np.arange(1.0, count + 1)))


_FAULTS = (
    "",
    "a state number is negative",
    "label {label} is not in the symbol table of {symbols} symbols; is --words the decoder's?",
    "a cost is NaN, minus infinity or out of range",
)
_MAX_COST = 1e100  # sums of such costs cannot overflow


@kernel
def _find_fault(
    source: Ints, target: Ints, label: Ints, graph: Doubles, acoustic: Doubles, symbols: int
) -> tuple[int, int]:
    for arc in range(len(source)):
        if source[arc] < 0 or target[arc] < 0:
            return 1, arc
        if not 0 <= label[arc] < symbols:
            return 2, arc
        for cost in (graph[arc], acoustic[arc]):
            if not abs(cost) <= _MAX_COST and cost != np.inf:
                return 3, arc
    return 0, 0


@kernel
def _frames(first_arc: Ints, target: Ints, length: Ints) -> Doubles:
    reached = np.zeros(len(first_arc))
    frames = np.empty((len(target), 2))
    for state in range(len(first_arc) - 1):
        for arc in range(first_arc[state], first_arc[state + 1]):
            frames[arc, 0], frames[arc, 1] = reached[state], reached[state] + length[arc]
            reached[target[arc]] = max(reached[target[arc]], frames[arc, 1])
    return frames


@kernel
def _sort(
    source: Ints, target: Ints, usable: Flags, start: int, final: int
) -> tuple[bool, Ints, Ints, Ints]:
    """Trim and sort depth first. Gives: no cycle, first arcs, targets, and the arcs kept."""
    nothing = np.zeros(0, np.int32)
    if len(source) == 0 or start < 0 or final < 0:
        return True, np.zeros(2, np.int32), nothing, nothing
    count = max(start, final) + 1
    for arc in range(len(source)):  # `max()` would make loading this kernel import SciPy
        count = max(count, source[arc] + 1, target[arc] + 1)
    head = np.full(count, -1, np.int32)
    following = np.empty(len(source), np.int32)
    for arc in range(len(source) - 1, -1, -1):
        if usable[arc] and source[arc] != final:
            following[arc] = head[source[arc]]
            head[source[arc]] = arc

    unseen, open_, dead = -1, -2, -3
    finished = np.full(count, unseen, np.int32)  # from 0 up: a live state's finishing order
    order = np.empty(count, np.int32)
    stack = np.empty(count, np.int32)
    cursor = head.copy()
    alive = np.zeros(count, np.bool_)
    alive[final] = True
    stack[0], finished[start] = start, open_
    depth, live = 1, 0
    while depth:
        state = stack[depth - 1]
        arc = cursor[state]
        if arc < 0:
            depth -= 1
            finished[state] = live if alive[state] else dead
            order[live] = state
            live += alive[state]
        elif finished[target[arc]] == open_:
            return False, nothing, nothing, nothing
        elif finished[target[arc]] == unseen:
            stack[depth], finished[target[arc]] = target[arc], open_
            depth += 1
        else:
            alive[state] |= alive[target[arc]]
            cursor[state] = following[arc]

    first_arc = np.zeros(max(live, 1) + 1, np.int32)
    kept = np.empty(len(source), np.int32)
    renumbered = np.empty(len(source), np.int32)
    arcs = 0
    for position in range(live):
        arc = head[order[live - 1 - position]]
        while arc >= 0:
            if finished[target[arc]] >= 0:
                kept[arcs], renumbered[arcs] = arc, live - 1 - finished[target[arc]]
                arcs += 1
            arc = following[arc]
        first_arc[position + 1] = arcs
    return True, first_arc, renumbered[:arcs], kept[:arcs]

"""What the binary and the text parser both give."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....pipeline.compiled import Doubles, Ints, kernel
from ....pipeline.errors import InputError
from ....pipeline.lattice import Alignments, Lattice
from ....pipeline.symbols import EPSILON, Symbols

# The arrays of `Arcs`, from `source` on, as a kernel gives them.
Columns = tuple[Ints, Ints, Ints, Doubles, Doubles, Ints, Ints]


class Arcs(NamedTuple):
    """An entry's arcs in file order. A final weight is an epsilon arc into state `final`."""

    compact: bool
    start: int
    final: int
    source: Ints
    target: Ints
    word: Ints
    graph: Doubles
    acoustic: Doubles
    transitions: Ints
    spans: Ints

    def lattice(self, symbols: Symbols, labels: Ints, acoustic_scale: float) -> Lattice:
        aligned = len(self.transitions) > 0
        lattice = Lattice.from_arcs(
            symbols,
            self.source,
            self.target,
            labels,
            self.graph,
            self.acoustic,
            start=self.start,
            final=self.final,
            acoustic_scale=acoustic_scale,
            alignments=Alignments(self.transitions, self.spans) if aligned else None,
        )
        if not lattice.arcs and labels.any():
            raise InputError("no path leads from the start to a final state")
        return lattice if self.compact else _compacted(lattice)


def _compacted(lattice: Lattice) -> Lattice:
    """A plain lattice has an arc a frame. Join each word's chain of them, as Kaldi does."""
    if not lattice.arcs:
        return lattice
    first_arc, target, arcs, starts = _chains(lattice.first_arc, lattice.target, lattice.label)
    alignments = lattice.alignments
    if alignments:
        spans = alignments.spans[arcs]
        lengths = spans[:, 1] - spans[:, 0]  # each 0 or 1
        totals = np.add.reduceat(lengths, starts)
        ends = totals.cumsum()
        spans_joined = np.column_stack([ends - totals, ends]).astype(np.int32)
        alignments = Alignments(alignments.ids[spans[lengths > 0, 0]], spans_joined)
    return replace(
        lattice,
        first_arc=first_arc,
        target=target,
        label=lattice.label[arcs[starts]],
        graph=np.add.reduceat(lattice.graph[arcs], starts),
        acoustic=np.add.reduceat(lattice.acoustic[arcs], starts),
        alignments=alignments,
    )


@kernel
def _chains(first_arc: Ints, target: Ints, label: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Drop the states that have one arc in and one epsilon arc out.

    Gives the new first arcs and targets, the old arcs chain by chain, and where each starts.
    """
    states = len(first_arc) - 1
    entering = np.zeros(states, np.int32)
    for state in target:
        entering[state] += 1
    number = np.full(states, -1, np.int32)
    kept = 0
    for state in range(states):
        arc = first_arc[state]
        if entering[state] != 1 or first_arc[state + 1] != arc + 1 or label[arc] != EPSILON:
            number[state] = kept
            kept += 1
    firsts = np.zeros(kept + 1, np.int32)
    targets, arcs, starts = np.empty_like(target), np.empty_like(target), np.empty_like(target)
    chains = at = 0
    for state in np.flatnonzero(number >= 0):
        for arc in range(first_arc[state], first_arc[state + 1]):
            starts[chains], arcs[at] = at, arc
            while number[target[arcs[at]]] < 0:
                arcs[at + 1] = first_arc[target[arcs[at]]]
                at += 1
            targets[chains] = number[target[arcs[at]]]
            chains, at = chains + 1, at + 1
        firsts[number[state] + 1] = chains
    return firsts, targets[:chains], arcs, starts[:chains]

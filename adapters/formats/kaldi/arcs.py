"""What the binary and the text parser both give."""

from typing import NamedTuple

from ....pipeline.compiled import Doubles, Ints
from ....pipeline.errors import InputError
from ....pipeline.lattice import Alignments, Lattice
from ....pipeline.symbols import Symbols


class Arcs(NamedTuple):
    """An entry's arcs in file order. A final weight is an epsilon arc into state `final`."""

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
        return lattice

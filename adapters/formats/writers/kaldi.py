"""Kaldi's CompactLattice archives, with alignments and unscaled acoustic costs."""

import struct

import numpy as np

from ....pipeline.compiled import Flags, Ints, helper_kernel, kernel
from ....pipeline.errors import InputError
from ....pipeline.lattice import Alignments, Lattice
from ....pipeline.symbols import EPSILON
from ..kaldi.binary import COUNTS, PREFIX
from ..vocabulary import BareIds, SymbolTable
from .options import WriteOptions

_ARC_TYPE = b"compactlattice44"
_VERSION, _EXPANDED_AND_MUTABLE = 2, 3
_INFINITY = int(np.float32(np.inf).view(np.int32))


def key(id: str) -> str:
    """The id as one field, which is all that tables allow."""
    return "".join(c if c.isprintable() and c != " " else "_" for c in id) or "_"


def tokens(lattice: Lattice, table: SymbolTable | None) -> list[str]:
    """Each arc's id if ids are known, and else its word."""
    ids = _ids(lattice, table)
    if ids is not None:
        return list(map(str, ids.tolist()))
    names = {label: key(lattice.symbols.names[label]) for label in set(lattice.label.tolist())}
    return [names[label] if label else "<eps>" for label in lattice.label.tolist()]


def text(id: str, lattice: Lattice, options: WriteOptions) -> bytes:
    is_final, states = _final_weights(lattice)
    ids, spans = _alignments(lattice)
    steps = list(map(str, ids.tolist()))
    columns = (lattice.source, lattice.target, is_final, lattice.graph, lattice.acoustic, spans)
    rows = [f"{key(id)} "]
    for word, source, target, final, graph, acoustic, (first, last) in zip(
        tokens(lattice, options.table), *(column.tolist() for column in columns), strict=True
    ):
        weight = f"{graph:.9g},{acoustic:.9g},{'_'.join(steps[first:last])}"
        rows.append(f"{source}\t{weight}" if final else f"{source}\t{target}\t{word}\t{weight}")
    if states == lattice.states:
        rows.append(str(states - 1))
    return "\n".join([*rows, "", ""]).encode()


def binary(id: str, lattice: Lattice, options: WriteOptions) -> bytes:
    words = _ids(lattice, options.table)
    if words is None:
        raise InputError("a binary archive holds ids; give --words, or --write-words for new ones")
    is_final, states = _final_weights(lattice)
    costs = np.column_stack([lattice.graph, lattice.acoustic])
    bits = costs.clip(-3e38, 3e38).astype(np.float32).view(np.int32)
    body = _pack(
        lattice.first_arc, lattice.target, words, bits, *_alignments(lattice), is_final, states
    )
    header = COUNTS.pack(_VERSION, 0, _EXPANDED_AND_MUTABLE, 0 if states else -1, states, 0)
    arc_type = struct.pack("<i", len(_ARC_TYPE)) + _ARC_TYPE
    return f"{key(id)} ".encode() + PREFIX + arc_type + header + body.astype("<i4").tobytes()


def _ids(lattice: Lattice, table: SymbolTable | None) -> Ints | None:
    symbols = lattice.symbols
    if isinstance(symbols, SymbolTable) or not lattice.label.any():
        return lattice.label
    if isinstance(symbols, BareIds):
        return np.array(symbols.names, np.int32)[lattice.label]
    return None if table is None else table.ids_of(symbols, lattice.label)


def _alignments(lattice: Lattice) -> Alignments:
    nothing = Alignments(np.zeros(0, np.int32), np.zeros((lattice.arcs, 2), np.int32))
    return lattice.alignments or nothing


def _final_weights(lattice: Lattice) -> tuple[Flags, int]:
    """The arcs that are written as final weights, and how many states that leaves."""
    into_last = lattice.target == lattice.states - 1
    one_a_state = np.diff(lattice.source[into_last]).all()
    if one_a_state and (lattice.label[into_last] == EPSILON).all():
        return into_last, lattice.states - 1
    return np.zeros(lattice.arcs, np.bool_), lattice.states


@helper_kernel
def _put_weight(out: Ints, at: int, costs: Ints, ids: Ints, spans: Ints, arc: int) -> int:
    count = spans[arc, 1] - spans[arc, 0]
    out[at], out[at + 1], out[at + 2] = costs[arc, 0], costs[arc, 1], count
    for step in range(count):
        out[at + 3 + step] = ids[spans[arc, 0] + step]
    return int(at + 3 + count)


@kernel
def _pack(
    first_arc: Ints,
    target: Ints,
    word: Ints,
    costs: Ints,
    ids: Ints,
    spans: Ints,
    is_final: Flags,
    states: int,
) -> Ints:
    """The states as 32-bit words. `costs` holds the bits of floats."""
    out = np.zeros(5 * states + 6 * len(word) + (spans[:, 1] - spans[:, 0]).sum(), np.int32)
    at = 0
    for state in range(states):
        final = -1
        for arc in range(first_arc[state], first_arc[state + 1]):
            final = arc if is_final[arc] else final
        if final >= 0:
            at = _put_weight(out, at, costs, ids, spans, final)
        else:
            out[at] = out[at + 1] = 0 if state == len(first_arc) - 2 else _INFINITY
            at += 3
        out[at] = first_arc[state + 1] - first_arc[state] - (final >= 0)
        at += 2
        for arc in range(first_arc[state], first_arc[state + 1]):
            if arc != final:
                out[at] = out[at + 1] = word[arc]
                at = _put_weight(out, at + 2, costs, ids, spans, arc) + 1
                out[at - 1] = target[arc]
    return out[:at]

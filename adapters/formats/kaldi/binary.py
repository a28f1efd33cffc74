"""Kaldi's binary lattices: OpenFst vector FSTs, little-endian."""

import struct
from collections.abc import Callable

import numpy as np

from ....pipeline.compiled import Bytes, helper_kernel, kernel
from ....pipeline.errors import InputError
from ....pipeline.lattice import Lattice
from ..limits import MAX_ARCS, MAX_ENTRY_BYTES
from ..source import KALDI_ACOUSTIC_SCALE, Source
from ..streams import Window
from .arcs import Arcs, Columns
from .tables import TRUNCATED, take_exactly

MAGIC = b"\xd6\xfd\xb2\x7e"
PREFIX = MAGIC + b"\x06\0\0\0vector"
COUNTS = struct.Struct("<iiQqqq")  # version, flags, properties, start, states, arcs
# By arc type: the bytes in a cost, and whether a weight holds transition ids.
_WEIGHTS = {
    b"compactlattice44": (4, True),
    b"compactlattice84": (8, True),
    b"lattice4": (4, False),
    b"lattice8": (8, False),
}
_WHOLE, _SHORT, _TOO_LARGE = range(3)


def take_binary(window: Window, source: Source) -> Callable[[], Lattice]:
    """Pass one lattice. Gives what builds it, whose faults are that lattice's alone."""
    width, compact, start, states = _take_header(window)
    while True:
        data = window.array
        status, size, count, transitions = _measure(data, states, width, compact)
        if status == _WHOLE:
            break
        if status == _TOO_LARGE:
            limits = f"{MAX_ARCS:,} arcs or {MAX_ENTRY_BYTES >> 20} MiB"
            raise InputError(f"a count is damaged, or the lattice is over the limit of {limits}")
        if not window.grow():
            raise InputError(TRUNCATED)
    window.at += size

    def build() -> Lattice:
        sound, columns = _unpack(data[:size], states, width, compact, count, transitions)
        if not sound or not -1 <= start < max(states, 1):
            raise InputError(f"the start or an arc's end is not among the {states} states")
        arcs = Arcs(compact, start, states, *columns)
        scale = source.options.scale_or(KALDI_ACOUSTIC_SCALE)
        return arcs.lattice(*source.vocabulary.from_ids(arcs.word), scale)

    return build


def _take_header(window: Window) -> tuple[int, bool, int, int]:
    fixed = take_exactly(window, len(PREFIX) + 4)
    if not fixed.startswith(PREFIX):
        raise InputError("the entry is not a vector FST")
    arc_type = window.take(min(int.from_bytes(fixed[-4:], "little"), 32))
    counts = take_exactly(window, COUNTS.size)
    if arc_type not in _WEIGHTS:
        raise InputError(f"an FST of arc type {arc_type.decode('latin-1')!r} is not a lattice")
    _, flags, _, start, states, _ = COUNTS.unpack(counts)
    if flags:
        raise InputError("the FST holds symbol tables or padding, which Kaldi's lattices do not")
    if not 0 <= states <= MAX_ARCS:
        raise InputError(f"the header claims {states:,} states; the limit is {MAX_ARCS:,}")
    return *_WEIGHTS[arc_type], start, states


@helper_kernel
def _int32(data: Bytes, at: int) -> int:
    here = np.uint64(at)  # unsigned indices let the four loads become one
    low = np.uint32(data[here]) | np.uint32(data[here + np.uint64(1)]) << 8
    high = np.uint32(data[here + np.uint64(2)]) | np.uint32(data[here + np.uint64(3)]) << 8
    return np.int64(np.int32(low | high << 16))  # type: ignore[return-value]


@helper_kernel
def _int64(data: Bytes, at: int) -> int:
    return (_int32(data, at) & 0xFFFFFFFF) | _int32(data, at + 4) << 32


@helper_kernel
def _real(data: Bytes, at: int, width: int) -> float:
    if width == 4:
        return float(np.int32(_int32(data, at)).view(np.float32))
    return float(np.int64(_int64(data, at)).view(np.float64))


@kernel
def _measure(data: Bytes, states: int, width: int, compact: bool) -> tuple[int, int, int, int]:
    """Check every count against the bytes at hand. Gives a status, bytes, arcs and ids."""
    at = arcs = transitions = 0
    weight_size = 2 * width + 4 * compact
    for _ in range(states):
        leaving, arc = 0, -1  # the final weight comes first, and is laid out much like an arc
        while arc < leaving:
            at += weight_size + (8 if arc >= 0 else 0)
            if at > len(data):
                return _SHORT, 0, 0, 0
            ids = _int32(data, at - 4) if compact else 0
            transitions += ids
            at += 4 * ids + (4 if arc >= 0 else 8)
            if ids < 0 or at > MAX_ENTRY_BYTES:
                return _TOO_LARGE, 0, 0, 0
            if at > len(data):
                return _SHORT, 0, 0, 0
            if arc < 0:
                leaving = _int64(data, at - 8)
                if not 0 <= leaving <= MAX_ARCS - arcs:
                    return _TOO_LARGE, 0, 0, 0
                arcs += leaving
            arc += 1
    return _WHOLE, at, arcs, (transitions if compact else arcs)


@kernel
def _unpack(
    data: Bytes, states: int, width: int, compact: bool, arcs: int, transition_count: int
) -> tuple[bool, Columns]:
    """Read bytes that `_measure` has passed. False if an arc leads out of the states."""
    room = arcs + states
    source, target = np.empty(room, np.int32), np.empty(room, np.int32)
    word, spans = np.empty(room, np.int32), np.empty((room, 2), np.int32)
    graph, acoustic = np.empty(room), np.empty(room)
    transitions = np.empty(transition_count, np.int32)
    at = n = ids = 0
    sound = True
    for state in range(states):
        leaving, arc = 0, -1
        while arc < leaving:
            source[n], target[n], word[n], spans[n, 0] = state, states, 0, ids
            if arc >= 0:
                word[n] = _int32(data, at + 4)
                if not compact and _int32(data, at):
                    transitions[ids] = _int32(data, at)
                    ids += 1
                at += 8
            graph[n], acoustic[n] = _real(data, at, width), _real(data, at + width, width)
            at += 2 * width
            if compact:
                count = _int32(data, at)
                for step in range(count):
                    transitions[np.uint64(ids + step)] = _int32(data, at + 4 + 4 * step)
                ids += count
                at += 4 + 4 * count
            spans[n, 1] = ids
            if arc >= 0:
                target[n] = _int32(data, at)
                sound &= 0 <= target[n] < states
                at += 4
            else:
                leaving = _int64(data, at)
                at += 8
            n += arc >= 0 or graph[n] != np.inf
            arc += 1
    return sound, (
        source[:n],
        target[:n],
        word[:n],
        graph[:n],
        acoustic[:n],
        transitions[:ids],
        spans[:n],
    )

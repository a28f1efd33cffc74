"""Kaldi's text lattices, compact or plain, with ids or words."""

from collections.abc import Callable

import numpy as np

from ....pipeline.compiled import Bytes, Ints, helper_kernel, kernel
from ....pipeline.errors import InputError
from ....pipeline.lattice import Lattice
from ....pipeline.scanning import NEWLINE, field_end, scan_real, skip_blanks, whole_integer
from ....pipeline.symbols import Symbols
from ..fields import distinct_fields, words_of
from ..limits import MAX_ARCS
from ..source import KALDI_ACOUSTIC_SCALE, Source
from ..streams import Window
from ..vocabulary import Vocabulary
from .arcs import Arcs, Columns
from .tables import TRUNCATED

_COMMA, _UNDERSCORE, _ZERO = b",_0"
_TOO_LARGE = 2**31 - 1
_FINAL, _COMPACT, _PLAIN = 1, 3, 4  # the fields of each kind of row, before its weight
_MAX_FIELDS = 5


def take_text(window: Window, source: Source) -> Callable[[], Lattice]:
    """Pass the rows up to a blank line. Gives what builds their lattice."""
    ended = False
    while True:
        data = window.array
        closed, size, rows = _measure(data)
        if closed or ended:
            break
        ended = not window.grow()
    window.at += size

    def build() -> Lattice:
        arcs, bounds = _arcs_of(data[:size], rows)
        symbols, labels = _labels(data, arcs, bounds, source.vocabulary)
        # Kaldi lets the last blank line be missing, but then rows must not be.
        if not closed and not np.isin(arcs.target, np.append(arcs.source, arcs.final)).all():
            raise InputError(TRUNCATED)
        return arcs.lattice(symbols, labels, source.options.scale_or(KALDI_ACOUSTIC_SCALE))

    return build


def _arcs_of(data: Bytes, rows: int) -> tuple[Arcs, Ints]:
    if rows > MAX_ARCS:
        raise InputError(f"{rows:,} rows are over the limit of {MAX_ARCS:,}")
    bad, compact, final, bounds, columns = _parse(data, rows)
    if bad >= 0:
        before = data[:bad].tobytes().count(b"\n")
        row = data[bad : bad + 60].tobytes().split(b"\n")[0].decode(errors="replace")
        raise InputError(f"row {before + 1} is no arc or final state: {row!r}")
    return Arcs(compact, int(columns[0][0]) if rows else -1, final, *columns), bounds


def _labels(data: Bytes, arcs: Arcs, bounds: Ints, vocabulary: Vocabulary) -> tuple[Symbols, Ints]:
    spelled = np.count_nonzero(arcs.word < 0)
    if not spelled and not vocabulary.has_words:
        return vocabulary.from_ids(arcs.word)
    lines, index = distinct_fields(data, bounds[0], bounds[1])
    words = words_of(lines.tobytes())
    if not vocabulary.has_words:
        labelled = index[bounds[1] > bounds[0]]
        vocabulary.expect_words([words[word] for word in labelled])
    return vocabulary.from_words(words, index)


@kernel
def _measure(data: Bytes) -> tuple[bool, int, int]:
    """Whether a blank line was found, the bytes up to its end, and the rows before it."""
    at = rows = 0
    while True:
        at = skip_blanks(data, at, len(data))
        if at == len(data):
            return False, at, rows
        if data[at] == NEWLINE:
            return True, at + 1, rows
        rows += 1
        while at < len(data) and data[np.uint64(at)] != NEWLINE:
            at += 1
        at = min(at + 1, len(data))


@helper_kernel
def _transition_ids(data: Bytes, at: int, transitions: Ints, ids: int) -> tuple[int, int, bool]:
    """Append `3_4_4`, which is most of a file. Gives its end, the count, and whether all fit."""
    id, sound = -1, True
    while True:
        byte = int(data[np.uint64(at)]) if at < len(data) else NEWLINE
        if _ZERO <= byte <= _ZERO + 9:
            id = min(max(id, 0) * 10 + byte - _ZERO, _TOO_LARGE)
        else:
            transitions[np.uint64(ids)] = id
            ids += id >= 0
            sound &= id < _TOO_LARGE
            if byte != _UNDERSCORE:
                return at, ids, sound
            id = -1
        at += 1


@kernel
def _weight(data: Bytes, start: int, transitions: Ints, ids: int) -> tuple[float, float, int, int]:
    """Read `graph,acoustic[,3_4_4]` at the end of a line.

    Gives the costs, the new count of ids, and the line's end, which is -1 if this is no weight.
    """
    end = len(data)
    graph, comma = scan_real(data, start, end)
    if not start < comma < end or data[comma] != _COMMA:
        return 0.0, 0.0, ids, -1
    acoustic, at = scan_real(data, comma + 1, end)
    sound = at > comma + 1
    if sound and at < end and data[at] == _COMMA:
        at, ids, sound = _transition_ids(data, at + 1, transitions, ids)
    at = skip_blanks(data, at, end)
    return graph, acoustic, ids, (at if sound and (at == end or data[at] == NEWLINE) else -1)


@kernel
def _parse(data: Bytes, rows: int) -> tuple[int, bool, int, Ints, Columns]:
    """Gives where the first bad row starts or -1, whether arcs are compact, the final state,
    each word's bounds, and the columns of `Arcs`. A word that is no number has id -1."""
    source, target = np.zeros(rows, np.int32), np.full(rows, -1, np.int32)
    word, bounds = np.zeros(rows, np.int32), np.zeros((2, rows), np.int32)
    graph, acoustic = np.zeros(rows), np.zeros(rows)
    transitions = np.empty(len(data) // 2 + 1, np.int32)  # an id takes two bytes or more
    spans = np.zeros((rows, 2), np.int32)
    starts, ends = np.zeros(_MAX_FIELDS, np.int64), np.zeros(_MAX_FIELDS, np.int64)
    at = ids = final = seen = 0
    bad, size = -1, len(data)
    for row in range(rows):
        spans[row, 0], fields = ids, 0  # those before the weight
        at = skip_blanks(data, at, size)
        while at < size and data[at] != NEWLINE and fields < _MAX_FIELDS:
            if fields in (_FINAL, _COMPACT, _PLAIN):
                graph_cost, acoustic_cost, more_ids, line_end = _weight(data, at, transitions, ids)
                if line_end >= 0:
                    graph[row], acoustic[row], ids, at = (
                        graph_cost,
                        acoustic_cost,
                        more_ids,
                        line_end,
                    )
                    break
            starts[fields], ends[fields] = at, field_end(data, at, size)
            at = skip_blanks(data, ends[fields], size)
            fields += 1
        at += 1
        source[row] = whole_integer(data, starts[0], ends[0])
        sound = source[row] >= 0 and fields in (_FINAL, _COMPACT, _PLAIN)
        if sound and fields != _FINAL:
            bounds[0, row], bounds[1, row] = starts[fields - 1], ends[fields - 1]
            target[row] = whole_integer(data, starts[1], ends[1])
            word[row] = whole_integer(data, starts[fields - 1], ends[fields - 1])
            transition = whole_integer(data, starts[2], ends[2]) if fields == _PLAIN else 0
            transitions[ids] = transition
            ids += transition > 0
            sound = target[row] >= 0 and transition >= 0 and seen in (0, fields)
            seen = fields
        if not sound:
            bad = starts[0]
            break
        spans[row, 1] = ids
        final = max(final, source[row] + 1, target[row] + 1)
    for row in range(rows):
        if target[row] < 0:
            target[row] = final
    columns = source, target, word, graph, acoustic, transitions[:ids].copy(), spans
    return bad, seen != _PLAIN, final, bounds, columns

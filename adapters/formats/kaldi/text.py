"""Kaldi's text lattices, compact or plain, with ids or words."""

from collections.abc import Callable

import numpy as np

from ....pipeline.compiled import Bytes, Ints, kernel
from ....pipeline.errors import InputError
from ....pipeline.lattice import Lattice
from ....pipeline.symbols import Symbols
from ..limits import MAX_ARCS
from ..scanning import (
    NEWLINE,
    distinct_words,
    field_end,
    scan_integer,
    scan_real,
    skip_blanks,
    whole_integer,
)
from ..source import KALDI_ACOUSTIC_SCALE, Source
from ..streams import Window
from ..vocabulary import Vocabulary
from .arcs import Arcs, Columns
from .tables import TRUNCATED

_COMMA, _UNDERSCORE = b",_"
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
    words, index = distinct_words(data, bounds[0], bounds[1])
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


@kernel
def _weight(
    data: Bytes, start: int, end: int, transitions: Ints, ids: int
) -> tuple[float, float, int]:
    """Read `graph,acoustic[,3_4_4]`. Gives the costs and the new count of ids, or -1 for it."""
    graph, comma = scan_real(data, start, end)
    if not start < comma < end or data[comma] != _COMMA:
        return 0.0, 0.0, -1
    acoustic, at = scan_real(data, comma + 1, end)
    if at == comma + 1 or (at < end and data[at] != _COMMA):
        return 0.0, 0.0, -1
    while at + 1 < end:
        id, at = scan_integer(data, at + 1, end)
        if id < 0 or (at < end and data[at] != _UNDERSCORE):
            return 0.0, 0.0, -1
        transitions[ids] = id
        ids += 1
    return graph, acoustic, ids


@kernel
def _parse(data: Bytes, rows: int) -> tuple[int, bool, int, Ints, Columns]:
    """Gives where the first bad row starts or -1, whether arcs are compact, the final state, each
    word's bounds, and the arrays of `Arcs`. A word that is no number has id -1."""
    source, target = np.zeros(rows, np.int32), np.full(rows, -1, np.int32)
    word, bounds = np.zeros(rows, np.int32), np.zeros((2, rows), np.int32)
    graph, acoustic = np.zeros(rows), np.zeros(rows)
    transitions = np.empty(len(data) // 2 + 1, np.int32)  # an id takes two bytes or more
    spans = np.zeros((rows, 2), np.int32)
    starts, ends = np.zeros(_MAX_FIELDS + 1, np.int64), np.zeros(_MAX_FIELDS + 1, np.int64)
    at = ids = final = 0
    bad, seen_plain, seen_compact = -1, False, False
    for row in range(rows):
        fields = 0
        at = skip_blanks(data, at, len(data))
        while at < len(data) and data[at] != NEWLINE and fields <= _MAX_FIELDS:
            starts[fields], ends[fields] = at, field_end(data, at, len(data))
            at = skip_blanks(data, ends[fields], len(data))
            fields += 1
        at += 1
        spans[row, 0] = ids
        source[row] = whole_integer(data, starts[0], ends[0])
        sound = source[row] >= 0 and fields <= _MAX_FIELDS
        plain = fields == 5
        if sound and fields in (2, 4, 5):
            last = fields - 1
            costs = _weight(data, starts[last], ends[last], transitions, ids)
            if costs[2] >= 0:
                graph[row], acoustic[row], ids = costs
            else:  # four columns without a weight are a plain arc
                sound = plain = fields == 4
        if sound and fields >= 3:
            column = 3 if plain else 2
            target[row] = whole_integer(data, starts[1], ends[1])
            word[row] = whole_integer(data, starts[column], ends[column])
            bounds[0, row], bounds[1, row] = starts[column], ends[column]
            transition = whole_integer(data, starts[2], ends[2]) if plain else 0
            if transition > 0:
                transitions[ids] = transition
                ids += 1
            seen_plain, seen_compact = seen_plain or plain, seen_compact or not plain
            sound = target[row] >= 0 and transition >= 0 and not (seen_plain and seen_compact)
        if not sound:
            bad = starts[0]
            break
        spans[row, 1] = ids
        final = max(final, source[row] + 1, target[row] + 1)
    for row in range(rows):
        if target[row] < 0:
            target[row] = final
    columns = source, target, word, graph, acoustic, transitions[:ids].copy(), spans
    return bad, not seen_plain, final, bounds, columns

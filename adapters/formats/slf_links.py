"""The compiled parser of an SLF lattice's node and link lines."""

from typing import NamedTuple

import numpy as np

from ...pipeline.compiled import Bytes, Doubles, Ints, helper_kernel, kernel
from ...pipeline.scanning import NEWLINE, SPACE, scan_real, skip_blanks

# A row of numbers and a row of bounds describe each node or link.
ID, TIME, START, END, ACOUSTIC, LANGUAGE, PRONUNCIATION, POSTERIOR = range(8)
_WORD, _SUBLATTICE, _IGNORED = range(8, 11)
_FIELDS = {
    **dict.fromkeys([b"I", b"J"], ID),
    **dict.fromkeys([b"t", b"time"], TIME),
    **dict.fromkeys([b"S", b"START"], START),
    **dict.fromkeys([b"E", b"END"], END),
    **dict.fromkeys([b"a", b"acoustic"], ACOUSTIC),
    **dict.fromkeys([b"l", b"language"], LANGUAGE),
    **dict.fromkeys([b"W", b"WORD"], _WORD),
    b"r": PRONUNCIATION,
    b"p": POSTERIOR,
    b"L": _SUBLATTICE,
}
_NAMES = np.array([int.from_bytes(name) for name in _FIELDS], np.int64)
_COLUMNS = np.array(list(_FIELDS.values()), np.int64)
_NODE, _LINK, _COMMENT, _TEXT, _BINARY, _BACKSLASH, _QUOTE, _APOSTROPHE = b"IJ#=~\\\"'"
_SHORTEST_LINE = len("I=0\n")


class Rows(NamedTuple):
    """Nodes or links in file order. `numbers[ID]` and so on are NaN where a field is absent."""

    numbers: Doubles
    words: Ints  # where each word starts and ends


class Body(NamedTuple):
    closed: bool  # whether another header follows
    size: int
    bad_line: int  # where the first unreadable line starts, or -1
    node_count: int
    link_count: int
    nodes: Rows
    links: Rows


def parse_body(data: Bytes, nodes: int, links: int) -> Body:
    """Read lines up to the next header. Those beyond the claimed numbers are only counted."""
    most = len(data) // _SHORTEST_LINE + 1
    nodes, links = min(nodes, most), min(links, most)
    closed, size, bad, counts, numbers, words = _parse(data, nodes, links)
    node_rows = Rows(numbers[:, :nodes], words[:, :nodes])
    link_rows = Rows(numbers[:, nodes:-1], words[:, nodes:-1])
    return Body(closed, size, bad, int(counts[0]), int(counts[1]), node_rows, link_rows)


@kernel
def _parse(data: Bytes, nodes: int, links: int) -> tuple[bool, int, int, Ints, Doubles, Ints]:
    spare = nodes + links
    numbers = np.full((_WORD, spare + 1), np.nan)
    words = np.zeros((2, spare + 1), np.int32)
    counts = np.zeros(2, np.int32)
    at, size, bad = 0, 0, -1
    while at < len(data):
        line = at = skip_blanks(data, at, len(data))
        if at + 1 >= len(data):
            break
        if data[at] != NEWLINE and data[at] != _COMMENT:
            is_link = data[at] == _LINK
            if not (is_link or data[at] == _NODE) or data[at + 1] not in (_TEXT, _BINARY):
                return True, size, bad, counts, numbers, words
            seen = counts[int(is_link)]
            row = spare if seen >= (links if is_link else nodes) else seen + nodes * is_link
            counts[int(is_link)] += 1
            sound, at = _parse_line(data, at, numbers, words, row)
            bad = line if bad < 0 and not sound else bad
            size = -1
        while at < len(data) and data[at] != NEWLINE:
            at += 1
        at += 1
        size = min(at, len(data)) if size < 0 else size
    return False, size, bad, counts, numbers, words


@helper_kernel
def _parse_line(data: Bytes, at: int, numbers: Doubles, words: Ints, row: int) -> tuple[bool, int]:
    end = len(data)
    while at < end and data[at] != NEWLINE and data[at] != _COMMENT:
        first, name = at, 0
        while at < end and data[at] > SPACE and data[at] != _TEXT and data[at] != _BINARY:
            name = name << 8 | int(data[at])
            at += 1
        if at == end or data[at] <= SPACE:
            return False, at
        column = _IGNORED
        for known in range(len(_NAMES) if at - first <= 8 else 0):
            if _NAMES[known] == name:
                column = _COLUMNS[known]
                break
        start = at + 1
        if data[at] == _BINARY:
            at = min(start + 4, end)
            if at - start < 4 or column == _WORD:
                return False, at
            value = _big_endian(data, start, column in (ID, START, END))
        elif column < _WORD:
            value, at = scan_real(data, start, end)
            if at == start or (at < end and data[at] > SPACE):
                return False, at
        else:
            value, at = 0.0, _value_end(data, start)
        if column == _SUBLATTICE or np.isnan(value):
            return False, at
        if column == _WORD:
            words[0, row], words[1, row] = start, at
        elif column != _IGNORED:
            numbers[column, row] = value
        at = skip_blanks(data, at, end)
    return True, at


@helper_kernel
def _big_endian(data: Bytes, at: int, is_integer: bool) -> float:
    bits = 0
    for step in range(4):
        bits = bits << 8 | int(data[at + step])
    word = np.uint32(bits)
    return float(word.view(np.int32)) if is_integer else float(word.view(np.float32))


@helper_kernel
def _value_end(data: Bytes, start: int) -> int:
    """A quote that is never closed, as in `'em`, is part of a bare value."""
    end = len(data)
    if start < end and data[start] in (_QUOTE, _APOSTROPHE):
        at = start + 1
        while at < end and data[at] != NEWLINE and data[at] != data[start]:
            at += 2 if data[at] == _BACKSLASH and at + 1 < end and data[at + 1] != NEWLINE else 1
        if at < end and data[at] != NEWLINE and (at + 1 == end or data[at + 1] <= SPACE):
            return at + 1
    at = start
    while at < end and data[at] > SPACE:
        at += 2 if data[at] == _BACKSLASH and at + 1 < end and data[at + 1] >= SPACE else 1
    return at

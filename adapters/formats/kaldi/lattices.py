"""Kaldi's lattice archives: a key, a space, and an object whose first byte says what it is."""

import re
from collections.abc import Callable, Iterator

from ....pipeline.errors import InputError
from ....pipeline.lattice import Lattice
from ....pipeline.utterance import Utterance
from ..source import Head, Source
from ..streams import Window
from .binary import MAGIC, take_binary
from .tables import TRUNCATED, keys, take_line
from .text import take_text

_BINARY = re.compile(rb"\s*\S+ " + MAGIC)
_COST = r"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf|infinity|nan|badnumber)"
_WEIGHT = re.compile(rf"{_COST},{_COST}(?:,[\d_]*)?", re.IGNORECASE)
_EMPTY_ENTRIES = re.compile(r"(?:\S+ \r?\n\r?\n)+")


class ArchiveReader:
    def recognises(self, head: Head) -> bool:
        if _BINARY.match(head.data) or _EMPTY_ENTRIES.fullmatch(head.text):
            return True
        lines = [line.split() for line in head.lines[:200]]
        rows = [fields for fields in lines if is_row(fields)]
        if any(len(fields) > 3 and _WEIGHT.fullmatch(fields[-1]) for fields in rows):
            return 2 * len(rows) >= len(lines) or len(lines[0]) == 1
        if not rows or len(lines[0]) > 1 or any(len(f) > 1 and not is_row(f) for f in lines):
            return False
        # Without weighted arcs: Kaldi's own space after the key, or an arc and a final state.
        sizes = {len(fields) for fields in rows}
        return head.lines[0].endswith(" ") or bool(sizes & {3, 4} and sizes & {1, 2})

    def read(self, source: Source) -> Iterator[Utterance]:
        window = Window(source.stream)
        for key in keys(window, source.name):
            offset = window.offset
            try:
                build = take_object(window, source)
            except InputError as error:
                place = f"{source.name}, byte {offset}, utterance {key!r}"
                raise InputError(f"{place}: {error}") from error
            yield source.utterance(key, f"utterance {key}", build)


def is_row(fields: list[str]) -> bool:
    """Whether a line's fields look like an arc or a final state."""
    if not 1 <= len(fields) <= 5 or not fields[0].isdecimal():
        return False
    if len(fields) == 2:
        return bool(_WEIGHT.fullmatch(fields[1]))
    return len(fields) == 1 or fields[1].isdecimal()


def take_object(window: Window, source: Source) -> Callable[[], Lattice]:
    """Pass what follows a key and its space. Gives what builds its lattice."""
    first = window.peek(1)
    if not first:
        raise InputError(TRUNCATED)
    if first == MAGIC[:1]:
        return take_binary(window, source)
    if rest := take_line(window).strip():
        shown = rest[:30].decode(errors="replace")
        raise InputError(f"the key is followed by {shown!r}, not by a lattice; keys have no spaces")
    return take_text(window, source)


READER = ArchiveReader()

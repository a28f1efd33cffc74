"""Kaldi archives: a key, a space, and an object whose first bytes say what it is."""

import re
from collections.abc import Callable, Iterator

from ....pipeline.errors import InputError
from ....pipeline.lattice import Lattice
from ....pipeline.utterance import Utterance
from ..limits import MAX_KEY_BYTES, MAX_LINE_BYTES
from ..source import Head, Source
from ..streams import Window
from ..vocabulary import decode
from .binary import MAGIC, take_binary
from .text import take_text

_BLANK, _NOT_BLANK, _NEWLINE = re.compile(rb"\s"), re.compile(rb"\S"), re.compile(rb"\n")
_BINARY = re.compile(rb"\s*\S+ (" + MAGIC + rb"|\0B)")
_NUMBER = r"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf\w*|nan|badnumber)"
_ROW = rf"\d+(?:[ \t]+\d+(?:[ \t]+\S+){{1,2}})?[ \t]+{_NUMBER},{_NUMBER}(?:,[\d_]*)?"
_WEIGHTED_ROW = re.compile(rf"\s*{_ROW}\s*", re.IGNORECASE)
_BARE_ARC = re.compile(r"\s*\d+[ \t]+\d+(?:[ \t]+\S+){1,2}\s*")
_EMPTY_ENTRIES = re.compile(r"(?:\S+ \r?\n\r?\n)+")


class ArchiveReader:
    def recognises(self, head: Head) -> bool:
        if _BINARY.match(head.data) or _EMPTY_ENTRIES.fullmatch(head.text):
            return True
        first = head.lines[:50]
        if any(_BARE_ARC.fullmatch(line) and len(line) < MAX_KEY_BYTES for line in first[1:]):
            # Without a weight in sight, only a lone state number tells rows from sentences.
            if any(line.strip().isdecimal() for line in head.lines[2:]):
                return len(first[0].split()) == 1
        return any(
            _WEIGHTED_ROW.fullmatch(line)
            for line in first
            if "." in line or "\t" in line or line.count(",") == 2
        )

    def read(self, source: Source) -> Iterator[Utterance]:
        is_binary = _BINARY.match(source.stream.peek(MAX_KEY_BYTES))
        window = Window(source.stream if is_binary else source.utf8())
        while window.skip_until(_NOT_BLANK):
            place = f"byte {window.offset}"
            try:
                key = _take_key(window)
                place = f"utterance {key} at {place}"
                build = take_object(window, source)
            except InputError as error:
                raise InputError(f"{source.name}, {place}: {error}") from error
            yield source.utterance(key, f"utterance {key}", build)


def take_object(window: Window, source: Source) -> Callable[[], Lattice]:
    """Pass what follows a key and its space. Gives what builds its lattice."""
    first = window.peek(1)
    if not first:
        raise InputError("the archive is truncated")
    if first == MAGIC[:1]:
        return take_binary(window, source)
    if first in b"\0[":
        from .sausages import take_sausage

        return take_sausage(window, source)
    rest = window.take_until(_NEWLINE, MAX_LINE_BYTES).strip()
    if rest:
        shown = rest[:30].decode(errors="replace")
        raise InputError(f"{shown!r} follows the key; a key has no spaces and ends its line")
    window.take(1)
    return take_text(window, source)


def _take_key(window: Window) -> str:
    key = window.take_until(_BLANK, MAX_KEY_BYTES)
    if len(key) > MAX_KEY_BYTES or min(key) < ord(" "):
        raise InputError("no key is here; the archive is damaged, or text needs --encoding")
    if window.peek(1) == b" ":
        window.take(1)
    return decode(key, "the key").lstrip("\ufeff")


READER = ArchiveReader()

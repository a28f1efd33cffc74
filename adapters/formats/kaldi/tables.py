"""The plain parts of Kaldi's tables: keys, and objects that are rows of numbers or words."""

import io
import re
import struct
from collections.abc import Iterator
from pathlib import Path

from ....pipeline.errors import InputError
from ....pipeline.files import NOT_UTF8, open_bytes
from ..limits import MAX_ARCS, MAX_KEY_BYTES, MAX_LINE_BYTES
from ..source import Source
from ..streams import NEWLINE, Window
from ..vocabulary import decode
from .library import kaldi_io
from .neighbours import side_tables

BINARY = b"\0B"
TRUNCATED = "the archive is truncated"
_IS_BINARY = re.compile(rb"\s*\S+ (\xd6\xfd\xb2\x7e|\0B)")
_BLANK, _NOT_BLANK = re.compile(rb"\s"), re.compile(rb"\S")
_SIZED = struct.Struct("<Bi")  # a binary number follows a byte that gives its size


def is_binary(head: bytes) -> bool:
    return bool(_IS_BINARY.match(head))


def keys(window: Window, name: object) -> Iterator[str]:
    """Pass each key and its space. The caller passes the object before asking for the next."""
    while window.skip_until(_NOT_BLANK):
        place = f"{name}, byte {window.offset}"
        key = window.take_until(_BLANK, MAX_KEY_BYTES)
        if len(key) > MAX_KEY_BYTES or min(key) < ord(" "):
            raise InputError(f"{place}: no key is here; the file is damaged, or {NOT_UTF8}")
        if window.peek(1) == b" ":
            window.take(1)
        if text := decode(key, f"{place}: the key").lstrip("\ufeff"):
            yield text


def take_line(window: Window) -> bytes:
    line = window.take_until(NEWLINE, MAX_LINE_BYTES)
    if len(line) > MAX_LINE_BYTES:
        raise InputError(f"a line is over {MAX_LINE_BYTES >> 20} MiB long")
    window.take(1)
    return line


def take_exactly(window: Window, size: int) -> bytes:
    taken = window.take(size)
    if len(taken) < size:
        raise InputError(TRUNCATED)
    return taken


def count_in(sized: bytes, limit: int = MAX_ARCS) -> int:
    size, count = _SIZED.unpack(sized)
    if size != 4 or not 0 <= count <= limit:
        raise InputError(f"a count is damaged, or over the limit of {MAX_ARCS:,}")
    return int(count)


def rows(window: Window, name: object, *, scalars: bool = False) -> Iterator[tuple[str, list[str]]]:
    """The fields of each entry of a table of integer vectors or words, or of `scalars`."""
    for key in keys(window, name):
        try:
            if window.peek(2) != BINARY:
                fields = decode(take_line(window), "the line").split()
            else:
                fields = [_take_scalar(window)] if scalars else _take_integers(window)
        except InputError as error:
            raise InputError(f"{name}, entry {key}: {error}") from error
        yield key, fields


class SideTable:
    """A table beside the input that has the same keys in the same order."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._rows = self._read()

    def fields(self, key: str) -> list[str]:
        found, fields = next(self._rows, ("its end", []))
        if found != key:
            raise InputError(f"{self.path}: {found} is where {key} should be")
        return fields

    def _read(self) -> Iterator[tuple[str, list[str]]]:
        with open_bytes(self.path) as stream:
            yield from rows(Window(stream), self.path, scalars=True)


def side_table(source: Source, holding: str) -> SideTable | None:
    path = source.path and side_tables(source.path).get(holding)
    return SideTable(path) if path else None


def _take_scalar(window: Window) -> str:
    size = take_exactly(window, 3)[2]
    if size not in (4, 8):
        raise InputError("the entry is not a number")
    return repr(struct.unpack("<f" if size == 4 else "<d", take_exactly(window, size))[0])


def _take_integers(window: Window) -> list[str]:
    head = take_exactly(window, 2 + _SIZED.size)
    body = take_exactly(window, _SIZED.size * count_in(head[2:]))
    if body[:: _SIZED.size].strip(b"\4"):
        raise InputError("the entry is not a list of integers")
    return list(map(str, kaldi_io().read_vec_int(io.BytesIO(head + body)).tolist()))

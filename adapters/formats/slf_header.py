"""The header of an SLF lattice, and SLF's quoting."""

import math
import re
from dataclasses import dataclass, field

from ...pipeline.errors import InputError
from ...pipeline.files import NOT_UTF8
from .limits import MAX_ARCS, MAX_LINE_BYTES
from .streams import NEWLINE, Window
from .vocabulary import decode

_FIELD = re.compile(rb"""\s*([^\s=]+)=("(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|(?:\\.|\S)*+)""")
_ESCAPE = re.compile(rb"\\([0-3][0-7][0-7]|.)", re.DOTALL)
_BODY = (b"I=", b"J=", b"I~", b"J~")
_SHORT = {b"VERSION": b"V", b"UTTERANCE": b"U", b"NODES": b"N", b"LINKS": b"L", b"SUBLAT": b"S"}
_MAX_FIELDS = 1000
_BOM = "\ufeff".encode()


def unquote(value: bytes) -> str:
    """Octal escapes stand for bytes, so they are undone before decoding."""
    if len(value) > 1 and value[0] == value[-1] and value[0] in b"\"'":
        value = value[1:-1]
    if b"\\" in value:
        value = _ESCAPE.sub(lambda m: bytes([int(m[1], 8)]) if len(m[1]) == 3 else m[1], value)
    return decode(value, "a value")


@dataclass
class Header:
    fields: dict[bytes, bytes] = field(default_factory=dict)
    by_pocketsphinx: bool = False

    def number(self, name: str, default: float) -> float:
        given = self.fields.get(name.encode())
        try:
            value = default if given is None else float(given)
        except ValueError:
            value = math.nan
        if given is not None and not abs(value) < 1e30:
            raise InputError(f"{name}={given[:20].decode(errors='replace')} is not a usable number")
        return value

    def count(self, name: str) -> int:
        value = self.number(name, -1)
        if value < 0:
            raise InputError(f"the header does not give {name}=, as in N=24 L=39")
        if value > MAX_ARCS:
            raise InputError(f"the header claims {name}={value:.0f}; the limit is {MAX_ARCS:,}")
        return int(value)


def take_header(window: Window) -> Header:
    """Pass the lines before the first node or link. It has no fields at the end of the file."""
    header = Header()
    while window.peek(1):
        whole = window.take_until(NEWLINE, MAX_LINE_BYTES)
        line = whole.removeprefix(_BOM).strip()
        fields = {} if line.startswith((b"#", *_BODY)) else _fields(line)
        # A field that comes again belongs to the next lattice, after one that has no nodes.
        again = b"N" in header.fields and not fields.keys().isdisjoint(header.fields)
        if again or line.startswith(_BODY):
            window.at -= len(whole)
            break
        window.take(1)
        header.fields |= fields
        header.by_pocketsphinx |= line.startswith(b"#") and b"PocketSphinx" in line
        if len(header.fields) > _MAX_FIELDS:
            raise InputError(f"the header has over {_MAX_FIELDS} fields")
    if b"S" in header.fields:
        raise InputError("sub-lattices are not supported; expand them first")
    return header


def _fields(line: bytes) -> dict[bytes, bytes]:
    fields: dict[bytes, bytes] = {}
    at = 0
    while len(fields) <= _MAX_FIELDS and (found := _FIELD.match(line, at)):
        fields[_SHORT.get(found[1], found[1])], at = found[2], found.end()
    if line and not fields:
        advice = f"; the file is {NOT_UTF8}" if b"\0" in line else ""
        raise InputError(f"{line[:30].decode(errors='replace')!r} is not name=value{advice}")
    return fields

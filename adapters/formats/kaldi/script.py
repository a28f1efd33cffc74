"""Kaldi's script files: `key path:offset`, an index into archives."""

import gzip
from collections.abc import Iterator
from functools import partial

from ....pipeline.errors import InputError, bad_line
from ....pipeline.files import open_bytes
from ....pipeline.lattice import Lattice
from ....pipeline.utterance import Utterance
from ..source import Source
from ..streams import CHUNK_BYTES, Window
from .lattices import take_object
from .neighbours import SCRIPT_ROW, archive_path
from .sausages import take_sausage


def read_script(source: Source) -> Iterator[Utterance]:
    for number, line in enumerate(source.lines(), 1):
        if not line.strip():
            continue
        row = SCRIPT_ROW.fullmatch(line.strip())
        if not row:
            raise bad_line(source.name, number, "a row is `key path:offset`")
        key, name, offset = row.groups("0")
        build = partial(_load, source, name, int(offset))
        yield source.utterance(key, f"line {number}, utterance {key}", build)


def _load(source: Source, name: str, offset: int) -> Lattice:
    if name.endswith("|") or name == "-":
        raise InputError("a script file may name only files; its commands are never run")
    path = archive_path(name, source.path)
    try:
        if not path.is_file():
            raise InputError(f"{name}: no such file")
        with open_bytes(path) as stream:
            if offset and isinstance(stream, gzip.GzipFile):
                raise InputError(f"{name}: an offset cannot point into a gzipped file; gunzip it")
            stream.seek(offset)
            window = Window(stream, CHUNK_BYTES)
            is_sausage = window.peek(1) in (b"\0", b"[")
            return (take_sausage if is_sausage else take_object)(window, source)()
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from error

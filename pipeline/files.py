"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import glob
import gzip
import io
import os
import sys
import unicodedata
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from .errors import InputError

_GZIP_MAGIC = b"\x1f\x8b"


@contextmanager
def open_bytes(path: str | Path) -> Iterator[io.BufferedReader]:
    """Open a file, gzipped or not, or standard input for `-`. The stream can `peek`."""
    with ExitStack() as stack:
        try:
            raw = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        stream = cast(io.BufferedReader, raw)
        if stream.peek(2).startswith(_GZIP_MAGIC):
            stream = cast(io.BufferedReader, stack.enter_context(gzip.open(stream)))
        try:
            yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path}: the gzip data is truncated or damaged ({error})") from error


def decode_lines(stream: io.BufferedReader, name: object, encoding: str = "utf-8") -> Iterator[str]:
    """The stream's lines in NFC, without line ends or byte order marks."""
    try:
        text = io.TextIOWrapper(stream, encoding)
    except LookupError as error:
        raise InputError(f"--encoding {encoding}: no such encoding") from error
    advice = f"{name}: not {encoding} text; name its encoding, as in --encoding cp949 or utf-16"
    try:
        for line in text:
            if "\0" in line:
                raise InputError(advice)
            yield unicodedata.normalize("NFC", line.rstrip("\n").lstrip("\ufeff"))
    except UnicodeError as error:
        raise InputError(advice) from error
    finally:
        if not text.closed:
            text.detach()


def read_lines(path: str | Path, encoding: str = "utf-8") -> Iterator[str]:
    with open_bytes(path) as stream:
        yield from decode_lines(stream, path, encoding)


def scratch_name(path: Path) -> Path:
    """A hidden, unused name beside `path`, so that renaming it to `path` is atomic."""
    return path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")


def remove_leftovers(path: Path) -> None:
    """Remove the scratch files of killed runs. No other run may be writing `path`."""
    for leftover in path.parent.glob(f".{glob.escape(path.name)}.{'?' * 8}.partial"):
        leftover.unlink(missing_ok=True)


def check_replaceable(option: str, output: Path | None, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, an output that is a folder or one of the inputs."""
    if output is None or not output.exists():
        return
    if output.is_dir():
        raise InputError(f"{option} {output}: is a folder; name a file")
    if output.is_file() and any(each.is_file() and each.samefile(output) for each in inputs):
        raise InputError(f"{option} {output}: is also an input, which would be lost")


@contextmanager
def atomic_file(path: str | Path) -> Iterator[io.BufferedWriter]:
    """Write a file that appears whole or not at all."""
    target = Path(path)
    if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
        with target.open("wb") as stream:
            yield stream
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_name(target)
    try:
        with scratch.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def open_output(path: str | Path | None) -> Iterator[BinaryIO]:
    """Standard output for None or `-`, or a file that appears whole, gzipped if named `.gz`."""
    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        return
    with atomic_file(path) as stream:
        if str(path).endswith(".gz"):
            with gzip.GzipFile("", "wb", 4, stream, mtime=0) as zipped:
                yield cast(BinaryIO, zipped)
        else:
            yield stream

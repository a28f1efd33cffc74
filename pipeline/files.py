"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import errno
import glob
import gzip
import io
import os
import sys
import unicodedata
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from .errors import InputError

NOT_UTF8 = "not UTF-8 text; convert it to UTF-8, as with iconv"
USUAL_ENCODINGS = "utf-8, cp949 or utf-16"
_NAME_IT = f"name its encoding with --encoding ({USUAL_ENCODINGS}), and save all text files alike"
_GZIP_MAGIC = b"\x1f\x8b"
_PACKED = {
    b"PK\x03\x04": "an Excel workbook or a zip file, not text; save it as CSV, or unzip it",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook or a like document, not text; save it as CSV",
}
_DESCRIPTOR_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


@contextmanager
def open_bytes(path: str | Path) -> Iterator[io.BufferedReader]:
    """Open a file, gzipped or not, or standard input for `-`. The stream can `peek`."""
    with ExitStack() as stack:
        try:
            raw = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        stream = cast(io.BufferedReader, raw)
        if packed := _PACKED.get(stream.peek(4)[:4]):
            raise InputError(f"{path}: is {packed}")
        if stream.peek(2).startswith(_GZIP_MAGIC):
            stream = cast(io.BufferedReader, stack.enter_context(gzip.open(stream)))
        try:
            yield stream
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path}: the gzip data is truncated or damaged ({error})") from error


def check_encoding(encoding: str) -> None:
    try:
        b"\n".decode(encoding, "replace")
    except (LookupError, UnicodeError) as error:  # some codecs, such as idna, are not for files
        raise InputError(f"{encoding!r}: no such encoding; try {USUAL_ENCODINGS}") from error


def decode_lines(
    stream: io.BufferedReader, name: object, encoding: str | None = None, advice: str = _NAME_IT
) -> Iterator[str]:
    """The stream's lines in NFC, without line ends or byte order marks.

    `encoding` is the user's choice, and `advice` says how to make it. None is for the files that
    no option applies to, which are UTF-8 always.
    """
    if encoding is not None:
        check_encoding(encoding)
    fault = f"{name}: not {encoding} text; {advice}" if encoding else f"{name}: {NOT_UTF8}"
    text = io.TextIOWrapper(stream, encoding or "utf-8")
    try:
        for line in text:
            if "\0" in line:
                raise InputError(fault)
            yield unicodedata.normalize("NFC", line.rstrip("\n").lstrip("\ufeff"))
    except UnicodeError as error:
        raise InputError(fault) from error
    finally:
        if not text.closed:
            text.detach()


def read_lines(
    path: str | Path, encoding: str | None = None, advice: str = _NAME_IT
) -> Iterator[str]:
    with open_bytes(path) as stream:
        yield from decode_lines(stream, path, encoding, advice)


def as_text(name: str) -> str:
    """A file's name, whose bytes need not be Unicode, as text that any output can hold."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _claim(scratch: BinaryIO) -> None:
    """Hold a scratch file until it is closed, or raise an OSError if another run holds it."""
    if sys.platform != "win32":  # where an open file cannot be removed anyway
        import fcntl

        fcntl.flock(scratch, fcntl.LOCK_EX | fcntl.LOCK_NB)


def remove_leftovers(folder: Path, pattern: str) -> None:
    """Remove what killed runs left of the files that a glob pattern names."""
    for leftover in folder.glob(f".{pattern}.{'?' * 8}.partial"):
        with suppress(OSError):
            with leftover.open("rb+") as stream:
                _claim(stream)
            leftover.unlink()


def is_stream(path: Path) -> bool:
    """Whether a path is written to and never replaced: a pipe, a device, or /dev/stdout."""
    return path.exists() and (not path.is_file() or path.parent in _DESCRIPTOR_FOLDERS)


def check_writable(folder: Path) -> None:
    """Refuse, before any work, a folder that cannot be made or written in."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise InputError(f"{nearest}: not a folder that can be written to")


def check_replaceable(option: str, output: Path | None, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, an output that is a folder, an input, or not to be written."""
    if output is None or str(output) == "-":
        return
    if output.is_dir():
        raise InputError(f"{option} {output}: is a folder; name a file")
    if output.is_file() and any(map(output.samefile, filter(os.path.isfile, inputs))):
        raise InputError(f"{option} {output}: is also an input, which would be lost")
    if not is_stream(output):
        check_writable(output.resolve().parent)


def check_worth_replacing(output: Path | None, utterances: int, failures: int) -> None:
    """Refuse to put a run in which nothing succeeded in the place of an earlier result."""
    if utterances > failures or output is None or str(output) == "-" or is_stream(output):
        return
    if output.is_file() and output.stat().st_size:
        cause = "every utterance failed" if failures else "the input has no utterance"
        raise InputError(f"--output {output}: {cause}, so the earlier file is kept")


@contextmanager
def naming_full_disk(path: str | Path) -> Iterator[None]:
    """The system's error for a write that does not fit names no file."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) and not error.filename:
            error.filename = str(path)
        raise


@contextmanager
def atomic_file(path: str | Path) -> Iterator[io.BufferedWriter]:
    """Write a file that appears whole or not at all."""
    target = Path(path)
    if is_stream(target):
        # /dev/stdout may be a log that the shell appends to.
        with naming_full_disk(path), target.open("ab") as stream:
            yield stream
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    remove_leftovers(target.parent, glob.escape(target.name))
    scratch = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with naming_full_disk(path), scratch.open("wb") as stream:
            with suppress(OSError):  # some file systems have no locks, and keep their leftovers
                _claim(stream)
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

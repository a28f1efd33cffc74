"""Byte streams that are read a piece at a time."""

import io
import os
import re
import select
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...pipeline.compiled import Bytes
from ...pipeline.errors import InputError
from .limits import MAX_ENTRY_BYTES

CHUNK_BYTES = 2**16
BLOCK_BYTES = 4096  # a program that buffers its output writes this much or more at a time
NEWLINE = re.compile(rb"\n")
_READ_BYTES = 2**20
_PAUSE_SECONDS = 0.1
# A comment, a header or one of Kaldi's key lines does not yet tell the format.
_PREAMBLE = re.compile(rb"\s*(?:#|;;|\w+=|\S+ \r?\n\Z|[{\[]\s*\Z|\Z)")


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


def stream_of(chunks: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Chunks(chunks))


def look_ahead(stream: io.BufferedReader) -> tuple[bytes, io.BufferedReader]:
    """The first bytes, and a stream that still begins with them."""
    head = b""
    try:
        while len(head) < CHUNK_BYTES and (chunk := stream.read1(CHUNK_BYTES - len(head))):
            head += chunk
            if _is_telling(head) and _pauses(stream):
                break
    except EOFError:  # truncated gzip data raises again when the reader gets there
        if not head:
            raise
    if isinstance(stream, io.BufferedReader) and stream.seekable():  # a plain file: no copying
        stream.seek(-len(head), io.SEEK_CUR)
        return head, stream

    def chunks() -> Iterator[bytes]:
        yield head
        while chunk := stream.read1(_READ_BYTES):
            yield chunk

    return head, stream_of(chunks())


def _is_telling(head: bytes) -> bool:
    return len(head) >= BLOCK_BYTES or (head.endswith(b"\n") and not _PREAMBLE.match(head))


def _pauses(stream: io.BufferedReader) -> bool:
    """Whether a live source has nothing more to say for now, and waits for an answer."""
    try:
        return os.name == "posix" and not select.select([stream], [], [], _PAUSE_SECONDS)[0]
    except ValueError:  # it has no descriptor that can be watched
        return False


class Window:
    """The part of a stream that a parser is looking at: `data`, from `at` on."""

    def __init__(self, stream: io.BufferedReader, read_bytes: int = _READ_BYTES) -> None:
        self._stream = stream
        self._read_bytes = read_bytes
        self._dropped = 0
        self.data = b""
        self.at = 0

    @property
    def offset(self) -> int:
        return self._dropped + self.at

    @property
    def array(self) -> Bytes:
        return np.frombuffer(self.data, np.uint8)[self.at :]

    def grow(self) -> bool:
        """Read on; False at the end. A large entry doubles, so that rescanning it stays linear."""
        held = len(self.data) - self.at
        if held > MAX_ENTRY_BYTES:
            raise InputError(f"the entry is over the limit of {MAX_ENTRY_BYTES >> 20} MiB")
        if held < _READ_BYTES:
            chunk = self._stream.read1(self._read_bytes)
        else:
            chunk = self._stream.read(min(held, MAX_ENTRY_BYTES + 1 - held))
        self._dropped += self.at
        self.data, self.at = self.data[self.at :] + chunk, 0
        return bool(chunk)

    def peek(self, size: int) -> bytes:
        """The next `size` bytes, or all that are left."""
        while len(self.data) - self.at < size and self.grow():
            pass
        return self.data[self.at : self.at + size]

    def take(self, size: int) -> bytes:
        taken = self.peek(size)
        self.at += len(taken)
        return taken

    def take_until(self, end: re.Pattern[bytes], limit: int) -> bytes:
        """Up to where `end` matches, the stream ends, or more than `limit` bytes are taken."""
        while not (found := end.search(self.data, self.at, self.at + limit + 1)):
            if len(self.data) - self.at > limit or not self.grow():
                return self.take(limit + 1)
        return self.take(found.start() - self.at)

    def skip_until(self, end: re.Pattern[bytes]) -> bool:
        """Drop bytes up to a one-byte pattern. False if the stream ends first."""
        while not (found := end.search(self.data, self.at)):
            self.at = len(self.data)
            if not self.grow():
                return False
        self.at = found.start()
        return True

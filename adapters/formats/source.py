"""What a reader is, and what it is given."""

import io
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Protocol

from ...pipeline.errors import InputError
from ...pipeline.files import as_text, check_encoding, decode_lines
from ...pipeline.lattice import Lattice
from ...pipeline.utterance import Utterance
from .limits import MAX_LINE_BYTES
from .streams import BLOCK_BYTES, CHUNK_BYTES, stream_of
from .vocabulary import SymbolTable, SymbolTableError, Vocabulary

KALDI_ACOUSTIC_SCALE = 0.1
KALDI_FRAME_SHIFT = 0.01  # seconds


@dataclass(frozen=True)
class ReadOptions:
    words: str | Path | None = None  # the decoder's symbol table
    acoustic_scale: float | None = None  # None leaves it to the format
    format: str | None = None  # None recognises it from the first bytes
    encoding: str = "utf-8"  # of sentences, transcripts and n-best JSON; the rest is UTF-8
    keep_ids: bool = False  # without `words`, let ids stand for their words
    run_pipes: bool = False  # run `ark:command |`; only for what the user typed

    def __post_init__(self) -> None:
        if self.acoustic_scale is not None and not 0 <= self.acoustic_scale < math.inf:
            raise InputError(f"--acoustic-scale {self.acoustic_scale}: give a number from 0 up")
        check_encoding(self.encoding)

    @cached_property
    def table(self) -> SymbolTable | None:
        return SymbolTable.load(self.words) if self.words else None

    def scale_or(self, default: float) -> float:
        return default if self.acoustic_scale is None else self.acoustic_scale


@dataclass(frozen=True)
class Head:
    """The first bytes of an input, which may end anywhere."""

    data: bytes
    encoding: str = "utf-8"

    @cached_property
    def text(self) -> str:
        return self.data.decode(self.encoding, "replace").lstrip("\ufeff \t\r\n")

    @cached_property
    def lines(self) -> list[str]:
        """The lines that are not blank. The last is left out if it may have been cut short."""
        lines = self.text.replace("\r", "\n").split("\n")
        whole = lines[:-1] if len(self.data) >= BLOCK_BYTES and len(lines) > 2 else lines
        return [line for line in whole if line.strip()]


@dataclass
class Source:
    """One open input, gunzipped and at its first byte."""

    name: str
    stream: io.BufferedReader
    options: ReadOptions
    path: Path | None = None  # None for standard input and pipes

    @property
    def stem(self) -> str:
        """An id for the utterance of a file that names none."""
        return as_text(Path(self.path.name.removesuffix(".gz")).stem) if self.path else "1"

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.options.table, self.options.words, keep_ids=self.options.keep_ids)

    def lines(self, encoding: str | None = None) -> Iterator[str]:
        """The text in NFC, without line ends or byte order marks.

        A format that people save passes `options.encoding`. The others are UTF-8 always.
        """
        return decode_lines(stream_of(self._short_lines()), self.name, encoding)

    def utterance(self, id: str, place: str, build: Callable[[], Lattice]) -> Utterance:
        """The utterance of the lattice that `build` gives, or a failed one that says why not."""
        try:
            return Utterance(id, build())
        except SymbolTableError as error:
            raise SymbolTableError(f"{self.name}, {place}: {error}") from error
        except InputError as error:
            return Utterance.failed(id, f"{self.name}, {place}: {error}")

    def _short_lines(self) -> Iterator[bytes]:
        length = 0
        for chunk in iter(partial(self.stream.read1, CHUNK_BYTES), b""):
            end = chunk.rfind(b"\n")
            length = length + len(chunk) if end < 0 else len(chunk) - end
            if length > MAX_LINE_BYTES:
                raise InputError(f"{self.name}: a line is over {MAX_LINE_BYTES >> 20} MiB long")
            yield chunk


class Reader(Protocol):
    """A format. Instances are found through the `malgil.readers` entry-point group."""

    def recognises(self, head: Head) -> bool:
        """Whether an input that begins so is in this format. It never raises."""

    def read(self, source: Source) -> Iterator[Utterance]:
        """One bad utterance comes out failed; a file that cannot be read on raises InputError."""

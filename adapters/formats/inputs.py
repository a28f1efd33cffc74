"""Opening what the user names, and finding the reader for it."""

import io
import logging
import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, cast

from ...pipeline.errors import InputError, bad_line
from ...pipeline.files import as_text, open_bytes
from ...pipeline.place_list import is_place_list
from ...pipeline.registry import READERS
from ...pipeline.utterance import Utterance
from .kaldi.neighbours import archives, side_tables
from .source import Head, Reader, ReadOptions, Source
from .streams import look_ahead
from .vocabulary import STRIKES, SymbolTableError

log = logging.getLogger(__name__)

_SPECIFIER = re.compile(r"((?:\w+,)*(?:ark|scp)(?:,\w+)*):(.*)", re.DOTALL)
_KALDI_FLAGS = {"b", "t", "bg", "o", "no", "s", "ns", "cs", "ncs", "p", "np"}
_JSON = re.compile(r'(\[\s*)?\{\s*"')
_WRAPPED_JSON = re.compile(r"(?:(?:```|//|#).*+\s*+)++" + _JSON.pattern)
_ARPA = re.compile(r"^\\data\\\s+ngram\s+1\s*=", re.MULTILINE)
_SYMBOL_TABLE = re.compile(r"<\w+>[ \t]+0\s*$", re.MULTILINE)
# Our readers, in the order in which they are asked. Plain text takes what is left.
LINE_FORMATS = ("kaldi", "sausage", "slf", "sphinx", "ctm", "kaldi-nbest", "transcripts", "nbest")
JSON_FORMATS = (
    *("nbest", "azure", "aws", "deepgram", "clova", "web-speech", "google"),
    *("whisper", "sherpa-onnx", "pocketsphinx", "vosk"),
)


class Input(NamedTuple):
    target: str
    table: str | None = None  # `ark` or `scp`
    permissive: bool = False

    @property
    def is_command(self) -> bool:
        return self.table is not None and self.target.endswith("|")

    @property
    def path(self) -> Path | None:
        """None for a command and for standard input."""
        return None if self.is_command or self.target == "-" else Path(self.target)


def read(
    inputs: Sequence[str | Path],
    options: ReadOptions = ReadOptions(),  # noqa: B008 (frozen)
) -> Iterator[Utterance]:
    """Stream the utterances of files (gzipped or not), `-`, and `ark:` or `scp:` specifiers.

    A bad utterance comes out with its `error` set. A broken file raises InputError.
    """
    _ = options.table  # a broken table is one error, and not one for each utterance
    for given in [inputs] if isinstance(inputs, str | Path) else inputs:
        found = parse_input(given)
        utterances = _blaming_the_table_once(_read_one(found, options))
        for utterance in _skipping_faults(utterances) if found.permissive else utterances:
            utterance.scale_is_given = options.acoustic_scale is not None
            yield utterance


def recognise(head: Head, name: str) -> Reader:
    if _WRAPPED_JSON.match(head.text):
        raise bad_line(name, 1, "a comment or Markdown fence precedes JSON; remove it")
    is_json = _JSON.match(head.text)
    installed = READERS.names()
    others = sorted(set(installed) - {*LINE_FORMATS, *JSON_FORMATS, "text"})
    order = (*JSON_FORMATS, *others) if is_json else (*LINE_FORMATS, *others, "text")
    for format in filter(installed.__contains__, order):
        reader: Reader = READERS.load(format)
        if reader.recognises(head):
            return reader
    formats = ", ".join(JSON_FORMATS)
    raise InputError(f"{name}: JSON of no known recogniser; --format takes {formats}")


def parse_input(given: str | Path) -> Input:
    name = str(given)
    # A file that exists is a file, whatever its name: a shell's `*` must not start commands.
    specifier = isinstance(given, str) and not os.path.lexists(name) and _SPECIFIER.fullmatch(name)
    if not specifier:
        return Input(name, "scp" if name.endswith((".scp", ".scp.gz")) else None)
    flags = specifier[1].split(",")
    tables = set(flags) - _KALDI_FLAGS
    if len(tables) != 1:
        raise InputError(f"{name}: give `ark` or `scp`, with options among b t bg o s cs p")
    return Input(specifier[2].strip() or "-", tables.pop(), "p" in flags and "np" not in flags)


def files_named(inputs: Sequence[str]) -> list[Path]:
    """All that reading will open. Standard input counts, as the shell may have opened a file."""
    files = []
    for found in map(parse_input, inputs):
        if path := found.path:
            is_script = found.table == "scp" and path.is_file()
            files += [path, *(archives(path) if is_script else side_tables(path).values())]
        elif not found.is_command:
            files.append(Path("/dev/stdin"))
    return files


def _read_one(found: Input, options: ReadOptions) -> Iterator[Utterance]:
    if found.is_command and not options.run_pipes:
        raise InputError(f"{found.target}: commands are run only from the command line")
    name = "standard input" if found.target == "-" else as_text(found.target)
    with _output_of(found.target) if found.is_command else open_bytes(found.target) as stream:
        if found.table == "scp":
            from .kaldi.script import read_script

            yield from read_script(Source(name, stream, options, found.path))
            return
        if options.format:
            reader: Reader = READERS.load(options.format)
        else:
            head, stream = look_ahead(stream)
            reader = _reader_of(head, name, options.encoding)
            if found.table and reader is READERS.load("text"):
                reader = READERS.load("transcripts")  # in a table, the first field is a key
        yield from reader.read(Source(name, stream, options, found.path))


def _reader_of(data: bytes, name: str, encoding: str) -> Reader:
    """A program's UTF-8 is known whatever `--encoding` says, since that may be for other files."""
    for head in dict.fromkeys([Head(data), Head(data, encoding)]):
        if (reader := recognise(head, name)) is not READERS.load("text"):
            return reader
    if kind := _meant_for_an_option(head, name):
        raise InputError(f"{name}: looks like {kind}; if it holds sentences, give --format text")
    return reader


def _meant_for_an_option(head: Head, name: str) -> str | None:
    """A file whose flag was forgotten would pass for sentences."""
    if _ARPA.search(head.text):
        return "an ARPA language model, which goes after --old-lm or --lm"
    if _SYMBOL_TABLE.match(head.text):
        return "a symbol table, which goes after --words"
    if is_place_list(name, head.lines):
        return "a place list, and each of those needs its own --places"
    return None


def _blaming_the_table_once(utterances: Iterator[Utterance]) -> Iterator[Utterance]:
    """Hold the first failures back: if the symbol table turns out wrong, that says it all."""
    first: list[Utterance] = []
    try:
        for utterance in utterances:
            first.append(utterance)
            if not utterance.error or len(first) == STRIKES:
                break
    except InputError as error:
        yield from () if isinstance(error, SymbolTableError) else first
        raise
    yield from first
    yield from utterances


def _skipping_faults(utterances: Iterator[Utterance]) -> Iterator[Utterance]:
    """Kaldi's `p` option."""
    for utterance in utterances:
        if utterance.error:
            log.warning("skipped %s", utterance.error)
        else:
            yield utterance


@contextmanager
def _output_of(pipe: str) -> Iterator[io.BufferedReader]:
    """Run `command |` in the shell. Its failure outranks what its cut-off output leads to."""
    with subprocess.Popen(pipe.removesuffix("|"), shell=True, stdout=subprocess.PIPE) as process:
        stream = cast(io.BufferedReader, process.stdout)
        try:
            yield stream
        except InputError:
            if stream.peek(1) or not process.wait():
                raise
        if process.wait():
            raise InputError(f"{pipe}: the command failed with status {process.returncode}")

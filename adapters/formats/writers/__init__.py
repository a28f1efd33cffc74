"""Writers. Each turns one utterance into bytes, and a file is those bytes end to end."""

from collections.abc import Callable
from pathlib import Path

from ....pipeline.errors import InputError
from ....pipeline.lattice import Lattice
from ....pipeline.utterance import Utterance
from . import kaldi, picture, results, slf
from .options import OutputFormat, WriteOptions

__all__ = ["OutputFormat", "WriteOptions", "encode", "format_of"]

_WRITERS: dict[OutputFormat, Callable[[str, Lattice, WriteOptions], bytes]] = {
    "transcripts": results.transcript,
    "nbest": results.nbest,
    "ctm": results.ctm,
    "sausage": results.sausage,
    "kaldi": kaldi.binary,
    "kaldi-text": kaldi.text,
    "slf": slf.slf,
    "dot": picture.dot,
    "svg": picture.svg,
}
_SUFFIXES: dict[str, OutputFormat] = {
    ".jsonl": "nbest",
    ".ctm": "ctm",
    ".sau": "sausage",
    ".ark": "kaldi",
    ".lat": "kaldi",
    ".slf": "slf",
    ".dot": "dot",
    ".gv": "dot",
    ".svg": "svg",
}


def encode(utterance: Utterance, options: WriteOptions) -> bytes:
    """The utterance in `options.format`; nothing for a failed one. It may raise InputError."""
    if utterance.error:
        return b""
    try:
        return _WRITERS[options.format](utterance.id, utterance.lattice, options)
    except InputError as error:
        raise InputError(f"utterance {kaldi.key(utterance.id)}: {error}") from error


def format_of(path: str | Path | None) -> OutputFormat | None:
    """The format that a file's name implies, if any."""
    return _SUFFIXES.get(Path(str(path).removesuffix(".gz")).suffix.lower())

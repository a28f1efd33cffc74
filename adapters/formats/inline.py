"""One lattice that is given as text, as in a message or by a live decoder."""

from ...pipeline.errors import InputError
from ...pipeline.lattice import Lattice
from . import slf, sphinx
from .kaldi import lattices
from .source import Head, ReadOptions, Source
from .streams import CHUNK_BYTES, stream_of


def parse_lattice(text: str, options: ReadOptions = ReadOptions()) -> Lattice:  # noqa: B008
    """Parse SLF, PocketSphinx's own format, or Kaldi's text form with or without its key line.

    The text never leads to a file or a command. Ids in it need `options.words`.
    """
    data = text.encode(errors="replace").strip()
    head = Head(data[:CHUNK_BYTES])
    if not head.lines:
        return Lattice.from_texts([])
    reader = next((r for r in (slf.READER, sphinx.READER) if r.recognises(head)), lattices.READER)
    first = head.lines[0].split()
    if reader is lattices.READER and len(first) > 1 and lattices.is_row(first):
        data = b"1 \n" + data
    source = Source("the lattice", stream_of(iter([data, b"\n\n"])), options)
    utterances = reader.read(source)
    utterance = next(utterances, None)
    if utterance and utterance.error:
        raise InputError(utterance.error)
    if utterance is None or next(utterances, None):
        raise InputError("the text must hold exactly one lattice")
    return utterance.lattice

"""Other tools' files: word2vec's text and binary formats, and fastText's models."""

import re
import struct
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ...pipeline.errors import InputError, bad_line, require
from ...pipeline.files import atomic_file, open_bytes, read_lines
from .algebra import Matrix
from .segment import language_of
from .subwords import Spelling, Subwords
from .vectors import WordVectors, counts_from_ranks

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_HEADER = re.compile(r"(\d{1,12})[ \t]+(\d{1,6})\s*", re.ASCII)
# After the header and the first word come raw floats, and not a line of numbers.
_BINARY = re.compile(rb"\d+ \d+\n[^ \n]+ (?![-+.\d\teEnaif ]+(\r?\n|$))")
_FIELD_GAP = re.compile("[ \t]+")  # other kinds of space may be part of a word


def read_foreign(path: Path) -> WordVectors:
    """Read a file, gzipped or not, in whichever of the formats its first bytes show."""
    with open_bytes(path) as stream:
        start = stream.read(256)
    if start.startswith(_FASTTEXT_MAGIC):
        vectors = _read_fasttext(path)
    elif _BINARY.match(start):
        vectors = _read_binary(path)
    else:
        vectors = _read_text(path)
    if (broken := np.flatnonzero(~np.isfinite(vectors.matrix).all(axis=1))).size:
        raise InputError(f"{path}: the vector of {vectors.words[broken[0]]!r} is not finite")
    return vectors


def _collect(path: Path, entries: Iterable[tuple[str, Matrix]]) -> WordVectors:
    first: dict[str, Matrix] = {}
    for word, vector in entries:
        first.setdefault(unicodedata.normalize("NFC", word), vector)
    if not first:
        raise InputError(f"{path}: holds no vectors")
    return WordVectors(list(first), np.stack(list(first.values())), counts_from_ranks(len(first)))


def _read_text(path: Path) -> WordVectors:
    """With a header of two counts, as word2vec and fastText write it, or without, as GloVe does."""
    promised, dimensions = None, None
    entries = []
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        if dimensions is None and (header := _HEADER.fullmatch(line)):
            promised, dimensions = int(header[1]), int(header[2])
            continue
        word, *numbers = _FIELD_GAP.split(line.strip(" \t"))
        dimensions = dimensions or len(numbers)
        if not numbers or len(numbers) != dimensions:
            raise bad_line(path, number, f"expected a word and {dimensions or 'its'} numbers")
        try:
            entries.append((word, np.array(numbers, np.float32)))
        except ValueError as error:
            raise bad_line(path, number, f"not a word's vector ({error})") from error
    if promised not in (None, len(entries)):
        raise InputError(f"{path}: the header promises {promised} words, but {len(entries)} follow")
    return _collect(path, entries)


# What gensim raises for a file that is cut short or is something else.
_GENSIM_ERRORS = (
    ValueError,
    EOFError,
    AssertionError,
    NotImplementedError,
    MemoryError,
    struct.error,
)


def _read_binary(path: Path) -> WordVectors:
    keyed = require("gensim.models", "train").KeyedVectors
    try:
        # word2vec's own tool cuts long words in the middle of a character.
        read = keyed.load_word2vec_format(
            str(path.resolve()), binary=True, unicode_errors="replace"
        )
    except _GENSIM_ERRORS as error:
        raise InputError(f"{path}: not a whole word2vec binary file ({error})") from error
    return _collect(path, ((word, read[word]) for word in read.key_to_index))


def _read_fasttext(path: Path) -> WordVectors:
    fasttext = require("gensim.models.fasttext", "train")
    try:
        read = fasttext.load_facebook_vectors(str(path.resolve()))
    except _GENSIM_ERRORS as error:
        raise InputError(f"{path}: not a whole, unquantised fastText model ({error})") from error
    words, counts = list(read.index_to_key), read.expandos["count"].astype(np.int64)
    subwords = None
    if read.bucket and read.max_n:
        language = language_of(dict.fromkeys(words, 1))
        spelling = Spelling("char", language, max(1, read.min_n), read.max_n)
        subwords = Subwords(spelling, None, read.vectors_ngrams, np.zeros_like(read.vectors[0]))
    return WordVectors(words, read.vectors, counts, subwords)


def write_word2vec(vectors: WordVectors, path: Path, binary: bool = False) -> None:
    """The format holds the vocabulary alone, and no n-grams."""
    with atomic_file(path) as stream:
        stream.write(f"{len(vectors.words)} {vectors.dimensions}\n".encode())
        for word, vector in zip(vectors.words, vectors.matrix, strict=True):
            values = (
                vector.astype("<f4").tobytes() if binary else " ".join(map(str, vector)).encode()
            )
            stream.write(word.encode() + b" " + values + b"\n")

"""Reading labelled sentences: tables in our markup, Rasa's YAML and IOB, gzipped or not."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ....pipeline.errors import InputError
from ....pipeline.files import read_lines
from ....pipeline.frame import Place
from ..examples import Example
from . import iob, rasa, table


class Corpus(NamedTuple):
    examples: list[Example]
    places: list[Place]  # Rasa's lookup tables and synonyms, with the entity as their kind


def read_corpus(path: Path, encoding: str = "utf-8") -> Corpus:
    """Read a file, or a folder of seq.in, seq.out and label. The content tells the format."""
    corpus = _read(path, encoding)
    if not any(corpus):
        raise InputError(f"{path}: has no labelled sentence")
    return corpus


def read_corpora(paths: Iterable[Path], encoding: str = "utf-8") -> Corpus:
    corpora = [read_corpus(path, encoding) for path in paths]
    return Corpus(
        [example for corpus in corpora for example in corpus.examples],
        [place for corpus in corpora for place in corpus.places],
    )


def read_examples(path: Path, encoding: str = "utf-8") -> list[Example]:
    return read_corpus(path, encoding).examples


def _read(path: Path, encoding: str) -> Corpus:
    if path.is_dir():
        return Corpus(iob.read_folder(path, encoding), [])
    if path.name.removesuffix(".gz") == iob.WORDS_FILE:
        return Corpus(iob.read_folder(path.parent, encoding), [])
    lines = list(read_lines(path, encoding))
    if rasa.recognises(lines):
        return Corpus(*rasa.read(lines, path))
    if iob.is_one_line_form(lines):
        return Corpus(iob.read_one_line_form(lines, path), [])
    if iob.is_conll(lines):
        return Corpus(iob.read_conll(lines, path), [])
    return Corpus(table.read(lines, path), [])

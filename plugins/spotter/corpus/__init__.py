"""Reading labelled sentences: tables in our markup, Rasa's YAML and IOB, gzipped or not."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ....pipeline.errors import InputError
from ....pipeline.files import read_lines
from ....pipeline.frame import Place
from ....pipeline.scoring import fold
from ..examples import Example
from . import iob, rasa, table
from .annotation import shown

log = logging.getLogger(__name__)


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
    examples = [example for corpus in corpora for example in corpus.examples]
    _warn_of_near_twins(examples)
    return Corpus(examples, [place for corpus in corpora for place in corpus.places])


def read_examples(path: Path, encoding: str = "utf-8") -> list[Example]:
    return read_corpus(path, encoding).examples


def _warn_of_near_twins(examples: Sequence[Example]) -> None:
    """Labels that differ only in case or punctuation are seldom meant to be two."""
    for kind, names in {
        "surfaces": {example.surface for example in examples if example.surface},
        "actions": {example.action for example in examples},
        "slots": {span.slot for example in examples for span in example.spans},
    }.items():
        spellings: dict[str, str] = {}
        for name in sorted(names):
            if (twin := spellings.setdefault(fold(name), name)) != name:
                log.warning("%s and %s are taken as two %s", shown(twin), shown(name), kind)


def _read(path: Path, encoding: str) -> Corpus:
    if path.is_dir():
        return Corpus(iob.read_folder(path, encoding), [])
    if path.name.removesuffix(".gz") == iob.WORDS_FILE:
        return Corpus(iob.read_folder(path.parent, encoding), [])
    lines = [line.replace("\N{NO-BREAK SPACE}", " ") for line in read_lines(path, encoding)]
    if rasa.recognises(lines):
        return Corpus(*rasa.read(lines, path))
    if iob.is_one_line_form(lines):
        return Corpus(iob.read_one_line_form(lines, path), [])
    if iob.is_conll(lines):
        return Corpus(iob.read_conll(lines, path), [])
    return Corpus(table.read(lines, path), [])

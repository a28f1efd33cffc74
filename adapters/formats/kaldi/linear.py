"""Tables of word sequences: those of `nbest-to-linear`, and plain transcripts."""

import io
import logging
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, groupby, islice
from typing import NamedTuple

import numpy as np

from ....pipeline.errors import InputError
from ....pipeline.lattice import Lattice
from ....pipeline.utterance import Utterance
from ..limits import MAX_HYPOTHESES, MAX_KEY_BYTES
from ..source import KALDI_ACOUSTIC_SCALE, Head, Source
from ..streams import Window, stream_of
from .ids import are_ids, without_list_mark
from .tables import SideTable, is_binary, rows, side_table

log = logging.getLogger(__name__)

_RANKED = re.compile(r"(\S+)-([1-9][0-9]{0,8})")
_BINARY_KEY = re.compile(rb"\s*(\S+) \0B")
_TIMES = re.compile(r"\S+ [\d.e-]+ [\d.e-]+ ; ")
_LOOK_AHEAD = 200  # rows that decide whether the words are ids


class _Hypothesis(NamedTuple):
    id: str
    rank: int
    words: list[str]
    costs: list[str]  # graph and acoustic, if known


class LinearReader:
    """Keys are `utt-1`, `utt-2`…, and the tables of costs lie beside that of the words."""

    def recognises(self, head: Head) -> bool:
        keys = _first_keys(head)
        is_ranked = bool(keys) and keys[0].endswith("-1") and all(map(_RANKED.fullmatch, keys))
        return is_ranked and (len(keys) > 1 or _is_numeric(head))

    def read(self, source: Source) -> Iterator[Utterance]:
        for id, group in groupby(_hypotheses(source), lambda hypothesis: hypothesis.id):
            ranked = sorted(islice(group, MAX_HYPOTHESES + 1), key=lambda found: found.rank)
            yield source.utterance(id, f"utterance {id}", partial(_lattice, source, ranked))


class TranscriptReader:
    """`key word word …`, one utterance a line."""

    def recognises(self, head: Head) -> bool:
        if _BINARY_KEY.match(head.data) or _TIMES.match(head.text):
            return True
        lines = [without_list_mark(line).split(maxsplit=1) for line in head.lines[:_LOOK_AHEAD]]
        return are_ids([line[0] for line in lines], has_words=any(line[1:] for line in lines))

    def read(self, source: Source) -> Iterator[Utterance]:
        stream = source.stream
        if not is_binary(stream.peek(MAX_KEY_BYTES)):  # people write these, so --encoding applies
            lines = source.lines(source.options.encoding)
            stream = stream_of(f"{without_list_mark(line)}\n".encode() for line in lines)
        for key, words in _word_rows(source, stream):
            build = partial(_lattice, source, [_Hypothesis(key, 1, words, [])])
            yield source.utterance(key, f"utterance {key}", build)


def _first_keys(head: Head) -> list[str]:
    if binary := _BINARY_KEY.match(head.data):
        return [binary[1].decode(errors="replace")]
    return [line.split()[0] for line in head.lines[:_LOOK_AHEAD]]


def _is_numeric(head: Head) -> bool:
    return bool(_BINARY_KEY.match(head.data)) or "".join(head.lines[0].split()[1:]).isdecimal()


def _word_rows(source: Source, stream: io.BufferedReader) -> Iterator[tuple[str, list[str]]]:
    table = rows(Window(stream), source.name)
    first = list(islice(table, _LOOK_AHEAD))
    letters = "".join(word for _, words in first for word in words)
    if letters and not letters.isdecimal():
        if not letters.strip("0123456789.-+e;") and ("." in letters or ";" in letters):
            raise InputError(f"{source.name}: a table of costs or times; give the words beside it")
        source.vocabulary.has_words = True
    return chain(first, table)


def _hypotheses(source: Source) -> Iterator[_Hypothesis]:
    entries, tables = _word_rows(source, source.stream), _cost_tables(source)
    for key, words in entries:
        ranked = _RANKED.fullmatch(key)
        if not ranked:
            raise InputError(f"{source.name}, entry {key}: the key does not end in a rank, as -1")
        costs = [" ".join(table.fields(key)) for table in tables]
        yield _Hypothesis(ranked[1], int(ranked[2]), words, costs)


def _cost_tables(source: Source) -> list[SideTable]:
    graph, acoustic = side_table(source, "graph"), side_table(source, "acoustic")
    if graph and acoustic:
        return [graph, acoustic]
    log.warning(
        "%s: no lm_cost and ac_cost tables lie beside it, so only ranks count; "
        "if each line is an utterance, give --format transcripts",
        source.name,
    )
    return []


def _lattice(source: Source, ranked: list[_Hypothesis]) -> Lattice:
    if len(ranked) > MAX_HYPOTHESES:
        raise InputError(f"the list is over the limit of {MAX_HYPOTHESES:,} hypotheses")
    paths = [hypothesis.words or ["<eps>"] for hypothesis in ranked]
    symbols, labels = source.vocabulary.from_tokens([word for path in paths for word in path])
    lengths = [*map(len, paths)]
    if not ranked[0].costs:
        return Lattice.from_paths(symbols, labels, lengths)
    try:
        graph, acoustic = np.array([hypothesis.costs for hypothesis in ranked], np.float64).T
    except ValueError as error:
        raise InputError("a cost in the tables beside it is not a number") from error
    scale = source.options.scale_or(KALDI_ACOUSTIC_SCALE)
    return Lattice.from_paths(symbols, labels, lengths, graph, acoustic, scale)


READER = LinearReader()
TRANSCRIPTS = TranscriptReader()

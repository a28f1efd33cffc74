"""CTM: `file channel start duration word [confidence]`, a word a line."""

import math
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, groupby, islice
from typing import NamedTuple

import numpy as np

from ...pipeline.errors import InputError, bad_line
from ...pipeline.lattice import Lattice
from ...pipeline.utterance import Utterance
from .limits import MAX_ARCS
from .source import Head, Source

_TIME = r"(?:\*|-?\d*\.?\d+(?:[eE][-+]?\d+)?)"
_ROW = re.compile(rf"\s*\S+\s+\S+\s+{_TIME}\s+{_TIME}\s+\S+(?:\s+\S+){{0,3}}\s*")
_OPEN, _NEXT, _CLOSE, _NOTHING = "<ALT_BEGIN>", "<ALT>", "<ALT_END>", "@"
_LOOK_AHEAD = 200  # rows that decide whether the words are ids


class _Row(NamedTuple):
    line: int
    fields: list[str]


class CtmReader:
    def recognises(self, head: Head) -> bool:
        rows = [line[:500] for line in head.lines if not line.startswith(";;")][:20]
        timed = [row for row in rows if _ROW.fullmatch(row)]
        has_decimals = any("." in "".join(row.split()[2:4]) for row in timed)
        return has_decimals and 2 * len(timed) > len(rows)

    def read(self, source: Source) -> Iterator[Utterance]:
        rows = (
            _Row(number, line.split())
            for number, line in enumerate(source.lines(), 1)
            if line.strip() and not line.startswith(";;")
        )
        first = list(islice(rows, _LOOK_AHEAD))
        words = "".join(word for row in first for word in row.fields[4:5])
        source.vocabulary.has_words = not words.isdecimal()
        for file, group in groupby(chain(first, rows), lambda row: row.fields[0]):
            channels: dict[str, list[_Row]] = {}
            for count, row in enumerate(group):
                if count >= MAX_ARCS:
                    raise InputError(f"{source.name}, {file}: over the limit of {MAX_ARCS:,} words")
                if len(row.fields) < 5:
                    cause = "a row is `file channel start duration word [confidence]`"
                    raise bad_line(source.name, row.line, cause)
                channels.setdefault(row.fields[1], []).append(row)
            for channel, own in channels.items():
                id = file if len(channels) == 1 else f"{file}-{channel}"
                yield source.utterance(id, f"utterance {id}", partial(_lattice, source, own))


def _lattice(source: Source, rows: list[_Row]) -> Lattice:
    numbers = np.array([_numbers(row) for row in rows])
    words = [row.fields[4] for row in rows]
    if _OPEN not in words:
        order = numbers[:, 0].argsort(kind="stable")
        numbers, words = numbers[order], [words[row] for row in order]
    before, after = _states(words)
    marks = (_OPEN, _NEXT, _CLOSE, _NOTHING)
    symbols, labels = source.vocabulary.from_tokens(["<eps>" if w in marks else w for w in words])
    times = numbers[:, :2].cumsum(axis=1)
    times = np.where(np.isnan(times), np.fmax.accumulate(np.r_[0, times[:-1, 1]])[:, None], times)
    costs = np.zeros(len(words))
    return Lattice.from_arcs(
        symbols,
        before,
        after,
        labels,
        costs,
        costs,
        start=0,
        final=after[-1],
        times=times,
        confidences=None
        if np.isnan(numbers[labels != 0, 2]).any()
        else np.nan_to_num(numbers[:, 2]),
    )


def _numbers(row: _Row) -> list[float]:
    """Start, duration and confidence; NaN where the row has none."""
    numbers = []
    for text in (*row.fields[2:4], *(row.fields[5:6] or ["NA"])):
        try:
            numbers.append(math.nan if text in ("*", "NA") else float(text))
            if abs(numbers[-1]) > 1e15:
                raise ValueError(text)
        except ValueError as error:
            raise InputError(f"line {row.line}: {text[:20]!r} is not a usable number") from error
    return numbers


def _states(words: list[str]) -> tuple[list[int], list[int]]:
    """Row `r` leads to state `r + 1`, except that each alternative ends where they all meet."""
    before, after = list(range(len(words))), list(range(1, len(words) + 1))
    open_: list[list[int]] = []  # the rows of the marks of each unfinished set of alternatives
    for row, word in enumerate(words):
        if word == _OPEN:
            open_.append([row])
        elif word in (_NEXT, _CLOSE) and not open_:
            raise InputError(f"{word} comes without {_OPEN}")
        elif word == _NEXT:
            open_[-1].append(row)
        elif word == _CLOSE:
            opening, *dividers = open_.pop()
            for divider in dividers:
                before[divider], after[divider - 1] = opening, row
    if open_:
        raise InputError(f"{_OPEN} comes without {_CLOSE}")
    return before, after


READER = CtmReader()

"""Reading ARPA files, with the n-gram lines parsed by compiled code."""

import math
import re
import unicodedata
from pathlib import Path

import numpy as np

from ...pipeline.compiled import Bytes, Ints, Longs, helper_kernel, kernel
from ...pipeline.errors import InputError, bad_line
from ...pipeline.files import NOT_UTF8, open_bytes
from ...pipeline.scanning import SPACE, field_end, scan_real, skip_blanks
from ...pipeline.symbols import WORD_START
from .ngram import (
    EMPTY_KEY,
    Ngrams,
    extend_key,
    find_row,
    ngram_costs,
    set_backoff,
    set_cost,
)
from .vocabulary import BOUNDARY, MAX_ORDER, RESERVED, UNKNOWN, Vocabulary

_HEADER = re.compile(rb"\\data\\\s+((?:ngram\s+\d+\s*=\s*\d{1,15}\s+)+)")
_BACKSLASH = ord("\\")
_LN_10 = math.log(10)
_START = -1  # <s>, which shares BOUNDARY with </s> once its place in the n-gram is checked
_NEVER = 99.0  # what toolkits write for minus log10 of zero
_FAULTS = (
    "",
    "expected a log probability, {order} word(s) and perhaps a back-off weight",
    "a word is not among the 1-grams",
    "the header's count of {order}-grams is wrong, or the file is cut short",
)


def read_arpa(path: Path) -> tuple[Vocabulary, Ngrams]:
    data = _read_utf8(path)
    header = _HEADER.search(data)
    if not header:
        raise InputError(f"{path}: not an ARPA language model: it has no \\data\\ header")
    counts = [int(count) for count in re.findall(rb"=\s*(\d+)", header[1])]
    if len(counts) > MAX_ORDER:
        raise InputError(f"{path}: order {len(counts)} is over the limit of {MAX_ORDER}")
    if 3 * sum(counts) > len(data):
        raise InputError(f"{path}: the header counts more n-grams than the file holds")
    text = np.frombuffer(data, np.uint8)
    table = Ngrams.with_room(len(counts), sum(counts) + len(RESERVED))
    words = Ngrams.with_room(1, counts[0] + len(RESERVED) + 1).keys
    for number, name in enumerate(("<s>", *RESERVED), _START):
        key = _word_key(np.frombuffer(name.encode(), np.uint8), 0, len(name))
        words[find_row(words, key)] = key, number
    spans = np.zeros((counts[0], 2), np.int64)
    at = header.end()
    for order, count in enumerate(counts, 1):
        title = re.compile(rb"\\%d-grams:" % order).match(data, at)
        fault = 3
        if title:
            fault, at = _read_section(text, title.end(), order, count, table, words, spans)
        if fault:
            line = data.count(b"\n", 0, at) + 1
            raise bad_line(path, line, _FAULTS[fault].format(order=order))
    names = b"\n".join([data[start:end] for start, end in spans.tolist() if end]).decode()
    tokens = [*RESERVED, *filter(None, unicodedata.normalize("NFC", names).split("\n"))]
    return _vocabulary(tokens, table), table


def _read_utf8(path: Path) -> bytes:
    with open_bytes(path) as stream:
        data = stream.read()
    try:
        data.decode()
    except UnicodeError as error:
        raise InputError(f"{path}: {NOT_UTF8}") from error
    return data


def _vocabulary(tokens: list[str], table: Ngrams) -> Vocabulary:
    """Also gives a missing <unk> or </s> the cost of the rarest word."""
    ids = np.arange(len(tokens), dtype=np.int32)
    costs = ngram_costs(table._replace(order=1), np.full_like(ids, -1), ids)
    rarest = float(costs.max(initial=0.0, where=costs < _NEVER))
    for token in (BOUNDARY, UNKNOWN):
        if costs[token] == np.inf:
            set_cost(table, extend_key(EMPTY_KEY, token), rarest)
    if any(token.startswith(WORD_START) for token in tokens):
        return Vocabulary("decoder", tokens, scores=(-costs).tolist())
    return Vocabulary("word", tokens)


@kernel
def _word_key(text: Bytes, start: int, end: int) -> int:
    key = EMPTY_KEY
    for at in range(start, end):
        key = extend_key(key, text[at])
    return key


@helper_kernel
def _next_field(text: Bytes, at: int) -> tuple[int, int]:
    """The start and end of the next field on this line; they are equal if there is none."""
    start = skip_blanks(text, at, len(text))
    return start, field_end(text, start, len(text))


@kernel
def _cost(text: Bytes, start: int, end: int) -> float:
    """A written log10 value as a natural cost, or NaN if it is no number."""
    value, stop = scan_real(text, start, end)
    if stop < end or not value < np.inf:
        return np.nan
    return -max(-_NEVER, min(value, _NEVER)) * _LN_10


@helper_kernel
def _skip_blank(text: Bytes, at: int) -> int:
    while at < len(text) and text[at] <= SPACE:
        at += 1
    return at


@helper_kernel
def _store(table: Ngrams, ids: Ints, cost: float, backoff: float) -> None:
    key = EMPTY_KEY
    for place in range(len(ids) - 1, -1, -1):
        misplaced = ids[place] == (_START if place else BOUNDARY) and len(ids) > 1
        if misplaced:  # <s> inside, or </s> first: no sentence has it
            return
        key = extend_key(key, max(ids[place], BOUNDARY))
    if ids[-1] != _START:
        set_cost(table, key, cost)
    if ids[-1] != BOUNDARY and backoff != 0:
        set_backoff(table, key, backoff)


@kernel
def _read_section(
    text: Bytes, at: int, order: int, count: int, table: Ngrams, words: Longs, spans: Longs
) -> tuple[int, int]:
    """Read the n-grams of one order, and number new 1-grams. Gives a fault and a position."""
    ids = np.empty(order, np.int32)
    named = 0
    for _ in range(count):
        start, at = _next_field(text, _skip_blank(text, at))
        if start == at or text[start] == _BACKSLASH:
            return 3, start
        cost = _cost(text, start, at)
        for place in range(order):
            start, at = _next_field(text, at)
            if start == at:
                return 1, start
            key = _word_key(text, start, at)
            row = find_row(words, key)
            if words[row, 0] == 0:
                if order > 1:
                    return 2, start
                words[row, 0], words[row, 1] = key, len(RESERVED) + named
                spans[named, 0], spans[named, 1] = start, at
                named += 1
            ids[place] = words[row, 1]
        start, at = _next_field(text, at)
        backoff = _cost(text, start, at) if start < at else 0.0
        start, end = _next_field(text, at)
        if start < end or np.isnan(cost + backoff):
            return 1, at
        _store(table, ids, cost, backoff)
    at = _skip_blank(text, at)
    return (0 if at < len(text) and text[at] == _BACKSLASH else 3), at

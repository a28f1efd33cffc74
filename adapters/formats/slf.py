"""HTK's Standard Lattice Format, also as PocketSphinx and Sphinx4 write it."""

import math
import re
from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np

from ...pipeline.compiled import Bytes, Doubles, Ints
from ...pipeline.errors import InputError
from ...pipeline.lattice import Lattice
from ...pipeline.utterance import Utterance
from . import slf_links as field
from .fields import distinct_fields, words_of
from .slf_header import Header, take_header, unquote
from .slf_links import Body, parse_body
from .source import Head, Source
from .sphinx import ACOUSTIC_SCALE, LOG_BASE, without_variant
from .streams import Window

_START = re.compile(r"(VERSION|V|UTTERANCE|U|N|NODES|L|LINKS|base|lm\w+|acscale|start|end)=")
_SIZE = re.compile(r"(?:^|\s)(?:N|NODES)=\d|^VERSION=1", re.MULTILINE)
_QUOTING = re.compile(rb"[\\\"']")
_LEAST_POSTERIOR = 1e-30  # PocketSphinx prints smaller ones as 0


class SlfReader:
    def recognises(self, head: Head) -> bool:
        first = next((line for line in head.lines if not line.lstrip().startswith("#")), "")
        return bool(_START.match(first.lstrip()) and _SIZE.search(head.text))

    def read(self, source: Source) -> Iterator[Utterance]:
        window = Window(source.stream)
        for number in count(1):
            id = source.stem if number == 1 else f"{source.stem}-{number}"
            try:
                header = take_header(window)
                if not header.fields and not window.peek(1):
                    return
                id = " ".join(unquote(header.fields.get(b"U", b"")).split()) or id
                data, body = _take_body(window, header)
            except InputError as error:
                raise InputError(f"{source.name}, utterance {id}: {error}") from error
            yield source.utterance(
                id, f"utterance {id}", partial(_lattice, source, header, data, body)
            )


def _take_body(window: Window, header: Header) -> tuple[Bytes, Body]:
    ended = False
    while True:
        data = window.array
        body = parse_body(data, header.count("N"), header.count("L"))
        if body.closed or ended:
            window.at += body.size
            return data, body
        ended = not window.grow()


def _lattice(source: Source, header: Header, data: Bytes, body: Body) -> Lattice:
    _check(header, data, body)
    if not body.node_count:
        return Lattice.from_texts([])
    nodes, links, link_count = body.nodes, body.links, body.link_count
    tails, heads = _node_rows(nodes.numbers[field.ID], links.numbers[field.START : field.END + 1])
    time = nodes.numbers[field.TIME] * header.number("tscale", 1.0)
    first = _outermost(header, "start", body, tails, heads, -time)
    last = _outermost(header, "end", body, heads, tails, time)

    # After the links come an arc into each first node and one out of each last node.
    entries, exits = slice(link_count, -len(last)), slice(-len(last), None)
    before, after = np.concatenate([tails, first, last]), np.concatenate([heads, first, last])
    # The Sphinxes time a word's start, so it belongs to the arcs that leave its node.
    timed_at_start = header.by_pocketsphinx or header.number("base", math.e) == LOG_BASE
    bounds = nodes.words.take(before if timed_at_start else after, axis=1)
    bounds[:, entries if timed_at_start else exits] = 0
    np.copyto(bounds[:, :link_count], links.words, where=links.words > 0)
    symbols, labels = source.vocabulary.from_words(*_words(header, data, bounds))
    times = np.column_stack([time[before], time[after]]) if np.isfinite(time).all() else None
    before[entries], after[exits] = body.node_count, body.node_count + 1

    graph, acoustic = np.zeros((2, len(labels)))
    costs = _costs(header, links.numbers, tails, labels[:link_count])
    graph[:link_count], acoustic[:link_count], scale = costs
    lattice = Lattice.from_arcs(
        symbols,
        before,
        after,
        labels,
        graph,
        acoustic,
        start=int(first[0] if len(first) == 1 and not labels[link_count] else before[link_count]),
        final=int(last[0] if len(last) == 1 and not labels[-1] else after[-1]),
        acoustic_scale=source.options.scale_or(scale),
        times=times,
    )
    if link_count and not lattice.arcs:
        raise InputError("no path leads from the start node to the end node")
    return lattice


def _words(header: Header, data: Bytes, bounds: Ints) -> tuple[list[str], Ints]:
    joined, index = distinct_fields(data, bounds[0], bounds[1])
    lines = joined.tobytes()
    if _QUOTING.search(lines):
        words = [unquote(value) or "<eps>" for value in lines.split(b"\n")[:-1]]
    else:
        words = words_of(lines)
    if header.by_pocketsphinx:
        words = [*map(without_variant, words)]
    return ["<eps>" if word == "!NULL" else word for word in words], index


def _check(header: Header, data: Bytes, body: Body) -> None:
    if body.bad_line >= 0:
        line = data[body.bad_line :][:80].tobytes().split(b"\n")[0].decode(errors="replace")
        raise InputError(f"a field of {line!r} is damaged, NaN, or a sub-lattice")
    claimed, found = (header.count("N"), header.count("L")), (body.node_count, body.link_count)
    if claimed != found:
        counts = "N={} L={}, but {} nodes and {} links follow".format(*claimed, *found)
        raise InputError(f"the header says {counts}; is the file truncated?")


def _node_rows(ids: Doubles, named: Doubles) -> Ints:
    """The position in the file of each named node."""
    with np.errstate(invalid="ignore"):
        rows = named.astype(np.int32)
    if (ids.take(rows, mode="clip") == named).all() and (ids == np.arange(len(ids))).all():
        return rows  # most files list their nodes in order
    order = ids.argsort()
    ordered = ids[order]
    places = ordered.searchsorted(named)
    missing = ordered.take(places, mode="clip") != named
    if missing.any():
        raise InputError(f"node {named[missing][0]:.0f} is used but not defined")
    if (ordered[1:] == ordered[:-1]).any():
        raise InputError("two nodes have the same id")
    return order[places].astype(np.int32)


def _outermost(
    header: Header, name: str, body: Body, has: Ints, lacks: Ints, lateness: Doubles
) -> Ints:
    """The start or end nodes: as named, or those with links on one side only, bar dead ends."""
    if name.encode() in header.fields:
        return _node_rows(body.nodes.numbers[field.ID], np.array([header.number(name, 0)]))
    outer = np.zeros(body.node_count, np.bool_)
    outer[has if len(has) else 0] = True
    outer[lacks] = False
    if not outer.any():
        raise InputError("the lattice has a cycle")
    return np.flatnonzero(outer & ~(lateness < lateness[outer].max())).astype(np.int32)


def _costs(
    header: Header, numbers: Doubles, source: Ints, labels: Ints
) -> tuple[Doubles, Doubles, float]:
    """Graph and acoustic costs and their scale, such that the language model weighs 1."""
    base = header.number("base", math.e)
    weights = [header.number(name, 1.0) for name in ("acscale", "lmscale", "prscale")]
    if base < 0 or base == 1 or min(weights) < 0:
        raise InputError("base= or a scale is out of range")
    given = numbers[field.ACOUSTIC : field.PRONUNCIATION + 1]
    with np.errstate(all="ignore"):  # what is not finite is refused with the arcs
        scores = np.where(np.isnan(given), 0.0, given * math.log(base) if base else np.log(given))
        acoustic, language, pronunciation = 0 - scores
        posterior = numbers[field.POSTERIOR]
        if np.isnan(given[1]).all() and ((posterior >= 0) & (posterior < 1.1)).all():
            # PocketSphinx leaves the language model out, but its posteriors were made with it.
            posterior = np.maximum(posterior, _LEAST_POSTERIOR)
            total = np.log(np.bincount(source, posterior)[source] / posterior)
            return total - ACOUSTIC_SCALE * acoustic, acoustic, ACOUSTIC_SCALE
        acoustic_weight, lm_weight, pronunciation_weight = weights
        penalty = header.number("wdpenalty", 0.0) * (math.log(base) if base else 1.0)
        rest = pronunciation_weight * pronunciation - penalty * (labels != 0)
        if not lm_weight:
            return rest, acoustic, acoustic_weight
        return language + rest / lm_weight, acoustic, min(acoustic_weight / lm_weight, 1e30)


READER = SlfReader()

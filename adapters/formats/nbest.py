"""N-best lists as JSON Lines: `{"id": "u1", "nbest": [{"text": "…", "score": -41.2}]}`."""

import logging
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from ...pipeline.compiled import Doubles
from ...pipeline.errors import InputError
from ...pipeline.lattice import Lattice
from ...pipeline.utterance import Utterance
from .documents import documents
from .limits import MAX_HYPOTHESES
from .source import KALDI_ACOUSTIC_SCALE, Head, Source

log = logging.getLogger(__name__)

_ROUNDING = 0.02  # how far `score` may be from `lm + scale * acoustic` and still be that sum
_OURS = re.compile(r'"nbest"\s*:|\A\{\s*"id"\s*:[^,{]*,\s*"text"\s*:')
_ID = re.compile(r'"id"\s*:\s*"([^"\\]+)"')
_NUMBERS = ("score", "acoustic", "lm")
_CAPITALISED = re.compile(r'"(?:S(?:core|CORE)|A(?:coustic|COUSTIC)|L[Mm])"')
_NUMERAL = re.compile(r"-?\d[\d.eE+-]*")


class NBestEntry(msgspec.Struct, omit_defaults=True):
    """One hypothesis. The numbers are natural logs, and higher is better."""

    text: str
    score: float | None = None
    acoustic: float | None = None
    lm: float | None = None


class NBestList(msgspec.Struct, omit_defaults=True):
    id: str | int | None = None
    nbest: list[NBestEntry] | None = None
    text: str | None = None  # in place of a list of one

    def lattice(self, acoustic_scale: float | None = None) -> Lattice:
        if self.nbest is not None:
            return nbest_lattice(self.nbest, acoustic_scale)
        if self.text is None:
            raise InputError('the object has neither "nbest" nor "text"')
        return Lattice.from_texts([self.text])


def nbest_lattice(entries: Sequence[NBestEntry], acoustic_scale: float | None = None) -> Lattice:
    """One path for each entry. A number counts only if every entry has it.

    A path costs `-score`, unless `acoustic_scale` is given or `score` is not: then it costs
    `-(lm + acoustic_scale * acoustic)`. A list without numbers is ranked best first.
    """
    if len(entries) > MAX_HYPOTHESES:
        raise InputError(f"{len(entries):,} hypotheses are over the limit of {MAX_HYPOTHESES:,}")
    texts = [entry.text for entry in entries]
    total = _costs([entry.score for entry in entries])
    acoustic = _costs([entry.acoustic for entry in entries])
    graph = _costs([entry.lm for entry in entries])
    if acoustic is None or graph is None:
        return Lattice.from_texts(
            texts, next((c for c in (total, acoustic, graph) if c is not None), None)
        )
    if total is None or acoustic_scale is not None:
        scale = KALDI_ACOUSTIC_SCALE if acoustic_scale is None else acoustic_scale
        return Lattice.from_texts(texts, graph, acoustic, scale)
    return Lattice.from_texts(texts, *_split(total, graph, acoustic))


def _costs(scores: list[float | None]) -> Doubles | None:
    return -np.array(scores, np.float64) if scores and None not in scores else None


def _split(total: Doubles, graph: Doubles, acoustic: Doubles) -> tuple[Doubles, Doubles, float]:
    """Graph costs, acoustic costs and a scale that add up to `total`."""
    with np.errstate(all="ignore"):
        rest = total - graph
        scale = float(f"{rest @ acoustic / (acoustic @ acoustic):.4g}")
        if scale > 0 and np.abs(rest - scale * acoustic).max() <= _ROUNDING:
            return total - scale * acoustic, acoustic, scale
    return graph, rest, 1.0  # other weights or penalties are in the score


class NBestReader:
    def recognises(self, head: Head) -> bool:
        opens = any(line.lstrip().startswith(("{", "[")) for line in head.lines[:3])
        return opens and bool(_OURS.search(head.text))

    def read(self, source: Source) -> Iterator[Utterance]:
        decoder = msgspec.json.Decoder(NBestList, strict=False)  # "-41.2" is a number
        warned = False
        for id, place, text in _objects(source):
            try:
                found = decoder.decode(text)
                # Lists with all their scores, the usual kind, are spared both checks.
                lacks_scores = None in [entry.score for entry in found.nbest or ()]
                if lacks_scores and _CAPITALISED.search(text):
                    found.nbest = [*map(_entry_in_any_case, msgspec.json.decode(text)["nbest"])]
            except (msgspec.DecodeError, RecursionError) as error:
                named = _ID.search(text)
                yield Utterance.failed(
                    named[1] if named else id, f"{source.name}, {place}: {error}"
                )
            else:
                if lacks_scores and not warned and (key := _on_some_only(found.nbest or ())):
                    effect = "so it is ignored in such lists; give it to every entry"
                    log.warning(
                        '%s, %s: some entries lack "%s", %s', source.name, place, key, effect
                    )
                    warned = True
                build = partial(found.lattice, source.options.acoustic_scale)
                yield source.utterance(id if found.id is None else str(found.id), place, build)


def _entry_in_any_case(written: dict[str, Any]) -> NBestEntry:
    """`Score` stands in for a missing `score`, if it is a number."""
    numbers = {k.lower(): v for k, v in written.items() if _NUMERAL.fullmatch(str(v))}
    return msgspec.convert(numbers | written, NBestEntry, strict=False)


def _on_some_only(entries: Sequence[NBestEntry]) -> str | None:
    for key in _NUMBERS:
        if 0 < [*map(attrgetter(key), entries)].count(None) < len(entries):
            return key
    return None


def _objects(source: Source) -> Iterator[tuple[str, str, str]]:
    """Each object's id if it names none, its place, and its text."""
    lines = source.lines(source.options.encoding)
    first = []
    for line in lines:
        first.append(line)
        if line.strip():
            break
    start = "".join(first).strip()
    texts: Iterator[tuple[int, str]] = enumerate(chain(first, lines), 1)
    if start == "{" or start.startswith("["):  # indented, or an array: not JSON Lines after all
        texts = documents(chain(first, lines), source.name)
    for number, text in texts:
        if items := text.startswith("[") and _items(text):
            for position, item in enumerate(items, 1):
                yield str(position), f"line {number}, item {position}", item
        elif text.strip():
            yield str(number), f"line {number}", text


def _items(array: str) -> list[str]:
    try:
        return [bytes(raw).decode() for raw in msgspec.json.decode(array, type=list[msgspec.Raw])]
    except (msgspec.DecodeError, RecursionError):
        return []


READER = NBestReader()

"""A vendor's texts, scores and times, as the choices and events of `pipeline.streaming`."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator

from ...pipeline.errors import InputError
from ...pipeline.lattice import rank_costs
from ...pipeline.streaming import MAX_CHOICES, Choice, Choices, End, Event, Piece
from .messages import Fields

Span = tuple[float, float] | None
_RANK_COSTS = rank_costs(MAX_CHOICES).tolist()
_SURROGATE = re.compile(r"[\ud800-\udfff]")


def by_score(scored: Iterable[tuple[str, float]]) -> Choices:
    """Choices from texts with log scores, of which only the differences count."""
    pairs = list(scored)
    if not all(math.isfinite(score) for _, score in pairs):
        raise InputError("a score is not a finite number")
    if any(_SURROGATE.search(text) for text, _ in pairs):
        raise InputError("a text holds half of a surrogate pair")
    pairs.sort(key=lambda pair: -pair[1])
    choices = [
        Choice(" ".join(unicodedata.normalize("NFC", text).split()), pairs[0][1] - score)
        for text, score in pairs[:MAX_CHOICES]
    ]
    return choices or [Choice("")]


def by_rank(ranked: Iterable[tuple[str, float]]) -> Choices:
    """Choices from the vendor's ranking, with its confidences, where 0 means unset.

    Such confidences neither sum to one nor follow the ranking, so they can only demote.
    """
    pairs = list(ranked)
    top = pairs[0][1] if pairs else 0.0
    return by_score(
        (text, -cost - (math.log(top / confidence) if 0 < confidence < top else 0.0))
        for (text, confidence), cost in zip(pairs, _RANK_COSTS, strict=False)
    )


def only(text: str) -> Choices:
    return by_score([(text, 0.0)])


def span(start: float | None, end: float | None, per_second: float = 1.0) -> Span:
    return None if start is None or end is None else (start / per_second, end / per_second)


def recording(parts: Iterable[tuple[Choices, Span]]) -> Iterator[Event]:
    """A finished recording's consecutive parts: one utterance, unless long pauses part them."""
    for choices, seconds in parts:
        yield Piece(choices, key=object(), span=seconds)  # never a repeat of another
    yield End(even_if_silent=True)


class Transcript(Fields):
    """An alternative, as Google, Deepgram and browsers all write it."""

    transcript: str = ""
    confidence: float = 0.0


def transcripts(alternatives: Iterable[Transcript]) -> Choices:
    return by_rank((each.transcript, each.confidence) for each in alternatives)

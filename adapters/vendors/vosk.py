"""Vosk. An alternative's `confidence` is minus its path's cost, so it is a log score."""

from collections.abc import Iterable

from ...pipeline.streaming import End, Event, Interim, Piece
from .messages import Fields, Message, Vendor, first
from .results import by_score, only


class Word(Fields):
    start: float | None = None


class Alternative(Fields):
    text: str
    confidence: float = 0.0
    result: tuple[Word, ...] = ()


class Partial(Message):
    partial: str

    def events(self) -> Iterable[Event]:
        yield Interim(only(self.partial))


class Result(Message):
    text: str = ""
    result: tuple[Word, ...] = ()
    alternatives: tuple[Alternative, ...] = ()

    def events(self) -> Iterable[Event]:
        found = self.alternatives or [Alternative(self.text, result=self.result)]
        words = found[0].result
        choices = by_score((each.text, each.confidence) for each in found)
        yield Piece(choices, key=words[0].start if words else None)
        yield End()


VOSK = Vendor(
    "vosk",
    [
        (lambda m: "partial" in m, Partial),
        (lambda m: "text" in m or "text" in first(m, "alternatives"), Result),
    ],
    mark=lambda m: m.keys() & {"partial", "result", "alternatives"} or m.keys() == {"text"},
)

"""Azure Speech. `NBest` is in Azure's order of merit, which its confidences do not follow."""

from collections.abc import Iterable

from ...pipeline.errors import InputError
from ...pipeline.streaming import End, Event, Interim, Piece
from .messages import Fields, Message, Vendor
from .results import by_rank, only

_MARKS = {"recognizedphrases", "recognitionstatus", "displaytext", "offset"}
_FAILURES = {"Error", "Failure", "BadRequest", "Forbidden", "TooManyRequests"}


class Alternative(Fields):
    confidence: float = 0.0
    lexical: str = ""  # as spoken; only the best alternative's `display` is ever formatted
    display: str = ""
    itn: str = ""


class Hypothesis(Message):
    text: str

    def events(self) -> Iterable[Event]:
        yield Interim(only(self.text))


class Phrase(Message):
    recognition_status: str | int = "Success"
    n_best: tuple[Alternative, ...] = ()
    display_text: str = ""
    offset: float | str | None = None
    duration: float | str | None = None

    def events(self) -> Iterable[Event]:
        if self.recognition_status in _FAILURES:
            raise InputError(f"azure reports {self.recognition_status}")
        ranked = [(a.lexical or a.display or a.itn, a.confidence) for a in self.n_best]
        key = None if self.offset is None else (self.offset, self.duration)
        yield Piece(by_rank(ranked or [(self.display_text, 0.0)]), key)
        yield End()


class Batch(Message):
    recognized_phrases: list[Phrase]

    def events(self) -> Iterable[Event]:
        return (event for phrase in self.recognized_phrases for event in phrase.events())


AZURE = Vendor(
    "azure",
    [
        (lambda m: "recognizedphrases" in m, Batch),
        (lambda m: m.keys() & {"recognitionstatus", "nbest", "displaytext"}, Phrase),
        (lambda m: "text" in m, Hypothesis),
    ],
    # turn.start, speech.startDetected, speech.endDetected and turn.end
    notices=lambda m: m.keys() <= {"context", "offset"},
    mark=lambda m: m.keys() & _MARKS or "servicetag" in str(m.get("context")),
)

"""CLOVA Speech over gRPC. Every result is a settled piece with one hypothesis."""

from collections.abc import Iterable

import msgspec

from ...pipeline.errors import InputError
from ...pipeline.streaming import End, Event, Piece
from .messages import Fields, Message, Session, Vendor, folded
from .results import only, span

_PER_SECOND = 1000


class Transcription(Fields):
    text: str = ""
    position: int | None = None
    start_timestamp: float | None = None
    end_timestamp: float | None = None
    ep_flag: bool = False
    epd_type: str = ""


class Response(Message):
    transcription: Transcription

    def events(self) -> Iterable[Event]:
        found = self.transcription
        seconds = span(found.start_timestamp, found.end_timestamp, _PER_SECOND)
        yield Piece(only(found.text), seconds or found.position or None, seconds)
        if found.ep_flag or found.epd_type == "endPoint":
            yield End()


class Envelope(Message):
    """The gRPC message itself, which holds the response as a string of JSON."""

    contents: str

    def events(self) -> Iterable[Event]:
        try:
            response = folded(msgspec.json.decode(self.contents))
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"clova's `contents` is not JSON: {error}") from error
        return [event for each in CLOVA.messages(response) for event in Session().events(each)]


CLOVA = Vendor(
    "clova",
    [
        (lambda m: isinstance(m.get("contents"), str), Envelope),
        (lambda m: isinstance(m.get("transcription"), dict), Response),
    ],
    notices=lambda m: "responsetype" in m and "transcription" not in m,
)

"""Whisper and faster-whisper. Segments follow each other, and each has one hypothesis."""

from collections.abc import Iterable

from ...pipeline.streaming import Event, Piece
from .messages import Fields, Message, Vendor
from .results import only, recording, span

# Whisper's own test for a window of silence, in which any words are made up.
_NO_SPEECH_PROBABILITY = 0.6
_DOUBTFUL_LOG_PROBABILITY = -1.0


class Segment(Fields):
    text: str
    start: float | None = None
    end: float | None = None
    avg_logprob: float = 0.0
    no_speech_prob: float = 0.0

    @property
    def is_speech(self) -> bool:
        return (
            self.no_speech_prob <= _NO_SPEECH_PROBABILITY
            or self.avg_logprob >= _DOUBTFUL_LOG_PROBABILITY
        )


class Transcription(Message):
    text: str = ""
    segments: tuple[Segment, ...] = ()

    def events(self) -> Iterable[Event]:
        return recording(
            (only(segment.text), span(segment.start, segment.end))
            for segment in self.segments or [Segment(self.text)]
            if segment.is_speech
        )


class LoneSegment(Segment):
    """faster-whisper yields segments one by one, so a file may hold one a line."""

    def events(self) -> Iterable[Event]:
        yield Piece(only(self.text if self.is_speech else ""), object(), span(self.start, self.end))


WHISPER = Vendor(
    "whisper",
    [
        (lambda m: "segments" in m, Transcription),
        (lambda m: "text" in m and "start" not in m, Transcription),
        (lambda m: "text" in m, LoneSegment),
    ],
    mark=lambda m: m.keys() & {"segments", "avglogprob", "language", "usage"},
)

"""Deepgram. `is_final` settles a piece; `speech_final` or `UtteranceEnd` ends the utterance."""

from collections.abc import Iterable

from ...pipeline.streaming import End, Event, Interim, Piece
from .messages import Fields, Message, Vendor, first
from .results import Span, Transcript, recording, span, transcripts


class Word(Fields):
    start: float | None = None
    end: float | None = None


class Alternative(Transcript):
    words: tuple[Word, ...] = ()


class Channel(Fields):
    alternatives: tuple[Alternative, ...] = ()

    def span(self) -> Span:
        words = self.alternatives[0].words if self.alternatives else []
        return span(words[0].start, words[-1].end) if words else None


class Results(Message):
    channel: Channel
    start: float | None = None
    is_final: bool = False
    speech_final: bool = False
    from_finalize: bool = False

    def events(self) -> Iterable[Event]:
        choices = transcripts(self.channel.alternatives)
        if self.is_final or self.speech_final:
            yield Piece(choices, self.start, self.channel.span())
        else:
            yield Interim(choices, self.start)
        if self.speech_final or self.from_finalize:
            yield End()


class UtteranceEnd(Message):
    def events(self) -> Iterable[Event]:
        yield End()


class Recording(Fields):
    channels: list[Channel]
    utterances: tuple[Transcript, ...] = ()


class Prerecorded(Message):
    results: Recording

    def events(self) -> Iterable[Event]:
        parts = [transcripts([each]) for each in self.results.utterances]
        for choices in parts or [transcripts(each.alternatives) for each in self.results.channels]:
            yield from recording([(choices, None)])


DEEPGRAM = Vendor(
    "deepgram",
    [
        (lambda m: m.get("type") == "UtteranceEnd", UtteranceEnd),
        (lambda m: m.get("type") == "Results" or first(m.get("channel"), "alternatives"), Results),
        (lambda m: first(m.get("results"), "channels"), Prerecorded),
    ],
    notices=lambda m: m.get("type") in ("Metadata", "SpeechStarted"),
)

"""Amazon Transcribe. It scores words, not sentences, so a stream's alternatives have ranks only."""

from collections.abc import Iterable, Iterator

from ...pipeline.streaming import Choices, End, Event, Interim, Piece
from .messages import Fields, Message, Vendor, first
from .results import Span, Transcript, by_rank, only, recording, span, transcripts


class Result(Fields):
    alternatives: tuple[Transcript, ...] = ()
    is_partial: bool = False
    result_id: str | None = None


class Results(Message):
    results: tuple[Result, ...] = ()

    def events(self) -> Iterable[Event]:
        for result in self.results:
            if result.is_partial:
                yield Interim(transcripts(result.alternatives), result.result_id)
            else:
                yield from (Piece(transcripts(result.alternatives), result.result_id), End())


class TranscriptEvent(Message):
    transcript: Results

    def events(self) -> Iterable[Event]:
        return self.transcript.events()


class Envelope(Message):
    transcript_event: TranscriptEvent

    def events(self) -> Iterable[Event]:
        return self.transcript_event.events()


class Word(Fields):
    content: str
    confidence: float = 0.0


class Item(Fields):
    alternatives: list[Word]
    type: str = "pronunciation"
    start_time: float | None = None
    end_time: float | None = None


class Items(Message):
    items: tuple[Item, ...] = ()
    transcripts: tuple[Transcript, ...] = ()

    def events(self) -> Iterable[Event]:
        if not self.items:
            return recording((only(each.transcript), None) for each in self.transcripts)
        return recording(self._words())

    def _words(self) -> Iterator[tuple[Choices, Span]]:
        """Punctuation is an item of its own, which belongs on the word before."""
        for item, following in zip(self.items, [*self.items[1:], Item([])], strict=True):
            if item.type != "punctuation":
                marks = following.alternatives[:1] if following.type == "punctuation" else []
                mark = "".join(each.content for each in marks)
                choices = by_rank((w.content + mark, w.confidence) for w in item.alternatives)
                yield choices, span(item.start_time, item.end_time)


class Job(Message):
    results: Items

    def events(self) -> Iterable[Event]:
        return self.results.events()


AWS = Vendor(
    "aws",
    [
        (lambda m: "transcriptevent" in m, Envelope),
        (lambda m: isinstance(m.get("transcript"), dict), TranscriptEvent),
        (lambda m: "ispartial" in first(m, "results"), Results),
        (lambda m: "transcript" in first(m.get("results"), "transcripts"), Job),
        (lambda m: "alternatives" in first(m.get("results"), "items"), Job),
        (lambda m: "content" in first(first(m, "items"), "alternatives"), Items),
    ],
    listed="items",
)

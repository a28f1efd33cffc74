"""Google Cloud Speech-to-Text, v1 and v2. Only the best final alternative has a confidence."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from ...pipeline.streaming import End, Event, Interim, Piece, joined
from .messages import Fields, Message, Vendor, first
from .results import Transcript, recording, transcripts


class Result(Fields):
    alternatives: tuple[Transcript, ...] = ()
    is_final: bool | None = None
    stability: float | None = None
    result_end_time: Any = None
    result_end_offset: Any = None


class Response(Message):
    results: tuple[Result, ...] = ()

    def events(self) -> Iterable[Event]:
        if all(each.is_final is None and each.stability is None for each in self.results):
            yield from recording((transcripts(each.alternatives), None) for each in self.results)
            return
        for result in self.results:
            if result.is_final:
                ended = result.result_end_time or result.result_end_offset
                yield Piece(transcripts(result.alternatives), key=str(ended) if ended else None)
                yield End()
        guesses = [transcripts(each.alternatives) for each in self.results if not each.is_final]
        if guesses:
            yield Interim(reduce(joined, guesses))


class Operation(Message):
    """What a long-running request gives."""

    response: Response

    def events(self) -> Iterable[Event]:
        return self.response.events()


_NOTICES = {"speecheventtype", "totalbilledtime", "requestid", "metadata", "results"}
_NOTICES |= {"speecheventtime", "speecheventoffset"}


def _is_ours(result: dict[str, Any]) -> bool:
    return not result.keys() & {"ispartial", "0"}


GOOGLE = Vendor(
    "google",
    [
        (lambda m: first(m, "results"), Response),
        (lambda m: first(m.get("response"), "results"), Operation),
    ],
    notices=lambda m: not m.get("results") and m.keys() <= _NOTICES,
    mark=lambda m: bool(m) and "resultindex" not in m and _is_ours(first(m, "results")),
)

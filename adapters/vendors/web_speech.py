"""The browsers' Web Speech API. Every event repeats all the results of its session."""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import msgspec

from ...pipeline.errors import InputError
from ...pipeline.streaming import Choices, End, Event, Interim, Piece, continues, joined
from .messages import Fields, Session, Vendor, first
from .results import Transcript, only, transcripts


class Alternative(Fields):
    transcript: str
    confidence: float | None = None
    is_final: bool = False


class Result(Fields):
    alternatives: list[Alternative]
    is_final: bool = False

    @property
    def choices(self) -> Choices:
        return transcripts(Transcript(a.transcript, a.confidence or 0.0) for a in self.alternatives)

    @property
    def is_doubtful(self) -> bool:
        """Android sends its interim guesses as finals with a confidence of 0."""
        return all(each.confidence == 0 for each in self.alternatives)


def _result(value: list[Any] | dict[str, Any]) -> Result:
    """A result is an array with a flag, which JSON cannot hold, so pages write it three ways."""
    if isinstance(value, list):
        value = {"alternatives": value}
    elif "alternatives" not in value:
        value = value | {"alternatives": [value[key] for key in value if key.isdecimal()]}
    try:
        result = msgspec.convert(value, Result)
    except msgspec.ValidationError as error:
        raise InputError(f"not a result of web-speech: {error}") from error
    result.is_final |= any(each.is_final for each in result.alternatives)
    return result


class ResultEvent(Fields):
    results: list[list[Any] | dict[str, Any]]
    result_index: int = 0


class Results(Session):
    """Remembers how many results of the session are final, so as to skip them."""

    def __init__(self) -> None:
        self._done = 0
        self._last_done: Result | None = None
        self._doubtful: Choices | None = None

    def events(self, message: ResultEvent) -> Iterable[Event]:
        results = [_result(each) for each in message.results]
        same_session = 0 < self._done <= len(results) and results[self._done - 1] == self._last_done
        if not same_session:
            self._done = max(message.result_index, 0)
        guesses = []
        for index, result in enumerate(results[self._done :], self._done):
            choices = result.choices
            if self._doubtful and not continues(self._doubtful[0].text, choices[0].text):
                yield from (Piece(self._doubtful), End())  # it was a real final after all
            self._doubtful = None
            if not result.is_final:
                guesses.append(choices)
                continue
            self._done, self._last_done = index + 1, result
            if result.is_doubtful:
                self._doubtful = choices
                yield Interim(choices)
            else:
                yield from (Piece(choices), End())
        if guesses or (len(results) == message.result_index and not self._doubtful):
            yield Interim(reduce(joined, guesses, only("")))


def _is_ours(message: dict[str, Any]) -> bool:
    """Without `resultIndex`, results that list their `alternatives` could be Google's."""
    results = message.get("results")
    leading = results[0] if isinstance(results, list) and results else None
    return "resultindex" in message or isinstance(leading, list) or "0" in first(message, "results")


WEB_SPEECH = Vendor(
    "web-speech", [(lambda m: "results" in m, ResultEvent)], mark=_is_ours, session=Results
)

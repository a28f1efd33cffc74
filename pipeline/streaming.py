"""From a recogniser's running commentary to utterances, each with exactly one final.

There is no I/O, no clock and no vendor here: events and the time go in, hypotheses come out.
"""

import heapq
from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from .lattice import Lattice
from .utterance import Context, Utterance

MAX_CHOICES = 50
IDLE_SECONDS = 2.0
_PAUSE_SECONDS = 1.5  # of audio between two pieces, which parts two utterances
_REPEAT_SECONDS = 1.0  # nobody says the same thing twice this fast
_LATE_SECONDS = 5.0  # how long interim results may trail an utterance that we ended
_LONG_CHARACTERS = 500  # speech that never pauses is cut at the next piece
_REMEMBERED_PIECES = 16
_ALIKE = 0.7


class Choice(NamedTuple):
    text: str
    cost: float = 0.0  # minus a log score; only differences count


Choices = Sequence[Choice]  # best first
_SILENCE = (Choice(""),)


class Interim(NamedTuple):
    """A guess at the speech since the last piece. It replaces the guess before it."""

    choices: Choices
    key: Hashable = None  # the key that its piece will have, if that is known


class Piece(NamedTuple):
    """Speech that the recogniser will not revise. It replaces the interim guess."""

    choices: Choices
    key: Hashable = None  # tells a piece sent twice from words said twice
    span: tuple[float, float] | None = None  # seconds of audio
    lattice: Lattice | None = None  # stands in for the choices if the piece is a whole utterance


class End(NamedTuple):
    """The pieces so far are a whole utterance."""

    even_if_silent: bool = False


Event = Interim | Piece | End


class Heard(NamedTuple):
    """The hypotheses of one utterance, so far or for good."""

    id: str
    final: bool
    choices: Choices
    lattice: Lattice | None = None

    @property
    def text(self) -> str:
        return self.choices[0].text

    def utterance(self, context: Context | None = None) -> Utterance:
        lattice = self.lattice or Lattice.from_texts(
            [choice.text for choice in self.choices], [choice.cost for choice in self.choices]
        )
        return Utterance(self.id, lattice, context or Context(), self.final)


def joined(first: Choices, second: Choices) -> Choices:
    """The best ways to say one stretch of speech and then the other."""
    pairs = ((a.cost + b.cost, a.text, b.text) for a in first for b in second)
    best = heapq.nsmallest(MAX_CHOICES, pairs, key=lambda pair: pair[0])
    return [Choice(f"{a} {b}".strip(), cost) for cost, a, b in best]


def _letters(text: str) -> str:
    """What stays when a recogniser re-spaces, capitalises and punctuates."""
    return "".join(filter(str.isalnum, text)).casefold()


def continues(earlier: str, later: str) -> bool:
    """Whether `later` starts with roughly the words of `earlier`."""
    start = _letters(earlier)
    return Indel.normalized_similarity(start, _letters(later)[: len(start)]) >= _ALIKE


def _after(earlier: str, later: str) -> str:
    """The words of `later` that are left when the ones most like `earlier` are taken off."""
    start, words, so_far = _letters(earlier)[: 4 * _LONG_CHARACTERS], later.split(), ""
    best = (0.0, len(words))
    for count, word in enumerate(words, 1):
        so_far += _letters(word)
        best = max(best, (Indel.normalized_similarity(start, so_far), count))
        if len(so_far) > 2 * len(start):
            break
    return " ".join(words[best[1] :])


class _Settled(NamedTuple):
    key: Hashable
    text: str
    repeatable_until: float


class _Overtaken(NamedTuple):
    """An interim guess that went out as a final, and that the recogniser may still finish."""

    key: Hashable
    text: str
    seen: float

    def is_behind(self, event: Interim | Piece, now: float) -> bool:
        text = event.choices[0].text
        keyed = self.key is not None and event.key is not None
        if keyed and self.key != event.key:
            return False
        if isinstance(event, Piece):
            return keyed or continues(self.text, text)
        return now - self.seen < _LATE_SECONDS and _letters(text).startswith(_letters(self.text))


class UtteranceStream:
    """One speaker's stream. Ids are `prefix` and a count from 1. Its memory is bounded.

    Times are seconds on any steady clock. An utterance whose text has not changed for
    `idle_seconds` is over: call `expire` at `deadline`. Without `live`, the times mean nothing.
    """

    def __init__(
        self, *, prefix: str = "", idle_seconds: float = IDLE_SECONDS, live: bool = True
    ) -> None:
        self._prefix = prefix
        self._idle_seconds = idle_seconds
        self._live = live
        self._count = 1
        self._pieces: Choices = _SILENCE
        self._lattice: Lattice | None = None
        self._audio_end: float | None = None
        self._interim: Interim | None = None
        self._shown: Choices = _SILENCE
        self._changed: float | None = None  # None until the utterance has had a partial
        self._recent: deque[_Settled] = deque(maxlen=_REMEMBERED_PIECES)
        self._overtaken: _Overtaken | None = None

    @property
    def deadline(self) -> float | None:
        """When the open utterance will time out, if there is one."""
        if self._changed is None or not self._live:
            return None
        return self._changed + self._idle_seconds

    def push(self, events: Iterable[Event], now: float = 0.0) -> list[Heard]:
        """Take one message's events. Gives the finals that they bring, then at most one partial."""
        heard: list[Heard] = []
        for event in events:
            if isinstance(event, Interim):
                self._guess(event, now)
            elif isinstance(event, Piece):
                heard += self._settle(event, now)
            elif self._pieces[0].text or not self._interim:
                heard += self._final(event.even_if_silent)
        return heard + self._partial(now) + self.expire(now)

    def expire(self, now: float) -> list[Heard]:
        """The open utterance's final, if it has been idle for too long."""
        deadline = self.deadline
        return self.end(now) if deadline is not None and now >= deadline else []

    def end(self, now: float = 0.0) -> list[Heard]:
        """End the open utterance with the best guess so far. Its late final will be dropped."""
        if self._interim and self._interim.choices[0].text:
            earlier = self._overtaken.text if self._overtaken else ""
            text = f"{earlier} {self._interim.choices[0].text}"
            self._overtaken = _Overtaken(self._interim.key, text, now)
            self._pieces, self._lattice = joined(self._pieces, self._interim.choices), None
        self._interim = None
        return self._final()

    def _guess(self, interim: Interim, now: float) -> None:
        # What follows a fresh guess at the same stretch of speech is no repeat.
        others = [old for old in self._recent if interim.key not in (None, old.key)]
        self._recent = deque(others, maxlen=_REMEMBERED_PIECES)
        self._interim = interim._replace(choices=self._unsaid(interim, now))

    def _settle(self, piece: Piece, now: float) -> list[Heard]:
        text = piece.choices[0].text
        if any(old[:2] == (piece.key, text) and now < old.repeatable_until for old in self._recent):
            return []
        self._recent.append(_Settled(piece.key, text, self._repeatable_until(piece, now)))
        choices = self._unsaid(piece, now)
        lattice = None if self._overtaken else piece.lattice
        self._interim = self._overtaken = None
        if not choices[0].text:
            return []
        heard = self._final() if self._is_over_before(piece) else []
        self._lattice = None if self._pieces[0].text else lattice
        self._pieces = joined(self._pieces, choices)
        self._audio_end = piece.span[1] if piece.span else None
        return heard

    def _repeatable_until(self, piece: Piece, now: float) -> float:
        """New speech would show by its key or its interim guesses. Failing those, time tells."""
        if piece.key is not None or self._interim:
            return float("inf")
        return now + _REPEAT_SECONDS if self._live else now

    def _is_over_before(self, piece: Piece) -> bool:
        pause = piece.span[0] - self._audio_end if piece.span and self._audio_end else 0.0
        return pause >= _PAUSE_SECONDS or len(self._pieces[0].text) >= _LONG_CHARACTERS

    def _unsaid(self, event: Interim | Piece, now: float) -> Choices:
        """The event's choices, less the words that already went out in a final."""
        said = self._overtaken
        if not said or not said.is_behind(event, now):
            self._overtaken = None
            return event.choices
        self._overtaken = said._replace(seen=now)
        return [Choice(_after(said.text, text), cost) for text, cost in event.choices]

    def _partial(self, now: float) -> list[Heard]:
        choices = joined(self._pieces, self._interim.choices) if self._interim else self._pieces
        if choices[0].text == self._shown[0].text:
            return []
        self._shown, self._changed = choices, now
        return [Heard(f"{self._prefix}{self._count}", False, choices)]

    def _final(self, even_if_silent: bool = False) -> list[Heard]:
        if not (self._pieces[0].text or self._changed is not None or even_if_silent):
            return []
        heard = Heard(f"{self._prefix}{self._count}", True, self._pieces, self._lattice)
        self._count += 1
        self._pieces = self._shown = _SILENCE
        self._lattice = self._audio_end = self._changed = None
        return [heard]

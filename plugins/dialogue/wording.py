"""How short answers are worded in one language. A phrase matches however it is spaced."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

Span = tuple[int, int]
_GAP = r"[\W_]*"
_NEVER = "(?!)"
_MAX_WORDS = 6  # on each side of an answer
_MAX_CHARACTERS = 80  # of an utterance that is no more than an answer


class Wording(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    before: Sequence[str] | None = None  # may precede a bare answer; by default, any one letter
    after: Sequence[str] | None = None  # may follow it; by default, any two
    choosing: Sequence[str] = ()  # may also stand around a choice: "take", 가자
    ordinals: Sequence[Sequence[str]] = ()  # the ways to say first, then second, and so on
    last: Sequence[str] = ()
    counters: Sequence[str] = ()  # may follow an ordinal in digits: "nd", 번째
    pronouns: Sequence[str] = ()  # make an ordinal a choice in any sentence: "one", 거
    corrections: Sequence[str] = ()  # only what follows them counts
    negations: Sequence[str] = ()  # a sentence with one chooses and names nothing


class Ordinal(NamedTuple):
    position: int  # from 0; the last is -1
    span: Span


def _phrase(words: str) -> str:
    letters = _GAP.join(filter(str.isalnum, words))
    return rf"(?<![a-z]){letters}(?![a-z])" if words.isascii() else letters


def _any_of(phrases: Iterable[str]) -> str:
    longest_first = sorted(phrases, key=len, reverse=True)
    return f"(?:{'|'.join(filter(None, map(_phrase, longest_first))) or _NEVER})"


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def _padding(words: Sequence[str] | None, more: Sequence[str], letters: int) -> re.Pattern[str]:
    unlisted = rf"(?:[^\W\d_]{_GAP}){{0,{letters}}}" if words is None else ""
    listed = _any_of([*(words or ()), *more])
    return _compile(rf"{_GAP}{unlisted}(?:{listed}{_GAP}){{0,{_MAX_WORDS}}}")


class Phrasebook:
    """A `Wording`, compiled."""

    def __init__(self, wording: Wording) -> None:
        choosing = [*wording.choosing, *wording.pronouns]
        self._lists_words = wording.before is not None and wording.after is not None
        self._before_answer = _padding(wording.before, (), 1)
        self._after_answer = _padding(wording.after, (), 2)
        self._before_choice = _padding(wording.before, wording.choosing, 1)
        self._after_choice = _padding(wording.after, choosing, 2)
        self._corrected = _compile(f"(?s:.*{_any_of(wording.corrections)})?")
        self._negation = _compile(_any_of(wording.negations))
        words = [f"(?P<at{at}>{_any_of(ways)})" for at, ways in enumerate(wording.ordinals)]
        digits = rf"(?<!\d)(?P<digits>[1-9]\d?)(?!\d)(?:{_GAP}{_any_of(wording.counters)})?"
        ordinal = "|".join([*words, f"(?P<last>{_any_of(wording.last)})", digits])
        self._ordinal = _compile(f"(?:{ordinal})(?P<pronoun>{_GAP}{_any_of(wording.pronouns)})?")

    def start_of(self, text: str) -> int:
        """Where what counts begins: after the last self-correction."""
        found = self._corrected.match(text)
        return found.end() if found else 0

    def is_negative(self, text: str) -> bool:
        return bool(self._negation.search(text, self.start_of(text)))

    def is_bare(self, text: str, span: Span) -> bool:
        """Whether the text says no more than this span."""
        return bool(
            self._before_answer.fullmatch(text, self.start_of(text), span[0])
            and self._after_answer.fullmatch(text, span[1])
        )

    def answer_in(self, text: str) -> Span | None:
        """What is left of a short text without its fillers and endings, if those are listed."""
        spans = self._cores(text, self._before_answer, self._after_answer)
        # Only a space shows that 아 is a filler, and not the start of 아산.
        names = [(a, b) for a, b in spans if b - a > 1 and not text[a - 1 : a].isalnum()]
        is_all_filler = self._before_answer.fullmatch(text, self.start_of(text))
        return names[-1] if names and self._lists_words and not is_all_filler else None

    def choices(self, text: str) -> list[Span]:
        """The spans that could be all that the text says of a choice, longest first.

        There may be several, since a name can begin like a filler or end like a particle.
        """
        return self._cores(text, self._before_choice, self._after_choice)

    def _cores(self, text: str, before: re.Pattern[str], after: re.Pattern[str]) -> list[Span]:
        if len(text) > _MAX_CHARACTERS:
            return []
        first = self.start_of(text)
        letters = [at for at in range(first, len(text)) if text[at].isalnum()]
        starts = [at for at in letters if before.fullmatch(text, first, at)]
        ends = [at + 1 for at in letters if after.fullmatch(text, at + 1)]
        spans = [(start, end) for start in starts for end in ends if start < end]
        return sorted(spans, key=lambda span: span[0] - span[1])

    def bare_ordinal(self, text: str, choices: Sequence[Span]) -> Ordinal | None:
        matches = (self._ordinal.fullmatch(text, *span) for span in choices)
        return next((_ordinal(match) for match in matches if match), None)

    def ordinal_within(self, text: str) -> Ordinal | None:
        """The one ordinal of a sentence. It needs its pronoun: 2번 출구 chooses nothing."""
        found = self._ordinal.finditer(text, self.start_of(text))
        matches = [match for match in found if match["pronoun"]]
        return _ordinal(matches[0]) if len(matches) == 1 else None


def _ordinal(match: re.Match[str]) -> Ordinal:
    if match["digits"]:
        return Ordinal(int(match["digits"]) - 1, match.span())
    name = next(name for name, text in match.groupdict().items() if text)
    return Ordinal(-1 if name == "last" else int(name.removeprefix("at")), match.span())

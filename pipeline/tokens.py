"""An utterance's hypotheses as one run of tokens on flat arrays, which kernels can read."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np

from .compiled import Bytes, Ints, code_points, from_code_points, kernel
from .speech import Phonemes

Unit = Literal["character", "word"]
_PLANE = 0x10000
_RARE_IDEOGRAPHS = 0x20000  # between the two lie emoji and other signs


class Tokens(NamedTuple):
    """Tokens are made of letters and digits; spaces and punctuation lie between them.

    Hypothesis `h` has tokens `first[h]:first[h + 1]`. Token `t` is `start[t]:end[t]` of its
    spoken form, `letter_start[t]:letter_start[t + 1]` of `letters` and of `points`, and
    `phone_start[t]:phone_start[t + 1]` of `phones`.
    """

    unit: Unit
    first: Ints
    start: Ints
    end: Ints
    mark: Ints  # the last punctuation after the token, or else 0
    letters: str  # in lower case
    points: Ints  # the letters' code points, in their own case
    letter_start: Ints
    phones: Bytes
    phone_start: Ints

    def spell(self, first: int, end: int) -> str:
        return self.letters[self.letter_start[first] : self.letter_start[end]]


@cache
def _letter_table() -> Ints:
    """For each code point of the basic plane: itself in lower case if a letter, else 0."""
    table = np.zeros(_PLANE, np.int32)
    caseless = np.r_[0x3400:0x4DC0, 0x4E00:0xA000, 0xAC00:0xD7A4]  # most of it, so skip the calls
    table[caseless] = caseless
    for point in chain(range(0x3400), range(0xA000, 0xAC00), range(0xF900, _PLANE)):
        if unicodedata.category(chr(point))[0] in "LMN":
            table[point] = ord(chr(point).lower()[0])
    table[0xFE00:0xFE10] = 0  # variation selectors belong to emoji
    return table


@cache
def _letter_map() -> list[int | None]:
    signs = [None] * (_RARE_IDEOGRAPHS - _PLANE)
    return [point or None for point in _letter_table().tolist()] + signs


def letters_of(spoken: str) -> str:
    """A text as `Tokens.letters` would have it."""
    return spoken.translate(_letter_map())


@cache
def token_pattern(unit: Unit) -> re.Pattern[str]:
    """Finds the tokens that `tokenize` would. `\\w` would not: it leaves out Thai's vowel signs."""
    edges = np.flatnonzero(np.diff(_letter_table() > 0, prepend=False, append=False))
    ranges = [*edges.reshape(-1, 2).tolist(), (_RARE_IDEOGRAPHS, 0x110000)]
    letter = "".join(f"{chr(low)}-{chr(end - 1)}" for low, end in ranges)
    return re.compile(f"[{letter}]+" if unit == "word" else f"[{letter}]")


def tokenize(texts: Sequence[str], phonemes: Sequence[Phonemes | None], unit: Unit) -> Tokens:
    sounds = [each or Phonemes(b"", ()) for each in phonemes]
    phones = np.frombuffer(bytearray().join([each.ids for each in sounds]), np.uint8)
    offsets = np.fromiter(chain.from_iterable([each.offsets for each in sounds]), np.int32)
    first, start, end, mark, lowered, points, letter_start, phone_start = _split(
        code_points("".join(texts)),
        np.array([(len(text), len(each.ids)) for text, each in zip(texts, sounds, strict=True)]),
        offsets,
        _letter_table(),
        unit == "word",
    )
    letters = from_code_points(lowered)
    return Tokens(unit, first, start, end, mark, letters, points, letter_start, phones, phone_start)


@kernel
def _split(
    text: Ints, lengths: Ints, offsets: Ints, table: Ints, words: bool
) -> tuple[Ints, Ints, Ints, Ints, Ints, Ints, Ints, Ints]:
    out = np.zeros((7, len(text) + 1), np.int32)
    start, end, mark, lowered, points = out[0], out[1], out[2], out[3], out[4]
    letter_start, phone_start = out[5], out[6]
    first = np.zeros(len(lengths) + 1, np.int32)
    tokens = letters = base = phone_end = 0
    for hypothesis in range(len(lengths)):
        phone, phone_end = phone_end, phone_end + lengths[hypothesis, 1]
        for at in range(lengths[hypothesis, 0]):
            point = text[base + at]
            letter = table[point] if point < _PLANE else point * (point >= _RARE_IDEOGRAPHS)
            started = tokens > first[hypothesis]
            if not letter:
                if started and point != ord(" "):
                    mark[tokens - 1] = point
                continue
            if not (words and started and end[tokens - 1] == at):
                while started and phone < phone_end and offsets[phone] < at:
                    phone += 1
                start[tokens], letter_start[tokens], phone_start[tokens] = at, letters, phone
                tokens += 1
            end[tokens - 1] = at + 1
            lowered[letters], points[letters] = letter, point
            letters += 1
        base += lengths[hypothesis, 0]
        first[hypothesis + 1] = tokens
    letter_start[tokens], phone_start[tokens] = letters, phone_end
    return (
        first,
        start[:tokens],
        end[:tokens],
        mark[:tokens],
        lowered[:letters],
        points[:letters],
        letter_start[: tokens + 1],
        phone_start[: tokens + 1],
    )

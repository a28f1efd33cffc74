"""A language model's tokens, and how text and a recogniser's units are written in them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

import numpy as np

from ...pipeline.compiled import Ints
from ...pipeline.symbols import WORD_START

Units = Literal["word", "char", "piece", "decoder"]

# One token stands both for the start of a sentence, in a history, and for its end.
BOUNDARY, UNKNOWN, RARE = 0, 1, 2
RESERVED = ("</s>", "<unk>", "<rare>")
MAX_ORDER = 10  # the longest n-gram
_CACHED_WORDS = 1 << 18
_UNKNOWN_CHARACTER_SCORE = -30.0
_LONGEST_PIECE = 24


def best_split(text: str, scores: Mapping[str, float]) -> list[str]:
    """The pieces of the text whose scores sum highest. A character in no piece stands alone."""
    best = [0.0] + [-math.inf] * len(text)
    starts = [0] * (len(text) + 1)
    for end in range(1, len(text) + 1):
        best[end], starts[end] = best[end - 1] + _UNKNOWN_CHARACTER_SCORE, end - 1
        for start in range(max(0, end - _LONGEST_PIECE), end):
            score = scores.get(text[start:end])
            if score is not None and best[start] + score > best[end]:
                best[end], starts[end] = best[start] + score, start
    pieces = []
    end = len(text)
    while end:
        pieces.append(text[starts[end] : end])
        end = starts[end]
    return pieces[::-1]


def split_characters(text: str) -> list[str]:
    """Split into characters, with each word-start mark joined to the character after it."""
    first, *words = text.split(WORD_START)
    characters = list(first)
    for word in words:
        characters += [WORD_START + word[:1], *word[1:]]
    return characters


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Tokens, starting with RESERVED, and what it takes to split a word into them."""

    units: Units
    tokens: Sequence[str]
    scores: Sequence[float] = ()  # one a token, for the decoder's pieces
    sentencepiece: bytes = b""  # the serialised model, for pieces

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def index(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens)}

    @cached_property
    def character_cost(self) -> float:
        """The cost of each character of an unknown token, as if drawn evenly from the alphabet."""
        return math.log(len(set("".join(self.tokens[len(RESERVED) :]))) + 1)

    @cached_property
    def after_space(self) -> Ints:
        """Each token's id at the start of a word, which differs only for characters."""
        if self.units != "char":
            return np.arange(len(self), dtype=np.int32)
        spaced = (self.index.get(WORD_START + token, at) for at, token in enumerate(self.tokens))
        return np.fromiter(spaced, np.int32)

    @cached_property
    def split(self) -> Callable[[str], list[str]]:
        """The function from one word to its tokens, known or not."""
        if self.units == "word":
            return lambda word: [word]
        split_word = lru_cache(_CACHED_WORDS)(self._word_splitter())
        return lambda word: [word] if word == RESERVED[UNKNOWN] else split_word(word)

    def _word_splitter(self) -> Callable[[str], list[str]]:
        if self.units == "char":
            return lambda word: split_characters(WORD_START + word)
        if self.units == "decoder":
            scores = dict(zip(self.tokens, self.scores, strict=True))
            return lambda word: best_split(WORD_START + word, scores)
        import sentencepiece

        model = sentencepiece.SentencePieceProcessor(model_proto=self.sentencepiece)
        return lambda word: list(model.encode(word, out_type=str))

    def tokenize(self, text: str) -> list[str]:
        return [token for word in text.split() for token in self.split(word)]

    def ids(self, tokens: Sequence[str]) -> list[int]:
        # A reserved name in the text must not end the sentence, so BOUNDARY too becomes UNKNOWN.
        return [self.index.get(token) or UNKNOWN for token in tokens]

    def spelling_cost(self, tokens: Sequence[str]) -> float:
        """What UNKNOWN leaves unpaid, lest one long unknown word beat two known ones."""
        unknown = (token.lstrip(WORD_START) for token in tokens if token not in self.index)
        characters = sum(map(len, unknown))
        return characters * self.character_cost if characters else 0.0

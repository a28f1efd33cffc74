"""A decoder's units written in a language model's tokens."""

from typing import NamedTuple

import numpy as np

from ...pipeline.compiled import Doubles, Flags, Ints
from ...pipeline.errors import InputError
from ...pipeline.symbols import WORD_START, Symbols
from .vocabulary import RESERVED, UNKNOWN, Vocabulary, split_characters

# A model that knows a smaller share of a decoder's pieces was trained on another segmentation.
_LEAST_KNOWN_PIECES = 0.9
_TOO_FEW_TO_JUDGE = 1_000
_NO_VOCABULARY = Vocabulary("word", RESERVED)


class Spelling(NamedTuple):
    """Unit `u` is `tokens[starts[u]:starts[u + 1]]`."""

    tokens: Ints
    starts: Ints
    unknown_costs: Doubles
    words: Doubles  # how many words each unit starts
    silent: Flags
    ends_in_space: Flags  # such a unit makes the next token start a word
    after_space: Ints  # each token's form at the start of a word


def spell(symbols: Symbols, vocabulary: Vocabulary) -> Spelling | None:
    """None if the tokens depend on more than one unit, so that only whole texts can be scored."""
    texts = symbols.spellings
    if not symbols.pieces:
        return _table(texts, [vocabulary.tokenize(text) for text in texts], vocabulary)
    if vocabulary.units == "char":
        return _table(texts, [_characters(text) for text in texts], vocabulary)
    split = _pieces(texts)
    fits = _known_share(split, vocabulary) >= _LEAST_KNOWN_PIECES
    return _table(texts, split, vocabulary) if fits else None


def spell_first_pass(symbols: Symbols, vocabulary: Vocabulary) -> Spelling:
    """The recogniser's own model, whose tokens are its units."""
    texts = symbols.spellings
    split = _pieces(texts) if symbols.pieces else [vocabulary.tokenize(text) for text in texts]
    if len(texts) > _TOO_FEW_TO_JUDGE and _known_share(split, vocabulary) < 0.5:
        raise InputError("--old-lm lacks most of the lattice's units; is it the recogniser's own?")
    return _table(texts, split, vocabulary)


def no_spelling(symbols: Symbols) -> Spelling:
    """For the place of a model that is absent: no unit has a token."""
    return _table(symbols.spellings, [[]] * len(symbols), _NO_VOCABULARY)


def _table(texts: list[str], split: list[list[str]], vocabulary: Vocabulary) -> Spelling:
    ids = np.array(vocabulary.ids([token for each in split for token in each]), np.int32)
    starts = np.cumsum([0, *map(len, split)], dtype=np.int32)
    unknown_costs = np.zeros(len(texts))
    owners = np.searchsorted(starts, np.flatnonzero(ids == UNKNOWN), side="right") - 1
    for unit in set(owners.tolist()):
        unknown_costs[unit] = vocabulary.spelling_cost(split[unit])
    words = np.array([text.count(" ") for text in texts], np.float64)
    silent = np.array([not text for text in texts])
    ends_in_space = np.array([text.endswith(" ") for text in texts])
    return Spelling(
        ids, starts, unknown_costs, words, silent, ends_in_space, vocabulary.after_space
    )


def _characters(text: str) -> list[str]:
    if text == RESERVED[UNKNOWN]:
        return [text]
    return split_characters(text.rstrip().replace(" ", WORD_START))


def _pieces(texts: list[str]) -> list[list[str]]:
    return [[text.replace(" ", WORD_START)] if text else [] for text in texts]


def _known_share(split: list[list[str]], vocabulary: Vocabulary) -> float:
    known = [each[0] in vocabulary.index for each in split if each]
    return sum(known) / len(known) if known else 1.0

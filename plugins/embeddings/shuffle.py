"""Bilingual vectors from sentence pairs: the length-ratio shuffle, then skip-gram."""

import random
from collections.abc import Iterable, Sequence

import numpy as np

from ...pipeline.errors import InputError, require
from ...pipeline.progress import progress
from .algebra import Matrix, centred
from .bilingual import BilingualVectors
from .corpus import Corpus, open_spool
from .parallel import Pair
from .segment import split_words
from .skipgram import SkipGram, train_skipgram
from .vectors import WordVectors

# Keeps apart the words that both languages spell alike, such as Italian and English "come".
_TARGET_MARK = "\t"
# A word's context holds its translation and not itself, which pushes the two apart. Saying this
# share of the words twice gives both the same context.
REPEAT = 0.3
_SMALL_CORPUS = 100_000  # tokens; below it, even a word seen once is kept


def interleave(source: Sequence[str], target: Sequence[str]) -> list[str]:
    """One sentence of both, with each side in order and spread evenly along the other."""
    placed = [
        ((at + 0.5) / len(side), word) for side in (source, target) for at, word in enumerate(side)
    ]
    return [word for _, word in sorted(placed, key=lambda each: each[0])]


def train_shuffled(
    pairs: Iterable[Pair],
    name: str,
    settings: SkipGram,
    segment: bool = True,
    repeat: float = REPEAT,
) -> BilingualVectors:
    """`name` says where the pairs are from, for errors."""
    require("gensim", "train")
    chance = random.Random(settings.seed).random
    with open_spool() as source_spool, open_spool() as target_spool:
        for pair in progress(pairs, f"reading {name}"):
            source_words, target_words = map(split_words, pair)
            if source_words and target_words:
                source_spool.add(source_words)
                target_spool.add(target_words)
        if not len(source_spool):
            raise InputError(f"{name}: no pair has words on both sides")
        source, target = Corpus(source_spool, segment), Corpus(target_spool, segment)
        tokens = source.counts.total() + target.counts.total()
        min_count = settings.min_count or (1 if tokens < _SMALL_CORPUS else 2)
        sources, targets = source.vocabulary(min_count), target.vocabulary(min_count)
        if min(len(sources), len(targets)) < 2:
            raise InputError(
                f"{name}: fewer than two words of a side reach --min-count {min_count}"
            )

        def sentence(number: int) -> list[str]:
            merged = interleave(source[number], [_TARGET_MARK + word for word in target[number]])
            return [word for word in merged for _ in range(1 + (chance() < repeat))]

        vocabulary = sources | {_TARGET_MARK + word: count for word, count in targets.items()}
        tokens += round(tokens * repeat)
        matrix = train_skipgram(sentence, len(source), tokens, vocabulary, settings).words
    split = len(sources)
    return BilingualVectors(_side(sources, matrix[:split]), _side(targets, matrix[split:]))


def _side(vocabulary: dict[str, int], matrix: Matrix) -> WordVectors:
    """Centring each language by itself removes the direction that says which language it is."""
    return WordVectors(list(vocabulary), centred(matrix), np.array(list(vocabulary.values())))

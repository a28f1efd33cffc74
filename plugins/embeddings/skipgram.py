"""Skip-gram with negative sampling, by gensim, over words or over our own subword inventory."""

import logging
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...pipeline.errors import InputError, require
from ...pipeline.progress import progress
from .algebra import Matrix

_LONGEST_SENTENCE = 5000  # gensim would drop what follows a sentence's 10,000th word
_LEARNING_RATE = 0.05
_LIMITS = {"dimensions": 2000, "window": 1000, "negative": 100, "epochs": 10_000, "jobs": 256}


@dataclass(frozen=True)
class SkipGram:
    dimensions: int = 100
    "Length of each vector."
    window: int = 8
    "How many words on each side count as context, at most."
    negative: int = 5
    "Negative samples for each context word."
    epochs: int | None = None
    "Passes over the corpus. By default from 50 for a small corpus down to 7."
    min_count: int | None = None
    "Rarer words are left out. By default from 1 for a small corpus up to 5 (bilingual: 2)."
    sample: float | None = None
    "Words above this frequency are thinned out; 0 thins none. By default 0.11 / sqrt(words)."
    seed: int = 1
    "Seed of the random numbers."
    jobs: int = 1
    "Training threads. With more than one, two runs give different vectors."

    def __post_init__(self) -> None:
        for name, limit in _LIMITS.items():
            value = getattr(self, name)
            if value is not None and not 1 <= value <= limit:
                raise InputError(f"--{name} {value}: must be from 1 to {limit}")
        if self.min_count is not None and self.min_count < 1:
            raise InputError(f"--min-count {self.min_count}: must be 1 or more")
        if self.sample is not None and not 0 <= self.sample < 1:
            raise InputError(f"--sample {self.sample}: must be at least 0 and below 1")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"--seed {self.seed}: must be from 0 to {2**32 - 1}")


class Weights(NamedTuple):
    words: Matrix
    ngrams: Matrix | None


@dataclass
class _Epochs:
    """The sentences in a new order on every pass, so that no one file has the last say."""

    sentence: Callable[[int], list[str]]
    size: int
    epochs: int
    random: np.random.Generator
    passes: int = 0

    def __iter__(self) -> Iterator[list[str]]:
        self.passes += 1
        label = f"epoch {self.passes} of {self.epochs}"
        for number in progress(self.random.permutation(self.size), label):
            tokens = self.sentence(number)
            for start in range(0, len(tokens), _LONGEST_SENTENCE):
                yield tokens[start : start + _LONGEST_SENTENCE]


def train_skipgram(
    sentence: Callable[[int], list[str]],
    sentences: int,
    tokens: int,
    vocabulary: Mapping[str, int],
    settings: SkipGram,
    ngram_rows: Sequence[Sequence[int]] = (),
) -> Weights:
    """Train on `sentence(0)` up to `sentence(sentences - 1)`, which hold about `tokens` tokens.

    `ngram_rows` numbers the n-grams of each word of `vocabulary`, whose order the result keeps.
    """
    models = require("gensim.models", "train")
    # It warns after every epoch whose count of tokens is not exact.
    logging.getLogger("gensim.models.word2vec").setLevel(logging.ERROR)
    random = np.random.default_rng(settings.seed)
    epochs = settings.epochs or min(50, max(7, round(20_000 / math.sqrt(tokens))))
    options = {
        "sg": 1,
        "vector_size": settings.dimensions,
        "window": settings.window,
        "negative": settings.negative,
        "sample": 0.11 / math.sqrt(tokens) if settings.sample is None else settings.sample,
        "alpha": _LEARNING_RATE,
        "min_count": 1,
        "sorted_vocab": 0,
        "seed": settings.seed,
        "workers": settings.jobs,
    }
    has_ngrams = any(ngram_rows)
    # No word is long enough for n-grams of gensim's own, which ours replace.
    unhashed = {"bucket": 1, "min_n": 1000, "max_n": 1000}
    model = models.FastText(**options, **unhashed) if has_ngrams else models.Word2Vec(**options)
    model.build_vocab_from_freq(dict(vocabulary))
    if has_ngrams:
        _use_inventory(model.wv, ngram_rows, random)
    model.train(_Epochs(sentence, sentences, epochs, random), total_words=tokens, epochs=epochs)
    return Weights(model.wv.vectors, model.wv.vectors_ngrams if has_ngrams else None)


def _use_inventory(
    vectors: Any, ngram_rows: Sequence[Sequence[int]], random: np.random.Generator
) -> None:
    """Give each n-gram a row of its own in place of fastText's hashed buckets."""
    vectors.bucket = 1 + max(max(rows, default=0) for rows in ngram_rows)
    vectors.buckets_word = [np.array(rows, np.uint32) for rows in ngram_rows]
    start = random.uniform(-1, 1, (vectors.bucket, vectors.vector_size)) / vectors.vector_size
    vectors.vectors_ngrams = start.astype(np.float32)

"""Our own language models: an n-gram table, a feed-forward network, an LSTM, or a cascade."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...pipeline.compiled import Doubles, Floats, Ints
from ...pipeline.storage import load_model, save_model
from .feedforward import NO_NETWORK, FeedForward
from .ngram import NO_NGRAMS, Ngrams, ngram_costs
from .recurrent import Recurrent
from .vocabulary import BOUNDARY, RARE, Vocabulary

Weights = Mapping[str, Floats]

KIND, _VERSION = "language-model", 1
_SENTENCES_AT_ONCE = 512


class QuickModel(NamedTuple):
    """The part of a model that is cheap enough for a whole lattice.

    The network predicts a token's class. Where that is RARE, the n-grams then choose the token.
    """

    network: FeedForward
    ngrams: Ngrams
    classes: Ints


NO_QUICK_MODEL = QuickModel(NO_NETWORK, NO_NGRAMS, np.zeros(1, np.int32))


class Sentences(NamedTuple):
    """Sentences end to end as token ids. `previous` is the position before, or -1 at a start."""

    tokens: Ints
    previous: Ints
    starts: Ints
    spelling_costs: Doubles  # of each sentence's unknown tokens


class TokenModel:
    """A model over a vocabulary, which can score text or go through a lattice token by token."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        *,
        ngrams: Ngrams = NO_NGRAMS,
        networks: Mapping[str, Weights] | None = None,
        classes: Ints | None = None,
    ) -> None:
        self.vocabulary = vocabulary
        self.networks = networks = networks or {}
        if classes is None:
            classes = np.arange(len(vocabulary), dtype=np.int32)
            classes = classes if networks else np.full_like(classes, RARE)
        feedforward = networks.get("feedforward")
        network = FeedForward.from_weights(feedforward) if feedforward else NO_NETWORK
        self.quick = QuickModel(network, ngrams, classes)

    @cached_property
    def recurrent(self) -> Recurrent | None:
        return Recurrent(self.networks["recurrent"]) if "recurrent" in self.networks else None

    @property
    def has_quick_part(self) -> bool:
        return "feedforward" in self.networks or not self.networks

    def only(self, network: str) -> "TokenModel":
        """The `feedforward` or the `recurrent` half of a cascade."""
        half = {network: self.networks[network]}
        return TokenModel(
            self.vocabulary, ngrams=self.quick.ngrams, networks=half, classes=self.quick.classes
        )

    def score(self, sentences: Sequence[str]) -> Doubles:
        return np.asarray(-self.sentence_costs(sentences).mean(axis=0))

    def sentence_costs(self, sentences: Sequence[str]) -> Doubles:
        """Two rows, the quick part's costs and the LSTM's; a model's only part gives both."""
        costs = np.empty((2, len(sentences)))
        for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
            part = slice(first, first + _SENTENCES_AT_ONCE)
            encoded = self.encode(sentences[part])
            each = self.token_costs(encoded).astype(np.float64)
            costs[:, part] = np.add.reduceat(each, encoded.starts, axis=1) + encoded.spelling_costs
        return costs

    def token_costs(self, sentences: Sentences, *, exact: bool = False) -> Floats:
        """A row for the quick part, then one for the LSTM. `exact` uses the true softmax."""
        arguments = sentences.previous, sentences.tokens, exact
        rows = [self.quick_costs(*arguments)] if self.has_quick_part else []
        return np.array([*rows, self.recurrent_costs(*arguments)] if self.recurrent else rows)

    def perplexity(self, sentences: Sequence[str]) -> float:
        """Per token, ends included, with the true softmax. A cascade's halves are mixed evenly."""
        total = tokens = 0.0
        for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
            encoded = self.encode(sentences[first : first + _SENTENCES_AT_ONCE])
            costs = self.token_costs(encoded, exact=True).astype(np.float64)
            total -= np.log(np.exp(-costs).mean(axis=0)).sum()
            tokens += len(encoded.tokens)
        return float(np.exp(total / tokens))

    def encode(self, sentences: Sequence[str]) -> Sentences:
        split = [self.vocabulary.tokenize(sentence) for sentence in sentences]
        ids = [token for each in split for token in (*self.vocabulary.ids(each), BOUNDARY)]
        starts = np.cumsum([0, *(len(each) + 1 for each in split[:-1])], dtype=np.int32)
        previous = np.arange(-1, len(ids) - 1, dtype=np.int32)
        previous[starts] = -1
        spelling_costs = np.array([self.vocabulary.spelling_cost(each) for each in split])
        return Sentences(np.array(ids, np.int32), previous, starts, spelling_costs)

    def quick_costs(self, previous: Ints, tokens: Ints, exact: bool = False) -> Floats:
        network = self.quick.network if self.quick.network.context else None
        return self._costs(network, previous, tokens, exact)

    def recurrent_costs(self, previous: Ints, tokens: Ints, exact: bool = False) -> Floats:
        return self._costs(self.recurrent, previous, tokens, exact)

    def _costs(
        self, network: FeedForward | Recurrent | None, previous: Ints, tokens: Ints, exact: bool
    ) -> Floats:
        classes = self.quick.classes[tokens]
        costs = np.zeros(len(tokens), np.float32)
        if network is not None:
            costs += network.softmax.costs(network.states(previous, tokens), classes, exact)
        if self.quick.ngrams.order:
            costs += np.where(classes == RARE, ngram_costs(self.quick.ngrams, previous, tokens), 0)
        return costs

    def save(self, folder: Path) -> None:
        vocabulary = self.vocabulary
        arrays: dict[str, NDArray[Any]] = {
            "tokens": np.frombuffer("\n".join(vocabulary.tokens).encode(), np.uint8),
            "scores": np.array(vocabulary.scores, np.float64),
            "sentencepiece": np.frombuffer(vocabulary.sentencepiece, np.uint8),
            "ngrams": self.quick.ngrams.keys,
            "classes": self.quick.classes,
        }
        for network, weights in self.networks.items():
            arrays |= {f"{network}/{key}": v.astype(np.float16) for key, v in weights.items()}
        settings = {"units": vocabulary.units, "ngram_order": self.quick.ngrams.order}
        save_model(folder, KIND, _VERSION, settings, arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings, arrays = load_model(folder, KIND, _VERSION)
        vocabulary = Vocabulary(
            settings["units"],
            arrays["tokens"].tobytes().decode().split("\n"),
            arrays["scores"].tolist(),
            arrays["sentencepiece"].tobytes(),
        )
        networks: dict[str, dict[str, Floats]] = {}
        for name, array in arrays.items():
            network, _, key = name.partition("/")
            if key:
                networks.setdefault(network, {})[key] = array.astype(np.float32)
        ngrams = Ngrams.from_rows(settings["ngram_order"], arrays["ngrams"])
        return cls(vocabulary, ngrams=ngrams, networks=networks, classes=arrays["classes"])

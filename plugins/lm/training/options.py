"""What can be chosen when a language model is trained."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ....pipeline.errors import InputError
from ..vocabulary import MAX_ORDER

Kind = Literal["cascade", "feedforward", "recurrent", "ngram"]


@dataclass(frozen=True, kw_only=True)
class TrainingOptions:
    """Options of `train_language_model`."""

    kind: Kind = "cascade"
    """The model: a cascade is a feed-forward and a recurrent network; ngram is Kneser-Ney."""
    units: Literal["word", "char", "piece"] = "piece"
    """The tokens, without --words or --sentencepiece. char fits any decoder's lattices."""
    sentencepiece: Path | None = None
    """A sentencepiece model to use in place of training one."""
    vocabulary_size: int | None = None
    """The most tokens. By default 8,000 pieces, or 200,000 words or characters."""
    min_count: int = 2
    """Words seen less often count as unknown."""
    order: int | None = None
    """The n of the n-grams. By default 5 for a feed-forward network and 3 for Kneser-Ney."""
    embedding: int | None = None
    """The size of a token's vector. By default 128, and 192 for the LSTM."""
    hidden: int = 256
    """Units in each hidden layer of the feed-forward network."""
    layers: int = 1
    """Hidden layers of the feed-forward network. Each after the first slows rescoring."""
    cells: int = 256
    """LSTM cells of the recurrent network."""
    tune_vectors: bool = False
    """Go on training pretrained input vectors, which otherwise stay frozen."""
    shortlist: int = 0
    """The networks predict only this many common tokens, and a 3-gram the rest. 0 is all."""
    samples: int = 512
    """Tokens sampled to estimate the softmax. 0 is the full softmax."""
    regroup: bool = True
    """Run the feed-forward network once for all the words that follow one history."""
    block: int | None = None
    """Histories in one training step. By default 128 to 2,048, after the size of the text."""
    epochs: int = 10
    """The most passes over the text."""
    patience: int = 4
    """Stop after this many passes without a better validation perplexity."""
    learning_rate: float | None = None
    """AdamW's peak rate, which falls to zero. By default 0.006, and 0.008 for the LSTM."""
    dropout: float | None = None
    """On the inputs and the last hidden layer. By default 0.15, and 0.25 for the LSTM."""
    weight_decay: float = 0.1
    """AdamW's weight decay."""
    balance: float = 0.3
    """Repeats smaller files: 0 counts every line once, 1 gives every file the same weight."""
    validation: Path | None = None
    """Text for validation. By default up to 2,000 lines are held out of the training text."""
    encoding: str = "utf-8"
    """The encoding of the text files."""
    seed: int = 0
    """The same seed, text and machine give the same model."""
    device: str = "cpu"
    """A torch device, such as cuda."""

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                option = name.replace("_", "-")
                raise InputError(f"--{option} must be from {low:,} to {high:,}, not {value}")


_RANGES: dict[str, tuple[float, float]] = {
    "vocabulary_size": (1, 10_000_000),
    "min_count": (1, 1_000_000),
    "order": (2, MAX_ORDER),
    "embedding": (1, 4096),
    "hidden": (1, 8192),
    "layers": (1, 16),
    "cells": (1, 8192),
    "shortlist": (0, 10_000_000),
    "samples": (0, 1_000_000),
    "block": (1, 1_000_000),
    "epochs": (1, 10_000),
    "patience": (1, 10_000),
    "learning_rate": (1e-9, 1),
    "dropout": (0, 0.9),
    "weight_decay": (0, 10),
    "balance": (0, 1),
    "seed": (0, 2**32 - 1),
}

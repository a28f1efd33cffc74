"""What a network is to learn, and how its progress is told."""

import sys
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ....pipeline.compiled import Doubles
from ..vocabulary import Vocabulary
from .corpus import Corpus, Tokens

Measured = Literal["validation", "training-text"]  # what a perplexity is measured on


@dataclass(frozen=True)
class Task:
    """What every network of one run learns from."""

    vocabulary: Vocabulary
    corpus: Corpus
    validation: Tokens
    classes: Tokens  # the class that predicts each token: itself, or RARE outside the shortlist
    fingerprint: str  # of the text and the options; a checkpoint with another is not resumed
    measured: Measured = "validation"

    @property
    def unigram(self) -> Doubles:
        counts = np.bincount(self.classes, self.corpus.counts + 1, len(self.classes))
        return np.asarray(counts / counts.sum())


@dataclass(frozen=True)
class Epoch:
    """What is known after a pass over the text."""

    network: str
    number: int
    perplexity: float
    seconds: float  # of CPU time since this network's first pass began
    measured: Measured = "validation"


def print_epoch(epoch: Epoch) -> None:
    print(
        f"{epoch.network}: epoch {epoch.number}, {epoch.measured} perplexity "
        f"{epoch.perplexity:.1f}, {epoch.seconds:.0f} s of CPU",
        file=sys.stderr,
    )

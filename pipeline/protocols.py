"""What plugins promise each other. A config builds these parts and hands them to stages."""

from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from .speech import Phonemes, Spoken


@runtime_checkable
class Normalizer(Protocol):
    """One that has options also needs a `fingerprint` string, as a phonemizer does."""

    def normalize(self, text: str) -> Spoken:
        """Written to spoken form. What cannot be read aloud is passed on."""

    def canonical(self, text: str, kind: str) -> str | dict[str, Any] | None:
        """The form that a map search needs of an `address` or a `time`, if there is one."""


@runtime_checkable
class Phonemizer(Protocol):
    inventory: tuple[str, ...]
    vowels: frozenset[str]
    fingerprint: str  # changes whenever a pronunciation could, so that caches can follow

    def phonemize(self, spoken: str) -> Phonemes:
        """Spaces, punctuation and what cannot be read give no symbol."""

    def pronunciations(self, word: str) -> list[Phonemes]:
        """The standard pronunciation, then the permitted alternatives."""

    def distances(self) -> NDArray[np.float32]:
        """How unlike each two symbols sound: 0 to 1, and 2 between vowel and consonant."""


@runtime_checkable
class LanguageModel(Protocol):
    def score(self, sentences: Sequence[str]) -> NDArray[np.float64]:
        """Each whole sentence's log probability (natural, so higher is better), with its end."""


@runtime_checkable
class Vectors(Protocol):
    dimensions: int

    def lookup(self, words: Sequence[str]) -> NDArray[np.float32]:
        """One row a word; zeros for a word that has no vector."""


@runtime_checkable
class Annotator(Protocol):
    """More features for the spotter, such as parts of speech."""

    layers: tuple[str, ...]

    def annotate(self, text: str) -> list[tuple[int, int, Sequence[str]]]:
        """Stretches of the text as (start, end, one value for each of `layers`)."""

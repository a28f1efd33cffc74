"""A trained spotter, as it is stored."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from ...pipeline.compiled import Doubles, Floats, Ints
from ...pipeline.protocols import Phonemizer
from ...pipeline.storage import Arrays, load_model, save_model
from ...pipeline.tokens import Unit
from .views import hashed

FORMAT_VERSION = 2
_KIND = "spotter"


class Templates(msgspec.Struct, frozen=True):
    sentence: list[str]
    token: list[str]
    span: list[str]
    window: list[str] = []  # what the detectors see


class Schema(msgspec.Struct, frozen=True):
    """What the model tells apart, and how it sees its input."""

    unit: Unit
    surfaces: list[str]
    actions: list[str]
    slots: list[str]
    classes: list[str]  # the kinds of listed names that it knows
    sound_classes: dict[str, str]  # for each phoneme, the one that stands for its class
    longest: int  # span, in tokens
    layers: list[str]  # the views that annotators must give
    templates: Templates

    def sounds(self, phonemizer: Phonemizer | None) -> Ints:
        """Phonemes go by name, so a phonemizer may reorder or extend its inventory."""
        table = np.zeros((256, 3), np.int32)
        for at, symbol in enumerate(phonemizer.inventory if phonemizer else ()):
            is_vowel = phonemizer is not None and symbol in phonemizer.vowels
            table[at] = hashed(symbol), hashed(self.sound_classes.get(symbol, symbol)), is_vowel
        return table


@dataclass(frozen=True)
class SpotterModel:
    """Weights are 8-bit multiples of a step; row `r` belongs to the feature `keys[r]`."""

    schema: Schema
    sentence_keys: Ints
    sentence_weights: NDArray[np.int8]  # the surfaces' columns, then the actions'
    sentence_steps: Floats
    window_keys: Ints
    window_weights: NDArray[np.int8]  # their steps are part of the outputs
    detector_outputs: Floats  # [detector, label]; the last row holds the labels' biases
    token_keys: Ints
    token_weights: NDArray[np.int8]
    span_keys: Ints
    span_weights: NDArray[np.int8]
    span_step: Floats  # one number, for the tokens' weights too
    transitions: Doubles
    class_odds: Floats  # [slot, class]: a listed name of that class, against an unlisted value

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings, arrays = load_model(folder, _KIND, 1, FORMAT_VERSION)
        no_detectors: Arrays = {  # version 1 has none
            "window_keys": np.zeros(0, np.int32),
            "window_weights": np.zeros((0, 0), np.int8),
            "detector_outputs": np.zeros((1, len(arrays["sentence_steps"])), np.float32),
        }
        return cls(msgspec.convert(settings, Schema), **(no_detectors | arrays))

    def save(self, folder: Path) -> None:
        arrays = {name: array for name, array in vars(self).items() if name != "schema"}
        save_model(folder, _KIND, FORMAT_VERSION, msgspec.to_builtins(self.schema), arrays)

"""The stage that draws hypotheses from the lattice."""

from typing import Annotated

import msgspec
import numpy as np

from .errors import InputError
from .lattice import Lattice
from .search import k_best
from .speech import Spoken
from .stage import Stage
from .utterance import Hypothesis, Utterance


class NBest(Stage):
    """Keep the `size` best texts that are within `beam` of the best, with their posteriors.

    Recognisers are too sure of themselves, so costs are multiplied by `sharpness` first.
    """

    needs = frozenset({"lattice"})
    gives = frozenset({"hypotheses"})

    def __init__(
        self,
        size: Annotated[int, msgspec.Meta(ge=1)] = 20,
        beam: Annotated[float, msgspec.Meta(ge=0)] = 6.0,
        sharpness: Annotated[float, msgspec.Meta(gt=0)] = 1.0,
        ignore_spaces: bool = False,
        max_characters: int = 2000,
    ) -> None:
        self.size = size
        self.beam = beam
        self.sharpness = sharpness
        self.ignore_spaces = ignore_spaces
        self.max_characters = max_characters

    def process(self, utterance: Utterance) -> None:
        texts, posteriors = self._draw(utterance.lattice)
        longest = max(map(len, texts))
        if longest > self.max_characters:
            raise InputError(f"{longest} characters are over the limit of {self.max_characters}")
        utterance.hypotheses = [
            Hypothesis(text, posterior, Spoken.unchanged(text))
            for text, posterior in zip(texts, posteriors, strict=True)
        ]

    def _draw(self, lattice: Lattice) -> tuple[list[str], list[float]]:
        if lattice.is_single_path:
            return [lattice.symbols.text(lattice.label.tolist())], [1.0]
        paths = k_best(lattice, self.size, ignore_spaces=self.ignore_spaces)
        excess = self.sharpness * (paths.costs - paths.costs[0])
        weights = np.exp(-excess[excess <= self.beam])
        return paths.texts[: len(weights)], (weights / weights.sum()).tolist()

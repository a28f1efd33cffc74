"""The stage that draws hypotheses from the lattice."""

from typing import Annotated

import msgspec
import numpy as np

from .errors import InputError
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
        paths = k_best(utterance.lattice, self.size, ignore_spaces=self.ignore_spaces)
        longest = max(map(len, paths.texts))
        if longest > self.max_characters:
            raise InputError(f"{longest} characters are over the limit of {self.max_characters}")
        excess = self.sharpness * (paths.costs - paths.costs[0])
        weights = np.exp(-excess[excess <= self.beam])
        utterance.hypotheses = [
            Hypothesis(text, posterior, Spoken.unchanged(text))
            for text, posterior in zip(
                paths.texts, (weights / weights.sum()).tolist(), strict=False
            )
        ]

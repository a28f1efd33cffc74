"""Splitting labelled sentences for cross-validation."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

from ....pipeline.errors import InputError
from ....pipeline.scoring import fold
from ..examples import Example


def split_folds(examples: Sequence[Example], count: int, seed: int = 0) -> list[list[int]]:
    """Each fold's positions in `examples`, with every action spread evenly.

    Copies of a sentence stay together, or a model would be scored on what it was trained on.
    """
    copies: dict[str, list[int]] = defaultdict(list)
    for at, example in enumerate(examples):
        copies[fold(example.text)].append(at)
    groups = list(copies.values())
    if len(groups) < count:
        raise InputError(f"{count} folds need as many different sentences; there are {len(groups)}")
    Random(seed).shuffle(groups)
    groups.sort(key=lambda group: examples[group[0]].action)
    return [sorted(at for group in groups[first::count] for at in group) for first in range(count)]

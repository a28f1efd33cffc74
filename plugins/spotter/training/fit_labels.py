"""Fits the two halves of the surface and action classifiers apart, and calibrates their sum."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from ....pipeline.compiled import Flags, Floats, Ints
from ....pipeline.progress import progress
from ..views import Sheet
from .fit_detectors import Detectors
from .fit_linear import Linear, Task

_HELD_OUT = 7  # one sentence in so many calibrates
_FEWEST_HELD_OUT = 20
_MEAN = 0.5  # the factor on the halves' logits when there is too little to calibrate on


class LabelWeights(NamedTuple):
    sentence_keys: Ints
    sentence_weights: Floats
    window_keys: Ints
    window_weights: Floats
    detector_outputs: Floats


def fit_labels(
    sheet: Sheet,
    sentence_templates: Ints,
    window_templates: Ints,
    tasks: Sequence[Task],
    origins: Ints,
    *,
    min_count: int,
    seed: int,
) -> LabelWeights:
    """`origins` says which example each sentence is a variant of."""
    copies = len(origins) / len(np.unique(origins))
    linear = Linear(sheet, sentence_templates, tasks, min_count, copies)
    detectors = Detectors(sheet, window_templates, tasks, min_count, seed)
    bounds = np.cumsum([0, *(task.size for task in tasks)])
    factors = np.full(bounds[-1], _MEAN, np.float32)
    halves: list[Linear | Detectors] = [linear, detectors]
    held = _held_out(tasks, origins)
    if held.sum() >= _FEWEST_HELD_OUT * copies:
        for half in progress(halves, "calibrating surface and action"):
            half.fit(~held)
        logits = linear.logits(held) + detectors.logits(held)
        for task, (low, high) in zip(tasks, pairwise(bounds), strict=True):
            labels = task.labels[held]
            if np.count_nonzero(labels >= 0) >= _FEWEST_HELD_OUT * copies:
                factors[low:high] = _best_factor(logits[labels >= 0, low:high], labels[labels >= 0])
    for half in progress(halves, "surface and action"):
        half.fit(np.ones_like(held))
    return LabelWeights(
        linear.keys,
        linear.weights * factors,
        detectors.keys,
        detectors.weights,
        detectors.outputs * factors,
    )


def _held_out(tasks: Sequence[Task], origins: Ints) -> Flags:
    """Whole examples with their variants, evenly by the last task, and never a label's first."""
    groups = [[np.unique(origins[t.labels == label]) for label in range(t.size)] for t in tasks]
    held = np.concatenate([group[_HELD_OUT - 1 :: _HELD_OUT] for group in groups[-1]])
    firsts = np.concatenate([group[:1] for each in groups for group in each])
    return np.isin(origins, np.setdiff1d(held, firsts))


def _best_factor(logits: Floats, labels: Ints) -> float:
    """The one that makes the held-out labels likeliest."""
    right = np.arange(len(labels)), labels
    found = minimize_scalar(
        lambda factor: -log_softmax(factor * logits, axis=1)[right].mean(), bounds=(0.25, 1.0)
    )
    return float(found.x)

"""Fits the surface and action classifiers with scikit-learn's L-BFGS, and calibrates them."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ....pipeline.compiled import Flags, Floats, Ints
from ....pipeline.progress import progress
from ..features import build_table, frequent, look_up, sentence_keys
from ..views import Sheet

_INVERSE_PENALTY = 6.0  # for a sentence without variants
_ITERATIONS = 32
_BALANCE = 0.5  # between counting every sentence alike (0) and every label alike (1)
_HELD_OUT = 7  # one sentence in so many calibrates
_FEWEST_HELD_OUT = 20


def fit_labels(
    sheet: Sheet, templates: Ints, tasks: Sequence[tuple[Ints, int]], origins: Ints, min_count: int
) -> tuple[Ints, Floats]:
    """Keys, and their weights for the labels of each task in turn.

    A task has each sentence's label, or -1, and the number of labels. `origins` says which
    example each sentence is a variant of.
    """
    bounds = zip(sheet.first, sheet.first[1:], strict=False)
    each = [sentence_keys(templates, sheet.views[first:end]) for first, end in bounds]
    sizes = np.array([len(keys) for keys in each])
    columns = np.concatenate(each)
    keys = frequent(columns.copy(), min_count)
    look_up(build_table(keys), columns)
    known = columns >= 0
    # Rare features are penalised less, as in tf-idf.
    counts = np.bincount(columns[known], minlength=len(keys))
    rarity = (np.log(1 + len(each) / counts) ** 1.5 / 2).astype(np.float32)
    values = np.repeat(sizes**-0.5, sizes)[known].astype(np.float32) * rarity[columns[known]]
    starts = np.r_[0, np.cumsum(known)][np.r_[0, np.cumsum(sizes)]].astype(np.int32)
    matrix = csr_array((values, columns[known], starts), shape=(len(each), len(keys)))
    weights = [_fit(matrix, *task, origins) for task in progress(tasks, "surface and action")]
    return keys, np.hstack(weights) * rarity[:, None]


def _fit(matrix: csr_array, labels: Ints, count: int, origins: Ints) -> Floats:
    weights = np.zeros((matrix.shape[1], count), np.float32)
    sizes = np.bincount(labels[labels >= 0], minlength=count)
    if np.count_nonzero(sizes) < 2 or not matrix.shape[1]:
        return weights + (sizes > 0)
    emphasis = np.maximum(sizes, 1)[labels] ** -_BALANCE
    copies = len(origins) / len(np.unique(origins))
    # A constant feature stands in for the intercept, which would slow L-BFGS threefold.
    model = LogisticRegression(
        fit_intercept=False,
        max_iter=_ITERATIONS,
        tol=1e-6,
        warm_start=True,
    )

    def fit(rows: Flags) -> None:
        # The penalty is set through the sentences' weights, as its parameter's name is changing.
        worth = emphasis[rows] / emphasis[rows].mean() * _INVERSE_PENALTY / copies
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(matrix[rows], labels[rows], worth)
        # With two labels, scikit-learn gives only the second one's weights.
        weights[:, model.classes_[-len(model.coef_) :]] = model.coef_.T

    sharpness = 1.0
    held = _held_out(labels, origins)
    if held.sum() >= _FEWEST_HELD_OUT * copies:
        fit((labels >= 0) & ~held)
        sharpness = _sharpness(matrix[held] @ weights, labels[held])
        model.set_params(max_iter=_ITERATIONS // 2)
    fit(labels >= 0)
    return weights * np.float32(sharpness)


def _held_out(labels: Ints, origins: Ints) -> Flags:
    """Whole examples with their variants, and never a label's first."""
    held = [
        np.unique(origins[labels == label])[_HELD_OUT - 1 :: _HELD_OUT]
        for label in range(labels.max() + 1)
    ]
    return np.isin(origins, np.concatenate(held))


def _sharpness(logits: Floats, labels: Ints) -> float:
    """The factor on the logits that makes the held-out labels likeliest."""
    right = np.arange(len(labels)), labels
    found = minimize_scalar(
        lambda factor: -log_softmax(factor * logits, axis=1)[right].mean(), bounds=(0.5, 2.0)
    )
    return float(found.x)

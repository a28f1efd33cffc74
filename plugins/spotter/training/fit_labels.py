"""Fits the surface and action classifiers with scikit-learn's L-BFGS."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ....pipeline.compiled import Floats, Ints
from ....pipeline.progress import progress
from ..features import build_table, look_up, sentence_keys
from ..views import Sheet
from .fit_spans import frequent

_INVERSE_PENALTY = 10.0
_ITERATIONS = 60


class LabelWeights(NamedTuple):
    keys: Ints
    weights: Floats  # [feature, the labels of each task in turn]
    bias: Floats


def fit_labels(
    sheet: Sheet, templates: Ints, tasks: Sequence[Ints], *, min_count: int, copies: float
) -> LabelWeights:
    """A task has each sentence's label, or -1. `copies` is how often a sentence was varied."""
    bounds = zip(sheet.first, sheet.first[1:], strict=False)
    each = [sentence_keys(templates, sheet.views[first:end]) for first, end in bounds]
    sizes = np.array([len(keys) for keys in each])
    columns = np.concatenate(each)
    keys = frequent(columns.copy(), min_count)
    look_up(build_table(keys), columns)
    known = columns >= 0
    # Rare features are penalised less, as in tf-idf; this also speeds convergence.
    rarity = np.log(1 + len(each) / np.bincount(columns[known], minlength=len(keys)))
    rarity = (rarity / 4).astype(np.float32)
    values = np.repeat(sizes**-0.5, sizes)[known].astype(np.float32) * rarity[columns[known]]
    starts = np.r_[0, np.cumsum(known)][np.r_[0, np.cumsum(sizes)]].astype(np.int32)
    matrix = csr_array((values, columns[known], starts), shape=(len(each), len(keys)))
    fitted = [_fit(matrix, labels, copies) for labels in progress(tasks, "surface and action")]
    weights = np.hstack([weights for weights, _ in fitted]) * rarity[:, None]
    return LabelWeights(keys, weights, np.concatenate([bias for _, bias in fitted]))


def _fit(matrix: csr_array, labels: Ints, copies: float) -> tuple[Floats, Floats]:
    count = int(labels.max()) + 1
    weights, bias = np.zeros((matrix.shape[1], count), np.float32), np.zeros(count, np.float32)
    if count > 1 and matrix.shape[1]:
        model = LogisticRegression(C=_INVERSE_PENALTY * 4 / copies, max_iter=_ITERATIONS, tol=1e-5)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(matrix[labels >= 0], labels[labels >= 0])
        # With two labels, scikit-learn gives only the second one's weights.
        weights[:, -len(model.coef_) :] = model.coef_.T
        bias[-len(model.coef_) :] = model.intercept_
    return weights, bias

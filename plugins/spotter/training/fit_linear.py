"""The linear half of the surface and action classifiers, fitted by scikit-learn's L-BFGS."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from ....pipeline.compiled import Flags, Floats, Ints
from ..features import build_table, frequent, look_up, sentence_keys
from ..views import Sheet

_INVERSE_PENALTY = 6.0  # for a sentence without variants
_ITERATIONS = 24
_MOST_FEATURES = 160_000  # L-BFGS keeps some 25 copies of the weights
_BALANCE = 0.3  # between counting every sentence alike (0) and every label alike (1)


class Task(NamedTuple):
    labels: Ints  # each sentence's, or -1
    size: int  # how many labels there are

    def emphasis(self) -> Floats:
        """Each sentence's weight: 0 without a label, and otherwise 1 on average."""
        known = self.labels >= 0
        weights = np.zeros(len(known), np.float32)
        weights[known] = np.bincount(self.labels[known])[self.labels[known]] ** -_BALANCE
        return weights / weights[known].mean() if known.any() else weights


class Linear:
    """`copies` is how many of the sentences are variants of one example."""

    def __init__(
        self, sheet: Sheet, templates: Ints, tasks: Sequence[Task], min_count: int, copies: float
    ) -> None:
        bounds = zip(sheet.first, sheet.first[1:], strict=False)
        each = [sentence_keys(templates, sheet.views[first:end]) for first, end in bounds]
        sizes = np.array([len(keys) for keys in each])
        columns = np.concatenate(each)
        del each
        self.keys = frequent(columns.copy(), min_count, _MOST_FEATURES)
        look_up(build_table(self.keys), columns)
        known = columns >= 0
        counts = np.add.reduceat(known, np.cumsum(sizes) - sizes, dtype=np.int32)
        columns = columns[known]
        # Rare features are penalised less, as in tf-idf.
        uses = np.bincount(columns, minlength=len(self.keys))
        self._rarity = (np.log(1 + len(sizes) / uses) ** 1.5 / 2).astype(np.float32)
        values = np.repeat((sizes**-0.5).astype(np.float32), counts) * self._rarity[columns]
        starts = np.r_[0, np.cumsum(counts)].astype(np.int32)
        self._matrix = csr_array((values, columns, starts), shape=(len(sizes), len(self.keys)))
        self._tasks, self._copies = tasks, copies
        # A constant feature stands in for the intercept, which would slow L-BFGS threefold.
        self._models = [
            LogisticRegression(fit_intercept=False, max_iter=_ITERATIONS, tol=1e-6, warm_start=True)
            for _ in tasks
        ]
        self._weights = np.zeros((len(self.keys), 0), np.float32)

    @property
    def weights(self) -> Floats:
        """[key, label], with the labels of each task in turn."""
        return self._weights * self._rarity[:, None]

    def logits(self, sentences: Flags) -> Floats:
        return np.asarray(self._matrix[sentences] @ self._weights)

    def fit(self, sentences: Flags) -> None:
        """A second fit goes on from the first, and must have the same labels."""
        fits = zip(self._models, self._tasks, strict=True)
        self._weights = np.hstack([self._fit(model, task, sentences) for model, task in fits])

    def _fit(self, model: LogisticRegression, task: Task, sentences: Flags) -> Floats:
        weights = np.zeros((len(self.keys), task.size), np.float32)
        rows = sentences & (task.labels >= 0)
        present = np.bincount(task.labels[rows], minlength=task.size) > 0
        if present.sum() < 2 or not len(self.keys):
            return weights + present
        # The penalty is set through the sentences' weights, as its parameter's name is changing.
        worth = task.emphasis()[rows] * (_INVERSE_PENALTY / self._copies)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(self._matrix if rows.all() else self._matrix[rows], task.labels[rows], worth)
        model.set_params(max_iter=_ITERATIONS // 2)
        # With two labels, scikit-learn gives only the second one's weights.
        weights[:, model.classes_[-len(model.coef_) :]] = model.coef_.T
        return weights

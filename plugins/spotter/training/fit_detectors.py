"""The learnt half of the surface and action classifiers, fitted by AdaGrad with dropout."""

from collections.abc import Sequence

import numpy as np

from ....pipeline.compiled import Flags, Floats, Ints, Longs, kernel, vector_kernel
from ..classifier import detect
from ..features import build_table, frequent, look_up, token_keys
from ..views import Sheet
from .dropout import drop_out
from .fit_linear import Task

_DETECTORS = 64
_MOST_FEATURES = 50_000
_UPDATES, _EPOCHS = 300_000, (5, 30)
_RATE, _OUTPUT_RATE, _DAMPING = 0.4, 0.05, np.float32(0.1)
_FEATURE_DROPOUT, _DETECTOR_DROPOUT = 0.3, 0.2
_NEGLIGIBLE = 4e-3


class Detectors:
    """`weights` are [key, detector]; `outputs` are [detector, label], then a row of biases."""

    def __init__(
        self, sheet: Sheet, templates: Ints, tasks: Sequence[Task], min_count: int, seed: int
    ) -> None:
        self._first = sheet.first
        self._rows = _all_keys(sheet.first, sheet.views, templates)
        self.keys = frequent(self._rows.flatten(), min_count, _MOST_FEATURES)
        look_up(build_table(self.keys), self._rows.reshape(-1))
        self._labels = np.array([task.labels for task in tasks])
        self._emphasis = np.array([task.emphasis() for task in tasks])
        self._bounds = np.cumsum([0, *(task.size for task in tasks)])
        self._seed = seed

    def fit(self, sentences: Flags) -> None:
        random, chosen = np.random.default_rng(self._seed), np.flatnonzero(sentences)
        weights = 0.02 * random.standard_normal((len(self.keys), _DETECTORS), np.float32)
        outputs = 0.1 * random.standard_normal((self._bounds[-1], _DETECTORS + 1), np.float32)
        epochs = np.clip(_UPDATES // len(chosen), *_EPOCHS)
        order = np.concatenate([random.permutation(chosen) for _ in range(epochs)])
        tasks = self._labels, self._emphasis, self._bounds
        _learn(order, self._first, self._rows, *tasks, weights, outputs, self._seed)
        outputs[:, :-1] *= (1 - _FEATURE_DROPOUT) * (1 - _DETECTOR_DROPOUT)
        self.weights, self.outputs = weights, outputs.T

    def logits(self, sentences: Flags) -> Floats:
        bounds = zip(self._first[:-1][sentences], self._first[1:][sentences], strict=True)
        found = [detect(self._rows[first:end], self.weights)[0] for first, end in bounds]
        return np.asarray(found @ self.outputs[:-1] + self.outputs[-1])


@kernel
def _all_keys(first: Ints, views: Ints, templates: Ints) -> Ints:
    keys = np.empty((len(views), len(templates)), np.int32)
    for sentence in range(len(first) - 1):
        base, end = first[sentence], first[sentence + 1]
        keys[base:end] = token_keys(templates, views[base:end], 0)
    return keys


@vector_kernel
def _learn(
    order: Longs,
    first: Ints,
    all_rows: Ints,
    labels: Ints,
    emphasis: Floats,
    bounds: Longs,
    weights: Floats,
    outputs: Floats,
    seed: int,
) -> None:
    """Only the token at which a detector was strongest learns from that detector's error."""
    size = weights.shape[1]
    squares, output_squares = np.zeros(len(weights), np.float32), np.zeros_like(outputs)
    inputs, errors = np.ones(size + 1, np.float32), np.empty(len(outputs), np.float32)
    blame, gradient = np.empty(size + 1, np.float32), np.empty(size, np.float32)
    for position, sentence in enumerate(order):
        pace = min(1.0, 2 * (1 - position / len(order)))
        rows = all_rows[first[sentence] : first[sentence + 1]].copy()
        drop_out(rows.reshape(-1), _FEATURE_DROPOUT, seed + 2 * position)
        strengths, tokens = detect(rows, weights)
        drop_out(tokens, _DETECTOR_DROPOUT, seed + 2 * position + 1)
        for unit in range(size):
            inputs[unit] = strengths[unit] * (tokens[unit] >= 0)
        wrongness = 0.0
        for task in range(len(labels)):
            low, high = bounds[task], bounds[task + 1]
            label, weight = labels[task, sentence], emphasis[task, sentence]
            wrongness += _errors(outputs[low:high], inputs, label, weight, errors[low:high])
        if wrongness < _NEGLIGIBLE:
            continue
        blame[:] = 0.0
        rate = np.float32(pace * _OUTPUT_RATE)
        for label in range(len(outputs)):
            for unit in range(size + 1):
                blame[unit] += errors[label] * outputs[label, unit]
                slope = errors[label] * inputs[unit]
                output_squares[label, unit] += slope * slope
                outputs[label, unit] -= (
                    rate * slope / np.sqrt(output_squares[label, unit] + _DAMPING)
                )
        for token in range(len(rows)):
            square = np.float32(0.0)
            for unit in range(size):
                gradient[unit] = blame[unit] * (tokens[unit] == token)
                square += gradient[unit] * gradient[unit]
            for row in rows[token]:
                if row >= 0 and square:
                    squares[row] += square
                    step = np.float32(pace * _RATE) / np.sqrt(squares[row] + _DAMPING)
                    for unit in range(size):
                        weights[row, unit] -= step * gradient[unit]


@vector_kernel
def _errors(outputs: Floats, inputs: Floats, right: int, weight: float, errors: Floats) -> float:
    """Fill `errors` with the loss's slope by each logit. Gives how wrong the answer was."""
    highest = -np.inf
    for label in range(len(errors)):
        logit = np.float32(0.0)
        for unit in range(len(inputs)):
            logit += outputs[label, unit] * inputs[unit]
        errors[label], highest = logit, max(highest, float(logit))
    total = 0.0
    for label in range(len(errors)):
        errors[label] = np.exp(errors[label] - highest)
        total += errors[label]
    for label in range(len(errors)):
        errors[label] = weight * (errors[label] / total - (label == right))
    return -2.0 * errors[right] if right >= 0 else 0.0

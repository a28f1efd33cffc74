"""Surface and action: maximum-entropy classifiers over a sentence's features and detectors.

A detector is a learnt feature. It sums weights over a window around each token, and is as strong
as at its best token, so it can ask for several cues together and for any of several wordings.
"""

import numpy as np

from ...pipeline.compiled import Doubles, Floats, Ints, Numbers, kernel, vector_kernel
from .features import look_up, sentence_keys, token_keys


@vector_kernel
def pooled_logits(
    first: Ints, views: Ints, posteriors: Doubles, templates: Ints, table: Ints, weights: Numbers
) -> Doubles:
    """The logits of the expected features, which lets every hypothesis lend its good words."""
    pooled = np.zeros(weights.shape[1])
    logits = np.empty(weights.shape[1], np.float32)
    for hypothesis in range(len(posteriors)):
        rows = sentence_keys(templates, views[first[hypothesis] : first[hypothesis + 1]])
        look_up(table, rows)
        logits[:] = 0.0
        for row in rows:
            if row >= 0:
                for label in range(len(logits)):
                    logits[label] += weights[row, label]
        share = posteriors[hypothesis] / np.sqrt(len(rows))
        for label in range(len(logits)):
            pooled[label] += share * logits[label]
    return pooled


@vector_kernel
def detect(rows: Ints, weights: Numbers) -> tuple[Floats, Ints]:
    """Each detector's strength, and the token that gave it: 0 and -1 if none did."""
    size = weights.shape[1]
    strengths, tokens = np.zeros(size, np.float32), np.full(size, -1, np.int32)
    here = np.empty(size, np.float32)
    for token in range(len(rows)):
        here[:] = 0.0
        for row in rows[token]:
            if row >= 0:
                for unit in range(size):
                    here[unit] += weights[row, unit]
        for unit in range(size):
            tokens[unit] = token if here[unit] > strengths[unit] else tokens[unit]
            strengths[unit] = max(strengths[unit], here[unit])
    return strengths, tokens


@kernel
def pooled_detectors(
    first: Ints, views: Ints, posteriors: Doubles, templates: Ints, table: Ints, weights: Numbers
) -> Doubles:
    """The detectors' expected strengths, and then a 1 for the labels' biases."""
    pooled = np.zeros(weights.shape[1] + 1)
    pooled[-1] = 1.0
    for hypothesis in range(len(posteriors)):
        rows = token_keys(templates, views[first[hypothesis] : first[hypothesis + 1]], 0)
        look_up(table, rows.reshape(-1))
        for unit, strength in enumerate(detect(rows, weights)[0]):
            pooled[unit] += posteriors[hypothesis] * strength
    return pooled


def softmax(logits: Doubles) -> Doubles:
    odds: Doubles = np.exp(logits - logits.max())
    odds /= odds.sum()
    return odds

"""Surface and action: maximum-entropy classifiers over a sentence's features."""

import numpy as np

from ...pipeline.compiled import Doubles, Ints, Numbers, vector_kernel
from .features import look_up, sentence_keys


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


def softmax(logits: Doubles) -> Doubles:
    odds: Doubles = np.exp(logits - logits.max())
    odds /= odds.sum()
    return odds

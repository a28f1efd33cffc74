"""Adding a user's sentences to a domain's."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from ..examples import Example

_OFF_TOPIC = "other"
_ALIKE = 0.1  # cosine with a new action's mean sentence
# Beside a domain's thousands of sentences, a user's few are repeated up to about this many.
_HEARD, _MOST_REPEATS = 300, 8


def merged(ours: Sequence[Example], theirs: Sequence[Example]) -> list[Example]:
    """Both, less our off-topic sentences that are now on topic and would outvote a new action."""
    repeats = min(max(_HEARD // len(theirs), 1), _MOST_REPEATS)
    now_on_topic = _like_a_new_action(ours, theirs)
    return [*(each for each in ours if each not in now_on_topic), *list(theirs) * repeats]


def _like_a_new_action(ours: Sequence[Example], theirs: Sequence[Example]) -> set[Example]:
    off_topic = [each for each in ours if each.action == _OFF_TOPIC]
    new_actions = {each.action for each in theirs} - {each.action for each in ours}
    if not off_topic or not new_actions:
        return set()
    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    rows = vectorizer.fit_transform([each.text for each in off_topic])
    alike = np.zeros(len(off_topic), bool)
    for action in new_actions:
        texts = [each.text for each in theirs if each.action == action]
        mean = np.asarray(vectorizer.transform(texts).sum(axis=0)).ravel()
        alike |= rows @ mean > _ALIKE * np.linalg.norm(mean)
    return {each for each, found in zip(off_topic, alike, strict=True) if found}

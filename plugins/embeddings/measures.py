"""The usual tests of vectors, each with how much of the test they cover."""

import math
from typing import NamedTuple

import numpy as np

from ...pipeline.protocols import Vectors
from .algebra import Matrix, products, unit_rows
from .bilingual import BilingualVectors, Retrieval
from .vectors import WordVectors


class Score(NamedTuple):
    """A measure over the items that the vocabulary covers, and over all. NaN if undefined."""

    on_covered: float
    on_all: float
    covered: int
    total: int


def similarity(vectors: Vectors, ratings: list[tuple[str, str, float]]) -> Score:
    """Spearman's correlation of cosines with ratings. A word without a vector has cosine 0."""
    ones, others, scores = zip(*ratings, strict=True)
    left, right = unit_rows(vectors.lookup(ones)), unit_rows(vectors.lookup(others))
    cosines, gold = (left * right).sum(axis=1), np.array(scores, np.float32)
    covered = left.any(axis=1) & right.any(axis=1)
    on_covered = _spearman(cosines[covered], gold[covered])
    return Score(on_covered, _spearman(cosines, gold), int(covered.sum()), len(ratings))


def _spearman(one: Matrix, other: Matrix) -> float:
    from scipy.stats import spearmanr  # slow to import, and --help comes here

    varied = len(set(one)) > 1 and len(set(other)) > 1
    return float(spearmanr(one, other).statistic) if varied else math.nan


def analogies(vectors: WordVectors, questions: list[list[str]]) -> Score:
    """How often b - a + c is nearest to d, of the whole vocabulary but a, b and c.

    A question is covered if its four words are in the vocabulary, and counts as wrong otherwise.
    """
    found = [[vectors.row(word) for word in question] for question in questions]
    rows = np.array([each for each in found if None not in each], np.int64).reshape(-1, 4)
    unit = vectors.unit_matrix
    right = 0
    for block, scores in products(unit[rows[:, 1]] - unit[rows[:, 0]] + unit[rows[:, 2]], unit):
        np.put_along_axis(scores, rows[block, :3], -np.inf, axis=1)
        right += int((scores.argmax(axis=1) == rows[block, 3]).sum())
    return _accuracy(right, len(rows), len(questions))


def translation(
    vectors: BilingualVectors, dictionary: dict[str, set[str]], retrieval: Retrieval = "informed"
) -> dict[int, Score]:
    """Top-1 and top-5 accuracy. A word is covered if it and a translation are in the vocabulary."""
    words = [
        word
        for word, translations in dictionary.items()
        if vectors.source.count(word) and any(map(vectors.target.count, translations))
    ]
    hits = [
        [match.lower() in dictionary[word] for match, _ in matches]
        for word, matches in zip(words, vectors.translate(words, 5, retrieval), strict=True)
    ]
    return {
        top: _accuracy(sum(any(each[:top]) for each in hits), len(words), len(dictionary))
        for top in (1, 5)
    }


def _accuracy(right: int, covered: int, total: int) -> Score:
    return Score(right / covered if covered else math.nan, right / total, covered, total)

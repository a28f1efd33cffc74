"""What is done to skip-gram's weights after training, beyond the paper.

The mean is removed and the strongest directions are damped. Then the n-grams are fitted again, by
ridge regression, to predict a word's vector by themselves: in training they only ever had to
complete the word's own row.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

from .algebra import Matrix, Rows, unit_rows

_COMMON_WORDS = 5000  # the mean and the principal directions are theirs
_WHITENING = 0.15  # 0 leaves the spread along each direction, and 1 makes them all equal
_RIDGE = 0.3
_TRUSTED_COUNT = 30  # a rarer word has less say in the regression
_COMMON_AXIS = 0.6
NGRAM_POWER = 0.5


def spread(words: Matrix, dropped: int) -> Matrix:
    """Unit vectors along their principal directions, without the `dropped` strongest.

    The first column is left empty for `common_axis`, at the cost of the weakest direction.
    """
    vectors = unit_rows(words)
    vectors -= vectors[:_COMMON_WORDS].mean(axis=0)
    common = vectors[:_COMMON_WORDS].astype(np.float64)
    variances, directions = np.linalg.eigh(common.T @ common)
    scales = (np.maximum(variances, 0) + 1e-3 * variances.mean() + 1e-12) ** (-_WHITENING / 2)
    scales[0] = 0
    scales[len(scales) - dropped :] = 0
    return unit_rows(vectors @ (directions * scales).astype(np.float32))


def common_axis(dimensions: int) -> Matrix:
    """What every word is given of one more direction.

    It changes no ranking among words of the vocabulary. But the regression predicts a short
    vector for a word whose spelling says little, and such a word is then moderately like every
    other, where otherwise it would point at random.
    """
    axis = np.zeros(dimensions, np.float32)
    axis[0] = _COMMON_AXIS
    return axis


def refit_ngrams(vectors: Matrix, counts: Rows, ngram_rows: Sequence[Sequence[int]]) -> Matrix:
    """The n-grams' vectors that best add up to the words'."""
    sizes = np.array([len(rows) for rows in ngram_rows])
    values = np.repeat(np.maximum(sizes, 1) ** -NGRAM_POWER, sizes).astype(np.float32)
    columns = np.array([row for rows in ngram_rows for row in rows])
    design = sparse.csr_matrix((values, columns, np.append(0, sizes.cumsum())))
    ridge = Ridge(_RIDGE, fit_intercept=False, solver="lsqr", tol=1e-3)
    ridge.fit(design, vectors, sample_weight=np.minimum(counts / _TRUSTED_COUNT, 1))
    return np.asarray(ridge.coef_.T, np.float32)

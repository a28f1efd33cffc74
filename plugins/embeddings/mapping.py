"""Carrying larger monolingual vectors into a shared space, by a seed lexicon (Lee et al., 2017)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ...pipeline.errors import InputError
from .algebra import Matrix, centred, unit_rows
from .bilingual import BilingualVectors
from .parallel import Pair
from .vectors import WordVectors

Mapping = Literal["ridge", "single", "orthogonal"]

_MIN_SEEDS = 10


def seed_lexicon(vectors: BilingualVectors) -> list[Pair]:
    """The words that are each other's best translation, commonest first."""
    forward, backward = _best(vectors), _best(vectors.reversed())
    return [(word, best) for word, best in forward.items() if backward.get(best) == word]


def _best(vectors: BilingualVectors) -> dict[str, str]:
    words = vectors.source.words
    found = zip(words, vectors.translate(words, count=1), strict=True)
    return {word: matches[0][0] for word, matches in found if matches}


def extend(
    shared: BilingualVectors,
    source: WordVectors | None,
    target: WordVectors | None,
    seeds: Sequence[Pair],
    mapping: Mapping = "ridge",
    penalty: float = 1.0,
) -> BilingualVectors:
    """Bring the vocabularies of `source` and `target` into one space.

    `ridge` maps each language into `shared`, and a language without vectors stays as it is there.
    `single` (by ridge regression) and `orthogonal` map the source into the target's own space.
    """
    if mapping == "ridge":
        source_seeds, target_seeds = [each for each, _ in seeds], [each for _, each in seeds]
        return BilingualVectors(
            _into(shared.source, source, source_seeds, penalty) if source else shared.source,
            _into(shared.target, target, target_seeds, penalty) if target else shared.target,
        )
    source, target = _centred(source or shared.source), _centred(target or shared.target)
    inputs, outputs = _seed_rows(source, target, seeds)
    weights = _ridge(inputs, outputs, penalty) if mapping == "single" else _rotate(inputs, outputs)
    mapped = WordVectors(source.words, unit_rows(source.matrix @ weights), source.counts)
    return BilingualVectors(mapped, target)


def _centred(vectors: WordVectors) -> WordVectors:
    return WordVectors(vectors.words, centred(vectors.matrix), vectors.counts)


def _into(shared: WordVectors, own: WordVectors, seeds: list[str], penalty: float) -> WordVectors:
    """Every word of both. The mapped vector weighs as much as one occurrence in the pairs."""
    own = _centred(own)
    inputs, outputs = _seed_rows(own, shared, [(word, word) for word in seeds])
    mapped = unit_rows(own.matrix @ _ridge(inputs, outputs, penalty))
    counts = dict(zip(own.words, own.counts.tolist(), strict=True))
    counts |= {word: max(shared.count(word), own.count(word)) for word in shared.words}
    words = sorted(counts, key=lambda word: -counts[word])
    position = {word: at for at, word in enumerate(words)}
    matrix = np.zeros((len(words), shared.dimensions), np.float32)
    matrix[[position[word] for word in own.words]] = mapped
    matrix[[position[word] for word in shared.words]] += shared.counts[:, None] * shared.matrix
    return WordVectors(words, unit_rows(matrix), np.array([counts[word] for word in words]))


def _seed_rows(
    inputs: WordVectors, outputs: WordVectors, seeds: Sequence[Pair]
) -> tuple[Matrix, Matrix]:
    rows = [(inputs.row(one), outputs.row(other)) for one, other in seeds]
    known = np.array([pair for pair in rows if None not in pair])
    if len(known) < _MIN_SEEDS:
        raise InputError(
            f"only {len(known)} of the {len(seeds)} seed pairs have monolingual vectors, and "
            f"{_MIN_SEEDS} are needed: are --source-vectors and --target-vectors swapped?"
        )
    return inputs.matrix[known[:, 0]], outputs.matrix[known[:, 1]]


def _ridge(inputs: Matrix, outputs: Matrix, penalty: float) -> Matrix:
    from sklearn.linear_model import ridge_regression  # slow to import, and --help comes here

    weights = ridge_regression(inputs, outputs, penalty)
    return np.asarray(weights, np.float32).reshape(outputs.shape[1], -1).T


def _rotate(inputs: Matrix, outputs: Matrix) -> Matrix:
    """The orthogonal Procrustes solution, also between spaces of different sizes."""
    left, _, right = np.linalg.svd(inputs.T @ outputs, full_matrices=False)
    return np.asarray(left @ right, np.float32)

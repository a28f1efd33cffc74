"""A development set's likely texts, on which weights can be tried in a millisecond."""

from collections.abc import Iterable, Sequence

import numpy as np

from ...pipeline.compiled import Doubles
from ...pipeline.search import k_best
from ...pipeline.wer import edit_count
from .rescorer import Scored
from .settings import Settings

_PATHS_A_ROUND = 30
_TERMS = 6


class Candidates:
    """For each utterance, paths with their word errors and the terms of their cost."""

    def __init__(self, references: Sequence[str]) -> None:
        self._references = references
        self._words = max(1, sum(len(reference.split()) for reference in references))
        self._paths: list[dict[str, list[float]]] = [{} for _ in references]
        self._rows = np.zeros((0, _TERMS + 1))
        self._starts = np.zeros(0, np.int64)

    def add(self, lattices: Iterable[Scored], settings: Settings) -> list[str]:
        """Take in each lattice's best paths under these settings, and give the best texts."""
        best = []
        for scored, reference, known in zip(lattices, self._references, self._paths, strict=True):
            lattice = scored.lattice
            paths = k_best(scored.reweighted(settings), _PATHS_A_ROUND)
            terms = np.c_[
                lattice.graph,
                lattice.acoustic,
                scored.old,
                scored.quick,
                scored.recurrent,
                scored.words,
            ]
            for number, text in enumerate(paths.texts):
                sums = terms[paths.arcs_of(number)].sum(axis=0)
                known.setdefault(text, [*sums, edit_count(reference, text)])
            best.append(paths.texts[0])
        self._rows = np.array([row for known in self._paths for row in known.values()])
        self._starts = np.cumsum([0, *map(len, self._paths[:-1])])
        return best

    def error_rate(self, settings: Settings) -> float:
        """The WER of the candidates that these settings prefer. They must name a scale."""
        costs = self._rows[:, :_TERMS] @ _coefficients(settings)
        sizes = np.diff(self._starts, append=len(costs))
        winners = np.flatnonzero(
            costs <= np.repeat(np.minimum.reduceat(costs, self._starts), sizes)
        )
        first_winners = winners[np.searchsorted(winners, self._starts)]
        return float(100 * self._rows[first_winners, _TERMS].sum() / self._words)


def _coefficients(settings: Settings) -> Doubles:
    return np.array([1.0, settings.acoustic_scale, *settings.coefficients])

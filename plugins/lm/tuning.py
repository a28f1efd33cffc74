"""Finding the weights with the lowest word error rate on a development set."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import numpy as np

from ...pipeline.compiled import Doubles
from ...pipeline.lattice import Lattice
from ...pipeline.progress import progress
from ...pipeline.search import best_text
from ...pipeline.wer import count_errors
from .candidates import Candidates
from .rescorer import Rescorer
from .settings import Settings

_ROUNDS = 3
_SCALE_FACTORS = 2.0 ** (np.arange(-8, 9) / 4)
# Recognisers' scores come on any scale, so the LM's weight is sought over six decades.
_LM_WEIGHTS = np.geomspace(1e-4, 100, 37)
_GENERATIONS, _POPULATION, _ELITE = 8, 200, 30
# A point is: log acoustic scale, log LM weight, old weight / LM weight, share, penalty / LM weight.
_SPREAD = np.array([0.3, 0.4, 0.25, 0.25, 1.5])


class Trial(NamedTuple):
    settings: Settings
    texts: list[str]
    error_rate: float


class Tuned(NamedTuple):
    first_pass: Trial
    best_first_pass: Trial  # at its best acoustic scale
    untuned: Trial
    best: Trial
    candidates: Candidates


def tune(
    rescorer: Rescorer, lattices: Sequence[Lattice], references: Sequence[str], start: Settings
) -> Tuned:
    """Rescore, fit the weights to the candidates so far, and repeat.

    The winner is a trial that was really run. The first pass is among those, so it is never better.
    """

    def trial(settings: Settings, texts: list[str]) -> Trial:
        return Trial(settings, texts, count_errors(references, texts).rate)

    def first_pass(scale: float | None) -> Trial:
        scaled = (replace(each, acoustic_scale=scale or each.acoustic_scale) for each in lattices)
        unweighted = replace(
            start, acoustic_scale=scale, lm_weight=0.0, old_weight=0.0, word_penalty=0.0
        )
        return trial(unweighted, [best_text(lattice) for lattice in scaled])

    def rescored(settings: Settings) -> Trial:
        scored = progress(rescorer.score(lattices, settings), "rescoring", len(lattices))
        return trial(settings, candidates.add(scored, settings))

    scales = [lattice.acoustic_scale for lattice in lattices if lattice.acoustic.any()]
    scale = (start.acoustic_scale or median(scales)) if scales else 1.0
    as_given = first_pass(start.acoustic_scale)
    rescaled = [first_pass(_rounded(scale * factor)) for factor in _SCALE_FACTORS if scales]
    best_first_pass = min([as_given, *rescaled], key=lambda each: each.error_rate)

    candidates = Candidates(references)
    trials = [rescored(start)]
    if best_first_pass is not as_given:
        trials.append(
            rescored(replace(start, acoustic_scale=best_first_pass.settings.acoustic_scale))
        )
    rescored(best_first_pass.settings)  # so that small LM weights have their candidates too
    free = np.array(
        [bool(scales), True, bool(scales) or rescorer.has_old_lm, rescorer.is_cascade, True]
    )
    search = _Search(candidates, start, free, rescorer.has_old_lm)
    point = search.first_point(scale)
    for number in range(_ROUNDS):
        point = search.improved(point, np.random.default_rng(number))
        settings = search.settings_at(point)
        trials.append(rescored(settings if scales else replace(settings, acoustic_scale=None)))
    best = min([*trials[::-1], best_first_pass], key=lambda each: each.error_rate)
    return Tuned(as_given, best_first_pass, trials[0], best, candidates)


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")


class _Search(NamedTuple):
    """The cross-entropy method: the mean of good points lands in a basin, and not in a crack."""

    candidates: Candidates
    start: Settings
    free: Doubles
    has_old_lm: bool

    def settings_at(self, point: Doubles) -> Settings:
        scale, weight = np.exp(np.clip(point[:2], -12, 12))
        old_weight = max(point[2], 0) * weight
        return replace(
            self.start,
            acoustic_scale=_rounded(scale),
            lm_weight=_rounded(weight),
            old_weight=_rounded(old_weight if self.has_old_lm else min(old_weight, 1)),
            recurrent_share=_rounded(np.clip(point[3], 0, 1)),
            word_penalty=_rounded(point[4] * weight),
        )

    def error_rate(self, point: Doubles) -> float:
        return self.candidates.error_rate(self.settings_at(point))

    def first_point(self, scale: float) -> Doubles:
        share = self.start.recurrent_share
        points = [np.array([np.log(scale), np.log(w), self.free[2], share, 0]) for w in _LM_WEIGHTS]
        return min(points, key=self.error_rate)

    def improved(self, point: Doubles, random: np.random.Generator) -> Doubles:
        spread = _SPREAD * self.free
        for _ in range(_GENERATIONS):
            points = point + spread * random.standard_normal((_POPULATION, len(point)))
            elite = points[np.argsort([self.error_rate(each) for each in points])[:_ELITE]]
            point, spread = elite.mean(axis=0), (spread + elite.std(axis=0)) / 2
        return point

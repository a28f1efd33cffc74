"""Rescoring lattices: a quick model over the whole lattice, then an LSTM over the survivors.

A model that cannot be run unit by unit scores the texts of the best paths instead.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import attrgetter
from weakref import WeakKeyDictionary

import numpy as np

from ...pipeline.compiled import Doubles, kernel
from ...pipeline.errors import ModelError
from ...pipeline.lattice import Lattice
from ...pipeline.protocols import LanguageModel, Normalizer
from ...pipeline.search import Paths, k_best, prune
from ...pipeline.symbols import Symbols
from ...pipeline.utterance import Utterance
from .expansion import Arcs, Expansion, Limits, Models, Tree, Weights, expand, token_tree
from .loading import opened
from .model import NO_QUICK_MODEL, TokenModel
from .ngram import NO_NGRAMS
from .settings import Settings
from .spelling import Spelling, no_spelling, spell, spell_first_pass
from .written import WrittenUnits, spoken_form

# A list's paths never meet, so one history a state is exact, and there is nothing to prune.
_WHOLE_LIST = Limits(np.inf, 1, 1)
_UNWEIGHTED = Weights(0.0, 0.0, 0.0)
# Where one score holds everything, the old model's part is taken to be this much for each word.
# With nothing subtracted, the new model would favour whichever text is shortest.
_ASSUMED_WORD_COST = 2.5
_ARCS_AT_ONCE = 30_000  # bounds the memory of the LSTM's batch


@dataclass(slots=True)
class Scored:
    """A lattice with its first-pass costs, and for each arc the terms that the weights multiply."""

    lattice: Lattice
    old: Doubles
    quick: Doubles
    recurrent: Doubles
    words: Doubles

    def reweighted(self, settings: Settings) -> Lattice:
        terms = self.old, self.quick, self.recurrent, self.words
        return replace(
            self.lattice, graph=_weighted(self.lattice.graph, terms, settings.coefficients)
        )


@dataclass(frozen=True)
class _Units:
    """One symbol table, as the models see it."""

    new: Spelling | None
    old: Spelling
    none: Spelling
    written: WrittenUnits


class Rescorer:
    """Threads can share one. `old_lm` is the recogniser's own n-gram model."""

    def __init__(
        self,
        lm: LanguageModel,
        old_lm: LanguageModel | None = None,
        normalizer: Normalizer | None = None,
    ) -> None:
        self.lm, self.normalizer = opened(lm), normalizer
        self._model = self.lm if isinstance(self.lm, TokenModel) else None
        self._old = None
        if old_lm is not None:
            old = opened(old_lm)
            if not isinstance(old, TokenModel) or old.networks:
                raise ModelError("--old-lm must be the recogniser's n-gram model, as an ARPA file")
            self._old = old
        self._old_ngrams = self._old.quick.ngrams if self._old else NO_NGRAMS
        self._units: WeakKeyDictionary[Symbols, _Units] = WeakKeyDictionary()

    @property
    def is_cascade(self) -> bool:
        return self._model is not None and len(self._model.networks) > 1

    @property
    def has_old_lm(self) -> bool:
        return self._old is not None

    def rescore_utterances(self, utterances: Sequence[Utterance], settings: Settings) -> None:
        for scale_is_given, some in groupby(utterances, attrgetter("scale_is_given")):
            group = list(some)
            chosen = replace(settings, acoustic_scale=None) if scale_is_given else settings
            rescored = self.rescore([utterance.lattice for utterance in group], chosen)
            for utterance, lattice in zip(group, rescored, strict=True):
                utterance.lattice = lattice

    def rescore(self, lattices: Sequence[Lattice], settings: Settings) -> list[Lattice]:
        """Only graph costs change. The paths kept keep their acoustic costs and alignments."""
        return [scored.reweighted(settings) for scored in self.score(lattices, settings)]

    def score(self, lattices: Sequence[Lattice], settings: Settings) -> Iterator[Scored]:
        """The settings guide the pruning; any weights can be applied to the result."""
        for batch in _batches(lattices):
            steps = [self._first_step(lattice, settings) for lattice in batch]
            self._run_recurrent(
                [(scored, rest) for scored, rest in steps if isinstance(rest, Tree)]
            )
            self._score_texts([(scored, rest) for scored, rest in steps if isinstance(rest, list)])
            yield from (scored for scored, _ in steps)

    def _first_step(
        self, lattice: Lattice, settings: Settings
    ) -> tuple[Scored, Tree | list[str] | None]:
        """Also gives what is left to score: tokens for the LSTM, or a text for each path."""
        if settings.acoustic_scale is not None:
            lattice = replace(lattice, acoustic_scale=settings.acoustic_scale)
        if not lattice.arcs:
            return Scored(lattice, *np.zeros((4, 0))), None
        units, is_list = self._units_of(lattice.symbols), _is_list(lattice)
        if lattice.arcs > settings.max_arcs and not is_list:
            lattice = prune(lattice, max_arcs=settings.max_arcs)
        if self._model is None or units.new is None or units.written.occur_in(lattice.label):
            return self._as_texts(
                lattice, units, int(lattice.first_arc[1]) if is_list else settings.paths
            )

        model = self._model
        limits = Limits(settings.beam, settings.histories, settings.merge_after)
        limits = _WHOLE_LIST if is_list else limits
        # With no quick model to stand in for the LSTM, the first pass chooses the survivors.
        weights = Weights(settings.lm_weight, settings.subtracted, settings.word_penalty)
        weights = weights if model.has_quick_part else _UNWEIGHTED
        two_steps = (settings.recurrent_share or not model.has_quick_part) and model.recurrent
        breadth = settings.breadth if two_steps and not is_list else np.inf
        models = Models(model.quick, units.new, self._old_ngrams, units.old)
        arcs = expand(self._arcs(lattice, units.new), models, weights, limits, breadth)
        scored = _scored(lattice, arcs, units.new)
        if not two_steps:
            return scored, None
        tree = token_tree(arcs, scored.lattice.label, units.new)
        if len(tree.tokens) > settings.max_arcs and model.has_quick_part:
            return scored, None
        scored.recurrent = units.new.unknown_costs[scored.lattice.label]
        return scored, tree

    def _as_texts(self, lattice: Lattice, units: _Units, count: int) -> tuple[Scored, list[str]]:
        paths = k_best(lattice, count)
        listed = _as_list(lattice, paths)
        models = Models(NO_QUICK_MODEL, units.none, self._old_ngrams, units.old)
        arcs = expand(self._arcs(listed, units.none), models, _UNWEIGHTED, _WHOLE_LIST, np.inf)
        texts = [spoken_form(text, self.normalizer) for text in paths.texts]
        return _scored(listed, arcs, units.none), texts

    def _arcs(self, lattice: Lattice, spelling: Spelling) -> Arcs:
        graph = lattice.graph
        if self._old is None and not lattice.acoustic.any():
            graph = _ASSUMED_WORD_COST * spelling.words[lattice.label]
        return Arcs(lattice.first_arc, lattice.target, lattice.label, lattice.costs, graph)

    def _run_recurrent(self, waiting: Sequence[tuple[Scored, Tree]]) -> None:
        if not waiting or not self._model:
            return
        trees = [tree for _, tree in waiting]
        starts = np.cumsum([0, *(len(tree.tokens) for tree in trees)], dtype=np.int32)
        previous = np.concatenate([tree.previous for tree in trees])
        previous += (previous >= 0) * np.repeat(starts[:-1], np.diff(starts))
        costs = self._model.recurrent_costs(previous, np.concatenate([t.tokens for t in trees]))
        for (scored, tree), (first, last) in zip(waiting, pairwise(starts.tolist()), strict=True):
            scored.recurrent += np.bincount(tree.arcs, costs[first:last], scored.lattice.arcs)
            if not self._model.has_quick_part:
                scored.quick = scored.recurrent

    def _score_texts(self, waiting: Sequence[tuple[Scored, list[str]]]) -> None:
        texts = [text for _, some in waiting for text in some]
        if not texts:
            return
        costs = self._model.sentence_costs(texts) if self._model else -self.lm.score(texts)[None]
        for scored, some in waiting:
            # A list's first arcs are the first arcs of its paths, in order.
            scored.recurrent = np.zeros_like(scored.quick)
            scored.quick[: len(some)], scored.recurrent[: len(some)] = costs[[0, -1], : len(some)]
            costs = costs[:, len(some) :]

    def _units_of(self, symbols: Symbols) -> _Units:
        if symbols not in self._units:
            none = no_spelling(symbols)
            new = spell(symbols, self._model.vocabulary) if self._model else None
            old = spell_first_pass(symbols, self._old.vocabulary) if self._old else none
            self._units[symbols] = _Units(new, old, none, WrittenUnits(symbols, self.normalizer))
        return self._units[symbols]


@kernel
def _weighted(graph: Doubles, terms: tuple[Doubles, ...], weights: tuple[float, ...]) -> Doubles:
    total = graph.copy()
    for term in range(len(terms)):
        for arc in range(len(total)):
            total[arc] += weights[term] * terms[term][arc]
    return total


def _batches(lattices: Sequence[Lattice]) -> Iterator[Sequence[Lattice]]:
    first = arcs = 0
    for last, lattice in enumerate(lattices, 1):
        arcs += lattice.arcs
        if arcs >= _ARCS_AT_ONCE or last == len(lattices):
            yield lattices[first:last]
            first, arcs = last, 0


def _is_list(lattice: Lattice) -> bool:
    """Whether the paths part only at the start, as an n-best list's do."""
    return bool(lattice.arcs - lattice.first_arc[1] == lattice.states - 2)


def _as_list(lattice: Lattice, paths: Paths) -> Lattice:
    """The paths side by side, sharing only the first and the last state."""
    is_first = np.zeros(len(paths.arcs) + 1, np.bool_)
    is_first[paths.starts] = True
    inner = np.flatnonzero(~is_first)
    target = np.where(is_first, len(inner) + 1, np.cumsum(~is_first))[1:].astype(np.int32)
    order = np.r_[paths.starts[:-1], inner]
    first_arc = np.r_[0, len(paths.texts) : len(order) + 1, len(order)].astype(np.int32)
    return lattice.rewired(first_arc, target[order], paths.arcs[order])


def _scored(lattice: Lattice, arcs: Expansion, spelling: Spelling) -> Scored:
    expanded = lattice.rewired(arcs.first_arc, arcs.target, arcs.origin)
    return Scored(expanded, arcs.old, arcs.quick, arcs.quick, spelling.words[expanded.label])

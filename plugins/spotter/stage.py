"""The stage that fills the frame."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from ...pipeline.compiled import Doubles
from ...pipeline.errors import ConfigError
from ...pipeline.frame import Alternative, Component, Frame, Label
from ...pipeline.protocols import Annotator, Normalizer, Phonemizer, Vectors
from ...pipeline.stage import Stage
from ...pipeline.utterance import Proposal, Utterance
from .classifier import pooled_detectors, pooled_logits, softmax
from .features import build_table, compile_templates
from .model import SpotterModel
from .pooling import Candidate, Choice, Weights, choose, namesakes
from .spans import likely_spans
from .vector_layers import annotators
from .views import Sheet, Viewer, hashed

_RIVAL_ACTION = 0.12  # a second action this likely has a say in the components
_MAX_ALTERNATIVES = 4
_MIN_ALTERNATIVE = 0.005


class Spot(Stage):
    """Find surface, action and components with the spotter in the folder `model`.

    `canonical` names, for a slot, the kind of form that the normalizer should add to it.
    `span_temperature` divides the components' scores, which calibrates their confidences.
    """

    needs = frozenset({"tokens"})
    uses = frozenset({"proposals"})
    gives = frozenset({"frame"})

    def __init__(
        self,
        model: Path,
        normalizer: Normalizer | None = None,
        phonemizer: Phonemizer | None = None,
        syntax: Annotator | None = None,
        vectors: Vectors | None = None,
        canonical: Mapping[str, str] | None = None,
        span_temperature: Annotated[float, msgspec.Meta(gt=0)] = 1.25,
        weights: Weights = Weights(),  # noqa: B008 (it is frozen)
    ) -> None:
        self.model = trained = SpotterModel.load(model)
        self.schema = schema = trained.schema
        self.normalizer = normalizer
        self.canonical = canonical or {}
        self.weights = weights
        extra = annotators(syntax, vectors) if schema.layers else []
        self.viewer = Viewer(schema.sounds(phonemizer), schema.classes, schema.longest, extra)
        if missing := [layer for layer in schema.layers if layer not in self.viewer.names]:
            raise ConfigError(f"spot: {model} needs the part that gives {', '.join(missing)}")
        views, templates = self.viewer.names, schema.templates
        self._sentence_model = (
            compile_templates(templates.sentence, views),
            build_table(trained.sentence_keys),
            trained.sentence_weights,
        )
        self._detectors = (
            compile_templates(templates.window, views),
            build_table(trained.window_keys),
            trained.window_weights,
        )
        self._detector_outputs = trained.detector_outputs.astype(np.float64)
        self._span_model = (
            compile_templates(templates.token, views),
            build_table(trained.token_keys),
            compile_templates(templates.span, views),
            build_table(trained.span_keys),
            trained.token_weights,
            trained.span_weights,
            np.exp(trained.transitions / span_temperature),
            float(trained.span_step[0]) / span_temperature,
        )
        self._action_hashes = np.array([hashed(action) for action in schema.actions], np.int32)
        self._class_odds: list[list[float]] = trained.class_odds.tolist()

    def process(self, utterance: Utterance) -> None:
        tokens = utterance.tokens
        assert tokens is not None
        if tokens.unit != self.schema.unit:
            raise ConfigError(f"tokenize: the spotter was trained with `unit: {self.schema.unit}`")
        if tokens.first[1] == 0:
            return
        sheet, exact = self.viewer.sheet(utterance)
        posteriors = np.array([hypothesis.posterior for hypothesis in utterance.hypotheses])
        heard = sheet.first, sheet.views, posteriors
        logits = pooled_logits(*heard, *self._sentence_model) * self.model.sentence_steps
        logits += pooled_detectors(*heard, *self._detectors) @ self._detector_outputs
        surfaces = len(self.schema.surfaces)
        actions = softmax(logits[surfaces:])
        candidates = self._candidates(sheet, posteriors, actions)
        shown, choices = choose(utterance, candidates, exact, self._odds_for, self.weights)
        utterance.frame = Frame(
            utterance.id,
            utterance.final,
            utterance.hypotheses[shown].text,
            _label(self.schema.surfaces, softmax(logits[:surfaces])) if surfaces else None,
            _label(self.schema.actions, actions),
            [self._component(utterance, shown, choice) for choice in choices],
        )

    def _candidates(self, sheet: Sheet, posteriors: Doubles, actions: Doubles) -> list[Candidate]:
        likely = np.argsort(-actions)[:2]
        if actions[likely[-1]] < _RIVAL_ACTION:
            likely = likely[:1]
        shares = actions[likely] / actions[likely].sum()
        hashes = self._action_hashes[likely]
        first, views, match_at, matches = sheet
        return likely_spans(
            first, views, match_at, matches, posteriors, hashes, shares, *self._span_model
        )

    def _odds_for(self, slot: int, proposal: Proposal) -> float:
        return self._class_odds[slot][self.viewer.class_of(proposal.place.kind)]

    def _is_plain_value(self, proposal: Proposal) -> bool:
        """A row that only says "this can fill that slot" adds nothing to words heard rightly."""
        place = proposal.place
        bare = proposal.name == place.name and place.lat is None and not place.extra
        return bare and place.kind in self.schema.slots

    def _component(self, utterance: Utterance, shown: int, choice: Choice) -> Component:
        tokens = utterance.tokens
        assert tokens is not None
        start, end = utterance.offsets(shown, choice.first, choice.end)
        heard = utterance.hypotheses[shown].text[start:end]
        letters = tokens.spell(choice.first, choice.end)
        rivals = [*choice.readings[1:], *namesakes(utterance, shown, choice)]
        rivals.sort(key=lambda reading: -reading.confidence)
        best, *others = [
            Alternative(proposal.name, round(confidence, 4), proposal.place)
            if proposal and not (proposal.letters == letters and self._is_plain_value(proposal))
            else Alternative(heard, round(confidence, 4))
            for confidence, _, proposal in [choice.readings[0], *rivals[:_MAX_ALTERNATIVES]]
        ]
        slot = self.schema.slots[choice.slot]
        normalized = None
        if self.normalizer and slot in self.canonical and not best.place:
            normalized = self.normalizer.canonical(heard, self.canonical[slot])
        others = [other for other in others if other.confidence >= _MIN_ALTERNATIVE]
        return Component(
            slot, best.value, heard, start, end, best.confidence, normalized, best.place, others
        )


def _label(names: list[str], probabilities: Doubles) -> Label:
    best = int(probabilities.argmax())
    return Label(names[best], round(float(probabilities[best]), 4))

"""From labelled sentences to a spotter."""

from collections.abc import Collection, Sequence
from random import Random

import numpy as np
from msgspec.structs import astuple
from numpy.typing import NDArray

from ....pipeline.compiled import Floats, Ints
from ....pipeline.config import Config
from ....pipeline.errors import InputError
from ....pipeline.frame import Place
from ....pipeline.progress import progress
from ....pipeline.tokens import letters_of
from ..examples import Example, Span
from ..features import compile_templates
from ..model import Schema, SpotterModel
from ..vector_layers import annotators
from ..views import OTHER_CLASS, Sheet, Viewer, hashed
from .corruption import sound_classes
from .fit_labels import fit_labels
from .fit_linear import Task
from .fit_spans import Gold, fit_spans
from .recipe import Recipe
from .rehearsal import Rehearsal, Rehearser
from .templates import default_templates

_LONGEST = {"word": (6, 16), "character": (16, 32)}  # bounds on a span's tokens
_SENTENCES = 30_000  # that variants should bring a small corpus up to
_MOST_VARIANTS = 20
_AMPLE_EXAMPLES = 8_000
_UPDATES = 150_000  # of the component model, unless that needs too many epochs


def train_spotter(
    examples: Sequence[Example],
    config: Config,
    recipe: Recipe,
    places: Sequence[Place] = (),
    unique: Collection[str] = (),
) -> SpotterModel:
    """`places` give values to substitute; for `unique`, see `Rehearser.rehearse`."""
    rehearser = Rehearser(config, examples, places, recipe)
    parts = rehearser.pipeline.optional_part
    extra = annotators(parts("syntax"), parts("vectors"))
    schema = _schema(examples, rehearser, [layer for each in extra for layer in each.layers])
    viewer = Viewer(schema.sounds(rehearser.phonemizer), schema.classes, schema.longest, extra)
    variants = recipe.variants
    if variants is None:
        variants = min(max(_SENTENCES // len(examples), 2), _MOST_VARIANTS)

    unique = {letters_of(rehearser.say(value)) for value in unique}
    lessons = _Lessons(schema, viewer)
    random = Random(recipe.seed)
    origin_of: dict[Example, int] = {}
    for example in progress(examples, "varying sentences"):
        origin = origin_of.setdefault(example, len(origin_of))
        for rehearsal in rehearser.rehearse(example, variants, unique, random):
            lessons.add(rehearsal, origin)
    if not lessons.sheets:
        raise InputError("no training sentence has a letter or a digit in it")
    sheet = Sheet.join(lessons.sheets)
    lessons.sheets.clear()

    sentence, token, span, window = (
        compile_templates(templates, viewer.names) for templates in astuple(schema.templates)
    )
    tasks = [
        Task(np.array(lessons.surfaces, np.int32), len(schema.surfaces)),
        Task(np.array(lessons.actions, np.int32), len(schema.actions)),
    ]
    # The more variants there are, the more rare features are accidents of one.
    min_count = min(2 + len(lessons.actions) // 20_000, 5)
    origins = np.array(lessons.origins, np.int32)
    labels = fit_labels(
        sheet, sentence, window, tasks, origins, min_count=min_count, seed=recipe.seed
    )
    spans = fit_spans(
        sheet,
        lessons.gold(),
        token,
        span,
        len(schema.slots),
        epochs=recipe.epochs or min(max(_UPDATES // len(lessons.actions), 3), 10),
        min_count=min_count,
        seed=recipe.seed,
    )
    sentence_steps = _step(labels.sentence_weights, axis=0)
    window_steps = _step(labels.window_weights, axis=0)
    span_step = np.maximum(_step(spans.token_weights), _step(spans.span_weights))
    caution = _caution(len(origin_of))
    return SpotterModel(
        schema,
        *_quantized(
            labels.sentence_keys, labels.sentence_weights, sentence_steps, recipe.max_features
        ),
        sentence_steps,
        *_quantized(labels.window_keys, labels.window_weights, window_steps, recipe.max_features),
        labels.detector_outputs * np.r_[window_steps, np.float32(1)][:, None],
        *_quantized(spans.token_keys, spans.token_weights, span_step, recipe.max_features),
        *_quantized(spans.span_keys, spans.span_weights, span_step, recipe.max_features),
        np.asarray(span_step / caution, np.float32),
        spans.transitions / caution,
        lessons.class_odds(),
    )


def _caution(examples: int) -> float:
    """What divides the components' scores: the smaller a corpus, the more it overrates itself."""
    return float(np.clip((_AMPLE_EXAMPLES / examples) ** 0.115, 1.0, 1.65))


def _schema(examples: Sequence[Example], rehearser: Rehearser, layers: list[str]) -> Schema:
    values = [value for example in examples for _, value in rehearser.spoken(example).values()]
    lengths = [len(rehearser.corrupter.pattern.findall(value)) for value in values]
    return Schema(
        unit=rehearser.unit,
        surfaces=sorted({example.surface for example in examples if example.surface}),
        actions=sorted({example.action for example in examples}),
        slots=sorted({span.slot for example in examples for span in example.spans}),
        classes=list(dict.fromkeys([OTHER_CLASS, *rehearser.recipe.terms])),
        sound_classes=sound_classes(rehearser.phonemizer),
        longest=int(np.clip(max(lengths, default=0), *_LONGEST[rehearser.unit])),
        layers=layers,
        templates=default_templates(rehearser.unit, layers, rehearser.recipe.without),
    )


class _Lessons:
    """Collects each rehearsal's sheet and right answers."""

    def __init__(self, schema: Schema, viewer: Viewer) -> None:
        self.schema = schema
        self.viewer = viewer
        self.sheets: list[Sheet] = []
        self.origins: list[int] = []
        self.surfaces: list[int] = []
        self.actions: list[int] = []
        self._spans: list[tuple[int, int, int]] = []
        self._first = [0]
        # How often each slot held a name of each class, or (last) no listed name.
        self._held = np.zeros((len(schema.slots), len(schema.classes) + 1))

    def add(self, rehearsal: Rehearsal, origin: int) -> None:
        self.origins.append(origin)
        example, utterance, spans = rehearsal
        (first, views, match_at, matches), _ = self.viewer.sheet(utterance)
        self.sheets.append(Sheet(first[:2], views[: first[1]], match_at[: first[1]], matches))
        self.surfaces.append(self.schema.surfaces.index(example.surface) if example.surface else -1)
        self.actions.append(self.schema.actions.index(example.action))
        for span in spans:
            if span.end - span.start <= self.schema.longest:
                slot = self.schema.slots.index(span.slot)
                self._spans.append((span.start, span.end - span.start - 1, slot))
                if len(utterance.hypotheses) == 1:
                    self._held[slot, self._class_at(rehearsal, span)] += 1
        self._first.append(len(self._spans))

    def _class_at(self, rehearsal: Rehearsal, span: Span) -> int:
        assert rehearsal.utterance.tokens is not None
        letters = rehearsal.utterance.tokens.spell(span.start, span.end)
        kinds = (
            each.place.kind for each in rehearsal.utterance.proposals if each.letters == letters
        )
        return next(map(self.viewer.class_of, kinds), -1)

    def gold(self) -> Gold:
        hashes = np.array([hashed(action) for action in self.schema.actions], np.int32)
        spans = np.array(self._spans, np.int32).reshape(-1, 3)
        return Gold(np.array(self._first, np.int32), spans, hashes[self.actions])

    def class_odds(self) -> Floats:
        listed = self._held[:, :-1] + 0.05
        # Users bring lists of their own, whose names are of the general class.
        listed[:, 0] = np.maximum(listed[:, 0], 0.02 * listed.sum(axis=1))
        return np.asarray(listed / (self._held[:, -1:] + 1), np.float32)


def _step(weights: Floats, axis: int | None = None) -> Floats:
    return np.atleast_1d(np.abs(weights).max(axis=axis, initial=1e-3) / np.float32(127))


def _quantized(
    keys: Ints, weights: Floats, step: Floats, most: int
) -> tuple[Ints, NDArray[np.int8]]:
    """The weightiest rows, in 8 bits."""
    rounded = np.rint(weights / step).astype(np.int8)
    size = np.square(weights).sum(axis=1)
    kept = np.sort(np.argsort(-size, kind="stable")[:most])
    kept = kept[rounded[kept].any(axis=1)]
    return keys[kept], rounded[kept]

"""Turns labelled sentences into what the spotter will meet: varied, misheard, with proposals."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from random import Random
from typing import NamedTuple

from ....pipeline.config import Config
from ....pipeline.frame import Place
from ....pipeline.lattice import Lattice
from ....pipeline.runner import Pipeline
from ....pipeline.speech import Spoken
from ....pipeline.tokens import Tokens, Unit, letters_of
from ....pipeline.utterance import Hypothesis, Utterance
from ..examples import Example, Span
from .corruption import Corrupter
from .recipe import Recipe
from .substitution import Substituter

_POSTERIORS = (0.5, 0.3, 0.2)  # of a misheard variant's hypotheses
_SHARED_ERRORS = 0.6  # the share of their errors that they all make
_FRAGILITY = {"character": 1.0, "word": 1.6}
_UNPUNCTUATED = 0.4  # how often a well-heard variant loses its case and punctuation


class Rehearsal(NamedTuple):
    example: Example  # the first hypothesis, with its labels
    utterance: Utterance
    spans: list[Span]  # in tokens


class Rehearser:
    """Runs the config's own stages, up to the spotter, over variants of the examples."""

    def __init__(
        self, config: Config, examples: Sequence[Example], places: Sequence[Place], recipe: Recipe
    ) -> None:
        self.recipe = recipe
        self.pipeline = Pipeline(config.before("spot").without("rescore"))
        self.stages = [
            stage
            for _, stage in self.pipeline.stages
            if stage.gives.isdisjoint({"lattice", "hypotheses", "spoken"})
        ]
        self.normalizer = self.pipeline.optional_part("normalizer")
        self.phonemizer = self.pipeline.optional_part("phonemizer")
        self.unit: Unit = (config.options("tokenize") or {}).get("unit", "word")
        self.substituter = Substituter(examples, places, recipe.groups, self.say)
        texts = [self.spoken(example).text for example in examples]
        self.corrupter = Corrupter([*texts, *(p.name for p in places)], self.unit, self.phonemizer)
        self._no_lattice = Lattice.from_texts([])

    def say(self, text: str) -> str:
        return str(self.normalizer.normalize(text).text) if self.normalizer else text

    def spoken(self, example: Example) -> Example:
        if self.normalizer is None:
            return example
        text, starts, _ = self.normalizer.normalize(example.text)
        spans = [
            Span(bisect_left(starts, start), bisect_left(starts, end), slot)
            for start, end, slot in example.spans
        ]
        return example._replace(text=text, spans=tuple(spans))

    def rehearse(
        self, example: Example, variants: int, unique: Collection[str], random: Random
    ) -> Iterator[Rehearsal]:
        """`unique` are values listed only for this one example's sake, and so always hidden."""
        recipe = self.recipe
        for variant in range(1 + variants):
            varied = variant and random.random() < recipe.substituted
            said = self.spoken(self.substituter.vary(example, random) if varied else example)
            heard = [said]
            if variant and random.random() < recipe.corrupted:
                rate = recipe.error_rate * _FRAGILITY[self.unit] * random.random()
                common = self.corrupter.spoil(said, rate * _SHARED_ERRORS, random)
                rate *= 1 - _SHARED_ERRORS
                heard = [self.corrupter.spoil(common, rate, random) for _ in _POSTERIORS]
            elif variant and random.random() < _UNPUNCTUATED:
                heard = [self.corrupter.spoil(said, 0.0, random)]
            utterance = self._run([each.text for each in heard])
            values = [letters_of(value) for _, value in said.values()]
            hidden = {v for v in values if v in unique or random.random() < recipe.unlisted}
            utterance.proposals = [p for p in utterance.proposals if p.letters not in hidden]
            assert utterance.tokens is not None
            if utterance.tokens.first[1]:
                yield Rehearsal(heard[0], utterance, _in_tokens(heard[0].spans, utterance.tokens))

    def _run(self, texts: list[str]) -> Utterance:
        posteriors = _POSTERIORS if len(texts) > 1 else (1.0,)
        utterance = Utterance("", self._no_lattice)
        utterance.hypotheses = [
            Hypothesis(text, posterior, Spoken.unchanged(text))
            for text, posterior in zip(texts, posteriors, strict=True)
        ]
        for stage in self.stages:
            stage.process_batch([utterance])
        return utterance


def _in_tokens(spans: Sequence[Span], tokens: Tokens) -> list[Span]:
    """A span that cuts a token takes all of it, unless the span before already has."""
    starts, ends = (each[: tokens.first[1]].tolist() for each in (tokens.start, tokens.end))
    found: list[Span] = []
    for start, end, slot in spans:
        first = max(bisect_left(ends, start + 1), found[-1].end if found else 0)
        if first < (after := bisect_left(starts, end)):
            found.append(Span(first, after, slot))
    return found

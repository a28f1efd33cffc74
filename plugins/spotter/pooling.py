"""Choosing hypothesis, spans, slots and names together.

Each candidate span of each hypothesis votes for (slot, value): for the names proposed there, and
for its own letters. The frame takes the hypothesis whose spans carry the best-supported values.
"""

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import Annotated, NamedTuple

import msgspec

from ...pipeline.compiled import Flags
from ...pipeline.utterance import Proposal, Utterance

Candidate = tuple[int, int, int, int, float]  # hypothesis, first token, end token, slot, chance


class Weights(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    # a component below this is left out
    min_confidence: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.2
    # added to a name's log odds when the hypothesis spells it exactly
    exact: Annotated[float, msgspec.Meta(ge=0, le=50)] = 2.5
    # how often an unlisted value is right when hypotheses differ on it
    unlisted_trust: Annotated[float, msgspec.Meta(gt=0, le=1)] = 0.6


class Reading(NamedTuple):
    confidence: float
    letters: str
    proposal: Proposal | None


class Choice(NamedTuple):
    first: int
    end: int
    slot: int
    readings: list[Reading]  # best first


def choose(
    utterance: Utterance,
    candidates: list[Candidate],
    exact: Flags,
    class_odds: Callable[[int, Proposal], float],
    weights: Weights,
) -> tuple[int, list[Choice]]:
    """The hypothesis to show, and its components from left to right."""
    tokens = utterance.tokens
    assert tokens is not None
    posteriors = [hypothesis.posterior for hypothesis in utterance.hypotheses]
    named: dict[tuple[int, int], list[tuple[Proposal, float]]] = defaultdict(list)
    for proposal, spelled in zip(utterance.proposals, exact.tolist(), strict=True):
        odds = math.exp(min(proposal.score, 200.0))
        for (first, end), same in zip(proposal.spans.tolist(), spelled, strict=True):
            named[first, end].append((proposal, odds * math.exp(weights.exact) if same else odds))
    texts = [tokens.spell(*bounds) for bounds in pairwise(tokens.first.tolist())]

    @cache
    def trust_in(heard: str) -> float:
        agreement = sum(p for p, text in zip(posteriors, texts, strict=True) if heard in text)
        return weights.unlisted_trust + (1 - weights.unlisted_trust) * min(agreement, 1.0) ** 4

    pooled: dict[tuple[int, str], float] = defaultdict(float)
    own: dict[tuple[int, int, str], float] = defaultdict(float)
    ballots = []
    for hypothesis, first, end, slot, chance in candidates:
        heard = tokens.spell(first, end)
        trust = trust_in(heard)
        votes = {heard: trust}
        sources: dict[str, Proposal] = {}
        total = 1.0
        for proposal, odds in named.get((first, end), ()):
            odds *= class_odds(slot, proposal)
            votes[proposal.letters] = votes.get(proposal.letters, 0.0) + odds
            sources.setdefault(proposal.letters, proposal)
            look_alike = 0.0 if proposal.letters == heard else odds * math.exp(-proposal.margin)
            votes[heard] += trust * look_alike
            total += odds + look_alike
        for letters, odds in votes.items():
            votes[letters] = vote = chance * odds / total
            pooled[slot, letters] += posteriors[hypothesis] * vote
            own[hypothesis, slot, letters] += vote
        ballots.append((votes, sources))

    choices: list[list[Choice]] = [[] for _ in posteriors]
    for (hypothesis, first, end, slot, _), (votes, sources) in zip(
        candidates, ballots, strict=True
    ):
        # A value said twice has twice the support, which its two spans share.
        readings = [
            Reading(
                min(pooled[slot, letters] * vote / own[hypothesis, slot, letters], 1.0),
                letters,
                sources.get(letters),
            )
            for letters, vote in votes.items()
            if vote > 0
        ]
        readings.sort(key=lambda reading: -reading.confidence)
        if readings[0].confidence >= weights.min_confidence:
            choices[hypothesis].append(Choice(first, end, slot, readings))
    kept = [_without_overlaps(each) for each in choices]
    worth = [sum(c.readings[0].confidence - weights.min_confidence for c in each) for each in kept]
    best = max(range(len(kept)), key=lambda at: worth[at] + 0.05 * posteriors[at])
    return best, sorted(kept[best])


def _without_overlaps(choices: list[Choice]) -> list[Choice]:
    kept: list[Choice] = []
    for choice in sorted(choices, key=lambda each: -each.readings[0].confidence):
        if all(choice.end <= other.first or other.end <= choice.first for other in kept):
            kept.append(choice)
    return kept


def namesakes(utterance: Utterance, shown: int, choice: Choice) -> list[Reading]:
    """Places elsewhere that bear the best reading's name, each with its share of the confidence."""
    confidence, letters, chosen = choice.readings[0]
    if chosen is None or chosen.place.lat is None:
        return []
    by_site: dict[tuple[float | None, float | None], Proposal] = {}
    for each in utterance.proposals:
        here = each.letters == letters and tuple(each.spans[shown]) == (choice.first, choice.end)
        if here and each.place.lat is not None:
            by_site.setdefault((each.place.lat, each.place.lon), each)
    odds = [math.exp(each.score - chosen.score) for each in by_site.values()]
    return [
        Reading(confidence * share / sum(odds), letters, each)
        for each, share in zip(by_site.values(), odds, strict=True)
        if each.place != chosen.place
    ]

"""Choosing hypothesis, spans, slots and names together.

Each candidate span of each hypothesis votes for (slot, value): for the names proposed there, and
for its own letters. The frame takes the hypothesis whose spans carry the best-supported values.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple

import msgspec

from ...pipeline.compiled import Flags
from ...pipeline.utterance import Proposal, Utterance

Candidate = tuple[int, int, int, int, float]  # hypothesis, first token, end token, slot, chance
_TIE_BREAK = 0.05  # of hypotheses that carry the same components, the likelier is shown


class Weights(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    # a component below this is left out
    min_confidence: Annotated[float, msgspec.Meta(ge=0, le=1)] = 0.3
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


class _Ballot(NamedTuple):
    """One candidate span's probability, shared out among the values that it may have."""

    hypothesis: int
    first: int
    end: int
    slot: int
    votes: dict[str, float]
    names: Sequence[tuple[Proposal, float]]


def choose(
    utterance: Utterance,
    candidates: list[Candidate],
    exact: Flags,
    class_odds: Callable[[int, Proposal], float],
    weights: Weights,
) -> tuple[int, list[Choice]]:
    """The hypothesis to show, and its components from left to right."""
    posteriors = [hypothesis.posterior for hypothesis in utterance.hypotheses]
    ballots = _ballots(utterance, candidates, exact, class_odds, weights)
    pooled: dict[tuple[int, str], float] = defaultdict(float)
    own: dict[tuple[int, int, str], float] = defaultdict(float)
    for hypothesis, _, _, slot, votes, _ in ballots:
        for letters, vote in votes.items():
            pooled[slot, letters] += posteriors[hypothesis] * vote
            own[hypothesis, slot, letters] += vote

    def confidences(ballot: _Ballot) -> list[float]:
        # A value said twice has twice the support, which its two spans share.
        hypothesis, _, _, slot, votes, _ = ballot
        return [
            vote and pooled[slot, letters] * vote / own[hypothesis, slot, letters]
            for letters, vote in votes.items()
        ]

    kept: list[list[_Ballot]] = [[] for _ in posteriors]
    worth = [_TIE_BREAK * posterior for posterior in posteriors]
    ranked = [(min(max(confidences(ballot)), 1.0), ballot) for ballot in ballots]
    for confidence, ballot in sorted(ranked, key=lambda pair: -pair[0]):
        if confidence < weights.min_confidence:
            break
        others = kept[ballot.hypothesis]
        if all(ballot.end <= other.first or other.end <= ballot.first for other in others):
            others.append(ballot)
            worth[ballot.hypothesis] += confidence - weights.min_confidence
    best = worth.index(max(worth))
    return best, sorted(_choice(ballot, confidences(ballot)) for ballot in kept[best])


def _ballots(
    utterance: Utterance,
    candidates: list[Candidate],
    exact: Flags,
    class_odds: Callable[[int, Proposal], float],
    weights: Weights,
) -> list[_Ballot]:
    tokens = utterance.tokens
    assert tokens is not None
    named: dict[tuple[int, int], list[tuple[Proposal, float]]] = {c[1:3]: [] for c in candidates}
    spelling_odds = math.exp(weights.exact)
    for proposal, spelled in zip(utterance.proposals, exact.tolist(), strict=True):
        odds = math.exp(min(proposal.score, 200.0))
        for (first, end), same in zip(proposal.spans.tolist(), spelled, strict=True):
            if (first, end) in named:
                named[first, end].append((proposal, odds * spelling_odds if same else odds))
    bounds = pairwise(tokens.first.tolist())
    texts = [
        (tokens.spell(*each), h.posterior)
        for each, h in zip(bounds, utterance.hypotheses, strict=True)
    ]
    trusts: dict[str, float] = {}
    ballots = []
    for hypothesis, first, end, slot, chance in candidates:
        heard = tokens.spell(first, end)
        if heard not in trusts:
            agreement = min(sum([posterior for text, posterior in texts if heard in text]), 1.0)
            trusts[heard] = weights.unlisted_trust + (1 - weights.unlisted_trust) * agreement**4
        votes, unlisted, listed = {heard: 0.0}, 1.0, 0.0
        for proposal, odds in named[first, end]:
            odds *= class_odds(slot, proposal)
            votes[proposal.letters] = votes.get(proposal.letters, 0.0) + odds
            listed += odds
            if proposal.letters != heard:
                unlisted += odds * math.exp(-proposal.margin)
        votes[heard] += trusts[heard] * unlisted
        for letters in votes:
            votes[letters] *= chance / (unlisted + listed)
        ballots.append(_Ballot(hypothesis, first, end, slot, votes, named[first, end]))
    return ballots


def _choice(ballot: _Ballot, confidences: list[float]) -> Choice:
    sources = {proposal.letters: proposal for proposal, _ in reversed(ballot.names)}
    readings = [
        Reading(min(confidence, 1.0), letters, sources.get(letters))
        for letters, confidence in zip(ballot.votes, confidences, strict=True)
    ]
    readings.sort(key=lambda reading: -reading.confidence)
    return Choice(ballot.first, ballot.end, ballot.slot, readings)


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

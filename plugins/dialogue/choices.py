"""Finding which of the offered candidates an utterance picks."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ...pipeline.frame import Place
from ...pipeline.utterance import Hypothesis
from .names import Names
from .wording import Ordinal, Phrasebook, Span

_VOTERS = 5  # the best hypotheses, which vote by their posteriors


class Pick(NamedTuple):
    position: int
    text: str
    span: Span
    confidence: float


class Offer:
    """The candidates of one turn."""

    def __init__(self, places: Sequence[Place], phrasebook: Phrasebook, names: Names) -> None:
        self._count = len(places)
        self._phrasebook = phrasebook
        self._names = names
        self._heard = names.prepare(places)

    def bare_pick(self, hypotheses: Sequence[Hypothesis], quorum: float) -> Pick | None:
        """The pick of an utterance that says nothing else.

        The best hypothesis decides, unless another candidate leads with over `quorum` of the vote.
        """
        voters = hypotheses[:_VOTERS]
        total = sum(voter.posterior for voter in voters)
        picks = [self._bare_pick(voter.text) for voter in voters]
        votes = defaultdict[int, float](float)
        for voter, pick in zip(voters, picks, strict=True):
            if pick:
                votes[pick.position] += pick.confidence * voter.posterior / total
        elected = [pick for pick in picks if pick and votes[pick.position] > quorum]
        winner = max(elected, key=lambda pick: votes[pick.position], default=picks[0])
        return winner and winner._replace(confidence=votes[winner.position])

    def by_ordinal(self, text: str) -> Pick | None:
        """The pick of an ordinal inside a sentence."""
        return self._counted(text, self._phrasebook.ordinal_within(text))

    def by_name(self, text: str, spans: Sequence[Span]) -> Pick | None:
        """The pick of the span that is most like part of a name; of equals, the first."""
        matches = [(self._names.match(text[slice(*span)], self._heard), span) for span in spans]
        found = [(match, span) for match, span in matches if match]
        if not found:
            return None
        match, span = max(found, key=lambda each: each[0].likeness)
        if len(match.positions) > 1:
            return None
        return Pick(match.positions[0], text, span, match.likeness)

    def _bare_pick(self, text: str) -> Pick | None:
        if self._phrasebook.is_negative(text):
            return None
        spans = self._phrasebook.choices(text)
        ordinal = self._phrasebook.bare_ordinal(text, spans)
        return self._counted(text, ordinal) if ordinal else self.by_name(text, spans)

    def _counted(self, text: str, ordinal: Ordinal | None) -> Pick | None:
        if ordinal is None or ordinal.position >= self._count:
            return None
        return Pick(ordinal.position % self._count, text, ordinal.span, 1.0)

"""Bare answers. The spotter heard no question, so it doubts them or misses them."""

import math

from ...pipeline.frame import Component
from ...pipeline.tokens import letters_of
from ...pipeline.utterance import Utterance
from .wording import Phrasebook

_MAX_LETTERS = 20
_MIN_SCORE = -2.0  # of a proposal; after a question, a name is likelier than it thinks
_UNLISTED = 0.4  # the confidence in a name that only the question speaks for


def confidence_in_value(answer: Component, utterance: Utterance) -> float:
    """Once the slot is given, a known value is as sure as the hypotheses that spell it."""
    name = letters_of(answer.value)
    spelled = sum(each.posterior for each in utterance.hypotheses if name in letters_of(each.text))
    rivals = sum(alternative.confidence for alternative in answer.alternatives)
    is_known = answer.place or answer.normalized
    return max(answer.confidence, round(spelled - rivals, 4) if is_known else 0.0)


def listed_name(
    utterance: Utterance, text: str, slot: str, phrasebook: Phrasebook
) -> Component | None:
    """The best proposed place that is all that the text says."""
    texts = [each.text for each in utterance.hypotheses]
    if utterance.tokens is None or text not in texts:
        return None
    at = texts.index(text)
    for proposal in sorted(utterance.proposals, key=lambda each: -each.score):
        first, last = proposal.spans[at]
        if proposal.score < _MIN_SCORE or first >= last:
            continue
        start, end = utterance.offsets(at, first, last)
        if phrasebook.is_bare(text, (start, end)):
            confidence = round(1 / (1 + math.exp(-proposal.score)), 4)
            heard = text[start:end]
            return Component(
                slot, proposal.name, heard, start, end, confidence, place=proposal.place
            )
    return None


def unlisted_answer(text: str, slot: str, phrasebook: Phrasebook) -> Component | None:
    span = phrasebook.answer_in(text) if len(letters_of(text)) <= _MAX_LETTERS else None
    if span is None:
        return None
    heard = text[slice(*span)]
    return Component(slot, heard, heard, *span, _UNLISTED)

"""The stage that applies `asked_slot` and `offered` to the frame."""

from collections.abc import Mapping, Sequence

from ...pipeline.frame import Component, Frame, Label
from ...pipeline.protocols import Normalizer, Phonemizer
from ...pipeline.stage import Stage
from ...pipeline.utterance import Context, Utterance
from .answers import confidence_in_value, listed_name, unlisted_answer
from .choices import Offer, Pick
from .names import Names
from .wording import Phrasebook, Wording

_TIME = "time"  # the kind that normalizers can read, and that no name may be
_GUESS = 0.6  # a less likely action is no reading
_MAJORITY, _MINORITY = 0.5, 0.2  # a pick needs less of the vote where it overrules nothing


class Dialogue(Stage):
    """Let a bare answer fill the slot that was asked for, and a choice pick a candidate.

    An answer moves only between the slots of one `interchangeable` group; without groups, between
    any. A slot in `stand_ins` answers a question for the slots listed there, and stays what it
    is. An answer takes the asked slot's action from `actions`. A candidate that is picked when no
    slot was asked for goes in `picked_slot`, or in what `picked_slots` gives for the action of a
    whole sentence. A frame with no component, and only `blank_labels`, says nothing of its own.
    """

    needs = frozenset({"frame"})
    uses = frozenset({"proposals"})
    gives = frozenset({"frame"})

    def __init__(
        self,
        interchangeable: Sequence[Sequence[str]] | None = None,
        stand_ins: Mapping[str, Sequence[str]] | None = None,
        actions: Mapping[str, str] | None = None,
        picked_slot: str = "choice",
        picked_slots: Mapping[str, str] | None = None,
        blank_labels: Sequence[str] = (),
        wording: Wording | None = None,
        normalizer: Normalizer | None = None,
        phonemizer: Phonemizer | None = None,
    ) -> None:
        self.interchangeable = interchangeable
        self.stand_ins = stand_ins or {}
        self.actions = actions or {}
        self.picked_slot = picked_slot
        self.picked_slots = picked_slots or {}
        self.blank_labels = frozenset(blank_labels)
        self.normalizer = normalizer
        self.phrasebook = Phrasebook(wording or Wording())
        self.names = Names(normalizer, phonemizer)

    def process(self, utterance: Utterance) -> None:
        frame, context = utterance.frame, utterance.context
        if frame is None or not frame.text:
            return
        if context.offered and self._choose(utterance, frame):
            return
        if context.asked_slot:
            self._answer(utterance, frame, context.asked_slot)

    def _interchanges(self, slot: str, other: str) -> bool:
        if slot == other or self.interchangeable is None:
            return True
        return any(slot in group and other in group for group in self.interchangeable)

    def _is_blank(self, frame: Frame) -> bool:
        """Whether the spotter made nothing of the utterance."""
        labels = {label.value for label in (frame.action, frame.surface) if label}
        is_guess = frame.action is None or frame.action.confidence < _GUESS
        return not frame.components and (is_guess or labels <= self.blank_labels)

    def _missed_answer(self, utterance: Utterance, frame: Frame, asked: str) -> Component | None:
        text, phrasebook = frame.text, self.phrasebook
        is_blank = self._is_blank(frame)
        # A listed name may also overrule a surface: 회사요 looks like a statement.
        has_no_action = is_blank or (frame.action and frame.action.value in self.blank_labels)
        if frame.components or not has_no_action or phrasebook.is_negative(text):
            return None
        answer = unlisted_answer(text, asked, phrasebook) if is_blank else None
        time = answer and self.normalizer and self.normalizer.canonical(answer.text, _TIME)
        if answer and time and asked == _TIME:
            answer.normalized = time
            return answer
        if not self._interchanges(asked, self.picked_slot):
            return None
        return listed_name(utterance, text, asked, phrasebook) or (None if time else answer)

    def _answer(self, utterance: Utterance, frame: Frame, asked: str) -> None:
        if missed := self._missed_answer(utterance, frame, asked):
            frame.components = [missed]
        if len(frame.components) != 1:
            return
        answer = frame.components[0]
        if not self.phrasebook.is_bare(frame.text, (answer.start, answer.end)):
            return
        if asked not in self.stand_ins.get(answer.slot, ()):
            if not self._interchanges(answer.slot, asked):
                return
            answer.slot = asked
        answer.confidence = confidence_in_value(answer, utterance)
        self._act(frame, asked, answer.confidence)

    def _act(self, frame: Frame, slot: str, confidence: float) -> None:
        if slot in self.actions:
            frame.action = Label(self.actions[slot], round(confidence, 4))

    def _choose(self, utterance: Utterance, frame: Frame) -> bool:
        """Put the picked candidate in the frame, if there is one."""
        context = utterance.context
        offer = Offer(context.offered, self.phrasebook, self.names)
        slot = context.asked_slot or self.picked_slot
        quorum = _MINORITY if self._is_blank(frame) else _MAJORITY
        if pick := offer.bare_pick(utterance.hypotheses, quorum):
            frame.text, frame.components = pick.text, [_component(pick, slot, context)]
            self._act(frame, slot, pick.confidence)
            return True
        if self.phrasebook.is_negative(frame.text):
            return False
        if pick := offer.by_ordinal(frame.text) or self._named(offer, frame):
            slot = self.picked_slots.get(frame.action.value, slot) if frame.action else slot
            self._replace(frame, _component(pick, slot, context))
        return pick is not None

    def _named(self, offer: Offer, frame: Frame) -> Pick | None:
        """A sentence with several places is about a trip, and not about the offer."""
        spans = [
            (component.start, component.end)
            for component in frame.components
            if self._interchanges(component.slot, self.picked_slot)
        ]
        return offer.by_name(frame.text, spans) if len(spans) == 1 else None

    def _replace(self, frame: Frame, picked: Component) -> None:
        """Put the pick in place of the components that it overlaps, in their role if it fits."""
        kept = [picked]
        for component in frame.components:
            if component.end <= picked.start or component.start >= picked.end:
                kept.append(component)
            elif self._interchanges(component.slot, picked.slot):
                picked.slot = component.slot
        frame.components = sorted(kept, key=lambda component: component.start)


def _component(pick: Pick, slot: str, context: Context) -> Component:
    place, (start, end) = context.offered[pick.position], pick.span
    heard = pick.text[start:end]
    return Component(slot, place.name, heard, start, end, round(pick.confidence, 4), place=place)

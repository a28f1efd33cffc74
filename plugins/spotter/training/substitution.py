"""Multiplies sentences by putting other values of the same sort in their slots."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from random import Random

from ....pipeline.frame import Place
from ..examples import Example
from .particles import agree

_ENDING = 2  # characters that tell an unlisted name's kind
_USUAL = 0.15  # of the slot's values, or of the kind's uses
_KEEP = 0.2  # how often a value stays
_WIDEN = 0.35  # how often another kind of the same group is taken
_FROM_CORPUS = 0.45  # how often a listed kind's value comes from the sentences, not the list


class Substituter:
    """A value's sort is its kind in the lists, or that of names that end alike, or its role."""

    def __init__(
        self,
        examples: Sequence[Example],
        places: Sequence[Place],
        groups: Sequence[Sequence[str]],
        say: Callable[[str], str],
    ) -> None:
        self.say = say
        self.listed: dict[str, list[str]] = defaultdict(list)
        self.kinds: dict[str, str] = {}
        endings: dict[str, Counter[str]] = defaultdict(Counter)
        for place in places:
            for name in (place.name, *place.aliases) if place.kind else ():
                assert place.kind
                self.listed[place.kind].append(name)
                self.kinds[name.replace(" ", "")] = place.kind
                endings[name[-_ENDING:]][place.kind] += 1
        grouped = {kind for group in groups for kind in group}
        tops = {ending: counts.most_common(1)[0] for ending, counts in endings.items()}
        self.endings: Mapping[str, str] = {
            ending: kind for ending, (kind, count) in tops.items() if count > 2 and kind in grouped
        }
        self.usual = self._usual_kinds(examples, groups)
        self.said: dict[str, list[str]] = defaultdict(list)
        for example in examples:
            for slot, value in example.values():
                self.said[self._sort(example, slot, value)].append(value)
        self.widened = {
            kind: [name for other in group for name in (*self.listed[other], *self.said[other])]
            for group in groups
            for kind in group
        }

    def _kind(self, value: str) -> str | None:
        return self.kinds.get(value.replace(" ", "")) or self.endings.get(value[-_ENDING:])

    def _usual_kinds(
        self, examples: Sequence[Example], groups: Sequence[Sequence[str]]
    ) -> set[tuple[str, str | None]]:
        """The (slot, kind) pairs that are no accident, as 학교, a category, is as a destination."""
        family: dict[str | None, str] = {kind: group[0] for group in groups for kind in group}
        uses = [(slot, self._kind(value)) for each in examples for slot, value in each.values()]
        pairs = Counter((slot, family.get(kind, kind)) for slot, kind in uses)
        slots = Counter(slot for slot, _ in uses)
        families = Counter(family.get(kind, kind) for _, kind in uses)
        return {
            (slot, kind)
            for slot, kind in set(uses)
            if pairs[slot, (key := family.get(kind, kind))]
            >= _USUAL * min(slots[slot], families[key])
        }

    def _sort(self, example: Example, slot: str, value: str) -> str:
        kind = self._kind(value)
        return kind if kind and (slot, kind) in self.usual else f"{example.action} {slot}"

    def vary(self, example: Example, random: Random) -> Example:
        pieces = example.pieces()
        for at, (value, slot) in enumerate(pieces):
            if slot and random.random() > _KEEP:
                value = random.choice(self._pool(self._sort(example, slot, value), random))
                following = agree(self.say(value), pieces[at + 1][0])
                pieces[at], pieces[at + 1] = (value, slot), (following, None)
        return example.with_pieces(pieces)

    def _pool(self, sort: str, random: Random) -> list[str]:
        if sort in self.widened and random.random() < _WIDEN:
            return self.widened[sort]
        if sort in self.listed and self.listed[sort] and random.random() > _FROM_CORPUS:
            return self.listed[sort]
        return self.said[sort]

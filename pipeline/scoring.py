"""Frames against gold: precision, recall and F, confusions, and calibration.

The measure is that of Eun, Lee and Lee's concept spotting: an utterance's surface, its action
and each of its (slot, value) pairs count alike.
"""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .frame import Component, Frame, Label

BINS = 10


class Value(NamedTuple):
    """A gold component. Any of its forms, such as the written and the spoken, is right."""

    slot: str
    forms: tuple[str, ...]


class Gold(NamedTuple):
    surface: str | None  # None is not scored
    action: str
    text: str
    values: Sequence[Value]


class Counts(NamedTuple):
    right: int
    found: int
    wanted: int

    @property
    def precision(self) -> float:
        return self.right / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.right / max(self.wanted, 1)

    @property
    def f(self) -> float:
        return 2 * self.right / max(self.found + self.wanted, 1)


class Bin(NamedTuple):
    """The answers whose confidence lies from `low` to a tenth above."""

    low: float
    answers: int
    confidence: float
    accuracy: float


class Outcome(NamedTuple):
    """A gold label or slot and the answer to it; None where there is no such thing.

    A slot that is wrong though `wanted == found` has the wrong value.
    """

    wanted: str | None
    found: str | None
    right: bool


@dataclass
class Task:
    """The outcomes of surfaces, of actions or of components."""

    one_each: bool  # every utterance is owed an answer, so that none counts as a wrong one
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    answers: list[tuple[float, bool]] = field(default_factory=list)  # confidence, and if right

    def counts(self) -> Counts:
        tally = self.outcomes.items()
        return Counts(
            sum(count for outcome, count in tally if outcome.right),
            self.outcomes.total() if self.one_each else len(self.answers),
            sum(count for outcome, count in tally if outcome.wanted is not None),
        )

    def by_label(self) -> dict[str, Counts]:
        """The commonest label first."""
        right, found, wanted = (Counter[str | None]() for _ in range(3))
        for outcome, count in self.outcomes.items():
            right[outcome.wanted] += count * outcome.right
            found[outcome.found] += count
            wanted[outcome.wanted] += count
        names = [name for name in wanted | found if name is not None]
        names.sort(key=lambda name: (-wanted[name], name))
        return {name: Counts(right[name], found[name], wanted[name]) for name in names}

    def confusions(self) -> list[tuple[Outcome, int]]:
        """The commonest mistake first."""
        return [pair for pair in self.outcomes.most_common() if not pair[0].right]

    def reliability(self) -> list[Bin]:
        """The bins that hold an answer."""
        held: list[list[tuple[float, bool]]] = [[] for _ in range(BINS)]
        for answer in self.answers:
            held[min(int(answer[0] * BINS), BINS - 1)].append(answer)
        return [
            Bin(at / BINS, len(each), *(sum(part) / len(each) for part in zip(*each, strict=True)))
            for at, each in enumerate(held)
            if each
        ]

    def calibration_error(self) -> float:
        """The expected gap between confidence and accuracy."""
        gaps = (each.answers * abs(each.confidence - each.accuracy) for each in self.reliability())
        return sum(gaps) / max(len(self.answers), 1)


class Mistake(NamedTuple):
    """An utterance whose frame is not wholly right."""

    number: int  # from 1, in the gold's order
    gold: Gold
    frame: Frame
    missed: list[Value]
    spurious: list[Component]


class Scores:
    def __init__(self, pairs: Iterable[tuple[Gold, Frame]]) -> None:
        self.surface = Task(one_each=True)
        self.action = Task(one_each=True)
        self.components = Task(one_each=False)
        self.utterances = 0
        self.mistakes: list[Mistake] = []
        for gold, frame in pairs:
            self._add(gold, frame)

    def tasks(self) -> dict[str, Task]:
        """Those that the gold or the frames have anything of."""
        tasks = {"surface": self.surface, "action": self.action, "components": self.components}
        return {name: task for name, task in tasks.items() if task.outcomes}

    def micro(self) -> Counts:
        counts = (task.counts() for task in (self.surface, self.action, self.components))
        return Counts(*map(sum, zip(*counts, strict=True)))

    def whole_frames(self) -> float:
        """The share of utterances with nothing wrong."""
        return 1 - len(self.mistakes) / max(self.utterances, 1)

    def _add(self, gold: Gold, frame: Frame) -> None:
        self.utterances += 1
        surface = gold.surface is None or _add_label(self.surface, gold.surface, frame.surface)
        action = _add_label(self.action, gold.action, frame.action)
        missed, spurious = _add_components(self.components, gold.values, frame.components)
        if missed or spurious or not (surface and action):
            self.mistakes.append(Mistake(self.utterances, gold, frame, missed, spurious))


def _add_label(task: Task, wanted: str, found: Label | None) -> bool:
    right = found is not None and found.value == wanted
    task.outcomes[Outcome(wanted, found.value if found else None, right)] += 1
    if found:
        task.answers.append((found.confidence, right))
    return right


def fold(value: str) -> str:
    """A value without its spaces, punctuation and letter case."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", value).casefold()))


def _same_slot(value: Value, component: Component) -> bool:
    return value.slot == component.slot


def _same_value(value: Value, component: Component) -> bool:
    return fold(component.value) in map(fold, value.forms)


def _same(value: Value, component: Component) -> bool:
    return _same_slot(value, component) and _same_value(value, component)


def _add_components(
    task: Task, wanted: Sequence[Value], found: Sequence[Component]
) -> tuple[list[Value], list[Component]]:
    """Returns what was missed and what was spurious."""
    missed, spurious = _pair_off(task, wanted, found, _same)
    # What is left is wrong either way. Pairing it only tells what was taken for what.
    values, components = _pair_off(task, missed, spurious, _same_value)
    values, components = _pair_off(task, values, components, _same_slot)
    task.outcomes.update(Outcome(value.slot, None, False) for value in values)
    task.outcomes.update(Outcome(None, component.slot, False) for component in components)
    task.answers += [(component.confidence, False) for component in components]
    return missed, spurious


def _pair_off(
    task: Task,
    wanted: Sequence[Value],
    found: Sequence[Component],
    alike: Callable[[Value, Component], bool],
) -> tuple[list[Value], list[Component]]:
    """Count the pairs that are alike, and return the rest."""
    values, components, right = list(wanted), [], alike is _same
    for component in found:
        if value := next((each for each in values if alike(each, component)), None):
            values.remove(value)
            task.outcomes[Outcome(value.slot, component.slot, right)] += 1
            task.answers.append((component.confidence, right))
        else:
            components.append(component)
    return values, components

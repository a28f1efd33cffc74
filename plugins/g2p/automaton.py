"""The rules and the lexicon as an automaton that reads one syllable a step.

A state is the coda that waits to be said. Each step is worked out the first time it is taken and
then kept, so starting costs nothing and a syllable costs one dictionary look-up.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import cache

from .hangul import CODA_IDS, ONSET_IDS, SILENT, VOWEL_IDS, split
from .lexicon import PAUSE, entries_at
from .rules import NEUTRAL, Junction, join, vowel_sound

# More syllables than everyday Korean has, and a bound on the memory that random ones can take.
MAX_STEPS_A_STATE = 2500

# The phonemes said, how many the previous syllable and this one each wrote, and the next state.
Step = tuple[bytes, int, int, "State"]
# What must precede, how many syllables of it, what must follow, and the step taken then.
Special = tuple[tuple[str, ...], int, tuple[str, ...], Step]


class State(dict[str, tuple[Step, list[Special]]]):
    """Maps the next letter to the usual step, and to the steps that certain words take instead."""

    def __init__(self, coda: str | None, spaced: bool, permitted: bool) -> None:
        self.coda = coda  # None after a pause, "" after an open syllable.
        self.spaced = spaced
        self.permitted = permitted

    def __missing__(self, letter: str) -> tuple[Step, list[Special]]:
        choices = self._choices(letter)
        if len(self) < MAX_STEPS_A_STATE:
            self[letter] = choices
        return choices

    def _choices(self, letter: str) -> tuple[Step, list[Special]]:
        coda = self.coda or ""
        if letter == " ":
            return (b"", 0, 0, _state(self.coda, True, self.permitted)), []
        if letter == PAUSE:
            said = bytes([CODA_IDS[NEUTRAL[coda]]] if coda else [])
            return (said, len(said), 0, _state(None, False, self.permitted)), []
        usual = self._step(join(coda, letter, spaced=self.spaced), letter)
        return usual, [] if self.coda is None else self._specials(coda, letter, usual)

    def _specials(self, coda: str, syllable: str, usual: Step) -> list[Special]:
        steps = {"plain": usual}
        specials = []
        for entry in entries_at(coda, syllable, self.spaced):
            change = entry.changes[-1 if self.permitted else 0]
            if change not in steps:
                steps[change] = self._step(
                    join(coda, syllable, change, spaced=self.spaced), syllable
                )
            specials.append(
                (entry.before.get(coda, ("",)), entry.depth, entry.after, steps[change])
            )
        while specials and specials[-1][-1][0] == usual[0]:
            specials.pop()
        return specials

    def _step(self, junction: Junction, syllable: str) -> Step:
        coda = [CODA_IDS[junction.coda]] if junction.coda else []
        onset = [] if junction.onset == SILENT else [ONSET_IDS[junction.onset]]
        said = bytes([*coda, *onset, VOWEL_IDS[vowel_sound(syllable, junction.onset)]])
        earlier = len(coda) + junction.carried
        return said, earlier, len(said) - earlier, _state(split(syllable)[2], False, self.permitted)


@cache
def _state(coda: str | None, spaced: bool, permitted: bool) -> State:
    return State(coda, spaced, permitted)


def read(
    letters: str, positions: Sequence[int], settled: Container[int] = (), *, permitted: bool = False
) -> tuple[bytes, list[int]]:
    """Phoneme ids and their offsets, for a text of syllables, spaces and PAUSE marks.

    `positions` holds each letter's offset. The lexicon has no say before the letters whose indexes
    are in `settled`. With `permitted`, its second choice is taken wherever it has two.
    """
    text = f"{PAUSE}{letters}{PAUSE}"
    state = _state(None, False, permitted)
    ids = bytearray()
    offsets: list[int] = []
    last = last_offset = 0
    for at, offset in enumerate((*positions, 0), 1):
        step, specials = state[text[at]]
        if specials and at - 1 not in settled:
            for before, depth, after, special in specials:
                if (
                    text.startswith(after, at)
                    and text.endswith(before, 0, last + 1)
                    and (depth < 2 or text[last - 1] >= "가")
                ):
                    step = special
                    break
        said, earlier, own, state = step
        ids += said
        if earlier:
            offsets += (last_offset,) * earlier
        if own:
            offsets += (offset,) * own
            last, last_offset = at, offset
    return bytes(ids), offsets

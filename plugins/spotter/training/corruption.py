"""Spoils sentences as a recogniser would: sound-alikes, lost and added units, no punctuation."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from random import Random

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from ....pipeline.protocols import Phonemizer
from ....pipeline.tokens import Unit, letters_of, token_pattern
from ..examples import Example

_VOCABULARY = 3000  # a recogniser errs towards common units
_NEIGHBOURS = 24
_LOST, _ADDED = 0.08, 0.08  # shares of the errors
_IN_NAMES = 1.5  # its language model knows names less well than the words around them
_BURST = 2.0  # an error makes the next one likelier
_SAME_CLASS = 0.32


def sound_classes(phonemizer: Phonemizer | None) -> dict[str, str]:
    """Group phonemes that a recogniser confuses, each under the first of its group."""
    if phonemizer is None:
        return {}
    distances, inventory = phonemizer.distances(), phonemizer.inventory
    leaders: list[int] = []
    classes = {}
    for phone, symbol in enumerate(inventory):
        near = [leader for leader in leaders if distances[phone, leader] <= _SAME_CLASS]
        if not near:
            leaders.append(phone)
        classes[symbol] = inventory[min(near or [phone], key=lambda at: distances[phone, at])]
    return classes


class Corrupter:
    def __init__(self, texts: Iterable[str], unit: Unit, phonemizer: Phonemizer | None) -> None:
        self.pattern = token_pattern(unit)
        self.joiner = " " if unit == "word" else ""
        counts = Counter(found for text in texts for found in self.pattern.findall(text.lower()))
        units = [each for each, _ in counts.most_common()]
        self.common = units[:100]
        self.neighbours = _neighbours(units, counts, phonemizer)

    def spoil(self, example: Example, error_rate: float, random: Random) -> Example:
        """Lower-case, unpunctuated, and with about that share of units wrong."""
        wrong = False

        def hear(said: re.Match[str], rate: float) -> str:
            nonlocal wrong
            wrong = random.random() < rate * (_BURST if wrong else 0.8)
            if not wrong or said[0] not in self.neighbours:
                return said[0]
            kind = random.random()
            if kind < _LOST:
                return ""
            units, weights = self.neighbours[said[0]]
            heard = random.choices(units, cum_weights=weights)[0]
            added = [random.choice(self.common)] if kind < _LOST + _ADDED else []
            return self.joiner.join(random.sample([heard, *added], 1 + len(added)))

        pieces = []
        for text, slot in example.pieces():
            rate = error_rate * (_IN_NAMES if slot else 1)
            plain = "".join([letters_of(each) or " " for each in text])
            pieces.append((self.pattern.sub(partial(hear, rate=rate), plain), slot))
        return example.with_pieces(pieces)


def _neighbours(
    units: list[str], counts: Mapping[str, int], phonemizer: Phonemizer | None
) -> dict[str, tuple[list[str], list[float]]]:
    """For each unit: its sound-alikes and their cumulative weights."""
    if phonemizer:
        # Class and identity side by side, so that an edit within a class costs half as much.
        classes, inventory = sound_classes(phonemizer), phonemizer.inventory
        codes = [chr(256 + inventory.index(classes[s])) + chr(at) for at, s in enumerate(inventory)]
        sounds = ["".join(codes[at] for at in phonemizer.phonemize(each).ids) for each in units]
    else:
        sounds = ["".join(2 * letter for letter in each) for each in units]
    targets = units[:_VOCABULARY]
    familiarity = 0.5 * np.log([counts[each] for each in targets], dtype=np.float32)
    found = {}
    for start in range(0, len(units), 1000):
        block = slice(start, start + 1000)
        edits = cdist(sounds[block], sounds[:_VOCABULARY], scorer=Levenshtein.distance)
        scores = familiarity - np.float32(2.0) * edits.astype(np.float32)
        own = np.arange(start, min(block.stop, len(targets)))
        scores[own - start, own] -= 30
        nearest = np.argpartition(-scores, min(_NEIGHBOURS, len(targets)) - 1)[:, :_NEIGHBOURS]
        best = np.take_along_axis(scores, nearest, axis=1)
        weights = np.exp(best - best.max(axis=1, keepdims=True)).cumsum(axis=1)
        for unit, row, cumulative in zip(units[block], nearest.tolist(), weights, strict=True):
            found[unit] = [targets[at] for at in row], cumulative.tolist()
    return found

"""Word and character error rates, a lattice's oracle, and a bootstrap interval for a gain."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from .compiled import Ints, Longs, code_points, helper_kernel, kernel
from .lattice import Lattice

_SPACE = ord(" ")
_UNREACHED = 1 << 29


class Errors(NamedTuple):
    """For each utterance, its edits and the length of its reference."""

    edits: Longs
    lengths: Longs

    @property
    def rate(self) -> float:
        """In percent."""
        return float(100 * self.edits.sum() / max(self.lengths.sum(), 1))


def _split(text: str, characters: bool) -> list[str]:
    return list("".join(text.split())) if characters else text.split()


def _errors(edits: Sequence[int], references: Sequence[str], characters: bool) -> Errors:
    lengths = [len(_split(reference, characters)) for reference in references]
    return Errors(np.array(edits, np.int64), np.array(lengths, np.int64))


def edit_count(reference: str, hypothesis: str, *, characters: bool = False) -> int:
    """Words, or characters other than spaces, that are substituted, inserted or deleted."""
    return Levenshtein.distance(_split(reference, characters), _split(hypothesis, characters))


def count_errors(
    references: Sequence[str], hypotheses: Sequence[str], *, characters: bool = False
) -> Errors:
    pairs = zip(references, hypotheses, strict=True)
    return _errors([edit_count(*p, characters=characters) for p in pairs], references, characters)


def oracle_errors(
    references: Sequence[str], lattices: Sequence[Lattice], *, characters: bool = False
) -> Errors:
    """The errors of each lattice's least wrong path, once its units are joined into words."""
    edits = []
    for reference, lattice in zip(references, lattices, strict=True):
        wanted = code_points("".join(word + " " for word in _split(reference, characters)))
        arcs = lattice.first_arc, lattice.target, lattice.label
        edits.append(_oracle(*arcs, *lattice.symbols.characters, wanted, characters))
    return _errors(edits, references, characters)


def gain_interval(before: Errors, after: Errors, samples: int = 2000) -> tuple[float, float]:
    """A 95% interval for the fall in the rate, in points, by resampling utterances in pairs."""
    random = np.random.default_rng(0)
    saved, count = before.edits - after.edits, len(before.edits)
    draws = (random.integers(count, size=count) for _ in range(samples))
    gains = [Errors(saved[draw], before.lengths[draw]).rate for draw in draws]
    low, high = np.percentile(gains, [2.5, 97.5])
    return float(low), float(high)


@kernel
def _oracle(
    first_arc: Ints,
    target: Ints,
    label: Ints,
    points: Ints,
    point_starts: Ints,
    wanted: Ints,
    characters: bool,
) -> int:
    """Each state has two rows of edits, by position in the reference.

    Row 0 is for paths whose current word is right so far, and row 1 for paths inside a wrong
    word that is already paid for.
    """
    word_starts = np.append(0, np.flatnonzero(wanted == _SPACE) + 1)
    edits = np.full((len(first_arc) - 1, 2, len(wanted) + 1), _UNREACHED, np.int32)
    edits[0, 0, 0] = 0
    _end_word(edits[0], word_starts)
    for state in range(len(edits)):
        for arc in range(first_arc[state], first_arc[state + 1]):
            rows = edits[state].copy()
            for point in points[point_starts[label[arc]] : point_starts[label[arc] + 1]]:
                if point != _SPACE:
                    _add_character(rows, wanted, word_starts, point)
                if point == _SPACE or characters:
                    _end_word(rows, word_starts)
            np.minimum(edits[target[arc]], rows, edits[target[arc]])
    _end_word(edits[-1], word_starts)
    return int(edits[-1, 0, -1])


@helper_kernel
def _add_character(rows: Ints, wanted: Ints, word_starts: Longs, point: int) -> None:
    for word, at in enumerate(word_starts):
        inserted, substituted = rows[0, at] + 1, rows[0, word_starts[max(word - 1, 0)]] + 1
        rows[1, at] = min(rows[1, at], inserted, substituted)
    for at in range(len(wanted), 0, -1):
        rows[0, at] = rows[0, at - 1] if wanted[at - 1] == point else _UNREACHED
    rows[0, 0] = _UNREACHED


@helper_kernel
def _end_word(rows: Ints, word_starts: Longs) -> None:
    ended = np.full(rows.shape[1], _UNREACHED, np.int32)
    for word, at in enumerate(word_starts):
        ended[at] = min(rows[0, at], rows[1, at])
        if word:
            matched, deleted = rows[0, at - 1], ended[word_starts[word - 1]] + 1
            ended[at] = min(ended[at], matched, deleted)
    for at in range(len(ended)):
        rows[0, at], rows[1, at] = ended[at], _UNREACHED

"""Sausages, word confidences, and the text with the fewest expected errors.

Xu, Povey, Mangu and Zhu (2011), "Minimum Bayes Risk decoding and system combination based on
a recursion for edit distance": align the whole lattice to a guess, let each position of the
guess take its likeliest word, and repeat until nothing changes.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .compiled import Doubles, Ints, kernel
from .errors import InputError
from .lattice import Lattice
from .search import best_path, costs_from_start, prune
from .symbols import EPSILON
from .words import word_lattice

_MAX_CELLS = 4_000_000  # arcs times positions; a larger lattice is pruned to fit
_MAX_ROUNDS = 100
_INSERTION_BIAS = 1e-5  # makes a word take an empty position when that costs the same
_MATCH, _INSERT, _DELETE = range(3)
_POSTERIOR, _START, _END = range(3)


class Consensus(NamedTuple):
    """A sausage: state `s` is a position, and its arcs' graph costs are -log posteriors."""

    sausage: Lattice
    chosen: Ints  # the arcs of the result's words
    risk: float  # the expected number of word errors

    @property
    def words(self) -> list[str]:
        spell = self.sausage.symbols.spell
        return [spell(label).strip() for label in self.sausage.label[self.chosen].tolist()]

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def confidences(self) -> Doubles:
        given = self.sausage.confidences
        return (np.exp(-self.sausage.graph) if given is None else given)[self.chosen]


def consensus(lattice: Lattice, *, minimise: bool = True) -> Consensus:
    """Decode to the least expected word errors or, if not `minimise`, keep the best path.

    Pieces are joined first, so positions, errors and confidences are those of whole words.
    """
    lattice = word_lattice(lattice)
    if lattice.is_single_path:
        certain = np.zeros(lattice.arcs)
        sausage = replace(lattice, graph=certain, acoustic=certain, alignments=None)
        return Consensus(sausage, np.flatnonzero(lattice.label).astype(np.int32), 0.0)
    lattice = _small_enough(lattice)
    labels, index = np.unique(np.append(lattice.label, EPSILON), return_inverse=True)
    word = index[:-1].astype(np.int32)
    source, costs = lattice.source, lattice.costs
    so_far = costs_from_start(lattice.first_arc, lattice.target, costs, True)
    share = np.exp(np.minimum(so_far[lattice.target] - so_far[source] - costs, 0))
    times = np.zeros((0, 2)) if lattice.times is None else lattice.times
    better = word[best_path(lattice)]
    for _ in range(_MAX_ROUNDS):
        guess = _with_gaps(better)
        risk, stats = _align(source, lattice.target, word, share, times, guess)
        posteriors, positions = stats[_POSTERIOR], np.arange(len(guess))
        beaten = posteriors.max(axis=1) > posteriors[positions, guess] + 1e-9
        if not minimise or not beaten.any():
            break
        better = np.where(beaten, posteriors.argmax(axis=1), guess).astype(np.int32)
    return Consensus(*_sausage(lattice, labels.astype(np.int32), stats, guess), risk)


def _small_enough(lattice: Lattice) -> Lattice:
    words = int(np.count_nonzero(lattice.label[best_path(lattice)]))
    most = _MAX_CELLS // (2 * words + 1)
    if most < words:
        raise InputError(f"{words:,} words are too many to align with their alternatives")
    return prune(lattice, max_arcs=most) if lattice.arcs > most else lattice


def _with_gaps(words: Ints) -> Ints:
    """An empty position before, between and after the words, for others to be inserted in."""
    guess = np.zeros(2 * np.count_nonzero(words) + 1, np.int32)
    guess[1::2] = words[words != EPSILON]
    return guess


def _sausage(lattice: Lattice, labels: Ints, stats: Doubles, guess: Ints) -> tuple[Lattice, Ints]:
    present = stats[_POSTERIOR] > 0
    present[np.arange(len(guess)), guess] = True
    cells = np.flatnonzero(present)
    position, word = np.divmod(cells, present.shape[1])
    found = stats.reshape(len(stats), -1).take(cells, axis=1)
    posterior = found[_POSTERIOR].clip(1e-300, 1)
    times = None if lattice.times is None else np.ascontiguousarray((found[_START:] / posterior).T)
    sausage = Lattice(
        lattice.symbols,
        np.searchsorted(position, np.arange(len(guess) + 2)).astype(np.int32),
        (position + 1).astype(np.int32),
        labels[word],
        -np.log(posterior),
        np.zeros(len(word)),
        times=times,
    )
    chosen = (word == guess[position]) & (word != EPSILON)
    return sausage, np.flatnonzero(chosen).astype(np.int32)


@kernel
def _forward(
    source: Ints, target: Ints, word: Ints, share: Doubles, guess: Ints
) -> tuple[float, Ints]:
    """The expected edit distance, and for each arc and prefix of the guess the last edit.

    `share` is the part of all that reaches an arc's target that comes through this arc.
    """
    size = len(guess) + 1
    distance = np.zeros((target.max() + 1, size))
    for q in range(1, size):
        distance[0, q] = distance[0, q - 1] + (guess[q - 1] != EPSILON)
    edits = np.full((len(word), size), _INSERT, np.int32)
    for arc in range(len(word)):
        before, after = distance[source[arc]], distance[target[arc]]
        insertion = 1 + _INSERTION_BIAS if word[arc] != EPSILON else 0.0
        least = before[0] + insertion
        after[0] += share[arc] * least
        for q in range(1, size):
            matched = before[q - 1] + (word[arc] != guess[q - 1])
            inserted = before[q] + insertion
            deleted = least + (guess[q - 1] != EPSILON)
            least = min(matched, inserted, deleted)
            edits[arc, q] = (
                _MATCH if least == matched else _INSERT if least == inserted else _DELETE
            )
            after[q] += share[arc] * least
    return distance[-1, -1], edits


@kernel
def _align(
    source: Ints, target: Ints, word: Ints, share: Doubles, times: Doubles, guess: Ints
) -> tuple[float, Doubles]:
    """The risk, and by position and word: the posterior, and any times weighted by it."""
    risk, edits = _forward(source, target, word, share, guess)
    stats = np.zeros((3 if len(times) else 1, len(guess), word.max() + 1))
    flow = np.zeros((target.max() + 1, len(guess) + 1))
    flow[-1, -1] = 1.0
    for arc in range(len(word) - 1, -1, -1):
        carried = 0.0
        for q in range(len(guess), -1, -1):
            mass, carried = carried + share[arc] * flow[target[arc], q], 0.0
            if not mass:
                continue
            if edits[arc, q] == _INSERT:
                flow[source[arc], q] += mass
            elif edits[arc, q] == _MATCH:
                flow[source[arc], q - 1] += mass
                stats[_POSTERIOR, q - 1, word[arc]] += mass
                if len(times):
                    stats[_START, q - 1, word[arc]] += mass * times[arc, 0]
                    stats[_END, q - 1, word[arc]] += mass * times[arc, 1]
            else:
                carried = mass
                stats[_POSTERIOR, q - 1, EPSILON] += mass
    carried = 0.0
    for q in range(len(guess), 0, -1):  # positions that were deleted before the first arc
        carried += flow[0, q]
        stats[_POSTERIOR, q - 1, EPSILON] += carried
    return risk, stats

"""What each column of the hypotheses says for each phoneme of a name."""

from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from ...pipeline.compiled import Bytes, Doubles, Floats, Ints, kernel, vector_kernel
from ...pipeline.tokens import Tokens
from .columns import align

_LEVELS = 12
_MAX_SURPRISE = 3.2  # so that words unlike any name do not make every name look good
_EDGE_COST = 4.0  # a name's first and last consonants change with the words around it
Positive = Annotated[float, msgspec.Meta(ge=0.03, le=2)]


class Mishearing(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A phoneme is heard as another with odds exp(-distance / spread).

    The spread runs from `clean`, when the hypotheses agree or there is one, to `noisy`, which
    is reached when the share `saturation` of their phonemes is in doubt.
    """

    clean: Positive = 0.07
    noisy: Positive = 0.16
    saturation: Positive = 0.06
    # Unlisted names often differ from listed ones in a syllable. Against such a look-alike, a
    # listed name has log odds `look_alike` at most, and look-alikes vary with `look_alike_spread`.
    look_alike: float = 5.5
    look_alike_spread: Positive = 0.2
    gap: Positive = 0.75  # the distance that a lost or added phoneme counts as


class Evidence(NamedTuple):
    """Log odds by column, or by the boundary before a column, against unlisted words."""

    gain: Floats  # [column, phoneme]: the name has that phoneme here
    edge_gain: Floats  # the same at a name's first or last phoneme
    skip: Floats  # the name has nothing here
    drop: Floats  # [phoneme]: the name has it and no column does
    begin: Doubles  # a token begins here
    finish: Doubles  # a token ends here
    middle: Ints  # [token]: the column of its middle phoneme
    spread: float


class Ear:
    """Turns tokens into evidence, given how phonemes are confused and what names sound like."""

    def __init__(self, distances: Floats, vowel: Bytes, trigrams: Floats, how: Mishearing) -> None:
        self.distances = distances
        self.vowel = vowel
        self.saturation = how.saturation
        self.spreads = np.linspace(how.clean, how.noisy, _LEVELS)
        spread = self.spreads[:, None]
        odds = np.exp(-distances / spread[:, :, None])
        gap = np.exp(-how.gap * np.where(vowel, 1.3, 1.0) / spread)
        total = odds.sum(axis=1) + gap
        self.channel = np.asarray(odds / total[:, None, :], np.float32)  # [level, heard, said]
        self.gap = np.asarray(gap / total, np.float32)
        surprise = np.minimum(-np.log(_smoothed(trigrams)), _MAX_SURPRISE)
        self.rarity = np.asarray(np.exp(surprise), np.float32)

    def listen(self, tokens: Tokens, posteriors: Doubles) -> Evidence:
        starts = tokens.phone_start[tokens.first]
        column_of, columns = align(tokens.phones, starts, self.distances)
        votes, weighted, begin, finish, middle = _tally(
            tokens.phones,
            tokens.phone_start,
            tokens.first,
            posteriors,
            column_of,
            columns,
            self.rarity,
        )
        level = round(min(_doubt(votes) / self.saturation, 1.0) * (_LEVELS - 1))
        gain, edge_gain, skip = _gains(
            votes, weighted, self.channel[level], self.gap[level], self.vowel
        )
        drop = np.log(self.gap[level])
        return Evidence(gain, edge_gain, skip, drop, begin, finish, middle, self.spreads[level])


def _smoothed(trigrams: Floats) -> Doubles:
    """Each order leans on the next lower one, down to a uniform guess."""
    estimate = np.full(trigrams.shape[-1], 1 / trigrams.shape[-1])
    for counts in (trigrams.sum(axis=(0, 1)), trigrams.sum(axis=0), trigrams):
        estimate = (counts + 20 * estimate) / (counts.sum(axis=-1, keepdims=True) + 20)
    return estimate


@kernel
def _tally(
    phones: Bytes,
    phone_start: Ints,
    first: Ints,
    posteriors: Doubles,
    column_of: Ints,
    columns: int,
    rarity: Floats,
) -> tuple[Floats, Floats, Doubles, Doubles, Ints]:
    inventory = rarity.shape[2]
    votes = np.zeros((columns, inventory), np.float32)
    weighted = np.zeros((columns, inventory), np.float32)
    begin, finish = np.zeros(columns + 1), np.zeros(columns + 1)
    middle = np.zeros(len(phone_start) - 1, np.int32)
    for hypothesis in range(len(posteriors)):
        posterior = posteriors[hypothesis]
        before = last = inventory
        reached = 0
        for token in range(first[hypothesis], first[hypothesis + 1]):
            start, end = phone_start[token], phone_start[token + 1]
            if start < end:
                reached = column_of[(start + end) // 2]
                begin[column_of[start]] += posterior
                finish[column_of[end - 1] + 1] += posterior
            middle[token] = reached
            for at in range(start, end):
                votes[column_of[at], phones[at]] += posterior
                weighted[column_of[at], phones[at]] += posterior * rarity[before, last, phones[at]]
                before, last = last, phones[at]
    for at in range(columns + 1):
        # The root softens these: a column's own gain already pays for a rare reading.
        begin[at], finish[at] = 0.5 * np.log(begin[at] + 1e-30), 0.5 * np.log(finish[at] + 1e-30)
    return votes, weighted, begin, finish, middle


@kernel
def _doubt(votes: Floats) -> float:
    """The expected share of phonemes that differ from their column's favourite."""
    dissent = phonemes = 0.0
    for column in range(len(votes)):
        favourite = filled = 0.0
        for vote in votes[column]:
            favourite, filled = max(favourite, vote), filled + vote
        dissent += 1 - max(favourite, 1 - filled)
        phonemes += filled
    return max(dissent, 0.0) / max(phonemes, 1.0)


@vector_kernel
def _gains(
    votes: Floats, weighted: Floats, channel: Floats, gap: Floats, vowel: Bytes
) -> tuple[Floats, Floats, Floats]:
    columns, inventory = votes.shape
    gain = np.zeros((columns, inventory), np.float32)
    edge_gain = np.empty((columns, inventory), np.float32)
    skip = np.empty(columns, np.float32)
    for column in range(columns):
        unvoted, lost, consonant = 1.0, 0.0, 1e-30
        for heard in range(inventory):
            weight = weighted[column, heard]
            unvoted -= votes[column, heard]
            if weight > 0:
                for said in range(inventory):
                    gain[column, said] += weight * channel[heard, said]
                lost += weight * gap[heard] / 4
                consonant += weight * (1 - vowel[heard])
        skip[column] = np.log(max(unvoted, 1e-30) + lost)
        floor = np.log(consonant) - _EDGE_COST
        for said in range(inventory):
            value = np.log(gain[column, said] + np.float32(1e-30))
            gain[column, said] = value
            edge_gain[column, said] = value if vowel[said] else max(value, floor)
    return gain, edge_gain, skip

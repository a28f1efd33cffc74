"""Text as it is spoken and as it sounds, with offsets back to where each piece came from."""

from collections.abc import Sequence
from typing import NamedTuple


class Spoken(NamedTuple):
    """Character `i` of the spoken form came from `written[starts[i]:ends[i]]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def unchanged(cls, text: str) -> "Spoken":
        return cls(text, range(len(text)), range(1, len(text) + 1))


class Phonemes(NamedTuple):
    """`ids` index a phonemizer's inventory; symbol `i` came from input character `offsets[i]`."""

    ids: bytes
    offsets: Sequence[int]

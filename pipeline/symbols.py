"""A decoder's units, and the text that each one spells."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import msgspec
import numpy as np

from .compiled import Ints, code_points

EPSILON = 0
WORD_START = "▁"
_SHARED_SIZE = 1000  # from here on a table is a decoder's, which many lattices share


class Symbols:
    """Unit names by label. Label 0 is epsilon.

    If any name holds `▁`, the units are pieces and that mark starts a word; otherwise each
    unit is a word. Sentence marks, fillers and the like spell nothing.
    """

    _silent = re.compile(
        r"<eps>|</?s>|!(NULL|ENTER|EXIT|SIL|SENT_START|SENT_END)|#\d+|\+\+\w+\+\+"
        r"|(?i:[<\[](sil|hes|speech|laughter|(spoken_|vocalized-)?noise)[>\]])"
    )

    def __init__(self, names: Sequence[str], *, pieces: bool | None = None) -> None:
        self.names = names
        self.pieces = any(WORD_START in name for name in names) if pieces is None else pieces

    def __len__(self) -> int:
        return len(self.names)

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel between processes as one string of bytes, which is copied and not rebuilt."""
        unpack = _unpack_once if len(self) >= _SHARED_SIZE else _unpack
        return unpack, (type(self), self._packed, self.pieces)

    @cached_property
    def _packed(self) -> bytes:
        return msgspec.msgpack.encode(list(self.names))

    @cached_property
    def spellings(self) -> list[str]:
        """What each unit adds to the text, with a space where it starts a word."""
        return [*map(self.spell, range(len(self.names)))]

    @cached_property
    def characters(self) -> tuple[Ints, Ints]:
        """The spellings for kernels: unit `u` is `points[starts[u]:starts[u + 1]]`."""
        starts = np.cumsum([0, *map(len, self.spellings)], dtype=np.int32)
        return code_points("".join(self.spellings)), starts

    def text(self, labels: Sequence[int] | Ints) -> str:
        return " ".join("".join([self.spellings[label] for label in labels]).split())

    def spell(self, label: int) -> str:
        """One of the `spellings`, without the cost of all."""
        name = self.names[label]
        if label == EPSILON or self._silent.fullmatch(name):
            return ""
        name = unicodedata.normalize("NFC", name)
        return name.replace(WORD_START, " ") if self.pieces else " " + name


class Words(Symbols):
    """The words of a text, in which `#3` or `[noise]` is what its writer meant."""

    _silent = re.compile(r"<eps>|</?s>|<sil>")


def _unpack(kind: type[Symbols], packed: bytes, pieces: bool) -> Symbols:
    return kind(msgspec.msgpack.decode(packed), pieces=pieces)


@lru_cache(maxsize=4)
def _unpack_once(kind: type[Symbols], packed: bytes, pieces: bool) -> Symbols:
    """A worker gets the same object every time, so what it derived from the table stays valid."""
    return _unpack(kind, packed, pieces)

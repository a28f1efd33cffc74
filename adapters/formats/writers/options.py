"""What to write."""

import math
from dataclasses import dataclass
from typing import Literal

from ....pipeline.errors import InputError
from ..source import KALDI_FRAME_SHIFT
from ..vocabulary import SymbolTable

OutputFormat = Literal[
    "transcripts", "nbest", "ctm", "sausage", "kaldi", "kaldi-text", "slf", "dot", "svg"
]


@dataclass(frozen=True)
class WriteOptions:
    format: OutputFormat = "transcripts"
    table: SymbolTable | None = None  # gives Kaldi's formats their ids
    mbr: bool = False  # transcripts and CTM: the fewest expected word errors, not the best path
    units: bool = False  # results: the decoder's pieces as they are, not joined into words
    nbest: int = 20
    frame_shift: float = KALDI_FRAME_SHIFT  # seconds for each transition id
    max_arcs: int = 100  # in a picture

    def __post_init__(self) -> None:
        if self.nbest < 1 or self.max_arcs < 1 or not 0 < self.frame_shift < math.inf:
            raise InputError("--nbest, --max-arcs and --frame-shift must be above 0")

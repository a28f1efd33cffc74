"""The training files, split into sentences to learn from and sentences to validate on."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from ....pipeline.errors import InputError, bad_line
from ....pipeline.files import read_lines
from .options import TrainingOptions
from .task import Measured

_MOST_HELD_OUT = 2_000
_HELD_OUT_ONE_IN = 50
_LONGEST_WORD = 1_000


class TrainingText:
    """Reads the files once to count their words, and again whenever sentences are asked for."""

    def __init__(self, paths: Sequence[Path], options: TrainingOptions) -> None:
        if not paths:
            raise InputError("no training text was given")
        self.paths, self.encoding = paths, options.encoding
        self.word_counts: Counter[str] = Counter()
        lines = 0
        for path in paths:
            if path.exists() and not path.is_file():
                raise InputError(f"{path}: training text is read twice, so it must be a plain file")
            for words in self._words(path):
                self.word_counts.update(words)
                lines += 1
        if not lines:
            raise InputError(f"{', '.join(map(str, paths))}: no text to train on")
        self._validation = options.validation
        self._one_in = max(_HELD_OUT_ONE_IN, lines // _MOST_HELD_OUT)
        # A text that is tiny, or would be held out whole, is validated on itself.
        self._holds_out = (
            options.validation is None
            and lines >= 4 * _HELD_OUT_ONE_IN
            and not all(map(self._is_drawn, self._all_sentences()))
        )

    def training(self, path: Path) -> Iterator[str]:
        return (line for line in self._sentences(path) if not self._is_held_out(line))

    def validation(self) -> tuple[list[str], Measured]:
        if self._validation:
            if given := list(self._sentences(self._validation)):
                return given, "validation"
            raise InputError(f"{self._validation}: no text to validate on")
        if held := dict.fromkeys(filter(self._is_held_out, self._all_sentences())):
            return list(held), "validation"
        return list(islice(self._all_sentences(), _MOST_HELD_OUT)), "training-text"

    def _is_held_out(self, sentence: str) -> bool:
        return self._holds_out and self._is_drawn(sentence)

    def _is_drawn(self, sentence: str) -> bool:
        # By its hash, so that no copy of a validation sentence is trained on.
        return zlib.crc32(sentence.encode()) % self._one_in == 0

    def _all_sentences(self) -> Iterator[str]:
        return (line for path in self.paths for line in self._sentences(path))

    def _sentences(self, path: Path) -> Iterator[str]:
        return map(" ".join, self._words(path))

    def _words(self, path: Path) -> Iterator[list[str]]:
        for number, line in enumerate(read_lines(path, self.encoding), 1):
            words = line.split()
            if len(line) > _LONGEST_WORD and max(map(len, words), default=0) > _LONGEST_WORD:
                raise bad_line(path, number, f"a word has over {_LONGEST_WORD} characters")
            if words:
                yield words

"""Users' own pronunciations, which win over the rules and the built-in words."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...pipeline.errors import bad_line
from ...pipeline.files import read_lines
from ...pipeline.sheets import declared_separator, heading
from .hangul import compose, split
from .rules import NEUTRAL

_SEPARATORS = "\t;,"  # a row is parted by the first of these that it has
_WORD_HEADINGS = {
    "단어",
    "낱말",
    "어휘",
    "표기",
    "표제어",
    "철자",
    "이름",
    "지명",
    "word",
    "spelling",
}
_SOUND_HEADINGS = {"발음", "표준발음", "발음표기", "소리", "읽기", "독음", "pronunciation", "sound"}


class UserLexicon:
    """Rows of `word<TAB>pronunciation[|alternative]`. A later row replaces an earlier one."""

    def __init__(self, paths: Sequence[Path], encoding: str, ignore_spaces: bool) -> None:
        self.respellings: dict[str, list[str]] = {}
        for path in paths:
            for word, respellings in _rows(path, encoding):
                gap = "" if ignore_spaces else " "
                self.respellings[word.replace(" ", gap)] = [
                    each.replace(" ", gap) for each in respellings
                ]
        self._lengths = sorted({len(word) for word in self.respellings}, reverse=True)
        self._initials = {word[0] for word in self.respellings}
        self.choices = max(map(len, self.respellings.values()), default=1)

    def respell(self, letters: str, choice: int = 0) -> tuple[str, set[int]]:
        """`letters` with listed words written as they sound, and the indexes inside those words."""
        respelled = list(letters)
        inside: set[int] = set()
        end = 0
        for start, letter in enumerate(letters):
            if start >= end and letter in self._initials:
                for length in self._lengths:
                    if options := self.respellings.get(letters[start : start + length]):
                        end = start + len(options[0])
                        respelled[start:end] = options[min(choice, len(options) - 1)]
                        inside.update(range(start + 1, end))
                        break
        return "".join(respelled), inside


def _rows(path: Path, encoding: str) -> Iterator[tuple[str, list[str]]]:
    separators = _SEPARATORS
    for number, line in enumerate(read_lines(path, encoding), 1):
        if declared := declared_separator(line):
            separators = declared + _SEPARATORS
            continue
        if not line.strip() or line.startswith("#"):
            continue
        separator = next((each for each in separators if each in line), "\t")
        word, said, *rest = (
            " ".join(field.strip(' "').split()) for field in f"{line}{separator}".split(separator)
        )
        if not (word or said or any(rest)):  # a spreadsheet's blank row
            continue
        if heading(word) in _WORD_HEADINGS and heading(said) in _SOUND_HEADINGS:
            continue
        if not re.fullmatch("[가-힣 ]+\t[가-힣 |]+", f"{word}\t{said}"):
            raise bad_line(
                path, number, "expected a word, a tab and its pronunciation, both in Hangul"
            )
        sounds = said.replace(" ", "").split("|")
        if any(len(sound) != len(word.replace(" ", "")) for sound in sounds):
            raise bad_line(path, number, f"{said} must have as many syllables as {word}")
        yield word, [_respelling(word, sound) for sound in sounds]


def _respelling(word: str, sound: str) -> str:
    """The sound with the word's spaces, and with its last coda, which a particle would reveal."""
    onset, vowel, coda = split(sound[-1])
    written_coda = split(word[-1])[2]
    last = compose(onset, vowel, written_coda if NEUTRAL[written_coda] == coda else coda)
    syllables = iter(sound[:-1] + last)
    return "".join(" " if letter == " " else next(syllables) for letter in word)

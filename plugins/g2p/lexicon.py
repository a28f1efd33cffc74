"""What spelling does not show: the built-in table of morphemes, `words.txt`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .hangul import split

WORDS = Path(__file__).with_name("words.txt")
ANY_SYLLABLE = "."
WORD_EDGE = "_"
PAUSE = "|"


class Entry(NamedTuple):
    """A change that happens where one of `before` meets one of `after`."""

    changes: list[str]
    """The standard one, then the permitted one if there is one."""
    joint: str
    before: dict[str, tuple[str, ...]]
    """Keyed by the last syllable's coda. Empty when any syllables will do."""
    depth: int
    """How many syllables of the same word must precede."""
    after: tuple[str, ...]


def entries_at(coda: str, syllable: str, spaced: bool) -> Iterator[Entry]:
    """The entries that may hold between `coda` and `syllable`, the one that wins first."""
    excluded = "word" if spaced else "space"
    for entry in _entries_before(syllable):
        if entry.joint != excluded and (not entry.before or coda in entry.before):
            yield entry


@cache
def _entries_before(syllable: str) -> list[Entry]:
    lines = _lines_by_first_letter()
    return [
        _entry(line)
        for line in sorted({*lines.get(syllable, ()), *lines.get(split(syllable)[0], ())})
    ]


# Rank, heading, and the two sides of the colon. A line is parsed further when a text needs it.
_Line = tuple[int, str, str, str]


@cache
def _lines_by_first_letter() -> dict[str, list[_Line]]:
    lines = defaultdict(list)
    heading = ""
    text = re.sub("(?m)^#.*", "", WORDS.read_text("utf-8")).replace("\n  ", " ")
    for rank, line in enumerate(re.split("[;\n]", text)):
        if line.startswith("["):
            heading = line.strip("[]")
        elif line:
            before, after = line.split(":")
            for word in after.split():
                lines[word[0]].append((rank, heading, before, after))
    return lines


@cache
def _entry(line: _Line) -> Entry:
    _rank, heading, before, after = line
    _article, changes, joint = heading.split()
    by_coda: dict[str, list[str]] = defaultdict(list)
    depth = before.count(ANY_SYLLABLE)
    for word in [] if depth else before.split():
        by_coda[split(word[-1])[2]] += _with_edges(word)
    following = [
        form for word in after.split() for form in (_with_edges(word) if word >= "가" else [""])
    ]
    preceding = {coda: tuple(words) for coda, words in by_coda.items()}
    return Entry(changes.split("|"), joint, preceding, depth, tuple(following))


def _with_edges(word: str) -> list[str]:
    if WORD_EDGE not in word:
        return [word]
    return [word.replace(WORD_EDGE, edge) for edge in (" ", PAUSE)]

"""Rewriting a text by a list of patterns, while keeping where each character came from."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from ...pipeline.speech import Spoken


class Piece(NamedTuple):
    """`text[start:end]` is said as `said`. Unless it is `glued`, it begins a word."""

    start: int
    end: int
    said: str
    glued: bool = False


def piece(found: re.Match[str], group: int | str, said: str, glued: bool = False) -> Piece:
    return Piece(*found.span(group), said, glued)


# Reads what its pattern found, perhaps with what follows. No pieces means "not mine after all".
Reader = Callable[[re.Match[str]], list[Piece]]
Rule = tuple[re.Pattern[str], Reader]

# Forms that only look different: jamo that spell a syllable, accents, full-width and enclosed
# letters, squared units. Other compatibility forms (², ½, ㄱ) mean something, so they stay.
_FOLDABLE = re.compile(
    "[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?|[가-힣][\u11a8-\u11c2]|[A-Za-z][\u0300-\u036f]{1,4}"
    "|[\u00a0\u00b5\u2000-\u200a\u202f\u3000\uff01-\uff5e\uffe0-\uffe6\u2103\u2109\u2113\u2460-\u2473\u3371-\u33df]"
)


def scan(text: str, trigger: re.Pattern[str], rules: Sequence[Rule]) -> Iterator[Piece]:
    """Wherever `trigger` finds something, the pieces of the first rule that reads it."""
    at = 0
    while found := trigger.search(text, at):
        at = found.end()
        for pattern, read in rules:
            if (match := pattern.match(text, found.start())) and (pieces := read(match)):
                yield from pieces
                at = pieces[-1].end
                break


def rewrite(
    text: str, pieces_of: Callable[[str], Iterable[Piece]], clinging: re.Pattern[str]
) -> Spoken:
    """Fold `text` and apply its pieces. What `clinging` matches follows one without a space."""
    if not _FOLDABLE.search(text):
        return _assemble(text, pieces_of(text), clinging)
    folded = _assemble(text, _folds(text), None)
    said, starts, ends = _assemble(folded.text, pieces_of(folded.text), clinging)
    # A space that was added covers nothing, and must still cover nothing.
    return Spoken(
        said,
        [folded.starts[start] for start in starts],
        [
            folded.ends[end - 1] if end > start else folded.starts[start]
            for start, end in zip(starts, ends, strict=True)
        ],
    )


def _folds(text: str) -> Iterator[Piece]:
    for found in _FOLDABLE.finditer(text):
        yield piece(found, 0, unicodedata.normalize("NFKC", found[0]), glued=True)


def _assemble(text: str, pieces: Iterable[Piece], clinging: re.Pattern[str] | None) -> Spoken:
    said: list[str] = []
    starts: list[int] = []
    ends: list[int] = []

    def add(words: str, start: int, end: int) -> None:
        said.extend(words)
        if len(words) == end - start and text.startswith(words, start):
            starts.extend(range(start, end))
            ends.extend(range(start + 1, end + 1))
        else:
            starts.extend([start] * len(words))
            ends.extend([end] * len(words))

    def copy(start: int, end: int, after_change: bool) -> None:
        begins_word = start < end and text[start].isalnum() and said and said[-1].isalnum()
        if after_change and begins_word and clinging and not clinging.match(text, start):
            add(" ", start, start)
        add(text[start:end], start, end)

    done, changed = 0, False
    for start, end, words, glued in pieces:
        copy(done, start, changed)
        if words and not glued and said and said[-1].isalnum():
            add(" ", start, start)
        add(words, start, end)
        done, changed = end, words != text[start:end]
    copy(done, len(text), changed)
    return Spoken("".join(said), starts, ends)

"""Sentence pairs from a table, from two aligned files, or from two subtitle files."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from ...pipeline.errors import InputError, bad_line
from ...pipeline.files import read_lines
from .pair_table import read_table

Pair = tuple[str, str]

_TIME = r"(\d{1,3}):(\d\d?):(\d\d?[,.]\d{1,3})"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}")
_STYLING = re.compile(r"<[^<>]*>|\{[^{}]*\}")
_MIN_OVERLAP = 0.5  # of the shorter of two cues, for them to say the same thing


def read_pairs(paths: Sequence[str], encoding: str = "utf-8") -> Iterator[Pair]:
    """One file is a table of two columns. Two are subtitles (.srt), or else aligned by line."""
    subtitles = [path.lower().endswith((".srt", ".srt.gz")) for path in paths]
    if subtitles == [False]:
        return read_table(paths[0], encoding)
    if subtitles == [False, False]:
        return _aligned(paths[0], paths[1], encoding)
    if subtitles == [True, True]:
        return _subtitles(paths[0], paths[1], encoding)
    raise InputError("give one table, two aligned text files, or two .srt files")


def _aligned(source: str, target: str, encoding: str) -> Iterator[Pair]:
    lines = zip_longest(read_lines(source, encoding), read_lines(target, encoding))
    for number, (left, right) in enumerate(lines, 1):
        if left is not None and right is not None:
            yield left, right
        elif (left or right or "").strip():
            longer, shorter = (source, target) if left else (target, source)
            raise bad_line(longer, number, f"{shorter} has no such line, so they do not align")


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]


def _read_cues(path: str, encoding: str) -> list[_Cue]:
    cues: list[_Cue] = []
    for number, line in enumerate(read_lines(path, encoding), 1):
        if timing := _TIMING.match(line):
            if cues and cues[-1].lines and cues[-1].lines[-1].isdigit():
                cues[-1].lines.pop()  # the number of the cue that begins here
            cues.append(_Cue(_seconds(*timing.groups()[:3]), _seconds(*timing.groups()[3:]), []))
        elif "-->" in line and line.lstrip()[0].isdigit():
            raise bad_line(path, number, "expected times as in 00:01:02,500 --> 00:01:04,000")
        elif cues and line.strip():
            cues[-1].lines.append(_STYLING.sub("", line).strip())
    if not cues:
        raise InputError(f"{path}: holds no subtitles")
    return sorted(cues)


def _seconds(hours: str, minutes: str, seconds: str) -> float:
    return 3600 * int(hours) + 60 * int(minutes) + float(seconds.replace(",", "."))


def _subtitles(source: str, target: str, encoding: str) -> Iterator[Pair]:
    """Cues that overlap in time form a pair, since one may be split in the other language."""
    left, right = _read_cues(source, encoding), _read_cues(target, encoding)
    groups: list[tuple[set[int], set[int]]] = []
    for at_left, at_right in _overlaps(left, right):
        if not groups or (at_left not in groups[-1][0] and at_right not in groups[-1][1]):
            groups.append((set(), set()))
        groups[-1][0].add(at_left)
        groups[-1][1].add(at_right)
    if not groups:
        raise InputError(f"{source} and {target}: no two subtitles are shown at the same time")
    for lefts, rights in groups:
        yield _text(left, lefts), _text(right, rights)


def _overlaps(left: list[_Cue], right: list[_Cue]) -> Iterator[tuple[int, int]]:
    at_left = at_right = 0
    while at_left < len(left) and at_right < len(right):
        one, other = left[at_left], right[at_right]
        shared = min(one.end, other.end) - max(one.start, other.start)
        if shared > 0 and shared >= _MIN_OVERLAP * min(
            one.end - one.start, other.end - other.start
        ):
            yield at_left, at_right
        if one.end <= other.end:
            at_left += 1
        else:
            at_right += 1


def _text(cues: list[_Cue], chosen: set[int]) -> str:
    return " ".join(line for at in sorted(chosen) for line in cues[at].lines)

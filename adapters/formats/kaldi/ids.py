"""Telling utterance ids from the first words of sentences."""

import re
from collections.abc import Sequence
from itertools import pairwise

_COMPOUND = re.compile(r"(?=\S*\d)(?=\S*[-_])[A-Za-z0-9][-\w.]{3,}", re.ASCII)
_RECORDING = re.compile(r"\S+\.(?:wav|flac|mp3|m4a|aac|ogg|opus|webm|mp4|pcm|raw|sph|amr)", re.I)
_NUMBERED = re.compile(r"((?:[^\W\d]\S{0,99}?)?)([0-9]{1,18})")
# Without such a stem, a number may well be a house's, a road's (M25) or a floor's (B2).
_ID_STEM = re.compile(r"[a-z].*|[A-Z].{2,}")
_LIST_MARK = re.compile(r"\A\s*\(?([0-9]{1,6})[.)](?=\s|[가-힣](?!\S*\.\w)|\Z)")


def without_list_mark(line: str) -> str:
    """The number of `1. 집에 가자` as a plain key."""
    return _LIST_MARK.sub(r"\1 ", line)


def are_ids(keys: Sequence[str], *, has_words: bool) -> bool:
    """Whether the first words of some lines are ids. `has_words` says that more follow."""
    if len(set(keys)) < 2:
        return False
    is_distinct = len(set(keys)) == len(keys)
    if is_distinct and all(map(_COMPOUND.fullmatch, keys)):
        return True
    if not has_words:
        return False
    if is_distinct and all(map(_RECORDING.fullmatch, keys)):
        return True
    numbered = [found for key in keys if (found := _NUMBERED.fullmatch(key))]
    shapes = {re.sub("[0-9]+", "0", found[1]) for found in numbered}
    if len(numbered) < len(keys) or len(shapes) > 1:
        return False
    digits = [found[2] for found in numbered]
    if is_distinct and (_ID_STEM.fullmatch(shapes.pop()) or _are_padded(digits)):
        return True
    return _are_counting([*map(int, digits)])


def _are_padded(digits: list[str]) -> bool:
    return len({*map(len, digits)}) == 1 and any(len(d) > 1 and d[0] == "0" for d in digits)


def _are_counting(numbers: list[int]) -> bool:
    """Failed utterances leave gaps, and each of several inputs counts from 1 again."""
    steps, distinct = list(pairwise(numbers)), len(set(numbers))
    if min(numbers) > 1:
        return len(steps) > 1 and all(after == before + 1 for before, after in steps)
    restarts = all(after > before or before > after == 1 for before, after in steps)
    return max(numbers) < 2 * distinct and (distinct == len(numbers) or restarts)

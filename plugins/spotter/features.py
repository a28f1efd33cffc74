"""Feature templates, and looking their features up.

A template is atoms joined by spaces. An atom is a token view at a place: `text[-1]` counts from
the token (or a span's first), `text[end+1]` from a span's last, `text[last]` from the sentence's
last. `action` is the utterance's action; `length`, `whole` and the match views describe a span.
Templates that end in the same `@tag` share their weights, which makes a bag of positions.
"""

import re
from collections.abc import Sequence

import numpy as np
from numba import njit

from ...pipeline.compiled import Ints, kernel
from .views import MATCH_VIEWS, hashed, mix

_ATOM = re.compile(r"(\w+)(?:\[(end|last)?([+-]?\d+)?\])?")
_HERE, _END, _LAST, _MATCH, _ACTION, _LENGTH, _WHOLE = range(7)
_PLACES = {None: _HERE, "end": _END, "last": _LAST}
_SPECIAL = {"action": _ACTION, "length": _LENGTH, "whole": _WHOLE}
_MAX_ATOMS = 5
_SEED, _ATOMS, _MOVES, _HEADER = 0, 1, 2, 3
_BEFORE, _AFTER = 1, 2


def compile_templates(templates: Sequence[str], views: Sequence[str]) -> Ints:
    """A row each: seed, atom count, whether it moves with the token, (place, view, offset)…"""
    table = np.zeros((len(templates), _HEADER + 3 * _MAX_ATOMS), np.int32)
    for row, template in zip(table, templates, strict=True):
        body, _, tag = template.partition("@")
        atoms = [_compile_atom(views, *groups) for groups in _ATOM.findall(body)]
        row[:_HEADER] = hashed(tag or body), len(atoms), any(atom[0] == _HERE for atom in atoms)
        row[_HEADER : _HEADER + 3 * len(atoms)] = [number for atom in atoms for number in atom]
    return table


def _compile_atom(views: Sequence[str], name: str, place: str, offset: str) -> tuple[int, int, int]:
    if name in _SPECIAL:
        return _SPECIAL[name], 0, 0
    if name in MATCH_VIEWS:
        return _MATCH, MATCH_VIEWS.index(name), 0
    return _PLACES[place or None], views.index(name), int(offset or 0)


@njit(inline="always")
def feature_key(
    templates: Ints,
    template: int,
    views: Ints,
    start: int,
    end: int,
    action: int,
    matches: Ints,
    match: int,
    whole: int,
) -> int:
    """The feature of tokens `start` to `end` (inclusive) of a sentence, or 0 if it is absent."""
    key = np.int64(templates[template, _SEED])
    for at in range(_HEADER, _HEADER + 3 * templates[template, _ATOMS], 3):
        place, view = templates[template, at], templates[template, at + 1]
        if place <= _LAST:
            origin = start if place == _HERE else end if place == _END else len(views) - 1
            token = origin + templates[template, at + 2]
            value = _BEFORE if token < 0 else _AFTER if token >= len(views) else views[token, view]
        elif place == _MATCH:
            value = matches[match, view]
        else:
            value = action if place == _ACTION else end - start + 1 if place == _LENGTH else whole
        if not value:
            return 0
        key = (key + value) * 0x2545F4914F6CDD1D
        key ^= key >> 29
    return max(int(key >> 16 & 0x7FFFFFFF), 1)


@kernel
def token_keys(templates: Ints, views: Ints, action: int) -> Ints:
    """One sentence's features: [token, template]."""
    keys = np.zeros((len(views), len(templates)), np.int32)
    for token in range(len(views)):
        for template in range(len(templates)):
            keys[token, template] = feature_key(
                templates, template, views, token, token, action, views, 0, 0
            )
    return keys


@kernel
def sentence_keys(templates: Ints, views: Ints) -> Ints:
    """One sentence's distinct features, from just before its first token to its last."""
    keys = np.empty((len(views) + 1) * len(templates), np.int32)
    seen = np.zeros(1 << int(np.log2(len(keys) + 1) + 2), np.int32)
    count = 0
    for template in range(len(templates)):
        for token in range(-1, len(views) if templates[template, _MOVES] else 0):
            key = feature_key(templates, template, views, token, token, 0, views, 0, 0)
            slot = key & (len(seen) - 1)
            while seen[slot] and seen[slot] != key:
                slot = (slot + 1) & (len(seen) - 1)
            if key and not seen[slot]:
                seen[slot] = keys[count] = key
                count += 1
    return keys[:count]


@kernel
def span_keys(templates: Ints, views: Ints, match_at: Ints, matches: Ints, action: int) -> Ints:
    """One sentence's features: [first token, length - 1, template]."""
    longest = min(match_at.shape[1], len(views))
    keys = np.zeros((len(views), longest, len(templates)), np.int32)
    for start in range(len(views)):
        whole = 1
        for end in range(start, min(start + longest, len(views))):
            whole, match = mix(whole, views[end, 0]), match_at[start, end - start]
            for template in range(len(templates)):
                keys[start, end - start, template] = feature_key(
                    templates, template, views, start, end, action, matches, match, whole
                )
    return keys


def frequent(keys: Ints, min_count: int, most: int | None = None) -> Ints:
    """The distinct keys that occur so often, or the `most` commonest of those.

    Sorts `keys` in place, as they may be many.
    """
    keys.sort()
    starts = np.flatnonzero(np.r_[len(keys) > 0, keys[1:] != keys[:-1]])
    counts = np.diff(starts, append=len(keys)) * (keys[starts] != 0)
    commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)]
    return keys[starts[np.sort(commonest[:most])]]


@kernel
def build_table(keys: Ints) -> Ints:
    """An open-addressing table of (key, its position in `keys`)."""
    table = np.zeros((1 << int(np.log2(len(keys) + 1) + 2), 2), np.int32)
    for row in range(len(keys)):
        slot = keys[row] & (len(table) - 1)
        while table[slot, 0]:
            slot = (slot + 1) & (len(table) - 1)
        table[slot, 0], table[slot, 1] = keys[row], row
    return table


@kernel
def look_up(table: Ints, keys: Ints) -> None:
    """Replace each of a flat array of keys by its row, or by -1."""
    for at in range(len(keys)):
        key = keys[at]
        slot = key & (len(table) - 1)
        while key and table[slot, 0] and table[slot, 0] != key:
            slot = (slot + 1) & (len(table) - 1)
        keys[at] = table[slot, 1] if key and table[slot, 0] else -1

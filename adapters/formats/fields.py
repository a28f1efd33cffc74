"""The words among the fields that a compiled parser has found."""

import numpy as np

from ...pipeline.compiled import Bytes, Ints, kernel
from ...pipeline.scanning import NEWLINE
from .vocabulary import decode


def words_of(lines: bytes) -> list[str]:
    """The words of `distinct_fields`. An empty one is epsilon."""
    return [word or "<eps>" for word in decode(lines, "a word").split("\n")[:-1]]


@kernel
def distinct_fields(data: Bytes, starts: Ints, ends: Ints) -> tuple[Bytes, Ints]:
    """The different fields among `data[starts[f]:ends[f]]`, a line each, and each `f`'s line."""
    size = 16
    while size < 2 * len(starts):
        size *= 2
    slots = np.full(size, -1, np.int32)  # the first field that hashed there
    index = np.empty(len(starts), np.int32)
    joined = np.empty((ends - starts).sum() + len(starts), np.uint8)
    count = written = 0
    for field in range(len(starts)):
        start, length = starts[field], ends[field] - starts[field]
        code = 0
        for at in range(start, start + length):
            code = (code + int(data[at])) * 0x2545F4914F6CDD1D
        slot = (code >> 32) & (size - 1)
        while slots[slot] >= 0:
            other = slots[slot]
            same = ends[other] - starts[other] == length
            for at in range(length if same else 0):
                same &= data[starts[other] + at] == data[start + at]
            if same:
                break
            slot = (slot + 1) & (size - 1)
        if slots[slot] >= 0:
            index[field] = index[slots[slot]]
            continue
        slots[slot], index[field] = field, count
        count += 1
        for at in range(length):
            joined[written + at] = data[start + at]
        joined[written + length] = NEWLINE
        written += length + 1
    return joined[:written], index

"""Kaldi's sausages: `key [ 0 1 ] [ 1 0.62 2 0.38 ]`, bins of words and their posteriors."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from ....pipeline.errors import InputError
from ....pipeline.lattice import Lattice
from ....pipeline.utterance import Utterance
from ..limits import MAX_ARCS
from ..source import KALDI_FRAME_SHIFT, Head, Source
from ..streams import Window
from ..vocabulary import decode
from .library import kaldi_io
from .tables import BINARY, count_in, keys, side_table, take_exactly, take_line

_Bins = list[list[tuple[str, float]]]
_TEXT = re.compile(r"\S+\s+\[ +\S+ +[-+.\de]+ ")
# Two counts and a pair. In a list of integers the last of these numbers would be an integer too.
_BINARY = re.compile(rb"\s*\S+ \0B\x04....\x04.\0\0\0\x04....\x04...[\x01-\x3f]", re.DOTALL)


class SausageReader:
    def recognises(self, head: Head) -> bool:
        return bool(_BINARY.match(head.data) or _TEXT.match(head.text))

    def read(self, source: Source) -> Iterator[Utterance]:
        window = Window(source.stream)
        times = side_table(source, "times")
        for key in keys(window, source.name):
            try:
                build = take_sausage(window, source)
            except InputError as error:
                raise InputError(f"{source.name}, utterance {key}: {error}") from error
            if times:
                build = partial(_timed, build, times.fields(key))
            yield source.utterance(key, f"utterance {key}", build)


def take_sausage(window: Window, source: Source) -> Callable[[], Lattice]:
    """Pass one sausage. Gives what builds its lattice."""
    if window.peek(2) == BINARY:
        data = _take_binary(window)
        return lambda: _lattice(source, _binary_bins(data))
    line = take_line(window)
    return lambda: _lattice(source, _text_bins(decode(line, "the line").split()))


def _take_binary(window: Window) -> bytes:
    parts, room = [take_exactly(window, 7)], MAX_ARCS
    for _ in range(count_in(parts[0][2:])):
        parts.append(take_exactly(window, 5))
        pairs = count_in(parts[-1], room)
        room -= pairs
        parts.append(take_exactly(window, 10 * pairs))
        if not pairs or parts[-1][::5].strip(b"\4"):
            raise InputError("a bin is empty or damaged")
    return b"".join(parts)


def _binary_bins(data: bytes) -> _Bins:
    bins = kaldi_io().read_post(io.BytesIO(data))
    return [[(str(word), posterior) for word, posterior in pairs] for pairs in bins]


def _text_bins(fields: list[str]) -> _Bins:
    bins: _Bins = []
    rest = iter(fields)
    try:
        for opening in rest:
            if opening != "[":
                raise ValueError(opening)
            bins.append([])
            while (word := next(rest)) != "]":
                bins[-1].append((word, float(next(rest))))
    except (ValueError, StopIteration) as error:
        raise InputError("a bin is not `[ word posterior … ]`; is the file truncated?") from error
    return bins


def _lattice(source: Source, bins: _Bins) -> Lattice:
    posteriors = np.array([posterior for pairs in bins for _, posterior in pairs])
    if not ((posteriors >= 0) & (posteriors <= 1.01)).all():
        raise InputError("a posterior is not between 0 and 1")
    symbols, labels = source.vocabulary.from_tokens([word for pairs in bins for word, _ in pairs])
    position = np.repeat(np.arange(len(bins)), np.array([*map(len, bins)], np.int64))
    with np.errstate(divide="ignore"):
        costs = 0 - np.log(posteriors)
    lattice = Lattice.from_arcs(
        symbols, position, position + 1, labels, costs, 0 * position, start=0, final=len(bins)
    )
    if bins and not lattice.arcs:
        raise InputError("a bin has no word with a posterior above 0")
    return lattice


def _timed(build: Callable[[], Lattice], fields: list[str]) -> Lattice:
    """Add each bin's frames, given as `0 0 ; 0 2`."""
    lattice = build()
    try:
        frames = np.array([field for field in fields if field != ";"], np.float64)
        times = KALDI_FRAME_SHIFT * frames.reshape(lattice.states - 1, 2)
    except ValueError as error:
        raise InputError("the table of times beside it does not fit its bins") from error
    return replace(lattice, times=times[lattice.source])


READER = SausageReader()

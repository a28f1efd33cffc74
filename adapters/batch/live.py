"""Answering a pipe as it speaks, yet in whole chunks when it is ahead of us."""

import queue
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from .job import CHUNK_UTTERANCES, Chunk, chunked

if TYPE_CHECKING:
    from ...pipeline.utterance import Utterance


class _Consumer(threading.Thread):
    """The work goes on here, since only the main thread can be interrupted while it reads."""

    def __init__(self, consume: Callable[[Iterable[Chunk]], None]) -> None:
        super().__init__(daemon=True)
        self.waiting: queue.Queue[Utterance | None] = queue.Queue(2 * CHUNK_UTTERANCES)
        self.failure: BaseException | None = None
        self._consume = consume
        self._ended = False

    def run(self) -> None:
        try:
            self._consume(self._chunks())
        except BaseException as error:
            self.failure = error
            while not self._ended:  # never leave the reader blocked on a full queue
                self._ended = self.waiting.get() is None

    def _chunks(self) -> Iterator[Chunk]:
        while not self._ended:
            yield from chunked(self._at_hand())
            yield Chunk([])

    def _at_hand(self) -> Iterator["Utterance"]:
        while (utterance := self.waiting.get()) is not None:
            yield utterance
            if self.waiting.empty():
                return
        self._ended = True


def follow(utterances: Iterable["Utterance"], consume: Callable[[Iterable[Chunk]], None]) -> None:
    """Have `consume` take the utterances in chunks, none of which waits for more input."""
    consumer = _Consumer(consume)
    consumer.start()
    try:
        for utterance in utterances:
            if consumer.failure:
                break
            consumer.waiting.put(utterance)
    finally:
        consumer.waiting.put(None)
        consumer.join()
    if consumer.failure:
        raise consumer.failure

"""Answering a pipe as it speaks, yet in whole chunks when it is ahead of us."""

import threading
from collections.abc import Callable, Iterable, Iterator

from ...pipeline.utterance import Utterance
from .job import Chunk, is_full

_LINGER_SECONDS = 0.01  # how long an utterance waits for others to share its chunk


class _Consumer(threading.Thread):
    """The work goes on here, since only the main thread can be interrupted while it reads.

    The reader rests while a full chunk is worked on: running both at once only fights for the GIL.
    """

    def __init__(self, consume: Callable[[Iterable[Chunk]], None]) -> None:
        super().__init__(daemon=True)
        self.failure: BaseException | None = None
        self._consume = consume
        self._changed = threading.Condition()
        self._held: list[Utterance] = []
        self._arcs = 0
        self._ended = False

    def put(self, utterance: Utterance) -> None:
        with self._changed:
            self._held.append(utterance)
            self._arcs += utterance.lattice.arcs
            if len(self._held) == 1 or self._is_due():
                self._changed.notify()
            self._changed.wait_for(lambda: self._ended or not self._is_due())

    def end(self) -> None:
        with self._changed:
            self._ended = True
            self._changed.notify()

    def run(self) -> None:
        try:
            self._consume(self._chunks())
        except BaseException as error:
            self.failure = error
            self.end()

    def _is_due(self) -> bool:
        return self._ended or is_full(len(self._held), self._arcs)

    def _chunks(self) -> Iterator[Chunk]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._held or self._ended)
                self._changed.wait_for(self._is_due, _LINGER_SECONDS)
                taken, arcs = self._held.copy(), self._arcs
            if not taken:
                return
            yield Chunk(taken)
            with self._changed:
                del self._held[: len(taken)]
                self._arcs -= arcs
                self._changed.notify()
                is_quiet = not self._changed.wait_for(lambda: self._held, _LINGER_SECONDS)
            if is_quiet:
                yield Chunk([])


def follow(utterances: Iterable[Utterance], consume: Callable[[Iterable[Chunk]], None]) -> None:
    """Have `consume` take the utterances in chunks, none of which waits long for more input."""
    consumer = _Consumer(consume)
    consumer.start()
    try:
        for utterance in utterances:
            consumer.put(utterance)
            if consumer.failure:
                break
    finally:
        consumer.end()
        consumer.join()
    if consumer.failure:
        raise consumer.failure

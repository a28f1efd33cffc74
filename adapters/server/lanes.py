"""Running work off the event loop, most urgent first."""

import asyncio
import itertools
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import PriorityQueue
from typing import Any, TypeVar

Value = TypeVar("Value")
_Entry = tuple[float, int, Callable[[], Any], asyncio.Future[Any]]


class Lane:
    """One thread. Its queue is bounded by its callers, each of whom waits for one job at a time."""

    def __init__(self, name: str) -> None:
        self._queue = PriorityQueue[_Entry]()
        self._order = itertools.count()
        # A daemon, so that a stage that hangs cannot keep a stopped server alive.
        threading.Thread(target=self._work, name=name, daemon=True).start()

    def submit(self, work: Callable[[], Value], due: float) -> asyncio.Future[Value]:
        """Work that is due earlier runs first. Cancelling the future skips work not yet begun."""
        future: asyncio.Future[Value] = asyncio.get_running_loop().create_future()
        self._queue.put((due, next(self._order), work, future))
        return future

    def _work(self) -> None:
        while True:
            self._run(*self._queue.get()[2:])

    @staticmethod
    def _run(work: Callable[[], Any], future: asyncio.Future[Any]) -> None:
        if future.cancelled():
            return
        try:
            outcome = future.set_result, work()
        except Exception as error:
            outcome = future.set_exception, error
        with suppress(RuntimeError):  # the loop has closed
            future.get_loop().call_soon_threadsafe(_settle, future, *outcome)


def _settle(future: asyncio.Future[Any], setter: Callable[[Any], None], value: Any) -> None:
    if not future.cancelled():
        setter(value)

"""Holding one client to its share: a rate, and a bounded backlog."""

import asyncio
from collections import deque

from .jobs import Job
from .messages import Error, Refusal
from .settings import Limits

_MAX_WAITING = 256
_MAX_WAITING_BYTES = 2 * 2**20


class Rate:
    """A token bucket."""

    def __init__(self, limits: Limits, now: float) -> None:
        self._limits = limits
        self._tokens = float(limits.max_burst)
        self._updated = now

    def refusal(self, now: float) -> Refusal | None:
        rate, burst = self._limits.max_rate, self._limits.max_burst
        self._tokens = min(burst, self._tokens + (now - self._updated) * rate)
        self._updated = now
        if self._tokens >= 1:
            self._tokens -= 1
            return None
        return Refusal("rate_limited", f"over {rate:g} messages a second, or {burst:,} at once")


def _weight(item: Job | Error) -> int:
    return item.size if isinstance(item, Job) else 0


class Backlog:
    """A connection's unanswered messages, in order.

    While it is full the connection is not read, so TCP slows the client and nothing is lost.
    """

    def __init__(self) -> None:
        self._items = deque[Job | Error]()
        self._partials: dict[str | int, Job] = {}
        self._bytes = 0
        self._filled = asyncio.Event()
        self._emptied = asyncio.Event()

    def __len__(self) -> int:
        return len(self._items)

    def add(self, item: Job | Error) -> bool:
        """Gives whether the item made a waiting partial stale, and so took it out."""
        stale = None
        if isinstance(item, Job):
            if stale := self._partials.pop(item.id, None):
                self._items.remove(stale)
                self._bytes -= stale.size
            if not item.final:
                self._partials[item.id] = item
        self._items.append(item)
        self._bytes += _weight(item)
        self._filled.set()
        return stale is not None

    async def take(self) -> Job | Error:
        while not self._items:
            self._filled.clear()
            await self._filled.wait()
        item = self._items.popleft()
        if isinstance(item, Job) and not item.final:
            del self._partials[item.id]
        self._bytes -= _weight(item)
        self._emptied.set()
        return item

    async def wait_for_room(self) -> None:
        while len(self._items) >= _MAX_WAITING or self._bytes >= _MAX_WAITING_BYTES:
            self._emptied.clear()
            await self._emptied.wait()

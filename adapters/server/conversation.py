"""Serving one websocket: one task reads its messages, and another answers them in order."""

import asyncio
import math
from codecs import BOM_UTF8
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from time import monotonic

import msgspec
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from .connection import Connection
from .flow import Backlog, Rate
from .jobs import Job
from .messages import Error, Result
from .service import HEAVY_BYTES, Service
from .session import Session, identify
from .settling import Settling

_POLL_SECONDS = 0.02
_REFUSAL_SECONDS = 0.0005
_UTTERANCE_SECONDS = 0.2
_PONG_SECONDS = 1.0
_ENCODER = msgspec.json.Encoder()


class Conversation:
    def __init__(self, connection: Connection, service: Service, recogniser: str | None) -> None:
        self._connection = connection
        self._service = service
        self._session = Session(service.limits, service.options, recogniser)
        self._rate = Rate(service.limits, monotonic())
        self._backlog = Backlog()
        self._settling = Settling()
        self._parsing: tuple[Job, asyncio.Future[Result | Error]] | None = None
        self._is_answering = False
        self._last_final = -math.inf
        self._messages_read = 0
        self._last_message = math.inf  # a stopping server reads no further

    async def run(self) -> None:
        """Until the connection closes. Work that is still waiting then is dropped."""
        with suppress(ConnectionClosed):
            tasks = [asyncio.create_task(self._read()), asyncio.create_task(self._answer())]
            try:
                await asyncio.gather(*tasks)
            finally:
                for task in tasks:
                    task.cancel()

    async def drain(self) -> None:
        """Answer every final that the client sent before now, and close."""
        closed = self._connection.connection_lost_waiter
        with suppress(ConnectionClosed):
            await self._wait_for_what_is_in_transit()
            self._last_message = self._connection.messages_received
            while self._messages_read < self._last_message and not closed.done():
                await asyncio.sleep(_POLL_SECONDS)
            self._add(self._session.end(monotonic()))
            while (self._backlog or self._is_answering) and not closed.done():
                await asyncio.sleep(_POLL_SECONDS)
            await self._connection.close(CloseCode.GOING_AWAY, "the server is stopping")

    async def _wait_for_what_is_in_transit(self) -> None:
        """A pong arrives behind all that was sent before it. A silent client need not send one."""
        pong = asyncio.ensure_future(await self._connection.ping())
        while not pong.done():
            before = self._messages_read
            await asyncio.wait([pong], timeout=_PONG_SECONDS)
            if before == self._connection.messages_received:
                return

    async def _read(self) -> None:
        while True:
            await self._backlog.wait_for_room()
            data = (await self._next_message()).removeprefix(BOM_UTF8)
            if self._messages_read < self._last_message:
                self._add(await self._understand(data))
            self._messages_read += 1
            if self._messages_read < self._connection.messages_received:
                await asyncio.sleep(0)  # `recv` does not yield while messages wait

    async def _next_message(self) -> bytes:
        while (deadline := self._session.deadline) is not None:
            with suppress(TimeoutError):
                async with asyncio.timeout(deadline - monotonic()):
                    return await self._connection.recv(decode=False)
            self._add(self._session.expire(monotonic()))
        return await self._connection.recv(decode=False)

    async def _understand(self, data: bytes) -> Sequence[Job | Error]:
        now = monotonic()
        if refusal := self._rate.refusal(now):
            await asyncio.sleep(_REFUSAL_SECONDS)  # or refusing a flood would take the whole loop
            return [refusal.reply(*identify(data))]
        try:
            if len(data) <= HEAVY_BYTES:
                return self._session.receive(data, now)
            receive = partial(self._session.receive, data, now)
            return await self._service.heavy_lane.submit(receive, now)
        except Exception as error:
            return [self._service.failure(error, *identify(data))]

    def _add(self, items: Sequence[Job | Error]) -> None:
        for item in items:
            if self._backlog.add(item):
                self._service.metrics.skipped.inc()
            if isinstance(item, Job) and item.final and self._parsing:
                job, reply = self._parsing
                if not job.final and job.id == item.id and reply.cancel():
                    self._service.metrics.skipped.inc()

    async def _answer(self) -> None:
        while True:
            self._is_answering = False
            item = await self._backlog.take()
            self._is_answering = True
            reply = await self._parse(item) if isinstance(item, Job) else item
            if reply:
                await self._connection.send(_ENCODER.encode(reply), text=True)
                self._service.count(reply, item.received if isinstance(item, Job) else 0)

    def _is_urgent(self, job: Job) -> bool:
        """A driver waits for a final. Finals that come faster than speech are a batch's."""
        if not job.final:
            return False
        earlier, self._last_final = self._last_final, job.received
        return job.received - earlier > _UTTERANCE_SECONDS

    async def _parse(self, job: Job) -> Result | Error | None:
        """None for a partial that its final overtook."""
        future = self._service.submit(job, urgent=self._is_urgent(job))
        self._parsing = job, future
        try:
            reply = await future
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if task and task.cancelling():
                raise
            return None
        finally:
            self._parsing = None
        if isinstance(reply, Result):
            self._settling.mark(reply)
        return reply

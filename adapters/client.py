"""An asyncio client for `malgil serve` that reconnects.

async with Client("ws://127.0.0.1:8765/") as client:
    frame = await client.parse("잠실까지 가자")
"""

import asyncio
import itertools
import logging
import random
import ssl
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Self

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, InvalidURI, WebSocketException
from websockets.frames import CloseCode
from websockets.typing import Subprotocol

from ..pipeline.errors import MalgilError
from .formats.nbest import NBestEntry
from .server.messages import (
    SUBPROTOCOL,
    Configure,
    ContextChange,
    End,
    Error,
    Hypothesis,
    Id,
    Refusal,
    Reply,
    Result,
)

__all__ = ["Client", "ContextChange", "Error", "NBestEntry", "Refusal", "Result", "Unreachable"]

log = logging.getLogger(__name__)

Heard = str | Sequence[str | NBestEntry]
_FIRST_DELAY, _LONGEST_DELAY = 0.1, 5.0
_REPLIES = msgspec.json.Decoder(Reply)


class Unreachable(MalgilError):
    """The server refused the connection, or did not answer in time."""


class _Pending(NamedTuple):
    message: bytes
    setup: bytes  # the `configure` message that was in force
    reply: asyncio.Future[Result]


class Client:
    """Finals that a lost connection left unanswered are sent again, in order, with their context.

    `on_reply` gets what no `parse` waits for: partial frames, the frames of forwarded messages,
    and their errors. `timeout` is in seconds, for the first connection and for each `parse`.
    """

    def __init__(
        self,
        url: str = "ws://127.0.0.1:8765/",
        *,
        token: str | None = None,
        tls: ssl.SSLContext | None = None,
        on_reply: Callable[[Reply], None] = lambda _: None,
        timeout: float = 30.0,
    ) -> None:
        self._url = url
        self._options: dict[str, Any] = {
            "additional_headers": {"Authorization": f"Bearer {token}"} if token else {},
            "subprotocols": [Subprotocol(SUBPROTOCOL)],
            "max_size": None,
            **({"ssl": tls} if tls else {}),
        }
        self._on_reply = on_reply
        self.timeout = timeout
        self._ids = (f"c{number}" for number in itertools.count(1))
        self._id = next(self._ids)
        self._pending: dict[Id, _Pending] = {}
        self._settings: dict[str, Any] = {"type": "configure"}
        self._setup = self._sent_setup = b""
        self._connection: ClientConnection | None = None
        self._sending = asyncio.Lock()
        self._connected = asyncio.Event()
        self._trouble = "no answer"

    async def __aenter__(self) -> Self:
        self._task = asyncio.create_task(self._stay_connected())
        connected = asyncio.create_task(self._connected.wait())
        try:
            await self._wait_for(connected)
        except BaseException:
            connected.cancel()
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._connection:
            await self._connection.close()
        self._task.cancel()
        await asyncio.gather(self._task, return_exceptions=True)

    def configure(
        self,
        *,
        context: ContextChange | None = None,
        threshold: float | None = None,
        times: bool | None = None,
        trace: bool | None = None,
    ) -> None:
        """Set options for the messages that follow. Keys of the context add to earlier ones."""
        given = {"threshold": threshold, "times": times, "trace": trace}
        settings = self._settings | {key: each for key, each in given.items() if each is not None}
        if context:
            settings["context"] = settings.get("context", {}) | msgspec.to_builtins(context)
        try:
            msgspec.convert(settings, Configure)
        except msgspec.ValidationError as error:
            raise Refusal("bad_message", str(error)) from error
        self._settings, self._setup = settings, msgspec.json.encode(settings)

    async def partial(self, heard: Heard) -> None:
        """Send what has been heard so far of the utterance that the next `parse` will end."""
        await self.forward(_hypothesis(self._id, heard, final=False))

    async def parse(
        self, heard: Heard = "", *, lattice: str | None = None, context: ContextChange | None = None
    ) -> Result:
        """The final frame of a text, an n-best list or a lattice's text. It may raise Refusal."""
        id, self._id = self._id, next(self._ids)
        message = _hypothesis(id, heard, lattice=lattice, context=context)
        reply: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._pending[id] = _Pending(message, self._setup, reply)
        sending = asyncio.create_task(self._send(self._connection, message, self._setup))
        try:
            await self._wait_for(reply)
            return reply.result()
        finally:
            sending.cancel()
            self._pending.pop(id, None)

    async def forward(self, message: str | bytes) -> None:
        """Pass on a recogniser's own JSON message. While disconnected, it is dropped."""
        data = message.encode() if isinstance(message, str) else message
        await self._send(self._connection, data, self._setup)

    async def end(self) -> None:
        """End the forwarded recogniser's utterance now."""
        await self.forward(msgspec.json.encode(End()))

    async def _wait_for(self, future: asyncio.Future[Any]) -> None:
        await asyncio.wait(
            [future, self._task], timeout=self.timeout, return_when=asyncio.FIRST_COMPLETED
        )
        if future.done():
            return
        if self._task.done() and not self._task.cancelled():
            self._task.result()
        raise Unreachable(f"{self._url.partition('?')[0]}: {self._trouble}")

    async def _send(
        self, connection: ClientConnection | None, message: bytes, setup: bytes
    ) -> None:
        async with self._sending:
            # A newer connection has been sent all that was pending when it opened.
            if connection and connection is self._connection:
                with suppress(ConnectionClosed):
                    await self._write(connection, message, setup)

    async def _write(self, connection: ClientConnection, message: bytes, setup: bytes) -> None:
        if setup != self._sent_setup:
            self._sent_setup = setup
            await connection.send(setup, text=True)
        await connection.send(message, text=True)

    async def _stay_connected(self) -> None:
        delay = _FIRST_DELAY
        while True:
            try:
                async with connect(self._url, **self._options) as connection:
                    delay = _FIRST_DELAY
                    await self._use(connection)
            except (OSError, WebSocketException) as error:
                self._trouble = _explain(error)
                if _is_hopeless(error):
                    return
            await asyncio.sleep(delay * random.uniform(0.5, 1))  # a fleet must not return as one
            delay = min(2 * delay, _LONGEST_DELAY)

    async def _use(self, connection: ClientConnection) -> None:
        self._connection, self._sent_setup, self._trouble = connection, b"", "no answer"
        self._connected.set()
        resending = asyncio.create_task(self._resend(connection, list(self._pending.values())))
        try:
            async for data in connection:
                self._take(_REPLIES.decode(data))
        finally:
            self._connection = None
            resending.cancel()
            if connection.close_code == CloseCode.MESSAGE_TOO_BIG and self._pending:
                largest = max(self._pending, key=lambda id: len(self._pending[id].message))
                self._take(Error(largest, True, "too_large", connection.close_reason or ""))

    async def _resend(self, connection: ClientConnection, pending: list[_Pending]) -> None:
        async with self._sending:
            with suppress(ConnectionClosed):
                for message, setup, _ in pending:
                    await self._write(connection, message, setup)

    def _take(self, reply: Reply) -> None:
        pending = self._pending.pop(reply.id, None) if reply.final and reply.id else None
        if pending is None:
            self._on_reply(reply)
        elif isinstance(reply, Error):
            pending.reply.set_exception(Refusal(reply.code, reply.message))
        else:
            pending.reply.set_result(reply)


def _hypothesis(id: Id, heard: Heard, **fields: Any) -> bytes:
    entries = [heard] if isinstance(heard, str) else heard
    nbest = [NBestEntry(each) if isinstance(each, str) else each for each in entries]
    return msgspec.json.encode(Hypothesis(id=id, nbest=nbest, **fields))


def _is_hopeless(error: Exception) -> bool:
    if isinstance(error, InvalidStatus):
        return error.response.status_code < 500
    return isinstance(error, InvalidURI | ssl.SSLCertVerificationError)


def _explain(error: Exception) -> str:
    if isinstance(error, InvalidStatus):
        reason = error.response.body.decode(errors="replace").strip()[:200]
        return f"HTTP {error.response.status_code}: {reason}"
    return str(error) or type(error).__name__

"""One worker's life: listen, serve, drain."""

import asyncio
import logging
import socket
import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, NamedTuple, Self, cast

from websockets.asyncio.server import ServerConnection, serve

from ..vendors import VENDORS
from .access import Access, bind, query
from .connection import Connection
from .conversation import Conversation
from .routes import Routes, select_subprotocol
from .service import Service
from .settings import TOKEN_VARIABLE, Settings
from .wyoming import Wyoming

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop

log = logging.getLogger(__name__)

BACKLOG = 1024  # connections that wait to be accepted, as when a whole fleet reconnects
_OVERSIZE = 4  # a message up to this many times the limit gets an error, and the connection stays


def run_loop(main: Coroutine[Any, Any, None]) -> None:
    """uvloop's clock counts whole milliseconds, so the server's times are `time.monotonic`."""
    with asyncio.Runner(loop_factory=new_event_loop) as runner:
        runner.run(main)


class Sockets(NamedTuple):
    main: socket.socket
    wyoming: socket.socket | None

    @classmethod
    def bind(cls, settings: Settings, access: Access) -> Self:
        needs_token = f"set {TOKEN_VARIABLE} or --token-file, or give --no-auth"
        is_open = settings.no_auth or access.token
        main = bind(settings.host, settings.port, None if is_open else needs_token)
        if settings.wyoming_port is None:
            return cls(main, None)
        why = None if settings.no_auth else "Wyoming has no tokens, so it needs --no-auth"
        return cls(main, bind(settings.wyoming_host, settings.wyoming_port, why))


class Server:
    def __init__(self, service: Service, access: Access) -> None:
        self._service = service
        self._access = access
        self._wyoming = Wyoming(service)
        self._connections: set[Connection] = set()
        self._conversations: set[Conversation] = set()

    @asynccontextmanager
    async def serving(self, sockets: Sockets) -> AsyncIterator[None]:
        """Leaving the block answers the finals that have been sent, then closes."""
        limits = self._service.limits
        connection = partial(Connection, self._service, self._connections)
        websocket = await serve(
            self._converse,
            sock=sockets.main,
            backlog=BACKLOG,
            ssl=self._access.tls,
            create_connection=cast(type[ServerConnection], connection),
            process_request=Routes(self._service, self._access).respond,
            select_subprotocol=select_subprotocol,
            server_header=None,
            compression=None,  # it would cost more memory for each connection than all the rest
            max_size=_OVERSIZE * limits.max_message_bytes,
            max_queue=4,
            ping_timeout=60,  # a batch client's pong waits behind its messages
            close_timeout=2,
        )
        wyoming = sockets.wyoming and await asyncio.start_server(
            self._wyoming.serve, sock=sockets.wyoming, limit=limits.max_message_bytes
        )
        try:
            yield
        finally:
            websocket.server.close()
            if wyoming:
                wyoming.close()
            await self._drain()

    async def _converse(self, connection: ServerConnection) -> None:
        assert isinstance(connection, Connection) and connection.request
        format = self._service.options.format
        recogniser = query(connection.request, "recogniser") or (format in VENDORS and format)
        conversation = Conversation(connection, self._service, recogniser or None)
        self._conversations.add(conversation)
        try:
            with self._service.connection():
                await conversation.run()
        finally:
            self._conversations.discard(conversation)

    async def _drain(self) -> None:
        asked = [each.wait_closed() for each in self._connections if each.request]
        draining = [conversation.drain() for conversation in self._conversations]
        try:
            async with asyncio.timeout(self._service.limits.drain_seconds):
                await asyncio.gather(*asked, *draining, self._wyoming.drain())
        except TimeoutError:
            log.warning("cut off %d connections that did not drain", len(self._connections))
        for connection in list(self._connections):
            connection.transport.abort()

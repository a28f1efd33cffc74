"""A websockets connection that also takes request bodies, and gives up on a stalled client."""

import asyncio
from typing import Any

import h11
from websockets.asyncio.server import ServerConnection
from websockets.frames import DATA_OPCODES, Frame
from websockets.protocol import Event

from .service import Service

_BODY_HEADERS = (b"content-length", b"transfer-encoding")
_CONTINUE = b"HTTP/1.1 100 Continue\r\n\r\n"
_BAD_REQUEST = b"HTTP/1.1 400 Bad Request\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"


class Connection(ServerConnection):
    """websockets refuses a request with a body, so h11 reads all but GET and passes the head on.

    `body` is None if it was over the limit.
    """

    def __init__(
        self, service: Service, everyone: set["Connection"], *arguments: Any, **options: Any
    ) -> None:
        super().__init__(*arguments, **options)
        self.body: bytearray | None = bytearray()
        self.messages_received = 0
        self._service = service
        self._everyone = everyone
        self._is_new = True
        self._http: h11.Connection | None = None
        self._head = b""
        self._stall: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._everyone.add(self)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._everyone.discard(self)
        if self._stall:
            self._stall.cancel()

    def pause_writing(self) -> None:
        # Keepalive cannot notice such a client: its ping would wait behind the unsent replies.
        super().pause_writing()
        self._stall = self.loop.call_later(self._service.limits.send_seconds, self._cut_off)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._stall:
            self._stall.cancel()

    def _cut_off(self) -> None:
        self._service.metrics.refused.labels("not_reading").inc()
        self.transport.abort()

    def process_event(self, event: Event) -> None:
        super().process_event(event)
        if isinstance(event, Frame) and event.fin and event.opcode in DATA_OPCODES:
            self.messages_received += 1

    def data_received(self, data: bytes) -> None:
        if self._is_new and not data.startswith(b"G"):
            self._http = h11.Connection(h11.SERVER)
        self._is_new = False
        if self._http is None:
            super().data_received(data)
        elif self.request is None:
            try:
                self._read_request(self._http, data)
            except h11.RemoteProtocolError:
                self.transport.write(_BAD_REQUEST)
                self.transport.close()

    def _read_request(self, http: h11.Connection, data: bytes) -> None:
        http.receive_data(data)
        while self.body is not None:
            event = http.next_event()
            if isinstance(event, h11.Request):
                self._head = _without_body(event)
                if http.they_are_waiting_for_100_continue:
                    self.transport.write(_CONTINUE)
            elif isinstance(event, h11.Data):
                self.body += event.data
                if len(self.body) > self._service.limits.max_message_bytes:
                    self.body = None
            elif isinstance(event, h11.EndOfMessage):
                break
            else:
                return
        super().data_received(self._head)
        if self.request is None:
            raise h11.RemoteProtocolError("websockets refused the head")


def _without_body(request: h11.Request) -> bytes:
    headers = [b"%s: %s" % header for header in request.headers if header[0] not in _BODY_HEADERS]
    return b"\r\n".join([b"%s %s HTTP/1.1" % (request.method, request.target), *headers, b"", b""])

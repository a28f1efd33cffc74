"""The Wyoming protocol's intent recognition, on plain TCP."""

import asyncio
from contextlib import suppress
from importlib.metadata import version
from time import monotonic
from typing import Annotated, Any, cast

import msgspec

from ...pipeline.errors import InputError
from .flow import Rate
from .jobs import Preferences
from .messages import ContextChange, Error, Options
from .service import Service
from .session import UNREADABLE

_Length = Annotated[int, msgspec.Meta(ge=0)] | None
_Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Event(msgspec.Struct, omit_defaults=True):
    type: str
    data: dict[str, Any] | None = None
    data_length: _Length = None
    payload_length: _Length = None


class _Recognize(msgspec.Struct):
    text: str
    context: dict[str, Any] | None = None


class Wyoming:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._clients: dict[asyncio.Task[Any], _Streams] = {}

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.current_task()
        assert task is not None
        self._clients[task] = reader, writer
        try:
            with suppress(OSError, asyncio.IncompleteReadError):
                await self._serve(reader, writer)
        finally:
            del self._clients[task]
            writer.close()

    async def drain(self) -> None:
        """Answer the events that have arrived."""
        for reader, writer in self._clients.values():
            cast(asyncio.Transport, writer.transport).pause_reading()
            reader.feed_eof()
        await asyncio.gather(*self._clients, return_exceptions=True)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if why := self._service.turns_away():
            await self._send(writer, _error("too_many_connections", why))
            return
        rate = Rate(self._service.limits, monotonic())
        with self._service.connection():
            while True:
                try:
                    event = await self._read(reader)
                except (InputError, *UNREADABLE) as error:  # the next event's start is unknown
                    await self._send(writer, _error("bad_message", str(error)))
                    return
                refusal = rate.refusal(monotonic())
                reply = _error(refusal.code, str(refusal)) if refusal else await self._reply(event)
                if reply:
                    await self._send(writer, reply)
                await asyncio.sleep(0)  # reading does not yield while events wait

    async def _read(self, reader: asyncio.StreamReader) -> Event:
        limit = self._service.limits.max_message_bytes
        try:
            event = msgspec.json.decode(await reader.readuntil(), type=Event)
        except asyncio.LimitOverrunError as error:
            raise InputError(f"the event is over the limit of {limit:,} bytes") from error
        data_length, payload_length = event.data_length or 0, event.payload_length or 0
        if data_length + payload_length > limit:
            raise InputError(f"the event is over the limit of {limit:,} bytes")
        if data_length:
            more = msgspec.json.decode(await reader.readexactly(data_length), type=dict)
            event.data = (event.data or {}) | more
        await reader.readexactly(payload_length)
        return event

    async def _send(self, writer: asyncio.StreamWriter, event: Event) -> None:
        # Clients read the header as a line of at most 64 KiB, so the data goes after it.
        data = msgspec.json.encode(event.data)
        writer.write(msgspec.json.encode(Event(event.type, data_length=len(data))) + b"\n" + data)
        try:
            await asyncio.wait_for(writer.drain(), self._service.limits.send_seconds)
        except TimeoutError:
            self._service.metrics.refused.labels("not_reading").inc()
            writer.transport.abort()
            raise

    async def _reply(self, event: Event) -> Event | None:
        """Unknown events are dropped, as the protocol asks."""
        if event.type in ("recognize", "transcript"):
            return await self._recognize(event.data or {})
        if event.type == "describe":
            return _info(self._service.pipeline.config.language)
        return Event("pong", event.data or {}) if event.type == "ping" else None

    async def _recognize(self, data: dict[str, Any]) -> Event:
        try:
            request = msgspec.convert(data, _Recognize)
            context = request.context or {}
            ours = {key: context[key] for key in ContextChange.__struct_fields__ if key in context}
            options = Options(context=msgspec.convert(ours, ContextChange))
        except msgspec.ValidationError as error:
            return _error("bad_message", str(error))
        frame = await self._service.parse_text(request.text, Preferences().changed_by(options))
        if isinstance(frame, Error):
            return _error(frame.code, frame.message)
        echo = {} if request.context is None else {"context": context}
        if frame.action is None or frame.action.value == self._service.settings.fallback_action:
            return Event("not-recognized", echo)
        entities = [{"name": each.slot, "value": each.value} for each in frame.components]
        return Event("intent", {"name": frame.action.value, "entities": entities, **echo})


def _error(code: str, text: str) -> Event:
    return Event("error", {"text": text[:400], "code": code})


def _info(language: str) -> Event:
    about = {
        "name": "malgil",
        "description": "Spoken language understanding",
        "attribution": {"name": "malgil", "url": ""},
        "installed": True,
        "version": version("malgil"),
    }
    return Event("info", {"intent": [about | {"models": [about | {"languages": [language]}]}]})

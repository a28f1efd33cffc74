"""Every HTTP request: the checks on it, and the pages that are not the websocket."""

from collections.abc import Sequence
from http import HTTPStatus
from importlib.metadata import version
from importlib.resources import files

import msgspec
from prometheus_client import CONTENT_TYPE_LATEST
from websockets.asyncio.server import ServerConnection
from websockets.datastructures import Headers
from websockets.exceptions import NegotiationError
from websockets.http11 import Request, Response
from websockets.typing import Subprotocol

from ..vendors import VENDORS
from . import rasa
from .access import Access, query
from .connection import Connection
from .messages import SUBPROTOCOL, VERSION
from .service import Service

_JSON = "application/json"
_TEXT = "text/plain; charset=utf-8"
_SCRIPT = "text/javascript; charset=utf-8"
_FILES = {
    "/": ("playground/index.html", "text/html; charset=utf-8"),
    "/style.css": ("playground/style.css", "text/css; charset=utf-8"),
    "/icon.svg": ("playground/icon.svg", "image/svg+xml"),
    "/examples.json": ("playground/examples.json", _JSON),
    "/schema.json": ("schema.json", "application/schema+json"),
    **{
        f"/{name}.js": (f"playground/{name}.js", _SCRIPT)
        for name in ("app", "link", "view", "words")
    },
}
_METHODS = {"/model/parse": ["POST"]} | {
    path: ["GET", "HEAD"] for path in (*_FILES, "/healthz", "/metrics", "/info")
}
_HEADERS = {
    "Connection": "close",
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def packaged(name: str) -> bytes:
    return files(__package__).joinpath(name).read_bytes()


def select_subprotocol(_: ServerConnection, offered: Sequence[Subprotocol]) -> Subprotocol | None:
    """A client may name the version that it needs."""
    if offered and SUBPROTOCOL not in offered:
        raise NegotiationError(f"this server speaks {SUBPROTOCOL}")
    return Subprotocol(SUBPROTOCOL) if offered else None


def _response(status: HTTPStatus, body: bytes, content_type: str = _TEXT) -> Response:
    headers = Headers(_HEADERS | {"Content-Type": content_type, "Content-Length": str(len(body))})
    if status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    return Response(status.value, status.phrase, headers, body)


def _line(status: HTTPStatus, text: str) -> Response:
    return _response(status, f"{text}\n".encode())


class Routes:
    def __init__(self, service: Service, access: Access) -> None:
        self._service = service
        self._access = access
        self._files = {path: (packaged(name), kind) for path, (name, kind) in _FILES.items()}

    async def respond(self, connection: ServerConnection, request: Request) -> Response | None:
        """None lets the websocket handshake go on."""
        assert isinstance(connection, Connection)
        path = request.path.partition("?")[0]
        if path not in _METHODS:
            response = _line(HTTPStatus.NOT_FOUND, "no such page; the websocket is at /")
        elif request.method not in _METHODS[path]:
            response = _line(HTTPStatus.METHOD_NOT_ALLOWED, f"use {_METHODS[path][0]}")
            response.headers["Allow"] = ", ".join(_METHODS[path])
        elif path == "/" and "Sec-WebSocket-Key" in request.headers and request.method == "GET":
            return self._refusal(request) or self._no_room() or _unknown_recogniser(request)
        elif path == "/model/parse":
            response = self._refusal(request) or self._no_room() or await self._rasa(connection)
        else:
            response = self._page(path, request)
        if request.method == "HEAD":
            response.body = b""
        return response

    def _page(self, path: str, request: Request) -> Response:
        if path == "/healthz":  # nothing listens before the models are warm, or while draining
            return _line(HTTPStatus.OK, "ok")
        if path in self._files:
            return _response(HTTPStatus.OK, *self._files[path])
        if refusal := self._refusal(request):
            return refusal
        if path == "/metrics":
            return _response(HTTPStatus.OK, self._service.metrics.render(), CONTENT_TYPE_LATEST)
        pipeline = self._service.pipeline
        info = {
            "version": version("malgil"),
            "protocol": VERSION,
            "language": pipeline.config.language,
            "stages": [name for name, _ in pipeline.stages],
            "recognisers": sorted(VENDORS),
            "limits": self._service.limits,
        }
        return _response(HTTPStatus.OK, msgspec.json.encode(info), _JSON)

    def _refusal(self, request: Request) -> Response | None:
        refused = self._service.metrics.refused
        if not self._access.allows_origin(request):
            refused.labels("origin").inc()
            return _line(HTTPStatus.FORBIDDEN, "this origin is not allowed; see --origin")
        if not self._access.has_token(request):
            refused.labels("token").inc()
            advice = "show the token as `Authorization: Bearer TOKEN` or `?token=TOKEN`"
            return _line(HTTPStatus.UNAUTHORIZED, advice)
        return None

    def _no_room(self) -> Response | None:
        why = self._service.turns_away()
        return _line(HTTPStatus.SERVICE_UNAVAILABLE, why) if why else None

    async def _rasa(self, connection: Connection) -> Response:
        if connection.body is None:
            why = f"the body is over the limit of {self._service.limits.max_message_bytes:,} bytes"
            status, reply = rasa.failure(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, why)
        else:
            with self._service.connection():
                status, reply = await rasa.parse(connection.body, self._service)
        return _response(status, msgspec.json.encode(reply), _JSON)


def _unknown_recogniser(request: Request) -> Response | None:
    if query(request, "recogniser") in (None, *VENDORS):
        return None
    return _line(HTTPStatus.BAD_REQUEST, f"recogniser must be one of {', '.join(sorted(VENDORS))}")

"""Rasa's `POST /model/parse`."""

import unicodedata
from codecs import BOM_UTF8
from http import HTTPStatus
from typing import Any

import msgspec

from .jobs import Preferences
from .messages import Error, Options, Result
from .service import Service
from .session import UNREADABLE

Answer = tuple[HTTPStatus, dict[str, Any]]


class _Request(Options, kw_only=True):
    text: str


async def parse(body: bytes | bytearray, service: Service) -> Answer:
    try:
        request = msgspec.json.decode(body.removeprefix(BOM_UTF8), type=_Request)
    except UNREADABLE as error:
        return failure(HTTPStatus.BAD_REQUEST, f'send {{"text": "…"}} in UTF-8: {error}'[:400])
    text = unicodedata.normalize("NFC", request.text)
    reply = await service.parse_text(text, Preferences().changed_by(request))
    if isinstance(reply, Error):
        is_ours = reply.code == "internal_error"
        status = HTTPStatus.INTERNAL_SERVER_ERROR if is_ours else HTTPStatus.BAD_REQUEST
        return failure(status, reply.message)
    return HTTPStatus.OK, _parsed(text, reply)


def failure(status: HTTPStatus, message: str) -> Answer:
    reason = status.phrase.replace(" ", "")
    return status, {"status": "failure", "reason": reason, "message": message, "code": status.value}


def _parsed(text: str, frame: Result) -> dict[str, Any]:
    action = frame.action
    intent = {"name": action and action.value, "confidence": action.confidence if action else 0.0}
    places = _places_in(text, frame.text)
    entities = [
        {
            "entity": component.slot,
            "start": places[component.start],
            "end": places[component.end - 1] + 1,
            "value": component.value,
            "confidence_entity": component.confidence,  # what Rasa sends
            "confidence": component.confidence,  # what its specification says
            "extractor": "malgil",
        }
        for component in frame.components
    ]
    ranking = [intent] if action else []
    return {"text": text, "intent": intent, "intent_ranking": ranking, "entities": entities}


def _places_in(sent: str, tidied: str) -> list[int]:
    """Where each character of the frame's text is in the client's, which may have more blanks."""
    places, at = [], 0
    for character in tidied:
        found = -1 if character == " " else sent.find(character, at)
        places.append(at if found < 0 else found)
        at = max(at, found + 1)
    return places

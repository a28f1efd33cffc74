"""What the speaker meant."""

from typing import Any

import msgspec


class Place(msgspec.Struct, frozen=True, omit_defaults=True):
    """A row of a place list. `extra` holds its other columns."""

    name: str
    kind: str | None = None
    lat: float | None = None
    lon: float | None = None
    aliases: tuple[str, ...] = ()
    popularity: float | None = None
    extra: dict[str, str] = {}


class Label(msgspec.Struct):
    value: str
    confidence: float


class Alternative(msgspec.Struct, omit_defaults=True):
    value: str
    confidence: float
    place: Place | None = None


class Component(msgspec.Struct, omit_defaults=True):
    """A slot's value. `text` is `frame.text[start:end]`, as heard.

    `value` is that same text or, when a place was matched, the listed name or alias that was
    said. `alternatives` are the other readings, best first.
    """

    slot: str
    value: str
    text: str
    start: int
    end: int
    confidence: float
    normalized: str | dict[str, Any] | None = None
    place: Place | None = None
    alternatives: list[Alternative] = []


class Frame(msgspec.Struct, omit_defaults=True, tag="frame"):
    """One utterance's meaning. When nothing was heard, or on an `error`, it has no labels."""

    id: str
    final: bool
    text: str
    surface: Label | None
    action: Label | None
    components: list[Component]
    error: str | None = None

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

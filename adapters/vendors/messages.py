"""How a vendor's messages are declared, recognised and checked."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec

from ...pipeline.errors import InputError
from ...pipeline.streaming import Event

Test = Callable[[dict[str, Any]], object]  # of a message in folded JSON
_MAX_DEPTH = 32


def _fold_key(key: str) -> str:
    return key.replace("_", "").lower()


def folded(value: Any, depth: int = 0) -> Any:
    """JSON with `is_final`, `isFinal` and `IsFinal` as one key, and without null fields.

    Each vendor's SDKs and file formats spell the same fields in several of these ways.
    """
    if depth > _MAX_DEPTH:
        raise InputError(f"the message is nested more than {_MAX_DEPTH} deep")
    if isinstance(value, dict):
        return {_fold_key(str(k)): folded(v, depth + 1) for k, v in value.items() if v is not None}
    return [folded(item, depth + 1) for item in value] if isinstance(value, list) else value


class Fields(msgspec.Struct, rename=_fold_key):
    """The fields that we read from some part of a message. Others are ignored."""


class Message(Fields):
    def events(self) -> Iterable[Event]:
        raise NotImplementedError


class Session:
    """Turns one stream's messages into events. Subclass it if that takes memory."""

    def events(self, message: Any) -> Iterable[Event]:
        return message.events()  # type: ignore[no-any-return]


@dataclass(frozen=True)
class Vendor:
    """`shapes` gives, for each kind of message, a test for it and its fields.

    `notices` tests for the messages that hold no speech. If other vendors' messages can pass
    those tests, `mark` tests for what only this one writes. `listed` names the field that a
    bare JSON array stands for; otherwise an array is a run of messages.
    """

    name: str
    shapes: Sequence[tuple[Test, type[Fields]]]
    notices: Test = lambda _: False
    mark: Test = lambda _: True
    listed: str | None = None
    session: type[Session] = Session

    def recognises(self, value: Any) -> bool:
        parts = self._parts(value)[:1]
        return any(self.mark(part) and (self._shape(part) or self.notices(part)) for part in parts)

    def messages(self, value: Any) -> list[Fields]:
        """The checked messages in a folded JSON value."""
        parts = self._parts(value)
        if not parts and value != []:
            raise InputError(f"a message of {self.name} must be a JSON object")
        return [self._checked(part) for part in parts if not self.notices(part)]

    def _parts(self, value: Any) -> list[dict[str, Any]]:
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, dict) for item in items):
            return []
        if self.listed and items is value and items and not self._shape(items[0]):
            return [{self.listed: items}]
        return items

    def _shape(self, part: dict[str, Any]) -> type[Fields] | None:
        return next((shape for fits, shape in self.shapes if fits(part)), None)

    def _checked(self, part: dict[str, Any]) -> Fields:
        shape = self._shape(part)
        if shape is None:
            raise InputError(f"not a result of {self.name}: its keys are {list(part)[:8]}")
        try:
            return msgspec.convert(part, shape, strict=False)  # some send numbers as strings
        except msgspec.ValidationError as error:
            raise InputError(f"not a result of {self.name}: {error}") from error


def first(value: Any, key: str) -> dict[str, Any]:
    """The first object in the list at `key`, or an empty one. For the tests of shapes."""
    items = value.get(key) if isinstance(value, dict) else None
    return items[0] if isinstance(items, list) and items and isinstance(items[0], dict) else {}

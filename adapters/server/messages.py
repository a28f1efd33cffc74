"""The websocket protocol's messages. `schema.json` is generated from them."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from ...pipeline.errors import InputError
from ...pipeline.frame import Frame, Place
from ...pipeline.utterance import Context, Position
from ..formats.nbest import NBestEntry

VERSION = 1
SUBPROTOCOL = f"malgil.v{VERSION}"
_MAX_NAMES, _MAX_NAME_LENGTH = 20, 200

Id = Annotated[str, Meta(max_length=200)] | int
Probability = Annotated[float, Meta(ge=0, le=1)]
Code = Literal[
    "bad_json", "bad_message", "bad_input", "too_large", "rate_limited", "internal_error"
]


class ContextChange(Struct, forbid_unknown_fields=True):
    """A key that is left out keeps its value, and null clears it. A name stands for a place."""

    asked_slot: Annotated[str, Meta(max_length=100)] | UnsetType | None = UNSET
    position: Position | UnsetType | None = UNSET
    places: Annotated[list[str | Place], Meta(max_length=1000)] | UnsetType | None = UNSET
    offered: Annotated[list[str | Place], Meta(max_length=50)] | UnsetType | None = UNSET

    def __post_init__(self) -> None:
        for place in _places([*(self.places or ()), *(self.offered or ())]):
            names = (place.name, *place.aliases)
            if len(names) > _MAX_NAMES or max(map(len, names)) > _MAX_NAME_LENGTH:
                raise ValueError(
                    f"a place may have {_MAX_NAMES} names of up to {_MAX_NAME_LENGTH} characters"
                )

    def applied_to(self, context: Context) -> Context:
        if self.asked_slot is not UNSET:
            context = replace(context, asked_slot=self.asked_slot)
        if self.position is not UNSET:
            context = replace(context, position=self.position)
        if self.places is not UNSET:
            context = replace(context, places=_places(self.places))
        if self.offered is not UNSET:
            context = replace(context, offered=_places(self.offered))
        return context


def _places(given: list[str | Place] | None) -> tuple[Place, ...]:
    return tuple(Place(each) if isinstance(each, str) else each for each in given or ())


class Options(Struct, kw_only=True, omit_defaults=True):
    context: ContextChange | None = None
    threshold: Probability | None = None
    times: bool | None = None
    trace: bool | None = None


class Configure(Options, tag="configure", forbid_unknown_fields=True):
    """Sets options for the rest of the connection. It has no reply, unless it is wrong."""


class Hypothesis(Options, tag="hypothesis", kw_only=True):
    """What was heard of an utterance so far, or for good. Its options hold for it alone."""

    id: Id | None = None
    final: bool = True
    text: str | None = None
    nbest: list[NBestEntry] | None = None
    lattice: str | None = None
    acoustic_scale: Annotated[float, Meta(ge=0, le=1000)] | None = None


class End(Struct, tag="end"):
    """Ends the utterance of the recogniser whose messages are being forwarded."""


class Ranked(Struct, omit_defaults=True):
    text: str
    posterior: Probability
    spoken: str | None = None
    phonemes: list[str] | None = None  # for each word, its symbols with spaces between


class Trace(Struct):
    """The best hypotheses before and after rescoring."""

    before: list[Ranked]
    after: list[Ranked]


class _FrameOfAnyId(Frame):
    id: Id  # type: ignore[assignment]


class Result(_FrameOfAnyId, tag="frame", kw_only=True):
    """A frame, and what the dialogue needs beside it. Times are milliseconds by stage."""

    settled: list[str]
    doubtful: list[str]
    picked: int | None = None
    times: dict[str, float] | None = None
    trace: Trace | None = None


class Error(Struct, tag="error"):
    """Stands in for the reply to a message that was refused, or that could not be parsed."""

    id: Id | None
    final: bool  # false if that message was a partial
    code: Code
    message: str


class Refusal(InputError):
    """An `Error` as an exception."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code: Code = code

    def reply(self, id: Id | None, final: bool) -> Error:
        return Error(id, final, self.code, str(self)[:400])  # it may quote the client at any length


Request = Hypothesis | Configure | End
Reply = Result | Error

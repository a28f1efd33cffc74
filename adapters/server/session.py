"""What one connection's messages mean. There is no I/O and no clock here."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import msgspec

from ...pipeline.errors import InputError
from ...pipeline.lattice import Lattice
from ...pipeline.streaming import Choice, Heard
from ..formats import ReadOptions
from ..formats.inline import parse_lattice
from ..formats.nbest import NBestEntry, NBestList
from ..vendors import VendorStream
from ..vendors.stream import vendor_of
from .jobs import Job, Preferences
from .messages import Configure, End, Error, Hypothesis, Id, Refusal, Request
from .settings import Limits

_TYPES = ("hypothesis", "configure", "end")
_REQUESTS = msgspec.json.Decoder(Request)
# msgspec's errors are ValueErrors, and so is that of bytes which are not UTF-8.
UNREADABLE = (ValueError, RecursionError)


class _Named(msgspec.Struct):
    id: Id | None = None
    final: object = True


def identify(data: bytes) -> tuple[Id | None, bool]:
    """The `id` and `final` of a message that is otherwise of no use."""
    try:
        named = msgspec.json.decode(data, type=_Named)
    except UNREADABLE:
        named = _Named()
    return named.id, named.final is not False


class Session:
    """Turns messages into jobs, and into errors that take a job's place in the order."""

    def __init__(self, limits: Limits, options: ReadOptions, recogniser: str | None) -> None:
        self._limits = limits
        self._options = options
        self._preferences = Preferences()
        self._forwarding = recogniser is not None
        self._stream = VendorStream(recogniser, idle_seconds=limits.idle_seconds)
        self._finals = 0

    @property
    def deadline(self) -> float | None:
        """When to call `expire`."""
        return self._stream.deadline

    def receive(self, data: bytes, now: float) -> list[Job] | list[Error]:
        try:
            return self._receive(data, now)
        except Refusal as refusal:
            return [refusal.reply(*identify(data))]

    def expire(self, now: float) -> list[Job]:
        return self._jobs(self._stream.expire(now), now)

    def end(self, now: float) -> list[Job]:
        return self._jobs(self._stream.end(now), now)

    def _receive(self, data: bytes, now: float) -> list[Job]:
        limit = self._limits.max_message_bytes
        if len(data) > limit:
            raise Refusal("too_large", f"{len(data):,} bytes are over the limit of {limit:,}")
        try:
            request = _REQUESTS.decode(data)
        except UNREADABLE as error:
            return self._forward(data, str(error), now)
        if isinstance(request, Configure):
            self._preferences = self._preferences.changed_by(request)
            return []
        return self.end(now) if isinstance(request, End) else [self._job(request, len(data), now)]

    def _job(self, message: Hypothesis, size: int, now: float) -> Job:
        if message.text is None and message.nbest is None and message.lattice is None:
            raise Refusal("bad_message", 'a hypothesis needs "text", "nbest" or "lattice"')
        id = str(self._finals + 1) if message.id is None else message.id
        self._finals += message.final
        build = partial(self._lattice_of, message)
        preferences = self._preferences.changed_by(message)
        is_scaled = (message.acoustic_scale, self._options.acoustic_scale) != (None, None)
        return Job(id, message.final, build, preferences, size, now, is_scaled)

    def _forward(self, data: bytes, complaint: str, now: float) -> list[Job]:
        """A message that is not ours may be a recogniser's."""
        try:
            value = msgspec.json.decode(data)
        except UNREADABLE as error:
            raise Refusal("bad_json", f"the message is not JSON in UTF-8: {error}") from error
        if isinstance(value, dict) and value.get("type") in _TYPES:
            raise Refusal("bad_message", complaint)
        try:
            if not (self._forwarding or vendor_of(value)):
                raise InputError(
                    f'"type" must be one of {", ".join(_TYPES)}, unless the message is a '
                    "recogniser's own; connect to /?recogniser=NAME to say whose"
                )
            self._forwarding = True
            return self._jobs(self._stream.feed(value, now), now)
        except InputError as error:
            raise Refusal("bad_message", str(error)) from error

    def _jobs(self, heard: list[Heard], now: float) -> list[Job]:
        build, preferences = self._lattice_of_heard, self._preferences
        return [
            Job(each.id, each.final, partial(build, each), preferences, _size(each), now)
            for each in heard
        ]

    def _lattice_of(self, message: Hypothesis) -> Lattice:
        scale = message.acoustic_scale
        if message.lattice is not None:
            lattice = parse_lattice(message.lattice, self._options)
            return lattice if scale is None else replace(lattice, acoustic_scale=scale)
        self._check_length(message.nbest or ())
        entries = NBestList(nbest=message.nbest, text=message.text)
        return entries.lattice(self._options.acoustic_scale if scale is None else scale)

    def _lattice_of_heard(self, heard: Heard) -> Lattice:
        self._check_length(heard.choices)
        return heard.utterance().lattice

    def _check_length(self, entries: Sequence[NBestEntry | Choice]) -> None:
        """Rescoring takes its time by the character."""
        length, limit = sum(len(entry.text) for entry in entries), self._limits.max_characters
        if length > limit:
            raise Refusal("too_large", f"{length:,} characters are over the limit of {limit:,}")


def _size(heard: Heard) -> int:
    return sum(len(choice.text.encode()) for choice in heard.choices)

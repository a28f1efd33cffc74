"""sherpa-onnx. It gives one hypothesis, so its token scores change nothing."""

import re
from collections.abc import Iterable

from ...pipeline.streaming import End, Event, Interim, Piece
from ...pipeline.symbols import WORD_START
from .messages import Fields, Session, Vendor
from .results import only, recording

GOODBYE = "Done!"  # the C++ server's last message, which is not JSON
_BYTES = re.compile(r"(?:<0x[0-9A-Fa-f]{2}>)+")


def _decode_bytes(run: re.Match[str]) -> str:
    return bytes.fromhex(run[0].replace("<0x", "").replace(">", "")).decode(errors="ignore")


class Result(Fields):
    text: str
    tokens: tuple[str, ...] = ()
    segment: int | None = None  # only streaming recognisers count segments
    is_final: bool | None = None
    is_eof: bool = False

    def spaced_text(self) -> str:
        """`text` has lost the spaces between Hangul, which the tokens still have."""
        spelt = _BYTES.sub(_decode_bytes, "".join(self.tokens)).replace(WORD_START, " ")
        same_letters = spelt.replace(" ", "") == self.text.replace(" ", "")
        return spelt if same_letters and " " in spelt.strip() else self.text


class Segments(Session):
    """The Python server marks no finals: there, a new segment closes the one before."""

    def __init__(self) -> None:
        self._open: Interim | None = None

    def events(self, message: Result) -> Iterable[Event]:
        choices = only(message.spaced_text())
        before, self._open = self._open, None
        if before and before.key != message.segment:
            yield from (Piece(before.choices, before.key), End())
        if message.segment is None and message.is_final is None:
            yield from recording([(choices, None)])
        elif message.is_final or message.is_eof:
            yield from (Piece(choices, message.segment), End())
        else:
            self._open = Interim(choices, message.segment)
            yield self._open


SHERPA_ONNX = Vendor(
    "sherpa-onnx",
    [(lambda m: "text" in m, Result)],
    mark=lambda m: "segment" in m or {"tokens", "timestamps"} <= m.keys(),
    session=Segments,
)

"""The streaming adapter: a vendor's own messages in, hypotheses with utterance ids out."""

from typing import Any

from ...pipeline.errors import InputError
from ...pipeline.streaming import IDLE_SECONDS, Event, Heard, UtteranceStream
from .aws import AWS
from .azure import AZURE
from .clova import CLOVA
from .deepgram import DEEPGRAM
from .google import GOOGLE
from .messages import Session, Vendor, folded
from .pocketsphinx import POCKETSPHINX
from .sherpa_onnx import SHERPA_ONNX
from .vosk import VOSK
from .web_speech import WEB_SPEECH
from .whisper import WHISPER

_ALL = (VOSK, SHERPA_ONNX, WHISPER, AZURE, AWS, DEEPGRAM, CLOVA, WEB_SPEECH, GOOGLE, POCKETSPHINX)
VENDORS = {vendor.name: vendor for vendor in _ALL}
_CHOICES = f"choose {', '.join(sorted(VENDORS))}"


def vendor_of(message: Any) -> Vendor | None:
    """Who wrote this decoded JSON message, if it shows."""
    value = folded(message)
    return next((vendor for vendor in _ALL if vendor.recognises(value)), None)


class Translator:
    """Turns one stream's decoded JSON messages into events. The first may tell the vendor."""

    def __init__(self, vendor: str | None = None) -> None:
        if vendor is not None and vendor not in VENDORS:
            raise InputError(f"no recogniser is named {vendor[:40]!r}; {_CHOICES}")
        self._vendor = VENDORS[vendor] if vendor else None
        self._session: Session | None = None

    def events(self, message: Any) -> list[Event]:
        vendor = self._vendor = self._vendor or vendor_of(message)
        if vendor is None:
            raise InputError(f"the message does not show which recogniser wrote it; {_CHOICES}")
        session = self._session = self._session or vendor.session()
        parts = vendor.messages(folded(message))
        return [event for part in parts for event in session.events(part)]


class VendorStream(UtteranceStream):
    """One speaker's stream of one recogniser's messages."""

    def __init__(
        self,
        vendor: str | None = None,
        *,
        prefix: str = "",
        idle_seconds: float = IDLE_SECONDS,
        live: bool = True,
    ) -> None:
        super().__init__(prefix=prefix, idle_seconds=idle_seconds, live=live)
        self._translator = Translator(vendor)

    def feed(self, message: Any, now: float = 0.0) -> list[Heard]:
        """Take a decoded JSON message. A bad one raises InputError, and the stream goes on."""
        return self.push(self._translator.events(message), now)

"""Files of a recogniser's results or logged messages, read through the streaming adapter."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from ...pipeline.errors import InputError
from ...pipeline.streaming import Heard
from ...pipeline.utterance import Utterance
from ..formats import Head, Source
from ..formats.documents import decode_json, documents, leading_value
from .sherpa_onnx import GOODBYE
from .stream import VendorStream, vendor_of


@lru_cache(maxsize=1)  # each vendor's reader asks in turn
def _writer_of(text: str) -> str | None:
    value = leading_value(text)
    if value is None and text.startswith(("{", "[")):
        return VOSK.vendor  # any of these readers will name the damage, and go on from there
    try:
        vendor = vendor_of(value)
    except InputError:
        return None
    return vendor.name if vendor else None


def _finals(source: Source, vendor: str | None) -> Iterator[Utterance]:
    prefix = f"{source.stem}-" if source.path else ""
    stream = VendorStream(vendor, prefix=prefix, live=False)
    guessed_at = None

    def spoken(results: list[Heard]) -> Iterator[Utterance]:
        """A guess that the recogniser took back was noise, not an utterance."""
        nonlocal guessed_at
        for heard in results:
            if not heard.final:
                guessed_at = heard.id
            elif heard.text or heard.id != guessed_at:
                yield heard.utterance()

    for line, text in documents(source.lines(), source.name):
        try:
            results = [] if text == GOODBYE else stream.feed(decode_json(text))
        except InputError as error:
            yield Utterance.failed(f"{prefix}line{line}", f"{source.name}, line {line}: {error}")
        else:
            yield from spoken(results)
    yield from spoken(stream.end())


@dataclass(frozen=True)
class VendorReader:
    vendor: str

    def recognises(self, head: Head) -> bool:
        return _writer_of(head.text) == self.vendor

    def read(self, source: Source) -> Iterator[Utterance]:
        # The whole first message tells more than the head, which a long transcript can fill.
        return _finals(source, self.vendor if source.options.format else None)


VOSK = VendorReader("vosk")
SHERPA_ONNX = VendorReader("sherpa-onnx")
WHISPER = VendorReader("whisper")
GOOGLE = VendorReader("google")
AZURE = VendorReader("azure")
AWS = VendorReader("aws")
DEEPGRAM = VendorReader("deepgram")
CLOVA = VendorReader("clova")
WEB_SPEECH = VendorReader("web-speech")
POCKETSPHINX = VendorReader("pocketsphinx")

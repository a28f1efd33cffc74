"""Clients of a running vosk-server or sherpa-onnx websocket server."""

import json
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from websockets.exceptions import ConnectionClosed, ConnectionClosedOK, WebSocketException
from websockets.sync.client import ClientConnection, connect

from ...pipeline.errors import InputError, MalgilError
from ...pipeline.streaming import Event
from ..formats.documents import decode_json
from ..vendors.sherpa_onnx import GOODBYE
from ..vendors.stream import Translator
from .decoder import RATE, Decoder, Samples, pcm16

_TICK_SECONDS = 0.1
PATIENCE_SECONDS = 30.0  # for a server that has all the audio and says nothing


class _Sender(threading.Thread):
    """Sends while the main thread receives, so that neither waits for the other."""

    def __init__(self, connection: ClientConnection, messages: Iterable[str | bytes], last: str):
        super().__init__(daemon=True)
        self.failure: Exception | None = None
        self.finished = False
        self._connection, self._messages, self._last = connection, messages, last

    def run(self) -> None:
        try:
            for message in self._messages:
                self._connection.send(message)
            self.finished = True
            self._connection.send(self._last)
        except ConnectionClosed:
            pass  # the receiver sees it too
        except Exception as error:
            self.failure = error


class _Server(Decoder):
    idle_seconds = 3.0
    vendor: ClassVar[str]
    default_url: ClassVar[str]
    end_of_audio: ClassVar[str]

    def messages(self, audio: Iterable[Samples]) -> Iterator[str | bytes]:
        raise NotImplementedError

    def events(self, audio: Iterable[Samples]) -> Iterator[Sequence[Event]]:
        url = self.settings.url or self.default_url
        try:
            connection = connect(url, compression=None, proxy=None)
        except (OSError, ValueError, WebSocketException) as error:
            raise MalgilError(f"{url}: no {self.vendor} server answers ({error})") from error
        translator = Translator(self.vendor)
        with connection:
            sender = _Sender(connection, self.messages(audio), self.end_of_audio)
            sender.start()
            for reply in _replies(connection, sender, url):
                try:
                    yield translator.events(decode_json(reply)) if reply else []
                except InputError as error:
                    raise InputError(f"{url}: {error}") from error


def _replies(connection: ClientConnection, sender: _Sender, url: str) -> Iterator[str]:
    """The server's messages until it is done, with empty ones while it says nothing."""
    waiting_since = time.monotonic()
    while not sender.failure:
        try:
            reply = connection.recv(_TICK_SECONDS, decode=True)
        except TimeoutError:
            reply = ""
        except ConnectionClosed as error:
            if isinstance(error, ConnectionClosedOK) and sender.finished:
                return
            raise MalgilError(f"{url}: the server hung up early ({error})") from error
        if reply == GOODBYE:
            return
        if reply or not sender.finished:
            waiting_since = time.monotonic()
        elif time.monotonic() - waiting_since > PATIENCE_SECONDS:
            raise MalgilError(f"{url}: the server has said nothing for {PATIENCE_SECONDS:g} s")
        yield reply
    raise sender.failure


class VoskServer(_Server):
    vendor = "vosk"
    default_url = "ws://127.0.0.1:2700"
    end_of_audio = '{"eof" : 1}'  # the server compares it as a string, spaces and all

    def messages(self, audio: Iterable[Samples]) -> Iterator[str | bytes]:
        config = {"sample_rate": RATE, "words": 1, "max_alternatives": self.settings.alternatives}
        yield json.dumps({"config": config})
        yield from (pcm16(block) for block in audio if len(block))


class SherpaOnnxServer(_Server):
    vendor = "sherpa-onnx"
    default_url = "ws://127.0.0.1:6006"
    end_of_audio = "Done"

    def messages(self, audio: Iterable[Samples]) -> Iterator[str | bytes]:
        return (block.astype("<f4").tobytes() for block in audio if len(block))

"""What a decoder is."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ...pipeline.streaming import Event, Heard, UtteranceStream

RATE = 16_000
Samples = NDArray[np.float32]  # mono, at RATE, from -1 to 1


@dataclass(frozen=True)
class DecoderSettings:
    language: str
    model: str | None = None
    url: str | None = None
    alternatives: int = 5
    partials: bool = True


class Decoder:
    """Turns audio into the events of `pipeline.streaming`. Subclasses load models in `__init__`."""

    # For decoders that may never end an utterance: how long its text may stand still.
    idle_seconds: ClassVar[float] = math.inf

    def __init__(self, settings: DecoderSettings) -> None:
        self.settings = settings

    def events(self, audio: Iterable[Samples]) -> Iterator[Sequence[Event]]:
        """What each step of decoding brings. An empty step lets time pass."""
        raise NotImplementedError

    def hear(self, audio: Iterable[Samples], *, live: bool = False) -> Iterator[Heard]:
        """Partial and final hypotheses. However the audio ends, an open utterance gets a final."""
        stream = UtteranceStream(idle_seconds=self.idle_seconds, live=live)
        try:
            for events in self.events(audio):
                heard = stream.push(events, time.monotonic())
                yield from (each for each in heard if each.final or self.settings.partials)
        except (Exception, KeyboardInterrupt):
            yield from stream.end()
            raise
        yield from stream.end()


def pcm16(samples: Samples) -> bytes:
    return np.clip(samples * 32768, -32768, 32767).astype("<i2").tobytes()

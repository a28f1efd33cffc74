"""Finding where utterances start and end, for decoders that do not."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np
from pocketsphinx import Vad

from .decoder import RATE, Samples, pcm16

_FRAME = RATE * 30 // 1000
# In frames of 30 ms:
_LEAD = 12  # kept from before the speech is noticed
_ONSET = 5  # voiced among those, so that a click starts nothing and a short word does
_PAUSE = 20  # longer than the gaps within a sentence
_LONGEST = 950  # Whisper's window is 30 s


def utterances(audio: Iterable[Samples]) -> Iterator[Iterator[Samples]]:
    """Each utterance's frames, as they arrive. Use up one utterance before asking for the next."""
    detector = Vad(Vad.MEDIUM_STRICT, RATE, _FRAME / RATE)
    judged = _judged(audio, lambda frame: detector.is_speech(pcm16(frame)))
    lead: deque[tuple[Samples, bool]] = deque(maxlen=_LEAD)
    for item in judged:
        lead.append(item)
        if sum(voiced for _, voiced in lead) >= _ONSET:
            yield chain([frame for frame, _ in lead], _until_pause(judged))
            lead.clear()


def _judged(
    audio: Iterable[Samples], is_voiced: Callable[[Samples], bool]
) -> Iterator[tuple[Samples, bool]]:
    held = np.zeros(0, np.float32)
    for block in audio:
        held = np.concatenate([held, block])
        while len(held) >= _FRAME:
            frame, held = held[:_FRAME], held[_FRAME:]
            yield frame, is_voiced(frame)


def _until_pause(judged: Iterator[tuple[Samples, bool]]) -> Iterator[Samples]:
    silent = 0
    for count, (frame, voiced) in enumerate(judged):
        yield frame
        silent = 0 if voiced else silent + 1
        if silent >= _PAUSE or count >= _LONGEST:
            return

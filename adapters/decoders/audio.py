"""Audio from a file, standard input or a microphone, as mono blocks at the decoders' rate."""

import io
import logging
import queue
import sys
import wave
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ...pipeline.errors import InputError, require
from .decoder import RATE, Samples

log = logging.getLogger(__name__)

RATES = range(4_000, 384_001)
_BLOCKS_A_SECOND = 10
_BACKLOG_SECONDS = 120


def from_file(path: Path) -> Iterator[Samples]:
    """WAV, FLAC, Ogg or MP3. A file that cannot be opened is refused before the first block."""
    soundfile = require("soundfile", "listen")
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    try:
        sound = soundfile.SoundFile(path)
    except soundfile.LibsndfileError as error:
        advice = "give raw PCM on standard input, as `-`"
        raise InputError(f"{path}: {error.error_string.rstrip('.')}; {advice}") from error
    except TypeError as error:  # a name that ends in .raw asks for a rate
        raise InputError(f"{path}: give raw PCM on standard input, as `-`") from error

    def blocks() -> Iterator[Samples]:
        size = sound.samplerate // _BLOCKS_A_SECOND
        try:
            with sound:
                while len(block := sound.read(size, "float32", always_2d=True)):
                    yield block
        except soundfile.LibsndfileError as error:
            raise InputError(f"{path}: the audio is damaged ({error.error_string})") from error

    return _converted(blocks(), _checked(sound.samplerate, path))


def from_standard_input(rate: int) -> Iterator[Samples]:
    """16-bit little-endian PCM: mono at `rate`, or as a WAV header in front of it says."""
    # Not sys.stdin, whose lock Python needs at exit, when a thread may still be reading.
    stream = io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False))
    channels = 1
    if stream.peek(4).startswith(b"RIFF"):
        try:
            header = wave.open(stream)  # noqa: SIM115 (it leaves the stream at the first sample)
        except (wave.Error, EOFError) as error:
            cause = str(error) or "cut short"
            raise InputError(f"standard input: bad WAV header ({cause})") from error
        if header.getsampwidth() != 2:
            raise InputError("standard input: the samples must have 16 bits")
        rate, channels = header.getframerate(), header.getnchannels()
    yield from _converted(_pcm_blocks(stream, rate, channels), _checked(rate, "standard input"))


def _pcm_blocks(stream: io.BufferedIOBase, rate: int, channels: int) -> Iterator[Samples]:
    held = b""
    while data := stream.read1(2 * channels * rate // _BLOCKS_A_SECOND):
        held += data
        whole = len(held) - len(held) % (2 * channels)
        samples, held = np.frombuffer(held[:whole], "<i2"), held[whole:]
        yield samples.reshape(-1, channels).astype(np.float32) / np.float32(32768)


def from_microphone(device: str | None) -> Iterator[Samples]:
    try:
        sounddevice = require("sounddevice", "listen")
    except OSError as error:
        raise InputError(f"the microphone needs PortAudio (libportaudio2): {error}") from error
    chosen = int(device) if device and device.isdecimal() else device
    try:
        rate = int(sounddevice.query_devices(chosen, "input")["default_samplerate"])
    except (sounddevice.PortAudioError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        advice = "`python -m sounddevice` lists the devices for --device"
        raise InputError(f"no microphone ({cause}); {advice}") from error
    return _converted(_recorded(sounddevice, chosen, rate), rate)


def _recorded(sounddevice: Any, device: str | int | None, rate: int) -> Iterator[Samples]:
    """Recording goes on while the decoder works."""
    backlog: queue.SimpleQueue[Samples] = queue.SimpleQueue()

    def keep(block: Samples, *_: object) -> None:
        backlog.put(block.copy())

    size = rate // _BLOCKS_A_SECOND
    try:
        with sounddevice.InputStream(rate, size, device, 1, "float32", callback=keep):
            log.info("listening; Ctrl-C stops")
            while backlog.qsize() < _BACKLOG_SECONDS * _BLOCKS_A_SECOND:
                yield backlog.get(timeout=5)
    except (sounddevice.PortAudioError, queue.Empty) as error:
        raise InputError(f"the microphone failed: {str(error) or 'it sends nothing'}") from error
    raise InputError(f"the decoder is {_BACKLOG_SECONDS} s behind; choose a smaller model")


def _checked(rate: int, name: object) -> int:
    if rate not in RATES:
        raise InputError(f"{name}: a rate of {rate} Hz is outside {RATES[0]} to {RATES[-1]}")
    return rate


def _converted(blocks: Iterable[Samples], rate: int) -> Iterator[Samples]:
    mono = (np.nan_to_num(block.mean(axis=1)) for block in blocks)
    if rate == RATE:
        yield from mono
        return
    resampler = require("soxr", "listen").ResampleStream(rate, RATE, 1)
    yield from map(resampler.resample_chunk, mono)
    yield resampler.resample_chunk(np.zeros(0, np.float32), last=True)

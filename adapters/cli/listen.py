"""`malgil listen`: speech in, frames out."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter, validators

from ...pipeline.errors import InputError, MissingExtra, missing_extra
from ...pipeline.registry import DECODERS
from .options import ModelOptions

if TYPE_CHECKING:
    from ..decoders.decoder import Samples

log = logging.getLogger(__name__)


def listen(
    audio: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    /,
    *,
    decoder: str | None = None,
    decoder_model: str | None = None,
    url: str | None = None,
    alternatives: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=50))] = 5,
    partials: bool = True,
    rate: int = 16_000,
    device: str | None = None,
    options: ModelOptions = ModelOptions(),
) -> int:
    """Run speech through a recogniser, and print frames as the words arrive.

    Example: malgil listen drive.wav --config road_en

    Parameters
    ----------
    audio
        A WAV, FLAC, Ogg or MP3 file, or `-` for 16-bit PCM or WAV on standard input.
        Without it, the microphone.
    decoder
        pocketsphinx (the default for English), whisper (for other languages), vosk-server or
        sherpa-onnx-server.
    decoder_model
        Whisper's name on Hugging Face (openai/whisper-small), or a folder of either's model.
    url
        The address of a vosk-server (ws://127.0.0.1:2700) or sherpa-onnx server (port 6006).
    alternatives
        How many hypotheses to ask of Whisper or Vosk.
    partials
        Also print frames of utterances that are not over, with "final": false.
    rate
        Samples a second of PCM that has no header.
    device
        The microphone's number, or part of its name.
    """
    from ..decoders import Decoder, DecoderSettings

    if url and not decoder:
        raise InputError("--url needs --decoder vosk-server or --decoder sherpa-onnx-server")
    pipeline = options.load().pipeline
    language = pipeline.config.language
    decoder = decoder or ("pocketsphinx" if language == "en" else "whisper")
    try:
        samples = _samples(audio, rate, device)
    except MissingExtra as error:
        if decoder != "whisper":
            raise
        # That extra includes `listen`, which alone would only lead to the next refusal.
        raise missing_extra(getattr(error.__cause__, "name", "a package"), "whisper") from error
    make_decoder = DECODERS.load(decoder)
    settings = DecoderSettings(language, decoder_model, url, alternatives, partials)
    recogniser: Decoder = make_decoder(settings)
    finals = failures = 0
    for heard in recogniser.hear(samples, live=audio in (None, "-")):
        (utterance,) = pipeline.run([heard.utterance()])
        print(utterance.result().to_json(), flush=True)
        finals += heard.final
        if heard.final and utterance.error:
            log.error("%s", utterance.error)
            failures += 1
    if not finals:
        log.warning("no speech was heard")
    return 1 if failures else 0


def _samples(audio: str | None, rate: int, device: str | None) -> Iterator["Samples"]:
    from ..decoders import audio as sources

    if audio is None:
        return sources.from_microphone(device)
    return sources.from_standard_input(rate) if audio == "-" else sources.from_file(Path(audio))

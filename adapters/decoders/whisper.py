"""Whisper through transformers: greedy partials, then the beams of a beam search."""

import time
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ...pipeline.errors import ModelError, require
from ...pipeline.streaming import Choices, End, Event, Interim, Piece
from ..vendors.results import by_score
from .decoder import RATE, Decoder, DecoderSettings, Samples
from .endpoints import utterances

DEFAULT_MODEL = "openai/whisper-small"
_PARTIAL_SECONDS = 1.0
_TOKENS_A_SECOND = 14  # more than anyone speaks; it stops Whisper's loops early


class Whisper(Decoder):
    def __init__(self, settings: DecoderSettings) -> None:
        super().__init__(settings)
        require("torch", "whisper")
        self._transformers = transformers = require("transformers", "whisper")
        transformers.logging.set_verbosity_error()
        name = settings.model or DEFAULT_MODEL
        try:
            self._processor = transformers.WhisperProcessor.from_pretrained(name)
            self._model = transformers.WhisperForConditionalGeneration.from_pretrained(
                name, use_safetensors=True, dtype="float32"
            )
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ModelError(f"{name}: cannot load this Whisper model ({cause})") from error
        self._prompt = self._task_tokens(name)

    def _task_tokens(self, name: str) -> list[int]:
        config, language = self._model.generation_config, self.settings.language
        languages = getattr(config, "lang_to_id", None) or {}
        if f"<|{language}|>" in languages:
            task = [languages[f"<|{language}|>"], config.task_to_id["transcribe"]]
        elif language == "en":
            task = []  # an English-only model
        else:
            raise ModelError(f"{name}: does not know the language {language!r}")
        return [config.decoder_start_token_id, *task, config.no_timestamps_token_id]

    def events(self, audio: Iterable[Samples]) -> Iterator[Sequence[Event]]:
        for number, frames in enumerate(utterances(audio)):
            heard: list[Samples] = []
            until_partial = _PARTIAL_SECONDS
            for frame in frames:
                heard.append(frame)
                until_partial -= len(frame) / RATE
                if until_partial <= 0 and self.settings.partials:
                    started = time.monotonic()
                    yield [Interim(self._search(heard, beams=1))]
                    # A slow machine gives fewer partials, and so keeps up with the speaker.
                    until_partial = max(_PARTIAL_SECONDS, 2 * (time.monotonic() - started))
            yield [Piece(self._search(heard, self.settings.alternatives), number), End()]

    def _search(self, frames: list[Samples], beams: int) -> Choices:
        samples = np.concatenate(frames)
        features = self._processor(samples, sampling_rate=RATE, return_tensors="pt").input_features
        scoring = {"num_return_sequences": beams, "output_scores": True, "length_penalty": 1.0}
        # Whisper's own `generate` would give copies of the best beam in place of the others.
        found = self._transformers.GenerationMixin.generate(
            self._model,
            features,
            decoder_input_ids=features.new_tensor([self._prompt]).long(),
            max_new_tokens=int(_TOKENS_A_SECOND * (1 + len(samples) / RATE)),
            num_beams=beams,
            return_dict_in_generate=True,
            **(scoring if beams > 1 else {}),
        )
        texts = self._processor.batch_decode(found.sequences, skip_special_tokens=True)
        # Beams are ranked per token, since totals favour one that stops at the first full stop.
        tokens = found.sequences.shape[1] - len(self._prompt)
        scores = (found.sequences_scores * tokens).tolist() if beams > 1 else [0.0]
        return by_score(zip(texts, scores, strict=True))

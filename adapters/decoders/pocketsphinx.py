"""PocketSphinx in this process: partials as the words arrive, then its word lattice."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pocketsphinx

from ...pipeline.errors import ConfigError, ModelError
from ...pipeline.lattice import Lattice
from ...pipeline.streaming import Choice, End, Event, Interim, Piece
from ..formats.inline import parse_lattice
from ..formats.sphinx import without_variant
from .decoder import RATE, Decoder, DecoderSettings, Samples, pcm16
from .endpoints import utterances

_BEST_WORD_BONUS = 2.0
# `ascale` weighs the acoustics in posteriors; this is the weight that the search itself uses.
_OPTIONS = {"samprate": RATE, "loglevel": "FATAL", "ascale": 9.5}
_MODEL_FILES = {"hmm": ("*/mdef",), "dict": ("*.dict", "*.dic"), "lm": ("*.lm.bin", "*.lm")}


def _model_files(folder: Path) -> dict[str, str]:
    """A folder laid out like PocketSphinx's own `en-us`."""
    files = {}
    for option, patterns in _MODEL_FILES.items():
        found = [p for pattern in patterns for p in folder.glob(pattern) if "phone" not in p.name]
        if len(found) != 1:
            raise ModelError(f"{folder}: needs one {' or '.join(patterns)}, and has {len(found)}")
        files[option] = str(found[0].parent if option == "hmm" else found[0])
    return files


class PocketSphinx(Decoder):
    def __init__(self, settings: DecoderSettings) -> None:
        super().__init__(settings)
        if not settings.model and settings.language != "en":
            advice = "add --config road_en, or choose --decoder whisper"
            raise ConfigError(f"PocketSphinx's own model is English; {advice}")
        files = _model_files(Path(settings.model)) if settings.model else {}
        try:
            self._decoder = pocketsphinx.Decoder(**_OPTIONS, **files)
        except RuntimeError as error:
            raise ModelError(f"{settings.model}: {error}") from error

    def events(self, audio: Iterable[Samples]) -> Iterator[Sequence[Event]]:
        for number, frames in enumerate(utterances(audio)):
            speech = bytearray()
            self._decoder.start_utt()
            for frame in map(pcm16, frames):
                speech += frame
                if self.settings.partials:
                    self._decoder.process_raw(frame)
                    yield [Interim([self._best()])]
            self._decoder.end_utt()
            yield [self._final(bytes(speech), number), End()]

    def _final(self, speech: bytes, number: int) -> Piece:
        """Decode again: with the whole utterance's cepstral mean, there are far fewer errors."""
        self._decoder.start_utt()
        self._decoder.process_raw(speech, full_utt=True)
        self._decoder.end_utt()
        best = self._best()
        lattice = self._lattice() if best.text else None
        return Piece([best], number, lattice=lattice and self._favouring_best(lattice))

    def _best(self) -> Choice:
        hypothesis = self._decoder.hyp()
        return Choice(hypothesis.hypstr if hypothesis else "")

    def _lattice(self) -> Lattice | None:
        """The bindings hand a lattice over only as a file."""
        self._decoder.get_prob()  # works out the links' posteriors
        lattice = self._decoder.get_lattice()
        if lattice is None:
            return None
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "utterance.slf")
            lattice.write_htk(str(path))
            return parse_lattice(path.read_text("utf-8"))

    def _favouring_best(self, lattice: Lattice) -> Lattice:
        """The lattice's posteriors know less of the language model than the search did."""
        if lattice.times is None:
            return lattice
        chosen = {(without_variant(word.word), word.start_frame) for word in self._decoder.seg()}
        words = [lattice.symbols.names[label] for label in lattice.label]
        starts = np.rint(lattice.times[:, 0] * self._decoder.config["frate"]).tolist()
        on_best = np.array([arc in chosen for arc in zip(words, starts, strict=True)])
        return replace(lattice, graph=lattice.graph - _BEST_WORD_BONUS * on_best)

"""PocketSphinx in this process: partials as the words arrive, then its word lattice."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pocketsphinx

from ...pipeline.errors import ConfigError, ModelError
from ...pipeline.lattice import Lattice
from ...pipeline.streaming import Choice, End, Event, Interim, Piece
from ..formats import read
from .decoder import RATE, Decoder, DecoderSettings, Samples, pcm16
from .endpoints import utterances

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
            self._decoder = pocketsphinx.Decoder(samprate=RATE, loglevel="FATAL", **files)
        except RuntimeError as error:
            raise ModelError(f"{settings.model}: {error}") from error

    def events(self, audio: Iterable[Samples]) -> Iterator[Sequence[Event]]:
        for number, frames in enumerate(utterances(audio)):
            self._decoder.start_utt()
            for frame in frames:
                self._decoder.process_raw(pcm16(frame))
                yield [Interim([self._best()])]
            self._decoder.end_utt()
            best = self._best()
            yield [Piece([best], number, lattice=self._lattice() if best.text else None), End()]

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
            (utterance,) = read([path])
        return None if utterance.error else utterance.lattice

"""Opening a language model of any kind. Nothing heavy is read or imported until it is used."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ...pipeline.compiled import Doubles
from ...pipeline.errors import InputError, ModelError
from ...pipeline.protocols import LanguageModel
from ...pipeline.storage import MANIFEST
from .settings import Settings

SETTINGS_FILE = "settings.json"
_HUGGING_FACE_FILE = "config.json"


class StoredModel:
    """A model on disk: our own folder, an ARPA file, or a Hugging Face causal LM's folder."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.exists():
            raise ModelError(f"{path}: no such language model")
        if path.is_dir() and not any((path / n).is_file() for n in (MANIFEST, _HUGGING_FACE_FILE)):
            raise ModelError(f"{path}: not a language model's folder: it has no {MANIFEST}")

    @cached_property
    def model(self) -> LanguageModel:
        from .model import TokenModel

        if not self.path.is_dir():
            from .arpa import read_arpa

            try:
                vocabulary, ngrams = read_arpa(self.path)
            except InputError as error:  # not the fault of the utterance that first needs it
                raise ModelError(str(error)) from error
            return TokenModel(vocabulary, ngrams=ngrams)
        if (self.path / MANIFEST).is_file():
            return TokenModel.load(self.path)
        from .hugging_face import CausalModel

        return CausalModel(self.path)

    def score(self, sentences: Sequence[str]) -> Doubles:
        return self.model.score(sentences)


def load_lm(path: Path) -> StoredModel:
    return StoredModel(Path(path))


def opened(lm: LanguageModel) -> LanguageModel:
    return lm.model if isinstance(lm, StoredModel) else lm


def default_settings(lm: LanguageModel) -> Settings:
    """The defaults, as changed by a `settings.json` in the model's folder."""
    if isinstance(lm, StoredModel) and (lm.path / SETTINGS_FILE).is_file():
        return Settings().with_file(lm.path / SETTINGS_FILE)
    return Settings()

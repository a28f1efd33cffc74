"""Model folders of vectors. Opening one needs neither gensim nor scikit-learn."""

from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from ...pipeline.errors import InputError
from ...pipeline.storage import Arrays, Model, load_model, model_kind, save_model
from .bilingual import BilingualVectors
from .foreign import read_foreign
from .subwords import Spelling, Subwords
from .vectors import WordVectors

Side = Literal["source", "target"]

MONOLINGUAL = "vectors"
BILINGUAL = "bilingual"
_VERSION = 1


def save_vectors(vectors: WordVectors | BilingualVectors, folder: Path) -> None:
    if isinstance(vectors, BilingualVectors):
        kind, sides = BILINGUAL, {"source.": vectors.source, "target.": vectors.target}
    else:
        kind, sides = MONOLINGUAL, {"": vectors}
    settings: dict[str, Any] = {}
    arrays: Arrays = {}
    for prefix, side in sides.items():
        packed = _pack(side)
        settings |= {prefix + name: value for name, value in packed.settings.items()}
        arrays |= {prefix + name: array for name, array in packed.arrays.items()}
    save_model(folder, kind, _VERSION, settings, arrays)


def load_vectors(path: Path, side: Side | None = None) -> WordVectors | BilingualVectors:
    """Open one of our folders, or a word2vec or fastText file.

    A bilingual folder gives the words of both languages, unless `side` names one.
    """
    path = Path(path)
    if not path.is_dir():
        return read_foreign(path)
    if model_kind(path) != BILINGUAL:
        return _unpack(load_model(path, MONOLINGUAL, _VERSION), "")
    model = load_model(path, BILINGUAL, _VERSION)
    if side:
        return _unpack(model, f"{side}.")
    return BilingualVectors(_unpack(model, "source."), _unpack(model, "target."))


def load_monolingual(path: Path, side: Side = "source") -> WordVectors:
    vectors = load_vectors(path, side)
    assert isinstance(vectors, WordVectors)
    return vectors


def load_bilingual(path: Path) -> BilingualVectors:
    vectors = load_vectors(path)
    if not isinstance(vectors, BilingualVectors):
        raise InputError(f"{path}: holds one language; use a folder from `malgil train bilingual`")
    return vectors


def _pack(vectors: WordVectors) -> Model:
    settings: dict[str, Any] = {"dimensions": vectors.dimensions}
    arrays: Arrays = {
        "words": _pack_strings(vectors.words),
        "counts": vectors.counts,
        "matrix": vectors.matrix,
    }
    if subwords := vectors.subwords:
        settings |= {"spelling": subwords.spelling, "ngram_power": subwords.power}
        arrays |= {"ngram_matrix": subwords.matrix, "ngram_offset": subwords.offset}
        if subwords.inventory is not None:
            arrays["ngrams"] = _pack_strings(subwords.inventory)
    return Model(settings, arrays)


def _unpack(model: Model, prefix: str) -> WordVectors:
    settings, arrays = (
        {
            name.removeprefix(prefix): value
            for name, value in part.items()
            if name.startswith(prefix)
        }
        for part in (model.settings, model.arrays)
    )
    subwords = None
    if "spelling" in settings:
        subwords = Subwords(
            msgspec.convert(settings["spelling"], Spelling),
            _unpack_strings(arrays["ngrams"]) if "ngrams" in arrays else None,
            arrays["ngram_matrix"],
            arrays["ngram_offset"],
            float(settings["ngram_power"]),
        )
    words = _unpack_strings(arrays["words"])
    return WordVectors(words, arrays["matrix"], arrays["counts"], subwords)


def _pack_strings(strings: list[str]) -> NDArray[np.uint8]:
    return np.frombuffer(msgspec.json.encode(strings), np.uint8)


def _unpack_strings(packed: NDArray[np.uint8]) -> list[str]:
    return msgspec.json.decode(packed.tobytes(), type=list[str])

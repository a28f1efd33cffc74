"""`malgil train spotter`."""

import logging
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, validators

if TYPE_CHECKING:
    from ...plugins.spotter.training.folder import Setup

log = logging.getLogger(__name__)
_NOT_NEGATIVE = Parameter(validator=validators.Number(gte=0))


@Parameter(name="*")
@dataclass(frozen=True)
class SpotterOptions:
    base: str | None = None
    "A shipped domain, road_ko or road_en, to add the sentences to."
    language: str | None = None
    "ko, en, or any other code. By default it is told from the letters."
    unit: Literal["character", "word"] | None = None
    "What spans are made of. By default characters for Korean, and words for English."
    syntax: Annotated[bool, Parameter(negative=())] = False
    "Add Korean part-of-speech, chunk and head features (needs the `syntax` extra)."
    variants: Annotated[int | None, _NOT_NEGATIVE] = None
    "Varied and misheard copies of each sentence. By default, more for a smaller corpus."
    seed: Annotated[int, _NOT_NEGATIVE] = 0
    "The same data and seed give the same model."

    def setup(self, vectors: Path | None = None) -> "Setup":
        from ...plugins.spotter.training.folder import Setup

        return Setup(vectors=vectors, **asdict(self))


def train_spotter(
    *data: Path,
    output: Path,
    options: SpotterOptions = SpotterOptions(),
    vectors: Path | None = None,
    encoding: str = "utf-8",
) -> None:
    """Train a spotter for `malgil parse --model`.

    Example: malgil train spotter sentences.tsv --base road_ko --output my_model

    Parameters
    ----------
    data
        Labelled sentences: our TSV markup, Rasa NLU YAML, or IOB.
    output
        The model's folder. A model that is there stays until the new one is whole.
    vectors
        Word vectors to use as features. The model refers to them by this path.
    encoding
        Encoding of the data, such as cp949.
    """
    from ...plugins.spotter.corpus import read_corpora
    from ...plugins.spotter.training.folder import train_folder

    examples, known = read_corpora(data, encoding)
    train_folder(examples, output, options.setup(vectors), known)
    log.info("trained on %d sentences; try: malgil parse --model %s", len(examples), output)

"""`malgil train vectors`."""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ...pipeline.storage import check_model_output
from ...plugins.embeddings.skipgram import SkipGram
from ...plugins.embeddings.store import MONOLINGUAL, save_vectors
from ...plugins.embeddings.training import Units, train_monolingual

log = logging.getLogger(__name__)


def train_vectors(
    text: list[str],
    /,
    *,
    output: Path,
    units: Annotated[Units | None, Parameter(name="*")] = None,
    skipgram: Annotated[SkipGram | None, Parameter(name="*")] = None,
    refine: bool = True,
    encoding: str = "utf-8",
) -> None:
    """Train word or subword vectors on Korean or English text.

    Example: `malgil train vectors news.txt.gz --units phoneme --output ko-vectors`

    Parameters
    ----------
    text
        Files of one sentence or paragraph a line, gzipped or not, or - for standard input.
    output
        The folder to write.
    refine
        Improve the vectors after training. --no-refine gives skip-gram's as they are.
    encoding
        Encoding of the text, such as cp949.
    """
    check_model_output(output, MONOLINGUAL)
    trained = train_monolingual(text, units or Units(), skipgram or SkipGram(), encoding)
    save_vectors(trained.refined() if refine else trained.plain(), output)
    log.info("%s: %d words, %d n-grams", output, len(trained.vocabulary), len(trained.inventory))

"""`malgil train lm`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ...plugins.lm.training.options import TrainingOptions


def train_lm(
    *texts: Annotated[Path, Parameter(required=True)],
    output: Path,
    words: Path | None = None,
    vectors: Path | None = None,
    options: Annotated[TrainingOptions, Parameter(name="*")] = TrainingOptions(),
) -> None:
    """Train a language model for rescoring.

    If the run is killed, the same command goes on from its last checkpoint.

    Example: malgil train lm text.txt --words words.txt --output my_lm

    Parameters
    ----------
    texts
        Files of one sentence a line, gzipped or not, spelled as the recogniser spells.
    output
        The folder for the model.
    words
        The decoder's symbol table, to train on its own words or pieces.
    vectors
        Pretrained word vectors to use as the networks' inputs.
    """
    from ...plugins.lm.training.train import train_language_model
    from ..formats.vocabulary import SymbolTable

    symbols = SymbolTable.load(words) if words else None
    inputs = None
    if vectors:
        from ...plugins.embeddings.store import load_vectors

        inputs = load_vectors(vectors)
    train_language_model(texts, output, options, symbols=symbols, vectors=inputs)

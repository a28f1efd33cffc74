"""From text files to a saved language model."""

import logging
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ....pipeline.compiled import Ints
from ....pipeline.errors import InputError, require
from ....pipeline.protocols import Vectors
from ....pipeline.storage import check_model_output
from ....pipeline.symbols import Symbols
from ..loading import SETTINGS_FILE
from ..model import KIND, TokenModel, Weights
from ..ngram import NO_NGRAMS
from ..vocabulary import RARE, RESERVED
from . import kneser_ney
from .corpus import Corpus, encode, write_corpus
from .options import TrainingOptions
from .task import Epoch, Task, print_epoch
from .text import TrainingText
from .vocabularies import build_vocabulary

log = logging.getLogger(__name__)

WORK_FOLDER = "unfinished-training"
_NETWORKS = {
    "cascade": ("feedforward", "recurrent"),
    "feedforward": ("feedforward",),
    "recurrent": ("recurrent",),
    "ngram": (),
}


class Trained(NamedTuple):
    model: TokenModel
    perplexity: float  # on the validation text, or on a tiny training text itself


def train_language_model(
    texts: Sequence[Path],
    output: Path,
    options: TrainingOptions | None = None,
    *,
    symbols: Symbols | None = None,
    vectors: Vectors | None = None,
    report: Callable[[Epoch], None] = print_epoch,
) -> Trained:
    """Train on files of one sentence a line, and save the model in the folder `output`.

    `symbols` makes the decoder's own units the tokens, and `vectors` are pretrained inputs. If a
    run is killed, the same call goes on from its last checkpoint.
    """
    options = options or TrainingOptions()
    check_model_output(output, KIND)
    if _NETWORKS[options.kind]:
        _check_device(options.device)
    if symbols is not None and options.sentencepiece:
        raise InputError("--words and --sentencepiece both give the tokens; choose one")
    text = TrainingText(texts, options)
    vocabulary = build_vocabulary(text.word_counts, options, symbols)
    validation, measured = text.validation()
    work = output / WORK_FOLDER
    work.mkdir(parents=True, exist_ok=True)
    sources = [text.training(path) for path in texts]
    corpus = write_corpus(sources, vocabulary, work / "tokens.bin", options.balance)

    classes = _classes(corpus, options)
    ngrams = NO_NGRAMS
    if (predicted := classes == RARE).sum() > 1:
        predicted[RARE] = False
        order = options.order if options.kind == "ngram" else None
        ngrams = kneser_ney.estimate_ngrams(
            corpus.chunks(), order or kneser_ney.DEFAULT_ORDER, predicted
        )
    fingerprint = f"{corpus.digest} {replace(options, device='', patience=1)}"
    held_out = np.concatenate(list(encode(validation, vocabulary)))
    task = Task(vocabulary, corpus, held_out, classes, fingerprint, measured)
    networks = _train_networks(task, options, vectors, work, report)
    TokenModel(vocabulary, ngrams=ngrams, networks=networks, classes=classes).save(output)
    shutil.rmtree(work)
    model = TokenModel.load(output)
    perplexity = model.perplexity(validation)
    log.info(
        "saved %s: %d tokens, %s perplexity %.1f", output, len(vocabulary), measured, perplexity
    )
    if (settings := output / SETTINGS_FILE).is_file():
        log.info("%s still applies to the new model; tune again, or remove it", settings)
    return Trained(model, perplexity)


def _check_device(device: str) -> None:
    torch = require("torch", "train")
    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:  # torch raises each of these
        raise InputError(f"--device {device}: {str(error).splitlines()[0][:200]}") from error


def _classes(corpus: Corpus, options: TrainingOptions) -> Ints:
    """Each token's output of the networks: its own, or RARE if it is left to the n-grams."""
    classes = np.arange(len(corpus.counts), dtype=np.int32)
    if options.kind == "ngram":
        classes[:] = RARE
    elif options.shortlist:
        by_count = len(RESERVED) + np.argsort(-corpus.counts[len(RESERVED) :], kind="stable")
        classes[by_count[options.shortlist :]] = RARE
    return classes


def _train_networks(
    task: Task,
    options: TrainingOptions,
    vectors: Vectors | None,
    work: Path,
    report: Callable[[Epoch], None],
) -> dict[str, Weights]:
    if not _NETWORKS[options.kind]:
        return {}
    from .loop import train_network

    return {
        name: train_network(name, task, options, vectors, work / name, report)
        for name in _NETWORKS[options.kind]
    }

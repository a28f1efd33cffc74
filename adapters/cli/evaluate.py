"""`malgil eval`."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import msgspec
from cyclopts import Parameter, validators

from ...pipeline.errors import InputError
from ...pipeline.files import atomic_file
from ...pipeline.frame import Frame
from ...pipeline.progress import progress
from ...pipeline.scoring import Gold, Scores
from ..report.summary import as_json, as_text
from .options import PipelineOptions
from .outputs import check_output
from .train_spotter import SpotterOptions

if TYPE_CHECKING:
    from ...pipeline.utterance import Utterance
    from ...plugins.spotter.corpus import Corpus

log = logging.getLogger(__name__)
_REPEATED = Parameter(consume_multiple=False, allow_leading_hyphen=True, show_default=False)


def evaluate(
    *gold: Annotated[Path, Parameter(required=True)],
    input: Annotated[tuple[str, ...], _REPEATED] = (),
    spoken: Annotated[tuple[Path, ...], _REPEATED] = (),
    folds: Annotated[int | None, Parameter(validator=validators.Number(gte=2))] = None,
    json: Annotated[bool, Parameter(negative=())] = False,
    report: Path | None = None,
    options: PipelineOptions = PipelineOptions(),
    training: Annotated[SpotterOptions, Parameter(group="Training, with --folds")] = (
        SpotterOptions()
    ),
) -> int:
    """Score a model on labelled sentences, or cross-validate on them.

    Example: malgil eval test.tsv --model my_model --report report.html

    Parameters
    ----------
    gold
        Labelled sentences, in any format that `train spotter` takes.
    input
        Lattices or n-best lists to parse in place of the gold's own text, one for each sentence
        and in the same order. May be repeated.
    spoken
        The gold again with its values as they are spoken, which also count as right.
    folds
        Cross-validate: score each of this many parts with a model trained on the others.
    json
        Print the scores as one JSON object.
    report
        An HTML file for the scores, their plots and the errors.
    """
    from ...plugins.spotter.gold import golds_of
    from ..formats.inputs import files_named

    _check(options, training, folds)
    check_output("--report", report, [*gold, *spoken, *files_named(input)], options)
    corpus = _read(gold, options.encoding)
    golds = golds_of(corpus.examples, _read(spoken, options.encoding).examples if spoken else None)
    utterances = _heard(golds, input, options)
    if folds:
        parts = _cross_validate(corpus, list(utterances), folds, options, training)
        frames = [frame for _, frame in sorted(pair for part in parts for pair in part.items())]
    else:
        parts = []
        frames = [*progress(options.load().parse_stream(utterances), "parsing", len(golds))]
    failures = [frame.error for frame in frames if frame.error]
    for failure in failures:
        log.error("%s", failure)

    scores = Scores(zip(golds, frames, strict=True))
    by_fold = [Scores((golds[at], frame) for at, frame in part.items()) for part in parts]
    if json:
        print(msgspec.json.encode(as_json(scores, by_fold)).decode())
    else:
        print(as_text(scores, by_fold))
    if report:
        from ..report.page import as_html

        page = as_html(scores, by_fold, _setting(gold, input, folds, options))
        with atomic_file(report) as stream:
            stream.write(page.encode(errors="replace"))  # a file's name may not be Unicode
    return int(bool(failures))


def _check(options: PipelineOptions, training: SpotterOptions, folds: int | None) -> None:
    if folds and (options.config or options.model):
        raise InputError("--folds trains its own models; give --base in place of a model or config")
    if not folds and training != SpotterOptions():
        raise InputError("training options, such as --base and --variants, go with --folds")


def _read(paths: Sequence[Path], encoding: str) -> "Corpus":
    from ...plugins.spotter.corpus import read_corpora

    corpus = read_corpora(paths, encoding)
    if not corpus.examples:
        raise InputError(f"{', '.join(map(str, paths))}: no labelled sentence to score")
    return corpus


def _heard(
    golds: Sequence[Gold], inputs: Sequence[str], options: PipelineOptions
) -> Iterator["Utterance"]:
    """One utterance for each gold sentence."""
    from ...pipeline.lattice import Lattice
    from ...pipeline.utterance import Utterance
    from ..formats import read

    if not inputs:
        for number, gold in enumerate(golds, 1):
            yield Utterance(str(number), Lattice.from_texts([gold.text]))
        return
    count = 0
    for count, utterance in enumerate(read(inputs, options.read_options()), 1):
        if count <= len(golds):
            yield utterance
    if count != len(golds):
        raise InputError(f"{', '.join(inputs)}: {count} utterances for {len(golds)} gold sentences")


def _cross_validate(
    corpus: "Corpus",
    utterances: Sequence["Utterance"],
    folds: int,
    options: PipelineOptions,
    training: SpotterOptions,
) -> list[dict[int, Frame]]:
    """For each fold, its sentences' positions and frames."""
    from ...plugins.spotter.training.folder import train_folder
    from ...plugins.spotter.training.folds import split_folds

    parts = []
    for number, held in enumerate(split_folds(corpus.examples, folds, training.seed), 1):
        log.info("fold %d of %d", number, folds)
        hidden = set(held)
        others = [example for at, example in enumerate(corpus.examples) if at not in hidden]
        with TemporaryDirectory(prefix="malgil-") as folder:
            train_folder(others, Path(folder), training.setup(options.vectors), corpus.places)
            parser = replace(options, model=Path(folder)).load()
            frames = parser.parse_stream(utterances[at] for at in held)
            parts.append(dict(zip(held, frames, strict=True)))
    return parts


def _setting(
    gold: Sequence[Path], inputs: Sequence[str], folds: int | None, options: PipelineOptions
) -> dict[str, str]:
    from ..api import DEFAULT_CONFIG

    trained = f"{folds}-fold cross-validation" if folds else None
    rows = {
        "gold": ", ".join(map(str, gold)),
        "input": ", ".join(inputs) or "the gold's own text",
        "model": str(trained or options.model or options.config or DEFAULT_CONFIG),
        "places": ", ".join(map(str, options.places)),
    }
    return {name: value for name, value in rows.items() if value}

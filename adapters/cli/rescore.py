"""`malgil rescore`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from ...pipeline.errors import InputError
from ..batch import BatchOptions, Work, run_batch
from .options import InputOptions, ResultFormat, ResultOptions
from .outputs import check_output

if TYPE_CHECKING:
    from ...pipeline.utterance import Utterance
    from ...plugins.lm.rescorer import Rescorer
    from ...plugins.lm.settings import Settings


@Parameter(name="*")
@dataclass(frozen=True)
class RescoreOptions(InputOptions):
    lm: str | None = None
    "A folder from `malgil train lm`, an ARPA file, a Hugging Face model's folder, or road_ko."
    old_lm: Path | None = None
    "The recogniser's own ARPA model, which is subtracted. Without it, the graph cost is."
    settings: Path | None = None
    "Weights from `malgil tune`. The options below override it."
    normalize: Literal["korean", "english"] | None = None
    "Score the spoken form of digits and the like. A shipped model does so by itself."
    lm_weight: float | None = None
    "The weight of the new model. By default 0.9, or the model's own."
    old_weight: float | None = None
    "How much of the old model is subtracted. By default as much as the new one's weight."
    recurrent_share: float | None = None
    "The LSTM's share of a cascade's weight (0.6). At 0 only the feed-forward network runs."
    word_penalty: float | None = None
    "A cost for each word (0.5)."
    beam: float | None = None
    "Paths that cost this much more than the best are dropped (5)."
    histories: int | None = None
    "Histories kept at each state (4)."
    breadth: float | None = None
    "Arcs that the LSTM scores for each arc of the best path (10)."
    paths: int | None = None
    "Texts scored in a lattice whose units the model cannot follow (50)."

    def load(self) -> "tuple[Rescorer, Settings]":
        from ...pipeline.config import Config
        from ...pipeline.registry import PARTS
        from ...plugins.lm.loading import default_settings, load_lm
        from ...plugins.lm.rescorer import Rescorer

        if self.lm is None:
            raise InputError("name a language model with --lm")
        path, normalizer = Path(self.lm), self.normalize and f"{self.normalize}_normalizer"
        if config := Config.shipping_lm(self.lm):
            path = config.resolve(config.parts["lm"]["path"])
            normalizer = normalizer or config.parts["normalizer"]["use"]
        lm = load_lm(path)
        settings = default_settings(lm).with_file(self.settings)
        settings = settings.changed(
            acoustic_scale=self.acoustic_scale,
            lm_weight=self.lm_weight,
            old_weight=self.old_weight,
            recurrent_share=self.recurrent_share,
            word_penalty=self.word_penalty,
            beam=self.beam,
            histories=self.histories,
            breadth=self.breadth,
            paths=self.paths,
        )
        old_lm = load_lm(self.old_lm) if self.old_lm else None
        return Rescorer(lm, old_lm, PARTS.load(normalizer)() if normalizer else None), settings


@Parameter(name="*")
@dataclass(frozen=True)
class OutputOptions(ResultOptions):
    to: ResultFormat | None = None
    "What to write. By default transcripts, or what the name of --output implies."


def rescore(
    *inputs: Annotated[str, Parameter(required=True, allow_leading_hyphen=True)],
    options: RescoreOptions = RescoreOptions(),
    results: OutputOptions = OutputOptions(),
    batch: BatchOptions = BatchOptions(),
) -> int:
    """Rescore lattices or n-best lists with a language model, and print `id word word ...`.

    Without --lm, it prints the first pass's result.

    Example: malgil rescore lat.1.gz --words words.txt --lm my_lm --old-lm lm.arpa.gz

    Parameters
    ----------
    inputs
        Files, gzipped or not, `-`, or Kaldi's ark: and scp: specifiers.
    """
    from ..formats.writers import format_of

    if options.lm is None and (options.old_lm or options.settings):
        raise InputError("--old-lm and --settings need a new language model: name it with --lm")
    check_output("--output", batch.output, options=options)
    results = replace(results, to=results.to or format_of(batch.output))  # type: ignore[arg-type]
    reading = replace(options.read_options(), keep_ids=options.lm is None)
    return run_batch(inputs, reading, partial(make_work, options, results), batch)


def make_work(options: RescoreOptions, results: OutputOptions) -> Work:
    from ..formats.writers import WriteOptions, encode

    format = results.to or "transcripts"
    writing = WriteOptions(
        format=format,
        table=options.read_options().table if format in ("kaldi", "kaldi-text") else None,
        mbr=results.mbr,
        nbest=results.nbest,
        frame_shift=results.frame_shift,
    )
    loaded = options.load() if options.lm else None

    def written(utterance: "Utterance") -> bytes:
        try:
            return encode(utterance, writing)
        except InputError as error:
            utterance.error = str(error)
            return b""

    def work(utterances: Sequence["Utterance"]) -> bytes:
        if loaded:
            rescorer, settings = loaded
            rescorer.rescore_utterances(utterances, settings)
        return b"".join(map(written, utterances))

    return work

"""Options that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from ...pipeline.errors import InputError

if TYPE_CHECKING:
    from ..api import Parser
    from ..formats import ReadOptions


@Parameter(name="*")
@dataclass(frozen=True)
class InputOptions:
    words: Path | None = None
    "The decoder's symbol table, for lattices that hold ids."
    acoustic_scale: float | None = None
    "Weight of acoustic against graph costs. Kaldi's lattices default to 0.1."
    format: str | None = None
    "The input's format, when it should not be recognised from the file."
    encoding: str = "utf-8"
    "Encoding of text inputs and place lists, such as cp949."

    def read_options(self) -> "ReadOptions":
        from ..formats import ReadOptions

        return ReadOptions(
            words=self.words,
            acoustic_scale=self.acoustic_scale,
            format=self.format,
            encoding=self.encoding,
            run_pipes=True,
        )


@Parameter(name="*")
@dataclass(frozen=True)
class ModelOptions:
    config: str | None = None
    "road_ko (the default), road_en, or a pipeline's YAML."
    model: Path | None = None
    "A folder from `malgil train spotter`."
    places: Annotated[tuple[Path, ...], Parameter(consume_multiple=False)] = ()
    "A place list (CSV) to add to the default one. May be repeated."
    old_lm: Path | None = None
    "The recogniser's own ARPA model, which rescoring subtracts."
    lm: Path | None = None
    "A language model to use in place of the config's."
    settings: Path | None = None
    "Rescoring weights from `malgil tune`."
    vectors: Path | None = None
    "Word vectors to use in place of those that the spotter was trained with."
    encoding: str = "utf-8"
    "Encoding of text inputs and place lists, such as cp949."

    def load(self) -> "Parser":
        from ..api import DEFAULT_CONFIG, load

        if self.config and self.model:
            raise InputError("give --config or --model, not both: a model holds its own pipeline")
        return load(
            self.model or self.config or DEFAULT_CONFIG,
            places=self.places,
            old_lm=self.old_lm,
            lm=self.lm,
            settings=self.settings,
            vectors=self.vectors,
            encoding=self.encoding,
        )


@Parameter(name="*")
@dataclass(frozen=True)
class PipelineOptions(ModelOptions, InputOptions):
    """For the commands that read a recogniser's output and parse it."""

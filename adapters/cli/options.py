"""Options that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from ...pipeline.errors import InputError

if TYPE_CHECKING:
    from ..api import Parser
    from ..formats import ReadOptions


def _check_unicode(_: type, text: str | None) -> None:
    """Python hands on the bytes of an argument that it cannot decode as lone surrogates."""
    try:
        (text or "").encode()
    except UnicodeError as error:
        raise InputError("--text: not UTF-8 text; set the terminal to UTF-8") from error


ResultFormat = Literal["transcripts", "nbest", "ctm", "sausage", "kaldi", "kaldi-text", "slf"]
Text = Annotated[str | None, Parameter(allow_leading_hyphen=True, validator=_check_unicode)]
Paths = Annotated[tuple[Path, ...], Parameter(consume_multiple=False, show_default=False)]
Encoding = Annotated[
    str,
    Parameter(
        help="Encoding of text that people save, such as cp949. "
        "Lattices, recognisers' own JSON, symbol tables and ARPA files are always UTF-8."
    ),
]


@Parameter(name="*")
@dataclass(frozen=True)
class InputOptions:
    words: Path | None = None
    "The decoder's symbol table, for lattices that hold ids."
    acoustic_scale: float | None = None
    "Weight of acoustic against graph costs. Kaldi's lattices default to 0.1."
    format: str | None = None
    "The input's format, when it should not be recognised from the file."
    encoding: Encoding = "utf-8"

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
class ResultOptions:
    mbr: bool = False
    "For transcripts and CTM: the words with the fewest expected errors, not the best path."
    nbest: int = 20
    "The length of n-best lists."
    frame_shift: float = 0.01
    "Seconds for each frame of Kaldi's alignments: 0.03 for chain models."


@Parameter(name="*")
@dataclass(frozen=True)
class ModelOptions:
    config: str | None = None
    "road_ko (the default), road_en, or a pipeline's YAML."
    model: Path | None = None
    "A folder from `malgil train spotter`, or a shipped config's name."
    places: Paths = ()
    "A place list (CSV) to add to the default one. May be repeated."
    places_encoding: str | None = None
    "Encoding of the place lists, such as cp949. By default that of --encoding."
    old_lm: Path | None = None
    "The recogniser's own ARPA model, which rescoring subtracts."
    lm: str | None = None
    "A language model to use in place of the config's."
    settings: Path | None = None
    "Rescoring weights from `malgil tune`."
    vectors: Path | None = None
    "Word vectors to use in place of those that the spotter was trained with."
    encoding: Encoding = "utf-8"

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
            places_encoding=self.places_encoding,
        )


@Parameter(name="*")
@dataclass(frozen=True)
class PipelineOptions(ModelOptions, InputOptions):
    """For the commands that read a recogniser's output and parse it."""

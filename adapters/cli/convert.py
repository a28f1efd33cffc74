"""`malgil convert`."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO, Literal

from cyclopts import Parameter

from ...pipeline.errors import InputError
from .options import InputOptions, ResultFormat, ResultOptions
from .outputs import check_distinct, check_output

if TYPE_CHECKING:
    from ...pipeline.utterance import Utterance
    from ..formats.writers import WriteOptions

log = logging.getLogger(__name__)


@Parameter(name="*")
@dataclass(frozen=True)
class OutputOptions(ResultOptions):
    to: Literal[ResultFormat, "dot", "svg"] | None = None
    "The format to write. By default, what the name of --output implies."
    output: Annotated[Path | None, Parameter(alias="-o", allow_leading_hyphen=True)] = None
    "The file to write, gzipped if it ends in .gz. By default, standard output."
    only: str | None = None
    "Write just the first utterance of this id."
    write_words: Path | None = None
    "For Kaldi's formats: give new ids to words that have none, and write the symbol table here."
    units: bool = False
    "Leave the decoder's pieces as they are, as Kaldi does, and do not join them into words."
    max_arcs: int = 100
    "The most arcs in a picture. The likeliest are drawn."


def convert(
    *inputs: Annotated[str, Parameter(required=True, allow_leading_hyphen=True)],
    reading: InputOptions = InputOptions(),
    writing: OutputOptions = OutputOptions(),
) -> int:
    """Convert between lattices, n-best lists and CTM, or draw a lattice.

    Example: malgil convert lat.1.gz --words words.txt --only utt1 --output utt1.svg

    Parameters
    ----------
    inputs
        Files, gzipped or not, `-`, or Kaldi's ark: and scp: specifiers.
    """
    from ...pipeline.files import atomic_file, check_worth_replacing, open_output
    from ...pipeline.progress import progress
    from ..formats import read
    from ..formats.inputs import files_named
    from ..formats.vocabulary import GrowingTable
    from ..formats.writers import WriteOptions, format_of

    format = writing.to or format_of(writing.output)
    if format is None:
        raise InputError("name the format with --to, or give --output a name such as out.slf")
    if writing.write_words and format not in ("kaldi", "kaldi-text"):
        raise InputError("--write-words goes with --to kaldi or --to kaldi-text")
    files = files_named(inputs)
    check_output("--output", writing.output, files, reading)
    check_output("--write-words", writing.write_words, files)  # --words may grow in place
    check_distinct(writing.output, writing.write_words)
    # Ids that are kept without their table would clash with new ones.
    source = replace(reading.read_options(), keep_ids=not writing.write_words)
    known = source.table.names if source.table else ["<eps>"]
    grown = GrowingTable(list(known)) if writing.write_words else None
    options = WriteOptions(
        format=format,
        table=grown or source.table,
        mbr=writing.mbr,
        units=writing.units,
        nbest=writing.nbest,
        frame_shift=writing.frame_shift,
        max_arcs=writing.max_arcs,
    )
    utterances = read(inputs, source)
    if writing.only is not None or format == "svg":
        utterances = _one_of(utterances, writing.only)
    with open_output(writing.output) as stream:
        count, failures = _write(progress(utterances, "utterances"), options, stream)
        check_worth_replacing(writing.output, count, failures)
        if grown and writing.write_words:
            with atomic_file(writing.write_words) as table:
                table.write(grown.text_file())
    return 1 if failures else 0


def _one_of(utterances: Iterator["Utterance"], id: str | None) -> Iterator["Utterance"]:
    found = next((utterance for utterance in utterances if id in (None, utterance.id)), None)
    if found is None:
        raise InputError("the input has no utterance" + (f" of id {id!r}" if id else ""))
    if id is None and next(utterances, None):
        raise InputError(f"an SVG holds one lattice; choose it, as in --only {found.id}")
    yield found


def _write(
    utterances: Iterable["Utterance"], options: "WriteOptions", stream: BinaryIO
) -> tuple[int, int]:
    """Gives the number of utterances, and of those that failed."""
    from ..formats.source import KALDI_ACOUSTIC_SCALE
    from ..formats.writers import encode

    count, failures, scale = 0, 0, None
    for utterance in utterances:
        count += 1
        try:
            stream.write(encode(utterance, options))
        except InputError as error:
            utterance.error = str(error)
        if utterance.error:
            log.error("%s", utterance.error)
            failures += 1
        elif scale is None and utterance.lattice.acoustic.any():
            scale = utterance.lattice.acoustic_scale
    if options.format.startswith("kaldi") and scale not in (None, KALDI_ACOUSTIC_SCALE):
        log.info("Kaldi's archives hold no scale: read this one with --acoustic-scale=%.6g", scale)
    return count, failures

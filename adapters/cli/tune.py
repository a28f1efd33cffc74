"""`malgil tune`."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import msgspec
from cyclopts import Parameter

from ...pipeline.errors import InputError, bad_line
from ...pipeline.files import read_lines
from ...pipeline.pictures import check_picture
from .outputs import check_distinct, check_output
from .rescore import RescoreOptions

if TYPE_CHECKING:
    from ...pipeline.lattice import Lattice
    from ...plugins.lm.tuning import Tuned

log = logging.getLogger(__name__)


class _Labelled(msgspec.Struct):
    ref: str
    id: str | int | None = None


class _Said(NamedTuple):
    text: str
    line: int


def tune(
    *inputs: Annotated[str, Parameter(required=True, allow_leading_hyphen=True)],
    references: Annotated[Path | None, Parameter(alias="--ref")] = None,
    output: Path | None = None,
    plot: Path | None = None,
    options: RescoreOptions = RescoreOptions(),
) -> int:
    """Find the rescoring weights with the lowest word error rate on a development set.

    Example: malgil tune dev.lat.gz --references text --words words.txt --lm my_lm --output w.json

    Parameters
    ----------
    inputs
        Lattices or n-best lists, which are held in memory. The model must not have seen their text.
    references
        What was said, as `id word word ...`. By default the "ref" of each n-best list.
    output
        A file for the settings, which `rescore`, `parse` and `serve` take as --settings.
    plot
        A .png, .svg or .pdf file for a picture of the error surface.
    """
    from ...plugins.lm import surface, tuning
    from ..formats import read
    from ..formats.inputs import files_named

    files = [*files_named(inputs), *([references] if references else [])]
    # Settings may be tuned further in place.
    check_output("--output", output, files, replace(options, settings=None))
    check_output("--plot", plot, files, options)
    check_distinct(output, plot)
    if plot:
        check_picture(plot)
    said = _references([references] if references else inputs, options.encoding, not references)
    rescorer, start = options.load()
    lattices, texts, failures = [], [], 0
    for utterance in read(inputs, options.read_options()):
        if utterance.error:
            log.error("%s", utterance.error)
            failures += 1
        elif utterance.id not in said:
            raise _no_reference(references, utterance.id, said)
        else:
            lattices.append(utterance.lattice)
            texts.append(said[utterance.id].text)
    if not any(texts):
        raise InputError(f"{', '.join(inputs)}: no utterance with a reference to tune on")
    tuned = tuning.tune(rescorer, lattices, texts, start)
    if output:
        tuned.best.settings.save(output)
    print(*_report(tuned, lattices, texts), sep="\n")
    if plot:
        surface.plot_surface(tuned, plot)
    return int(failures > 0)


def _references(paths: Sequence[str | Path], encoding: str, json_only: bool) -> dict[str, _Said]:
    said: dict[str, _Said] = {}
    for path in paths:
        if json_only and not Path(path).name.removesuffix(".gz").endswith((".jsonl", ".json")):
            raise InputError("give what was said with --references, as `id word word ...` lines")
        for number, line in enumerate(read_lines(path, encoding), 1):
            if line.strip():
                id, text = _reference(line, f"{path}, line {number}", number)
                if said.setdefault(id, _Said(text, number)).text != text:
                    raise bad_line(path, number, f"a second reference for {id}")
    return said


def _no_reference(path: Path | None, id: str, said: dict[str, _Said]) -> InputError:
    as_cell = re.compile(f'"?{re.escape(id)}"?([,;|])')
    for key, (_, line) in said.items():
        if found := as_cell.match(key):
            cause = f"`{found[1]}` follows the id {id}; part ids from words with a space or a tab"
            return bad_line(path, line, cause)
    return InputError(f"{path}: has no line for utterance {id}")


def _reference(line: str, place: str, number: int) -> tuple[str, str]:
    if not line.lstrip().startswith("{"):
        id, *words = line.split()
        return id, " ".join(words)
    try:
        found = msgspec.json.decode(line, type=_Labelled)
    except msgspec.DecodeError as error:
        raise InputError(f"{place}: {error}; or give --references") from error
    return str(number if found.id is None else found.id), found.ref.strip()


def _report(tuned: "Tuned", lattices: Sequence["Lattice"], said: Sequence[str]) -> Iterator[str]:
    from ...pipeline.wer import count_errors, gain_interval, oracle_errors
    from ...plugins.lm.settings import WEIGHTS

    rows = {"first pass": tuned.first_pass}
    if tuned.best_first_pass is not tuned.first_pass:
        scale = tuned.best_first_pass.settings.acoustic_scale
        rows[f"first pass, scale {scale:g}"] = tuned.best_first_pass
    baselines = dict(rows)
    rows |= {"rescored, untuned": tuned.untuned, "rescored, tuned": tuned.best}
    yield f"{'':26}{'WER %':>8}{'CER %':>8}"
    for name, trial in rows.items():
        characters = count_errors(said, trial.texts, characters=True)
        yield f"{name:26}{trial.error_rate:8.2f}{characters.rate:8.2f}"
    words, characters = (oracle_errors(said, lattices, characters=each) for each in (False, True))
    yield f"{'oracle':26}{words.rate:8.2f}{characters.rate:8.2f}\n"
    after = count_errors(said, tuned.best.texts)
    for name, trial in baselines.items():
        low, high = gain_interval(count_errors(said, trial.texts), after)
        gain = trial.error_rate - after.rate
        yield f"WER gain over {name}: {gain:.2f} (95% interval {low:.2f} to {high:.2f})"
    values = {name: getattr(tuned.best.settings, name) for name in WEIGHTS}
    yield " ".join(f"--{k.replace('_', '-')}={v:g}" for k, v in values.items() if v is not None)

"""Keeping a command from writing over a file that it reads."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...pipeline.errors import InputError
from ...pipeline.files import check_replaceable

_NAME_OR_PATH = ("config", "lm")  # options that are strings, since they also take a shipped name


def check_output(
    option: str, output: Path | None, inputs: Iterable[Path] = (), options: object = None
) -> None:
    """Refuse an output that is among the inputs, or the files that a group of options names."""
    check_replaceable(option, output, _files_read([*inputs, *_paths_in(options)]))


def check_distinct(one: Path | None, other: Path | None) -> None:
    if one and other and one.resolve() == other.resolve():
        raise InputError(f"{other}: is named for two outputs, so one would be lost")


def _paths_in(options: Any) -> Iterator[Path]:
    for name, given in vars(options).items() if options else ():
        for value in given if isinstance(given, tuple) else [given]:
            if isinstance(value, Path) or (value and name in _NAME_OR_PATH):
                yield Path(value)


def _files_read(paths: list[Path]) -> Iterator[Path]:
    """Also what a pipeline names, and a model's own files, but not others that lie beside them."""
    from ...pipeline.config import PIPELINE_FILE
    from ...pipeline.storage import model_files
    from ..batch.fingerprint import named_by

    for path in [*paths, *(named for given in paths for named in named_by(given))]:
        if os.path.isdir(path):  # noqa: PTH112 (unlike Path's, it takes any string)
            yield from [path / PIPELINE_FILE, *model_files(path)]
        elif os.path.isfile(path):  # noqa: PTH113
            yield path

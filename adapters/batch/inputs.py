"""What a run needs to know of an input before it is read."""

import os
import stat
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...pipeline.errors import InputError
from ..formats.inputs import files_named, parse_input


class Input(NamedTuple):
    given: str
    files: Sequence[Path] = ()  # given only if these alone decide what is read
    live: bool = False  # whether someone may be waiting for each answer


def examine(given: str) -> Input:
    """A missing file is refused here, and not hours into the run."""
    found = parse_input(given)
    if found.is_command:
        return Input(given)
    try:
        status = found.path.stat() if found.path else os.fstat(sys.stdin.fileno())
    except OSError as error:
        raise InputError(f"{found.target}: {error.strerror}") from error
    if not stat.S_ISREG(status.st_mode):
        return Input(given, live=True)
    return Input(given, files_named([given]) if found.path else ())

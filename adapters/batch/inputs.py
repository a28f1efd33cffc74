"""What a run needs to know of an input before it is read."""

import os
import stat
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ...pipeline.errors import InputError
from ..formats.inputs import files_named, parse_input


@dataclass
class Input:
    given: str
    is_stored: bool = False  # whether files alone decide what is read
    live: bool = False  # whether someone may be waiting for each answer

    @cached_property
    def opened(self) -> list[Path]:
        """Found only when asked for, since that reads the whole of a script."""
        return files_named([self.given])

    @property
    def files(self) -> list[Path]:
        """Those that vouch for the input's content."""
        return self.opened if self.is_stored else []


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
    return Input(given, is_stored=found.path is not None)

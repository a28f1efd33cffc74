"""Saving matplotlib's figures, which need the `plot` extra."""

from pathlib import Path
from typing import Any

from .errors import InputError, require
from .files import atomic_file

_FORMATS = ("png", "svg", "pdf")


def check_picture(path: Path) -> None:
    """Fail before the work that the picture shows, and not after it."""
    if path.suffix[1:].lower() not in _FORMATS:
        raise InputError(f"{path}: a picture's name must end in .{', .'.join(_FORMATS)}")
    require("matplotlib", "plot")


def save_picture(figure: Any, path: Path) -> None:
    """In the format that the path's suffix names."""
    check_picture(path)
    with atomic_file(path) as stream:
        figure.savefig(stream, format=path.suffix[1:].lower(), dpi=150)

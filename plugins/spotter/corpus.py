"""Reading labelled sentences."""

from pathlib import Path

from ...pipeline.files import read_lines
from .examples import Example, parse_markup


def read_examples(path: Path, encoding: str = "utf-8") -> list[Example]:
    rows = [line.split("\t") for line in read_lines(path, encoding) if line.strip()]
    return [parse_markup(None if surface == "-" else surface, *rest) for surface, *rest in rows]

"""Reading the files that vectors are measured on: rated pairs, analogies and dictionaries."""

import math
from collections import defaultdict
from pathlib import Path

from ...pipeline.errors import InputError, bad_line
from ...pipeline.files import read_lines


def _read_rows(path: Path, encoding: str, width: int, layout: str) -> dict[int, list[str]]:
    """By line number, the fields between tabs, or else spaces. `#` and `:` begin a comment."""
    rows = {}
    for number, line in enumerate(read_lines(path, encoding), 1):
        if (line := line.strip()) and not line.startswith(("#", ":")):
            fields = line.split("\t" if "\t" in line else None)
            rows[number] = [field.strip().strip('"') for field in fields]
            if len(rows[number]) != width:
                raise bad_line(path, number, f"expected {layout}, with tabs or spaces between")
    if not rows:
        raise InputError(f"{path}: is empty; expected lines of {layout}")
    return rows


def read_ratings(path: Path, encoding: str = "utf-8") -> list[tuple[str, str, float]]:
    ratings = []
    for number, (one, other, text) in _read_rows(
        path, encoding, 3, "two words and a score"
    ).items():
        try:
            rating = float(text)
        except ValueError:
            rating = math.nan
        if not math.isfinite(rating):
            raise bad_line(path, number, f"{text!r} is not a score; begin a heading with #")
        ratings.append((one, other, rating))
    return ratings


def read_analogies(path: Path, encoding: str = "utf-8") -> list[list[str]]:
    return list(_read_rows(path, encoding, 4, "four words").values())


def read_dictionary(path: Path, encoding: str = "utf-8") -> dict[str, set[str]]:
    translations = defaultdict(set)
    for word, translation in _read_rows(path, encoding, 2, "a word and a translation").values():
        translations[word.lower()].add(translation.lower())
    return dict(translations)

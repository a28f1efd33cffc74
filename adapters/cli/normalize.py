"""`malgil normalize`."""

import json
from collections.abc import Iterator, Sequence
from typing import Literal

from ...pipeline.errors import InputError
from ...pipeline.files import read_lines
from ...pipeline.languages import Language
from .options import Text


def normalize(
    *inputs: str,
    text: Text = None,
    language: Language = "ko",
    inverse: Literal["address", "time"] | None = None,
    encoding: str = "utf-8",
) -> None:
    """Write each line as it is spoken, with numbers, units and Latin letters in words.

    Example: `malgil normalize --text "400m 앞 3번 출구"`

    Parameters
    ----------
    inputs
        Text files, gzipped or not. The default is standard input.
    text
        Text to read in place of files.
    language
        Korean or English.
    inverse
        Go the other way: write an address with digits, or a time as JSON (null if it is none).
    encoding
        Encoding of the inputs, such as cp949.
    """
    from ...plugins.normalize import api

    for line in lines_of(inputs, text, encoding):
        if inverse is None:
            print(api.normalize(line, language))
        else:
            value = api.canonical(line, inverse, language)
            print(json.dumps(value) if inverse == "time" else value or line)


def lines_of(inputs: Sequence[str], text: str | None, encoding: str) -> Iterator[str]:
    """The lines of `--text`, or else of the files, or else of standard input."""
    if text is None:
        for path in inputs or ["-"]:
            yield from read_lines(path, encoding)
    elif inputs:
        raise InputError("give --text or files, not both")
    else:
        yield from text.split("\n")

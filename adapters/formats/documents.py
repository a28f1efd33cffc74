"""JSON values that follow each other in a text: one a line, many a line, or over many lines."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from ...pipeline.errors import InputError, bad_line

MAX_CHARACTERS = 64 * 2**20
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]')
_LAST_ESCAPE = re.compile(r"\\{1,8}(u[0-9a-fA-F]{0,3})?\Z")  # may have lost its end
_CLOSER = {"{": "}", "[": "]"}


def decode_json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        further = f" ({error.lineno - 1} lines on)" if error.lineno > 1 else ""
        raise InputError(f"bad JSON{further}: {error.msg.removesuffix(' at')}") from error
    except (ValueError, RecursionError) as error:
        raise InputError("bad JSON: too deeply nested, or a number is too long") from error


def documents(lines: Iterable[str], name: str) -> Iterator[tuple[int, str]]:
    """Each value's first line number and text. A damaged one is given as it is, and ends soon."""
    held: list[str] = []
    first = depth = size = 0
    for number, line in enumerate(lines, 1):
        if held and _starts_anew(held, line):
            yield first, "\n".join(held)
            held, depth, size = [], 0, 0
        first = first if held else number
        start = 0
        for token in _TOKEN.finditer(line):
            depth += (token[0] in _CLOSER) - (token[0] in ("}", "]"))
            if depth <= 0 and token[0] in ("}", "]"):
                yield first, "\n".join([*held, line[start : token.end()]])
                held, first, depth, size, start = [], number, 0, 0, token.end()
        if rest := line[start:].strip():
            if depth:
                held.append(rest)
                size += len(rest)
            else:
                yield number, rest
        if size > MAX_CHARACTERS:
            limit = f"{MAX_CHARACTERS:,} characters"
            raise bad_line(name, first, f"a JSON value is over the limit of {limit}")
    if held:
        yield first, "\n".join(held)


def _starts_anew(held: list[str], line: str) -> bool:
    """An object in the first column, where none can go: the one before it was cut short."""
    return line.startswith("{") and not held[-1].endswith((",", "[", ":"))


def leading_value(text: str) -> Any:
    """The first value of a text that may be cut anywhere, as far as it goes; None if damaged."""
    text = _LAST_ESCAPE.sub("", text)
    closers: list[str] = []
    end, in_string = 0, False
    for token in _TOKEN.finditer(text):
        in_string = token[0].startswith('"') and token.end() == len(text)
        if token[0] in _CLOSER:
            closers.append(_CLOSER[token[0]])
            end = token.end()
        elif token[0] in closers[-1:]:
            closers.pop()
            end = token.end()
            if not closers:
                break
    for start in [text + '"'] * in_string + [text[:end]]:
        with suppress(InputError):
            return decode_json(start + "".join(reversed(closers)))
    return None

"""A table of sentence pairs: typed with tabs, or saved by a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ...pipeline.errors import InputError, bad_line
from ...pipeline.files import read_lines
from ...pipeline.sheets import declared_separator, heading, numbered_rows

Row = tuple[int, list[str]]  # the line's number, and its cells

_SAMPLE_LINES = 200
_LAYOUT = "expected a text, a tab and its translation"
_NUMBER = re.compile(r"\s*-?\d+(?:[.,]\d*)?\s*")
_REGION = re.compile(r"(?<=^[a-z]{2})-?(?:kr|us|gb|cn|tw|jp|br)$")
# A line's names mean the same, so `한국어, Korean` is a pair and no header.
_SYNONYMS = """
    source src original 원문 원어 출발어
    target tgt trg translation 번역 번역문 도착어
    ko kr kor korean 한국어 한글 국문
    en eng english 영어 영문
    ja jp jpn japanese 일본어 일어
    zh cn zho cmn chinese 중국어
    it ita italian italiano 이탈리아어
    de deu ger german deutsch 독일어
    fr fra french français 프랑스어
    es spa spanish español 스페인어
    pt por portuguese português 포르투갈어
    ru rus russian 러시아어
    vi vie vietnamese 베트남어
    th tha thai 태국어
    id ind indonesian 인도네시아어
    ar ara arabic 아랍어
    nl nld dutch 네덜란드어
"""
_HEADINGS = {name: line for line in _SYNONYMS.splitlines() for name in line.split()}


def read_table(path: str, encoding: str) -> Iterator[tuple[str, str]]:
    """Further columns, such as Tatoeba's credits, are ignored."""
    rows = _rows(path, encoding)
    sample = list(islice(rows, _SAMPLE_LINES))
    header = sample.pop(0) if sample and _is_header(sample[0][1]) else None
    _check_columns(header, sample, path)
    for _, cells in chain(sample, rows):
        if not header or cells != header[1]:  # files that were pasted together repeat it
            yield cells[0], cells[1]


def _rows(path: str, encoding: str) -> Iterator[Row]:
    lines = read_lines(path, encoding)
    sample = list(islice(lines, _SAMPLE_LINES))
    if sample and (declared := declared_separator(sample[0])):
        separators, sample[0] = declared, ""
    else:
        separators = "\t" if any("\t" in line.strip() for line in sample) else ";,"
    widths = {each: width for each in separators if (width := _width(sample, each, path))}
    if len(widths) != 1:  # what is unclear fails as a table of tabs
        return _typed_rows(chain(sample, lines), path)
    return _saved_rows(chain(sample, lines), *widths.popitem(), path)


def _width(sample: list[str], separator: str, path: str) -> int | None:
    """How many cells most rows have, if a spreadsheet saved them with this separator."""
    if separator == "\t":
        return None
    try:
        rows = [cells for cells in csv.reader(sample, delimiter=separator) if any(cells)]
    except csv.Error as error:
        raise InputError(f"{path}: {error}; {_LAYOUT}") from error
    # A space follows a sentence's own comma, but not a spreadsheet's.
    widths = Counter(len(row) for row in rows if not any(cell[:1] == " " for cell in row[1:]))
    fitting = (width for width, count in widths.items() if width > 1 and 2 * count > len(rows))
    return next(fitting, None)


def _typed_rows(lines: Iterable[str], path: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            if "\t" not in line:
                raise bad_line(path, number, f"{_LAYOUT}; save the table with tabs")
            yield number, line.split("\t")


def _saved_rows(lines: Iterable[str], separator: str, width: int, path: str) -> Iterator[Row]:
    for number, _, cells in numbered_rows(lines, separator, path):
        if "".join(cells).strip():
            if len(cells) != width:
                cause = f"the row has not {width} cells; quote a text that holds `{separator}`"
                raise bad_line(path, number, cause)
            yield number, cells


def _meaning(cell: str) -> str | None:
    return _HEADINGS.get(_REGION.sub("", heading(cell.strip('"'))))


def _is_header(cells: list[str]) -> bool:
    return len({*map(_meaning, cells)} - {None}) > 1


def _check_columns(header: Row | None, sample: list[Row], path: str) -> None:
    """Ids or scores would train without complaint, in the place of a language."""
    body = sample[1:] if len(sample) > 2 else sample  # the first may be a header that is unknown
    for at in (0, 1) if body else ():
        name = f"column {at + 1}" + (f" ({header[1][at]!r})" if header else "")
        fix = "remove it, so that the text and its translation come first"
        if all(_NUMBER.fullmatch(cells[at]) for _, cells in body):
            raise bad_line(path, body[0][0], f"{name} holds only numbers; {fix}")
        if header and not _meaning(header[1][at]):
            raise bad_line(path, header[0], f"{name} is not one of the two languages; {fix}")

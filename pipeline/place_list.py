"""Place lists: CSV with a header, as spreadsheets save it."""

import csv
import io
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from .errors import InputError, bad_line
from .files import USUAL_ENCODINGS, atomic_file, read_lines
from .frame import Place
from .sheets import declared_separator, heading, numbered_rows

log = logging.getLogger(__name__)

MAX_NAME_CHARACTERS = 200
_TITLE_LINES = 20
_NAME_IT = (
    f"name its encoding with --places-encoding ({USUAL_ENCODINGS}), "
    "or with --encoding if all text files are saved alike"
)
_SEPARATORS = ",\t;"
_ALIAS_SEPARATOR = re.compile(r"[|;]")
_COMMA = re.compile(r"(?<!\d),|,(?!\d)")  # but not that of 1,000
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_FORMULA = re.compile(r"\A(?=\s*[-=+@])")
_COLUMNS = {name: name for name in ("name", "kind", "lat", "lon", "aliases", "popularity")} | {
    "latitude": "lat",
    "longitude": "lon",
    "lng": "lon",
    "alias": "aliases",
}
_KOREAN = {
    name: column
    for column, names in {
        "name": "이름 명칭 장소 장소명 장소이름 지명 상호 상호명 시설명 업체명 매장명 가게이름",
        "kind": "종류 분류 유형 구분 업종 카테고리",
        "lat": "위도",
        "lon": "경도",
        "aliases": "별칭 별명 이칭 약칭 다른이름",
        "popularity": "인기도 인기",
    }.items()
    for name in names.split()
}


class _Header(NamedTuple):
    line: int
    separator: str
    written: list[str]  # with only the English names made ours
    columns: list[str]


def read_places(path: Path, encoding: str | None = None) -> Iterator[Place]:
    lines = read_lines(path, encoding, _NAME_IT)
    first = list(islice(lines, _TITLE_LINES))
    header = _find_header(first, path)
    warned = False
    for line, cells in _rows(chain(first[header.line :], lines), header, path):
        try:
            place, doubt = _place_of_row(cells, header)
        except ValueError as error:
            raise bad_line(path, line, error) from error
        if doubt and not warned:
            log.warning("%s, line %d: %s; such rows' Korean columns go to extra", path, line, doubt)
            warned = True
        yield place


def write_places(places: Iterable[Place], path: Path) -> None:
    """Their names, kinds, aliases and popularity."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["name", "kind", "aliases", "popularity"])
    for place in places:
        cells = place.name, place.kind or "", "".join(f"{alias}|" for alias in place.aliases)
        # After a tab, which reading strips, a spreadsheet takes no cell for a formula.
        writer.writerow([*(_FORMULA.sub("\t", cell) for cell in cells), place.popularity])
    with atomic_file(path) as stream:
        stream.write(text.getvalue().encode("utf-8-sig"))  # Excel needs the mark to see UTF-8


def is_place_list(name: str, lines: Iterable[str]) -> bool:
    """Whether a file is surely a list. A `name` cell is not enough: "name, please" has one."""
    is_table = name.lower().removesuffix(".gz").endswith((".csv", ".tsv"))
    return any(
        _known(header) > 1 or (is_table and "name" in header.written)
        for header in _possible_headers(list(islice(lines, _TITLE_LINES)))
    )


def _english(cells: list[str]) -> list[str]:
    return [_COLUMNS.get(cell.lower(), cell) for cell in cells]


def _with_korean(written: list[str]) -> list[str]:
    """A Korean name counts only if no other column has its meaning."""
    columns = written.copy()
    for at, cell in enumerate(written):
        if (meaning := _KOREAN.get(heading(cell))) and meaning not in columns:
            columns[at] = meaning
    return columns


def _known(header: _Header) -> int:
    return len({*header.columns} & {*_COLUMNS})


def _possible_headers(lines: list[str]) -> Iterator[_Header]:
    declared = declared_separator(lines[0]) if lines else None
    for number, line in enumerate(lines, 1):
        separator = max((declared or "") + _SEPARATORS, key=line.count)
        cells = next(csv.reader([line[:4096]], delimiter=separator, skipinitialspace=True), [])
        written = _english([cell.strip() for cell in cells])
        if "name" in (columns := _with_korean(written)):
            yield _Header(number, separator, written, columns)


def _find_header(lines: list[str], path: Path) -> _Header:
    """The first English one, or else the fullest Korean one, since 장소 may also be a title."""
    headers = list(_possible_headers(lines))
    if not headers:
        raise InputError(
            f"{path}: no header with a `name` or `이름` column in the first {_TITLE_LINES} lines"
        )
    header = next((each for each in headers if "name" in each.written), max(headers, key=_known))
    for name in {name for name in header.written if name and header.written.count(name) > 1}:
        raise bad_line(path, header.line, f"two columns are named {name}")
    return header


def _rows(lines: Iterable[str], header: _Header, path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, and the line on which it starts."""
    rows = numbered_rows(lines, header.separator, path, start=header.line + 1, padded=True)
    width = len(header.columns)
    for line, last, row in rows:
        cells = [cell.strip() for cell in row]
        if last > line and _swallows_rows(cells, header):
            cause = f"a quote runs on to line {last}, over other rows; close or remove it"
            raise bad_line(path, line, cause)
        if any(cells[width:]):
            raise bad_line(path, line, f"more cells than the header's {width}; quote the name")
        # Lists that were pasted together repeat their header.
        if any(cells) and _english(cells) != header.written:
            yield line, cells


def _swallows_rows(cells: list[str], header: _Header) -> bool:
    """Whether a row of several lines is rather several rows between two stray quotes."""
    for column, cell in zip(header.columns, cells, strict=False):
        if column in ("name", "kind") and "\n" in cell and header.separator in cell:
            return True
    # An address or a note may hold both, but hardly so that each line is a full row.
    widths = [line.count(header.separator) + 1 for line in header.separator.join(cells).split("\n")]
    return len(widths) > 1 and {*widths} == {len(header.columns)} and widths[0] > 2


def _aliases(cell: str) -> list[str]:
    return (_ALIAS_SEPARATOR if _ALIAS_SEPARATOR.search(cell) else _COMMA).split(cell)


def _check_popularity(cells: dict[str, str]) -> None:
    """Spreadsheets part cells by semicolons where the comma is decimal and 1.200 is 1200."""
    cell = cells.get("popularity", "")
    if _THOUSANDS.fullmatch(cell) and "." not in cells.get("lat", ""):
        raise ValueError(
            f"popularity is {cell!r}, whose dot may mark thousands; leave such dots out"
        )


def _place_of_row(cells: list[str], header: _Header) -> tuple[Place, ValueError | None]:
    """Under an English header, a Korean column may be a note: 인기도 may be 높음."""
    try:
        return _place(cells, header.columns, header.separator), None
    except ValueError as error:
        if "name" not in header.written:
            raise
        return _place(cells, header.written, header.separator), error


def _place(row: list[str], columns: list[str], separator: str) -> Place:
    cells = {key: cell for key, cell in zip(columns, row, strict=False) if cell}
    if separator == ";":
        _check_popularity(cells)
    if "name" not in cells:
        raise ValueError("the name is empty")
    name = " ".join(cells.pop("name").split())
    written = _aliases(cells.pop("aliases")) if "aliases" in cells else []
    aliases = tuple(" ".join(words) for words in map(str.split, written) if words)
    if max(map(len, chain([name], aliases))) > MAX_NAME_CHARACTERS:
        raise ValueError(f"a name is longer than {MAX_NAME_CHARACTERS} characters")
    lat, lon = _number(cells, "lat", -90, 90), _number(cells, "lon", -180, 180)
    if (lat is None) != (lon is None):
        raise ValueError("give both lat and lon, or neither")
    popularity = _number(cells, "popularity", 0, 1e15)
    return Place(name, cells.pop("kind", None), lat, lon, aliases, popularity, cells)


def _number(cells: dict[str, str], column: str, low: float, high: float) -> float | None:
    if column not in cells:
        return None
    cell = cells.pop(column)
    # Degrees have no thousands, so there a comma can only be a decimal one.
    digits = cell if column == "popularity" else cell.replace(",", ".")
    try:
        if low <= (number := float(digits)) <= high:
            return number
    except ValueError:
        pass
    raise ValueError(f"{column} is {cell!r}, not a plain number from {low:g} to {high:g}")

"""Place lists: CSV with a header, as spreadsheets save it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from .errors import InputError, bad_line
from .files import USUAL_ENCODINGS, atomic_file, read_lines
from .frame import Place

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


def read_places(path: Path, encoding: str | None = None) -> Iterator[Place]:
    lines = read_lines(path, encoding, _NAME_IT)
    header_line, separator, columns = _find_header(lines, path)
    ended = (line + "\n" for line in lines)  # or a break inside a cell would join two words
    rows = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    line = header_line + 1  # on which the row starts
    try:
        for row in rows:
            cells = [cell.strip() for cell in row]
            if any(cells[len(columns) :]):
                raise ValueError(f"more cells than the header's {len(columns)}; quote the name")
            # Lists that were pasted together repeat their header.
            if any(cells) and _columns(cells) != columns:
                named = {key: cell for key, cell in zip(columns, cells, strict=False) if cell}
                if separator == ";":
                    _check_popularity(named)
                yield _place(named)
            line = header_line + rows.line_num + 1
    except csv.Error as error:
        raise bad_line(path, line, f"a quote is misplaced or never closed ({error})") from error
    except ValueError as error:
        raise bad_line(path, line, error) from error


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
    headers = ({*_as_header(line)[1]} & {*_COLUMNS} for line in islice(lines, _TITLE_LINES))
    return any("name" in known and (is_table or len(known) > 1) for known in headers)


def _columns(cells: list[str]) -> list[str]:
    return [_COLUMNS.get(cell.lower(), cell) for cell in cells]


def _as_header(line: str) -> tuple[str, list[str]]:
    separator = max(_SEPARATORS, key=line.count)
    cells = next(csv.reader([line[:4096]], delimiter=separator, skipinitialspace=True), [])
    return separator, _columns([cell.strip() for cell in cells])


def _find_header(lines: Iterator[str], path: Path) -> tuple[int, str, list[str]]:
    for number, line in enumerate(islice(lines, _TITLE_LINES), 1):
        separator, columns = _as_header(line)
        if "name" in columns:
            for name in {name for name in columns if name and columns.count(name) > 1}:
                raise bad_line(path, number, f"two columns are named {name}")
            return number, separator, columns
    raise InputError(f"{path}: no header with a `name` column in the first {_TITLE_LINES} lines")


def _aliases(cell: str) -> list[str]:
    return (_ALIAS_SEPARATOR if _ALIAS_SEPARATOR.search(cell) else _COMMA).split(cell)


def _check_popularity(cells: dict[str, str]) -> None:
    """Spreadsheets part cells by semicolons where the comma is decimal and 1.200 is 1200."""
    cell = cells.get("popularity", "")
    if _THOUSANDS.fullmatch(cell) and "." not in cells.get("lat", ""):
        raise ValueError(
            f"popularity is {cell!r}, whose dot may mark thousands; leave such dots out"
        )


def _place(cells: dict[str, str]) -> Place:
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

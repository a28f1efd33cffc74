"""Tables as spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator

from .errors import bad_line

_DECLARATION = re.compile(r'"?sep=([^\w"])"?[,;\s]*', re.IGNORECASE)


def declared_separator(line: str) -> str | None:
    """That of Excel's `sep=;` line."""
    found = _DECLARATION.fullmatch(line)
    return found[1] if found else None


def heading(cell: str) -> str:
    """A column's name without its case and spacing."""
    return re.sub(r"[\s_]+", "", cell).lower()


def numbered_rows(
    lines: Iterable[str], separator: str, name: object, *, start: int = 1, padded: bool = False
) -> Iterator[tuple[int, int, list[str]]]:
    """Each row's first and last line, and its cells. If `padded`, spaces may precede a quote."""
    ended = (line + "\n" for line in lines)  # or a break inside a cell would join two words
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=padded, strict=True)
    first = start
    try:
        for cells in reader:
            following = start + reader.line_num
            yield first, following - 1, cells
            first = following
    except csv.Error as error:
        raise bad_line(name, first, f"a quote is misplaced or never closed ({error})") from error

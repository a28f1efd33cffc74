"""What spreadsheets add to the tables that they save."""

import re

_DECLARATION = re.compile(r'"?sep=([^\w"])"?[,;\s]*', re.IGNORECASE)


def declared_separator(line: str) -> str | None:
    """That of Excel's `sep=;` line."""
    found = _DECLARATION.fullmatch(line)
    return found[1] if found else None


def heading(cell: str) -> str:
    """A column's name without its case and spacing."""
    return re.sub(r"[\s_]+", "", cell).lower()

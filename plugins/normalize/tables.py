"""Compact ways to write the normalizers' word lists and patterns."""

import re
from collections.abc import Iterable

NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"  # 7, 1,500 or 2.5


def either(choices: Iterable[str]) -> str:
    """A pattern for any of the choices, which prefers the longest."""
    return f"(?:{'|'.join(map(re.escape, sorted(choices, key=len, reverse=True)))})"


def words(text: str) -> list[str]:
    return text.split()


def table(text: str) -> dict[str, str]:
    """Entries are `written=said`, between spaces; `_` stands for a space in what is said."""
    entries = (entry.split("=") for entry in text.split())
    return {written: said.replace("_", " ") for written, said in entries}

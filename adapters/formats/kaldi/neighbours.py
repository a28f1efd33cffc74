"""The other files that an input leads to: tables beside it, and a script's archives."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ....pipeline.errors import InputError
from ....pipeline.files import read_lines

SCRIPT_ROW = re.compile(r"(\S+)\s+(.+?)(?::([0-9]{1,18}))?")
_WORDS_NAME = r"(words|text|trans?)(\.int|\.txt)?(?=(\.\d+)?(\.ark|\.txt)?(\.gz)?$)"
_SAUSAGES_NAME = r"(?:\.sausages|\.sau|\.ark|\.txt|$)(?:\.gz)?$"
# What a table holds: the part of the input's name to replace, and what to try in its place.
_SIDE_TABLES = {
    "graph": (_WORDS_NAME, "lm_cost", "lm", r"lm_cost\2", r"lm\2"),
    "acoustic": (_WORDS_NAME, "ac_cost", "ac", r"ac_cost\2", r"ac\2"),
    "times": (_SAUSAGES_NAME, ".times", "_times.txt"),
}


def side_tables(path: Path) -> dict[str, Path]:
    """The tables that lie beside an input, by what they hold."""
    found = {}
    for holding, (pattern, *replacements) in _SIDE_TABLES.items():
        if re.search(pattern, path.name):
            names = (re.sub(pattern, each, path.name, count=1) for each in replacements)
            if table := next(filter(Path.is_file, map(path.with_name, names)), None):
                found[holding] = table
    return found


def archive_path(name: str, script: Path | None) -> Path:
    """Kaldi looks only in the working folder. We also look beside the script."""
    return script.parent / name if script and not os.path.lexists(name) else Path(name)


def archives(script: Path) -> list[Path]:
    """Those of the rows that can be read. Faults are reported when the script is run through."""
    names = set()
    with suppress(InputError):
        for line in read_lines(script):
            if row := SCRIPT_ROW.fullmatch(line.strip()):
                names.add(row[2])
    return [archive_path(name, script) for name in names]

"""The outputs of finished inputs, kept beside the output file until it is whole."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ...pipeline.errors import MalgilError
from .job import Result

_SETUP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS results (input TEXT, output BLOB, utterances INTEGER, errors TEXT);
CREATE INDEX IF NOT EXISTS by_input ON results (input);
"""


class Journal:
    """One transaction for each input, so that a kill leaves none half done."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def has(self, key: str) -> bool:
        found = self._database.execute("SELECT 1 FROM results WHERE input = ?", [key])
        return found.fetchone() is not None

    def add(self, key: str, result: Result) -> None:
        errors = "\0".join(result.errors).encode(errors="backslashreplace").decode()
        row = (key, result.output, result.utterances, errors)
        self._database.execute("INSERT INTO results VALUES (?, ?, ?, ?)", row)
        if result.ends_input:
            self._database.commit()

    def outputs(self, key: str) -> Iterator[bytes]:
        query = "SELECT output FROM results WHERE input = ? ORDER BY rowid"
        return (output for (output,) in self._database.execute(query, [key]))

    def outcomes(self, key: str) -> Iterator[tuple[int, list[str]]]:
        """How many utterances each of the input's chunks had, and their errors."""
        query = "SELECT utterances, errors FROM results WHERE input = ? ORDER BY rowid"
        for utterances, errors in self._database.execute(query, [key]):
            yield utterances, errors.split("\0") if errors else []

    def clear(self) -> None:
        self._database.execute("DELETE FROM results")
        self._database.commit()

    def is_empty(self) -> bool:
        self._database.rollback()
        return self._database.execute("SELECT 1 FROM results").fetchone() is None


@contextmanager
def open_journal(output: Path) -> Iterator[Journal]:
    """The journal is removed when the block ends well, or fails with no input finished."""
    path = output.with_name(f".{output.name}.resume")
    path.parent.mkdir(parents=True, exist_ok=True)
    worth_keeping = True
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript(_SETUP)
            journal = Journal(database)
            try:
                yield journal
            except MalgilError:
                worth_keeping = not journal.is_empty()
                raise
            worth_keeping = False
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise MalgilError(f"{output}: another run is writing it") from error
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise MalgilError(f"{output}: {error}; make room, and run again to resume") from error
        raise MalgilError(f"{path}: {error}; remove it to start afresh") from error
    finally:
        if not worth_keeping:
            path.unlink()

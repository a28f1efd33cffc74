"""Symbol tables, and turning a file's ids or words into a lattice's labels."""

import logging
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from ...pipeline.compiled import Flags, Ints
from ...pipeline.errors import InputError, bad_line
from ...pipeline.files import NOT_UTF8, as_text, read_lines
from ...pipeline.symbols import EPSILON, WORD_START, Symbols

log = logging.getLogger(__name__)

_ROW = re.compile(r"[ \t]*([^ \t]+)[ \t]+([0-9]{1,10})[ \t]*")
_ID = re.compile(r"[0-9]{1,9}")
_MAX_UNUSED_IDS = 1_000_000
STRIKES = 3  # an input whose first lattices all miss the table has the wrong table


class SymbolTableError(InputError):
    """The fault is in `--words`, so the rest of the input is not worth reading."""


class SymbolTable(Symbols):
    """A decoder's `words.txt`: labels are its ids. An unused id has an empty name."""

    @classmethod
    def load(cls, path: str | Path) -> Self:
        names: dict[int, str] = {}
        for number, line in enumerate(read_lines(path), 1):
            if row := _ROW.fullmatch(line):
                if names.setdefault(int(row[2]), row[1]) != row[1]:
                    raise bad_line(path, number, f"id {row[2]} has two symbols")
            elif line.strip():
                raise bad_line(
                    path, number, f"a symbol table's row is `symbol id`, not {line[:40]!r}"
                )
        if not names:
            raise InputError(f"{path}: the symbol table is empty")
        if max(names) > len(names) + _MAX_UNUSED_IDS:
            raise InputError(f"{path}: id {max(names)} leaves over {_MAX_UNUSED_IDS:,} ids unused")
        names.setdefault(EPSILON, "<eps>")
        return cls([names.get(id, "") for id in range(max(names) + 1)])

    @cached_property
    def ids(self) -> dict[str, int]:
        return {"<eps>": EPSILON} | {name: id for id, name in enumerate(self.names) if name}

    @cached_property
    def _used(self) -> Flags:
        return np.array([*map(bool, self.names), False])

    def ids_of(self, symbols: Symbols, labels: Ints) -> Ints:
        """Our ids for another lattice's labels. What spells nothing becomes epsilon."""
        used, index = np.unique(labels, return_inverse=True)
        ids = [
            self.id_of(symbols.names[label]) if symbols.spellings[label] else EPSILON
            for label in used.tolist()
        ]
        return np.array(ids, np.int32)[index]

    def id_of(self, word: str) -> int:
        if word not in self.ids:
            raise InputError(f"{word!r} is not in the symbol table; see --write-words")
        return self.ids[word]

    def first_unknown(self, ids: Ints) -> int | None:
        known = self._used.take(ids.view(np.uint32), mode="clip")
        return None if known.all() else int(ids[known.argmin()])


class GrowingTable(SymbolTable):
    """A table that gives each new word the next id."""

    names: list[str]

    def id_of(self, word: str) -> int:
        word = "_".join(word.split())
        if self.ids.setdefault(word, len(self.names)) == len(self.names):
            self.names.append(word)
        return self.ids[word]

    def text_file(self) -> bytes:
        return "".join(f"{name} {id}\n" for id, name in enumerate(self.names) if name).encode()


class BareIds(Symbols):
    """Units that are known by number alone: each name is a decoder's id."""


class Vocabulary:
    """Gives the lattices of one input their symbols and labels."""

    def __init__(
        self, table: SymbolTable | None, table_path: str | Path | None, *, keep_ids: bool = False
    ) -> None:
        self.table = table
        self._table_name = as_text(str(table_path))
        self.has_words = False  # once an input has spelled a word out, `7` is a word too
        self._keep_ids = keep_ids
        self._pieces = self._warned = False
        self._fitted = self._missed = 0

    def from_ids(self, ids: Ints) -> tuple[Symbols, Ints]:
        if self.table is None:
            return self._bare(ids)
        unknown = self.table.first_unknown(ids)
        if unknown is None:
            self._fitted += bool(ids.any())
            return self.table, ids
        self._missed += 1
        cause = f"id {unknown} is not in {self._table_name}; is --words the decoder's symbol table?"
        hopeless = self._missed >= STRIKES and not self._fitted
        raise SymbolTableError(cause) if hopeless else InputError(cause)

    def from_words(self, words: Sequence[str], index: Ints) -> tuple[Symbols, Ints]:
        """Arc `a` bears `words[index[a]]`. The table is used if it has them all."""
        self.has_words = True
        self._pieces = self._pieces or WORD_START in "".join(words)
        table = self.table
        if table and table.pieces == self._pieces and all(map(table.ids.__contains__, words)):
            symbols: Symbols = table
            labels = [table.ids[word] for word in words]
        else:
            own = {"<eps>": EPSILON}
            labels = [own.setdefault(word, len(own)) for word in words]
            symbols = Symbols(list(own), pieces=self._pieces)
        return symbols, np.array(labels, np.int32)[index]

    def from_tokens(self, tokens: Sequence[str]) -> tuple[Symbols, Ints]:
        """Labels for tokens that are all ids, or else words."""
        if not self.has_words:
            ids = ["0" if token == "<eps>" else token for token in tokens]
            if all(map(_ID.fullmatch, ids)):
                return self.from_ids(np.array(ids, np.int32))
            self.expect_words(tokens)
        return self.from_words(tokens, np.arange(len(tokens), dtype=np.int32))

    def expect_words(self, tokens: Sequence[str]) -> None:
        """Refuse ids with a damaged one among them, which would pass for words."""
        spelled = [token for token in tokens if not _ID.fullmatch(token)]
        known = self.table.ids if self.table else {"<eps>"}
        if 0 < 2 * len(spelled) < len(tokens) and not any(word in known for word in spelled):
            raise InputError(f"{spelled[0][:30]!r} stands among word ids")

    def _bare(self, ids: Ints) -> tuple[Symbols, Ints]:
        if ids.any() and not self._keep_ids:
            raise SymbolTableError("words are given as ids; name the decoder's table with --words")
        if ids.any() and not self._warned:
            self._warned = True
            log.warning("without --words, ids stand in for the words")
        if len(ids) and ids.min() < 0:
            raise InputError(f"id {ids.min()} is negative")
        used, labels = np.unique(np.append(ids, EPSILON), return_inverse=True)
        return BareIds(list(map(str, used.tolist())), pieces=False), labels[:-1].astype(np.int32)


def decode(data: bytes, what: str) -> str:
    try:
        return unicodedata.normalize("NFC", data.decode())
    except UnicodeDecodeError as error:
        raise InputError(f"{what} is {NOT_UTF8}") from error

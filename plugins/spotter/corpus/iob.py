"""Words with IOB tags: CoNLL's columns, a folder of three files, or a sentence a line."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice, zip_longest
from pathlib import Path

from ....pipeline.errors import InputError, bad_line
from ....pipeline.files import read_lines
from ..examples import Example, Span
from .annotation import shown

WORDS_FILE = "seq.in"
_FOLDER_FILES = (WORDS_FILE, "seq.out", "label")
_SAMPLE_LINES = 50
_TAG = re.compile(r"O|[BIESLU]-\S+")
_COMMENT = re.compile(r"#\s*(intent|action|surface|text)\s*[=:]\s*(.*)", re.IGNORECASE)
_ONE_LINE = re.compile(r"BOS\s(.*)(?<=\s)EOS\s(.*)")
Numbered = tuple[int, str]


def _sample(lines: Iterable[str]) -> list[str]:
    filled = (line for line in map(str.strip, lines) if line and not line.startswith("#"))
    return list(islice(filled, _SAMPLE_LINES))


def is_one_line_form(lines: Iterable[str]) -> bool:
    sample = _sample(lines)
    return 2 * sum(line.startswith("BOS ") for line in sample) > len(sample)


def is_conll(lines: Iterable[str]) -> bool:
    sample = _sample(lines)
    return 2 * sum(map(_is_tagged, sample)) > len(sample)


def _is_tagged(line: str) -> bool:
    cells = line.split()
    return len(cells) > 1 and _TAG.fullmatch(cells[-1]) is not None


def read_one_line_form(lines: Iterable[str], path: Path) -> list[Example]:
    """`BOS to boston EOS<TAB>O O B-city flight`: the intent stands in the place of EOS's tag."""
    examples = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or line.startswith("#"):
            continue
        try:
            if not (found := _ONE_LINE.fullmatch(line)):
                raise ValueError("expected BOS, words, EOS, then tags and the intent")
            *tags, action = found[2].split()
            if _TAG.fullmatch(action):
                raise ValueError("no intent follows the tags")
            examples.append(_example(None, action, found[1].split(), tags[1:]))
        except ValueError as error:
            raise bad_line(path, number, error) from error
    return examples


def read_folder(folder: Path, encoding: str) -> list[Example]:
    paths = [_member(folder, name) for name in _FOLDER_FILES]
    columns = [map(str.strip, read_lines(path, encoding)) for path in paths]
    examples = []
    for number, row in enumerate(zip_longest(*columns, fillvalue=""), 1):
        if not any(row):
            continue
        if not all(row):
            raise bad_line(paths[row.index("")], number, "is blank or missing in this file alone")
        words, tags, action = row
        try:
            examples.append(_example(None, action, words.split(), tags.split()))
        except ValueError as error:
            raise bad_line(paths[1], number, error) from error
    return examples


def _member(folder: Path, name: str) -> Path:
    for path in (folder / name, folder / f"{name}.gz"):
        if path.exists():
            return path
    raise InputError(f"{folder}: has no {name}; give files, or a folder of seq.in, seq.out, label")


def read_conll(lines: Iterable[str], path: Path) -> list[Example]:
    numbered = enumerate(map(str.strip, lines), 1)
    blocks = (list(block) for filled, block in groupby(numbered, lambda x: bool(x[1])) if filled)
    return [example for block in blocks for example in _conll_sentence(block, path)]


def _conll_sentence(block: list[Numbered], path: Path) -> Iterator[Example]:
    """The block's example, unless it is all comments."""
    notes: dict[str, str] = {}
    rows = []
    for number, line in block:
        if note := _COMMENT.fullmatch(line):
            key = note[1].lower().replace("intent", "action")
            if key in notes:
                raise bad_line(path, number, f"a second {note[1]}; part sentences by a blank line")
            notes[key] = note[2]
        elif _is_tagged(line):
            rows.append(line.split())
        elif not line.startswith("#"):
            raise bad_line(path, number, f"{shown(line)} does not end in O, B-slot or I-slot")
    if not rows or rows[0][0] == "-DOCSTART-":
        return
    if not notes.get("action"):
        raise bad_line(path, block[0][0], "the sentence has no `# intent = name` comment")
    counted = all(len(row) > 2 and row[0].isdigit() for row in rows)
    words, tags = [row[counted] for row in rows], [row[-1] for row in rows]
    yield _example(notes.get("surface") or None, notes["action"], words, tags, notes.get("text"))


def _example(
    surface: str | None,
    action: str,
    words: Sequence[str],
    tags: Sequence[str],
    written: str | None = None,
) -> Example:
    """`written` keeps the sentence's own spacing, where its tokens are morphemes or syllables."""
    if not words or len(words) != len(tags):
        raise ValueError(f"{len(words)} words have {len(tags)} tags")
    text = written if written and _spells(words, written) else " ".join(words)
    spans: list[Span] = []
    end, open_slot = 0, None
    for word, tag in zip(words, tags, strict=True):
        start = text.index(word, end)
        end = start + len(word)
        if tag == "O":
            open_slot = None
            continue
        if not _TAG.fullmatch(tag):
            raise ValueError(f"the tag {shown(tag)} is not O, B-slot or I-slot")
        # An I that continues nothing opens a span, as it does in IOB1 and for conlleval.
        if tag[0] in "IEL" and tag[2:] == open_slot:
            start = spans.pop().start
        spans.append(Span(start, end, tag[2:]))
        open_slot = tag[2:] if tag[0] in "BI" else None
    return Example(surface, action, text, tuple(spans))


def _spells(words: Sequence[str], text: str) -> bool:
    for word in words:
        if not text.startswith(word):
            return False
        text = text[len(word) :].lstrip()
    return not text

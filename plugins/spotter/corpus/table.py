"""Tables of surface, action and marked-up sentence, as people type or spreadsheets save them."""

import csv
import logging
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from ....pipeline.errors import InputError, bad_line
from ....pipeline.sheets import declared_separator, heading
from ..examples import Example, parse_markup
from .annotation import check_unmarked, shown, trimmed

log = logging.getLogger(__name__)

_TITLE_LINES = 20
_SAMPLE_LINES = 200  # that tell the separator
_NO_SURFACE = ("-", "")
_PADDED_SPAN = re.compile(r"\[\s|\s\]")
_LAYOUT = "a row is surface, action and sentence, or action and sentence, with tabs between"
_HEADINGS = {
    **dict.fromkeys(["surface", "speechact", "화행"], "surface"),
    **dict.fromkeys(["action", "intent", "label", "행동", "의도"], "action"),
    **dict.fromkeys(["text", "sentence", "utterance", "markup", "example", "문장", "발화"], "text"),
}
# These may name other things too, so they count only for a role that those above leave open.
_LOOSE_HEADINGS = {
    name: role
    for role, names in {
        "surface": "act dialogact dialogueact sentencetype 문형 문장유형 발화유형",
        "action": """intents intentname labels category class tag topic type 인텐트 인텐트명 의도명
            액션 라벨 레이블 분류 카테고리 범주 클래스 유형 구분 태그 주제""",
        "text": """texts sentences utterances examples query question phrase input content message
            transcript 예문 예시 예시문장 내용 텍스트 발화문 발화내용 질문 질의 문구 입력 명령어""",
    }.items()
    for name in names.split()
}
_ROW_NUMBER = re.compile(r"(?:[A-Za-z]+[-_]?)?\d+\.?")
_MOST_SURFACES = 20
# After two bare cells, a comma with a space is the sentence's own.
_OWN_COMMA = re.compile(r'[^,;"]+([,;])[^\s,;"_][^,;"_]*\1 ')
_INTERJECTION = re.compile("아니요?|아뇨|저기|[네예응어음아저그야자]|(?i:well|um|uh|oh|hey)")
Row = tuple[int, list[str]]  # the line's number, and the cells up to the last that is filled


class _Columns(NamedTuple):
    surface: int | None
    action: int
    text: int
    width: int


def read(lines: list[str], path: Path) -> list[Example]:
    if lines and (separator := declared_separator(lines[0])):
        lines = ["", *lines[1:]]
    else:
        separator = _separator(lines)
    rows = _rows(lines, separator, path)
    if not rows:
        return []
    if headed := _under_header(rows, path):
        rows, columns = headed
    else:
        rows = _without_row_numbers(rows, path)
        columns = _unnamed_columns(rows, separator, path)
        if separator != "\t" and columns.surface is not None:
            _check_sentences_are_whole(rows, lines, path)
    examples = []
    for line, cells in rows:
        try:
            examples.append(_example(cells, columns))
        except ValueError as error:
            raise bad_line(path, line, error) from error
    return examples


def _separator(lines: list[str]) -> str:
    """Sentences hold commas more often than semicolons, and never tabs, so a tie is clear."""
    sample = [line for line in lines[:_SAMPLE_LINES] if not line.startswith("#")]
    counts = {each: sum(each in line.strip() for line in sample) for each in "\t;,"}
    return next(each for each, count in counts.items() if 2 * count >= max(counts.values()))


def _rows(lines: list[str], separator: str, path: Path) -> list[Row]:
    try:
        return _split(lines, separator, path, quoted=True)
    except InputError:
        if separator != "\t":
            raise
        # A spreadsheet's quotes are always well formed, so these belong to the sentences.
        return _split(lines, separator, path, quoted=False)


def _split(lines: list[str], separator: str, path: Path, *, quoted: bool) -> list[Row]:
    reader = csv.reader(
        (line + "\n" for line in lines),
        delimiter=separator,
        quotechar='"' if quoted else None,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    rows, line = [], 1
    try:
        for row in reader:
            if reader.line_num > line:
                if any("\t" in cell for cell in row):
                    raise csv.Error("a quote runs on into the next row")
                row = [" ".join(cell.split()) for cell in row]
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not cells[0].startswith("#" if len(cells) == 1 else "# "):
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise bad_line(path, line, f"badly quoted or overlong cell: {error}") from error
    return rows


def _under_header(rows: list[Row], path: Path) -> tuple[list[Row], _Columns] | None:
    for at, (line, header) in enumerate(rows[:_TITLE_LINES]):
        roles = _roles(header, rows)
        if missing := sorted({"action", "text"} - set(roles)):
            if len(set(roles)) > 1 and all(roles):
                raise bad_line(path, line, f"the header has no {missing[0]} column")
            continue
        for role in {role for role in roles if role and roles.count(role) > 1}:
            raise bad_line(path, line, f"two columns could be the {role}; rename one")
        for name in (name for name, role in zip(header, roles, strict=True) if name and not role):
            log.warning("%s: column %s is not surface, action or text: unused", path, shown(name))
        surface = roles.index("surface") if "surface" in roles else None
        columns = _Columns(surface, roles.index("action"), roles.index("text"), len(header))
        # Above the header are titles, or the rows of a file that this one was appended to.
        above = [row for row in rows[:at] if len(row[1]) == len(header)]
        return above + [row for row in rows[at:] if row[1] != header], columns
    return None


def _roles(header: list[str], rows: list[Row]) -> list[str | None]:
    names = [*map(heading, header)]
    sure = [*map(_HEADINGS.get, names)]
    roles = sure.copy()
    for at, role in enumerate(map(_LOOSE_HEADINGS.get, names)):
        # A cell that recurs down its column is a label, such as the surface `question`.
        others = (cells[at : at + 1] for _, cells in rows if cells != header)
        if role and role not in sure and [header[at]] not in others:
            roles[at] = role
    if {"action", "text"} <= set(sure) or not {"action", "text"} <= set(roles):
        return sure
    return roles


def _without_row_numbers(rows: list[Row], path: Path) -> list[Row]:
    firsts = [cells[0] for _, cells in rows]
    # Labels may be numbers too, but those repeat.
    is_varied = len(set(firsts)) == len(firsts) or len(set(firsts)) > _MOST_SURFACES
    if not (is_varied and all(map(_ROW_NUMBER.fullmatch, firsts))):
        return rows
    if 2 * sum(len(cells) > 2 for _, cells in rows) > len(rows):
        return [(line, cells[1:]) for line, cells in rows]
    if len(rows) > 2 and firsts == [str(number) for number in range(1, len(rows) + 1)]:
        raise bad_line(path, rows[0][0], f"the first column only numbers the rows; {_LAYOUT}")
    return rows


def _check_sentences_are_whole(rows: list[Row], lines: list[str], path: Path) -> None:
    """With an unquoted comma in most rows, the first word of each would pass for its action."""
    cut = [
        (line, cells[1])
        for line, cells in rows
        if len(cells) > 2
        and (_INTERJECTION.fullmatch(cells[1]) or _OWN_COMMA.match(lines[line - 1]))
    ]
    if 2 * len(cut) > len(rows):
        line, word = cut[0]
        fix = "quote the sentences, or add a header if it is the action"
        raise bad_line(path, line, f"{shown(word)} seems to begin the sentence; {fix}")


def _unnamed_columns(rows: list[Row], separator: str, path: Path) -> _Columns:
    width = Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    full = [row for row in rows if len(row[1]) == width]
    if width not in (2, 3):
        raise bad_line(path, full[0][0], f"{_cells(width)}; {_LAYOUT}, or has a header")
    # A sentence taken for a label would train without complaint, so look for signs of that.
    spaces = [sum(cells[at].count(" ") for _, cells in full) for at in range(width)]
    if max(spaces[:-1]) > (spaces[-1] if separator == "\t" else 0):
        line = next(line for line, cells in full if " " in "".join(cells[:-1]))
        raise bad_line(path, line, f"the columns are unclear; {_LAYOUT}, or has a header")
    return _Columns(0 if width == 3 else None, width - 2, width - 1, width)


def _cells(count: int) -> str:
    return "one cell" if count == 1 else f"{count} cells"


def _example(cells: list[str], columns: _Columns) -> Example:
    if not max(columns.action, columns.text) < len(cells) <= columns.width:
        advice = "fill it" if len(cells) < columns.width else "quote a sentence with separators"
        raise ValueError(f"the row has {_cells(len(cells))}, not {columns.width}; {advice}")
    surface = cells[at] if (at := columns.surface) is not None and at < len(cells) else ""
    action, markup = cells[columns.action], cells[columns.text]
    if action in _NO_SURFACE or not markup:
        raise ValueError(f"the {'action' if markup else 'sentence'} is missing")
    if "](" in surface or "](" in action:
        raise ValueError(f"a span stands in a label's column; {_LAYOUT}")
    example = parse_markup(None if surface in _NO_SURFACE else surface, action, markup)
    if "[" in example.text or "]" in example.text:
        for stretch, _ in example.pieces():
            check_unmarked(stretch)
    return trimmed(example) if _PADDED_SPAN.search(markup) else example

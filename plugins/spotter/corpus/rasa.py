"""Rasa's NLU training data in YAML. It is read as nodes, which know their lines."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import yaml

from ....pipeline.config import yaml_errors
from ....pipeline.errors import InputError, bad_line
from ....pipeline.frame import Place
from ..examples import Example
from .annotation import check_unmarked, shown, trimmed

log = logging.getLogger(__name__)

_TOP_KEY = re.compile(r"""["']?(nlu|version)["']?\s*:(\s|$)""")
_SPAN = re.compile(
    r"""\[(?P<text>[^\[\]]+)\]
    (?: \( (?P<entity>[^:()\s]+) (?: : (?P<value>[^)]+) )? \)
      | (?P<json> \{[^{}]*\} | \[\s*\{ [^\[\]]* \}\s*\] ) )""",
    re.VERBOSE,
)
_PLAIN_BRACKETS = re.compile(r"\[[^\[\]]+\](?!\s*[({])")  # which Rasa takes as text


class _Entity(msgspec.Struct):
    entity: str
    value: str | float | bool | None = None
    role: str | None = None


def recognises(lines: Iterable[str]) -> bool:
    return any(map(_TOP_KEY.match, lines))


def read(lines: list[str], path: Path) -> tuple[list[Example], list[Place]]:
    reader = _Reader(path)
    with yaml_errors(path):
        for document in yaml.compose_all("\n".join(lines), yaml.CSafeLoader):
            reader.read_document(document)
    return reader.examples, reader.places()


class _Reader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.examples: list[Example] = []
        self._lookups: list[tuple[str, str]] = []  # name and entity
        self._synonyms: dict[str, list[str]] = defaultdict(list)
        self._entities: dict[str, str] = {}  # that each text or value was first marked as

    def read_document(self, document: yaml.Node) -> None:
        items = self._fields(document).get("nlu")
        if items is None or not items.value:
            return
        if not isinstance(items, yaml.SequenceNode):
            raise self._bad(items, "`nlu` must be a list of items such as `- intent: name`")
        for item in items.value:
            self._read_item(item)

    def places(self) -> list[Place]:
        """A synonym has no entity of its own: it takes that of a form listed or marked."""
        listed = dict(self._lookups)
        entities = self._entities | listed
        rows: list[tuple[str, str | None]] = list(dict.fromkeys(self._lookups))
        for name, forms in self._synonyms.items():
            if name not in listed:
                rows.append((name, next(filter(None, map(entities.get, [name, *forms])), None)))
        return [Place(name, kind, aliases=self._aliases(name)) for name, kind in rows]

    def _aliases(self, name: str) -> tuple[str, ...]:
        return tuple(form for form in dict.fromkeys(self._synonyms.get(name, [])) if form != name)

    def _read_item(self, item: yaml.Node) -> None:
        fields = self._fields(item)
        kind = next((key for key in ("intent", "lookup", "synonym", "regex") if key in fields), "")
        if not kind or "examples" not in fields:
            raise self._bad(item, "an item needs intent, lookup, synonym or regex, and examples")
        name = self._text(fields[kind])
        entries = self._entries(fields["examples"])
        if kind == "intent":
            self.examples += [self._example(name, markup, line) for line, markup in entries]
        elif kind == "lookup":
            self._lookups += [(text, name) for _, text in entries]
        elif kind == "synonym":
            self._synonyms[name] += [text for _, text in entries]
        else:
            log.warning("%s: the regex %s is unused; mark examples of it", self.path, shown(name))

    def _entries(self, node: yaml.Node) -> Iterator[tuple[int, str]]:
        if isinstance(node, yaml.SequenceNode):
            for entry in node.value:
                if isinstance(entry, yaml.MappingNode):
                    entry = self._fields(entry).get("text", entry)
                yield entry.start_mark.line + 1, " ".join(self._text(entry).split())
        elif isinstance(node, yaml.ScalarNode) and node.style != ">":
            first = node.start_mark.line + 1 + (node.style == "|")
            for number, line in enumerate(map(str.strip, node.value.split("\n")), first):
                if line and not line.startswith("#"):
                    if not line.startswith("-") or line == "-":
                        raise bad_line(self.path, number, "an example is `- ` and then its text")
                    yield number, line[1:].lstrip()
        else:
            raise self._bad(node, "write `examples: |` and then one `- example` a line")

    def _example(self, action: str, markup: str, line: int) -> Example:
        pieces: list[tuple[str, str | None]] = []
        done = 0
        try:
            for span in _SPAN.finditer(markup):
                pieces += [(markup[done : span.start()], None), self._piece(span, line)]
                done = span.end()
            pieces.append((markup[done:], None))
            for stretch, _ in pieces[::2]:
                if "[" in stretch or "]" in stretch:
                    check_unmarked(_PLAIN_BRACKETS.sub("", stretch))
            example = Example(None, action, "", ()).with_pieces(pieces)
            return trimmed(example)
        except ValueError as error:
            raise bad_line(self.path, line, error) from error

    def _piece(self, span: re.Match[str], line: int) -> tuple[str, str]:
        mark = self._mark(span["json"], line) if span["json"] else None
        mark = mark or _Entity(span["entity"], span["value"])
        text = span["text"].strip()
        self._entities.setdefault(text, mark.entity)
        if isinstance(mark.value, str) and mark.value != text:
            self._synonyms[mark.value].append(text)
        return span["text"], f"{mark.entity}.{mark.role}" if mark.role else mark.entity

    def _mark(self, written: str, line: int) -> _Entity:
        try:
            listed = written if written.startswith("[") else f"[{written}]"
            mark, *others = msgspec.json.decode(listed, type=list[_Entity])
        except msgspec.DecodeError as error:
            raise ValueError(f"bad entity {shown(written)}: {error}") from error
        if not mark.entity:
            raise ValueError(f"the entity in {shown(written)} has no name")
        if others:
            log.warning("%s, line %d: a span has one slot, so the first is taken", self.path, line)
        return mark

    def _fields(self, node: yaml.Node) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode):
            raise self._bad(node, "expected `key: value` lines")
        fields = {}
        for key, value in node.value:
            if (name := self._text(key)) in fields:
                raise self._bad(key, f"{shown(name)} is given twice; is a `- ` missing?")
            fields[name] = value
        return fields

    def _text(self, node: yaml.Node) -> str:
        if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
            raise self._bad(node, "expected a name or a sentence")
        return str(node.value).strip()

    def _bad(self, node: yaml.Node, cause: str) -> InputError:
        return bad_line(self.path, node.start_mark.line + 1, cause)

"""Labelled sentences, and our markup for them: `[잠실](destination)로 가자`."""

import re
from typing import NamedTuple

_MARKED = re.compile(r"\[([^\[\]]+)\]\(([^()\s]+)\)")


class Span(NamedTuple):
    start: int
    end: int
    slot: str


class Example(NamedTuple):
    surface: str | None
    action: str
    text: str
    spans: tuple[Span, ...]

    def values(self) -> list[tuple[str, str]]:
        """Each span's slot and text."""
        return [(slot, self.text[start:end]) for start, end, slot in self.spans]

    def pieces(self) -> list[tuple[str, str | None]]:
        """The text as (stretch, slot or None): what precedes each span, the span, and the rest."""
        pieces: list[tuple[str, str | None]] = []
        done = 0
        for start, end, slot in self.spans:
            pieces += [(self.text[done:start], None), (self.text[start:end], slot)]
            done = end
        return [*pieces, (self.text[done:], None)]

    def with_pieces(self, pieces: list[tuple[str, str | None]]) -> "Example":
        spans, done = [], 0
        for text, slot in pieces:
            if slot and text:
                spans.append(Span(done, done + len(text), slot))
            done += len(text)
        return self._replace(text="".join(text for text, _ in pieces), spans=tuple(spans))


def parse_markup(surface: str | None, action: str, markup: str) -> Example:
    parts = _MARKED.split(markup)
    pieces: list[tuple[str, str | None]] = [(parts[0], None)]
    for value, slot, following in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        pieces += [(value, slot), (following, None)]
    return Example(surface, action, "", ()).with_pieces(pieces)

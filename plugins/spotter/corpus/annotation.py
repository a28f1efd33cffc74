"""What the readers share: finding a broken annotation, and showing it."""

import re

from ..examples import Example, Span

_SHOWN = 60  # characters of a user's text in a message
_FAULTS = {
    r"\[\s*\]": "the brackets are empty",
    r"\[[^\[\]]+\]\(\s*\)": "the slot has no name",
    r"\[[^\[\]]+\]\([^()\[\]]*\s[^()\[\]]*\)": "a slot's name cannot hold a space",
    r"\[[^\[\]]+\]\([^()\[\]\s]*": "`(` is never closed",
    r"\[[^\[\]]+\]\s+\([^()]*\)": "there is a space between `]` and `(`",
    r"\[[^\[\]]+\]": "no slot follows the brackets",
    r"\[[^\[\]]*": "`[` is never closed, or holds another span",
    r"[^\s\[\]]*\]": "`]` has no `[`",
}


def shown(text: str) -> str:
    return repr(text if len(text) <= _SHOWN else text[:_SHOWN] + "…")


def check_unmarked(stretch: str) -> None:
    """A bracket outside the spans is what is left of a broken one."""
    for pattern, cause in _FAULTS.items():
        if found := re.search(pattern, stretch):
            raise ValueError(f"{cause} in {shown(found[0])}; write [text](slot)")


def trimmed(example: Example) -> Example:
    """The example without spaces at the edges of its spans."""
    spans = []
    for start, end, slot in example.spans:
        value = example.text[start:end]
        if value.isspace():
            raise ValueError(f"the brackets of {slot} are empty")
        start += len(value) - len(value.lstrip())
        spans.append(Span(start, start + len(value.strip()), slot))
    return example._replace(spans=tuple(spans))

"""The features that new models get. A model stores its own, so these may change freely."""

from collections.abc import Sequence

from ....pipeline.tokens import Unit
from ..model import Templates


def _gram(view: str, start: int, length: int, place: str = "") -> str:
    return " ".join(f"{view}[{place}{offset:+}]" for offset in range(start, start + length))


def _window(view: str, length: int, low: int, high: int) -> list[str]:
    """Every n-gram of that length between two offsets."""
    return [_gram(view, start, length) for start in range(low, high - length + 2)]


_SPAN = [
    "length",
    "whole",
    "class",
    "class score",
    "class rough_score exact",
    "rough_score exact length",
    "class ending",
    "class action",
    "text[-1] text[end+1]",
]
_TOKEN = [
    "",
    "action",
    "inside[0]",
    "opens[0]",
    "closes[0]",
    "closes[-1]",
    "opens[1]",
    "mark[0]",
    "mark[-1]",
]

_CHARACTERS = Templates(
    sentence=[
        "",
        *(_gram("text", 0, length) for length in (1, 2, 3)),
        *(_gram("masked", 0, length) for length in (2, 3, 4)),
        *(_gram("text", 1 - length, length, "last") for length in (1, 2, 3, 4)),
        *(_gram("sound", 1 - length, length, "last") for length in (1, 2, 3)),
        _gram("sound", 0, 2),
        _gram("head", 0, 3),
        "tail[0] text[1]",
        "text[0] text[2]",
        "tail[last]",
        "vowel[last]",
        "tail[last-1] text[last]",
        "tail[last-2] text[last-1] text[last]",
        "mark[last]",
        "mark[last] text[last]",
        "masked[last]",
        "masked[last-1] masked[last]",
        "masked[0] text[last]",
    ],
    token=[
        *_TOKEN,
        *_window("text", 1, -2, 3),
        *_window("text", 2, -3, 4),
        *_window("text", 3, -3, 4),
        *_window("sound", 1, 0, 1),
        *_window("sound", 2, -2, 3),
        *_window("masked", 2, -2, 2),
        "masked[2] masked[3] masked[4]",
        "masked[4] masked[5]",
        *(f"{each} @right" for each in _window("masked", 2, 1, 7)),
        *(f"{each} @left" for each in _window("masked", 2, -5, -1)),
        "tail[0] text[1]",
        "action text[0]",
        "action masked[1]",
        "action masked[-1]",
        "action masked[1] masked[2]",
        "action masked[2] masked[3]",
        "action masked[-2] masked[-1]",
    ],
    span=_SPAN,
    window=[
        "",
        *_window("text", 1, -1, 2),
        *_window("text", 2, -2, 2),
        *_window("masked", 2, -2, 3),
        *_window("masked", 3, -1, 1),
        *_window("sound", 1, 0, 1),
        *_window("sound", 2, -1, 1),
        "tail[-1] text[0]",
        "mark[0]",
        "inside[0]",
    ],
)

_WORDS = Templates(
    sentence=[
        "",
        *(_gram("text", 0, length) for length in (1, 2)),
        *(_gram("masked", 0, length) for length in (1, 2, 3)),
        "prefix[0]",
        "suffix[0]",
        "sound[0]",
        "text[0] text[2]",
        "text[0] early[0]",
        "prefix[0] early[0]",
        "text[last]",
        "mark[last]",
    ],
    token=[
        *_TOKEN,
        *_window("text", 1, -3, 3),
        *_window("text", 2, -2, 2),
        *_window("masked", 2, -3, 3),
        *_window("shape", 1, -1, 1),
        *_window("sound", 1, -1, 1),
        "prefix[0]",
        "suffix[0]",
        *(f"{each} @right" for each in _window("masked", 1, 1, 5)),
        *(f"{each} @left" for each in _window("masked", 1, -5, -1)),
        "inside[-1]",
        "inside[1]",
        "action text[0]",
        "action masked[1]",
        "action masked[-1]",
        "action masked[-2] masked[-1]",
    ],
    span=[*_SPAN, "text[-1] length", "text[-1] class", "action text[-1] text[end+1]"],
    window=[
        "",
        *_window("text", 1, -2, 2),
        *_window("masked", 1, -2, 2),
        *_window("masked", 2, -1, 1),
        *_window("prefix", 1, -1, 1),
        *_window("sound", 1, -1, 1),
        "suffix[0]",
        "head[0]",
        "early[0]",
        "mark[0]",
    ],
)


def default_templates(unit: Unit, layers: Sequence[str], without: Sequence[str]) -> Templates:
    """`layers` are annotators' views. Templates that use a view in `without` are left out."""
    base = _WORDS if unit == "word" else _CHARACTERS
    sentence = [each for layer in layers for each in (f"{layer}[0]", f"{layer}[last]")]
    token = [each for layer in layers for each in _window(layer, 1, -1, 1)]

    def allowed(templates: list[str]) -> list[str]:
        names = [{atom.partition("[")[0] for atom in each.split()} for each in templates]
        return [
            each for each, used in zip(templates, names, strict=True) if used.isdisjoint(without)
        ]

    window = [] if "detectors" in without else base.window
    groups = base.sentence + sentence, base.token + token, base.span, window
    return Templates(*map(allowed, groups))

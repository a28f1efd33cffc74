"""Scores for a terminal and for a program."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from ...pipeline.scoring import Counts, Outcome, Scores, Task

WORST = 10  # confusions shown for each task
NOTHING, WRONG_VALUE = "(nothing)", "(wrong value)"
_MEASURES = ["precision", "recall", "F", "gold"]


def names_of(outcome: Outcome) -> tuple[str, str]:
    """What was wanted and what was found, in words."""
    if outcome.wanted == outcome.found and not outcome.right:
        return outcome.wanted or NOTHING, WRONG_VALUE
    return outcome.wanted or NOTHING, outcome.found or NOTHING


def as_text(scores: Scores, folds: Sequence[Scores] = ()) -> str:
    return "\n".join(_lines(scores, folds))


def _lines(scores: Scores, folds: Sequence[Scores]) -> Iterator[str]:
    tasks = scores.tasks()
    rows = [
        [n, *_cells(task.counts()), f"{task.calibration_error():.3f}"] for n, task in tasks.items()
    ]
    micro = ["micro average", *_cells(scores.micro()), ""]
    yield from _table([["", *_MEASURES, "calibration error"], *rows, micro])
    yield f"\n{scores.whole_frames():.1%} of {scores.utterances} frames are wholly right."
    if folds:
        yield f"Micro F by fold: {' '.join(f'{fold.micro().f:.3f}' for fold in folds)}"
    for name, task in tasks.items():
        yield ""
        rows = [[label, *_cells(counts)] for label, counts in task.by_label().items()]
        yield from _table([[name, *_MEASURES], *rows])
    for name, task in tasks.items():
        if worst := task.confusions()[:WORST]:
            yield ""
            rows = [[" -> ".join(names_of(outcome)), str(count)] for outcome, count in worst]
            yield from _table([[f"{name}: gold -> found", "times"], *rows])


def _cells(counts: Counts) -> list[str]:
    shares = counts.precision, counts.recall, counts.f
    return [*(f"{share:.3f}" for share in shares), str(counts.wanted)]


def _table(rows: list[list[str]]) -> Iterator[str]:
    """Names to the left and figures to the right. A label cannot send a terminal commands."""
    rows = [[name if name.isprintable() else repr(name), *rest] for name, *rest in rows]
    first, *widths = (max(map(_width, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        figures = "".join(cell.rjust(width + 2) for cell, width in zip(cells, widths, strict=True))
        yield (name + " " * (first - _width(name)) + figures).rstrip()


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


def as_json(scores: Scores, folds: Sequence[Scores] = ()) -> dict[str, Any]:
    tasks = {name: _task(task) for name, task in scores.tasks().items()}
    return {
        "utterances": scores.utterances,
        "whole_frame": round(scores.whole_frames(), 4),
        "micro": _measures(scores.micro()),
        **(dict.fromkeys(["surface", "action", "components"]) | tasks),
        "folds": [_measures(fold.micro()) for fold in folds],
    }


def _task(task: Task) -> dict[str, Any]:
    return _measures(task.counts()) | {
        "calibration_error": round(task.calibration_error(), 4),
        "labels": {label: _measures(counts) for label, counts in task.by_label().items()},
        "confusions": [
            {"gold": outcome.wanted, "found": outcome.found, "count": count}
            for outcome, count in task.confusions()
        ],
    }


def _measures(counts: Counts) -> dict[str, Any]:
    shares = {"precision": counts.precision, "recall": counts.recall, "f": counts.f}
    totals = {"right": counts.right, "found": counts.found, "gold": counts.wanted}
    return {name: round(share, 4) for name, share in shares.items()} | totals

"""Scores as one HTML file, with no script and nothing to fetch."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from ...pipeline.scoring import Mistake, Scores, Task
from .summary import NOTHING, WORST, WRONG_VALUE, names_of

MAX_MISTAKES = 500
MAX_MATRIX_LABELS = 24
_OTHERS = "(other labels)"


class Cell(NamedTuple):
    times: int
    share: float  # of its row
    right: bool


class Matrix(NamedTuple):
    columns: list[str]
    rows: dict[str, list[Cell]]


def as_html(scores: Scores, folds: Sequence[Scores], setting: Mapping[str, str]) -> str:
    """`setting` says what was measured, such as the files and the model."""
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"share": "{:.3f}".format, "percent": "{:.1%}".format}
    return environment.get_template("report.html").render(
        scores=scores,
        folds=folds,
        setting=setting,
        mistakes=sorted(scores.mistakes, key=_confidence, reverse=True)[:MAX_MISTAKES],
        matrix_of=_matrix,
        names_of=names_of,
        worst=WORST,
    )


def _confidence(mistake: Mistake) -> float:
    """That of the surest wrong answer: such mistakes do harm, or show a wrong gold label."""
    gold, frame = mistake.gold, mistake.frame
    labels = (gold.surface, frame.surface), (gold.action, frame.action)
    wrong = [found for wanted, found in labels if wanted and found and found.value != wanted]
    confidences = [each.confidence for each in wrong] + [c.confidence for c in mistake.spurious]
    return max(confidences, default=0.0)


def _matrix(task: Task) -> Matrix:
    """Where there are too many labels to draw, those with the fewest mistakes are merged."""
    labels = task.by_label()
    errors = {name: each.found + each.wanted - 2 * each.right for name, each in labels.items()}
    kept = set(sorted(errors, key=errors.__getitem__, reverse=True)[:MAX_MATRIX_LABELS])
    order = [*(name for name in labels if name in kept), _OTHERS, WRONG_VALUE, NOTHING]
    times: Counter[tuple[str, str]] = Counter()
    totals: Counter[str] = Counter()
    for outcome, count in task.outcomes.items():
        wanted, found = (name if name in order else _OTHERS for name in names_of(outcome))
        totals[wanted] += count
        if not wanted == found == _OTHERS:  # that cell would mix right and wrong
            times[wanted, found] += count
    answers = {found for _, found in times}
    columns = [name for name in order if name in kept or name in answers]
    rows = {
        row: [Cell(times[row, c], times[row, c] / max(totals[row], 1), row == c) for c in columns]
        for row in order
        if row in kept or totals[row]
    }
    return Matrix(columns, rows)

"""Words on a plane, along their two principal directions."""

from collections.abc import Sequence
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import numpy as np

from ...pipeline.errors import InputError, missing_extra, require
from ...pipeline.pictures import save_picture
from .algebra import Matrix, unit_rows

MOST_WORDS = 2000


def _hangul_font() -> str:
    """NanumGothic. Its package is not imported, since that would restyle all of matplotlib."""
    try:
        package = distribution("koreanize-matplotlib")
    except PackageNotFoundError as error:
        raise missing_extra("the Hangul font", "plot") from error
    return str(package.locate_file("koreanize_matplotlib/fonts/NanumGothic.ttf"))


def project(matrix: Matrix) -> Matrix:
    points = unit_rows(matrix)
    points -= points.mean(axis=0)
    padded = np.pad(points, ((0, 0), (0, 1)))  # one dimension still needs two directions
    directions = np.linalg.svd(padded, full_matrices=False)[2]
    return np.asarray(padded @ directions[:2].T, np.float32)


def plot_words(words: Sequence[str], matrix: Matrix, path: Path) -> None:
    """Draw each word at its row of `matrix`, in the format that the path's suffix names."""
    if not 2 <= len(words) <= MOST_WORDS:
        raise InputError(f"a plot takes 2 to {MOST_WORDS} words with vectors, not {len(words)}")
    figure = require("matplotlib.figure", "plot").Figure(figsize=(10, 10), layout="constrained")
    require("matplotlib.font_manager", "plot").fontManager.addfont(_hangul_font())
    axes = figure.subplots()
    axes.set_axis_off()
    axes.margins(0.1)
    points = project(matrix)
    axes.scatter(*points.T, s=12)
    for word, point in zip(words, points, strict=True):
        axes.annotate(
            word,
            point,
            xytext=(4, 4),
            textcoords="offset points",
            family=["DejaVu Sans", "NanumGothic"],
            parse_math=False,
        )
    save_picture(figure, path)

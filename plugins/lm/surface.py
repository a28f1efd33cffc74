"""A picture of the word error rate around the tuned weights. Needs the `plot` extra."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ...pipeline.errors import require
from ...pipeline.pictures import save_picture
from .tuning import Tuned

_STEPS = 21


def plot_surface(tuned: Tuned, path: Path) -> None:
    """LM weight against acoustic scale or, for lists without acoustic scores, word penalty."""
    best = tuned.best.settings
    weight = best.lm_weight or 0.5
    weights = np.linspace(0, 2 * weight, _STEPS)
    if best.acoustic_scale:
        name, others = "acoustic_scale", best.acoustic_scale * np.linspace(0.3, 2.3, _STEPS)
    else:
        name, others = "word_penalty", best.word_penalty + weight * np.linspace(-4, 4, _STEPS)
    centre = replace(best, acoustic_scale=best.acoustic_scale or 1.0)
    rates = [
        [
            tuned.candidates.error_rate(
                centre.changed(lm_weight=y, old_weight=best.subtracted * y / weight, **{name: x})
            )
            for x in others.tolist()
        ]
        for y in weights.tolist()
    ]
    figure = require("matplotlib.figure", "plot").Figure(layout="constrained")
    axes = figure.add_subplot(xlabel=name.replace("_", " "), ylabel="LM weight")
    figure.colorbar(axes.pcolormesh(others, weights, rates, cmap="viridis_r"), label="WER %")
    axes.plot(getattr(best, name), best.lm_weight, "r+", markersize=14)
    save_picture(figure, path)

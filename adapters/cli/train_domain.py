"""`malgil train domain`."""

import tempfile
from pathlib import Path
from typing import Literal

from ...pipeline.errors import ConfigError, require


def train_domain(domain: str, /, *, only: Literal["spotter", "lm"] | None = None) -> None:
    """Rebuild a domain's models from its corpus, at the paths that its pipeline names.

    Example: malgil train domain road_ko

    Parameters
    ----------
    domain
        A shipped domain, or a folder with pipeline.yaml and domain.yaml.
    only
        Build just this model. The language model needs the `train` extra.
    """
    from ...pipeline.storage import check_model_output
    from ...plugins.spotter.training.domain import Domain
    from ...plugins.spotter.training.trainer import train_spotter

    found = Domain.find(domain)
    config = found.config
    spot = config.options("spot")
    if not spot or "model" not in spot:
        raise ConfigError(f"{config.path}: has no spot stage with a `model` to build")
    if only != "lm":
        check_model_output(config.resolve(spot["model"]), "spotter")
    if only != "spotter" and "lm" in config.parts:
        require("torch", "train")
        from ...plugins.lm.training.options import TrainingOptions
        from ...plugins.lm.training.train import train_language_model

        options = found.lm_options(TrainingOptions)
        with tempfile.TemporaryDirectory() as scratch:
            text = Path(scratch, "text.txt")
            text.write_text("".join(f"{line}\n" for line in found.spoken_text()), "utf-8")
            train_language_model([text], config.resolve(config.parts["lm"]["path"]), options)
    if only != "lm":
        model = train_spotter(found.examples, config, found.recipe, found.places)
        model.save(config.resolve(spot["model"]))

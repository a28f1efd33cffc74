"""A domain: a folder with a pipeline, labelled sentences, and the recipe that trains on them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, Self, TypeVar

import msgspec

from ....pipeline.config import Config, read_yaml
from ....pipeline.errors import ConfigError
from ....pipeline.frame import Place
from ....pipeline.place_list import read_places
from ..corpus import read_examples
from ..examples import Example
from .recipe import Recipe
from .rehearsal import Rehearser

DOMAIN_FILE = "domain.yaml"
Options = TypeVar("Options")


class _Document(msgspec.Struct, forbid_unknown_fields=True):
    corpus: str  # a glob
    spotter: Recipe = msgspec.field(default_factory=Recipe)
    lm: dict[str, Any] = {}  # the options of `malgil train lm`
    lm_variants: int = 5


@dataclass(frozen=True)
class Domain:
    config: Config
    examples: list[Example]
    places: list[Place]
    recipe: Recipe
    lm: dict[str, Any]
    lm_variants: int

    @classmethod
    def find(cls, name: str | Path) -> Self:
        config = Config.find(name)
        path = config.path.with_name(DOMAIN_FILE)
        try:
            document = msgspec.convert(read_yaml(path), _Document)
        except msgspec.ValidationError as error:
            raise ConfigError(f"{path}: {error}") from error
        files = sorted(path.parent.glob(document.corpus))
        if not files:
            raise ConfigError(f"{path}: no file matches {document.corpus}")
        lists = map(config.resolve, (config.options("places") or {}).get("defaults", []))
        return cls(
            config,
            [example for file in files for example in read_examples(file)],
            [place for file in lists for place in read_places(file)],
            document.spotter,
            document.lm,
            document.lm_variants,
        )

    def lm_options(self, wanted: type[Options]) -> Options:
        try:
            return msgspec.convert(self.lm, wanted)
        except msgspec.ValidationError as error:
            raise ConfigError(f"{self.config.path.with_name(DOMAIN_FILE)}: lm: {error}") from error

    def spoken_text(self) -> Iterator[str]:
        """Text for a language model: the sentences with varied values, as they are spoken."""
        rehearser = Rehearser(self.config, self.examples, self.places, self.recipe)
        random = Random(self.recipe.seed)
        for example in self.examples:
            varied = [rehearser.substituter.vary(example, random) for _ in range(self.lm_variants)]
            for each in [example, *varied]:
                unpunctuated = rehearser.corrupter.spoil(rehearser.spoken(each), 0.0, random)
                yield " ".join(unpunctuated.text.split())

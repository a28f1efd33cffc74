"""The weights and limits of rescoring, and the JSON file in which `malgil tune` saves them."""

from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta

from ...pipeline.errors import InputError
from ...pipeline.files import atomic_file, read_lines

Weight = Annotated[float, Meta(ge=0, le=1e6)]
Share = Annotated[float, Meta(ge=0, le=1)]
Penalty = Annotated[float, Meta(ge=-1e6, le=1e6)]
Beam = Annotated[float, Meta(ge=0)]
Count = Annotated[int, Meta(ge=1, le=10_000)]

WEIGHTS = ("acoustic_scale", "lm_weight", "old_weight", "recurrent_share", "word_penalty")


@dataclass(frozen=True)
class Settings:
    """An arc's graph cost gains `lm_weight * new - old_weight * old + word_penalty * words`.

    `new` mixes a cascade's two costs. `old` is the first-pass model's cost. Without that model
    it is the graph cost, or a flat cost a word where there is one score and no acoustic cost.
    """

    acoustic_scale: Weight | None = None  # None leaves each lattice's own
    lm_weight: Weight = 0.9
    old_weight: Weight | None = None  # None is the same as lm_weight
    recurrent_share: Share = 0.6
    word_penalty: Penalty = 0.5
    beam: Beam = 5.0
    histories: Count = 4  # kept at each state
    merge_after: Annotated[int, Meta(ge=1, le=100)] = 3  # equal units, after which histories merge
    breadth: Annotated[float, Meta(ge=1)] = 10.0  # arcs for the LSTM, per arc of the best path
    paths: Count = 50  # scored as text, when the model cannot go through the lattice
    max_arcs: Annotated[int, Meta(ge=1)] = 100_000  # also the most tokens for the LSTM

    @property
    def subtracted(self) -> float:
        return self.lm_weight if self.old_weight is None else self.old_weight

    @cached_property
    def coefficients(self) -> tuple[float, float, float, float]:
        """Of the old model's cost, the quick model's, the LSTM's, and the number of words."""
        recurrent = float(self.lm_weight * self.recurrent_share)
        return (
            -float(self.subtracted),
            self.lm_weight - recurrent,
            recurrent,
            float(self.word_penalty),
        )

    def changed(self, **values: Any) -> Self:
        """A checked copy with the values that are not None."""
        given = {name: value for name, value in values.items() if value is not None}
        names = [field.name for field in fields(self)]
        for name in given.keys() - names:
            raise InputError(f"there is no setting {name!r}; there are {', '.join(names)}")
        try:
            return msgspec.convert(asdict(self) | given, type(self))
        except msgspec.ValidationError as error:
            raise InputError(f"bad rescoring setting: {error}") from error

    def with_file(self, path: Path | None) -> Self:
        if path is None:
            return self
        text = "\n".join(read_lines(path))
        try:
            return self.changed(**msgspec.json.decode(text, type=dict[str, Any]))
        except (msgspec.DecodeError, InputError) as error:
            raise InputError(f"{path}: {error}") from error

    def save(self, path: Path) -> None:
        with atomic_file(path) as stream:
            stream.write(msgspec.json.format(msgspec.json.encode(asdict(self))) + b"\n")

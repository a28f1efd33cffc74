"""The Python API's front door.

>>> parser = load()
>>> parser.parse("잠실까지 가자").components[0].value
'잠실'
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..pipeline.config import Config
from ..pipeline.errors import ConfigError, InputError, MalgilError
from ..pipeline.frame import Component, Frame, Place
from ..pipeline.lattice import Lattice
from ..pipeline.runner import Pipeline
from ..pipeline.utterance import Context, Position, Utterance

__all__ = [
    "Component",
    "Context",
    "Frame",
    "Lattice",
    "MalgilError",
    "Parser",
    "Place",
    "Position",
    "Utterance",
    "load",
]

log = logging.getLogger(__name__)
DEFAULT_CONFIG = "road_ko"
Heard = str | Sequence[str] | Sequence[tuple[str, float]] | Lattice


def _as_lattice(heard: Heard) -> Lattice:
    if isinstance(heard, Lattice):
        return heard
    entries = [heard] if isinstance(heard, str) else heard
    texts = [entry if isinstance(entry, str) else entry[0] for entry in entries]
    costs = [-entry[1] for entry in entries if not isinstance(entry, str)]
    if costs and len(costs) != len(texts):
        raise InputError("give a score to every hypothesis or to none")
    return Lattice.from_texts(texts, costs or None)


class Parser:
    """Turns what was heard into frames. Threads can share one."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline = pipeline

    def parse(self, heard: Heard, *, context: Context | None = None, id: str = "1") -> Frame:
        """Parse a text, texts ranked best first, (text, log score) pairs, or a lattice."""
        utterance = Utterance(id, _as_lattice(heard), context or Context())
        self.pipeline.run([utterance])
        if utterance.error:
            raise InputError(utterance.error)
        return utterance.result()

    def parse_stream(self, utterances: Iterable[Utterance]) -> Iterator[Frame]:
        """One frame for each utterance, in order. A bad one gives a frame with an `error`."""
        return (utterance.result() for utterance in self.pipeline.stream(utterances))


def load(
    config: str | Path = DEFAULT_CONFIG,
    *,
    places: Sequence[str | Path] = (),
    old_lm: str | Path | None = None,
    lm: str | Path | None = None,
    settings: str | Path | None = None,
    vectors: str | Path | None = None,
    encoding: str = "utf-8",
    places_encoding: str | None = None,
) -> Parser:
    """Load a shipped config by name, a pipeline's YAML, or a trained spotter's folder.

    `places` adds place lists, which are in `places_encoding`, or else in `encoding`. `old_lm` is
    the recogniser's own ARPA model, to subtract. `lm` and `vectors` replace those parts.
    `settings` is from `malgil tune`.
    """
    found = Config.find(config)
    if places:
        if not found.options("places"):
            raise ConfigError(f"{found.path}: has no places stage to take --places")
        added = [(Path(path), places_encoding or encoding) for path in places]
        found = found.with_options("places", {"added": added})
    if vectors:
        found = found.with_part("vectors", {"use": "vectors", "path": Path(vectors)})
    if lm:
        found = _with_lm(found, lm)
    given = {"old_lm": old_lm, "settings": settings}
    if rescoring := {key: Path(path) for key, path in given.items() if path}:
        if found.options("rescore"):
            found = found.with_options("rescore", rescoring)
        else:
            log.warning("%s: no language model, so nothing is rescored; give --lm", config)
    pipeline = Pipeline(found)
    if not any("frame" in stage.gives for _, stage in pipeline.stages):
        log.warning("%s: no stage gives a frame, so each will be empty; add spot", found.path)
    return Parser(pipeline)


def _with_lm(config: Config, lm: str | Path) -> Config:
    """Rescore with a model's folder, an ARPA file, or the model of a shipped config."""
    shipped = Config.shipping_lm(lm)
    part = shipped.parts["lm"] if shipped else {"use": "lm", "path": Path(lm)}
    config = config.with_part("lm", part)
    if config.options("rescore"):
        return config
    return replace(config, stages=[{"use": "rescore"}, *config.stages])

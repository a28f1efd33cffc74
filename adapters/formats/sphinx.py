"""PocketSphinx's native lattice: words on nodes, and acoustic scores on edges."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ...pipeline.errors import InputError, bad_line
from ...pipeline.lattice import Lattice
from ...pipeline.utterance import Utterance
from .limits import MAX_ARCS
from .source import Head, Source

LOG_BASE = 1.0001
ACOUSTIC_SCALE = 1 / 20  # PocketSphinx's own, for posteriors
_FRAME_SECONDS = 0.01
_SECTIONS = ("Frames", "Nodes", "Initial", "Final", "BestSegAscr", "Edges", "End")
_START = re.compile(r"Frames \d+\s+Nodes \d+")
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")


def without_variant(word: str) -> str:
    """`was(2)` is `was`, by its second pronunciation."""
    return _VARIANT.sub("", word)


@dataclass
class _Graph:
    log_base: float = math.log(LOG_BASE)
    section: str = ""
    ends: dict[str, int] = field(default_factory=dict)
    rows: dict[int, int] = field(default_factory=dict)  # a node's position, by id
    words: list[str] = field(default_factory=list)
    frames: list[int] = field(default_factory=list)
    edges: list[tuple[int, int, float]] = field(default_factory=list)

    def add(self, fields: list[str]) -> None:
        if fields[:2] == ["#", "-logbase"]:
            self.log_base = math.log(float(fields[2]))
        elif fields[0].startswith("#"):
            return
        elif fields[0] in _SECTIONS:
            self.section = fields[0]
            if self.section in ("Initial", "Final"):
                self.ends[self.section] = self.rows[int(fields[1])]
        elif self.section == "Nodes":
            self.rows[int(fields[0])] = len(self.words)
            self.words.append(without_variant(fields[1]))
            self.frames.append(min(abs(int(fields[2])), 2**31))
        elif self.section == "Edges":
            before, after, score = fields
            self.edges.append((self.rows[int(before)], self.rows[int(after)], float(score)))
        elif self.section != "BestSegAscr":
            raise ValueError(fields[0])

    def lattice(self, source: Source) -> Lattice:
        """An edge bears the word of the node that it leaves; one more bears the last word."""
        if self.section != "End" or len(self.ends) < 2:
            raise InputError("the file is truncated: Initial, Final or End is missing")
        last = self.ends["Final"]
        before, after, score = map(np.array, zip(*self.edges, (last, last, 0.0), strict=True))
        times = _FRAME_SECONDS * np.array(self.frames)[np.column_stack([before, after])]
        after[-1] = len(self.words)
        symbols, labels = source.vocabulary.from_words(self.words, before)
        return Lattice.from_arcs(
            symbols,
            before,
            after,
            labels,
            np.zeros(len(score)),
            -self.log_base * score,
            start=self.ends["Initial"],
            final=len(self.words),
            acoustic_scale=source.options.scale_or(ACOUSTIC_SCALE),
            times=times,
        )


class SphinxReader:
    def recognises(self, head: Head) -> bool:
        lines = [line for line in head.lines[:20] if not line.startswith("#")]
        return bool(_START.match("\n".join(lines[:2])))

    def read(self, source: Source) -> Iterator[Utterance]:
        graph = _Graph()
        for number, line in enumerate(source.lines(), 1):
            try:
                if fields := line.split():
                    graph.add(fields)
            except (ValueError, LookupError) as error:
                cause = f"{line[:40]!r} is damaged or names an unknown node"
                raise bad_line(source.name, number, cause) from error
            if len(graph.words) + len(graph.edges) > MAX_ARCS:
                raise InputError(f"{source.name}: over the limit of {MAX_ARCS:,} nodes and edges")
        yield source.utterance(
            source.stem, f"utterance {source.stem}", lambda: graph.lattice(source)
        )


READER = SphinxReader()

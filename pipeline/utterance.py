"""The one record that flows through the stages."""

from dataclasses import dataclass, field
from typing import Annotated, NamedTuple, Self

import msgspec

from .compiled import Ints
from .frame import Frame, Place
from .lattice import Lattice
from .speech import Phonemes, Spoken
from .tokens import Tokens


class Position(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    lat: Annotated[float, msgspec.Meta(ge=-90, le=90)]
    lon: Annotated[float, msgspec.Meta(ge=-180, le=180)]


class Context(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """What the dialogue knows before the driver speaks."""

    asked_slot: str | None = None
    position: Position | None = None
    places: tuple[Place, ...] = ()  # the driver's own
    offered: tuple[Place, ...] = ()  # the candidates just read out, in that order


@dataclass(slots=True)
class Hypothesis:
    """One text that may have been said. The phonemes' offsets count in the spoken form."""

    text: str
    posterior: float
    spoken: Spoken
    phonemes: Phonemes | None = None


class Proposal(NamedTuple):
    """A listed name that a stretch of the hypotheses sounds like."""

    name: str  # the name or alias that matched
    letters: str  # its spoken form, as `Tokens.letters` would have it
    place: Place
    score: float  # log odds that this name was said there, against unlisted words
    margin: float  # the same, against an unlisted name that resembles it
    spans: Ints  # for each hypothesis, its first token and the one after its last


@dataclass(slots=True)
class Utterance:
    """A lattice and its context, and what the stages have added so far.

    An utterance with an `error` passes the stages by and ends as an empty frame that says why.
    """

    id: str
    lattice: Lattice
    context: Context = field(default_factory=Context)
    final: bool = True
    error: str | None = None
    scale_is_given: bool = False  # the user set the lattice's acoustic scale, so no stage may
    hypotheses: list[Hypothesis] = field(default_factory=list)
    tokens: Tokens | None = None
    proposals: list[Proposal] = field(default_factory=list)
    frame: Frame | None = None
    seconds: dict[str, float] = field(default_factory=dict)  # by stage

    @classmethod
    def failed(cls, id: str, error: str) -> Self:
        return cls(id, Lattice.from_texts([]), error=error)

    def offsets(self, hypothesis: int, first: int, end: int) -> tuple[int, int]:
        """Where the tokens from `first` up to `end` lie in the text of their hypothesis."""
        tokens, spoken = self.tokens, self.hypotheses[hypothesis].spoken
        assert tokens is not None
        return int(spoken.starts[tokens.start[first]]), int(spoken.ends[tokens.end[end - 1] - 1])

    def result(self) -> Frame:
        """The frame that the stages gave, or else an empty one."""
        if self.frame and not self.error:
            return self.frame
        text = self.hypotheses[0].text if self.hypotheses else ""
        return Frame(self.id, self.final, text, None, None, [], self.error)

"""What a job is, and the chunks that it is cut into."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from cyclopts import Parameter

from ...pipeline.errors import InputError, MalgilError

if TYPE_CHECKING:
    from ...pipeline.utterance import Utterance

# Gives the output for some utterances, and sets the `error` of those that it fails on.
Work = Callable[[Sequence["Utterance"]], bytes]
MakeWork = Callable[[], Work]

CHUNK_UTTERANCES = 64
_CHUNK_ARCS = 200_000  # so that memory does not follow the size of the lattices


@Parameter(name="*")
@dataclass(frozen=True)
class BatchOptions:
    output: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None
    "A file to write in place of standard output. It appears whole; a .gz is compressed."
    jobs: int | None = None
    "How many processes to work in: by default one, or with --ray one for each of its CPUs."
    ray: str | None = None
    "Work on a running Ray cluster: its address, or `auto`."

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"--jobs {self.jobs}: give a number from 1 up")


class Chunk(NamedTuple):
    """An empty one asks for all results so far, because no input is waiting."""

    utterances: Sequence["Utterance"]
    ends_input: bool = False


class Result(NamedTuple):
    output: bytes
    utterances: int
    errors: list[str]
    ends_input: bool


# Gives each chunk's result, in order.
Mapper = Callable[[Iterable[Chunk]], Iterator[Result]]


def perform(work: Work, chunk: Chunk) -> Result:
    output = work(chunk.utterances) if chunk.utterances else b""
    errors = [utterance.error for utterance in chunk.utterances if utterance.error]
    return Result(output, len(chunk.utterances), errors, chunk.ends_input)


def is_full(utterances: int, arcs: int) -> bool:
    return utterances >= CHUNK_UTTERANCES or arcs >= _CHUNK_ARCS


def chunked(utterances: Iterable["Utterance"]) -> Iterator[Chunk]:
    """One input's chunks. If it breaks, what it gave before still comes out."""
    held: list[Utterance] = []
    arcs = 0
    try:
        for utterance in utterances:
            if is_full(len(held), arcs):
                yield Chunk(held)
                held, arcs = [], 0
            held.append(utterance)
            arcs += utterance.lattice.arcs
    except MalgilError:
        yield Chunk(held)
        raise
    yield Chunk(held, ends_input=True)

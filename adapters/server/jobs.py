"""One utterance's way from a message to a result."""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple, Self

import msgspec

from ...pipeline.errors import InputError
from ...pipeline.frame import Frame
from ...pipeline.lattice import Lattice
from ...pipeline.nbest import NBest
from ...pipeline.runner import Pipeline
from ...pipeline.speech import Phonemes
from ...pipeline.utterance import Context, Hypothesis, Utterance
from .messages import Id, Options, Ranked, Refusal, Result, Trace

_TRACED = 10  # hypotheses


class Preferences(NamedTuple):
    """The options in force for one utterance."""

    context: Context = Context()
    threshold: float = 0.5
    times: bool = False
    trace: bool = False
    context_bytes: int = 0

    def changed_by(self, options: Options) -> Self:
        given = {"threshold": options.threshold, "times": options.times, "trace": options.trace}
        changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        if options.context:
            context = options.context.applied_to(self.context)
            changes |= {"context": context, "context_bytes": len(msgspec.json.encode(context))}
        return self._replace(**changes) if changes else self


@dataclass(slots=True, eq=False)
class Job:
    id: Id
    final: bool
    build_lattice: Callable[[], Lattice]
    preferences: Preferences
    size: int  # of the message, in bytes
    received: float  # by `time.monotonic`
    scale_is_given: bool = False


def run(job: Job, pipeline: Pipeline, max_arcs: int) -> tuple[Result, dict[str, float]]:
    """The result and each stage's seconds. Bad input raises an InputError."""
    lattice = job.build_lattice()
    if lattice.arcs > max_arcs:
        raise Refusal("too_large", f"{lattice.arcs:,} arcs are over the limit of {max_arcs:,}")
    preferences = job.preferences
    utterance = Utterance(str(job.id), lattice, preferences.context, job.final)
    utterance.scale_is_given = job.scale_is_given
    pipeline.run([utterance])
    if utterance.error:
        raise InputError(utterance.error)
    result = _result(utterance.result(), job)
    if preferences.times:
        result.times = {name: round(1000 * each, 3) for name, each in utterance.seconds.items()}
    if preferences.trace:
        result.trace = _trace(lattice, utterance, pipeline)
    return result, utterance.seconds


def _result(frame: Frame, job: Job) -> Result:
    components, preferences = frame.components, job.preferences
    doubtful = [each.slot for each in components if each.confidence < preferences.threshold]
    picks = (
        position
        for position, place in enumerate(preferences.context.offered)
        if any(component.place is place for component in components)
    )
    fields: dict[str, Any] = msgspec.structs.asdict(frame) | {"id": job.id, "final": job.final}
    return Result(
        **fields,
        settled=list(dict.fromkeys(each.slot for each in components)) if job.final else [],
        doubtful=list(dict.fromkeys(doubtful)),
        picked=next(picks, None),
    )


def _trace(heard: Lattice, parsed: Utterance, pipeline: Pipeline) -> Trace:
    """`before` is what the pipeline's own n-best stage draws from the lattice as it came."""
    unscored = Utterance(parsed.id, heard)
    drawers = (stage for _, stage in pipeline.stages if isinstance(stage, NBest))
    next(drawers, NBest()).process(unscored)
    has_phonemizer = "phonemizer" in pipeline.config.parts
    inventory = pipeline.part("phonemizer").inventory if has_phonemizer else None

    def described(hypothesis: Hypothesis) -> Ranked:
        spoken, sounds = hypothesis.spoken.text, hypothesis.phonemes
        phonemes = _by_word(spoken, sounds, inventory) if sounds and inventory else None
        return Ranked(hypothesis.text, round(hypothesis.posterior, 4), spoken, phonemes)

    before = [Ranked(each.text, round(each.posterior, 4)) for each in unscored.hypotheses]
    return Trace(before[:_TRACED], [described(each) for each in parsed.hypotheses[:_TRACED]])


def _by_word(spoken: str, phonemes: Phonemes, inventory: Sequence[str]) -> list[str]:
    spaces = [at for at, character in enumerate(spoken) if character == " "]
    words = groupby(zip(*phonemes, strict=True), lambda each: bisect(spaces, each[1]))
    return [" ".join(inventory[id] for id, _ in word) for _, word in words]

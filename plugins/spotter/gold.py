"""Labelled sentences as the answers that frames are scored against."""

from collections.abc import Sequence

from ...pipeline.errors import InputError
from ...pipeline.scoring import Gold, Value
from .examples import Example


def golds_of(written: Sequence[Example], spoken: Sequence[Example] | None = None) -> list[Gold]:
    """`spoken` are the same sentences as they are said, whose values are right too."""
    spoken = written if spoken is None else spoken
    if len(spoken) != len(written):
        raise InputError(f"--spoken has {len(spoken)} sentences, and the gold {len(written)}")
    golds = []
    for number, (example, said) in enumerate(zip(written, spoken, strict=True), 1):
        if [span.slot for span in example.spans] != [span.slot for span in said.spans]:
            raise InputError(f"--spoken: sentence {number} has other slots than the gold's")
        pairs = zip(example.values(), said.values(), strict=True)
        values = [Value(slot, (text, form)) for (slot, text), (_, form) in pairs]
        golds.append(Gold(example.surface, example.action, example.text, values))
    return golds

"""What a stage is."""

from collections.abc import Sequence
from typing import ClassVar

from .errors import InputError
from .utterance import Utterance


class Stage:
    """A step of the pipeline. It holds no per-utterance state, so threads can share it.

    The parameters of `__init__` are its keys in YAML. `needs` and `gives` name what it reads
    and fills, from: lattice, hypotheses, spoken, phonemes, tokens, proposals, frame. `uses` names
    what it reads only if some stage gives it. Override `process` or `process_batch`.
    """

    needs: ClassVar[frozenset[str]] = frozenset()
    uses: ClassVar[frozenset[str]] = frozenset()
    gives: ClassVar[frozenset[str]] = frozenset()

    def process(self, utterance: Utterance) -> None:
        raise NotImplementedError

    def process_batch(self, batch: Sequence[Utterance]) -> None:
        for utterance in batch:
            try:
                self.process(utterance)
            except InputError as error:
                utterance.error = f"utterance {utterance.id}: {error}"

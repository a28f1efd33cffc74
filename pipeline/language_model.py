"""What a language model promises the rescorer."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from .compiled import Doubles


@runtime_checkable
class LanguageModel(Protocol):
    def score(self, sentences: Sequence[str]) -> Doubles:
        """Each whole sentence's log probability (natural, so higher is better), with its end."""

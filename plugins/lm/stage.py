"""The `rescore` stage."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ...pipeline.protocols import LanguageModel, Normalizer
from ...pipeline.stage import Stage
from ...pipeline.utterance import Utterance
from .loading import default_settings, load_lm
from .settings import Beam, Count, Penalty, Share, Weight

if TYPE_CHECKING:
    from .rescorer import Rescorer


class Rescore(Stage):
    """Reweights each lattice with a language model. A single path has no rival, and is left alone.

    The weights come from the model's folder, then the `settings` file, then the keys given here.
    """

    needs = frozenset({"lattice"})

    def __init__(
        self,
        lm: LanguageModel,
        old_lm: Path | None = None,
        settings: Path | None = None,
        normalizer: Normalizer | None = None,
        lm_weight: Weight | None = None,
        old_weight: Weight | None = None,
        recurrent_share: Share | None = None,
        word_penalty: Penalty | None = None,
        beam: Beam | None = None,
        histories: Count | None = None,
        breadth: float | None = None,
        paths: Count | None = None,
        max_arcs: int | None = None,
    ) -> None:
        self.lm, self.normalizer = lm, normalizer
        self.old_lm = load_lm(old_lm) if old_lm else None
        self.settings = (
            default_settings(lm)
            .with_file(settings)
            .changed(
                lm_weight=lm_weight,
                old_weight=old_weight,
                recurrent_share=recurrent_share,
                word_penalty=word_penalty,
                beam=beam,
                histories=histories,
                breadth=breadth,
                paths=paths,
                max_arcs=max_arcs,
            )
        )

    @cached_property
    def _rescorer(self) -> "Rescorer":
        # Built at the first lattice, so that parsing plain text loads no array and no kernel.
        from .rescorer import Rescorer

        return Rescorer(self.lm, self.old_lm, self.normalizer)

    def process(self, utterance: Utterance) -> None:
        self.process_batch([utterance])

    def process_batch(self, batch: Sequence[Utterance]) -> None:
        uncertain = [utterance for utterance in batch if not utterance.lattice.is_single_path]
        if uncertain:
            self._rescorer.rescore_utterances(uncertain, self.settings)

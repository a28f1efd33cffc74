"""The stage that gives each hypothesis its spoken form."""

from ...pipeline.protocols import Normalizer
from ...pipeline.stage import Stage
from ...pipeline.utterance import Utterance


class Normalize(Stage):
    """Fill each hypothesis's `spoken`: digits, signs and Latin letters written as they are said."""

    needs = frozenset({"hypotheses"})
    gives = frozenset({"spoken"})

    def __init__(self, normalizer: Normalizer) -> None:
        self.normalizer = normalizer

    def process(self, utterance: Utterance) -> None:
        for hypothesis in utterance.hypotheses:
            hypothesis.spoken = self.normalizer.normalize(hypothesis.text)

"""The stage that gives each hypothesis its phonemes."""

from ...pipeline.protocols import Phonemizer
from ...pipeline.stage import Stage
from ...pipeline.utterance import Utterance


class G2p(Stage):
    """Fill each hypothesis's `phonemes`, whose offsets count in its spoken form."""

    needs = frozenset({"hypotheses"})
    uses = frozenset({"spoken"})
    gives = frozenset({"phonemes"})

    def __init__(self, phonemizer: Phonemizer) -> None:
        self.phonemizer = phonemizer

    def process(self, utterance: Utterance) -> None:
        for hypothesis in utterance.hypotheses:
            hypothesis.phonemes = self.phonemizer.phonemize(hypothesis.spoken.text)

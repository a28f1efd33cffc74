"""The stage that cuts hypotheses into the tokens that spans are made of."""

from .stage import Stage
from .tokens import Unit, tokenize
from .utterance import Utterance


class Tokenize(Stage):
    """With `character`, spacing has no effect on anything that follows."""

    needs = frozenset({"hypotheses"})
    uses = frozenset({"spoken", "phonemes"})
    gives = frozenset({"tokens"})

    def __init__(self, unit: Unit) -> None:
        self.unit = unit

    def process(self, utterance: Utterance) -> None:
        texts = [hypothesis.spoken.text for hypothesis in utterance.hypotheses]
        phonemes = [hypothesis.phonemes for hypothesis in utterance.hypotheses]
        utterance.tokens = tokenize(texts, phonemes, self.unit)

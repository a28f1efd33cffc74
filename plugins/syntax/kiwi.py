"""The syntax part, on kiwipiepy's morphological analyser."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal

from ...pipeline.errors import require
from .phrases import Morpheme, Phrase, chunk, heads

Layer = Literal["pos", "chunk", "governor"]
_OUTSIDE, _ROOT = "O", "ROOT"


class KiwiSyntax:
    """Of 잠실까지 가자, 잠 has the `pos` NNP, the `chunk` NP-first and the `governor` 까지>가."""

    def __init__(self, layers: Sequence[Layer] = ("pos", "chunk", "governor")) -> None:
        self.layers: tuple[str, ...] = tuple(dict.fromkeys(layers))
        # The two dictionaries left out take long to load, and are for typed text.
        self._kiwi = require("kiwipiepy", "syntax").Kiwi(
            num_workers=1, load_typo_dict=False, load_multi_dict=False
        )
        self._kiwi.tokenize("")  # it loads on first use, which must not fall to several threads

    def morphemes(self, text: str) -> list[Morpheme]:
        return [
            Morpheme(token.form, token.tag.partition("-")[0], token.start, token.end)
            for token in self._kiwi.tokenize(text)
        ]

    def annotate(self, text: str) -> list[tuple[int, int, Sequence[str]]]:
        morphemes = self.morphemes(text)
        tags = [""] * len(text)
        for _, tag, start, end in morphemes:
            for at in range(start, end):
                tags[at] += f"+{tag}" if tags[at] else tag
        columns = {"pos": tags, "chunk": [_OUTSIDE] * len(text), "governor": [_OUTSIDE] * len(text)}
        phrases = chunk(morphemes)
        for phrase, head in zip(phrases, heads(phrases), strict=True):
            for at, place in _places(phrase):
                columns["chunk"][at] = f"{phrase.kind}-{place}"
                columns["governor"][at] = f"{phrase.marker}>{head.lemma if head else _ROOT}"
        stretches: list[tuple[int, int, Sequence[str]]] = []
        start = 0
        for values, run in groupby(zip(*(columns[layer] for layer in self.layers), strict=True)):
            end = start + len(list(run))
            if any(tags[start:end]):
                stretches.append((start, end, values))
            start = end
        return stretches


def _places(phrase: Phrase) -> Iterator[tuple[int, str]]:
    """Each character's offset, and where in the phrase it stands."""
    first, last = phrase.core[0].start, phrase.core[-1].end - 1
    for at in range(first, (phrase.tail or phrase.core)[-1].end):
        if at > last:
            yield at, "tail"
        elif at == first:
            yield at, "only" if at == last else "first"
        else:
            yield at, "last" if at == last else "inside"

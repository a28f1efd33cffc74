"""Word vectors as features: near words tend to fall on the same sides of fixed planes."""

from collections.abc import Sequence

import numpy as np

from ...pipeline.protocols import Annotator, Vectors
from ...pipeline.tokens import token_pattern
from .views import mix

_LAYERS, _BITS = 12, 6


class VectorLayers:
    layers = tuple(f"vector{at}" for at in range(_LAYERS))

    def __init__(self, vectors: Vectors) -> None:
        self.vectors = vectors
        # Stored models depend on the planes, so they come from our hash, not a library's stream.
        signs = [
            [mix(dimension + 1, plane + 1) & 1 for plane in range(_LAYERS * _BITS)]
            for dimension in range(vectors.dimensions)
        ]
        self.planes = 2 * np.array(signs, np.float32) - 1

    def annotate(self, text: str) -> list[tuple[int, int, Sequence[str]]]:
        words = list(token_pattern("word").finditer(text))
        rows = self.vectors.lookup([word[0].lower() for word in words])
        sides = (rows @ self.planes > 0).reshape(len(words), _LAYERS, _BITS)
        cells = sides @ (1 << np.arange(_BITS))
        return [
            (word.start(), word.end(), [str(cell) for cell in each])
            for word, row, each in zip(words, rows, cells.tolist(), strict=True)
            if row.any()
        ]


def annotators(syntax: Annotator | None, vectors: Vectors | None) -> list[Annotator]:
    return [*([syntax] if syntax else []), *([VectorLayers(vectors)] if vectors else [])]

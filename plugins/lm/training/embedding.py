"""Token vectors that are sums over spelling features, so that rare tokens learn from their kin."""

from __future__ import annotations

import unicodedata
from collections import Counter

import torch
from torch import Tensor, nn
from torch.nn import functional

from ....pipeline.errors import InputError
from ....pipeline.protocols import Vectors
from ....pipeline.symbols import WORD_START
from ..vocabulary import RESERVED, Vocabulary

_INITIAL_SCALE = 0.03
_PRETRAINED_LENGTH = 3.0


def spelling_features(token: str) -> list[str]:
    """A token's ends, as characters and as letters: Korean particles follow the last jamo."""
    body = token.lstrip(WORD_START)
    mark = token[: len(token) - len(body)]
    letters = unicodedata.normalize("NFD", body)
    return [
        f"start {mark}{letters[:1]}",
        f"first {mark}{body[:1]}",
        f"last {body[-1:]}",
        f"end {letters[-1:]}",
        f"ending {body[-2:]}",
        f"stem {body[:5]}",
        f"shape {mark}{min(len(body), 4)}",
    ]


class SpelledEmbedding(nn.Module):
    """Each token has a vector of its own, and adds those of the features that it shares."""

    features: Tensor

    def __init__(self, vocabulary: Vocabulary, size: int) -> None:
        super().__init__()
        spelled = [
            [] if token in RESERVED else spelling_features(token) for token in vocabulary.tokens
        ]
        uses = Counter(feature for features in spelled for feature in features)
        shared = [feature for feature, count in uses.items() if count > 1]
        rows = {feature: row for row, feature in enumerate(shared, len(vocabulary))}
        padding = len(vocabulary) + len(rows)
        width = len(spelling_features(""))
        table = [
            [token, *(rows.get(feature, padding) for feature in features or [""] * width)]
            for token, features in enumerate(spelled)
        ]
        self.register_buffer("features", torch.tensor(table), persistent=False)
        self.weight = nn.Parameter(_INITIAL_SCALE * torch.randn(padding + 1, size))
        self._padding = padding

    def forward(self, tokens: Tensor) -> Tensor:
        return sum_rows(self.weight, self.features[tokens], self._padding)


def sum_rows(table: Tensor, rows: Tensor, padding: int | None = None) -> Tensor:
    """For each line of `rows`, the sum of those rows of the table.

    The gradient goes straight into `table.grad`. Autograd would build a second table each
    step, and its sparse gradients take as long as all the rest of the step.
    """
    sums = functional.embedding_bag(rows, table.detach(), mode="sum", padding_idx=padding)
    if table.grad is not None and torch.is_grad_enabled():
        total = table.grad

        def add_gradient(gradient: Tensor) -> None:
            for column in rows.T:
                total.index_add_(0, column, gradient)

        sums.requires_grad_().register_hook(add_gradient)
    return sums


def pretrained_inputs(vocabulary: Vocabulary, vectors: Vectors) -> Tensor:
    """Each token's vector, centred and scaled alike. A token that has none gets a random one."""
    table = torch.tensor(vectors.lookup([token.lstrip(WORD_START) for token in vocabulary.tokens]))
    found = table.any(dim=1)
    found[: len(RESERVED)] = False  # or </s> would get the vector of "s"
    if not found.any():
        raise InputError("--vectors has none of the model's tokens; is it of this language?")
    table = torch.where(found[:, None], table - table[found].mean(dim=0), torch.randn_like(table))
    table = _PRETRAINED_LENGTH * functional.normalize(table)
    # Vectors are of spellings, so one more input tells which pieces start a word.
    starts_word = torch.tensor([token.startswith(WORD_START) for token in vocabulary.tokens])
    return torch.column_stack([table, starts_word.float()]) if starts_word.any() else table

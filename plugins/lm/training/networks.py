"""The two networks in torch, and their export to the arrays that inference reads."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from ....pipeline.compiled import Floats
from ..vocabulary import Vocabulary
from .batches import Batch, history_batches, sentence_batches
from .corpus import Tokens
from .embedding import SpelledEmbedding, sum_rows
from .options import TrainingOptions

DEFAULT_ORDER = 5


class Blueprint(NamedTuple):
    vocabulary: Vocabulary
    options: TrainingOptions
    unigram: Tensor  # each class's probability
    pretrained: Tensor | None  # each token's input vector


class Network(nn.Module, ABC):
    """Turns histories into vectors, whose dot product with a token's vector is its log probability.

    Inputs are those same token vectors, unless pretrained ones are given.
    """

    usual_embedding: ClassVar[int]
    usual_dropout: ClassVar[float]
    usual_learning_rate: ClassVar[float]

    def __init__(self, blueprint: Blueprint, width: int) -> None:
        super().__init__()
        vocabulary, options, unigram, pretrained = blueprint
        self.options = options
        self.dropout = self.usual_dropout if options.dropout is None else options.dropout
        self.learning_rate = options.learning_rate or self.usual_learning_rate
        size = options.embedding or self.usual_embedding
        self.embedding = SpelledEmbedding(vocabulary, size)
        self.pretrained = None
        if pretrained is not None:
            self.pretrained = nn.Parameter(pretrained.clone(), requires_grad=options.tune_vectors)
        self.input_size = size if pretrained is None else pretrained.shape[1]
        # Starting as the unigram model, the network is normalised from the first step.
        self.bias = nn.Parameter(unigram.log())
        self.projection = nn.Linear(width, size, bias=False)

    @abstractmethod
    def batches(
        self, tokens: Tokens, targets: Tokens, block: int, random: np.random.Generator
    ) -> Iterator[Batch]: ...

    @abstractmethod
    def hidden(self, inputs: Tensor) -> Tensor:
        """The last hidden layer, one row for each history, from the vectors of a batch's inputs."""

    @abstractmethod
    def layer_weights(self) -> dict[str, Tensor]:
        """The weights between the inputs and the last hidden layer, shaped (from, to)."""

    def forward(self, inputs: Tensor) -> Tensor:
        distinct, inverse = inputs.unique(return_inverse=True)
        vectors = nn.functional.embedding(inverse, self._input_vectors(distinct))
        states: Tensor = self.projection(self._drop(self.hidden(self._drop(vectors))))
        return states

    def _input_vectors(self, tokens: Tensor) -> Tensor:
        if self.pretrained is not None:
            return sum_rows(self.pretrained, tokens[:, None])
        vectors: Tensor = self.embedding(tokens)
        return vectors

    def _drop(self, values: Tensor) -> Tensor:
        """Dropout from one random byte a value, because random numbers are slow on a CPU."""
        if not self.training or not self.dropout:
            return values
        words = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=values.device)
        noise = words.random_(-(2**63), None).view(torch.uint8)[: values.numel()]
        dropped = round(256 * self.dropout)
        kept = (noise >= dropped).view(values.shape).to(values.dtype)
        return values * kept * (256 / (256 - dropped))

    @torch.no_grad()
    def export(self) -> dict[str, Floats]:
        weights = {
            "embedding": self.embedding(torch.arange(len(self.bias), device=self.bias.device)),
            "bias": self.bias,
            "projection": self.projection.weight.T,
            **self.layer_weights(),
        }
        if self.pretrained is not None:
            weights["inputs"] = self.pretrained
        return {
            name: np.array(value.detach().cpu().numpy(), order="C")
            for name, value in weights.items()
        }


class FeedForwardNetwork(Network):
    """Bengio's n-gram network, with rectified hidden layers."""

    usual_embedding, usual_dropout, usual_learning_rate = 128, 0.15, 0.006

    def __init__(self, blueprint: Blueprint) -> None:
        options = blueprint.options
        super().__init__(blueprint, options.hidden)
        self.context = (options.order or DEFAULT_ORDER) - 1
        self.first = nn.Linear(self.context * self.input_size, options.hidden)
        depth, width = options.layers - 1, options.hidden
        self.deep = nn.Parameter(torch.eye(width).repeat(depth, 1, 1))
        self.deep_bias = nn.Parameter(torch.zeros(depth, width))

    def batches(
        self, tokens: Tokens, targets: Tokens, block: int, random: np.random.Generator
    ) -> Iterator[Batch]:
        return history_batches(tokens, targets, self.context, block, self.options.regroup, random)

    def hidden(self, inputs: Tensor) -> Tensor:
        values = torch.relu(self.first(inputs.flatten(1)))
        for weight, bias in zip(self.deep, self.deep_bias, strict=True):
            values = torch.relu(torch.addmm(bias, values, weight))
        return values

    def layer_weights(self) -> dict[str, Tensor]:
        return {
            "first": self.first.weight.T,
            "first_bias": self.first.bias,
            "deep": self.deep,
            "deep_bias": self.deep_bias,
        }


class RecurrentNetwork(Network):
    """One LSTM layer."""

    usual_embedding, usual_dropout, usual_learning_rate = 192, 0.25, 0.008

    def __init__(self, blueprint: Blueprint) -> None:
        options = blueprint.options
        super().__init__(blueprint, options.cells)
        self.lstm = nn.LSTM(self.input_size, options.cells)

    def batches(
        self, tokens: Tokens, targets: Tokens, block: int, random: np.random.Generator
    ) -> Iterator[Batch]:
        return sentence_batches(tokens, targets, block, random)

    def hidden(self, inputs: Tensor) -> Tensor:
        values: Tensor = self.lstm(inputs)[0]
        return values.flatten(0, 1)

    def layer_weights(self) -> dict[str, Tensor]:
        weights = dict(self.lstm.named_parameters())
        return {
            "input_gates": weights["weight_ih_l0"].T,
            "state_gates": weights["weight_hh_l0"].T,
            "gate_bias": weights["bias_ih_l0"] + weights["bias_hh_l0"],
        }

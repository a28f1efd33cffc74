"""The feed-forward n-gram network at inference.

With one hidden layer, a history costs one table row for each of its tokens, and each token
after that history costs one dot product.
"""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from ...pipeline.compiled import Floats, Ints, inner_kernel, vector_kernel
from .layers import Products, Softmax, States, dot, prepare_row
from .ngram import read_history


class FeedForward(NamedTuple):
    context: int  # tokens of history; 0 stands for no network
    inputs: Products  # a token's share of the first layer, at each distance in turn
    first_bias: Floats
    deep: Floats  # the further hidden layers, each transposed
    deep_bias: Floats
    projection: Floats
    outputs: Products  # a token's vector, carried back through the projection
    softmax: Softmax

    @classmethod
    def from_weights(cls, weights: Mapping[str, Floats]) -> Self:
        embedding, projection = weights["embedding"], weights["projection"]
        vectors = weights.get("inputs", embedding)
        by_distance = weights["first"].reshape(-1, vectors.shape[1], len(projection))
        return cls(
            len(by_distance),
            Products.of(vectors, np.hstack(list(by_distance))),
            weights["first_bias"],
            np.ascontiguousarray(weights["deep"].transpose(0, 2, 1)),
            weights["deep_bias"],
            projection,
            Products.of(embedding, projection.T),
            Softmax(embedding, weights["bias"]),
        )

    def states(self, previous: Ints, tokens: Ints) -> States:
        vectors = _hidden_layers(self, previous, tokens) @ self.projection
        return States(vectors, np.arange(len(tokens), dtype=np.int32))


def _no_network() -> FeedForward:
    """Kernels are compiled for one type, so a model without this network passes an empty one."""
    vector, matrix, stack = (np.zeros((0,) * rank, np.float32) for rank in (1, 2, 3))
    products = Products.of(matrix, matrix)
    return FeedForward(
        0, products, vector, stack, matrix, matrix, products, Softmax(matrix, vector)
    )


NO_NETWORK = _no_network()


@inner_kernel
def compute_hidden(network: FeedForward, history: Ints, hidden: Floats, spare: Floats) -> None:
    """Fill `hidden` with the last hidden layer. `spare` is as long, and is overwritten."""
    width = len(hidden)
    for unit in range(width):
        spare[unit] = network.first_bias[unit]
    for back in range(network.context):
        prepare_row(network.inputs, history[back])
        share = network.inputs.rows[history[back], back * width :]
        for unit in range(width):
            spare[unit] += share[unit]
    _rectify(spare, hidden)
    for layer in range(len(network.deep)):
        for unit in range(width):
            spare[unit] = network.deep_bias[layer, unit] + dot(hidden, network.deep[layer, unit])
        _rectify(spare, hidden)


@inner_kernel
def _rectify(values: Floats, out: Floats) -> None:
    for unit in range(len(values)):
        out[unit] = values[unit] if values[unit] > 0 else np.float32(0)


@inner_kernel
def output_cost(network: FeedForward, hidden: Floats, token: int) -> float:
    prepare_row(network.outputs, token)
    return -float(network.softmax.bias[token] + dot(hidden, network.outputs.rows[token]))


@vector_kernel
def _hidden_layers(network: FeedForward, previous: Ints, tokens: Ints) -> Floats:
    hidden = np.empty((len(tokens), len(network.first_bias)), np.float32)
    history, spare = np.empty(network.context, np.int32), np.empty_like(network.first_bias)
    for position in range(len(tokens)):
        read_history(previous, tokens, position, history)
        compute_hidden(network, history, hidden[position], spare)
    return hidden

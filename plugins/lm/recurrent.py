"""The LSTM at inference: many sentences as one prefix tree, one matrix product for each depth."""

from collections.abc import Mapping

import numpy as np

from ...pipeline.compiled import Floats, Ints, inner_kernel, kernel, vector_kernel
from .layers import Products, Softmax, States, prepare_row
from .matrices import aligned_zeros, multiply, whole_tiles
from .ngram import EMPTY_KEY, extend_key, find_row
from .vocabulary import BOUNDARY

_F = np.float32


class Recurrent:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        embedding = weights["embedding"]
        self.softmax = Softmax(embedding, weights["bias"])
        self._inputs = Products.of(weights.get("inputs", embedding), weights["input_gates"])
        self._gate_bias = weights["gate_bias"]
        # One product gives both a node's output and its share of its children's gates.
        weight = np.hstack([weights["state_gates"], weights["projection"]])
        self._weight = aligned_zeros(whole_tiles(len(weight)), weight.shape[1])
        self._weight[: len(weight)] = weight

    def states(self, previous: Ints, tokens: Ints) -> States:
        """Position `p` follows position `previous[p]`, which is lower, or -1 at the start."""
        parents, inputs, levels, rows = _prefix_tree(previous, tokens)
        widest = whole_tiles(int(np.diff(levels).max()))
        products = aligned_zeros(widest, self._weight.shape[1])
        model = self._inputs, self._gate_bias, self._weight
        return States(_run_levels(*model, parents, inputs, levels, products), rows)


@kernel
def _prefix_tree(previous: Ints, tokens: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """The distinct histories, sorted by length.

    Gives each node's parent (counted within the level above) and last token, where each
    level starts, and the node that is each position's history.
    """
    count = len(tokens)
    children = np.zeros((2 << int(np.log2(count + 1) + 1), 2), np.int64)
    parent, token, depth, rank = np.zeros((4, count + 1), np.int32)
    token[0] = BOUNDARY
    sizes = np.zeros(count + 2, np.int32)
    sizes[1] = nodes = 1
    history = np.zeros(count, np.int32)
    for position in range(count):
        before = previous[position]
        if before < 0:
            continue
        key = extend_key(extend_key(EMPTY_KEY, history[before]), tokens[before])
        row = find_row(children, key)
        if children[row, 0] == 0:
            children[row, 0], children[row, 1] = key, nodes
            parent[nodes], token[nodes] = history[before], tokens[before]
            depth[nodes] = depth[history[before]] + 1
            rank[nodes] = sizes[depth[nodes] + 1]
            sizes[depth[nodes] + 1] += 1
            nodes += 1
        history[position] = children[row, 1]

    levels = sizes[: max(depth) + 2]  # np.max and np.cumsum would import SciPy at start-up
    for level in range(1, len(levels)):
        levels[level] += levels[level - 1]
    sorted_parent, sorted_token = np.empty((2, nodes), np.int32)
    for node in range(nodes):
        place = levels[depth[node]] + rank[node]
        sorted_parent[place], sorted_token[place] = rank[parent[node]], token[node]
    for position in range(count):
        history[position] = levels[depth[history[position]]] + rank[history[position]]
    return sorted_parent, sorted_token, levels, history


@inner_kernel
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, within 1e-4. Unlike libm's, it can use SIMD."""
    x = x if x < _F(4.97) else _F(4.97)
    x = x if x > _F(-4.97) else _F(-4.97)
    square = x * x
    above = x * (_F(135135) + square * (_F(17325) + square * (_F(378) + square)))
    return above / (_F(135135) + square * (_F(62370) + square * (_F(3150) + square * _F(28))))


@inner_kernel
def _sigmoid(x: np.float32) -> np.float32:
    return _F(0.5) + _F(0.5) * _tanh(_F(0.5) * x)


@vector_kernel
def _run_levels(
    inputs: Products,
    bias: Floats,
    weight: Floats,
    parents: Ints,
    tokens: Ints,
    levels: Ints,
    products: Floats,
) -> Floats:
    """Each node's output vector. `products` starts as zeros, and holds the level above."""
    gates = np.empty(len(bias), np.float32)
    vectors = np.empty((len(tokens), weight.shape[1] - len(gates)), np.float32)
    memories = np.zeros((2, len(products), len(gates) // 4), np.float32)
    hidden = np.zeros((len(products), len(weight)), np.float32)
    for depth in range(len(levels) - 1):
        first, count = levels[depth], levels[depth + 1] - levels[depth]
        before, after = memories[depth % 2], memories[1 - depth % 2]
        for node in range(count):
            token, parent = tokens[first + node], parents[first + node]
            prepare_row(inputs, token)
            for gate in range(len(gates)):
                gates[gate] = bias[gate] + inputs.rows[token, gate] + products[parent, gate]
            _update(gates, before[parent], after[node], hidden[node])
        multiply(hidden, count, weight, products)
        for node in range(count):
            output = products[node, len(gates) :]
            for column in range(len(output)):
                vectors[first + node, column] = output[column]
    return vectors


@inner_kernel
def _update(gates: Floats, before: Floats, memory: Floats, hidden: Floats) -> None:
    cells = len(memory)
    admit, keep, news, show = gates, gates[cells:], gates[2 * cells :], gates[3 * cells :]
    for cell in range(cells):
        kept = _sigmoid(keep[cell]) * before[cell]
        memory[cell] = kept + _sigmoid(admit[cell]) * _tanh(news[cell])
    for cell in range(cells):
        hidden[cell] = _sigmoid(show[cell]) * _tanh(memory[cell])

"""Cross-entropy with an importance-sampled softmax, and a penalty that keeps its sum near 1.

A network trained so needs no softmax at inference: one dot product is a log probability.
"""

from __future__ import annotations

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .batches import Batch, Indices
from .networks import Network

_NORMALISATION_WEIGHT = 0.2
_SAMPLING_POWER = 0.75
_LARGEST_LOGIT = 30.0
_ABSENT = -1e4


class Sampler:
    """Draws distinct tokens, the common ones always, and knows each one's chance of being drawn."""

    def __init__(self, unigram: NDArray[np.float64], samples: int) -> None:
        possible = unigram > 0
        self.chances = possible.astype(np.float64)
        if 0 < samples < possible.sum():
            weights = unigram**_SAMPLING_POWER
            ranked = np.sort(weights)[::-1]
            # The scale at which the chances, capped at 1, add up to `samples`.
            scales = (samples - np.arange(samples)) / np.cumsum(ranked[::-1])[::-1][:samples]
            self.chances = np.minimum(1.0, weights * scales.max())
        self._edges = np.cumsum(self.chances)

    def draw(self, random: np.random.Generator) -> Indices:
        """Systematic sampling: evenly spaced points on the line of the chances laid end to end."""
        points = np.arange(random.random(), self._edges[-1], 1.0)
        return np.unique(np.searchsorted(self._edges, points, side="right"))


def sampled_loss(network: Network, batch: Batch, sampler: Sampler, samples: Indices) -> Tensor:
    """A token's mean loss. In a row's sum its targets count exactly, and samples for the rest."""
    device = network.bias.device
    inputs, rows, targets, counts = (torch.as_tensor(part, device=device) for part in batch)
    drawn = torch.as_tensor(samples, device=device)
    states = network(inputs)
    distinct, inverse = torch.cat([drawn, targets]).unique(return_inverse=True)
    vectors = network.embedding(distinct).index_select(0, inverse)
    bias = network.bias.index_select(0, distinct).index_select(0, inverse)
    drawn_vectors, target_vectors = vectors.split([len(drawn), len(targets)])
    drawn_bias, target_bias = bias.split([len(drawn), len(targets)])

    logits = states @ drawn_vectors.T
    column = torch.searchsorted(drawn, targets).clamp(max=len(drawn) - 1)
    repeated = drawn[column] == targets
    with torch.no_grad():  # the gradient of what is set to _ABSENT is zero anyway
        logits.clamp_(max=_LARGEST_LOGIT)[rows[repeated], column[repeated]] = _ABSENT
    chances = torch.as_tensor(sampler.chances[samples], dtype=torch.float32, device=device)
    sums = (logits.exp() @ (drawn_bias.exp() / chances)[:, None])[:, 0].float()

    target_logits = (states.index_select(0, rows) * target_vectors).sum(dim=1) + target_bias
    sums = sums.index_add(0, rows, target_logits.clamp(max=_LARGEST_LOGIT).exp())
    log_sums = sums.index_select(0, rows).clamp(min=1e-30).log()
    losses: Tensor = log_sums - target_logits + _NORMALISATION_WEIGHT * log_sums.square()
    return (losses * counts).sum() / counts.sum()


def exact_loss(network: Network, batch: Batch, vectors: Tensor) -> tuple[float, float]:
    """Summed over a batch: cross-entropy under the true softmax, and the log of its sum."""
    inputs, rows, targets, counts = (torch.as_tensor(part, device=vectors.device) for part in batch)
    logits = torch.addmm(network.bias, network(inputs), vectors.T)
    log_sums = logits.logsumexp(dim=1)[rows]
    losses = log_sums - logits[rows, targets]
    return float((losses * counts).sum()), float((log_sums * counts).sum())

"""The training loop: validation, early stopping, and checkpoints that resume exactly."""

from __future__ import annotations

import math
import sys
import time
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ....pipeline.compiled import Floats, Longs
from ....pipeline.errors import MalgilError
from ....pipeline.progress import progress
from ....pipeline.protocols import Vectors
from ....pipeline.storage import MANIFEST, load_model, save_model
from ..vocabulary import BOUNDARY, UNKNOWN
from .corpus import Tokens
from .embedding import pretrained_inputs
from .networks import Blueprint, FeedForwardNetwork, Network, RecurrentNetwork
from .objective import Sampler, exact_loss, sampled_loss
from .options import TrainingOptions
from .task import Epoch, Task

_CHECKPOINT = ("language-model-checkpoint", 1)
_WARM_UP = 0.02
_STEPS_A_PASS = 400
_VALIDATION_LOGITS = 1 << 23
# Each token is hidden as <unk> about this often in a pass, so that <unk> is learnt from any text.
_TIMES_HIDDEN = 0.25


def train_network(
    name: str,
    task: Task,
    options: TrainingOptions,
    vectors: Vectors | None,
    folder: Path,
    report: Callable[[Epoch], None],
) -> dict[str, Floats]:
    """Train the `feedforward` or the `recurrent` network, with checkpoints in `folder`."""
    torch.manual_seed(options.seed)
    pretrained = None
    if vectors is not None:
        pretrained = pretrained_inputs(task.vocabulary, vectors)
        task = replace(
            task, fingerprint=f"{task.fingerprint} {zlib.crc32(pretrained.numpy().data)}"
        )
    kind = FeedForwardNetwork if name == "feedforward" else RecurrentNetwork
    unigram = torch.tensor(task.unigram, dtype=torch.float32)
    network = kind(Blueprint(task.vocabulary, options, unigram, pretrained))
    return Trainer(name, network, task, folder).run(report)


@dataclass
class _Position:
    epoch: int = 0
    chunk: int = 0
    best_epoch: int = 0
    best_perplexity: float = sys.float_info.max
    seconds: float = 0.0


class Trainer:
    """Trains one network, and writes a checkpoint into `folder` after each chunk of text."""

    def __init__(self, name: str, network: Network, task: Task, folder: Path) -> None:
        self.name, self.task, self.folder = name, task, folder
        self.options = options = network.options
        self.device = torch.device(options.device)
        self.network = network.to(self.device)
        self.sampler = Sampler(task.unigram, options.samples)
        natural_block = int(np.clip(task.corpus.tokens_a_pass / _STEPS_A_PASS, 128, 2048))
        self.block = options.block or natural_block
        self.parameters = {n: p for n, p in network.named_parameters() if p.requires_grad}
        weights = [p for label, p in self.parameters.items() if "bias" not in label]
        biases = [p for label, p in self.parameters.items() if "bias" in label]
        groups: list[dict[str, Any]] = [{"params": weights}, {"params": biases, "weight_decay": 0}]
        self.optimizer = torch.optim.AdamW(
            groups, betas=(0.9, 0.99), weight_decay=options.weight_decay, fused=True
        )
        for parameter in self.parameters.values():
            parameter.grad = torch.zeros_like(parameter)
        self.position = _Position()
        self.best: dict[str, Floats] = {}

    def run(self, report: Callable[[Epoch], None]) -> dict[str, Floats]:
        """Train to the end, and give the weights of the best epoch."""
        self._resume()
        at, options = self.position, self.options
        while at.epoch < options.epochs and at.epoch - at.best_epoch < options.patience:
            began = time.process_time()
            chunks = self.task.corpus.plan_pass(np.random.default_rng([options.seed, at.epoch]))
            self._train_chunk(chunks[at.chunk], len(chunks))
            at.chunk = (at.chunk + 1) % len(chunks)
            perplexity = self._finish_epoch() if at.chunk == 0 else None
            at.seconds += time.process_time() - began
            self._save()
            if perplexity is not None:
                report(Epoch(self.name, at.epoch, perplexity, at.seconds, self.task.measured))
        return self.best

    def _train_chunk(self, runs: Longs, chunks: int) -> None:
        at = self.position
        random = np.random.default_rng([self.options.seed, at.epoch, at.chunk + 1])
        torch.manual_seed(int(random.integers(2**62)))
        tokens = self._hide_some(self.task.corpus.read(runs), random)
        batches = list(self.network.batches(tokens, self.task.classes[tokens], self.block, random))
        self.network.train()
        label = f"{self.name}: epoch {at.epoch + 1}, part {at.chunk + 1} of {chunks}"
        for number, batch in enumerate(progress(batches, label)):
            done = at.epoch + (at.chunk + (number + 0.5) / len(batches)) / chunks
            self._set_rate(done / self.options.epochs)
            with torch.autocast(self.device.type, torch.bfloat16, _has_bfloat16(self.device)):
                loss = sampled_loss(self.network, batch, self.sampler, self.sampler.draw(random))
            loss.backward()
            self.optimizer.step()
            self.optimizer.zero_grad(set_to_none=False)

    def _hide_some(self, tokens: Tokens, random: np.random.Generator) -> Tokens:
        hidden = random.random(len(tokens)) * self.task.corpus.counts[tokens] < _TIMES_HIDDEN
        return np.where(hidden & (tokens != BOUNDARY), np.int32(UNKNOWN), tokens)

    def _set_rate(self, done: float) -> None:
        for group in self.optimizer.param_groups:
            group["lr"] = self.network.learning_rate * min(done / _WARM_UP, 1 - done)

    def _finish_epoch(self) -> float:
        at = self.position
        at.epoch += 1
        perplexity, log_sum = self._validate()
        if perplexity < at.best_perplexity:
            at.best_epoch, at.best_perplexity = at.epoch, perplexity
            self.best = self.network.export()
            # Without dropout the softmax's sum is off 1, which would act as a bonus on each token.
            self.best["bias"] -= log_sum
        if not self.best:
            raise MalgilError(f"the {self.name} network diverged; lower --learning-rate")
        return perplexity

    @torch.no_grad()
    def _validate(self) -> tuple[float, float]:
        """The true perplexity of the classes, and the mean log of the softmax's sum."""
        self.network.eval()
        tokens, classes = self.task.validation, self.task.classes
        vectors = self.network.embedding(torch.arange(len(classes), device=self.device))
        block = max(1, _VALIDATION_LOGITS // len(classes))
        batches = self.network.batches(tokens, classes[tokens], block, np.random.default_rng(0))
        losses = [exact_loss(self.network, batch, vectors) for batch in batches]
        loss, log_sum = np.sum(losses, axis=0) / len(tokens)
        return (math.exp(loss) if loss < 700 else math.inf), float(log_sum)

    def _save(self) -> None:
        tensors = {f"weight/{name}": value for name, value in self.parameters.items()}
        for name, parameter in self.parameters.items():
            tensors |= {f"{key}/{name}": v for key, v in self.optimizer.state[parameter].items()}
        arrays = {name: value.detach().cpu().numpy() for name, value in tensors.items()}
        arrays |= {f"best/{name}": value for name, value in self.best.items()}
        settings = {"fingerprint": self.task.fingerprint, "position": asdict(self.position)}
        save_model(self.folder, *_CHECKPOINT, settings, arrays)

    @torch.no_grad()
    def _resume(self) -> None:
        if not (self.folder / MANIFEST).exists():
            return
        settings, arrays = load_model(self.folder, *_CHECKPOINT)
        if settings["fingerprint"] != self.task.fingerprint:
            print(f"{self.name}: the text or options have changed; starting anew", file=sys.stderr)
            return
        self.position = _Position(**settings["position"])
        for label, array in arrays.items():
            key, name = label.split("/")
            value = torch.tensor(array, device=self.device)
            if key == "best":
                self.best[name] = array
            elif key == "weight":
                self.parameters[name].copy_(value)
            else:
                self.optimizer.state[self.parameters[name]][key] = value
        print(f"{self.name}: resuming after epoch {self.position.epoch}", file=sys.stderr)


def _has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has it: emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())

"""Fine-tunes the encoder and the output layers together, in PyTorch."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from pparc.analysers.targets import Targets, WordTargets, perturbed
from pparc.analysers.transformer.encoder import FloatEncoder
from pparc.analysers.transformer.loss import Loss, TargetBatch
from pparc.analysers.transformer.minibatches import SubwordBatch, Windows, by_length, windows_of
from pparc.analysers.transformer.optimiser import Optimiser, Rates
from pparc.analysers.transformer.state_matching import StateMatching
from pparc.analysers.transformer.torch_modules import (
    Dropout,
    Logits,
    TrainableEncoder,
    TrainableOutputLayers,
    parameters_of,
)
from pparc.base.errors import InputError
from pparc.base.modelfile import State
from pparc.base.progress import progress
from pparc.base.tensors import Arrays
from pparc.models.training.trainer import Epoch, Trainer

_OUTPUT_DROPOUT = 0.1
_SECONDS_BETWEEN_CHECKPOINTS = 300

Minibatch = tuple[list[WordTargets], list[Windows]]


@dataclass(frozen=True)
class FineTuningConfig:
    rates: Rates
    uses_muon: bool
    batch_subwords: int
    dropout: float
    frozen_layers: int
    device: str


class FineTuner:
    """Its learning rates fall to zero, so the last epoch is the one that is kept."""

    def __init__(
        self,
        start: FloatEncoder,
        earlier: Arrays,
        targets: Targets,
        with_states: Sequence[WordTargets],
        config: FineTuningConfig,
        trainer: Trainer,
    ) -> None:
        """`earlier` is a network whose output layers are taken over, or else empty.

        `with_states` are the examples that have a teacher's states.
        """
        self._start, self._config, self._trainer = start, config, trainer
        self._device = _device(config.device)
        self._generator = torch.Generator(self._device)
        self._loss = Loss(targets, self._device)
        self._encoder = TrainableEncoder.of(start, Dropout(config.dropout, self._generator))
        self._encoder.to(self._device).freeze(config.frozen_layers)
        dropout = Dropout(_OUTPUT_DROPOUT, self._generator)
        self._output = TrainableOutputLayers.of(
            start.width, targets.labels, earlier, trainer.random(), dropout
        )
        self._matching = StateMatching(start.width, with_states) if with_states else None
        above = torch.nn.ModuleList([self._output, self._matching]).to(self._device)
        self._optimiser = Optimiser(self._encoder, above, config.rates, uses_muon=config.uses_muon)

    def run(
        self, epochs: Sequence[Sequence[WordTargets]], dev: Sequence[WordTargets], facts: str
    ) -> None:
        """Train on each epoch's examples. `facts` tell this run's checkpoint from another's."""
        state = self._trainer.resume(f"{facts} {self._config}")
        if "optimiser" in state:
            self._optimiser.restore(state)
        else:
            state.update(history=[], steps=0, loss=0.0, words=0)
        seed = int(self._trainer.random().integers(2**63))
        total = sum(len(example.words) for epoch in epochs for example in epoch)
        with progress(total=total, desc="fine-tuning", unit="word") as bar:
            bar.update(state["words"])
            for number in range(len(state["history"]) + 1, len(epochs) + 1):
                examples = epochs[number - 1]
                self._epoch(examples, np.random.default_rng([seed, number]), state, total, bar)
                epoch = Epoch(number, state["loss"] / len(examples), self._pp_accuracy(dev))
                state.update(history=[*state["history"], epoch], steps=0, loss=0.0)
                self._save(state)
                if self._trainer.announce(epoch):
                    break
        self._trainer.history += [Epoch(*epoch) for epoch in state["history"]]

    def encoder(self) -> FloatEncoder:
        return replace(self._start, parameters=parameters_of(self._encoder))

    def output_arrays(self) -> Arrays:
        return dict(self._output.arrays())

    def _pp_accuracy(self, examples: Sequence[WordTargets]) -> float | None:
        """Of the arcs that attach PPs, the percentage whose best head is right."""
        self._encoder.eval()
        self._output.eval()
        examples = [example for example in examples if example.head_weights.max() > 1]
        right = []
        with torch.no_grad():
            for minibatch in self._minibatches(examples, range(len(examples))):
                logits, targets, _ = self._forward(minibatch)
                is_right = logits.arcs.argmax(-1) == targets.heads[..., 0]
                right += is_right[targets.head_weights[..., 0] > 1].tolist()
        return 100 * float(np.mean(right)) if right else None

    def _epoch(
        self,
        examples: Sequence[WordTargets],
        random: np.random.Generator,
        state: State,
        total: int,
        bar: Any,
    ) -> None:
        self._encoder.train()
        self._output.train()
        varied = [perturbed(example, random) for example in examples]
        minibatches = self._minibatches(varied, random.permutation(len(varied)).tolist())
        order = random.permutation(len(minibatches))
        seeds = random.integers(2**63, size=len(minibatches))
        saved = time.monotonic()
        for step in range(state["steps"], len(order)):
            self._trainer.poll()
            minibatch = minibatches[order[step]]
            words = sum(len(example.words) for example in minibatch[0])
            loss = self._step(minibatch, (state["words"] + words / 2) / total, int(seeds[step]))
            if not math.isfinite(loss):
                raise InputError("fine-tuning diverged", "lower the learning rate")
            state.update(steps=step + 1, loss=state["loss"] + loss, words=state["words"] + words)
            bar.update(words)
            if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                self._save(state)
                saved = time.monotonic()

    def _save(self, state: State) -> None:
        state.update(self._optimiser.state())
        self._trainer.save()

    def _minibatches(
        self, examples: Sequence[WordTargets], order: Sequence[int]
    ) -> list[Minibatch]:
        windows = windows_of(self._start, (example.words for example in examples))
        groups = by_length(order, windows, self._config.batch_subwords)
        return [([examples[i] for i in group], [windows[i] for i in group]) for group in groups]

    def _step(self, minibatch: Minibatch, done: float, seed: int) -> float:
        """One update, after this share of the training. Gives the summed loss."""
        self._generator.manual_seed(seed)
        logits, targets, of_states = self._forward(minibatch)
        loss = self._loss(logits, targets) + of_states
        (loss / self._config.batch_subwords).backward()
        self._optimiser.step(done)
        return float(loss.item())

    def _forward(self, minibatch: Minibatch) -> tuple[Logits, TargetBatch, torch.Tensor | int]:
        """Also gives the loss of matching a teacher's states."""
        targets = TargetBatch.of(minibatch[0], self._device)
        subwords = SubwordBatch.of(minibatch[1], self._device)
        with torch.autocast(self._device.type, torch.bfloat16, _has_bfloat16(self._device)):
            states = self._encoder(subwords)
            halves = self._output(states, targets.heads[..., 0], targets.pps())
            of_states = self._matching(states, minibatch[0]) if self._matching else 0
        logits = Logits(*(part.float() for part in halves))
        arcs = logits.arcs.masked_fill((subwords.firsts < 0)[:, None], -1e9)
        return logits._replace(arcs=arcs), targets, of_states


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(
            f"PyTorch cannot use the device {name!r}", "use auto, cpu or cuda"
        ) from error


def _has_bfloat16(device: torch.device) -> bool:
    """Where it must be emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())

"""Fine-tunes the encoder and the output layers together, in PyTorch."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from pparc.analysers.targets import UNKNOWN, Labels, WordTargets, perturbed
from pparc.analysers.transformer.pretrained import Architecture, Parameters
from pparc.analysers.transformer.subwords import PieceTokenizer, Window, by_length
from pparc.analysers.transformer.torch_modules import (
    Dropout,
    Logits,
    TrainableEncoder,
    TrainableOutputLayers,
)
from pparc.base.errors import InputError
from pparc.base.modelfile import State
from pparc.base.progress import progress
from pparc.models.training.trainer import Epoch, Trainer

_WARM_UP = 0.06
_MOST_GRADIENT_NORM = 2.0
_LOSS_WEIGHTS = {"tags": 0.5, "fine_tags": 0.25, "relations": 0.75}  # an arc's is 1
_SUPERSENSE_WEIGHT = 1.5
_SECONDS_BETWEEN_CHECKPOINTS = 300

Minibatch = list[tuple[WordTargets, list[Window]]]


@dataclass(frozen=True)
class FineTuningConfig:
    encoder_rate: float
    output_rate: float
    batch_pieces: int
    dropout: float
    frozen_layers: int
    device: str


class Snapshot(NamedTuple):
    """What fine-tuning starts from, and gives. Output parameters that are missing are drawn."""

    architecture: Architecture
    labels: Labels
    encoder: Parameters
    output_layers: Parameters


class FineTuner:
    """AdamW, with a rate that rises briefly and then falls to zero, so the last epoch is kept."""

    def __init__(
        self, start: Snapshot, tokenizer: PieceTokenizer, config: FineTuningConfig, trainer: Trainer
    ) -> None:
        self._architecture, self._labels = start.architecture, start.labels
        self._tokenizer, self._config, self._trainer = tokenizer, config, trainer
        self._device = _device(config.device)
        self._generator = torch.Generator(self._device)
        with torch.device("meta"):
            self._encoder = TrainableEncoder(
                start.architecture, Dropout(config.dropout, self._generator)
            )
            self._output = TrainableOutputLayers(
                start.architecture.width, start.labels, Dropout(0.1, self._generator)
            )
        self._load(self._encoder, start.encoder)
        self._load(self._output, self._completed(start.output_layers))
        self._encoder.freeze(config.frozen_layers)
        groups = [
            [value for value in module.parameters() if value.requires_grad]
            for module in (self._encoder, self._output)
        ]
        self._trained = [value for group in groups for value in group]
        self._optimiser = torch.optim.AdamW(
            [{"params": group} for group in groups], betas=(0.9, 0.98), weight_decay=0, fused=True
        )

    def run(
        self, epochs: Sequence[Sequence[WordTargets]], dev: Sequence[WordTargets], facts: str
    ) -> None:
        """Train on each epoch's examples. `facts` tell this run's checkpoint from another's."""
        state = self._trainer.resume(f"{facts} {self._config}")
        if "optimiser" in state:
            self._restore(state)
        else:
            state.update(history=[], steps=0, loss=0.0, words=0)
        seed = int(self._trainer.random().integers(2**63))
        total = sum(len(example.words) for epoch in epochs for example in epoch)
        threads = torch.get_num_threads()
        torch.set_num_threads(self._trainer.threads)
        try:
            with progress(total=total, desc="fine-tuning", unit="word") as bar:
                bar.update(state["words"])
                for number in range(len(state["history"]) + 1, len(epochs) + 1):
                    examples = epochs[number - 1]
                    self._epoch(examples, np.random.default_rng([seed, number]), state, total, bar)
                    epoch = Epoch(number, state["loss"] / len(examples), self.pp_accuracy(dev))
                    state.update(history=[*state["history"], epoch], steps=0, loss=0.0)
                    self._save(state)
                    if self._trainer.announce(epoch):
                        break
        finally:
            torch.set_num_threads(threads)
        self._trainer.history += [Epoch(*epoch) for epoch in state["history"]]

    def snapshot(self) -> Snapshot:
        encoder, output_layers = (
            {name: value.cpu().numpy() for name, value in module.state_dict().items()}
            for module in (self._encoder, self._output)
        )
        return Snapshot(self._architecture, self._labels, encoder, output_layers)

    def pp_accuracy(self, examples: Sequence[WordTargets]) -> float | None:
        """Of the arcs that attach PPs, the percentage whose best head is right."""
        self._encoder.eval()
        self._output.eval()
        examples = [example for example in examples if example.head_weights.max() > 1]
        right = []
        with torch.no_grad():
            for minibatch in self._minibatches(examples, range(len(examples))):
                best = self.logits(minibatch).arcs.argmax(-1).cpu().numpy()
                for (example, _), heads in zip(minibatch, best, strict=True):
                    is_pp = np.flatnonzero(example.head_weights[:, 0] > 1)
                    right += (heads[is_pp] == example.heads[is_pp, 0]).tolist()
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
        order, seeds = (
            random.permutation(len(minibatches)),
            random.integers(2**63, size=len(varied)),
        )
        saved = time.monotonic()
        for step in range(state["steps"], len(order)):
            self._trainer.poll()
            minibatch = minibatches[order[step]]
            words = sum(len(example.words) for example, _ in minibatch)
            loss = self._step(minibatch, (state["words"] + words / 2) / total, int(seeds[step]))
            if not math.isfinite(loss):
                raise InputError("fine-tuning diverged", "lower the learning rate")
            state.update(steps=step + 1, loss=state["loss"] + loss, words=state["words"] + words)
            bar.update(words)
            if time.monotonic() - saved > _SECONDS_BETWEEN_CHECKPOINTS:
                self._save(state)
                saved = time.monotonic()

    def _save(self, state: State) -> None:
        state["parameters"] = [value.detach().cpu().numpy() for value in self._trained]
        state["optimiser"] = [
            {name: value.cpu().numpy() for name, value in self._optimiser.state[trained].items()}
            for trained in self._trained
        ]
        self._trainer.save()

    def _restore(self, state: State) -> None:
        for value, saved in zip(self._trained, state["parameters"], strict=True):
            value.data.copy_(torch.as_tensor(saved))
        moments = [{k: torch.as_tensor(v) for k, v in own.items()} for own in state["optimiser"]]
        whole = self._optimiser.state_dict() | {"state": dict(enumerate(moments))}
        self._optimiser.load_state_dict(whole)

    def _minibatches(
        self, examples: Sequence[WordTargets], order: Sequence[int]
    ) -> list[Minibatch]:
        windows = [self._tokenizer.windows(example.words) for example in examples]
        lengths = [sum(len(window.pieces) for window in own) for own in windows]
        groups = by_length(order, lengths, self._config.batch_pieces)
        return [[(examples[i], windows[i]) for i in group] for group in groups]

    def _step(self, minibatch: Minibatch, done: float, seed: int) -> float:
        """One update, at the rate for this share of the training. Gives the summed loss."""
        share = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        rates = self._config.encoder_rate, self._config.output_rate
        for group, rate in zip(self._optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * share
        self._generator.manual_seed(seed)
        loss = self._loss(self.logits(minibatch), minibatch)
        (loss / self._config.batch_pieces).backward()
        torch.nn.utils.clip_grad_norm_(self._trained, _MOST_GRADIENT_NORM, foreach=True)
        self._optimiser.step()
        self._optimiser.zero_grad()
        return float(loss.item())

    def logits(self, minibatch: Minibatch) -> Logits:
        windows = [window for _, own in minibatch for window in own]
        pieces = self._padded([window.pieces for window in windows], -1)
        casings = self._padded([window.casings for window in windows], 0)
        origins = iter(range(0, pieces.numel(), pieces.shape[1]))
        firsts = self._padded(
            [
                [
                    origin + i
                    for window, origin in zip(own, origins, strict=False)
                    for i in window.firsts
                ]
                for _, own in minibatch
            ],
            -1,
        )
        heads = self._padded([example.heads[:, 0] for example, _ in minibatch], 0)
        pps = self._targets(minibatch, "pp_words", 0)
        pps += heads.shape[1] * torch.arange(len(pps), device=self._device)[:, None, None]
        pps = pps[self._targets(minibatch, "supersense_weights", 0)[..., 0] > 0]
        with torch.autocast(self._device.type, torch.bfloat16, _has_bfloat16(self._device)):
            states = self._encoder(pieces.clamp(min=0), casings, pieces < 0)
            halves = self._output(states.flatten(0, 1)[firsts.clamp(min=0)], heads, pps)
        logits = Logits(*(part.float() for part in halves))
        return logits._replace(arcs=logits.arcs.masked_fill((firsts < 0)[:, None], -1e9))

    def _loss(self, logits: Logits, minibatch: Minibatch) -> Tensor:
        targets = partial(self._targets, minibatch)
        arcs = logits.arcs.log_softmax(-1).gather(2, targets("heads", 0))
        loss = -(arcs * targets("head_weights", 0)).sum()
        for name, weight in _LOSS_WEIGHTS.items():
            found, wanted = getattr(logits, name).flatten(0, 1), targets(name, UNKNOWN).flatten()
            loss += weight * functional.cross_entropy(
                found, wanted, ignore_index=UNKNOWN, reduction="sum"
            )
        weights = targets("supersense_weights", 0)
        known = weights[..., 0] > 0
        supersenses = logits.supersenses.log_softmax(-1).gather(1, targets("supersenses", 0)[known])
        loss -= _SUPERSENSE_WEIGHT * (supersenses * weights[known]).sum()
        wanted = targets("prepositions", UNKNOWN)
        return loss + functional.binary_cross_entropy_with_logits(
            logits.prepositions, wanted.clamp(min=0), (wanted >= 0).float(), reduction="sum"
        )

    def _targets(self, minibatch: Minibatch, name: str, padding: int) -> Tensor:
        return self._padded([getattr(example, name) for example, _ in minibatch], padding)

    def _padded(self, rows: list[Any], padding: int) -> Tensor:
        padded = pad_sequence(list(map(torch.as_tensor, rows)), True, padding).to(self._device)
        return padded if padded.is_floating_point() else padded.long()

    def _load(self, module: torch.nn.Module, parameters: Parameters) -> None:
        tensors = {k: torch.tensor(value, device=self._device) for k, value in parameters.items()}
        module.load_state_dict(tensors, assign=True)

    def _completed(self, known: Parameters) -> Parameters:
        """The output layers' parameters: those known, and new rows for the labels that are new."""
        random, parameters = self._trainer.random(), {}
        for name, value in self._output.state_dict().items():
            if value.ndim == 2:
                drawn = random.uniform(-1, 1, value.shape) * value.shape[1] ** -0.5
            else:
                drawn = np.full(value.shape, name == "norm.weight")
            parameters[name] = drawn.astype(np.float32)
            if name in known:
                parameters[name][: len(known[name])] = known[name]
        return parameters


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

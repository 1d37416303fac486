"""Fine-tunes the encoder and the output layers together, in PyTorch."""

from __future__ import annotations

import contextlib
import hashlib
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from pparc.base.errors import InputError
from pparc.base.modelfile import checksum
from pparc.base.progress import progress
from pparc.models.transformer.examples import UNKNOWN, Example, Labels, perturbed
from pparc.models.transformer.network import (
    Dropout,
    Logits,
    TrainableEncoder,
    TrainableOutputLayers,
)
from pparc.models.transformer.pieces import PieceTokenizer, Window, by_length
from pparc.models.transformer.pretrained import Architecture, Parameters

_WARM_UP = 0.06
_MOST_GRADIENT_NORM = 2.0
_LOSS_WEIGHTS = {"tags": 0.5, "fine_tags": 0.25, "relations": 0.75}  # an arc's is 1
_SECONDS_BETWEEN_CHECKPOINTS = 300

Minibatch = list[tuple[Example, list[Window]]]


@dataclass(frozen=True)
class FineTuningConfig:
    encoder_rate: float
    output_rate: float
    batch_pieces: int
    dropout: float
    frozen_layers: int
    device: str


class Network(NamedTuple):
    """What fine-tuning starts from, and what it gives. New output layers have no parameters."""

    architecture: Architecture
    labels: Labels
    encoder: Parameters
    output_layers: Parameters


class FineTuner:
    def __init__(
        self, start: Network, tokenizer: PieceTokenizer, config: FineTuningConfig, seed: int
    ) -> None:
        self._start, self._tokenizer, self._config, self._seed = start, tokenizer, config, seed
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
        self._load(self._output, start.output_layers or self._initial_output_layers())
        self._encoder.freeze(config.frozen_layers)
        groups = [
            [value for value in module.parameters() if value.requires_grad]
            for module in (self._encoder, self._output)
        ]
        self._trained = [value for group in groups for value in group]
        self._optimiser = torch.optim.AdamW(
            [{"params": group} for group in groups], betas=(0.9, 0.98), weight_decay=0, fused=True
        )

    def run(self, epochs: Sequence[Sequence[Example]], dev: Sequence[Example], trainer: Any) -> Network:
        raise NotImplementedError

    def minibatches(self, examples: Sequence[Example], order: Sequence[int]) -> list[Minibatch]:
        windows = [self._tokenizer.windows(example.words) for example in examples]
        lengths = [sum(len(window.pieces) for window in own) for own in windows]
        groups = by_length(order, lengths, self._config.batch_pieces)
        return [[(examples[i], windows[i]) for i in group] for group in groups]

    def step(self, minibatch: Minibatch, progress: float, seed: int) -> float:
        """One update, at the rate for this share of the training. Gives the summed loss."""
        share = min(progress / _WARM_UP, (1 - progress) / (1 - _WARM_UP))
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
                [origin + i for window, origin in zip(own, origins, strict=False) for i in window.firsts]
                for _, own in minibatch
            ],
            -1,
        )
        heads = self._padded([example.heads[:, 0] for example, _ in minibatch], 0)
        with torch.autocast(self._device.type, torch.bfloat16, _has_bfloat16(self._device)):
            states = self._encoder(pieces.clamp(min=0), casings, pieces < 0)
            halves = self._output(states.flatten(0, 1)[firsts.clamp(min=0)], heads)
        logits = Logits(*(part.float() for part in halves))
        return logits._replace(arcs=logits.arcs.masked_fill((firsts < 0)[:, None], -1e9))

    def _loss(self, logits: Logits, minibatch: Minibatch) -> Tensor:
        def targets(name: str, padding: int) -> Tensor:
            return self._padded([getattr(example, name) for example, _ in minibatch], padding)

        arcs = logits.arcs.log_softmax(-1).gather(2, targets("heads", 0))
        loss = -(arcs * targets("head_weights", 0)).sum()
        for name, weight in _LOSS_WEIGHTS.items():
            found, wanted = getattr(logits, name).flatten(0, 1), targets(name, UNKNOWN).flatten()
            loss += weight * functional.cross_entropy(
                found, wanted, ignore_index=UNKNOWN, reduction="sum"
            )
        wanted = targets("prepositions", UNKNOWN)
        return loss + functional.binary_cross_entropy_with_logits(
            logits.prepositions, wanted.clamp(min=0), (wanted >= 0).float(), reduction="sum"
        )

    def _padded(self, rows: list[Any], padding: int) -> Tensor:
        return pad_sequence(list(map(torch.as_tensor, rows)), True, padding).to(self._device)

    def _load(self, module: torch.nn.Module, parameters: Parameters) -> None:
        tensors = {k: torch.tensor(value, device=self._device) for k, value in parameters.items()}
        module.load_state_dict(tensors, assign=True)

    def _initial_output_layers(self) -> Parameters:
        random, initial = np.random.default_rng(self._seed), {}
        for name, value in self._output.state_dict().items():
            if value.ndim == 2:
                drawn = random.uniform(-1, 1, value.shape) * value.shape[1] ** -0.5
            else:
                drawn = np.full(value.shape, name == "norm.weight")
            initial[name] = drawn.astype(np.float32)
        return initial


def _device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"PyTorch cannot use the device {name!r}", "use auto, cpu or cuda") from error


def _has_bfloat16(device: torch.device) -> bool:
    """Where it must be emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())

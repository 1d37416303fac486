"""How fine-tuning turns gradients into updates."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from pparc.analysers.transformer.torch_modules import TrainableEncoder
from pparc.base.modelfile import State

_WARM_UP = 0.06
_MOST_GRADIENT_NORM = 2.0


@dataclass(frozen=True)
class Rates:
    """The learning rates at their peak."""

    encoder: float
    output: float
    subwords: float  # Zero leaves the table of subwords as it is.


class Optimiser:
    """AdamW, with rates that rise briefly and then fall to zero.

    With `uses_muon`, the matrices of the encoder's layers take orthogonalised steps instead (Jordan
    et al., 2024), of the size that AdamW's would have.
    """

    def __init__(
        self, encoder: TrainableEncoder, output: nn.Module, rates: Rates, *, uses_muon: bool
    ) -> None:
        table = encoder.subword_vectors.weight.requires_grad_(rates.subwords > 0)
        in_layers = _trained(encoder.layers) if uses_muon else []
        matrices = [value for value in in_layers if value.ndim == 2]
        taken = {table, *matrices}
        others, outputs = [x for x in _trained(encoder) if x not in taken], _trained(output)
        self._dense = [*matrices, *others, *outputs]

        groups = [{"params": others, "lr": rates.encoder}, {"params": outputs, "lr": rates.output}]
        self._parts = [torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)]
        if matrices:
            how = {"weight_decay": 0, "momentum": 0.9, "adjust_lr_fn": "match_rms_adamw"}
            self._parts.append(torch.optim.Muon(matrices, rates.encoder, **how))
        if table.requires_grad:
            self._parts.append(torch.optim.SparseAdam([table], rates.subwords))
        self._peaks = [group["lr"] for group in self._groups()]

    def step(self, done: float) -> None:
        """One update, at the rates for this share of the training."""
        share = min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        for group, peak in zip(self._groups(), self._peaks, strict=True):
            group["lr"] = peak * share
        nn.utils.clip_grad_norm_(self._dense, _MOST_GRADIENT_NORM, foreach=True)
        for part in self._parts:
            part.step()
            part.zero_grad()

    def state(self) -> State:
        """The trained parameters, and each one's moments."""
        pairs = [(value, part.state[value]) for part in self._parts for value in _parameters(part)]
        return {
            "parameters": [_stored(value) for value, _ in pairs],
            "optimiser": [{name: _stored(x) for name, x in own.items()} for _, own in pairs],
        }

    def restore(self, state: State) -> None:
        saved = zip(state["parameters"], state["optimiser"], strict=True)
        for part in self._parts:
            moments = {}
            for number, value in enumerate(_parameters(part)):
                array, own = next(saved)
                value.data.copy_(_restored(array))
                moments[number] = {name: _restored(moment) for name, moment in own.items()}
            part.load_state_dict(part.state_dict() | {"state": moments})

    def _groups(self) -> list[State]:
        return [group for part in self._parts for group in part.param_groups]


def _trained(module: nn.Module) -> list[nn.Parameter]:
    return [value for value in module.parameters() if value.requires_grad and value.numel()]


def _parameters(optimiser: torch.optim.Optimizer) -> list[nn.Parameter]:
    return [value for group in optimiser.param_groups for value in group["params"]]


def _stored(value: Tensor | int) -> Any:
    return value if isinstance(value, int) else value.detach().cpu().numpy()


def _restored(value: Any) -> Tensor | int:
    return value if isinstance(value, int) else torch.as_tensor(value)

"""One of the core's networks, and values for its parameters."""

from __future__ import annotations

from typing import Any

import numpy as np

from pparc.base import extension
from pparc.base.errors import InputError
from pparc.base.modelfile import Saveable
from pparc.base.resources import memory_bytes
from pparc.models.segments import Floats

_NETWORKS = ("Composition", "Tensor", "Context", "Recurrent")
_COPIES_IN_TRAINING = 8  # the optimiser's state, gradients, the best and the mean so far


class Weights(Saveable):
    """`weights[name]` is a view of one matrix in the flat `values`.

    Fill in the values before the first use of `scorer`, which checks them once.
    """

    kind = "weights"

    def __init__(self, name: str, shape: dict[str, Any], values: Floats | None = None) -> None:
        if name not in _NETWORKS:
            raise InputError(f"there is no network {name!r}")
        self.name, self.shape = name, shape
        self._scorers: dict[str, Any] = {}
        size = self.network.size
        if values is None and 4 * _COPIES_IN_TRAINING * size > memory_bytes():
            raise InputError(
                f"the model has {size:,} parameters, and would take"
                f" {4 * _COPIES_IN_TRAINING * size / 1e9:,.0f} GB to train",
                "reduce the vectors with dim (--dim), or enrich them less",
            )
        self.values = np.zeros(size, np.float32) if values is None else values
        if self.values.shape != (size,) or self.values.dtype != np.float32:
            raise InputError(f"the network needs {size:,} float32 parameters")

    @property
    def network(self) -> Any:
        return getattr(extension.models, f"{self.name}Architecture")(**self.shape)

    @property
    def scorer(self) -> Any:
        isa = extension.instruction_set()
        if isa not in self._scorers:
            self._scorers[isa] = self.network.scorer(self.values)
        return self._scorers[isa]

    def __getitem__(self, name: str) -> Floats:
        offset, rows, cols = self.network.blocks[name]
        return self.values[offset : offset + rows * cols].reshape(rows, cols)

    def matrices(self) -> dict[str, Floats]:
        return {name: self[name] for name in self.network.blocks}

    def holding(self, values: Floats) -> Weights:
        return Weights(self.name, self.shape, values)

    def __reduce__(self) -> tuple[Any, ...]:
        return Weights, (self.name, self.shape, self.values)

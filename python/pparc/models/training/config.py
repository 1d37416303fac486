"""The optimiser, its learning rates, and the length of a training loop."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pparc.base.errors import InputError
from pparc.models.segments import Floats

OPTIMISERS = ("adagrad", "adagrad_norm", "adamw", "fobos")
_WARM_UP = 0.1  # of AdamW's one cycle


@dataclass(frozen=True)
class TrainingConfig:
    """How to optimise. Losses are means over a batch."""

    optimiser: str
    rate: float
    epochs: int
    batch_size: int
    patience: int | None = None  # epochs without a better dev score
    l2: float = 0.0
    nuclear: float = 0.0
    prox_every: int = 1
    initial_squares: float = 1e-8  # where AdaGrad's sums start
    average: float = 0.0  # the weight of earlier epochs in a running mean of the parameters
    block_rates: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.optimiser not in OPTIMISERS:
            raise InputError(
                f"there is no optimiser {self.optimiser!r}", f"use one of {OPTIMISERS}"
            )
        if self.epochs < 1 or self.batch_size < 1 or not self.rate > 0:
            raise InputError("epochs, batch_size and learning_rate must be above zero")

    def rates(self, steps_before: int, count: int) -> Floats:
        """The learning rate of each step of an epoch."""
        steps = steps_before + 1.0 + np.arange(count)
        shape = np.ones(count)
        if self.optimiser == "fobos":
            shape = steps**-0.5
        elif self.optimiser == "adamw":
            done = (steps - 0.5) / (count * self.epochs)
            shape = np.minimum(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        return (self.rate * shape).astype(np.float32)

    def initial_state(self, size: int) -> tuple[Floats, Floats]:
        """The optimiser's running means of the gradients, and of their squares."""
        means = np.zeros(size if self.optimiser == "adamw" else 0, np.float32)
        if self.optimiser in ("adamw", "fobos"):
            return means, means.copy()
        count = size if self.optimiser == "adagrad" else 1
        return means, np.full(count, self.initial_squares, np.float32)

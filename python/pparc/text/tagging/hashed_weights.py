"""A table of hashed weights in training, and its compact average."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from pparc.base import extension
from pparc.base.errors import InputError
from pparc.base.modelfile import State

if TYPE_CHECKING:
    from pparc._native.parser import AdaGradEpoch

WeightTable = NDArray[np.int8]

FEWEST_BITS, MOST_BITS = 12, 28
_LEAST_WEIGHT = 1e-3  # stands in for the largest, in a table that has learnt nothing
_LAG = 2  # the column of `AdaGradState::lag`, in cpp/parser/learning/


def table_bits(words: int, slots_per_word: int, most: int) -> int:
    """How large a table to use for a training set, as a power of two."""
    return min(max((words * slots_per_word).bit_length(), FEWEST_BITS + 2), most)


class AveragedWeights:
    def __init__(self, bits: int, *, rate: float, dropout: float, seed: int) -> None:
        self.rate, self.dropout, self.seed = rate, dropout, seed
        self.weights = np.zeros(1 << bits, np.float32)
        self.history = np.zeros((1 << bits, 3), np.float32)
        self.steps = 0

    def run_epoch(
        self,
        train: Callable[[AdaGradEpoch], int],
        threads: int,
        report: Callable[[int], object] | None = None,
    ) -> None:
        """`train` calls a method of its argument. `report` is told how many sentences are done."""
        settings = self.rate, self.dropout, self.seed % 2**64, threads, report
        self.steps = train(
            extension.parser.AdaGradEpoch(self.weights, self.history, self.steps, *settings)
        )

    def average(self, unit: float | None = None) -> WeightTable:
        """The weights averaged over all steps, in multiples of `unit` or of `best_unit`."""
        average = self._average()
        average /= unit or self.best_unit()
        np.rint(average.clip(-127, 127, out=average), out=average)
        return np.asarray(average, np.int8)

    def best_unit(self) -> float:
        """The one in which the largest of the averaged weights just fits."""
        return max(float(np.abs(self._average()).max()), _LEAST_WEIGHT) / 127

    def _average(self) -> NDArray[np.float32]:
        average = self.history[:, _LAG] / np.float32(-max(self.steps, 1))
        average += self.weights
        return average

    def state(self) -> State:
        return {"weights": self.weights, "history": self.history, "steps": self.steps}

    def resume(self, state: State) -> None:
        self.weights[:], self.history[:] = state["weights"], state["history"]
        self.steps = state["steps"]


def restore_weights(weights: WeightTable) -> WeightTable:
    """A table from a model file, checked now so that the error can name the file."""
    size = weights.size
    if weights.dtype != np.int8 or size.bit_count() != 1 or size < 1 << FEWEST_BITS:
        raise ValueError("a table of weights has the wrong type or size")
    return weights


def check_count(name: str, value: int, lowest: int = 1, highest: int | None = None) -> int:
    if isinstance(value, int | np.integer) and lowest <= value <= (highest or value):
        return int(value)
    span = f"from {lowest} to {highest}" if highest else f"of {lowest} or more"
    raise InputError(f"{name} is {value!r}", f"give a whole number {span}")

"""Instances as the (head, preposition, object) triples that the papers' networks score."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from pparc.base import extension
from pparc.corpus.batch import Indices
from pparc.corpus.instances import Instances
from pparc.models.neural.inputs import Inputs
from pparc.models.neural.weights import Weights
from pparc.models.segments import Floats, accuracy

if TYPE_CHECKING:
    from pparc._native.models import PPBatch

FARTHEST = 5  # greater distances share the last matrix
STATES_DIM = 100  # token states are reduced to this, unless the user says otherwise


@dataclass(frozen=True)
class Positions:
    """Which matrix a candidate takes: one for each distance on each side that the data has.

    Distance is a candidate's rank from the preposition or, with `in_words`, the words between.
    """

    left: int
    right: int
    in_words: bool = False

    @classmethod
    def of(cls, train: Instances, in_words: bool = False) -> Self:
        distances = cls(0, 0, in_words)._distances(train)
        left, right = np.clip([-distances.min(), distances.max()], 0, FARTHEST).tolist()
        return cls(left, right, in_words)

    def __len__(self) -> int:
        return max(self.left + self.right, 1)

    def __call__(self, instances: Instances) -> Indices:
        distances = self._distances(instances)
        far = np.abs(distances)
        # A side that training lacked borrows the other's farthest matrix.
        on_left = np.minimum(far, self.left) - 1 if self.left else len(self) - 1
        on_right = self.left + np.minimum(far, self.right) - 1 if self.right else len(self) - 1
        return np.where(distances < 0, on_left, on_right).astype(np.int32)

    def _distances(self, instances: Instances) -> Indices:
        if not self.in_words:
            return instances.ranks
        return instances.candidates - instances.prepositions[instances.instance_of]


ONE_POSITION = Positions(0, 0)


def phrases_of(
    instances: Instances,
    inputs: Inputs,
    positions: Positions,
    targets: Floats | None = None,
    *,
    object_columns: NDArray[Any] | slice = slice(None),
    bit_size: int = 1,
) -> PPBatch:
    bits, size = inputs.enrichment.words(instances), np.uint8(bit_size)
    return extension.models.PPBatch(
        **inputs.table(instances)._asdict(),
        prepositions=instances.prepositions,
        objects=instances.objects,
        offsets=instances.offsets,
        heads=instances.candidates,
        nexts=instances.next_words,
        positions=positions(instances),
        preposition_bits=size * bits[instances.prepositions],
        object_bits=size * bits[instances.objects][:, object_columns],
        head_bits=size * inputs.enrichment.candidates(instances),
        targets=np.zeros(len(instances.candidates), np.float32) if targets is None else targets,
    )


def assessor(
    weights: Weights, encoded: Sequence[Any], dev: Instances, threads: int
) -> Callable[[Floats], float]:
    """The accuracy on `dev` of this network with other values. `encoded` is its input for `dev`."""

    def assess(values: Floats) -> float:
        scores = weights.holding(values).scorer.score(*encoded, threads)
        return accuracy(scores, dev.offsets, dev.labels)

    return assess

"""β(p, m): the four ways in which the tensor models combine a preposition with its object.

The core computes only products, p ⊗ (m + offset), so each way is a choice of p and the offset:

    product         p = [vector; 1], on a few axes of its own
    identity        p = the preposition's one-hot vector
    sum             p = [1], and its vector is added to the object's
    concatenation   p = [1], and its vector fills columns that the object leaves empty
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from pparc.base import extension
from pparc.base.errors import InputError
from pparc.base.modelfile import Saveable
from pparc.corpus.batch import Indices
from pparc.corpus.instances import Instances
from pparc.models.neural.inputs import Inputs, Table
from pparc.models.segments import Floats
from pparc.vectors.table import Vectors

if TYPE_CHECKING:
    from pparc._native.models import PrepositionTypes

BETAS = ("product", "identity", "sum", "concatenation")

_PREPOSITION_LENGTH = 2.0


@dataclass(eq=False)
class Beta(Saveable):
    kind = "beta"

    name: str
    prepositions: list[str]
    vectors: Floats  # of token states, each preposition's mean: the factoring needs one a type
    basis: Floats  # takes [vector; 1] to the p of a product
    commonest: Sequence[int] = ()  # of the prepositions; the p of the i-th is zero after axis i

    @classmethod
    def fit(cls, name: str, train: Instances, table: Table, dim: int | None) -> Self:
        if name not in BETAS:
            raise InputError(f"there is no beta {name!r}", f"choose from {', '.join(BETAS)}")
        prepositions, types = _types(train)
        counts = np.bincount(types)[:, None]
        rows = table.rows[train.prepositions]
        sums = np.zeros((len(prepositions), table.table.shape[1]))
        np.add.at(sums, types[rows >= 0], table.table[rows[rows >= 0]])
        vectors = (sums / counts).astype(np.float32)
        basis = _span(vectors) if dim is None else _contrasts(vectors, counts[:, 0], dim)
        # A rotation changes neither penalty, and the core skips the zeros that this one makes.
        commonest = np.argsort(-counts[:, 0], kind="stable")[: basis.shape[1]]
        rotation = np.linalg.qr((_with_one(vectors[commonest]) @ basis).T, mode="complete").Q
        basis = (basis @ rotation).astype(np.float32)
        return cls(name, prepositions, vectors, basis, commonest.tolist())

    @property
    def preposition_width(self) -> int:
        widths = {"product": self.basis.shape[1], "identity": len(self.prepositions)}
        return int(widths.get(self.name, 1))

    def object_width(self, n_bits: int) -> int:
        return int(self.vectors.shape[1]) * (2 if self.name == "concatenation" else 1) + n_bits + 1

    def __call__(self, instances: Instances, inputs: Inputs, n_bits: int) -> PrepositionTypes:
        prepositions, types = _types(instances)
        known = {word: row for row, word in enumerate(self.prepositions)}
        rows = np.array([known.get(word, -1) for word in prepositions])
        vectors = self.vectors[rows] * (rows >= 0)[:, None]
        if isinstance(inputs.source, Vectors):
            for row in np.flatnonzero(rows < 0):
                if prepositions[row] in inputs.source:
                    vectors[row] = inputs.standardise(inputs.source[prepositions[row]])

        dim = vectors.shape[1]
        p = np.ones((len(rows), 1), np.float32)
        offsets = np.zeros((len(rows), self.object_width(n_bits)), np.float32)
        if self.name == "product":
            p = _with_one(vectors) @ self.basis
            for axis, common in enumerate(self.commonest):
                p[rows == common, axis + 1 :] = 0
        elif self.name == "identity":
            p = (rows[:, None] == np.arange(len(known))).astype(np.float32)
        else:
            first = dim if self.name == "concatenation" else 0
            offsets[:, first : first + dim] = vectors
        return extension.models.PrepositionTypes(types, p, offsets)


def _span(vectors: Floats) -> Floats:
    """Training never leaves the span of the prepositions, which are often fewer than the
    dimensions. An orthonormal basis of it changes neither norm, and makes the tensor smaller."""
    _, singular, axes = np.linalg.svd(_with_one(vectors), full_matrices=False)
    return np.asarray(axes[singular > 1e-6 * singular[0]].T)


def _contrasts(vectors: Floats, counts: NDArray[np.intp], dim: int) -> Floats:
    """The 1, and the `dim` axes along which the prepositions differ most, half whitened.

    Prepositions' vectors are much alike, so that one step size learns their differences slowly.
    """
    weights = np.sqrt(counts) / np.sqrt(counts).sum()
    mean = weights @ vectors
    centred = vectors - mean
    _, singular, axes = np.linalg.svd(np.sqrt(weights)[:, None] * centred, full_matrices=False)
    kept = min(dim, int(np.count_nonzero(singular > 1e-5 * np.abs(vectors).max())))
    axes = axes[:kept].T / np.sqrt(singular[:kept])
    length = np.sqrt(np.average(np.sum((centred @ axes) ** 2, axis=1), weights=counts))
    axes *= _PREPOSITION_LENGTH / (length or 1)
    return np.block([[axes, np.zeros((len(axes), 1))], [-mean @ axes, np.ones(1)]])


def _types(instances: Instances) -> tuple[list[str], Indices]:
    """The distinct prepositions, and which of them each instance has."""
    spelt = list(map(instances.words.__getitem__, instances.prepositions.tolist()))
    lower = {word: word.lower() for word in set(spelt)}
    numbers = {word: number for number, word in enumerate(sorted(set(lower.values())))}
    types = {word: numbers[folded] for word, folded in lower.items()}
    return list(numbers), extension.models.look_up(spelt, types)


def _with_one(vectors: Floats) -> Floats:
    return np.hstack([vectors, np.ones((len(vectors), 1), np.float32)])

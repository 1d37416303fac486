"""The papers' scoring functions on bare arrays, for training inside a parser of your own."""

from __future__ import annotations

import contextlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pparc.base import extension
from pparc.base.errors import InputError
from pparc.corpus.batch import offsets_of
from pparc.models.neural.weights import Weights
from pparc.models.segments import Floats
from pparc.rankers.papers.hpcd import (
    HC,
    HPC,
    HPCD,
    HPCDN,
    HPCL,
    HPCN,
    HPCT,
    initial_weights,
)
from pparc.rankers.papers.triples import FARTHEST

_COMPOSITIONS = {model.kind: model for model in (HC, HPC, HPCT, HPCL, HPCD, HPCN, HPCDN)}


class Gradients(NamedTuple):
    """Shaped like the parameters and the inputs. None marks an input that gets none."""

    parameters: dict[str, Floats]
    heads: Floats
    prepositions: Floats | None
    objects: Floats
    nexts: Floats | None


class Scorer:
    """One network, by the name of its model, with `parameters` that you update in place.

    Both methods take a batch of PPs:
        heads: A vector for each candidate, PP after PP.
        prepositions, objects: A vector for each PP.
        counts: How many candidates each PP has.
        positions: For each candidate, which of the `n_positions` matrices it takes.
        nexts: For hpcn and hpcdn, the vector of the word after each candidate.

    The tensor is fastest when prepositions repeat, and gives them no gradient.
    """

    def __init__(self, model: str, dim: int, *, n_positions: int = FARTHEST, seed: int = 0) -> None:
        if not all(isinstance(n, int | np.integer) and n >= 0 for n in (dim, n_positions, seed)):
            raise InputError("dim, n_positions and seed must be whole numbers, from 0 up")
        known = _COMPOSITIONS.get(str(model))
        sizes = {"dim": dim, "n_positions": n_positions, "n_relearned": 0}
        if model == "tensor":
            widths = dict.fromkeys(("head_width", "preposition_width", "object_width"), dim + 1)
            self._weights = Weights("Tensor", sizes | widths | {"rank": 0})
        elif known:
            sizes["n_positions"] = n_positions if known.architecture.by_distance else 1
            random = np.random.default_rng(seed)
            self._weights = initial_weights(known.architecture, random, n_bits=0, **sizes)
        else:
            raise InputError(f"there is no scorer {model!r}", "use tensor, hpcd or one of its kin")
        self.parameters = self._views()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"parameters": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copied view would no longer be a view, and updates would not reach the network."""
        self.__dict__.update(state)
        self.parameters = self._views()

    def _views(self) -> dict[str, Floats]:
        return {name: m for name, m in self._weights.matrices().items() if m.size}

    def scores(
        self,
        heads: ArrayLike,
        prepositions: ArrayLike,
        objects: ArrayLike,
        counts: ArrayLike,
        positions: ArrayLike | None = None,
        nexts: ArrayLike | None = None,
    ) -> Floats:
        """A score for each candidate."""
        data, _ = self._data([heads, prepositions, objects, nexts], counts, positions, None)
        scores: Floats = self._weights.network.scorer(self._weights.values).score(*data, 1)
        return scores

    def gradients(
        self,
        slopes: ArrayLike,
        heads: ArrayLike,
        prepositions: ArrayLike,
        objects: ArrayLike,
        counts: ArrayLike,
        positions: ArrayLike | None = None,
        nexts: ArrayLike | None = None,
    ) -> Gradients:
        """Those of a loss whose derivative by each score is in `slopes`."""
        data, ends = self._data([heads, prepositions, objects, nexts], counts, positions, slopes)
        # Each input gets a shift of its own, whose gradient is the input's.
        shifted = Weights(self._weights.name, self._weights.shape | {"n_relearned": int(ends[-1])})
        shifted.values[: len(self._weights.values)] = self._weights.values
        objective = shifted.network.objective(*data, "linear", 0.0)
        _, flat = objective.gradient(shifted.values, np.arange(len(objective), dtype=np.int32))
        found = shifted.holding(flat)
        of_heads, of_prepositions, of_objects, of_nexts = np.split(found["shifts"], ends[1:-1])
        return Gradients(
            {name: found[name] for name in self.parameters},
            of_heads,
            None if shifted.name == "Tensor" else of_prepositions,
            of_objects,
            None if nexts is None else of_nexts,
        )

    def _data(
        self,
        inputs: list[ArrayLike | None],
        counts: ArrayLike,
        positions: ArrayLike | None,
        slopes: ArrayLike | None,
    ) -> tuple[list[Any], Any]:
        shape = self._weights.shape
        dim = shape["dim"]
        blocks = [np.zeros((0, dim), np.float32) if x is None else _numbers(x, 2) for x in inputs]
        if any(block.shape[1] != dim for block in blocks):
            raise InputError(f"each input must be a matrix with {dim} columns")
        ends = offsets_of([len(block) for block in blocks])
        words = np.arange(ends[-1], dtype=np.int32)
        heads, prepositions, objects, nexts = np.split(words, ends[1:-1])
        if positions is None or shape["n_positions"] == 1:
            positions = np.zeros(len(heads), np.int32)
        data: list[Any] = [
            extension.models.PPBatch(
                table=np.vstack(blocks),
                rows=words,
                slots=words,
                prepositions=prepositions,
                objects=objects,
                offsets=offsets_of(_numbers(counts, 1).clip(-1, 2**30)),
                heads=heads,
                nexts=nexts if shape.get("next_word") else np.full_like(heads, -1),
                positions=_numbers(positions, 1).clip(-1, 2**30).astype(np.int32),
                preposition_bits=np.zeros((len(objects), 0), np.uint8),
                object_bits=np.zeros((len(objects), 0), np.uint8),
                head_bits=np.zeros((len(heads), 0), np.uint8),
                targets=_numbers(np.zeros(len(heads)) if slopes is None else slopes, 1),
            )
        ]
        if self._weights.name == "Tensor":
            distinct, types = np.unique(blocks[1], axis=0, return_inverse=True)
            p = np.hstack([distinct, np.ones((len(distinct), 1), np.float32)])
            data.append(extension.models.PrepositionTypes(types.ravel().astype(np.int32), p, 0 * p))
        return data, ends


def _numbers(values: ArrayLike, axes: int) -> Floats:
    with contextlib.suppress(ValueError, TypeError):
        if (array := np.asarray(values, np.float32)).ndim == axes:
            return array
    wanted = "a matrix with a row for each vector" if axes == 2 else "a list of numbers"
    raise InputError(f"cannot use this {type(values).__name__}", f"give {wanted}")

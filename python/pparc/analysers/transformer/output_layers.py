"""From the words' states to tags, arcs, relations and roles.

This is Dozat and Manning's (2017) biaffine parser, and one more layer. With x the layer-normed
state of each word, and each W an affine map:

    tags(i)        = W_tags x_i, and likewise fine tags and being a PP's preposition
    arc(i → j)     = W_biaffine relu(W_dependent x_i) · relu(W_head x_j) / √192 + distance[j − i]
    relation(i, j) = W_relations relu(W'_dependent x_i + W'_head x_j)
    supersense(PP) = W_supersenses relu(W_role_hidden [x_preposition; x_object; x_head])

A word's arc to itself stands for its being the root. The products are the core's, because those of
BLAS depend in their last bits on the number of rows.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from pparc.analysers.targets import Labels
from pparc.analysers.transformer.pretrained import Parameters
from pparc.base import extension
from pparc.base.modelfile import Arrays, Saveable
from pparc.corpus.batch import Indices
from pparc.models.segments import Floats

MAX_DISTANCE = 20
ARC_WIDTH = 192
RELATION_WIDTH = 128
ROLE_WIDTH = 256
ROLE_LAYERS = ("role_hidden", "supersenses")  # which a model that knows no roles lacks


class Outputs(NamedTuple):
    """For the words of some sentences, laid end to end."""

    tags: Floats
    fine_tags: Floats
    prepositions: Floats
    arcs: Floats  # for each sentence, n × n log-probabilities, indexed [dependent, head]
    as_dependent: Floats  # the two halves of the relation layer's input
    as_head: Floats
    states: Floats  # layer-normed


@dataclass(eq=False)
class OutputLayers(Saveable):
    kind = "output_layers"

    labels: Labels
    arrays: Arrays  # in float16

    @classmethod
    def of(cls, labels: Labels, parameters: Parameters) -> Self:
        return cls(labels, {name: value.astype(np.float16) for name, value in parameters.items()})

    def parameters(self) -> Parameters:
        return {name: value.astype(np.float32) for name, value in self.arrays.items()}

    @property
    def knows_roles(self) -> bool:
        return "supersenses.weight" in self.arrays

    def scaled(self, *, arcs: float = 1, prepositions: float = 1, supersenses: float = 1) -> Self:
        """With these logits multiplied, as temperature scaling does."""
        factors = {"biaffine": arcs, "distances": arcs, "prepositions": prepositions}
        factors["supersenses"] = supersenses
        parameters = self.parameters()
        for name, value in parameters.items():
            value *= factors.get(name.partition(".")[0], 1)
        return self.of(self.labels, parameters)

    def __call__(self, states: Floats, starts: Indices) -> Outputs:
        states = states - states.mean(axis=1, keepdims=True)
        states /= np.sqrt(np.square(states).mean(axis=1, keepdims=True) + 1e-5)
        states *= self._transposed["norm.weight"]
        states += self._transposed["norm.bias"]
        dependents = self._affine("biaffine", self._affine("arc_dependent", states).clip(min=0))
        return Outputs(
            self._affine("tags", states),
            self._affine("fine_tags", states),
            self._affine("prepositions", states)[:, 0],
            extension.models.biaffine_log_probabilities(
                dependents * ARC_WIDTH**-0.5,
                self._affine("arc_head", states).clip(min=0),
                starts,
                self._transposed["distances"],
            ),
            self._affine("relation_dependent", states),
            self._affine("relation_head", states),
            states,
        )

    def supersense_logits(self, states: Floats) -> Floats:
        """`states` has, for each PP, those of its preposition, its object and its head."""
        inputs = states.reshape(len(states), 3 * states.shape[2])
        return self._affine("supersenses", self._affine("role_hidden", inputs).clip(min=0))

    def supersenses(
        self, outputs: Outputs, prepositions: Indices, objects: Indices, heads: Indices
    ) -> Floats | None:
        """For each PP, the probability of each of `SUPERSENSES`."""
        if not self.knows_roles:
            return None
        words = np.column_stack([prepositions, objects, heads])
        return softmax_rows(self.supersense_logits(outputs.states[words]))

    def _affine(self, name: str, inputs: Floats) -> Floats:
        weight, bias = (self._transposed[f"{name}.{kind}"] for kind in ("weight", "bias"))
        return extension.models.affine(inputs, weight, bias)

    @cached_property
    def _transposed(self) -> Parameters:
        return {name: np.ascontiguousarray(value.T) for name, value in self.parameters().items()}


def softmax_rows(logits: Floats) -> Floats:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))

"""A trained analyser: a network's arrays, which the core's runtime runs in 8 bits."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from pparc.base import extension
from pparc.base.network_arrays import scaled_layer
from pparc.base.tensors import Arrays
from pparc.corpus.batch import Batch
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.corpus.tags import WORD_CLASSES
from pparc.models.calibration import fit_weights, temperatures
from pparc.models.decisions import Decisions, Request
from pparc.models.predictor import Predictor, complete_tags
from pparc.models.rows import RowRequest, Rows
from pparc.models.segments import Floats

if TYPE_CHECKING:
    from pparc._native.models import Columns, Runtime


@dataclass(eq=False, frozen=True, kw_only=True)
class Analyser(Predictor):
    """From bare words, one native call gives tags, a tree, PPs, roles, features and lemmas.

    It needs no `tagger`, and has one only if the user gave it one. Until it is calibrated, a
    candidate's probability is that of its arc.
    """

    network: Arrays
    calibration: NDArray[np.float64] = field(default_factory=lambda: np.array([1.0, 0.0]))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @property
    def arrays(self) -> Arrays:
        """All that the runtime reads."""
        return self.network

    @property
    def knows_heads(self) -> bool:
        return True

    @property
    def can_tag(self) -> bool:
        return True

    @property
    def knows_roles(self) -> bool:
        return bool(self.network["supersense_names"].size)

    def tag(self, sentences: Sentence | Iterable[Sentence], threads: int) -> Batch:
        batch = complete_tags(self.tagger, sentences, threads)
        if all(sentence.tags is not None for sentence in batch):
            return batch
        return self._decide(batch, Request(self.calibration, 1, threads=threads)).instances.batch

    def logits(self, instances: Instances, threads: int) -> Floats:
        self.metadata.check(instances, needs_tags=False)
        return self.scores(instances, threads)

    def scores(self, instances: Instances, threads: int) -> Floats:
        """As `logits`, with no check that the input is like the training data."""
        return self._runtime.logits(tuple(instances.batch), instances.arrays, threads)[0]

    def decide(self, sentences: Sentence | Iterable[Sentence], request: Request) -> Decisions:
        return self._decide(self._checked(sentences, request.threads), request)

    def rows(self, sentences: Sequence[Sentence], request: Request, wanted: RowRequest) -> Rows:
        batch = self._checked(sentences, request.threads)
        rows, columns = self._runtime.rows(tuple(batch), request, wanted)
        return Rows(*rows, None if columns is None else self._decisions(columns, request))

    def states(self, batch: Batch, threads: int) -> Floats:
        return self._runtime.states(tuple(batch), threads)

    def with_arrays(self, changed: Arrays) -> Self:
        return replace(self, network=self.network | changed)

    def calibrated(self, dev: Instances, threads: int) -> Self:
        """With the temperatures that suit `dev`: of arcs, of being a preposition, and of heads."""
        logits, prepositions = self._runtime.logits(tuple(dev.batch), dev.arrays, threads)
        on_arcs, on_prepositions = temperatures(logits, prepositions, dev, self.metadata.convention)
        logits[:, 0] *= on_arcs
        scaled = scaled_layer(self.network, "head_query", on_arcs)
        scaled |= scaled_layer(self.network, "prepositions", on_prepositions)
        return replace(self.with_arrays(scaled), calibration=fit_weights(logits, dev))

    def _checked(self, sentences: Sentence | Iterable[Sentence], threads: int) -> Batch:
        batch = complete_tags(self.tagger, sentences, threads)
        self.metadata.check(batch, needs_tags=False)
        return batch

    def _decide(self, batch: Batch, request: Request) -> Decisions:
        columns, states = self._runtime.decide(tuple(batch), request)
        decisions = self._decisions(columns, request)
        decisions.states = states if request.states else None
        return decisions

    def _decisions(self, columns: Columns, request: Request) -> Decisions:
        return Decisions.of(
            columns, request, self.metadata.convention, self.metadata.candidate_rule
        )

    @cached_property
    def _runtime(self) -> Runtime:
        return extension.models.Runtime(self.arrays, WORD_CLASSES, extension.kernels())

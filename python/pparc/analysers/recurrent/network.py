"""The context ranker's joint network, which the core's runtime runs in 8 bits."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pparc.analysers.network_arrays import matrix_in, strings_in
from pparc.base import extension
from pparc.base.modelfile import Arrays
from pparc.corpus.batch import Batch
from pparc.corpus.conventions import Convention
from pparc.corpus.instances import Instances
from pparc.corpus.tags import WORD_CLASSES
from pparc.models.calibration import temperatures
from pparc.models.decisions import Decisions, Request
from pparc.models.metadata import TrainingMetadata
from pparc.models.neural.inputs import Inputs
from pparc.models.segments import Floats
from pparc.rankers.scoring import Ranker, Supplies
from pparc.vectors.table import Vectors

if TYPE_CHECKING:
    from pparc._native.models import Runtime

_EVERYTHING = Supplies.TAGS | Supplies.PPS | Supplies.HEADS


@dataclass(eq=False)
class JointNetwork(Ranker):
    """From bare words, one pass gives tags, a tree, PPs and their roles.

    Only `network` is run. A refit starts from `prior`, the network before it saw any gold data,
    or, if that is empty, from `inputs` alone. Both are None once they are forgotten.
    """

    network: Arrays
    inputs: Inputs | None = None
    prior: Arrays | None = field(default_factory=dict)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_runtime"}

    @property
    def supplies(self) -> Supplies:
        return _EVERYTHING

    def logits(self, instances: Instances, threads: int) -> Floats:
        return self._runtime.logits(tuple(instances.batch), instances.arrays, threads)[0]

    def decide(self, batch: Batch, request: Request, metadata: TrainingMetadata) -> Decisions:
        # Rounded as in the file, so that the C library gives the same bits.
        rounded = request.calibration.astype(np.float32).astype(np.float64)
        columns = self._runtime.decide(tuple(batch), request._replace(calibration=rounded))
        return Decisions.of(columns, request, metadata.convention, metadata.candidate_rule)

    def calibrated(self, dev: Instances, convention: Convention, threads: int) -> Self:
        """With the temperatures that suit `dev`'s PPs, for all arcs and for being a preposition."""
        logits = self._runtime.logits(tuple(dev.batch), dev.arrays, threads)
        arcs, prepositions = temperatures(*logits, dev, convention)
        scaled = {
            f"{layer}.{part}": self.network[f"{layer}.{part}"] * np.float32(factor)
            for layer, factor in (("head_query", arcs), ("prepositions", prepositions))
            for part in ("scales", "bias")
        }
        return replace(self, network=self.network | scaled)

    def lexicon(self) -> Vectors:
        """What the network has learnt of each word by itself."""
        return Vectors(strings_in(self.network, "keys")[1:], matrix_in(self.network, "lexicon")[1:])

    @cached_property
    def _runtime(self) -> Runtime:
        return extension.models.Runtime(self.network, WORD_CLASSES, extension.kernels())

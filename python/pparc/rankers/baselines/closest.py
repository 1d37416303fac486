"""The baseline that always takes the nearest candidate."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.conventions import Convention
from pparc.corpus.instances import Instances
from pparc.models.segments import Floats
from pparc.models.training.supervision import TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.rankers.model import RankerModel
from pparc.rankers.scoring import Ranker


@dataclass(eq=False)
class Nearness(Ranker):
    convention: Convention

    def logits(self, instances: Instances, threads: int) -> Floats:
        places = nearness(instances, self.convention)
        return np.column_stack([places == 1, -np.log(places)]).astype(np.float32)


@dataclass(eq=False, repr=False)
class Closest(RankerModel):
    """The nearest candidate before a preposition, or after a postposition.

    It learns only how often that is right, for its probabilities.
    """

    kind = "closest"
    ranker_class = Nearness

    def _fit(self, data: TrainingSet, trainer: Trainer) -> Nearness:
        return Nearness(data.metadata.convention)


def nearness(instances: Instances, convention: Convention) -> NDArray[np.int32]:
    """Each candidate's place from 1, counting outwards on the usual side and then on the other."""
    ranks = instances.ranks if convention.side == "post" else -instances.ranks
    on_usual_side = np.bincount(instances.instance_of[ranks > 0], minlength=len(instances))
    return np.where(ranks > 0, ranks, on_usual_side[instances.instance_of] - ranks).astype(np.int32)

"""What the rankers that learn by gradient from word vectors or token states have in common."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from pparc.base.modelfile import State
from pparc.models.neural.inputs import Inputs, VectorSource
from pparc.models.neural.settings import Phase, VectorSettings
from pparc.models.neural.weights import Weights
from pparc.models.training.supervision import Supervision, TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.rankers.model import RankerModel
from pparc.rankers.scoring import Ranker
from pparc.vectors.table import Vectors


@dataclass(eq=False, kw_only=True)
class VectorRanker(Ranker):
    inputs: Inputs
    members: Sequence[Weights] = ()  # networks whose answers are averaged
    prior: Sequence[Weights] | None = ()  # the members before any gold data; None if forgotten

    @property
    def can_refit(self) -> bool:
        return self.prior is not None


@dataclass(eq=False, repr=False)
class VectorModel(VectorSettings, RankerModel):
    """A ranker with the settings of `VectorSettings`."""

    def relearned_vectors(self) -> Vectors:
        """The word vectors as training left them."""
        ranker: VectorRanker = self.ranker
        return ranker.inputs.shifted(np.mean([m["shifts"] for m in ranker.members], axis=0))

    def forget_prior(self) -> Self:
        """Drop the weights that the network had before it saw any gold data.

        This halves a taught network's file, but the model can then no longer be refitted for
        out-of-fold predictions.
        """
        self.predictor = replace(self.pipeline, ranker=replace(self.ranker, prior=None))
        return self

    def describe(self) -> dict[str, Any]:
        inputs = self.ranker.inputs
        return super().describe() | {
            "vectors": repr(inputs.source),
            "dim": inputs.dim,
            "enrichment": list(inputs.enrichment.parts),
            "parameters": sum(len(member.values) for member in self.ranker.members),
        }

    def _untrained(self, data: TrainingSet, source: VectorSource) -> VectorRanker:
        """A ranker that has no networks yet, but has the inputs that decide their shape."""
        raise NotImplementedError

    def _train(
        self, ranker: Any, targets: Supervision, data: TrainingSet, trainer: Trainer, phase: Phase
    ) -> VectorRanker:
        """A copy with trained networks. Training starts from the ranker's own, if it has any."""
        raise NotImplementedError

    def _fit(self, data: TrainingSet, trainer: Trainer) -> Ranker:
        gold, taught = Supervision.from_gold(data.train), data.taught
        if taught is None:
            ranker = self._untrained(data, self._source(data.train))
            return self._train(ranker, gold, data, trainer, Phase.GOLD)
        both = replace(Supervision.concatenate([gold, taught]), n_gold=len(data.train.sentences))
        ranker = self._untrained(data._replace(train=both.instances), self._source(both.instances))
        ranker = self._train(ranker, taught, data, trainer, Phase.TAUGHT)
        ranker = replace(ranker, prior=ranker.members)
        return self._train(ranker, both, data, trainer, Phase.AFTER_TEACHING)

    def _refit(self, data: TrainingSet, trainer: Trainer) -> Ranker:
        ranker = replace(self.ranker, members=self.ranker.prior or ())
        phase = Phase.AFTER_TEACHING if ranker.prior else Phase.GOLD
        return self._train(ranker, Supervision.from_gold(data.train), data, trainer, phase)

    def _fine_tune(self, data: TrainingSet, trainer: Trainer, epochs: int | None) -> Ranker:
        gentle = self.clone(epochs=epochs, learning_rate=None, batch_size=None)
        targets = Supervision.from_gold(data.train, complete=False)
        return gentle._train(self.ranker, targets, data, trainer, Phase.CORRECTIONS)

    def _settings(self) -> State:
        inputs = self.ranker.inputs
        enrich = inputs.enrichment if self.enrich else False
        return super()._settings() | {"vectors": inputs.source, "enrich": enrich}

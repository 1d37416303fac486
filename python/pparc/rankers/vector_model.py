"""What the models that learn by gradient from word vectors or token states have in common."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from pparc.base.errors import InputError
from pparc.base.modelfile import State
from pparc.base.progress import note
from pparc.corpus.instances import Instances
from pparc.models.model import Model
from pparc.models.neural.inputs import Enrich, Inputs, VectorSource
from pparc.models.neural.weights import Weights
from pparc.models.training.supervision import Supervision, TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.rankers.scoring import Ranker
from pparc.vectors.table import Vectors
from pparc.vectors.training.counting import count_vectors

T = TypeVar("T")


class Phase(enum.Enum):
    """What a training loop learns from. Each has its own default rate and length."""

    GOLD = "training"
    TAUGHT = "learning from the teacher"
    AFTER_TEACHING = "training after the teacher"
    CORRECTIONS = "learning corrections"
    REPLAY = "learning corrections, with replay"


@dataclass(eq=False, kw_only=True)
class VectorRanker(Ranker):
    inputs: Inputs
    members: Sequence[Weights] = ()  # networks whose answers are averaged
    prior: Sequence[Weights] | None = ()  # the members before any gold data; None if forgotten


@dataclass(eq=False, repr=False)
class VectorModel(Model):
    """Settings, beside those of `Model`. Where one is None, the model chooses to suit the data.

    vectors: `Vectors`, an `Encoder` or `TokenStates`. Without, vectors are trained on the data.
    enrich: True, names of parts, or an `Enrichment`: bits to append to each vector.
    relearn: Let training move the word vectors.
    dim: Reduce the vectors to this many principal components.
    vocabulary: How many of the commonest words' vectors to keep, beside the training words'.
    """

    can_be_taught = True

    vectors: VectorSource | None = None
    _: KW_ONLY
    enrich: Enrich = False
    relearn: bool = False
    dim: int | None = None
    vocabulary: int = 100_000
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    dropout: float | None = None

    def relearned_vectors(self) -> Vectors:
        """The word vectors as training left them."""
        ranker: VectorRanker = self.ranker
        return ranker.inputs.shifted(np.mean([m["shifts"] for m in ranker.members], axis=0))

    def forget_prior(self) -> Self:
        """Drop what the model knew from teaching alone. It halves a taught network's file, but
        the model can then no longer be refitted for out-of-fold predictions."""
        self.pipeline = replace(self.pipeline, ranker=replace(self.ranker, prior=None))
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
        """A ranker with no members yet, but with all that gives them their shape."""
        raise NotImplementedError

    def _train(
        self, ranker: Any, targets: Supervision, data: TrainingSet, trainer: Trainer, phase: Phase
    ) -> VectorRanker:
        """The ranker with new members, trained from its own if it has any."""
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

    def _can_refit(self) -> bool:
        return self.ranker.prior is not None

    def _fine_tune(self, data: TrainingSet, trainer: Trainer, epochs: int | None) -> Ranker:
        gentle = self.clone(epochs=epochs, learning_rate=None, batch_size=None)
        targets = Supervision.from_gold(data.train, complete=False)
        return gentle._train(self.ranker, targets, data, trainer, Phase.CORRECTIONS)

    def _source(self, train: Instances) -> VectorSource:
        if isinstance(self.vectors, VectorSource):
            return self.vectors
        if self.vectors is not None:
            raise InputError(f"{self.vectors!r} is no set of vectors", "use pparc.load_vectors")
        note(
            "no vectors given, so training them on the data; vectors from a large corpus do better"
        )
        return count_vectors(train, self.dim, seed=self.seed)

    def _fit_inputs(
        self, train: Instances, source: VectorSource, length: float | None, dim: int | None
    ) -> Inputs:
        return Inputs.fit(
            source,
            train,
            length=length,
            dim=dim,
            relearn=self.relearn,
            enrich=self.enrich,
            vocabulary=self.vocabulary,
        )

    def _settings(self) -> State:
        inputs = self.ranker.inputs
        enrich = inputs.enrichment if self.enrich else False
        return super()._settings() | {"vectors": inputs.source, "enrich": enrich}


def given(setting: T | None, default: T) -> T:
    return default if setting is None else setting

"""The base of the models that rank candidates: how a pipeline is built around a ranker."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, ClassVar, cast

import numpy as np

from pparc.base.errors import InputError
from pparc.base.schema import State, construct
from pparc.corpus.instances import Instances
from pparc.models.calibration import fit_weights
from pparc.models.corrections import are_single_pps
from pparc.models.model import Model
from pparc.models.training.distillation import tagger_data
from pparc.models.training.supervision import TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.rankers.context.object_network import ObjectNetwork
from pparc.rankers.pipeline import Pipeline
from pparc.rankers.scoring import Ranker, SentenceRanker
from pparc.text.tagging.tagger import Tagger


@dataclass(eq=False, repr=False)
class RankerModel(Model):
    """A model whose training gives a `Pipeline`.

    A subclass adds settings as dataclass fields, and has a `_fit` that returns its `ranker_class`.
    It inherits the tagger, the finder of PPs, calibration, corrections, folds and saving.
    """

    ranker_class: ClassVar[type[Ranker]]

    @property
    def pipeline(self) -> Pipeline:
        return cast(Pipeline, self.predictor)

    @property
    def ranker(self) -> Any:
        """The trained instance of `ranker_class`."""
        return self.pipeline.ranker

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"family": "ranker"}

    def _fit(self, data: TrainingSet, trainer: Trainer) -> Ranker:
        """A new ranker. Like the next two methods, it leaves the model as it is."""
        raise NotImplementedError

    def _refit(self, data: TrainingSet, trainer: Trainer) -> Ranker:
        """A ranker like `self.ranker` that has learnt from one part of its training data."""
        return self._fit(data, trainer)

    def _fine_tune(self, data: TrainingSet, trainer: Trainer, epochs: int | None) -> Ranker:
        """`self.ranker`, after more training on trees or word tuples."""
        raise InputError(f"{self.kind} cannot go on training", "train it anew on all the data")

    def _fit_predictor(self, data: TrainingSet, trainer: Trainer) -> Pipeline:
        ranker = self._fit(data, trainer)
        dev = data.dev or replace(data.train[:1], labels=np.array([-1]))
        return Pipeline(
            metadata=data.metadata,
            ranker=ranker,
            calibration=fit_weights(ranker.logits(dev, trainer.threads), dev),
            object_network=_fit_object_network(ranker, data.train, trainer),
            tagger=self._fit_tagger(data),
        )

    def _refit_predictor(self, data: TrainingSet, trainer: Trainer) -> Pipeline:
        ranker = self._refit(data, trainer)
        return replace(
            self.pipeline,
            metadata=data.metadata,
            ranker=ranker,
            object_network=_fit_object_network(ranker, data.train, trainer),
            corrections=None,
        )

    def _fine_tune_predictor(
        self, data: TrainingSet, trainer: Trainer, epochs: int | None
    ) -> Pipeline:
        """Single PPs in sentences are remembered. Trees and word tuples train the ranker."""
        if are_single_pps(data.train):
            corrected = self.pipeline.with_corrections(data.train, trainer.threads)
            return replace(corrected, metadata=data.metadata)
        ranker = self._fine_tune(data, trainer, epochs)
        return replace(self.pipeline, metadata=data.metadata, ranker=ranker)

    def _fit_tagger(self, data: TrainingSet) -> Tagger | None:
        if self.tagger is not True or not data.train.has_sentences:
            return None
        gold, taught = data.train.batch, data.taught
        tagged = tagger_data(gold, taught.instances.batch) if taught else gold
        tagger = Tagger(seed=self.seed, threads=self.threads)
        return tagger.fit(tagged, data.dev.sentences if data.dev else None)

    @classmethod
    def _restore_predictor(cls, state: State) -> Pipeline:
        ranker = construct(cls.ranker_class, state["ranker"])
        return cast(Pipeline, construct(Pipeline, state | {"ranker": ranker}))


def _fit_object_network(ranker: Ranker, train: Instances, trainer: Trainer) -> ObjectNetwork | None:
    is_needed = train.has_sentences and not isinstance(ranker, SentenceRanker)
    return ObjectNetwork.fit(train, trainer) if is_needed else None

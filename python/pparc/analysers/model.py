"""The base of the models whose training gives an analyser."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, ClassVar, cast

import numpy as np

from pparc.analysers.analyser import Analyser
from pparc.analysers.corrections import with_corrections
from pparc.analysers.labels import Labels
from pparc.analysers.usage import usage_arrays
from pparc.base.schema import State, construct
from pparc.base.tensors import Arrays
from pparc.corpus.sentence import Sentence
from pparc.models.corrections import are_single_pps
from pparc.models.model import Model
from pparc.models.training.supervision import TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.text.lemmas import learn_lemmas

_PREFIXES_KEPT_IN_FURTHER_TRAINING = ("corrections", "lemma_", "lower_case")


@dataclass(eq=False, repr=False)
class AnalyserModel(Model):
    """A subclass trains a network with one kind of encoder, and names its `analyser_class`."""

    analyser_class: ClassVar[type[Analyser]]

    @property
    def analyser(self) -> Any:
        """The trained instance of `analyser_class`."""
        return self.predictor

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"family": "analyser"}

    def _train_further(self, data: TrainingSet, trainer: Trainer, epochs: int | None) -> Analyser:
        """`self.analyser`, after more training on sentences with trees."""
        raise NotImplementedError

    def _fine_tune_predictor(
        self, data: TrainingSet, trainer: Trainer, epochs: int | None
    ) -> Analyser:
        """Trees train the whole network. Single PPs are remembered, and change no weight."""
        if not are_single_pps(data.train):
            return self._train_further(data, trainer, epochs)
        corrected: Analyser = with_corrections(self.analyser, data.train, trainer.threads)
        return replace(corrected, metadata=data.metadata)

    @classmethod
    def _restore_predictor(cls, state: State) -> Analyser:
        return cast(Analyser, construct(cls.analyser_class, state))


def labels_of(data: TrainingSet, *, knows_roles: bool) -> Labels:
    """The labels of the gold data. If it has no features, the teacher's are used."""
    labels = Labels.of(data.train.sentences, knows_roles=knows_roles)
    if labels.tags and not labels.features:
        return labels._replace(features=Labels.of(_with_column(data, "morphology")).features)
    return labels


def counted_arrays(labels: Labels, data: TrainingSet, earlier: Arrays) -> Arrays:
    """The arrays of a network that come from counting, and not from gradients.

    `earlier` is the network from which training went on, or else empty.
    """
    languages, sentences = data.metadata.languages, data.train.sentences
    featured = _with_column(data, "morphology")
    kept = {
        k: array for k, array in earlier.items() if k.startswith(_PREFIXES_KEPT_IN_FURTHER_TRAINING)
    }
    return {
        **kept,
        **labels.arrays(),
        **usage_arrays(labels, languages, [*sentences, *featured], earlier),
        **learn_lemmas(_with_column(data, "lemmas"), languages, earlier),
        "convention": np.array(data.metadata.convention.flags, np.int32),
    }


def _with_column(data: TrainingSet, column: str) -> list[Sentence]:
    """The gold sentences that have the column; or, if none has, the taught ones that do."""
    sources = data.train.sentences, data.taught.instances.sentences if data.taught else []
    having = ([s for s in sentences if getattr(s, column)] for sentences in sources)
    return next(filter(None, having), [])

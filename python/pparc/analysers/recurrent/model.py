"""The recurrent analyser, and the schedule by which it is trained."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from pparc.analysers.analyser import Analyser
from pparc.analysers.labels import Labels
from pparc.analysers.model import AnalyserModel, counted_arrays, labels_of
from pparc.analysers.recurrent.training import LEXICON, TABLES, TrainableNetwork
from pparc.base.errors import InputError
from pparc.base.modelfile import State
from pparc.base.network_arrays import matrix_in, strings_in
from pparc.base.tensors import Arrays
from pparc.models.calibration import uncalibrated_accuracy
from pparc.models.neural.inputs import Inputs
from pparc.models.neural.settings import ContextSettings, Phase, epoch_drawer, given
from pparc.models.segments import Floats
from pparc.models.training.supervision import Supervision, TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.vectors.table import Vectors

_EMBEDDING_RATE = 3  # times that of the layers, since each row is seldom updated


@dataclass(eq=False, frozen=True, kw_only=True)
class RecurrentAnalyser(Analyser):
    """Only `network` is run. A refit starts from `prior`, the network before it saw any gold data,
    or, if that is empty, from `inputs` alone. Both are None once they are forgotten.
    """

    inputs: Inputs | None = None
    prior: Arrays | None = field(default_factory=dict)

    @property
    def can_refit(self) -> bool:
        return self.prior is not None

    def word_vectors(self, words: Sequence[str] | None) -> Vectors:
        keys, rows = strings_in(self.network, "keys"), matrix_in(self.network, "lexicon")
        lexicon = Vectors(keys[1:], rows[1:])
        return lexicon if words is None else lexicon.subset(words)


@dataclass(eq=False, repr=False)
class RecurrentModel(ContextSettings, AnalyserModel):
    """A BiLSTM in 8 bits, under the output layers that every analyser has."""

    analyser_class = RecurrentAnalyser

    def forget_prior(self) -> Self:
        self.predictor = replace(self.analyser, inputs=None, prior=None)
        return self

    def relearned_vectors(self) -> Vectors:
        raise InputError("this model has not relearned its vectors", "train it with relearn")

    def describe(self) -> dict[str, Any]:
        network = self.analyser.network
        return super().describe() | {
            "words": len(network["lexicon"]) - 1,
            "units": network["lstm0_forwards"].shape[1],
            "parameters": sum(array.size for array in network.values() if array.dtype == np.int8),
        }

    def _fit_predictor(self, data: TrainingSet, trainer: Trainer) -> RecurrentAnalyser:
        targets = _gold_then_taught(data)
        inputs = self._inputs(targets.instances, self._source(targets.instances))
        return self._fit_new(inputs, targets, data, trainer)

    def _refit_predictor(self, data: TrainingSet, trainer: Trainer) -> RecurrentAnalyser:
        old: RecurrentAnalyser = self.analyser
        gold = Supervision.from_gold(data.train, complete=False)
        if old.prior:
            start = TrainableNetwork.of(old.prior, counted=self._counted(data, old.prior))
            network = self._train(start, gold, data, trainer, Phase.AFTER_TEACHING)
        else:
            assert old.inputs
            network = self._fit_new(old.inputs, gold, data, trainer).network
        return replace(old, metadata=data.metadata, network=network)

    def _train_further(
        self, data: TrainingSet, trainer: Trainer, epochs: int | None
    ) -> RecurrentAnalyser:
        old: RecurrentAnalyser = self.analyser
        start = TrainableNetwork.of(old.network, counted=self._counted(data, old.network))
        if data.taught is None:
            gentle = self.clone(epochs=epochs, learning_rate=None, batch_size=None)
            network = gentle._train(
                start, _gold_then_taught(data), data, trainer, Phase.CORRECTIONS
            )
            return replace(old, metadata=data.metadata, network=network)
        self._train(start, data.taught, data, trainer, Phase.TAUGHT)
        taught_values = start.weights.values
        model = self.clone(epochs=epochs)
        model._train(start, _gold_then_taught(data), data, trainer, Phase.AFTER_TEACHING)
        # The network may have seen this gold data before. The mean of its weights from before and
        # after is less sure of itself than the later ones alone (Wortsman et al., 2022).
        network = start.arrays((taught_values + start.weights.values) * np.float32(0.5))
        return replace(old, metadata=data.metadata, network=network, inputs=None, prior=None)

    def _fit_new(
        self, inputs: Inputs, targets: Supervision, data: TrainingSet, trainer: Trainer
    ) -> RecurrentAnalyser:
        sizes = {"units": given(self.units, 96), "layers": given(self.layers, 2)}
        sizes["hidden"] = -(-self.hidden // 16) * 16
        labels = labels_of(data, knows_roles=bool(targets.supersenses.weights.any()))
        counted = counted_arrays(labels, data, {})
        start = TrainableNetwork.new(targets, counted, inputs, sizes, trainer.random())
        prior = self._train(start, data.taught, data, trainer, Phase.TAUGHT) if data.taught else {}
        phase = Phase.AFTER_TEACHING if prior else Phase.GOLD
        network = self._train(start, targets, data, trainer, phase)
        new = RecurrentAnalyser(metadata=data.metadata, network=network, inputs=inputs, prior=prior)
        return new.calibrated(data.dev, trainer.threads) if data.dev else new

    @staticmethod
    def _counted(data: TrainingSet, network: Arrays) -> Arrays:
        """A trained network keeps its labels. If it has no features, it gains those of the data."""
        labels = Labels.in_network(network)
        if labels.tags and not labels.features:
            labels = labels._replace(features=labels_of(data, knows_roles=False).features)
        return counted_arrays(labels, data, network)

    def _train(
        self,
        network: TrainableNetwork,
        targets: Supervision,
        data: TrainingSet,
        trainer: Trainer,
        phase: Phase,
    ) -> Arrays:
        """Moves the network's weights, and gives it in 8 bits."""

        def dev_accuracy(values: Floats) -> float:
            assert data.dev
            analyser = RecurrentAnalyser(metadata=data.metadata, network=network.arrays(values))
            return uncalibrated_accuracy(analyser.scores(data.dev, trainer.threads), data.dev)

        objective = network.objective(
            targets,
            data.metadata.convention,
            dropout=self._dropout(phase),
            tag_dropout=0.5 if phase is Phase.GOLD else 0.85,
            recase=trainer.random(),
        )
        rates = dict.fromkeys(("forms", *TABLES), _EMBEDDING_RATE)
        rates |= dict.fromkeys(LEXICON if "lexicon" in network.fixed else (), 0)
        values, _ = trainer.run(
            network.weights.network,
            objective,
            network.weights.values,
            replace(self._config(phase, targets), block_rates=rates),
            assess=dev_accuracy if data.dev else None,
            draw=epoch_drawer(targets),
            title=phase.value,
        )
        network.weights = network.weights.holding(values)
        return network.arrays(values)

    def _settings(self) -> State:
        inputs = self.analyser.inputs
        return super()._settings() | {"vectors": inputs and inputs.source}


def _gold_then_taught(data: TrainingSet) -> Supervision:
    gold = Supervision.from_gold(data.train, complete=False)
    if data.taught is None:
        return gold
    return replace(Supervision.concatenate([gold, data.taught]), n_gold=len(data.train.sentences))

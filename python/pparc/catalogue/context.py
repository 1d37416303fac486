"""The context ranker: its settings, which of its two networks suits them, and their training."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from pparc.analysers.recurrent.network import JointNetwork
from pparc.analysers.recurrent.training import LEXICON, TABLES, TrainableNetwork
from pparc.analysers.targets import Labels
from pparc.base.errors import InputError
from pparc.base.modelfile import Arrays, State
from pparc.corpus.batch import Indices
from pparc.corpus.instances import Instances
from pparc.models.calibration import uncalibrated_accuracy
from pparc.models.neural.inputs import Inputs, VectorSource
from pparc.models.segments import Floats
from pparc.models.training.config import TrainingConfig
from pparc.models.training.replay import with_replay
from pparc.models.training.supervision import Supervision, TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.rankers.context.bilstm import Featuriser
from pparc.rankers.context.prepositions import preposition_forms
from pparc.rankers.context.tagged import TaggedNetwork
from pparc.rankers.context.vocabulary import Vocabulary
from pparc.rankers.scoring import Ranker
from pparc.rankers.vector_model import Phase, VectorModel, given
from pparc.vectors.table import Vectors

_MOST_RELATIONS = 64
_LEAST_STEPS = 3_000  # a small treebank gets more epochs, up to `_MOST_EPOCHS`
_MOST_EPOCHS = 50
_LEAST_REPLAYED = 48  # sentences an epoch, beside the corrected ones
_EMBEDDING_RATE = 3  # times that of the layers, since each row is seldom updated


@dataclass(eq=False, repr=False)
class ContextRanker(VectorModel):
    """A BiLSTM reads a sentence, or as much of one as an instance holds, and attaches its PPs.

    From a treebank it learns a joint network, which gives tags, a tree, PPs and their roles from
    bare words, and runs in 8 bits. Tags that a sentence does have are read too. Over the words'
    states s stands the biaffine parser of Dozat and Manning (2017):

        P(word j is the head of word i) = softmax(query(sᵢ) · key(sⱼ) + distance term)

    With u units, a word costs about 24u² multiplications a layer, and a sentence of n words
    another n² · `hidden`. The model is in neither paper.

    Other data, token states, the papers' candidates, `enrich`, `relearn` or several `members` give
    a network in floats that needs tags, and ranks each PP's candidates with a layer of its own.

    Settings, beside those of `VectorModel`:
        units, layers: Of the BiLSTM, in each direction. Units are a multiple of 16.
        hidden: The width of a word's input and of the layers that score.
        weight_decay: AdamW's.
        members: How many networks to train and average.
        taught_epochs: Passes over a teacher's decisions, before the `epochs` on gold data.
    """

    kind = "context"
    can_learn_heads = True
    pp_threshold = 0.5

    _: KW_ONLY
    units: int | None = None
    layers: int | None = None
    hidden: int = 96
    weight_decay: float = 0.05
    members: int = 1
    taught_epochs: int = 4

    def forget_prior(self) -> Self:
        if isinstance(self.ranker, JointNetwork):
            self.pipeline = replace(self.pipeline, ranker=replace(self.ranker, inputs=None))
        return super().forget_prior()

    def describe(self) -> dict[str, Any]:
        if not isinstance(self.ranker, JointNetwork):
            return super().describe()
        network = self.ranker.network
        return super(VectorModel, self).describe() | {
            "words": len(network["lexicon"]) - 1,
            "units": network["lstm0_forwards"].shape[1],
            "parameters": sum(array.size for array in network.values() if array.dtype == np.int8),
        }

    def _fit(self, data: TrainingSet, trainer: Trainer) -> Ranker:
        is_plain = not (self.enrich or self.relearn) and self.members == 1
        has_trees = data.metadata.whole and any(s.heads for s in data.train.sentences)
        reads_words = self.vectors is None or isinstance(self.vectors, Vectors)
        if not (is_plain and has_trees and reads_words and data.metadata.candidate_rule == "wide"):
            return super()._fit(data, trainer)
        everything = _gold_then_taught(data)
        source = self._source(everything.instances)
        inputs = self._inputs(everything.instances, source)
        return self._fit_joint(inputs, everything, data, trainer)

    def _refit(self, data: TrainingSet, trainer: Trainer) -> Ranker:
        old = self.ranker
        if not isinstance(old, JointNetwork):
            return super()._refit(data, trainer)
        gold = Supervision.from_gold(data.train, complete=False)
        if not old.prior:
            assert old.inputs
            return self._fit_joint(old.inputs, gold, data, trainer)
        start = TrainableNetwork.of(old.prior, data.metadata.convention)
        network = self._train_joint(start, gold, data, trainer, Phase.AFTER_TEACHING)
        return replace(old, network=network)

    def _fine_tune(self, data: TrainingSet, trainer: Trainer, epochs: int | None) -> Ranker:
        train, old = data.train, self.ranker
        gentle = self.clone(epochs=epochs, learning_rate=None, batch_size=None)
        if not (self.metadata.whole and train.whole) or any(s.heads for s in train.sentences):
            phase, targets = Phase.CORRECTIONS, Supervision.from_gold(train, complete=False)
        else:
            phase, targets = Phase.REPLAY, with_replay(self, data, trainer.random())
            gentle.set_params(dropout=0.0, weight_decay=0.0)
        if not isinstance(old, JointNetwork):
            return gentle._train(old, targets, data, trainer, phase)
        start = TrainableNetwork.of(old.network, data.metadata.convention)
        return replace(old, network=gentle._train_joint(start, targets, data, trainer, phase))

    def _fit_joint(
        self, inputs: Inputs, targets: Supervision, data: TrainingSet, trainer: Trainer
    ) -> JointNetwork:
        sizes = {"units": given(self.units, 96), "layers": given(self.layers, 2)}
        sizes["hidden"] = -(-self.hidden // 16) * 16
        labels, convention = Labels.of(data.train.sentences), data.metadata.convention
        start = TrainableNetwork.new(targets, labels, convention, inputs, sizes, trainer.random())
        prior = data.taught and self._train_joint(start, data.taught, data, trainer, Phase.TAUGHT)
        phase = Phase.AFTER_TEACHING if prior else Phase.GOLD
        network = self._train_joint(start, targets, data, trainer, phase)
        ranker = JointNetwork(network, inputs, prior or {})
        return ranker.calibrated(data.dev, convention, trainer.threads) if data.dev else ranker

    def _train_joint(
        self,
        network: TrainableNetwork,
        targets: Supervision,
        data: TrainingSet,
        trainer: Trainer,
        phase: Phase,
    ) -> Arrays:
        """Moves the network's weights, and gives it in 8 bits."""
        objective = network.objective(
            targets,
            dropout=self._dropout(phase),
            tag_dropout=0.5 if phase is Phase.GOLD else 0.85,
            recase=None if phase is Phase.REPLAY else trainer.random(),
        )
        rates = dict.fromkeys(("forms", *TABLES), _EMBEDDING_RATE)
        rates |= dict.fromkeys(LEXICON if network.start else (), 0)
        values, _ = trainer.run(
            network.weights.network,
            objective,
            network.weights.values,
            replace(self._config(phase, targets), block_rates=rates),
            assess=_assessor(lambda values: JointNetwork(network.arrays(values)), data, trainer),
            draw=_draw(targets, phase),
            title=phase.value,
        )
        network.weights = network.weights.holding(values)
        return network.arrays(values)

    def _untrained(self, data: TrainingSet, source: VectorSource) -> TaggedNetwork:
        if self.members < 1:
            raise InputError("a model needs at least one member")
        train, inputs = data.train, self._inputs(data.train, source)
        relations = Counter(r for sentence in train.sentences for r in sentence.relations or ())
        commonest = [relation for relation, _ in relations.most_common(_MOST_RELATIONS)]
        forms = preposition_forms(train) if data.metadata.whole else None
        return TaggedNetwork(
            inputs=inputs,
            featuriser=Featuriser(Vocabulary.fit(train), inputs, commonest, forms),
            knows_heads=any(sentence.heads for sentence in train.sentences),
            whole=data.metadata.whole,
            convention=data.metadata.convention,
        )

    def _train(
        self,
        ranker: TaggedNetwork,
        targets: Supervision,
        data: TrainingSet,
        trainer: Trainer,
        phase: Phase,
    ) -> TaggedNetwork:
        ranker = replace(ranker, convention=data.metadata.convention)
        featuriser, whole = ranker.featuriser, ranker.whole
        if featuriser.other_prepositions is not None:
            targets = targets.with_every_pp()
        start = ranker.members or [
            featuriser.initial_weights(
                trainer.random(),
                projection=self.hidden,
                units=given(self.units, 96 if whole else 32),
                layers=given(self.layers, 2 if whole else 1),
                hidden=self.hidden,
            )
            for _ in range(self.members)
        ]
        dropout, members = self._dropout(phase), []
        objective = featuriser.objective(start[0], targets, dropout=dropout, input_dropout=dropout)
        assess = _assessor(lambda x: replace(ranker, members=[start[0].holding(x)]), data, trainer)
        for member in start:
            values, _ = trainer.run(
                member.network,
                objective,
                member.values,
                self._config(phase, targets, whole),
                assess=assess,
                draw=_draw(targets, phase),
                title=phase.value,
            )
            members.append(member.holding(values))
        return replace(ranker, members=members)

    def _inputs(self, train: Instances, source: VectorSource) -> Inputs:
        dim = min(source.dim, self.dim or source.dim)
        return self._fit_inputs(train, source, np.sqrt(dim), self.dim)

    def _dropout(self, phase: Phase) -> float:
        return given(self.dropout, 0.25) / (2.5 if phase is Phase.TAUGHT else 1)

    def _config(self, phase: Phase, targets: Supervision, whole: bool = True) -> TrainingConfig:
        batch_size = given(self.batch_size, 24 if whole else 64)
        n_sentences = targets.n_gold or len(targets.instances.sentences)
        enough = min(_LEAST_STEPS * batch_size // n_sentences, _MOST_EPOCHS)
        rate, epochs = {
            Phase.GOLD: (0.004, max(14, enough)) if whole else (0.002, max(6, enough)),
            Phase.TAUGHT: (0.003, self.taught_epochs),
            Phase.AFTER_TEACHING: (0.002, 10),
            Phase.CORRECTIONS: (0.0002, 10),
            Phase.REPLAY: (0.0007, 24),
        }[phase]
        if phase is Phase.TAUGHT:
            return TrainingConfig("adamw", rate, epochs, 2 * batch_size, l2=0.02)
        rate, epochs = given(self.learning_rate, rate), given(self.epochs, epochs)
        return TrainingConfig("adamw", rate, epochs, batch_size, l2=self.weight_decay)

    def _settings(self) -> State:
        if isinstance(self.ranker, JointNetwork) and self.ranker.inputs is None:
            return super(VectorModel, self)._settings() | {"vectors": None}
        return super()._settings()

    def _state(self) -> State:
        """A program that reads only the network's arrays finds the calibration among them."""
        state = super()._state()
        if isinstance(self.ranker, JointNetwork):
            options = {
                "calibration": np.append(self.pipeline.calibration, 0)[:2].astype(np.float32),
                "threshold": np.array([self.pp_threshold], np.float32),
            }
            state["ranker"] = replace(self.ranker, network=self.ranker.network | options)
        return state

    @classmethod
    def _ranker_class_of(cls, stored: State) -> type[Ranker]:
        return JointNetwork if "network" in stored else TaggedNetwork


def _gold_then_taught(data: TrainingSet) -> Supervision:
    gold = Supervision.from_gold(data.train, complete=False)
    if data.taught is None:
        return gold
    return replace(Supervision.concatenate([gold, data.taught]), n_gold=len(data.train.sentences))


def _assessor(
    ranker_with: Callable[[Floats], Ranker], data: TrainingSet, trainer: Trainer
) -> Callable[[Floats], float] | None:
    if not (dev := data.dev):
        return None
    return lambda x: uncalibrated_accuracy(ranker_with(x).logits(dev, trainer.threads), dev)


def _draw(targets: Supervision, phase: Phase) -> Callable[[np.random.Generator], Indices] | None:
    if not (n_gold := targets.n_gold):
        return None
    n_drawn = max(2 * n_gold, _LEAST_REPLAYED) if phase is Phase.REPLAY else n_gold
    return partial(_gold_and_taught, n_gold, len(targets.instances.sentences) - n_gold, n_drawn)


def _gold_and_taught(
    n_gold: int, n_taught: int, n_drawn: int, random: np.random.Generator
) -> Indices:
    """An epoch of every gold sentence and some taught ones, lest those be forgotten."""
    taught = n_gold + random.choice(n_taught, min(n_drawn, n_taught), replace=False)
    return random.permutation(np.concatenate([np.arange(n_gold), taught])).astype(np.int32)

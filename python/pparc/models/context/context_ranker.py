"""The context ranker: a PP's candidates, scored in the light of all the words around them."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from pparc.base import extension
from pparc.base.errors import InputError
from pparc.base.resources import thread_count
from pparc.corpus.batch import Batch, Indices
from pparc.corpus.conventions import Convention
from pparc.corpus.extraction import candidate_masks
from pparc.corpus.instances import Instances
from pparc.models.context.bilstm import Encoded, Featuriser
from pparc.models.context.prepositions import possible_prepositions, preposition_forms
from pparc.models.context.vocabulary import Vocabulary
from pparc.models.model import Data, labelled
from pparc.models.neural.inputs import VectorSource
from pparc.models.neural.vector_model import Phase, VectorModel, VectorRanker, given
from pparc.models.neural.weights import Weights
from pparc.models.pipeline.calibration import uncalibrated_accuracy
from pparc.models.pipeline.pairs import LEAST_PP_PROBABILITY, Pairs
from pparc.models.pipeline.ranker import ForwardPass, Prediction, Supplies
from pparc.models.pipeline.segments import Floats
from pparc.models.pipeline.stages import Pipeline
from pparc.models.training.config import TrainingConfig
from pparc.models.training.replay import with_replay
from pparc.models.training.supervision import Supervision, TrainingSet
from pparc.models.training.trainer import Trainer

if TYPE_CHECKING:
    from pparc._native.models import EncodedSentences

_MOST_RELATIONS = 64
_LEAST_STEPS = 3_000  # a small treebank gets more epochs, up to `_MOST_EPOCHS`
_MOST_EPOCHS = 50
_LEAST_REPLAYED = 48  # sentences an epoch, beside the corrected ones


@dataclass(eq=False, kw_only=True)
class ContextNetwork(VectorRanker):
    featuriser: Featuriser
    knows_heads: bool
    whole: bool  # as in `TrainingMetadata`
    convention: Convention

    @property
    def supplies(self) -> Supplies:
        if not self.whole:
            return Supplies.NOTHING
        return Supplies.PPS | Supplies.HEADS if self.knows_heads else Supplies.PPS

    def logits(self, instances: Instances, threads: int) -> Floats:
        return self.run(self.featuriser.text(instances), instances.batch, threads).logits(instances)

    def forward(self, batch: Batch, threads: int) -> ContextPass:
        return self.run(self.featuriser.text(Instances.none_in(batch)), batch, threads)

    def predict(
        self, batch: Batch, rule: str, convention: Convention, threads: int, heads: bool
    ) -> Prediction | None:
        if not self.whole:
            return None
        words = self.prepositions(batch)
        if not (heads or len(words)):  # as in half of all single sentences
            none = Instances.none_in(batch)
            none.labelled, none.convention, none.candidate_rule = False, convention, rule
            return Prediction(none, *[np.empty(0, np.float32)] * 3)
        side = 1 if convention.side == "pre" else -1
        prepositions, objects, offsets, candidates, *scores = extension.models.predict_pps(
            [member.scorer for member in self.members],
            self.featuriser.text(Instances.none_in(batch)),
            words,
            *candidate_masks(batch, rule, convention),
            0 if self.featuriser.other_prepositions is None else side,
            LEAST_PP_PROBABILITY,
            self.knows_heads,
            self.convention.heads == "ud",
            heads,
            threads,
        )
        found = Instances(
            batch,
            prepositions,
            objects,
            offsets,
            candidates,
            np.full(len(objects), -1, np.int32),
            labelled=False,
            convention=convention,
            candidate_rule=rule,
        )
        return Prediction(found, *scores)

    def run(self, text: EncodedSentences, batch: Batch, threads: int) -> ContextPass:
        return ContextPass(self, Encoded(self.members, text, batch, threads))

    def prepositions(self, batch: Batch) -> Indices:
        return possible_prepositions(batch, self.featuriser.other_prepositions)

    def may_have_pps(self, batch: Batch) -> NDArray[np.bool_]:
        """A quarter of a text's words are in sentences with no preposition."""
        words = self.prepositions(batch)
        return np.bincount(batch.sentence_of(words), minlength=len(batch)) > 0


class ContextPass(ForwardPass):
    def __init__(self, network: ContextNetwork, encoded: Encoded) -> None:
        self.batch, self.relations = encoded.batch, network.featuriser.relations
        self._network, self._encoded = network, encoded
        self.finds_stranded = network.featuriser.other_prepositions is not None
        self._is_ud = network.convention.heads == "ud"

    def pairs(self) -> Pairs:
        words = self._network.prepositions(self.batch)
        return self._encoded.pairs(words, consult_heads=self._network.knows_heads and self._is_ud)

    def logits(self, instances: Instances) -> Floats:
        """The ranker's score and, if the network knows trees, the log-probability of the arc."""
        scores = self._encoded.rank(instances)
        if not self._network.knows_heads:
            return scores[:, None]
        dependents = instances.objects if self._is_ud else instances.prepositions
        rows = self.batch.rows[dependents][instances.instance_of]
        arcs = self.heads()[rows + self.batch.places[instances.candidates]]
        return np.column_stack([scores, np.log(arcs)])

    def heads(self) -> Floats:
        return self._encoded.heads

    def relation_logits(self, heads: Indices) -> Floats:
        return self._encoded.relation_logits()


@dataclass(eq=False, repr=False)
class ContextRanker(VectorModel):
    """A BiLSTM reads a sentence, or as much of one as an instance holds, and ranks the candidates.

    From a treebank it also learns to find each PP's object, and every word's head. The latter is
    a second opinion on the PP, and what `StackHook` passes on.

        s = [BiLSTM(x); projected vector], where x joins a word's projected vector and embeddings
        P(word j is the object, or head, of word i) = softmax(query(sᵢ) · key(sⱼ) + distance term)
        score(candidate) = an MLP of its s, the PP's, their gated product, and their distance

    With u units, a word costs about 24u² multiplications a layer, and a sentence of n words
    another n² · `hidden`. The model is in neither paper; its pointers are the biaffine scorer of
    Dozat and Manning (2017).

    Settings, beside those of `VectorModel`:
        units, layers: Of the BiLSTM, in each direction. Units are a multiple of 16.
        hidden: The width of the projected vectors and of the layers that score.
        weight_decay: AdamW's.
        members: How many networks to train and average.
        taught_epochs: Passes over a teacher's decisions, before the `epochs` on gold data.
    """

    kind = "context"
    ranker_class = ContextNetwork
    can_learn_heads = True

    _: KW_ONLY
    units: int | None = None
    layers: int | None = None
    hidden: int = 96
    weight_decay: float = 0.05
    members: int = 1
    taught_epochs: int = 4

    @classmethod
    def ensemble(cls, models: Sequence[Self], dev: Data) -> Self:
        """Rankers that differ only in their seeds, as one that is calibrated on `dev`."""
        if not (
            isinstance(models, Sequence) and models and all(isinstance(m, cls) for m in models)
        ):
            raise InputError("an ensemble is made of context rankers", "give a list of them")
        first, rankers = models[0], [model.ranker for model in models]
        for model in models:
            if not np.array_equal(model.metadata.seen, first.metadata.seen) or (
                model.ranker.featuriser.vocabulary.channels
                != first.ranker.featuriser.vocabulary.channels
                or repr(model.ranker.inputs.source) != repr(first.ranker.inputs.source)
            ):
                raise InputError("these rankers learnt from different data or vectors")
        members, priors = [m for r in rankers for m in r.members], [r.prior for r in rankers]
        prior = None if None in priors else [member for some in priors for member in some]
        ranker = replace(first.ranker, members=members, prior=prior)
        held_out = first.metadata.adapt(labelled(dev, "development"))
        joined = copy.copy(first).set_params(members=len(members))
        stages = Pipeline.calibrated(first.metadata, ranker, held_out, thread_count(first.threads))
        joined.pipeline = replace(stages, tagger=first.pipeline.tagger)
        return joined

    def in_fixed_point(self) -> Self:
        """A copy that multiplies in 16-bit integers, also after it is saved and loaded.

        It is faster on x86-64, and its probabilities differ in about the third decimal.

        Example:
            >>> model.in_fixed_point().save("quick.pparc")
        """
        members = [Weights(m.name, m.shape, m.values, True) for m in self.ranker.members]
        twin = copy.copy(self)
        twin.pipeline = replace(self.pipeline, ranker=replace(self.ranker, members=members))
        return twin

    def _untrained(self, data: TrainingSet, source: VectorSource) -> ContextNetwork:
        if self.members < 1:
            raise InputError("a model needs at least one member")
        train, dim = data.train, min(source.dim, self.dim or source.dim)
        inputs = self._fit_inputs(train, source, np.sqrt(dim), self.dim)
        relations = Counter(r for sentence in train.sentences for r in sentence.relations or ())
        commonest = [relation for relation, _ in relations.most_common(_MOST_RELATIONS)]
        forms = preposition_forms(train) if data.metadata.whole else None
        return ContextNetwork(
            inputs=inputs,
            featuriser=Featuriser(Vocabulary.fit(train), inputs, commonest, forms),
            knows_heads=any(sentence.heads for sentence in train.sentences),
            whole=data.metadata.whole,
            convention=data.metadata.convention,
        )

    def _fine_tune(self, data: TrainingSet, trainer: Trainer, epochs: int | None) -> VectorRanker:
        train = data.train
        if not (self.metadata.whole and train.whole) or any(s.heads for s in train.sentences):
            return super()._fine_tune(data, trainer, epochs)
        targets = with_replay(self, data, trainer.random())
        steady = self.clone(
            epochs=epochs, learning_rate=None, batch_size=None, dropout=0.0, weight_decay=0.0
        )
        return steady._train(self.ranker, targets, data, trainer, Phase.REPLAY)

    def _train(
        self,
        ranker: ContextNetwork,
        targets: Supervision,
        data: TrainingSet,
        trainer: Trainer,
        phase: Phase,
    ) -> ContextNetwork:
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
        n_sentences = len(targets.instances.sentences)
        n_gold = targets.n_gold or n_sentences
        n_drawn = max(2 * n_gold, _LEAST_REPLAYED) if phase is Phase.REPLAY else n_gold // 2
        draw = None
        if targets.n_gold:
            draw = partial(_gold_and_taught, n_gold, n_sentences - n_gold, n_drawn)
        dropout = given(self.dropout, 0.25) / (2.5 if phase is Phase.TAUGHT else 1)
        objective = featuriser.objective(start[0], targets, dropout=dropout, input_dropout=dropout)
        assess = None
        if dev := data.dev:
            text = featuriser.text(dev)

            def assess(values: Floats) -> float:
                trial = replace(ranker, members=[start[0].holding(values)])
                logits = trial.run(text, dev.batch, trainer.threads).logits(dev)
                return uncalibrated_accuracy(logits, dev)

        config, members = self._config(phase, n_gold, whole), []
        for member in start:
            values, _ = trainer.run(
                member.network,
                objective,
                member.values,
                config,
                assess=assess,
                draw=draw,
                title=phase.value,
            )
            members.append(member.holding(values))
        return replace(ranker, members=members)

    def _config(self, phase: Phase, n_sentences: int, whole: bool = True) -> TrainingConfig:
        batch_size = given(self.batch_size, 24 if whole else 64)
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


def _gold_and_taught(
    n_gold: int, n_taught: int, n_drawn: int, random: np.random.Generator
) -> Indices:
    """An epoch of every gold sentence and some taught ones, lest those be forgotten."""
    taught = n_gold + random.choice(n_taught, min(n_drawn, n_taught), replace=False)
    return random.permutation(np.concatenate([np.arange(n_gold), taught])).astype(np.int32)

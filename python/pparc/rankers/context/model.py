"""The training of the context ranker in floats."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from pparc.base.errors import InputError
from pparc.models.calibration import uncalibrated_accuracy
from pparc.models.neural.inputs import VectorSource
from pparc.models.neural.settings import ContextSettings, Phase, epoch_drawer, given
from pparc.models.segments import Floats
from pparc.models.training.supervision import Supervision, TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.rankers.context.bilstm import Featuriser
from pparc.rankers.context.prepositions import preposition_forms
from pparc.rankers.context.tagged import TaggedNetwork
from pparc.rankers.context.vocabulary import Vocabulary
from pparc.rankers.vector_model import VectorModel

_MOST_RELATIONS = 64


@dataclass(eq=False, repr=False)
class TaggedModel(ContextSettings, VectorModel):
    """A BiLSTM reads tagged words, and a layer of its own ranks each PP's candidates."""

    ranker_class = TaggedNetwork

    def _untrained(self, data: TrainingSet, source: VectorSource) -> TaggedNetwork:
        if self.members < 1:
            raise InputError("a model needs at least one member")
        train, inputs = data.train, self._inputs(data.train, source)
        relations = Counter(r for sentence in train.sentences for r in sentence.relations or ())
        commonest = [relation for relation, _ in relations.most_common(_MOST_RELATIONS)]
        forms = preposition_forms(train) if data.metadata.from_sentences else None
        return TaggedNetwork(
            inputs=inputs,
            featuriser=Featuriser(Vocabulary.fit(train), inputs, commonest, forms),
            knows_heads=any(sentence.heads for sentence in train.sentences),
            from_sentences=data.metadata.from_sentences,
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
        featuriser, from_sentences, dev = ranker.featuriser, ranker.from_sentences, data.dev
        if featuriser.other_prepositions is not None:
            targets = targets.with_every_pp()
        start = ranker.members or [
            featuriser.initial_weights(
                trainer.random(),
                projection=self.hidden,
                units=given(self.units, 96 if from_sentences else 32),
                layers=given(self.layers, 2 if from_sentences else 1),
                hidden=self.hidden,
            )
            for _ in range(self.members)
        ]

        def dev_accuracy(values: Floats) -> float:
            assert dev
            alone = replace(ranker, members=[start[0].holding(values)])
            return uncalibrated_accuracy(alone.logits(dev, trainer.threads), dev)

        dropout, members = self._dropout(phase), []
        objective = featuriser.objective(start[0], targets, dropout=dropout, input_dropout=dropout)
        for member in start:
            values, _ = trainer.run(
                member.network,
                objective,
                member.values,
                self._config(phase, targets, from_sentences),
                assess=dev_accuracy if dev else None,
                draw=epoch_drawer(targets),
                title=phase.value,
            )
            members.append(member.holding(values))
        return replace(ranker, members=members)

"""Scores the possible objects of each preposition, from words and tags alone."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from pparc.base.modelfile import Saveable
from pparc.corpus.batch import Batch
from pparc.corpus.instances import Instances
from pparc.models.neural.weights import Weights
from pparc.models.segments import TopK
from pparc.models.training.config import TrainingConfig
from pparc.models.training.supervision import Supervision
from pparc.models.training.trainer import Trainer
from pparc.rankers.context.bilstm import Encoded, Featuriser
from pparc.rankers.context.prepositions import possible_prepositions, preposition_forms
from pparc.rankers.context.vocabulary import Vocabulary
from pparc.rankers.finder import ObjectScores

_SIZES = {"projection": 0, "units": 48, "layers": 1, "hidden": 64}
_LEAST_EPOCHS, _LEAST_STEPS, _BATCH = 5, 300, 24


@dataclass(eq=False)
class ObjectNetwork(Saveable):
    """A small BiLSTM, which is trained beside a ranker that cannot read a sentence itself."""

    kind = "object_finder"

    featuriser: Featuriser
    weights: Weights

    @classmethod
    def fit(cls, train: Instances, trainer: Trainer) -> Self:
        forms = preposition_forms(train)
        holders = np.unique(train.batch.sentence_of(possible_prepositions(train.batch, forms)))
        train = train.select_sentences(holders if len(holders) else [0])
        gold = Supervision.from_gold(train).with_every_pp()
        text, no_heads = Instances.none_in(train.batch), TopK.unknown(len(train.words))
        targets = Supervision(text, gold.targets[:0], gold.objects, no_heads, no_heads)
        featuriser = Featuriser(Vocabulary.fit(train), other_prepositions=forms)
        weights = featuriser.initial_weights(trainer.random(), **_SIZES)
        epochs = max(_LEAST_EPOCHS, _LEAST_STEPS // -(-len(train.sentences) // _BATCH))
        values, _ = trainer.run(
            weights.network,
            featuriser.objective(weights, targets, dropout=0.15),
            weights.values,
            TrainingConfig("adamw", 0.01, epochs, _BATCH),
            title="finding objects",
            announce=False,
        )
        return cls(featuriser, weights.holding(values))

    def object_scores(self, batch: Batch, threads: int) -> ObjectScores:
        encoded = Encoded(
            [self.weights], self.featuriser.text(Instances.none_in(batch)), batch, threads
        )
        return encoded.object_scores(self.featuriser.other_prepositions)

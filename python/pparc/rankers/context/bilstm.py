"""The core's network for tagged words, as the context ranker and the object network use it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from pparc.base import extension
from pparc.base.modelfile import Saveable
from pparc.corpus.batch import Batch, Indices, offsets_of, ranges
from pparc.corpus.instances import Instances, WordTuples
from pparc.models.neural.inputs import Inputs, Table
from pparc.models.neural.weights import Weights
from pparc.models.segments import Floats, spread
from pparc.models.training.supervision import Supervision
from pparc.rankers.context.prepositions import possible_prepositions
from pparc.rankers.context.vocabulary import Vocabulary
from pparc.rankers.finder import ObjectScores

if TYPE_CHECKING:
    from pparc._native.models import EncodedSentences, Objective


@dataclass(eq=False)
class Featuriser(Saveable):
    """Turns sentences into the arrays that the network takes."""

    kind = "featuriser"

    vocabulary: Vocabulary
    inputs: Inputs | None = None
    relations: Sequence[str] = ()
    # The forms that can be prepositions under any tag. It is None if the network has learnt only
    # from words that are tagged as adpositions.
    other_prepositions: frozenset[str] | None = None

    def initial_weights(self, random: np.random.Generator, **sizes: int) -> Weights:
        inputs = self.inputs
        shape = {
            "dim": inputs.dim if inputs else 0,
            "n_bits": inputs.enrichment.width if inputs else 0,
            "n_relearned": len(inputs.relearned) if inputs else 0,
            "channels": self.vocabulary.channels,
            "n_relations": len(self.relations),
        }
        weights = Weights("Context", shape | sizes)
        for name, matrix in weights.matrices().items():
            if name.startswith("symbols"):
                # The embeddings of forms start at zero, so a form that training never meets
                # has no effect.
                matrix[:] = random.normal(0, 0.0 if name == "symbols0" else 0.5, matrix.shape)
            elif name.startswith("lstm") and name.endswith("bias"):
                matrix.reshape(2, 4, -1)[:, 1] = 1  # The forget gates start open.
            elif matrix.size and not name.endswith(("bias", "terms", "query", "shifts")):
                matrix[:] = random.uniform(-1, 1, matrix.shape) * np.sqrt(2 / len(matrix))
        return weights

    def text(self, instances: Instances) -> EncodedSentences:
        n_words = int(instances.starts[-1])
        if self.inputs is None:
            absent = np.full(n_words, -1, np.int32)
            table = Table(np.zeros((0, 0), np.float32), absent, absent)
            bits = np.zeros((n_words, 0), np.uint8)
        else:
            table, bits = self.inputs.table(instances), self.inputs.enrichment.words(instances)
            if isinstance(instances, WordTuples):
                # A tuple has only one preposition, so the bits that depend on it can go on words.
                bits[instances.candidates] = self.inputs.enrichment.candidates(instances)
        return extension.models.EncodedSentences(
            starts=instances.starts,
            bits=bits,
            symbols=self.vocabulary(instances),
            **table._asdict(),
        )

    def objective(
        self, weights: Weights, targets: Supervision, *, dropout: float, input_dropout: float = 0.0
    ) -> Objective:
        instances = targets.instances
        numbers = {relation: number for number, relation in enumerate(self.relations)}
        relations = [
            numbers.get(relation, -1)
            for sentence in instances.sentences
            for relation in sentence.relations or [""] * len(sentence)
        ]
        asked = np.zeros((len(instances.words), 1), np.float32)
        asked[possible_prepositions(instances.batch, self.other_prepositions)] = 1
        objective: Objective = weights.network.objective(
            self.text(instances),
            prepositions=instances.prepositions,
            objects=instances.objects,
            offsets=instances.offsets,
            candidates=instances.candidates,
            targets=targets.targets,
            object_targets=targets.objects._replace(weights=asked * targets.objects.weights),
            head_targets=targets.heads,
            relations=np.array(relations, np.int32),
            input_dropout=input_dropout,
            dropout=dropout,
            symbol_dropout=self.vocabulary.dropout(floor=dropout / 3),
        )
        return objective


@dataclass(eq=False)
class Encoded:
    """Some sentences after one pass of one or more networks, whose answers are averaged."""

    members: Sequence[Weights]
    text: EncodedSentences
    batch: Batch
    threads: int

    @cached_property
    def _states(self) -> list[tuple[Weights, Floats]]:
        return [(member, member.scorer.encode(self.text, self.threads)) for member in self.members]

    @cached_property
    def heads(self) -> Floats:
        """Each word's probabilities over its sentence, laid out by `batch.rows`."""
        return self.point("heads", np.arange(self.batch.starts[-1], dtype=np.int32))

    def object_scores(
        self, other_prepositions: frozenset[str] | None, *, consult_heads: bool = False
    ) -> ObjectScores:
        """Score the objects of the adpositions, and of the words that have one of these forms.

        In UD a preposition's head is its object, so the heads can give a second opinion.
        """
        words = possible_prepositions(self.batch, other_prepositions)
        batch, probabilities = self.batch, self.point("objects", words)
        offsets = offsets_of(batch.rows[words + 1] - batch.rows[words])
        nothing = offsets[:-1] + batch.places[words]
        probabilities[nothing] = 0
        if consult_heads:
            opinion = self.heads[ranges(batch.rows[words], offsets)]
            agreed = probabilities.astype(np.float64) * opinion + 1e-300
            agreed[nothing] = 0
            total, weight = (np.add.reduceat(p, offsets[:-1]) for p in (probabilities, agreed))
            probabilities[:] = agreed * spread(total / np.maximum(weight, 1e-300), offsets)
        return ObjectScores(words, probabilities, knows_stranded=other_prepositions is not None)

    def relation_logits(self) -> Floats:
        """A row for each word, with a logit for each relation."""
        words = np.arange(self.batch.starts[-1], dtype=np.int32)
        found = [m.scorer.relations(states, words, self.threads) for m, states in self._states]
        return np.asarray(np.log(_mean(found) + 1e-30), np.float32)

    def rank(self, instances: Instances) -> Floats:
        arrays = instances.arrays
        return _mean([m.scorer.rank(states, *arrays, self.threads) for m, states in self._states])

    def point(self, arcs: str, words: Indices) -> Floats:
        """Each word's probabilities over its sentence. `arcs` is "objects" or "heads"."""
        arguments = self.batch.starts, words, self.threads
        return _mean([getattr(m.scorer, arcs)(states, *arguments) for m, states in self._states])


def _mean(arrays: list[Floats]) -> Floats:
    return arrays[0] if len(arrays) == 1 else np.asarray(np.mean(arrays, axis=0), np.float32)

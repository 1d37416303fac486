"""The context ranker's network in floats.

It serves the input that an analyser cannot learn from: word tuples, PPs without trees, a
transformer's states, enriched vectors, and the papers' candidates.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np

from pparc.base import extension
from pparc.corpus.batch import Batch
from pparc.corpus.conventions import Convention
from pparc.corpus.instances import Instances
from pparc.corpus.tags import WORD_CLASSES
from pparc.models.decisions import Decisions, Request
from pparc.models.segments import Floats
from pparc.rankers.context.bilstm import Encoded, Featuriser
from pparc.rankers.scoring import Reading, SentenceRanker
from pparc.rankers.vector_model import VectorRanker


@dataclass(eq=False, kw_only=True)
class TaggedNetwork(VectorRanker, SentenceRanker):
    """Reads tagged words, scores each preposition's objects, and ranks each PP's candidates."""

    featuriser: Featuriser
    knows_heads: bool
    from_sentences: bool  # as in `TrainingMetadata`
    convention: Convention

    def logits(self, instances: Instances, threads: int) -> Floats:
        return self._logits(self._encoded(instances, threads), instances)

    def read(self, batch: Batch, threads: int) -> Reading:
        encoded = self._encoded(Instances.none_in(batch), threads)
        objects = encoded.object_scores(
            self.featuriser.other_prepositions,
            consult_heads=self.knows_heads and self.convention.heads == "ud",
        )
        parse = partial(self._parsed, encoded) if self.knows_heads else None
        return Reading(objects, partial(self._logits, encoded), parse)

    def _encoded(self, instances: Instances, threads: int) -> Encoded:
        return Encoded(self.members, self.featuriser.text(instances), instances.batch, threads)

    def _logits(self, encoded: Encoded, instances: Instances) -> Floats:
        """The ranker's score and, if the network knows trees, the log-probability of the arc."""
        scores, batch = encoded.rank(instances), encoded.batch
        if not self.knows_heads:
            return scores[:, None]
        rows = batch.rows[instances.arcs(self.convention)[0]][instances.instance_of]
        arcs = encoded.heads[rows + batch.places[instances.candidates]]
        return np.column_stack([scores, np.log(arcs)])

    def _parsed(self, encoded: Encoded, pps: Decisions, request: Request) -> Decisions:
        relations, found = list(self.featuriser.relations), pps.instances
        no_prepositions = np.zeros(len(found.words), np.float32)
        scores = no_prepositions, np.log(encoded.heads), encoded.relation_logits()
        labels = relations, self.convention.flags, WORD_CLASSES
        columns = extension.models.decode(tuple(found.batch), scores, request, *labels, pps.ranked)
        return Decisions.of(columns, request, self.convention, str(found.candidate_rule))

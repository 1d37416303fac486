"""A trained ranker with the stages around it: tags, PPs, candidates, logits and probabilities."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from pparc.base import extension
from pparc.base.errors import InputError
from pparc.corpus.batch import Batch, Indices, ranges
from pparc.corpus.formats.treebank import require_tags
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.models import segments
from pparc.models.corrections import check_table, corrections_to, merged_tables
from pparc.models.decisions import Decisions, Request
from pparc.models.predictor import NO_HEADS, Predictor, complete_tags
from pparc.models.segments import Floats
from pparc.rankers.context.object_network import ObjectNetwork
from pparc.rankers.finder import find_pps
from pparc.rankers.scoring import Ranker, Reading, SentenceRanker


@dataclass(eq=False, frozen=True, kw_only=True)
class Pipeline(Predictor):
    """Tags sentences, finds their PPs, scores the candidates, and applies any corrections.

    Attributes:
        object_network: Scores objects for the finder of PPs. There is none if the ranker does that
            itself, or if it learnt from word tuples.
        corrections: The table of `models.corrections`, if the model has been corrected.
    """

    ranker: Ranker
    object_network: ObjectNetwork | None = None
    corrections: Indices | None = None

    def __post_init__(self) -> None:
        if self.corrections is not None:
            check_table(self.corrections)

    @property
    def knows_heads(self) -> bool:
        return isinstance(self.ranker, SentenceRanker) and self.ranker.knows_heads

    @property
    def can_tag(self) -> bool:
        return self.tagger is not None

    @property
    def can_refit(self) -> bool:
        return self.ranker.can_refit

    def tag(self, sentences: Sentence | Iterable[Sentence], threads: int) -> Batch:
        require_tags(batch := complete_tags(self.tagger, sentences, threads))
        return batch

    def logits(self, instances: Instances, threads: int) -> Floats:
        logits = self._ranker_logits(instances, threads)
        if self.corrections is None or not len(instances):
            return logits
        before = segments.softmax(logits @ self.calibration, instances.offsets)
        after = _corrected_probabilities(self.corrections, instances, before)
        is_changed = np.isin(instances.instance_of, instances.instance_of[after != before])
        # Calibration and a softmax turn these logits back into the corrected probabilities.
        corrected = np.log(np.maximum(after, 1e-30)) / self.calibration.sum()
        return np.where(is_changed[:, None], corrected[:, None], logits).astype(np.float32)

    def decide(self, sentences: Sentence | Iterable[Sentence], request: Request) -> Decisions:
        wants_heads = request.heads or request.trees
        if wants_heads and not self.knows_heads:
            raise InputError(*NO_HEADS)
        batch = self._with_known_tags(sentences, request.threads)
        reading = self._read(batch, request.threads)
        found, pp_probabilities = find_pps(batch, reading.objects, self.metadata)
        probabilities = np.empty(0)
        if len(found):
            logits = reading.logits(found)
            probabilities = segments.softmax(logits @ request.calibration, found.offsets)
        decisions = self._corrected(Decisions(found, probabilities, pp_probabilities), request)
        return reading.parse(decisions, request) if reading.parse and wants_heads else decisions

    def with_corrections(self, corrected: Instances, threads: int) -> Pipeline:
        """A pipeline that gives each of these PPs its head."""
        sentences = [sentence.blind() for sentence in corrected.sentences]
        decisions = self.decide(sentences, Request(self.calibration, 1, threads=threads))
        table = corrections_to(decisions, corrected)
        return replace(self, corrections=merged_tables(self.corrections, table))

    def _read(self, batch: Batch, threads: int) -> Reading:
        if self.metadata.from_sentences and isinstance(self.ranker, SentenceRanker):
            self.metadata.check(batch, needs_tags=True)
            return self.ranker.read(batch, threads)
        network = self.object_network
        objects = network.object_scores(batch, threads) if network else None
        return Reading(objects, partial(self._ranker_logits, threads=threads))

    def _ranker_logits(self, instances: Instances, threads: int) -> Floats:
        adapted = self.metadata.adapt(instances)
        self.metadata.check(adapted, needs_tags=True)
        return self.ranker.logits(adapted, threads)

    def _corrected(self, decisions: Decisions, request: Request) -> Decisions:
        if self.corrections is None:
            return decisions
        columns = extension.models.Corrections(self.corrections).decide(
            tuple(decisions.instances.batch), decisions.ranked, request.threshold
        )
        rule = self.metadata.convention, self.metadata.candidate_rule
        return Decisions.of(columns, request._replace(trees=False), *rule)

    def _with_known_tags(self, sentences: Sentence | Iterable[Sentence], threads: int) -> Batch:
        """If the tags are from another set than the training data's, the tagger replaces them."""
        batch = self.tag(sentences, threads)
        if not (self.metadata.from_sentences and (strange := self.metadata.foreign_tags(batch))):
            return batch
        if not self.tagger:
            finding = f"the model has no tagger, and does not know tags such as {strange[0]}"
            raise batch[0].error(finding, "give it the tags of its training set")
        return self.tag([sentence.replace(tags=None) for sentence in batch], threads)


def _corrected_probabilities(
    table: Indices, instances: Instances, probabilities: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The core takes PPs in the order of their sentences, which given instances need not have."""
    order = np.argsort(instances.sentence_of, kind="stable")
    in_order = instances.take(order)
    rows = ranges(instances.offsets[order], in_order.offsets)
    ranked = in_order.arrays, probabilities[rows], np.ones(len(order), np.float32)
    corrected = np.empty_like(probabilities)
    corrected[rows] = extension.models.Corrections(table).probabilities(
        tuple(instances.batch), ranked
    )
    return corrected

"""A trained model as its stages: tags, PPs, candidates, logits, probabilities, trees."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError
from pparc.corpus.batch import Batch, iter_checked
from pparc.corpus.formats.treebank import require_tags
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.models.pipeline import calibration, segments
from pparc.models.pipeline.decisions import Decisions
from pparc.models.pipeline.metadata import TrainingMetadata
from pparc.models.pipeline.pairs import Pairs, guess_pairs
from pparc.models.pipeline.ranker import ForwardPass, Ranker, Supplies
from pparc.models.pipeline.segments import Floats, TopK
from pparc.models.pipeline.trees import decode_trees
from pparc.text.tagger import Tagger

NO_HEADS = (
    "this model predicts the heads of PPs only",
    "use a context or transformer ranker that was trained on a treebank",
)


class Finder(Protocol):
    @property
    def finds_stranded(self) -> bool: ...
    def __call__(self, batch: Batch, threads: int) -> Pairs: ...


@dataclass(eq=False, frozen=True)
class Pipeline:
    """`tagger` and `finder` do what the ranker does not supply. `calibration` weighs its logits."""

    metadata: TrainingMetadata
    ranker: Ranker
    calibration: NDArray[np.float64]
    finder: Finder | None = None
    tagger: Tagger | None = None

    @classmethod
    def calibrated(
        cls, metadata: TrainingMetadata, ranker: Ranker, dev: Instances, threads: int
    ) -> Pipeline:
        """With the weights that suit `dev`; if it has no labels, they are equal."""
        return cls(metadata, ranker, calibration.fit_weights(ranker.logits(dev, threads), dev))

    def tag(self, sentences: Sentence | Iterable[Sentence], threads: int) -> Batch:
        batch = self._prepare(sentences, threads)
        if Supplies.TAGS in self.ranker.supplies and any(s.tags is None for s in batch):
            return self.ranker.forward(batch, threads).batch
        return batch

    def probabilities(self, instances: Instances, threads: int) -> NDArray[np.float64]:
        """One for each candidate of PPs that are given."""
        if not len(instances):
            return np.empty(0)
        return self._calibrate(self.logits(instances, threads), instances)

    def logits(self, instances: Instances, threads: int) -> Floats:
        adapted = self.metadata.adapt(instances)
        self.metadata.check(adapted)
        return self.ranker.logits(adapted, threads)

    def decide(
        self,
        sentences: Sentence | Iterable[Sentence],
        threads: int,
        *,
        heads: bool = False,
        trees_from: float | None = None,
    ) -> Decisions:
        """`trees_from` asks for trees, with the PPs that are at least that likely."""
        every_word = heads or trees_from is not None
        if every_word and Supplies.HEADS not in self.ranker.supplies:
            raise InputError(*NO_HEADS)
        whole = self._prepare(sentences, threads)
        if trees_from is None and (at_once := self._decide_at_once(whole, threads, heads)):
            return at_once
        kept = None if every_word or len(whole) < 2 else self.ranker.may_have_pps(whole)
        batch = whole if kept is None or kept.all() else Batch(whole[i] for i in kept.nonzero()[0])

        forward: ForwardPass
        if Supplies.PPS in self.ranker.supplies:
            forward = self.ranker.forward(batch, threads)
            self.metadata.check(whole if batch is not whole else forward.batch)
        else:
            forward = _SeparateStages(self, batch, threads)
        decisions = self._decisions(forward)
        if heads:
            decisions.heads = TopK.of(forward.heads(), batch.rows)
        if trees_from is not None:
            decisions.trees = decode_trees(forward, decisions, self.metadata.convention, trees_from)
        if kept is not None and batch is not whole:
            decisions.instances = _put_back(decisions.instances, whole, kept)
        return decisions

    def _prepare(self, sentences: Sentence | Iterable[Sentence], threads: int) -> Batch:
        batch = complete_tags(self.tagger, sentences, threads)
        if Supplies.TAGS not in self.ranker.supplies:
            require_tags(batch)
        return batch

    def _decide_at_once(self, batch: Batch, threads: int, heads: bool) -> Decisions | None:
        rule, convention = self.metadata.candidate_rule, self.metadata.convention
        if not (predicted := self.ranker.predict(batch, rule, convention, threads, heads)):
            return None
        self.metadata.check(batch)
        found = predicted.instances
        scores = self._calibrate(predicted.logits, found) if len(found) else np.empty(0)
        top = TopK.of(predicted.heads, batch.rows) if heads else None
        return Decisions(found, scores, predicted.pp_probabilities, top)

    def _decisions(self, forward: ForwardPass) -> Decisions:
        pairs = forward.pairs()
        found = forward.candidates(pairs, self.metadata.candidate_rule, self.metadata.convention)
        usable = found.counts > 0
        found = found.where(usable)
        scores = self._calibrate(forward.logits(found), found) if len(found) else np.empty(0)
        return Decisions(found, scores, pairs.probabilities[usable])

    def _calibrate(self, logits: Floats, instances: Instances) -> NDArray[np.float64]:
        return segments.softmax(logits @ self.calibration, instances.offsets)


@dataclass(eq=False)
class _SeparateStages(ForwardPass):
    """For a ranker that only scores."""

    pipeline: Pipeline
    batch: Batch
    threads: int

    def __post_init__(self) -> None:
        self.finds_stranded = bool(self.pipeline.finder and self.pipeline.finder.finds_stranded)

    def pairs(self) -> Pairs:
        finder = self.pipeline.finder
        return finder(self.batch, self.threads) if finder else guess_pairs(self.batch)

    def logits(self, instances: Instances) -> Floats:
        return self.pipeline.logits(instances, self.threads)


def complete_tags(
    tagger: Tagger | None, sentences: Sentence | Iterable[Sentence], threads: int
) -> Batch:
    """The sentences, with the tagger's tags and fine tags where they have none."""
    batch = Batch(iter_checked(sentences))
    lacking = [i for i, s in enumerate(batch) if s.tags is None or s.fine_tags is None]
    if tagger and lacking:
        tagger = copy.copy(tagger)  # Another model may share it.
        tagger.threads = threads
        for i, sentence in zip(lacking, tagger.complete([batch[i] for i in lacking]), strict=True):
            batch[i] = sentence
    return batch


def _put_back(found: Instances, whole: Batch, kept: NDArray[np.bool_]) -> Instances:
    """Instances in the `kept` sentences of a batch, as instances in all of it."""
    shifts = (whole.starts[:-1][kept] - found.starts[:-1])[found.sentence_of]
    return replace(
        found,
        sentences=whole,
        prepositions=found.prepositions + shifts,
        objects=found.objects + shifts,
        candidates=found.candidates + shifts[found.instance_of],
    )

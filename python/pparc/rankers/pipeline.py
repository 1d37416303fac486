"""A trained model as its stages: tags, PPs, candidates, logits, probabilities, trees."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError
from pparc.corpus.batch import Batch, iter_checked
from pparc.corpus.extraction import with_candidates
from pparc.corpus.formats.treebank import require_tags
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.models import calibration, segments
from pparc.models.decisions import Decisions, Request
from pparc.models.metadata import TrainingMetadata
from pparc.models.segments import Floats
from pparc.rankers.pairs import Pairs, guess_pairs
from pparc.rankers.scoring import Ranker, Supplies
from pparc.text.tagging.tagger import Tagger

NO_HEADS = (
    "this model predicts the heads of PPs only",
    "use a context or transformer ranker that was trained on a treebank",
)


class Finder(Protocol):
    @property
    def finds_stranded(self) -> bool: ...
    def __call__(self, batch: Batch, threads: int) -> Pairs: ...


class TaggingModel(Protocol):
    """A PP model that tags for another."""

    threads: int | None

    def tag(self, sentences: Sequence[Sentence]) -> list[Sentence]: ...


@dataclass(eq=False, frozen=True)
class Pipeline:
    """`tagger` and `finder` do what the ranker does not supply. `calibration` weighs its logits."""

    metadata: TrainingMetadata
    ranker: Ranker
    calibration: NDArray[np.float64]
    finder: Finder | None = None
    tagger: Tagger | TaggingModel | None = None

    @classmethod
    def calibrated(
        cls, metadata: TrainingMetadata, ranker: Ranker, dev: Instances, threads: int
    ) -> Pipeline:
        """With the weights that suit `dev`; if it has no labels, they are equal."""
        return cls(metadata, ranker, calibration.fit_weights(ranker.logits(dev, threads), dev))

    def tag(self, sentences: Sentence | Iterable[Sentence], threads: int) -> Batch:
        batch = self._prepare(sentences, threads)
        if Supplies.TAGS in self.ranker.supplies and any(s.tags is None for s in batch):
            request = Request(self.calibration, 1, False, False, None, threads)
            return self.ranker.decide(batch, request, self.metadata).instances.batch
        return batch

    def probabilities(self, instances: Instances, threads: int) -> NDArray[np.float64]:
        """One for each candidate of PPs that are given."""
        if not len(instances):
            return np.empty(0)
        logits = self.logits(instances, threads)
        return segments.softmax(logits @ self.calibration, instances.offsets)

    def logits(self, instances: Instances, threads: int) -> Floats:
        adapted = self.metadata.adapt(instances)
        self.metadata.check(adapted, needs_tags=Supplies.TAGS not in self.ranker.supplies)
        return self.ranker.logits(adapted, threads)

    def decide(self, sentences: Sentence | Iterable[Sentence], request: Request) -> Decisions:
        supplies, threads = self.ranker.supplies, request.threads
        if (request.heads or request.trees) and Supplies.HEADS not in supplies:
            raise InputError(*NO_HEADS)
        batch = self._prepare(sentences, threads)
        reads_tags = self.metadata.whole and Supplies.TAGS not in supplies
        if reads_tags and (strange := self.metadata.foreign_tags(batch)):
            if not self.tagger:
                finding = f"the model has no tagger, and does not know tags such as {strange[0]}"
                raise batch[0].error(finding, "give it the tags of its training set")
            batch = self._prepare([s.replace(tags=None) for s in batch], threads)
        if Supplies.PPS in supplies:
            self.metadata.check(batch, needs_tags=Supplies.TAGS not in supplies)
            return self.ranker.decide(batch, request, self.metadata)
        pairs = self.finder(batch, threads) if self.finder else guess_pairs(batch)
        stranded = bool(self.finder and self.finder.finds_stranded)
        logits = partial(self.logits, threads=threads)
        return ranked(batch, pairs, logits, request, self.metadata, stranded=stranded)

    def _prepare(self, sentences: Sentence | Iterable[Sentence], threads: int) -> Batch:
        batch = complete_tags(self.tagger, sentences, threads)
        if Supplies.TAGS not in self.ranker.supplies:
            require_tags(batch)
        return batch


def ranked(
    batch: Batch,
    pairs: Pairs,
    logits: Callable[[Instances], Floats],
    request: Request,
    metadata: TrainingMetadata,
    *,
    stranded: bool,
) -> Decisions:
    """These PPs, with the candidates of the model's rule, and a probability for each of those."""
    rule = metadata.candidate_rule, metadata.convention
    found = with_candidates(batch, pairs.prepositions, pairs.objects, *rule, stranded=stranded)
    usable = found.counts > 0
    found, probabilities = found.where(usable), np.empty(0)
    if len(found):
        probabilities = segments.softmax(logits(found) @ request.calibration, found.offsets)
    return Decisions(found, probabilities, pairs.probabilities[usable])


def complete_tags(
    tagger: Tagger | TaggingModel | None, sentences: Sentence | Iterable[Sentence], threads: int
) -> Batch:
    """The sentences, with the tagger's tags and fine tags where they have none."""
    batch = Batch(iter_checked(sentences))
    lacking = [i for i, s in enumerate(batch) if s.tags is None or s.fine_tags is None]
    if tagger and lacking:
        tagger = copy.copy(tagger)  # Another model may share it.
        tagger.threads = threads
        complete = tagger.complete if isinstance(tagger, Tagger) else tagger.tag
        for i, sentence in zip(lacking, complete([batch[i] for i in lacking]), strict=True):
            batch[i] = sentence
    return batch

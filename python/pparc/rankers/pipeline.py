"""A trained ranker with the stages around it: tags, PPs, candidates, logits and probabilities."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from pparc.base.errors import InputError
from pparc.corpus.batch import Batch
from pparc.corpus.extraction import with_candidates
from pparc.corpus.formats.treebank import require_tags
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.models import segments
from pparc.models.decisions import Decisions, Request
from pparc.models.metadata import TrainingMetadata
from pparc.models.predictor import NO_HEADS, Predictor, complete_tags
from pparc.models.segments import Floats
from pparc.rankers.pairs import Pairs, guess_pairs
from pparc.rankers.scoring import Ranker, SentenceRanker


class Finder(Protocol):
    @property
    def finds_stranded(self) -> bool: ...
    def __call__(self, batch: Batch, threads: int) -> Pairs: ...


@dataclass(eq=False, frozen=True, kw_only=True)
class Pipeline(Predictor):
    """Without a `finder`, the ranker finds its own PPs. If it never saw a sentence, a rule does."""

    ranker: Ranker
    finder: Finder | None = None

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
        adapted = self.metadata.adapt(instances)
        self.metadata.check(adapted, needs_tags=True)
        return self.ranker.logits(adapted, threads)

    def decide(self, sentences: Sentence | Iterable[Sentence], request: Request) -> Decisions:
        if (request.heads or request.trees) and not self.knows_heads:
            raise InputError(*NO_HEADS)
        batch = self._with_known_tags(sentences, request.threads)
        if self.metadata.from_sentences and isinstance(self.ranker, SentenceRanker):
            self.metadata.check(batch, needs_tags=True)
            return self.ranker.decide(batch, request, self.metadata)
        pairs = self.finder(batch, request.threads) if self.finder else guess_pairs(batch)
        stranded = bool(self.finder and self.finder.finds_stranded)
        logits = partial(self.logits, threads=request.threads)
        return ranked(batch, pairs, logits, request, self.metadata, stranded=stranded)

    def _with_known_tags(self, sentences: Sentence | Iterable[Sentence], threads: int) -> Batch:
        """Tags of another set than the training data's are replaced by the tagger's."""
        batch = self.tag(sentences, threads)
        if not (self.metadata.from_sentences and (strange := self.metadata.foreign_tags(batch))):
            return batch
        if not self.tagger:
            finding = f"the model has no tagger, and does not know tags such as {strange[0]}"
            raise batch[0].error(finding, "give it the tags of its training set")
        return self.tag([sentence.replace(tags=None) for sentence in batch], threads)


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

"""What a model has learnt: an `Analyser`, or a ranker's `Pipeline`."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError
from pparc.corpus.batch import Batch, iter_checked
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.models.decisions import Decisions, Request
from pparc.models.metadata import TrainingMetadata
from pparc.models.rows import RowRequest, Rows, rows_of
from pparc.models.segments import Floats
from pparc.text.tagging.tagger import Tagger
from pparc.vectors.table import Vectors

NO_HEADS = (
    "this model predicts the heads of PPs only",
    "use a context or transformer ranker that was trained on a treebank",
)
_NO_ENCODER = "this model has no encoder of its own", "use a bundled model, such as fast"


class TaggingModel(Protocol):
    """A PP model that tags for another."""

    threads: int | None

    def tag(self, sentences: Sequence[Sentence]) -> list[Sentence]: ...


@dataclass(eq=False, frozen=True, kw_only=True)
class Predictor(ABC):
    """The trained part of a model. Its fields are what the model file stores.

    It is immutable, so copies of a model share it.

    `calibration` weighs each candidate's logits. `tagger` is for sentences without tags.
    """

    metadata: TrainingMetadata
    calibration: NDArray[np.float64]
    tagger: Tagger | TaggingModel | None = None

    @property
    @abstractmethod
    def knows_heads(self) -> bool:
        """Whether it predicts a head for every word, and not only for PPs."""

    @property
    @abstractmethod
    def can_tag(self) -> bool:
        """Whether it takes sentences without tags."""

    @property
    @abstractmethod
    def can_refit(self) -> bool:
        """Whether it can be trained again on a part of its data."""

    @abstractmethod
    def tag(self, sentences: Sentence | Iterable[Sentence], threads: int) -> Batch:
        """The sentences, with tags where they have none."""

    @abstractmethod
    def logits(self, instances: Instances, threads: int) -> Floats:
        """Score PPs that the caller gives. The result has a row for each candidate."""

    @abstractmethod
    def decide(self, sentences: Sentence | Iterable[Sentence], request: Request) -> Decisions:
        """Find the PPs and attach them."""

    def rows(self, sentences: Sequence[Sentence], request: Request, wanted: RowRequest) -> Rows:
        """The rows that `attach` lists. Any tree that a sentence came with is ignored."""
        if not request.trees:
            sentences = [sentence.replace(heads=None, relations=None) for sentence in sentences]
        decisions = self.decide(sentences, request)
        return rows_of(decisions, wanted, self.metadata.convention, request.threshold)

    def states(self, batch: Batch, threads: int) -> Floats:
        """Each word's vector in its context."""
        raise InputError(*_NO_ENCODER)

    def word_vectors(self, words: Sequence[str] | None) -> Vectors:
        """Each word's vector without a context."""
        raise InputError(*_NO_ENCODER)


def complete_tags(
    tagger: Tagger | TaggingModel | None, sentences: Sentence | Iterable[Sentence], threads: int
) -> Batch:
    """The sentences, with the tagger's tags and fine tags where they have none."""
    batch = Batch(iter_checked(sentences))
    if not tagger:
        return batch
    if lacking := [i for i, s in enumerate(batch) if s.tags is None or s.fine_tags is None]:
        tagger = copy.copy(tagger)  # Another model may share it.
        tagger.threads = threads
        complete = tagger.complete if isinstance(tagger, Tagger) else tagger.tag
        for i, sentence in zip(lacking, complete([batch[i] for i in lacking]), strict=True):
            batch[i] = sentence
    return batch

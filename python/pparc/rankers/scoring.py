"""The stage that differs from ranker to ranker."""

from __future__ import annotations

from abc import ABC, abstractmethod

from pparc.corpus.batch import Batch
from pparc.corpus.instances import Instances
from pparc.models.decisions import Decisions, Request
from pparc.models.metadata import TrainingMetadata
from pparc.models.segments import Floats


class Ranker(ABC):
    """What a model has learnt about scoring candidates.

    A subclass is a dataclass, whose fields are what the model file stores, and defines `logits`.
    A `RankerModel` names it as its `ranker_class` and returns it from `_fit`; docs/architecture.md
    has an example.

    The fields may hold what `Saveable` allows. Loaded arrays are read-only.
    """

    @property
    def can_refit(self) -> bool:
        """Whether it can be trained again on a part of its data."""
        return True

    @abstractmethod
    def logits(self, instances: Instances, threads: int) -> Floats:
        """A row for each candidate, of one score or a few, which calibration then weighs.

        The result is float32 and has two dimensions, even for one score. Row r is for the word
        `instances.candidates[r]` as the head of the PP `instances.instance_of[r]`. Higher must be
        better in every column, because calibration's weights are positive. The scores need no
        normalising: the pipeline takes a softmax over each PP's candidates.
        """


class SentenceRanker(Ranker):
    """A ranker that reads a whole tagged sentence, and so can find its PPs in the same pass."""

    knows_heads: bool  # Whether it has learnt a head for every word too.

    @abstractmethod
    def decide(self, batch: Batch, request: Request, metadata: TrainingMetadata) -> Decisions:
        """Find the PPs of tagged sentences, and attach them."""

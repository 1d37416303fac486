"""The stage that differs from model to model."""

from __future__ import annotations

import enum
from abc import ABC, abstractmethod

from pparc.corpus.batch import Batch
from pparc.corpus.instances import Instances
from pparc.models.decisions import Decisions, Request
from pparc.models.metadata import TrainingMetadata
from pparc.models.segments import Floats


class Supplies(enum.Flag):
    """What a ranker predicts beside its scores. No other stage is trained or run for these."""

    NOTHING = 0
    PPS = enum.auto()
    TAGS = enum.auto()
    HEADS = enum.auto()  # of every word, with relations


class Ranker(ABC):
    """What a model has learnt about scoring candidates.

    A subclass is a dataclass, whose fields are what the model file stores, and defines `logits`.
    One that `supplies` PPs, and perhaps more, defines `decide` too. A `Model` names it as its
    `ranker_class` and returns it from `_fit`; docs/architecture.md has an example.

    The fields may hold what `Saveable` allows. Loaded arrays are read-only.
    """

    @property
    def supplies(self) -> Supplies:
        return Supplies.NOTHING

    @abstractmethod
    def logits(self, instances: Instances, threads: int) -> Floats:
        """A row for each candidate, of one score or a few, which calibration then weighs.

        The result is float32 and has two dimensions, even for one score. Row r is for the word
        `instances.candidates[r]` as the head of the PP `instances.instance_of[r]`. Higher must be
        better in every column, because calibration's weights are positive. The scores need no
        normalising: the pipeline takes a softmax over each PP's candidates.
        """

    def decide(self, batch: Batch, request: Request, metadata: TrainingMetadata) -> Decisions:
        """Find the PPs and attach them. The batch has tags unless the ranker supplies them."""
        raise NotImplementedError

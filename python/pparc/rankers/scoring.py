"""The scoring of candidates, which is the one stage of a pipeline that each ranker defines."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from pparc.corpus.batch import Batch
from pparc.corpus.instances import Instances
from pparc.models.decisions import Decisions, Request
from pparc.models.segments import Floats
from pparc.rankers.finder import ObjectScores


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


class Reading(NamedTuple):
    """What the stages of a pipeline need to know about one batch of tagged sentences.

    Attributes:
        objects: The evidence from which the PPs are found, if there is any beside the tags.
        logits: Scores the candidates of PPs in the batch, as `Ranker.logits` does.
        parse: Adds the heads or trees that a request asks for, if the ranker knows heads.
    """

    objects: ObjectScores | None
    logits: Callable[[Instances], Floats]
    parse: Callable[[Decisions, Request], Decisions] | None = None


class SentenceRanker(Ranker):
    """A ranker that reads whole tagged sentences, and scores objects and heads in the same pass."""

    knows_heads: bool  # whether it has learnt a head for every word too

    @abstractmethod
    def read(self, batch: Batch, threads: int) -> Reading:
        """Run the network over the sentences once."""

"""The stage that differs from model to model."""

from __future__ import annotations

import enum
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.batch import Batch, Indices
from pparc.corpus.conventions import Convention
from pparc.corpus.extraction import with_candidates
from pparc.corpus.instances import Instances
from pparc.models.pipeline.pairs import Pairs
from pparc.models.pipeline.segments import Floats


class Supplies(enum.Flag):
    """What a ranker predicts beside its scores. No other stage is trained or run for these."""

    NOTHING = 0
    PPS = enum.auto()
    TAGS = enum.auto()
    HEADS = enum.auto()  # of every word, with relations


class Prediction(NamedTuple):
    instances: Instances  # the PPs that have candidates
    pp_probabilities: Floats
    logits: Floats
    heads: Floats  # as from `ForwardPass.heads`, if they were asked for


class Ranker(ABC):
    """What a model has learnt about scoring candidates.

    A subclass is a dataclass, whose fields are what the model file stores, and defines `logits`.
    One that `supplies` PPs, and perhaps more, defines `forward` too. A `Model` names it as its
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

    def forward(self, batch: Batch, threads: int) -> ForwardPass:
        """Run the network, once. The batch has tags unless the ranker supplies them."""
        raise NotImplementedError

    def predict(
        self, batch: Batch, rule: str, convention: Convention, threads: int, heads: bool
    ) -> Prediction | None:
        """A shortcut that a ranker may offer: what the steps of its `forward` give, in one call."""
        return None

    def may_have_pps(self, batch: Batch) -> NDArray[np.bool_]:
        """For each sentence, whether it is worth running on when only PPs are wanted."""
        return np.ones(len(batch), bool)


class ForwardPass(ABC):
    """All that one run of a network says about a batch.

    `heads`, `relations` and `relation_logits` are needed only if the ranker supplies heads.
    """

    batch: Batch  # with tags
    relations: Sequence[str] = ()
    finds_stranded = True  # prepositions

    @abstractmethod
    def pairs(self) -> Pairs:
        """The PPs."""

    def candidates(self, pairs: Pairs, rule: str, convention: Convention) -> Instances:
        """An instance for each pair, with its candidates in ascending order; there may be none."""
        words = pairs.prepositions, pairs.objects
        return with_candidates(self.batch, *words, rule, convention, stranded=self.finds_stranded)

    @abstractmethod
    def logits(self, instances: Instances) -> Floats:
        """As `Ranker.logits`, for instances in this batch."""

    def heads(self) -> Floats:
        """For each word, a probability for each place in its sentence, laid out by `batch.rows`.

        A word's own place stands for the root.
        """
        raise NotImplementedError

    def relation_logits(self, heads: Indices) -> Floats:
        """Words × `relations`, given the index of each word's head. A root has its own."""
        raise NotImplementedError

"""The settings of the models that learn by gradient from word vectors, in either family."""

from __future__ import annotations

import enum
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import TypeVar

import numpy as np

from pparc.base.errors import InputError
from pparc.base.progress import note
from pparc.corpus.batch import Indices
from pparc.corpus.instances import Instances
from pparc.models.model import Model
from pparc.models.neural.inputs import Enrich, Inputs, VectorSource
from pparc.models.training.config import TrainingConfig
from pparc.models.training.supervision import Supervision
from pparc.vectors.table import Vectors
from pparc.vectors.training.counting import count_vectors

T = TypeVar("T")

_LEAST_STEPS = 3_000  # A small treebank gets more epochs, up to `_MOST_EPOCHS`.
_MOST_EPOCHS = 50


class Phase(enum.Enum):
    """What a training loop learns from. Each has its own default rate and length."""

    GOLD = "training"
    TAUGHT = "learning from the teacher"
    AFTER_TEACHING = "training after the teacher"
    CORRECTIONS = "learning corrections"


@dataclass(eq=False, repr=False)
class VectorSettings(Model):
    """Settings, beside those of `Model`. Where one is None, the model chooses to suit the data.

    vectors: `Vectors`, an `Encoder` or `TokenStates`. Without, vectors are trained on the data.
    enrich: True, names of parts, or an `Enrichment`: bits to append to each vector.
    relearn: Let training move the word vectors. None does so unless they are token states.
    dim: Reduce the vectors to this many principal components.
    vocabulary: How many of the commonest words' vectors to keep, beside the training words'.
    """

    can_be_taught = True

    vectors: VectorSource | None = None
    _: KW_ONLY
    enrich: Enrich = False
    relearn: bool | None = False
    dim: int | None = None
    vocabulary: int = 100_000
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    dropout: float | None = None

    def _source(self, train: Instances) -> VectorSource:
        if isinstance(self.vectors, VectorSource):
            return self.vectors
        if self.vectors is not None:
            raise InputError(f"{self.vectors!r} is no set of vectors", "use pparc.load_vectors")
        note(
            "no vectors given, so training them on the data; vectors from a large corpus do better"
        )
        return count_vectors(train, self.dim, seed=self.seed)

    def _fit_inputs(
        self, train: Instances, source: VectorSource, length: float | None, dim: int | None
    ) -> Inputs:
        return Inputs.fit(
            source,
            train,
            length=length,
            dim=dim,
            relearn=given(self.relearn, isinstance(source, Vectors)),
            enrich=self.enrich,
            vocabulary=self.vocabulary,
        )


@dataclass(eq=False, repr=False)
class ContextSettings(VectorSettings):
    """The settings that `ContextRanker` describes, and the schedule of both of its networks."""

    kind = "context"
    can_learn_heads = True
    pp_threshold = 0.5

    _: KW_ONLY
    units: int | None = None
    layers: int | None = None
    hidden: int = 96
    weight_decay: float = 0.05
    members: int = 1
    taught_epochs: int = 4

    def _inputs(self, train: Instances, source: VectorSource) -> Inputs:
        dim = min(source.dim, self.dim or source.dim)
        return self._fit_inputs(train, source, np.sqrt(dim), self.dim)

    def _dropout(self, phase: Phase) -> float:
        return given(self.dropout, 0.25) / (2.5 if phase is Phase.TAUGHT else 1)

    def _config(
        self, phase: Phase, targets: Supervision, has_sentences: bool = True
    ) -> TrainingConfig:
        batch_size = given(self.batch_size, 24 if has_sentences else 64)
        n_sentences = targets.n_gold or len(targets.instances.sentences)
        enough = min(_LEAST_STEPS * batch_size // n_sentences, _MOST_EPOCHS)
        rate, epochs = {
            Phase.GOLD: (0.004, max(14, enough)) if has_sentences else (0.002, max(6, enough)),
            Phase.TAUGHT: (0.003, self.taught_epochs),
            Phase.AFTER_TEACHING: (0.002, 10),
            Phase.CORRECTIONS: (0.0002, 10),
        }[phase]
        if phase is Phase.TAUGHT:
            return TrainingConfig("adamw", rate, epochs, 2 * batch_size, l2=0.02)
        rate, epochs = given(self.learning_rate, rate), given(self.epochs, epochs)
        return TrainingConfig("adamw", rate, epochs, batch_size, l2=self.weight_decay)


def given(setting: T | None, default: T) -> T:
    return default if setting is None else setting


def epoch_drawer(targets: Supervision) -> Callable[[np.random.Generator], Indices] | None:
    """For gold sentences that taught ones follow, the function that draws an epoch's examples."""
    if not (n_gold := targets.n_gold):
        return None
    return partial(_gold_and_taught, n_gold, len(targets.instances.sentences) - n_gold)


def _gold_and_taught(n_gold: int, n_taught: int, random: np.random.Generator) -> Indices:
    """An epoch of every gold sentence and as many taught ones, so that those are not forgotten."""
    taught = n_gold + random.choice(n_taught, min(n_gold, n_taught), replace=False)
    return random.permutation(np.concatenate([np.arange(n_gold), taught])).astype(np.int32)

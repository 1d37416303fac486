"""What the models that learn by gradient from vectors have in common."""

from __future__ import annotations

import copy
import enum
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from pparc.base.errors import InputError, warn
from pparc.base.modelfile import State
from pparc.base.progress import note
from pparc.base.resources import thread_count
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.models import calibration, choice
from pparc.models.choice import Floats
from pparc.models.inputs import Enrich, Inputs, Source
from pparc.models.lessons import Lessons
from pparc.models.model import Data, Model, labelled
from pparc.models.training import Trainer
from pparc.models.weights import Weights
from pparc.vectors.skipgram import train_vectors
from pparc.vectors.table import Vectors

T = TypeVar("T")

_OWN_VECTORS_DIM = 50


class Stage(enum.Enum):
    GOLD = "training"
    TAUGHT = "learning from the teacher"
    AFTER_TEACHING = "training after the teacher"
    CORRECTIONS = "learning corrections"


@dataclass(eq=False, repr=False)
class Learner(Model):
    """Settings, beside those of `Model`. Where one is None, the model chooses to suit the data.

    vectors: `Vectors`, an `Encoder` or `TokenStates`. Without, vectors are trained on the data.
    enrich: True, names of parts, or an `Enrichment`: bits to append to each vector.
    relearn: Let training move the word vectors.
    dim: Reduce the vectors to this many principal components.
    vocabulary: How many of the commonest words' vectors to keep, beside the training words'.
    """

    vectors: Source | None = None
    _: KW_ONLY
    enrich: Enrich = False
    relearn: bool = False
    dim: int | None = None
    vocabulary: int = 100_000
    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    dropout: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self._inputs: Inputs
        self._members: list[Weights] = []
        self._prior: list[Weights] | None = []  # before any gold data; None if it is forgotten

    def fine_tune(self, corrections: Data, epochs: int | None = None) -> Self:
        """Go on training, gently, on a few examples. The vocabulary and calibration stay.

        In a sentence without a tree, only the PPs that the instances list are learnt from.
        """
        instances = self._adapt(labelled(corrections, "correction"))
        if not any(sentence.heads for sentence in instances.sentences):
            instances = replace(instances, convention=self.convention)
        elif instances.convention and instances.convention.heads != self.convention.heads:
            raise InputError(
                f"the corrections follow the convention {instances.convention.heads!r}",
                f"give trees in the model's, {self.convention.heads!r}",
                instances.sentences[0].place()[0],
            )
        twin = copy.copy(self).set_params(epochs=epochs, learning_rate=None, batch_size=None)
        self._members = twin._train(
            Lessons.from_gold(instances, complete=False),
            self._members,
            None,
            Trainer(self.seed, thread_count(self.threads)),
            Stage.CORRECTIONS,
        )
        self._experience = self.experience.including(instances)
        return self

    def relearned_vectors(self) -> Vectors:
        """The word vectors as training left them."""
        return self._inputs.shifted(np.mean([member["shifts"] for member in self._members], axis=0))

    def needs_refit(self, sentences: Sequence[Sentence]) -> bool:
        has_seen = super().needs_refit(sentences)
        if has_seen and self._prior is None:
            warn(
                "the PP model was trained on these sentences and cannot be refitted without them,"
                " so it will seem better than it is; train a model of your own"
            )
        return has_seen and self._prior is not None

    def forget_prior(self) -> Self:
        """Drop what the model knew from teaching alone. It halves a taught network's file, but
        the model can then no longer be refitted for out-of-fold predictions."""
        self._prior = None
        return self

    def describe(self) -> dict[str, Any]:
        return super().describe() | {
            "vectors": repr(self._inputs.source),
            "dim": self._inputs.dim,
            "enrichment": list(self._inputs.enrichment.parts),
            "parameters": sum(len(member.values) for member in self._members),
        }

    def _prepare(self, train: Instances, source: Source) -> None:
        """Fix everything but the weights: `_inputs`, and whatever else gives them their shape."""
        raise NotImplementedError

    def _train(
        self,
        lessons: Lessons,
        start: list[Weights],
        dev: Instances | None,
        trainer: Trainer,
        stage: Stage,
    ) -> list[Weights]:
        """New weights, from these or, if there are none, from the beginning."""
        raise NotImplementedError

    def _fit(
        self, train: Instances, dev: Instances | None, trainer: Trainer, taught: Lessons | None
    ) -> None:
        gold = Lessons.from_gold(train)
        if taught is not None and not train.whole:
            taught = replace(
                Lessons.from_gold(self._adapt(taught.instances)), targets=taught.targets
            )
        if taught is not None and taught.heads_convention not in (None, self.convention.heads):
            warn("the teacher's trees follow another head convention than the training data")
        everything = Instances.concatenate([train, taught.instances]) if taught else train
        self._prepare(everything, self._source(everything))
        if taught is None:
            self._members = self._train(gold, [], dev, trainer, Stage.GOLD)
            return
        self._prior = self._train(taught, [], dev, trainer, Stage.TAUGHT)
        both = replace(Lessons.concatenate([gold, taught]), n_gold=len(train.sentences))
        self._members = self._train(both, self._prior, dev, trainer, Stage.AFTER_TEACHING)

    def _refit(self, train: Instances, trainer: Trainer) -> None:
        stage = Stage.AFTER_TEACHING if self._prior else Stage.GOLD
        self._members = self._train(
            Lessons.from_gold(train), self._prior or [], None, trainer, stage
        )

    def _source(self, train: Instances) -> Source:
        if isinstance(self.vectors, Source):
            return self.vectors
        if self.vectors is not None:
            raise InputError(f"{self.vectors!r} is no set of vectors", "use pparc.load_vectors")
        note(
            "no vectors given, so training them on the data; vectors from a large corpus do better"
        )
        # One thread, because gensim's threads race and the result would vary.
        dim = self.dim or _OWN_VECTORS_DIM
        return train_vectors(train.sentences, dim, seed=self.seed, threads=1)

    def _fit_inputs(
        self, train: Instances, source: Source, length: float | None, dim: int | None
    ) -> None:
        self._inputs = Inputs.fit(
            source,
            train,
            length=length,
            dim=dim,
            relearn=self.relearn,
            enrich=self.enrich,
            vocabulary=self.vocabulary,
        )

    @staticmethod
    def _accuracy(evidence: Floats, dev: Instances) -> float:
        scores = evidence @ calibration.equal_weights(evidence.shape[1])
        return choice.accuracy(scores, dev.offsets, dev.labels)

    def _settings(self) -> State:
        enrich = self._inputs.enrichment if self.enrich else False
        return super()._settings() | {"vectors": self._inputs.source, "enrich": enrich}

    def _pack(self) -> State:
        return {"inputs": self._inputs, "members": self._members, "prior": self._prior}

    def _unpack(self, state: State) -> None:
        self._inputs, self._members, self._prior = (
            state["inputs"],
            state["members"],
            state["prior"],
        )


def given(setting: T | None, default: T) -> T:
    return default if setting is None else setting

"""The interface that every PP model shares."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, ClassVar, Self, overload

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError, warn
from pparc.base.files import StrPath
from pparc.base.modelfile import Saveable
from pparc.base.resources import thread_count
from pparc.base.schema import State, construct, to_state
from pparc.corpus.attachment import Attachment
from pparc.corpus.batch import Indices, iter_checked
from pparc.corpus.conventions import Convention
from pparc.corpus.extraction import extract
from pparc.corpus.formats.treebank import require_tags
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence, batches
from pparc.models import segments
from pparc.models.decisions import Decisions, Request
from pparc.models.estimator import Estimator
from pparc.models.metadata import TrainingMetadata, rule_of
from pparc.models.training.distillation import tagger_data
from pparc.models.training.supervision import Supervision, TrainingSet
from pparc.models.training.trainer import Callback, Epoch, Trainer
from pparc.rankers.context.object_finder import ObjectFinder
from pparc.rankers.pipeline import Pipeline, complete_tags
from pparc.rankers.scoring import Ranker, Supplies
from pparc.text.tagging.tagger import Tagger
from pparc.text.tokenising.tokenizer import Tokenizer, learnt_tokenizers

Data = Instances | Iterable[Sentence]


@dataclass(eq=False, repr=False, kw_only=True)
class Model(Estimator, Saveable):
    """Finds the PPs of sentences, and decides which of its candidates each attaches to.

    Settings of every model:
        tagger: For input without tags. True trains one beside a model that learns from sentences
            and does not tag by itself. Another model may do the tagging too.
        seed: With `threads`, fixes every byte of the result.
        threads: By default, as many as the machine allows.

    A model is its settings and, once trained, a `Pipeline` of stages. A subclass adds settings as
    dataclass fields, and has a `_fit` that returns its `ranker_class`; docs/architecture.md has
    an example. It inherits the other stages, folds and saving.
    """

    ranker_class: ClassVar[type[Ranker]]
    can_learn_heads: ClassVar[bool] = False  # of every word, if it is trained on a treebank
    can_be_taught: ClassVar[bool] = False
    # A PP that is less likely is taken for a particle, or for a predicate as in "She is in Rome".
    pp_threshold = 0.3

    tagger: Tagger | Model | bool = True
    seed: int = 0
    threads: int | None = None

    def __post_init__(self) -> None:
        self.history: list[Epoch] = []
        self.repair_weights = 1.0, 1.0  # for its two kinds of edit; see `parsing.repair`
        self.tokenizers: dict[str, Tokenizer] = {}  # by language; "" is that of the training data
        self.fold_cache: dict[object, object] = {}  # the last answer of `folds.out_of_fold`
        self._pipeline: Pipeline | None = None

    def __getstate__(self) -> State:
        return vars(self) | {"fold_cache": {}}

    def fit(
        self,
        instances: Data,
        dev: Data | None = None,
        *,
        taught: Supervision | None = None,
        callback: Callback | None = None,
        checkpoint: StrPath | None = None,
    ) -> Self:
        """Learn from instances, or from a treebank's sentences. A failure changes nothing.

        Args:
            instances: The training data.
            dev: Chooses the epoch and calibrates probabilities; by default, the last tenth.
            taught: A teacher's decisions, from `read_taught`, to learn from as well.
            callback: Called after each epoch; it stops the training by returning True.
            checkpoint: A file from which an interrupted fit resumes, to the same result.

        Example:
            >>> model = pparc.HPCD(vectors).fit(pparc.read_treebank("train.conllu"))
        """
        self.check_params()
        if not isinstance(self.tagger, Tagger | Model | bool):
            raise InputError(f"tagger is {self.tagger!r}", "give a Tagger, True or False")
        if taught is not None and not self.can_be_taught:
            finding = f"the {self.kind} baseline cannot learn from a teacher"
            raise InputError(finding, "teach a model such as context")
        train, held_out = _held_out(labelled(instances, "training"), dev)
        if dev is not None and not np.any(held_out.labels >= 0):
            warn("the dev data has no PP with a known head, so probabilities are not calibrated")
        data = TrainingSet.of(train, held_out, taught)
        digest = "" if checkpoint is None else data.digest()
        threads = thread_count(self.threads)
        trainer = Trainer(self.seed, threads, callback, checkpoint, data_digest=digest)
        pipeline = self._fit_pipeline(data, trainer)
        if self.tagger is True and train.whole and Supplies.TAGS not in pipeline.ranker.supplies:
            tagger = Tagger(seed=self.seed, threads=self.threads)
            tagged = tagger_data(train.batch, taught.instances.batch) if taught else train.batch
            tagger.fit(tagged, held_out.sentences or None)
            pipeline = replace(pipeline, tagger=tagger)
        trainer.close()
        self.pipeline, self.history = pipeline, trainer.history
        self.tokenizers = learnt_tokenizers(train.sentences)
        return self

    def refit(self, train: Instances, trainer: Trainer) -> Self:
        """A copy that has learnt from these instances instead, and keeps any calibration."""
        refitted = copy.copy(self)
        if not self.is_fitted:
            refitted.pipeline = self._fit_pipeline(TrainingSet.of(*_held_out(train, None)), trainer)
            return refitted
        # The same sentences may come in the other convention, as a treebank's UD and SUD twins do.
        metadata = replace(self.metadata, convention=train.convention or self.convention)
        ranker = self._refit(TrainingSet(metadata, train), trainer)
        finder = _fit_finder(ranker, train, trainer)
        refitted.pipeline = replace(self.pipeline, metadata=metadata, ranker=ranker, finder=finder)
        return refitted

    def fine_tune(
        self, corrections: Data, epochs: int | None = None, *, replay: Iterable[Sentence] = ()
    ) -> Self:
        """Go on training, gently, on a few examples. The vocabulary and calibration stay.

        Args:
            corrections: Sentences with trees, or instances. In a sentence without a tree, only
                the PPs that the instances list are learnt from.
            epochs: Passes over them; by default, the model chooses.
            replay: Other sentences, on which a context ranker that is given single PPs to
                correct tries to keep its answers.

        Example:
            >>> model.fine_tune(pparc.read_corrections("edited.tsv", model))
        """
        instances = self.metadata.adapt(labelled(corrections, "correction"))
        if self.metadata.whole and not instances.whole:
            raise InputError(
                "these corrections have no sentences, and this model reads sentences",
                "correct the rows that `pparc attach` writes, which keep theirs",
            )
        if epochs is not None and not (isinstance(epochs, Integral) and epochs > 0):
            raise InputError(f"epochs is {epochs!r}", "give a whole number above zero")
        if not any(sentence.heads for sentence in instances.sentences):
            instances = replace(instances, convention=self.convention)
        elif instances.convention and instances.convention.heads != self.convention.heads:
            raise InputError(
                f"the corrections follow the convention {instances.convention.heads!r}",
                f"give trees in the model's, {self.convention.heads!r}",
                instances.sentences[0].place()[0],
            )
        data = TrainingSet(
            self.metadata.including(instances), instances, replay=list(iter_checked(replay))
        )
        ranker = self._fine_tune(data, Trainer(self.seed, thread_count(self.threads)), epochs)
        self.pipeline = replace(self.pipeline, metadata=data.metadata, ranker=ranker)
        return self

    def predict(self, instances: Instances, threshold: float = 0.0) -> Indices:
        """Each PP's best candidate, or -1 where its probability is below `threshold`."""
        if not isinstance(threshold, Real):
            raise InputError(f"the threshold is {threshold!r}", "give a probability")
        probabilities = self._probabilities(instances)
        chosen = segments.best(probabilities, instances.offsets)
        return np.where(probabilities[instances.offsets[:-1] + chosen] >= threshold, chosen, -1)

    def predict_proba(self, instances: Instances) -> list[NDArray[np.float64]]:
        """For each PP, a calibrated probability for each candidate."""
        probabilities = self._probabilities(instances)
        return [probabilities[first:end] for first, end in pairwise(instances.offsets.tolist())]

    def score(self, instances: Instances) -> float:
        """Accuracy, as a percentage."""
        probabilities = self._probabilities(instances)
        return segments.accuracy(probabilities, instances.offsets, instances.labels)

    @overload
    def attach(self, sentences: Sentence) -> list[Attachment]: ...
    @overload
    def attach(self, sentences: Iterable[Sentence]) -> list[list[Attachment]]: ...
    def attach(self, sentences: Sentence | Iterable[Sentence]) -> list[Any]:
        """Find each sentence's PPs and attach them. Reads words and tags, and never a tree.

        Args:
            sentences: Any number of them; or a single one, whose own list is then returned.

        Example:
            >>> pps = model.attach(pparc.Sentence("Put it on the shelf".split()))
            >>> pps[0].head, pps[0].preposition, pps[0].object
            (1, 3, 5)
        """
        decided = map(self.decide, batches(iter_checked(sentences)))
        found = [pps for decisions in decided for pps in decisions.attachments()]
        return found[0] if isinstance(sentences, Sentence) else found

    def decide(
        self,
        sentences: Sentence | Sequence[Sentence],
        *,
        heads: bool = False,
        trees: bool = False,
        pins: Indices | None = None,
    ) -> Decisions:
        """What `attach` says, as columns, from one pass over the sentences.

        Args:
            sentences: One batch. Their trees, if they have any, are not read.
            heads: Also give every word's likeliest heads. The model must have `knows_heads`.
            trees: Likewise, a labelled tree for each sentence, which has every PP whose
                probability reaches `pp_threshold`.
            pins: For each word of the batch, the head that its tree must give it, or -1.
        """
        pipeline, threads = self.pipeline, thread_count(self.threads)
        request = Request(pipeline.calibration, self.pp_threshold, trees, heads, pins, threads)
        return pipeline.decide(sentences, request)

    @overload
    def tag(self, sentences: Sentence) -> Sentence: ...
    @overload
    def tag(self, sentences: Sequence[Sentence]) -> list[Sentence]: ...
    def tag(self, sentences: Sentence | Sequence[Sentence]) -> Sentence | list[Sentence]:
        """The sentences, or the single sentence, with the model's tags where they have none."""
        threads = thread_count(self.threads)
        if self.is_fitted:
            tagged = self.pipeline.tag(sentences, threads)
        else:
            tagger = None if isinstance(self.tagger, bool) else self.tagger
            require_tags(tagged := complete_tags(tagger, sentences, threads))
        return tagged[0] if isinstance(sentences, Sentence) else list(tagged)

    @property
    def pipeline(self) -> Pipeline:
        """The trained stages. A tagger among the settings takes the place of theirs."""
        if self._pipeline is None:
            raise InputError(f"this {type(self).__name__} is not trained", "call fit first")
        if not isinstance(self.tagger, bool) and self.tagger is not self._pipeline.tagger:
            return replace(self._pipeline, tagger=self.tagger)
        return self._pipeline

    @pipeline.setter
    def pipeline(self, pipeline: Pipeline) -> None:
        self._pipeline, self.fold_cache = pipeline, {}

    @property
    def is_fitted(self) -> bool:
        return self._pipeline is not None

    @property
    def ranker(self) -> Any:
        """The trained instance of `ranker_class`."""
        return self.pipeline.ranker

    @property
    def metadata(self) -> TrainingMetadata:
        return self.pipeline.metadata

    @property
    def convention(self) -> Convention:
        """That of the training data."""
        return self.metadata.convention

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of the languages that the model learnt from; empty if they are not known."""
        return self.metadata.languages if self.is_fitted else ()

    @property
    def candidate_rule(self) -> str:
        return self.metadata.candidate_rule

    @property
    def has_tagger(self) -> bool:
        """Whether the model takes sentences without tags."""
        if not self.is_fitted:
            return not isinstance(self.tagger, bool)
        return self.pipeline.tagger is not None or Supplies.TAGS in self.ranker.supplies

    @property
    def knows_heads(self) -> bool:
        """Whether the model has a head for every word."""
        return self.is_fitted and Supplies.HEADS in self.ranker.supplies

    def needs_refit(self, sentences: Sequence[Sentence]) -> bool:
        """Whether the model has learnt from these, and can be trained again without them."""
        return self.metadata.has_seen(list(iter_checked(sentences))) and self._can_refit()

    def describe(self) -> dict[str, Any]:
        """Facts for `pparc info`."""
        return {
            "model": self.kind,
            "trained_on": "sentences" if self.metadata.whole else "word tuples",
            "convention": self.convention.heads,
            "candidates": self.candidate_rule,
        }

    def _fit(self, data: TrainingSet, trainer: Trainer) -> Ranker:
        """A new ranker. Like the next two methods, it leaves the model as it is."""
        raise NotImplementedError

    def _refit(self, data: TrainingSet, trainer: Trainer) -> Ranker:
        """A ranker like `self.ranker` that has learnt from one part of its training data."""
        return self._fit(data, trainer)

    def _fine_tune(self, data: TrainingSet, trainer: Trainer, epochs: int | None) -> Ranker:
        """`self.ranker`, after more training."""
        raise InputError(f"{self.kind} cannot go on training", "train it anew on all the data")

    def _can_refit(self) -> bool:
        return True

    def _fit_pipeline(self, data: TrainingSet, trainer: Trainer) -> Pipeline:
        ranker = self._fit(data, trainer)
        dev = data.dev or replace(data.train[:1], labels=np.array([-1]))
        pipeline = Pipeline.calibrated(data.metadata, ranker, dev, trainer.threads)
        return replace(pipeline, finder=_fit_finder(ranker, data.train, trainer))

    def _probabilities(self, instances: Instances) -> NDArray[np.float64]:
        if not isinstance(instances, Instances):
            raise InputError("a model predicts for instances", "use extract, or the model's attach")
        return self.pipeline.probabilities(instances, thread_count(self.threads))

    def _settings(self) -> State:
        """As they are saved."""
        return self.get_params() | {"tagger": self.tagger is not False, "threads": None}

    def _state(self) -> State:
        names = "history", "tokenizers", "repair_weights", "pp_threshold"
        own = {name: getattr(self, name) for name in names}
        return to_state(self.pipeline) | own | {"settings": self._settings()}

    @classmethod
    def _ranker_class_of(cls, stored: State) -> type[Ranker]:
        return cls.ranker_class

    @classmethod
    def _restore(cls, state: State) -> Self:
        model = cls(**state.pop("settings"))
        model.history = [Epoch(*epoch) for epoch in state.pop("history")]
        model.tokenizers = state.pop("tokenizers")
        model.repair_weights = tuple(state.pop("repair_weights"))
        model.pp_threshold = float(state.pop("pp_threshold"))
        ranker = construct(cls._ranker_class_of(state["ranker"]), state["ranker"])
        model.pipeline = construct(Pipeline, state | {"ranker": ranker})
        return model


def _fit_finder(ranker: Ranker, train: Instances, trainer: Trainer) -> ObjectFinder | None:
    is_needed = train.whole and Supplies.PPS not in ranker.supplies
    return ObjectFinder.fit(train, trainer) if is_needed else None


def labelled(data: Data, purpose: str) -> Instances:
    """The data as instances, of which some must have their head among their candidates."""
    instances = data if isinstance(data, Instances) else extract(data)
    if not np.any(instances.labels >= 0):
        path = instances.sentences[0].place()[0] if instances.sentences else None
        raise InputError(
            f"the {purpose} data has no PP with a known head",
            "check its tags and its head convention with `pparc info`",
            path,
        )
    return instances


def _held_out(train: Instances, dev: Data | None) -> tuple[Instances, Instances]:
    if isinstance(dev, Instances):
        return train, dev
    if dev is not None:
        rule = rule_of(train)
        return train, extract(dev, candidates=rule, convention=train.convention)
    most, last_tenth = train.split(0.1)
    return most if np.any(most.labels >= 0) else train, last_tenth

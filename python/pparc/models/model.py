"""The interface that every PP model shares."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self, SupportsIndex, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError, warn
from pparc.base.files import StrPath
from pparc.base.modelfile import Saveable
from pparc.base.resources import thread_count
from pparc.base.schema import State, to_state
from pparc.corpus.attachment import Attachment
from pparc.corpus.batch import Batch, Indices, iter_checked
from pparc.corpus.conventions import Convention
from pparc.corpus.extraction import extract
from pparc.corpus.formats.treebank import require_tags
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence, batches
from pparc.models import segments
from pparc.models.corrections import are_single_pps
from pparc.models.decisions import Decisions, Request
from pparc.models.estimator import Estimator
from pparc.models.metadata import TrainingMetadata, rule_of
from pparc.models.predictor import Predictor, complete_tags
from pparc.models.training.supervision import Supervision, TrainingSet
from pparc.models.training.trainer import Callback, Epoch, Trainer
from pparc.text.tagging.tagger import Tagger
from pparc.text.tokenising.tokenizer import Tokenizer, learnt_tokenizers
from pparc.vectors.table import Vectors

Data = Instances | Iterable[Sentence]
M = TypeVar("M", bound="Model")


@dataclass(eq=False, repr=False, kw_only=True)
class Model(Estimator, Saveable):
    """Finds the PPs of sentences, and decides which of its candidates each attaches to.

    Settings of every model:
        tagger: For input without tags. True trains one beside a model that learns from sentences
            and does not tag by itself. Another model may do the tagging too.
        seed: With `threads`, fixes every byte of the result.
        threads: By default, as many as the machine allows.

    A model is its settings and, once trained, a `Predictor`. There are two families. An analyser
    reads bare words, and gives everything in one pass. A ranker scores candidates, and has a tagger
    and a finder of PPs beside it. docs/architecture.md shows how to add a model.
    """

    can_learn_heads: ClassVar[bool] = False  # of every word, if it is trained on a treebank
    can_be_taught: ClassVar[bool] = False
    # A PP that is less likely is taken for a particle, or for a predicate as in "She is in Rome".
    pp_threshold = 0.3
    _bundled = cast("_Bundled | None", None)

    tagger: Tagger | Model | bool = True
    seed: int = 0
    threads: int | None = None

    def __post_init__(self) -> None:
        self.history: list[Epoch] = []
        self.repair_weights = 1.0, 1.0  # `repair`'s weights, without and with `rebuild`
        self.tokenizers: dict[str, Tokenizer] = {}  # by language; "" is that of the training data
        self.fold_cache: dict[object, object] = {}  # the last answers of `folds.out_of_fold`
        self._predictor: Predictor | None = None
        self._with_given_tagger: Predictor | None = None

    def __getstate__(self) -> State:
        return vars(self) | {"fold_cache": {}}

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(self.__getstate__())
        return other

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if self._bundled and self._bundled.matches(self):
            return self._bundled.reopen, (self._bundled.name, self.threads)
        return _blank, (type(self),), self.__getstate__() | {"_bundled": None}

    def pickle_by_name(self, name: str, reopen: Callable[[str, int | None], Model]) -> None:
        """Until anything but `threads` changes, a pickle holds only a call of `reopen`."""
        self._bundled = _Bundled(name, reopen, _Bundled.state_of(self))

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
        predictor = self._fit_predictor(data, trainer)
        trainer.close()
        self.predictor, self.history = predictor, trainer.history
        self.tokenizers = learnt_tokenizers(train.sentences)
        return self

    def refit(self, train: Instances, trainer: Trainer) -> Self:
        """A copy that has learnt from these instances instead, and keeps any calibration."""
        refitted = copy.copy(self)
        if not self.is_fitted:
            data = TrainingSet.of(*_held_out(train, None))
            refitted.predictor = self.clone(tagger=False)._fit_predictor(data, trainer)
            return refitted
        # The same sentences may come in the other convention, as a treebank's UD and SUD twins do.
        metadata = replace(self.metadata, convention=train.convention or self.convention)
        refitted.predictor = self._refit_predictor(TrainingSet(metadata, train), trainer)
        return refitted

    def fine_tune(
        self, corrections: Data, epochs: int | None = None, *, taught: Supervision | None = None
    ) -> Self:
        """Learn a few more examples. The vocabulary and calibration stay as they are.

        Single PPs in sentences, such as edited rows, are remembered by their hashes and change no
        weight. Trees and word tuples train the model further, at a low rate.

        Args:
            corrections: Sentences with trees, or instances.
            epochs: Passes over trees or word tuples; by default, the model chooses.
            taught: A teacher's decisions, for an analyser to learn from beside some trees.

        Example:
            >>> model.fine_tune(pparc.read_corrections("edited.tsv", model))
        """
        instances = labelled(corrections, "correction")
        if not are_single_pps(instances):
            instances = self.metadata.adapt(instances)
        if self.metadata.from_sentences and not instances.has_sentences:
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
        data = TrainingSet(self.metadata.including(instances), instances)
        if taught is not None and not (data.has_trees and self.describe()["family"] == "analyser"):
            finding = "only an analyser that is also given trees can go on learning from a teacher"
            raise InputError(finding, "train a new model with the teacher's decisions")
        data = data.with_taught(taught)
        trainer = Trainer(self.seed, thread_count(self.threads))
        self.predictor = self._fine_tune_predictor(data, trainer, epochs)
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
        morphology: bool = False,
        states: bool = False,
        pins: Indices | None = None,
    ) -> Decisions:
        """What `attach` says, as columns, from one pass over the sentences.

        Args:
            sentences: One batch. Their trees, if they have any, are not read.
            heads: Also give every word's likeliest heads. The model must have `knows_heads`.
            trees: Likewise, a labelled tree for each sentence, which has every PP whose
                probability reaches `pp_threshold`.
            morphology: Give the trees features and lemmas too, if the model knows them.
            states: Also give each word's vector, if the model is an analyser.
            pins: For each word of the batch, the head that its tree must give it, or -1.
        """
        predictor, threads = self.predictor, thread_count(self.threads)
        wanted = trees, heads, morphology
        request = Request(predictor.calibration, self.pp_threshold, *wanted, pins, threads, states)
        return predictor.decide(sentences, request)

    @overload
    def tag(self, sentences: Sentence) -> Sentence: ...
    @overload
    def tag(self, sentences: Sequence[Sentence]) -> list[Sentence]: ...
    def tag(self, sentences: Sentence | Sequence[Sentence]) -> Sentence | list[Sentence]:
        """The sentences, or the single sentence, with the model's tags where they have none."""
        threads = thread_count(self.threads)
        if self.is_fitted:
            tagged = self.predictor.tag(sentences, threads)
        else:
            tagger = None if isinstance(self.tagger, bool) else self.tagger
            require_tags(tagged := complete_tags(tagger, sentences, threads))
        return tagged[0] if isinstance(sentences, Sentence) else list(tagged)

    def states(self, sentences: Iterable[Sentence]) -> segments.Floats:
        """An analyser's vector for each word in its context, with the sentences laid end to end."""
        return self.predictor.states(Batch(iter_checked(sentences)), thread_count(self.threads))

    def word_vectors(self, words: Sequence[str] | None = None) -> Vectors:
        """What an analyser has learnt of words by themselves. By default, its whole lexicon."""
        return self.predictor.word_vectors(words)

    @property
    def predictor(self) -> Predictor:
        """What was learnt. A tagger among the settings takes the place of its own."""
        if self._predictor is None:
            raise InputError(f"this {type(self).__name__} is not trained", "call fit first")
        if isinstance(self.tagger, bool) or self.tagger is self._predictor.tagger:
            return self._predictor
        if self._with_given_tagger is None or self._with_given_tagger.tagger is not self.tagger:
            self._with_given_tagger = replace(self._predictor, tagger=self.tagger)
        return self._with_given_tagger

    @predictor.setter
    def predictor(self, predictor: Predictor) -> None:
        self._predictor, self._with_given_tagger, self.fold_cache = predictor, None, {}

    @property
    def is_fitted(self) -> bool:
        return self._predictor is not None

    @property
    def metadata(self) -> TrainingMetadata:
        return self.predictor.metadata

    @property
    def convention(self) -> Convention:
        """The head convention of the training data."""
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
        return self.predictor.can_tag

    @property
    def knows_heads(self) -> bool:
        """Whether the model has a head for every word."""
        return self.is_fitted and self.predictor.knows_heads

    def needs_refit(self, sentences: Sequence[Sentence]) -> bool:
        """Whether the model has learnt from these, and can be trained again without them."""
        return self.metadata.has_seen(list(iter_checked(sentences))) and self.predictor.can_refit

    def describe(self) -> dict[str, Any]:
        """Facts for `pparc info`."""
        return {
            "model": self.kind,
            "trained_on": "sentences" if self.metadata.from_sentences else "word tuples",
            "convention": self.convention.heads,
            "candidates": self.candidate_rule,
            "languages": list(self.languages),
        }

    def as_class(self, cls: type[M]) -> M:
        """A copy of another class with the same settings. It shares what this has learnt."""
        other = cls(**self.get_params())
        vars(other).update(vars(self))
        return other

    def _fit_predictor(self, data: TrainingSet, trainer: Trainer) -> Predictor:
        """Learn from the data. Like the next two methods, it leaves the model as it is."""
        raise NotImplementedError

    def _refit_predictor(self, data: TrainingSet, trainer: Trainer) -> Predictor:
        """A predictor like `self.predictor` that has learnt from one part of its training data."""
        raise NotImplementedError

    def _fine_tune_predictor(
        self, data: TrainingSet, trainer: Trainer, epochs: int | None
    ) -> Predictor:
        """`self.predictor`, after more training."""
        raise NotImplementedError

    def _probabilities(self, instances: Instances) -> NDArray[np.float64]:
        if not isinstance(instances, Instances):
            raise InputError("a model predicts for instances", "use extract, or the model's attach")
        predictor = self.predictor
        if not len(instances):
            return np.empty(0)
        logits = predictor.logits(instances, thread_count(self.threads))
        return segments.softmax(
            logits @ predictor.calibration[: logits.shape[1]], instances.offsets
        )

    def _settings(self) -> State:
        """The settings in the form in which they are saved."""
        return self.get_params() | {"tagger": self.tagger is not False, "threads": None}

    def _state(self) -> State:
        names = "history", "tokenizers", "repair_weights", "pp_threshold"
        own = {name: getattr(self, name) for name in names}
        return to_state(self.predictor) | own | {"settings": self._settings()}

    @classmethod
    def _restore_predictor(cls, state: State) -> Predictor:
        raise NotImplementedError

    @classmethod
    def _restore(cls, state: State) -> Self:
        model = cls(**state.pop("settings"))
        model.history = [Epoch(*epoch) for epoch in state.pop("history")]
        model.tokenizers = state.pop("tokenizers")
        model.repair_weights = tuple(state.pop("repair_weights"))
        model.pp_threshold = float(state.pop("pp_threshold"))
        model.predictor = cls._restore_predictor(state)
        return model


def _blank(cls: type[M]) -> M:
    return object.__new__(cls)


class _Bundled(NamedTuple):
    """A bundled model's name, and what the model was when it was opened."""

    name: str
    reopen: Callable[[str, int | None], Model]
    state: State

    @staticmethod
    def state_of(model: Model) -> State:
        caches = "threads", "fold_cache", "_with_given_tagger", "_bundled"
        state = {name: value for name, value in vars(model).items() if name not in caches}
        return state | {
            "class": type(model),
            "tokenizers": dict(model.tokenizers),
            "languages": model.languages,
        }

    def matches(self, model: Model) -> bool:
        return self.state_of(model) == self.state


def labelled(data: Data, purpose: str) -> Instances:
    """The data as instances. It is an error if no PP has its head among its candidates."""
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

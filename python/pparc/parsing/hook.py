"""Hooks that turn a PP model's decisions into features on arcs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from pparc.base import extension
from pparc.base.errors import InputError
from pparc.base.files import StrPath
from pparc.base.modelfile import Saveable
from pparc.base.progress import note
from pparc.catalogue.stored import as_model
from pparc.corpus.batch import Batch, Indices, iter_checked, offsets_of
from pparc.corpus.conventions import Convention
from pparc.corpus.sentence import Sentence, batches
from pparc.models.decisions import Decisions
from pparc.models.model import Model
from pparc.models.predictor import NO_HEADS
from pparc.models.segments import Floats, best, spread
from pparc.models.training.folds import FOLDS, Part, batch_indices, in_order, out_of_fold
from pparc.parsing.protocol import Reading

# How many of the core's features each mode has. Stored parsers rely on these, so never change one.
MODES = {"rich": 12, "plain": 1}
STACK_MODES = {"labelled": 66} | MODES

_NO_LABELS = np.zeros(0, np.uint8)


class PredictedArc(NamedTuple):
    """Words count from 1, and the head 0 is the root."""

    head: int
    dependent: int
    probability: float


class Proposals(NamedTuple):
    """For each of some dependents, a segment of possible heads. All are indices into a batch."""

    dependents: Indices
    offsets: Indices
    heads: Indices  # a dependent that is its own head is the root's
    probabilities: NDArray[np.float64] | Floats  # per head, given that there is such an arc
    weights: Floats  # per dependent, the probability that there is
    relations: NDArray[np.uint8] = _NO_LABELS  # per head; see `ProposedLabels`
    tags: NDArray[np.uint8] = _NO_LABELS  # per dependent

    def columns(self, batch: Batch) -> tuple[Indices, Indices, Indices, NDArray[Any]]:
        """For each arc: its sentence, its head and dependent from 1, and its probability."""
        words = spread(self.dependents, self.offsets)
        heads = np.where(self.heads == words, 0, batch.places[self.heads] + 1)
        probabilities = self.probabilities * spread(self.weights, self.offsets)
        return batch.sentence_of(words), heads, batch.places[words] + 1, probabilities


class ModelHook(Saveable):
    """What the two hooks share. A subclass says which arcs a model's decisions propose."""

    _reads_heads = False
    _modes = MODES
    _prefix: str

    def __init__(self, model: Model | StrPath, *, mode: str = "rich", folds: int = FOLDS) -> None:
        self.names_in(mode)
        if not isinstance(folds, int | np.integer):
            raise InputError(f"folds is {folds!r}", "give a whole number of 2 or more")
        self.model, self.mode, self.folds = as_model(model), mode, folds
        # Hooks on one model may be given one dictionary here, so that it reads no batch twice.
        self.memory: dict[str, Decisions] | None = None

    @property
    def feature_names(self) -> list[str]:
        return self.names_in(self.mode)

    @classmethod
    def names_in(cls, mode: str) -> list[str]:
        """The names of a mode's features, which cpp/runtime/arc_features.hpp defines."""
        if not isinstance(mode, str) or mode not in cls._modes:
            raise InputError(f"there is no mode {mode!r}", f"use {' or '.join(cls._modes)}")
        names = extension.models.FEATURE_NAMES[: cls._modes[mode]]
        return [f"{cls._prefix}_{name}" for name in names]

    @overload
    def features(self, sentences: Sentence) -> Indices: ...
    @overload
    def features(self, sentences: Iterable[Sentence]) -> list[Indices]: ...
    def features(self, sentences: Sentence | Iterable[Sentence]) -> Indices | list[Indices]:
        """For each sentence, an array of rows (dependent, head, feature).

        The dependent comes first here, whereas `arcs` puts the head first. Words count from 1,
        and `feature` indexes `feature_names`.

        Args:
            sentences: Any number of them; or a single one, whose own array is then returned.

        Example:
            >>> for dependent, head, feature in hook.features(sentence):
            ...     scores[dependent, head] += weights[feature]
        """
        decided = map(self.decide, batches(iter_checked(sentences)))
        found = [rows for decisions in decided for rows in self.rows(decisions)]
        return found[0] if isinstance(sentences, Sentence) else found

    def cross_fit(self, train: Iterable[Sentence]) -> list[Indices]:
        """What `features` would give if the model had not seen these sentences.

        The models of the folds state their confidence cautiously; docs/hook.md says why. A model
        that is not yet trained is first trained on these sentences, in place.
        """
        parts = self._out_of_fold(list(iter_checked(train)))
        return in_order((indices, self.rows(decisions)) for indices, decisions in parts)

    def is_in_sample(self, train: list[Sentence]) -> bool:
        """Whether `cross_fit` has to answer from a model that has learnt these sentences."""
        model = self.model
        return model.is_fitted and model.metadata.has_seen(train) and not model.needs_refit(train)

    @overload
    def arcs(self, sentences: Sentence) -> list[PredictedArc]: ...
    @overload
    def arcs(self, sentences: Iterable[Sentence]) -> list[list[PredictedArc]]: ...
    def arcs(self, sentences: Sentence | Iterable[Sentence]) -> list[Any]:
        """For each sentence, the predicted arcs as named tuples (head, dependent, probability).

        The head comes first here, whereas the rows of `features` begin with the dependent.

        Args:
            sentences: Any number of them; or a single one, whose own list is then returned.

        Example:
            >>> heads = {arc.dependent: arc.head for arc in hook.arcs(sentence)}
        """
        found: list[list[PredictedArc]] = []
        for batch in batches(iter_checked(sentences)):
            decisions, first = self.decide(batch), len(found)
            found += [[] for _ in batch]
            arcs = self._proposals(decisions)
            chosen = arcs.offsets[:-1] + best(arcs.probabilities, arcs.offsets)
            columns = (
                column[chosen].tolist() for column in arcs.columns(decisions.instances.batch)
            )
            for sentence, *arc in zip(*columns, strict=True):
                found[first + sentence].append(PredictedArc(*arc))
        return found[0] if isinstance(sentences, Sentence) else found

    def matrix(self, sentence: Sentence) -> NDArray[np.float32]:
        """The probability of every arc proposed, runners-up too, indexed [dependent, head]."""
        decisions = self.decide([sentence])
        batch = decisions.instances.batch
        _, heads, words, probabilities = self._proposals(decisions).columns(batch)
        matrix = np.zeros((len(sentence) + 1,) * 2, np.float32)
        matrix[words, heads] = probabilities
        return matrix

    def features_together(
        self, hooks: Sequence[object], sentences: list[Sentence]
    ) -> dict[int, list[Indices]]:
        """By their places in `hooks`, the features of those on this model, from one pass."""
        sharing = self._sharing(hooks)
        heads = any(hook._reads_heads for hook in sharing.values())
        found: dict[int, list[Indices]] = {place: [] for place in sharing}
        for batch in batches(sentences if sharing else ()):
            decisions = self._decide(batch, heads=heads)
            for place, hook in sharing.items():
                found[place] += hook.rows(decisions)
        return found

    def decide(self, sentences: Sequence[Sentence]) -> Decisions:
        return self._decide(sentences, heads=self._reads_heads)

    def rows(self, decisions: Decisions) -> list[Indices]:
        """The features that these decisions give."""
        batch, arcs = decisions.instances.batch, self._proposals(decisions)
        count = self._modes[self.mode]
        return extension.models.arc_features(batch.starts, batch.classes, *arcs, count)

    def _sharing(self, hooks: Sequence[object]) -> dict[int, ModelHook]:
        """The hooks on this model, by their places. A subclass may have features of its own."""
        return {
            place: hook
            for place, hook in enumerate(hooks)
            if (type(hook) is PPArcHook or type(hook) is StackHook) and hook.model is self.model
        }

    def _decide(self, batch: Sequence[Sentence], *, heads: bool, trees: bool = False) -> Decisions:
        if self.memory is None:
            return self.model.decide(batch, heads=heads, trees=trees, morphology=trees)
        if (key := Batch(batch).digest()) not in self.memory:
            whole = self.model.knows_heads
            self.memory[key] = self.model.decide(batch, heads=whole, trees=whole, morphology=whole)
        return self.memory[key]

    def _out_of_fold(self, train: list[Sentence], *, parse: bool = False) -> list[Part[Decisions]]:
        self._fit_if_untrained(train)
        return out_of_fold(self.model, train, self.folds, parse=parse) if train else []

    def _fit_if_untrained(self, train: list[Sentence]) -> None:
        if train and not self.model.is_fitted:
            note("the hook's model is not trained, so it is first trained on these sentences")
            self.model.fit(train)

    def _proposals(self, decisions: Decisions) -> Proposals:
        raise NotImplementedError


class PPArcHook(ModelHook):
    """Features on the arcs that attach PPs.

    Args:
        model: Any PP model, its file, or the name of a bundled one.
        convention: "ud" for arcs to the object, "preposition" for arcs to the preposition; by
            default, as in the model's training data.
        mode: "plain" is the paper's one feature on each predicted arc. "rich" adds levels of
            confidence, the runner-up, and the head's word class.
        folds: For `cross_fit`.

    Example:
        >>> parser = pparc.Parser([pparc.PPArcHook("fast")]).fit(train)
    """

    kind = "pp_arc_hook"
    _prefix = "pp"

    def __init__(
        self,
        model: Model | StrPath,
        convention: Convention | str | None = None,
        *,
        mode: str = "rich",
        folds: int = FOLDS,
    ) -> None:
        super().__init__(model, mode=mode, folds=folds)
        if isinstance(convention, Convention):
            convention = convention.heads
        self.convention = convention and Convention(convention).heads  # type: ignore[arg-type]

    @property
    def attaches_objects(self) -> bool:
        return (self.convention or self.model.convention.heads) == "ud"

    def stacked(self) -> StackHook:
        """The hook for the same model's heads of all words. It is plain only if this one is."""
        mode = "plain" if self.mode == "plain" else "labelled"
        return StackHook(self.model, mode=mode, folds=self.folds)

    def _proposals(self, decisions: Decisions) -> Proposals:
        found = decisions.instances
        dependents = found.objects if self.attaches_objects else found.prepositions
        probabilities = decisions.probabilities, decisions.object_probabilities
        return Proposals(dependents, found.offsets, found.candidates, *probabilities)


class StackHook(ModelHook):
    """Features on the heads, relations and tags that a model with `knows_heads` gives all words.

    Its gain is that of stacking a neural parser, and owes little to PPs. The arcs follow the
    annotation scheme of the model's treebank.

    Args:
        model: A model that parses, its file, or the name of a bundled one.
        mode: "labelled" has the features of "rich", and one for each of UD's relations and tags.
            "rich" and "plain" are as for `PPArcHook`, and give heads only.
        folds: For `cross_fit`.
    """

    kind = "stack_hook"
    _prefix = "stack"
    _reads_heads = True
    _modes = STACK_MODES

    def __init__(
        self, model: Model | StrPath, *, mode: str = "labelled", folds: int = FOLDS
    ) -> None:
        super().__init__(model, mode=mode, folds=folds)
        if not (self.model.knows_heads if self.model.is_fitted else self.model.can_learn_heads):
            raise InputError(*NO_HEADS)

    def read(
        self, hooks: Sequence[object], sentences: list[Sentence], *, out_of_fold: bool = False
    ) -> Reading | None:
        """As in `Stack`. Given tags are hidden, so that the model's are a second opinion."""
        if out_of_fold:
            self._fit_if_untrained(sentences)
        if self.mode != "labelled" or not self.model.has_tagger:
            return None
        if out_of_fold:
            parts = self._out_of_fold(sentences, parse=True)
        else:
            parts = [
                (
                    indices,
                    self._decide([sentences[i].bare() for i in indices], heads=True, trees=True),
                )
                for indices in batch_indices(sentences)
            ]
        opinions = in_order((indices, decisions.trees or ()) for indices, decisions in parts)
        features = {
            place: in_order((indices, hook.rows(decisions)) for indices, decisions in parts)
            for place, hook in self._sharing(hooks).items()
        }
        return Reading(opinions, features, out_of_fold and self.model.needs_refit(sentences))

    def trees(self, sentences: list[Sentence], pins: Indices | None) -> list[Sentence]:
        """As in `Stack`."""
        if pins is not None:
            return self.model.decide(sentences, trees=True, pins=pins).trees or []
        decided = (self._decide(batch, heads=False, trees=True) for batch in batches(sentences))
        return [tree for decisions in decided for tree in decisions.trees or ()]

    def _proposals(self, decisions: Decisions) -> Proposals:
        if decisions.heads is None or decisions.labels is None:
            raise InputError(*NO_HEADS)
        places, probabilities = decisions.heads
        kept = probabilities > 0
        counts = kept.sum(axis=1)
        words = counts.nonzero()[0].astype(np.int32)
        heads = (places + decisions.instances.batch.firsts[:, None])[kept]
        certain = np.ones(len(words), np.float32)
        labels = decisions.labels.relation_numbers[kept], decisions.labels.tag_numbers[words]
        offsets = offsets_of(counts[words])
        return Proposals(words, offsets, heads, probabilities[kept], certain, *labels)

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
from pparc.models.training.folds import FOLDS, in_order, out_of_fold

# How many of the core's features each mode has. Stored parsers rely on these, so never change one.
MODES = {"rich": 12, "plain": 1}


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

    def columns(self, batch: Batch) -> tuple[Indices, Indices, Indices, NDArray[Any]]:
        """For each arc: its sentence, its head and dependent from 1, and its probability."""
        words = spread(self.dependents, self.offsets)
        heads = np.where(self.heads == words, 0, batch.places[self.heads] + 1)
        probabilities = self.probabilities * spread(self.weights, self.offsets)
        return batch.sentence_of(words), heads, batch.places[words] + 1, probabilities


class ModelHook(Saveable):
    """What the two hooks share. A subclass says which arcs a model's decisions propose."""

    _reads_heads = False
    _prefix: str

    def __init__(self, model: Model | StrPath, *, mode: str = "rich", folds: int = FOLDS) -> None:
        if not isinstance(mode, str) or mode not in MODES:
            raise InputError(f"there is no mode {mode!r}", f"use {' or '.join(MODES)}")
        if not isinstance(folds, int | np.integer):
            raise InputError(f"folds is {folds!r}", "give a whole number of 2 or more")
        self.model, self.mode, self.folds = as_model(model), mode, folds

    @property
    def feature_names(self) -> list[str]:
        """cpp/runtime/arc_features.hpp defines the features."""
        names = extension.models.FEATURE_NAMES[: MODES[self.mode]]
        return [f"{self._prefix}_{name}" for name in names]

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
        sentences = list(iter_checked(train))
        if sentences and not self.model.is_fitted:
            note("the hook's model is not trained, so it is first trained on these sentences")
            self.model.fit(sentences)
        parts = out_of_fold(self.model, sentences, self.folds) if sentences else []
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
        _, heads, words, probabilities = self._proposals(decisions).columns(
            decisions.instances.batch
        )
        matrix = np.zeros((len(sentence) + 1,) * 2, np.float32)
        matrix[words, heads] = probabilities
        return matrix

    def features_together(
        self, hooks: Sequence[object], sentences: list[Sentence]
    ) -> dict[int, list[Indices]]:
        """By their places in `hooks`, the features of those on this model, from one pass."""
        sharing = {
            place: hook
            for place, hook in enumerate(hooks)
            # A subclass may have features of its own.
            if (type(hook) is PPArcHook or type(hook) is StackHook) and hook.model is self.model
        }
        heads = any(hook._reads_heads for hook in sharing.values())
        found: dict[int, list[Indices]] = {place: [] for place in sharing}
        for batch in batches(sentences if sharing else ()):
            decisions = self.model.decide(batch, heads=heads)
            for place, hook in sharing.items():
                found[place] += hook.rows(decisions)
        return found

    def decide(self, sentences: Sequence[Sentence]) -> Decisions:
        return self.model.decide(sentences, heads=self._reads_heads)

    def rows(self, decisions: Decisions) -> list[Indices]:
        """The features that these decisions give."""
        batch, arcs = decisions.instances.batch, self._proposals(decisions)
        return extension.models.arc_features(batch.starts, batch.classes, *arcs, MODES[self.mode])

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

    def _proposals(self, decisions: Decisions) -> Proposals:
        found = decisions.instances
        dependents = found.objects if self.attaches_objects else found.prepositions
        probabilities = decisions.probabilities, decisions.object_probabilities
        return Proposals(dependents, found.offsets, found.candidates, *probabilities)


class StackHook(ModelHook):
    """Features on the heads that a model with `knows_heads` predicts for all words.

    Its gain is that of stacking a small neural parser, and owes little to PPs. The arcs follow
    the annotation scheme of the model's treebank.
    """

    kind = "stack_hook"
    _prefix = "stack"
    _reads_heads = True

    def __init__(self, model: Model | StrPath, *, mode: str = "rich", folds: int = FOLDS) -> None:
        super().__init__(model, mode=mode, folds=folds)
        if not (self.model.knows_heads if self.model.is_fitted else self.model.can_learn_heads):
            raise InputError(*NO_HEADS)

    def _proposals(self, decisions: Decisions) -> Proposals:
        if decisions.heads is None:
            raise InputError(*NO_HEADS)
        places, probabilities = decisions.heads
        kept = probabilities > 0
        counts = kept.sum(axis=1)
        words = counts.nonzero()[0].astype(np.int32)
        heads = (places + decisions.instances.batch.firsts[:, None])[kept]
        certain = np.ones(len(words), np.float32)
        return Proposals(words, offsets_of(counts[words]), heads, probabilities[kept], certain)

"""Hooks that turn a PP model's decisions into features on arcs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError
from pparc.base.files import StrPath
from pparc.base.modelfile import Saveable
from pparc.base.progress import note
from pparc.corpus.batch import Indices, iter_checked
from pparc.corpus.conventions import Convention
from pparc.corpus.sentence import Sentence, batches
from pparc.corpus.tags import WordClass
from pparc.models.model import Model
from pparc.models.pipeline.decisions import Decisions
from pparc.models.pipeline.stages import NO_HEADS
from pparc.models.stored import as_model
from pparc.models.training.folds import FOLDS, in_order, out_of_fold

MODES = ("rich", "plain")

# An arc has the feature of every level that it reaches, so rare levels lean on common ones.
_LEVELS = np.array([0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.97])
_LEVEL_NAMES = [f"above_{100 * level:.0f}" for level in _LEVELS]
_HEAD_CLASSES = [WordClass.NOUN, WordClass.VERB, WordClass.ADJECTIVE]


class PredictedArc(NamedTuple):
    """Words count from 1, and the head 0 is the root."""

    head: int
    dependent: int
    probability: float


class Arcs(NamedTuple):
    """Possible arcs as columns, sentence by sentence, each dependent's best first."""

    sentences: Indices
    dependents: Indices
    heads: Indices
    probabilities: NDArray[np.floating[Any]]
    ranks: NDArray[np.integer[Any]]
    head_classes: NDArray[np.uint8]


class ModelHook(Saveable):
    """What the two hooks share. A subclass says which arcs a model's decisions propose."""

    _reads_heads = False
    _prefix: str

    def __init__(self, model: Model | StrPath, *, mode: str = "rich", folds: int = FOLDS) -> None:
        if mode not in MODES:
            raise InputError(f"there is no mode {mode!r}", "use rich or plain")
        if not isinstance(folds, int | np.integer):
            raise InputError(f"folds is {folds!r}", "give a whole number of 2 or more")
        self.model, self.mode, self.folds = as_model(model), mode, folds

    @property
    def feature_names(self) -> list[str]:
        names = ["best"]
        if self.mode == "rich":
            classes = [f"best_{word_class.name.lower()}" for word_class in _HEAD_CLASSES]
            names += ["runner_up", *_LEVEL_NAMES, *classes]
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

        A model that is not yet trained is first trained on them, in place.
        """
        sentences = list(iter_checked(train))
        if sentences and not self.model.is_fitted:
            note("the hook's model is not trained, so it is first trained on these sentences")
            self.model.fit(sentences)
        parts = out_of_fold(self.model, sentences, self.folds) if sentences else []
        return in_order((indices, self.rows(decisions)) for indices, decisions in parts)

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
            arcs, first = self._arcs(self.decide(batch)), len(found)
            found += [[] for _ in batch]
            columns = (column[arcs.ranks == 0].tolist() for column in arcs[:4])
            for sentence, dependent, head, probability in zip(*columns, strict=True):
                found[first + sentence].append(PredictedArc(head, dependent, probability))
        return found[0] if isinstance(sentences, Sentence) else found

    def matrix(self, sentence: Sentence) -> NDArray[np.float32]:
        """The probability of every arc proposed, runners-up too, indexed [dependent, head]."""
        arcs = self._arcs(self.decide([sentence]))
        matrix = np.zeros((len(sentence) + 1,) * 2, np.float32)
        matrix[arcs.dependents, arcs.heads] = arcs.probabilities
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
        arcs = self._arcs(decisions)
        is_best = arcs.ranks == 0
        fires = is_best[:, None]
        if self.mode == "rich":
            levels = arcs.probabilities[:, None] >= _LEVELS
            classes = (arcs.head_classes[:, None] == _HEAD_CLASSES) & fires
            fires = np.column_stack([is_best, (arcs.ranks == 1) & levels[:, 0], levels, classes])
        arc, feature = np.nonzero(fires)
        rows = np.column_stack([arcs.dependents[arc], arcs.heads[arc], feature]).astype(np.int32)
        n_sentences = len(decisions.instances.sentences)
        edges = np.searchsorted(arcs.sentences[arc], np.arange(n_sentences + 1))
        return [rows[first:end] for first, end in pairwise(edges.tolist())]

    def _arcs(self, decisions: Decisions) -> Arcs:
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

    def _arcs(self, decisions: Decisions) -> Arcs:
        found, order = decisions.instances, decisions.ranking()
        owners = found.instance_of
        sentences = found.sentence_of[owners]
        before = found.starts[sentences] - 1
        dependents = found.objects if self.attaches_objects else found.prepositions
        return Arcs(
            sentences,
            dependents[owners] - before,
            found.candidates[order] - before,
            decisions.probabilities[order] * decisions.object_probabilities[owners],
            np.arange(len(order)) - found.offsets[owners],
            found.batch.classes[found.candidates[order]],
        )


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

    def _arcs(self, decisions: Decisions) -> Arcs:
        if decisions.heads is None:
            raise InputError(*NO_HEADS)
        text, (places, probabilities) = decisions.instances, decisions.heads
        words, ranks = np.nonzero(probabilities)
        sentences = text.batch.sentence_of(words)
        heads, dependents = places[words, ranks], text.places[words]
        classes = text.batch.classes[text.starts[sentences] + heads]
        is_root = heads == dependents
        return Arcs(
            sentences,
            dependents + 1,
            np.where(is_root, 0, heads + 1),
            probabilities[words, ranks],
            ranks,
            np.where(is_root, np.uint8(WordClass.OTHER), classes),
        )

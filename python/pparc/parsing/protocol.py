"""The hook protocol: how anything at all can give the parser features on arcs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pparc.base.errors import InputError
from pparc.corpus.sentence import Sentence

_NO_ROWS = np.zeros((0, 3), np.int32)

Features = Mapping[int, Iterable[ArrayLike]]  # Those of some hooks, by their places in a list.


@runtime_checkable
class Hook(Protocol):
    """A source of binary features on arcs, whose weights the parser learns.

    A hook that has itself learned from the parser's training set should also have a method
    `cross_fit(train)`. It gets those sentences with their trees, once for each fit, and returns
    what `features` would if the hook had never seen them. One that cannot manage that should say
    so with `is_in_sample(train)`, and the parser then also learns to do without it.

    Hooks that can share their work may have `features_together(hooks, sentences)`, which returns
    the features of any of `hooks`, by their places in that list.
    """

    @property
    def feature_names(self) -> Sequence[str]: ...

    def features(self, sentences: list[Sentence], /) -> Iterable[ArrayLike]:
        """For each sentence, integer rows (dependent, head, feature).

        Words count from 1, head 0 is the root, and `feature` indexes `feature_names`. The sentences
        have tags and no tree.
        """
        ...


class Reading(NamedTuple):
    """What a stacked model makes of some sentences' bare words, in one pass."""

    opinions: list[Sentence]  # its parses
    features: Features  # of the hooks on that model
    is_refitted: bool = False  # Whether models of folds took its place.


@runtime_checkable
class Stack(Protocol):
    """A hook on a model that parses. The parser's tagger and labeller then read that model too."""

    def read(
        self, hooks: Sequence[Hook], sentences: list[Sentence], *, out_of_fold: bool = False
    ) -> Reading | None:
        """None if the hook has only its features to give."""
        ...

    def trees(self, sentences: list[Sentence], pins: NDArray[np.int32] | None) -> list[Sentence]:
        """The parses of the model alone, which reads any tags that the sentences have."""
        ...


def stack_among(hooks: Sequence[Hook]) -> Stack | None:
    return next((hook for hook in hooks if isinstance(hook, Stack)), None)


class HookRows(NamedTuple):
    """The rows of all hooks, with their features numbered in one sequence."""

    starts: NDArray[np.int32]  # of each sentence's rows, and then the number of rows
    rows: NDArray[np.int32]


def feature_names_of(hook: Hook) -> list[str]:
    """The hook's feature names, once it is known to be a hook."""
    if not isinstance(hook, Hook):
        raise InputError(
            f"{type(hook).__name__} is not a hook",
            "a hook has `feature_names` and `features(sentences)`; wrap a PP model in PPArcHook",
        )
    names = hook.feature_names
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise InputError(
            f"{type(hook).__name__}.feature_names is {names!r}", "give a list of names"
        )
    return [str(name) for name in names]


def is_in_sample(hook: Hook | None, train: list[Sentence]) -> bool:
    ask = getattr(hook, "is_in_sample", None)
    return bool(ask and ask(train))


def hook_rows(
    hooks: Sequence[Hook],
    sentences: list[Sentence],
    *,
    out_of_fold: bool = False,
    known: Features | None = None,
) -> HookRows:
    """Ask each hook for its features, unless they are `known`, and check them."""
    blocks, owners, n_features = [_NO_ROWS], [np.zeros(0, np.intp)], 0
    answers = dict(known or {})
    for place, hook in enumerate(hooks if sentences else ()):
        method = "cross_fit" if out_of_fold and hasattr(hook, "cross_fit") else "features"
        if place not in answers:
            given = list(sentences) if method == "cross_fit" else [s.blind() for s in sentences]
            if not out_of_fold and hasattr(hook, "features_together"):
                answers = hook.features_together(hooks, given) | answers
        answer = answers[place] if place in answers else getattr(hook, method)(given)
        count = len(feature_names_of(hook))
        rows, owner = _checked(answer, sentences, count, f"{type(hook).__name__}.{method}")
        rows[:, 2] += n_features
        blocks.append(rows)
        owners.append(owner)
        n_features += count
    owner = np.concatenate(owners)
    order = np.argsort(owner, kind="stable")
    starts = np.searchsorted(owner[order], np.arange(len(sentences) + 1))
    return HookRows(starts.astype(np.int32), np.concatenate(blocks)[order])


def _checked(
    answer: Iterable[ArrayLike], sentences: list[Sentence], n_features: int, source: str
) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """All of a hook's rows, and the index of each one's sentence."""
    items = list(answer) if isinstance(answer, Iterable) else []
    if len(items) != len(sentences):
        raise InputError(
            f"{source} gave {len(items)} results for {len(sentences)} sentences",
            "return a list of rows for each sentence, empty if need be",
        )
    arrays = [_as_rows(item, s, source) for item, s in zip(items, sentences, strict=True)]
    rows = np.concatenate(arrays)
    owner = np.repeat(np.arange(len(arrays)), [len(array) for array in arrays])
    words = np.array([len(sentence.words) for sentence in sentences])[owner]
    dependent, head, feature = rows.T
    for wrong, remedy in (
        ((dependent < 1) | (dependent > words), "dependents count from 1 to the last word"),
        ((head < 0) | (head > words), "heads count from 1 to the last word, and 0 is the root"),
        (head == dependent, "a word cannot be its own head"),
        ((feature < 0) | (feature >= n_features), f"features index the {n_features} feature_names"),
    ):
        if wrong.any():
            first = wrong.argmax()
            row = tuple(rows[first].tolist())
            finding = f"{source} gave the row {row} for a sentence of {words[first]} words"
            raise sentences[owner[first]].error(finding, remedy)
    return rows.astype(np.int32), owner


def _as_rows(item: ArrayLike, sentence: Sentence, source: str) -> NDArray[np.integer]:
    try:
        rows = np.asarray(item)
    except ValueError:
        found = "rows of unequal length"
    else:
        if not rows.size:
            return _NO_ROWS
        if rows.ndim == 2 and rows.shape[1] == 3 and rows.dtype.kind in "iu":
            return rows
        found = f"{rows.dtype} values in the shape {rows.shape}"
    raise sentence.error(f"{source} gave {found}", "give integer rows (dependent, head, feature)")

"""Predictions in CoNLL-U's MISC column, for parsers that cannot call Python."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from pparc.corpus.batch import Indices
from pparc.corpus.sentence import Sentence, batches
from pparc.models.decisions import Decisions
from pparc.models.training.folds import in_order, out_of_fold
from pparc.parsing.hook import PPArcHook, StackHook
from pparc.text.shown import shown_positions, without_markup

PP_KEYS = ("PPHead", "PPPreposition", "PPObject", "PPProbability", "PPFeatures")
STACK_KEYS = ("StackHead", "StackFeatures", "StackRelation", "StackTag")
MISC_KEYS = (*PP_KEYS, *STACK_KEYS)

_Marks = dict[int, dict[str, object]]  # by word, then by key


def annotate(
    hook: PPArcHook, sentences: Iterable[Sentence], *, stack: bool = False
) -> Iterator[Sentence]:
    """Copies with `PP_KEYS` on the word that attaches each PP; if `stack`, `STACK_KEYS` on all."""
    stack_hook = hook.stacked() if stack else None
    for batch in batches(sentences):
        decisions = hook.model.decide(list(map(without_markup, batch)), heads=stack)
        yield from _annotated(hook, stack_hook, batch, decisions)


def annotate_out_of_fold(
    hook: PPArcHook, train: Iterable[Sentence], *, stack: bool = False
) -> list[Sentence]:
    """The same for a parser's training set, with the features of `cross_fit`."""
    stack_hook, sentences = hook.stacked() if stack else None, list(train)
    shown = list(map(without_markup, sentences))
    return in_order(
        (indices, _annotated(hook, stack_hook, [sentences[i] for i in indices], decisions))
        for indices, decisions in out_of_fold(hook.model, shown, hook.folds)
    )


def _annotated(
    hook: PPArcHook, stack_hook: StackHook | None, sentences: list[Sentence], decisions: Decisions
) -> list[Sentence]:
    # The model counted only the words that it was shown.
    positions = [np.array([0, *shown_positions(sentence)]) for sentence in sentences]
    all_marks = list(_pp_marks(hook, decisions, positions))
    if stack_hook:
        for marks, more in zip(
            all_marks, _stack_marks(stack_hook, decisions, positions), strict=True
        ):
            for word, items in more.items():
                marks.setdefault(word, {}).update(items)
    return [
        sentence.with_misc(marks, drop=MISC_KEYS)
        for sentence, marks in zip(sentences, all_marks, strict=True)
    ]


def _renumbered(rows: Indices, positions: Indices) -> Indices:
    return np.column_stack([positions[rows[:, :2]], rows[:, 2]])


def _pp_marks(hook: PPArcHook, decisions: Decisions, positions: list[Indices]) -> Iterator[_Marks]:
    names = hook.feature_names
    for attachments, rows, own in zip(
        decisions.attachments(), hook.rows(decisions), positions, strict=True
    ):
        features = _features_by_word(_renumbered(rows, own), names)
        marks: _Marks = {}
        for pp in attachments:
            head, preposition, object_ = own[[pp.head, pp.preposition, pp.object]].tolist()
            word = object_ if hook.attaches_objects else preposition
            probability = f"{pp.probability * pp.object_probability:.4f}"
            values = head, preposition, object_, probability, ",".join(features[word])
            marks[word] = dict(zip(PP_KEYS, values, strict=True))
        yield marks


def _stack_marks(
    hook: StackHook, decisions: Decisions, positions: list[Indices]
) -> Iterator[_Marks]:
    """A model that does not tag gives no `StackTag`."""
    names, all_rows = hook.feature_names, hook.rows(decisions)
    assert decisions.labels is not None
    tags, relations = iter(decisions.labels.tags), iter(decisions.labels.relations)
    for rows in map(_renumbered, all_rows, positions):
        features, marks = _features_by_word(rows, names), {}
        for word, head, _ in rows[rows[:, 2] == names.index("stack_best")].tolist():
            values = head, ",".join(features[word]), next(relations), *islice(tags, 1)
            marks[word] = dict(zip(STACK_KEYS, values, strict=False))
        yield marks


def _features_by_word(rows: Indices, names: list[str]) -> dict[int, list[str]]:
    features = defaultdict(list)
    for word, head, feature in rows.tolist():
        features[word].append(f"{head}:{names[feature]}")
    return features

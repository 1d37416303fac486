"""Predictions in CoNLL-U's MISC column, for parsers that cannot call Python."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pparc.corpus.batch import Indices
from pparc.corpus.sentence import Sentence, batches
from pparc.models.pipeline.decisions import Decisions
from pparc.models.training.folds import in_order, out_of_fold
from pparc.parsing.hook import PPArcHook, StackHook

PP_KEYS = ("PPHead", "PPPreposition", "PPObject", "PPProbability", "PPFeatures")
STACK_KEYS = ("StackHead", "StackFeatures")
MISC_KEYS = (*PP_KEYS, *STACK_KEYS)

_Marks = dict[int, dict[str, object]]  # by word, then by key


def annotate(
    hook: PPArcHook, sentences: Iterable[Sentence], *, stack: bool = False
) -> Iterator[Sentence]:
    """Copies with `PP_KEYS` on the word that attaches each PP; if `stack`, `STACK_KEYS` on all."""
    stack_hook = StackHook(hook.model, mode=hook.mode) if stack else None
    for batch in batches(sentences):
        yield from _annotated(hook, stack_hook, batch, hook.model.decide(batch, heads=stack))


def annotate_out_of_fold(
    hook: PPArcHook, train: Iterable[Sentence], *, stack: bool = False
) -> list[Sentence]:
    """The same for a parser's training set, with the features of `cross_fit`."""
    stack_hook, sentences = StackHook(hook.model, mode=hook.mode) if stack else None, list(train)
    return in_order(
        (indices, _annotated(hook, stack_hook, [sentences[i] for i in indices], decisions))
        for indices, decisions in out_of_fold(hook.model, sentences, hook.folds)
    )


def _annotated(
    hook: PPArcHook, stack_hook: StackHook | None, sentences: list[Sentence], decisions: Decisions
) -> list[Sentence]:
    all_marks = list(_pp_marks(hook, decisions))
    if stack_hook:
        names = stack_hook.feature_names
        for marks, rows in zip(all_marks, stack_hook.rows(decisions), strict=True):
            features = _features_by_word(rows, names)
            for word, head, _ in rows[rows[:, 2] == names.index("stack_best")].tolist():
                values = head, ",".join(features[word])
                marks.setdefault(word, {}).update(zip(STACK_KEYS, values, strict=True))
    return [
        sentence.with_misc(marks, drop=MISC_KEYS)
        for sentence, marks in zip(sentences, all_marks, strict=True)
    ]


def _pp_marks(hook: PPArcHook, decisions: Decisions) -> Iterator[_Marks]:
    names = hook.feature_names
    for attachments, rows in zip(decisions.attachments(), hook.rows(decisions), strict=True):
        features = _features_by_word(rows, names)
        marks: _Marks = {}
        for pp in attachments:
            word = pp.object if hook.attaches_objects else pp.preposition
            probability = f"{pp.probability * pp.object_probability:.4f}"
            values = pp.head, pp.preposition, pp.object, probability, ",".join(features[word])
            marks[word] = dict(zip(PP_KEYS, values, strict=True))
        yield marks


def _features_by_word(rows: Indices, names: list[str]) -> dict[int, list[str]]:
    features = defaultdict(list)
    for word, head, feature in rows.tolist():
        features[word].append(f"{head}:{names[feature]}")
    return features

"""Predictions in CoNLL-U's MISC column, for parsers that cannot call Python."""

from collections.abc import Iterable, Iterator

from pparc.corpus.sentence import Sentence, batches
from pparc.models.pipeline.decisions import Decisions
from pparc.models.training.folds import in_order, out_of_fold
from pparc.parsing.hook import PPArcHook

MISC_KEYS = ("PPHead", "PPPreposition", "PPObject", "PPProbability", "PPFeatures")


def annotate(hook: PPArcHook, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Copies in which the word that attaches each PP carries `MISC_KEYS`."""
    for batch in batches(sentences):
        yield from _annotated(hook, batch, hook.decide(batch))


def annotate_out_of_fold(hook: PPArcHook, train: Iterable[Sentence]) -> list[Sentence]:
    """The same for a parser's training set, by models that have not seen each sentence."""
    sentences = list(train)
    return in_order(
        (indices, _annotated(hook, [sentences[i] for i in indices], decisions))
        for indices, decisions in out_of_fold(hook.model, sentences, hook.folds)
    )


def _annotated(hook: PPArcHook, sentences: list[Sentence], decisions: Decisions) -> list[Sentence]:
    names, annotated = hook.feature_names, []
    for sentence, attachments, rows in zip(
        sentences, decisions.attachments(), hook.rows(decisions), strict=True
    ):
        items = {}
        for pp in attachments:
            word = pp.object if hook.attaches_objects else pp.preposition
            own = rows[rows[:, 0] == word, 1:].tolist()
            features = ",".join(f"{head}:{names[feature]}" for head, feature in own)
            probability = f"{pp.probability * pp.object_probability:.4f}"
            values = pp.head, pp.preposition, pp.object, probability, features
            items[word] = dict(zip(MISC_KEYS, values, strict=True))
        annotated.append(sentence.with_misc(items, drop=MISC_KEYS))
    return annotated

"""Pages for results that are made elsewhere: experiments and attachments."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from pparc.corpus.attachment import Attachment
from pparc.corpus.sentence import Sentence
from pparc.evaluation.examples import Arc, Examples
from pparc.evaluation.reliability import Bin
from pparc.evaluation.report import Page
from pparc.evaluation.scores import Comparison, Score, score_charts, score_rows

_ALTERNATIVES_SHOWN = 2
_LEAST_PROBABILITY_SHOWN = 0.02


def experiment_page(
    comparison: Comparison,
    others: Mapping[str, Score] | None = None,
    reliability: Sequence[Bin] = (),
) -> Page:
    """The parser alone against the parser with PP arcs, and other rows such as the oracle's.

    `reliability` is the PP model's, from its `Evaluation`.
    """
    scores = {"Parser alone": comparison.before, "With PP arcs": comparison.after}
    return replace(
        comparison.page(),
        title="What PP arcs do for the parser",
        table=score_rows({**scores, **(others or {})}),
        charts=score_charts(scores),
        reliability=reliability,
    )


def attachments_page(
    sentences: Iterable[Sentence], attachments: Iterable[Iterable[Attachment]]
) -> Page:
    """Each PP with its head and likeliest alternatives, from what `model.attach` gives."""
    examples = Examples("Prepositional phrases")
    for sentence, found in zip(sentences, attachments, strict=True):
        for attachment in found:
            arcs = [Arc("", attachment.head, None, attachment.probability)] + [
                Arc("", head, None, probability, minor=True)
                for head, probability in attachment.alternatives[:_ALTERNATIVES_SHOWN]
                if probability >= _LEAST_PROBABILITY_SHOWN
            ]
            examples.add(sentence, attachment, arcs)
    return Page("Where each PP attaches", examples=examples)

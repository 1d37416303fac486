"""The page of an experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pparc.evaluation.reliability import Bin
from pparc.evaluation.report import Page
from pparc.evaluation.scores import Comparison, Score, score_charts, score_rows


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

"""The main job: what predicted PP arcs, and perfect ones, do for a parser."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pparc.base.progress import note
from pparc.corpus.conventions import Convention, gold_pps, settle_convention
from pparc.corpus.extraction import extract
from pparc.corpus.sentence import Sentence
from pparc.corpus.treebank import require_trees
from pparc.evaluation.accuracy import Evaluation, evaluate
from pparc.evaluation.breakdown import format_table
from pparc.evaluation.pages import experiment_page
from pparc.evaluation.report import Page, Report
from pparc.evaluation.scores import Comparison, Score, compare, score, score_rows
from pparc.models.context.context_ranker import ContextRanker
from pparc.models.model import Model
from pparc.models.training.folds import FOLDS
from pparc.parsing.hook import PPArcHook, StackHook
from pparc.parsing.parser import Parser
from pparc.parsing.protocol import Hook


@dataclass(frozen=True)
class Experiment(Report):
    """`comparison` is of `baseline` with `predicted`; `model` is the PP model's own accuracy."""

    comparison: Comparison
    oracle: Score
    stacked: Score | None
    model: Evaluation

    @property
    def baseline(self) -> Score:
        return self.comparison.before

    @property
    def predicted(self) -> Score:
        return self.comparison.after

    @property
    def p_value(self) -> float:
        """Of the change in PP accuracy."""
        return self.comparison.p_value

    def as_dict(self) -> dict[str, Any]:
        result = self.comparison.as_dict()
        rows = {"baseline": result.pop("before"), "predicted": result.pop("after")}
        if self.stacked:
            rows["stacked"] = self.stacked.as_dict()
        return rows | {"oracle": self.oracle.as_dict(), **result, "model": self.model.as_dict()}

    def page(self) -> Page:
        return experiment_page(self.comparison, self._further_rows(), self.model.reliability)

    def __str__(self) -> str:
        rows = {"Parser alone": self.baseline, "With predicted PP arcs": self.predicted}
        table = format_table(score_rows(rows | self._further_rows()))
        alone = f"The PP model alone: {self.model.accuracy:.2f}"
        return f"{table}\n{self.comparison.summary()}\n{alone}"

    def _further_rows(self) -> dict[str, Score]:
        stacked = {"With PP arcs and stacked heads": self.stacked} if self.stacked else {}
        return stacked | {"With oracle PP arcs": self.oracle}


def run_experiment(
    train: Iterable[Sentence],
    dev: Iterable[Sentence] | None,
    test: Iterable[Sentence],
    *,
    model: Model | None = None,
    parser: Parser | None = None,
    mode: str = "rich",
    stack: bool = False,
    folds: int = FOLDS,
    convention: Convention | str | None = None,
) -> Experiment:
    """Train a parser alone and with a PP model's arcs, and score both beside the oracle.

    `model` is trained first unless it is already; `parser` only lends its settings. The oracle is
    the parser alone with the gold PP arcs forced.
    """
    train, gold = list(train), list(test)
    dev = None if dev is None else list(dev)
    require_trees(gold)
    convention, _ = settle_convention(train, convention)
    parser = parser or Parser()
    model = model or ContextRanker(tagger=False)
    hooks = pp_hooks(model, train, dev, convention, mode=mode, stack=stack, folds=folds)
    words = [s.blind() for s in gold]
    if parser.predicted_tags:
        words = [Sentence(s.words, states=s.states) for s in gold]

    def trained(title: str, hooks: Sequence[Hook]) -> Parser:
        note(f"training the parser {title}")
        return parser.with_hooks(hooks).fit(train, dev)

    alone = trained("alone", [])
    pins = [[(pp.head, convention.dependent(pp)) for pp in gold_pps(s, convention)] for s in gold]
    baseline, oracle = alone.parse(words), alone.parse(words, pins)
    predicted = trained("with PP arcs", hooks[:1]).parse(words)
    stacked = trained("with stacked heads too", hooks).parse(words) if stack else None
    return Experiment(
        compare(gold, baseline, predicted, convention),
        score(gold, oracle, convention),
        None if stacked is None else score(gold, stacked, convention),
        evaluate(model, gold, convention=convention),
    )


def pp_hooks(
    model: Model,
    train: list[Sentence],
    dev: list[Sentence] | None,
    convention: Convention | str | None = None,
    *,
    mode: str = "rich",
    stack: bool = False,
    folds: int = FOLDS,
) -> list[Hook]:
    """Hooks for a parser of this treebank. Trains the model on it, unless it is trained."""
    convention, _ = settle_convention(train, convention)
    hooks: list[Hook] = [PPArcHook(model, convention.heads, mode=mode, folds=folds)]
    if stack:
        hooks.append(StackHook(model, folds=folds))
    if not model.is_fitted:
        note(f"training the PP model ({model.kind})")
        model.fit(extract(train, convention=convention), dev)
    return hooks

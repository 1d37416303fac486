"""The main job: what predicted PP arcs, and perfect ones, do for a parser."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pparc.base.arguments import checked
from pparc.base.errors import InputError
from pparc.base.files import StrPath, atomic_write, check_writable
from pparc.base.progress import logger
from pparc.corpus.conventions import Convention, gold_pps, settle_convention
from pparc.corpus.extraction import extract
from pparc.corpus.sentence import Sentence
from pparc.corpus.treebank import require_trees, write_treebank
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

steps = logger.getChild(
    "experiment"
)  # apart from other notes, so that the demo can show only these
_TITLES = {"baseline": "alone", "predicted": "with PP arcs", "stacked": "with stacked heads too"}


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
        return "\n".join([table, self.comparison.summary(), alone, *self._two_fixes()])

    def _two_fixes(self) -> Iterator[str]:
        """From the sentences nearest to a dozen words, which read at a glance."""
        fixes = [example for example in self.comparison.changes.kept if example.outcome == "fixed"]
        for fix in sorted(fixes, key=lambda fix: abs(len(fix.sentence) - 12))[:2]:
            words = ["the root", *(f'"{word}"' for word in fix.sentence.words)]
            first, last = sorted([fix.preposition, fix.object])
            phrase = " ".join(fix.sentence.words[first - 1 : last])
            before, after = (words[arc.head or 0] for arc in fix.arcs)
            yield f"\nFixed by the hook: {fix.sentence.text}"
            yield f'  "{phrase}" moved from {before} to {after}'

    def _further_rows(self) -> dict[str, Score]:
        stacked = {"With PP arcs and stacked heads": self.stacked} if self.stacked else {}
        return stacked | {"With oracle PP arcs": self.oracle}


@checked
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
    folder: StrPath | None = None,
) -> Experiment:
    """Train a parser alone and with a PP model's arcs, and score both beside the oracle.

    The oracle is the parser alone, made to use the gold PP arcs.

    Args:
        train: Sentences with trees.
        dev: Chooses the epochs; if None, the last tenth of `train` does.
        test: Sentences with trees, on which the parsers are scored.
        model: The PP model, which is trained first unless it is already.
        parser: An untrained parser, which only lends its settings.
        mode: Of the features, as in `PPArcHook`.
        stack: Also train a parser with a `StackHook`.
        folds: For the out-of-fold features of `train`.
        convention: "ud" or "preposition"; by default, that of `train`.
        folder: Keeps `pp.pparc`, `results.json`, each parser as `NAME.pparc` and its parses as
            `NAME.conllu`. The names are baseline, predicted, stacked and (parses only) oracle.

    Example:
        >>> print(pparc.run_experiment(train, None, test, parser=pparc.Parser(order=1)))
    """
    train, gold = list(train), list(test)
    dev = None if dev is None else list(dev)
    require_trees(gold)
    convention, _ = settle_convention(train, convention)
    parser = parser or Parser()
    model = model or ContextRanker(tagger=False)
    if folder is not None:
        folder = _ready(Path(folder), [*train, *(dev or ()), *gold])
    hooks = pp_hooks(model, train, dev, convention, mode=mode, stack=stack, folds=folds)
    if folder:
        model.save(folder / "pp.pparc")
    words = [
        Sentence(s.words, states=s.states) if parser.predicted_tags else s.blind() for s in gold
    ]
    pins = [[(pp.head, convention.dependent(pp)) for pp in gold_pps(s, convention)] for s in gold]

    parses = {}
    for n_hooks, name in enumerate(list(_TITLES)[: len(hooks) + 1]):
        steps.info(f"training the parser {_TITLES[name]}")
        trained = parser.with_hooks(hooks[:n_hooks]).fit(train, dev)
        parses[name] = trained.parse(words)
        if name == "baseline":
            parses["oracle"] = trained.parse(words, pins)
        if folder:
            trained.save(folder / f"{name}.pparc")
    result = Experiment(
        compare(gold, parses["baseline"], parses["predicted"], convention),
        score(gold, parses["oracle"], convention),
        score(gold, parses["stacked"], convention) if stack else None,
        evaluate(model, gold, convention=convention),
    )
    if folder:
        for name, trees in parses.items():
            write_treebank(map(_in_lines_of, gold, trees), folder / f"{name}.conllu")
        with atomic_write(folder / "results.json") as file:
            json.dump(result.as_dict(), file, ensure_ascii=False, indent=2)
    return result


def _ready(folder: Path, inputs: list[Sentence]) -> Path:
    """The folder, made and checked before any training."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot make this folder: {error.strerror}", "name another", folder
        ) from None
    check_writable(folder / "results.json")
    read = {os.path.realpath(path) for path in {s.place()[0] for s in inputs} if path}
    for path in (folder / f"{name}.conllu" for name in (*_TITLES, "oracle")):
        if os.path.realpath(path) in read:
            raise InputError("the experiment would replace its input", "name another folder", path)
    return folder


def _in_lines_of(gold: Sentence, parse: Sentence) -> Sentence:
    """With the comments and multiword tokens that other scorers need."""
    return parse.replace(source=gold.source, misc=gold.misc)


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
        steps.info(f"training the PP model ({model.kind})")
        model.fit(extract(train, convention=convention), dev)
    return hooks

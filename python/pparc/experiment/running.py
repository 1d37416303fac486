"""The main job: what a model's PP arcs, its other heads, and perfect PP arcs do for a parser."""

import json
import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

from pparc.base.errors import InputError
from pparc.base.files import StrPath, atomic_write, check_writable
from pparc.corpus.conventions import Convention, gold_pps, settle_convention
from pparc.corpus.formats.treebank import require_trees, write_treebank
from pparc.corpus.sentence import Sentence
from pparc.evaluation.accuracy import evaluate
from pparc.evaluation.experiment import TITLES, Experiment
from pparc.evaluation.scores import compare
from pparc.experiment.hooking import RememberingHook, model_for, pp_hooks, steps
from pparc.models.decisions import Decisions
from pparc.models.model import Model
from pparc.models.training.folds import FOLDS
from pparc.parsing.hook import ModelHook
from pparc.parsing.model_parser import ModelParser
from pparc.parsing.parser import Parser
from pparc.text.tagging.tagger import Tagger


def run_experiment(
    train: Iterable[Sentence],
    dev: Iterable[Sentence] | None,
    test: Iterable[Sentence],
    *,
    model: Model | StrPath | None = None,
    parser: Parser | None = None,
    mode: str = "rich",
    stack: bool | None = None,
    folds: int = FOLDS,
    convention: Convention | str | None = None,
    folder: StrPath | None = None,
) -> Experiment:
    """Train a parser alone, with a model's PP arcs, and stacked on all its heads; and score them.

    Beside them stand the oracle, which is the parser alone made to use the gold PP arcs, and the
    model's own trees.

    Args:
        train: Sentences with trees.
        dev: Chooses the epochs; if None, the last tenth of `train` does.
        test: Sentences with trees, on which the parsers are scored.
        model: A PP model, its file or a bundled name. One that is not trained is trained first.
            By default, `balanced` for English and `multilingual` for any other language.
        parser: An untrained parser, which only lends its settings.
        mode: Of the features, as in `PPArcHook`.
        stack: Whether to train the stacked parser; by default, if the model predicts every head.
        folds: For the out-of-fold features of `train`.
        convention: "ud" or "preposition"; by default, that of `train`.
        folder: Keeps `pp.pparc`, `results.json`, each parser as `NAME.pparc` and each row's parses
            as `NAME.conllu`.

    Example:
        >>> print(pparc.run_experiment(train, None, test, parser=pparc.Parser(order=1)))
    """
    trial = Trial(train, dev, test, parser or Parser(), convention, folder)
    model = model_for(trial.train, model, threads=trial.parser.threads)
    how = trial.train, trial.dev, trial.convention
    return trial.run(pp_hooks(model, *how, mode=mode, stack=stack, folds=folds))


class Trial:
    """Trains parsers that differ only in their hooks, and keeps their parses of one test set."""

    def __init__(
        self,
        train: Iterable[Sentence],
        dev: Iterable[Sentence] | None,
        test: Iterable[Sentence],
        parser: Parser,
        convention: Convention | str | None = None,
        folder: StrPath | None = None,
    ) -> None:
        self.train, self.gold, self.parser = list(train), list(test), parser
        self.dev = None if dev is None else list(dev)
        require_trees(self.gold)
        self.convention, _ = settle_convention(self.train, convention)
        inputs = [*self.train, *(self.dev or ()), *self.gold]
        self.folder = None if folder is None else _ready(Path(folder), inputs)
        self.unparsed = [
            Sentence(s.words, states=s.states, source=s.source) if parser.predicted_tags else s
            for s in map(Sentence.blind, self.gold)
        ]
        self.parses: dict[str, list[Sentence]] = {}
        self._tagger: Tagger | None = None
        self._decided: dict[Model, dict[str, list[Decisions]]] = {}

    def run(self, hooks: Sequence[ModelHook]) -> Experiment:
        """Add the usual rows for what `pp_hooks` gave, and compare all with the parser alone."""
        model = hooks[0].model
        if self.folder:
            model.save(self.folder / "pp.pparc")
        baseline = self.add_parser("baseline", [])
        self.parses["oracle"] = baseline.parse(self.unparsed, self.gold_arcs())
        self.add_parser("predicted", hooks[:1])
        if len(hooks) > 1:
            self.add_parser("stacked", hooks)
        if model.knows_heads:
            self.parses["model_alone"] = ModelParser(model).parse(self.unparsed)

        with warnings.catch_warnings():  # The report itself says this of the model's trees.
            warnings.filterwarnings("ignore", "the gold trees and the parse disagree")
            gains = {
                name: compare(self.gold, self.parses["baseline"], trees, self.convention)
                for name, trees in self.parses.items()
                if name != "baseline"
            }
        own = evaluate(model, self.gold, convention=self.convention)
        result = Experiment(gains, own, model.convention.heads == self.convention.heads)
        if self.folder:
            for name, trees in self.parses.items():
                write_treebank(map(_in_lines_of, self.gold, trees), self.folder / f"{name}.conllu")
            with atomic_write(self.folder / "results.json") as file:
                json.dump(result.as_dict(), file, ensure_ascii=False, indent=2)
        return result

    def add_parser(self, name: str, hooks: Sequence[ModelHook]) -> Parser:
        steps.info(f"training a parser for the row {TITLES[name]!r}")
        stand_ins = [RememberingHook(h, self._decided.setdefault(h.model, {})) for h in hooks]
        parser = self.parser.with_hooks(stand_ins).fit(self.train, self.dev, tagger=self._tagger)
        self.parses[name], self._tagger = parser.parse(self.unparsed), parser.tagger
        parser.restore_hooks(hooks)
        if self.folder:
            parser.save(self.folder / f"{name}.pparc")
        return parser

    def gold_arcs(self) -> list[list[tuple[int, int]]]:
        """The oracle's pins."""
        return [
            [(pp.head, self.convention.dependent(pp)) for pp in gold_pps(s, self.convention)]
            for s in self.gold
        ]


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
    for path in (folder / f"{name}.conllu" for name in TITLES):
        if os.path.realpath(path) in read:
            raise InputError("the experiment would replace its input", "name another folder", path)
    return folder


def _in_lines_of(gold: Sentence, parse: Sentence) -> Sentence:
    """With the comments and multiword tokens that other scorers need."""
    return parse.replace(source=gold.source, misc=gold.misc)

"""The main job: what a model's PP arcs, its other heads, and perfect PP arcs do for a parser."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pparc.base.errors import InputError
from pparc.base.files import StrPath, atomic_write, check_writable
from pparc.corpus.conventions import Convention, gold_pps, settle_convention
from pparc.corpus.formats.treebank import require_trees, write_treebank
from pparc.corpus.sentence import BLANK, Sentence, batches
from pparc.evaluation.accuracy import evaluate
from pparc.evaluation.experiment import RIVALS, TITLES, Experiment
from pparc.evaluation.scores import Comparison, compare
from pparc.experiment.hooking import model_for, pp_hooks, steps
from pparc.models.decisions import Decisions
from pparc.models.model import Model
from pparc.models.training.folds import FOLDS
from pparc.parsing.hook import ModelHook, StackHook
from pparc.parsing.parser import BATCH_WORDS, Parser
from pparc.text.tagging.hashing import column_of
from pparc.text.tagging.tagger import Tagger

_LEAST_SHARED_RELATIONS = 0.85  # of the words of the model's trees, if it has the treebank's scheme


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
    model's own trees. These rows have gold tags. The last parser, which is the one that
    `train-parser` gives, and the model are then also scored from bare words.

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
        self.unparsed = list(
            map(Sentence.bare if parser.predicted_tags else Sentence.blind, self.gold)
        )
        self.bare = [sentence.bare() for sentence in self.gold]
        self.parses: dict[str, list[Sentence]] = {}
        self.decided: dict[Model, dict[str, Decisions]] = {}  # the `memory` of each model's hooks
        self._tagger: Tagger | None = None

    def run(self, hooks: Sequence[ModelHook]) -> Experiment:
        """Add the usual rows for what `pp_hooks` gave, and compare all with the parser alone."""
        model = hooks[0].model
        if self.folder:
            model.save(self.folder / "pp.pparc")
        other_scheme = self.add_usual_rows(hooks)
        own = evaluate(model, self.gold, convention=self.convention)
        result = Experiment(self.gains(), own, self.over_model(), other_scheme)
        if self.folder:
            for name, trees in self.parses.items():
                write_treebank(map(_in_lines_of, self.gold, trees), self.folder / f"{name}.conllu")
            with atomic_write(self.folder / "results.json") as file:
                json.dump(result.as_dict(), file, ensure_ascii=False, indent=2)
        return result

    def add_usual_rows(self, hooks: Sequence[ModelHook]) -> str | None:
        """If the model alone is left out because of its scheme, say why."""
        model = hooks[0].model
        baseline = self.add_parser("baseline", [])
        self.parses["oracle"] = baseline.parse(self.unparsed, self.gold_arcs())
        is_stacked, has_bare_rows = len(hooks) > 1, self.parser.predicted_tags is None
        last = self.add_parser("predicted", hooks[:1], is_last=not is_stacked)
        if is_stacked:
            last = self.add_parser("stacked", hooks, is_last=True)
        if has_bare_rows:
            self.parses["bare"] = self._parse(last, self.bare)
        return self._add_model_alone(model, has_bare_rows) if model.knows_heads else None

    def gains(self) -> dict[str, Comparison]:
        """Each other row against the parser alone."""
        return self._compared({name: "baseline" for name in self.parses if name != "baseline"})

    def over_model(self) -> dict[str, Comparison]:
        return self._compared(RIVALS)

    def _compared(self, rivals: dict[str, str]) -> dict[str, Comparison]:
        return {
            name: compare(self.gold, self.parses[rival], self.parses[name], self.convention)
            for name, rival in rivals.items()
            if name in self.parses and rival in self.parses
        }

    def add_parser(self, name: str, hooks: Sequence[ModelHook], *, is_last: bool = False) -> Parser:
        """Only the last parser will get bare words, so by default the others learn gold tags."""
        steps.info(f"training a parser for the row {TITLES[name]!r}")
        parser = self.parser.with_hooks(hooks)
        if not is_last:
            parser.predicted_tags = bool(parser.predicted_tags)
        with self._remembering(hooks):
            # A stacked parser's tagger reads the model, so it is that parser's own.
            parser.fit(self.train, self.dev, tagger=None if len(hooks) > 1 else self._tagger)
        self._tagger = self._tagger or parser.tagger
        self.parses[name] = self._parse(parser, self.unparsed)
        if self.folder:
            parser.save(self.folder / f"{name}.pparc")
        return parser

    def _parse(self, parser: Parser, sentences: list[Sentence]) -> list[Sentence]:
        with self._remembering(parser.hooks):
            return parser.parse(sentences)

    def _add_model_alone(self, model: Model, has_bare_rows: bool) -> str | None:
        """Add the model's own rows, or else say how its scheme differs from the treebank's."""
        if model.convention.heads != self.convention.heads:
            return "the model and the treebank disagree on whether a preposition heads its PP"
        trees = self._trees_of(model, self.unparsed)
        known = {r.partition(":")[0] for r in column_of(self.train, "relations")}
        shared = [r.partition(":")[0] in known for r in column_of(trees, "relations")]
        if known != {BLANK} and sum(shared) < _LEAST_SHARED_RELATIONS * len(shared):
            return "the treebank's relations are not the model's"
        self.parses["model_alone"] = trees
        if has_bare_rows and model.has_tagger:
            self.parses["model_alone_bare"] = self._trees_of(model, self.bare)
        return None

    def _trees_of(self, model: Model, sentences: list[Sentence]) -> list[Sentence]:
        with self._remembering([hook := StackHook(model)]):
            # These are the parser's own batches, which the model remembers.
            parts = batches(sentences, BATCH_WORDS)
            return [tree for batch in parts for tree in hook.trees(batch, None)]

    @contextmanager
    def _remembering(self, hooks: Sequence[object]) -> Iterator[None]:
        """Meanwhile, a model reads each batch once for any number of parsers."""
        ours = [hook for hook in hooks if isinstance(hook, ModelHook)]
        for hook in ours:
            hook.memory = self.decided.setdefault(hook.model, {})
        try:
            yield
        finally:
            for hook in ours:
                hook.memory = None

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

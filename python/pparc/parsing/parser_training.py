"""Trains a parser's weights: first the pruner, then trees and relations epoch by epoch."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np

from pparc.base import extension
from pparc.base.checkpoint import Checkpoint
from pparc.base.modelfile import State
from pparc.base.progress import note, progress
from pparc.base.schema import construct
from pparc.corpus.sentence import Sentence
from pparc.parsing.constraints import FREE
from pparc.parsing.encoding import Corpus
from pparc.parsing.search import UNDER_ROOT, UNDER_WORD, ParsingModel, Search
from pparc.text.tagging.hashed_weights import AveragedWeights, WeightTable, table_bits
from pparc.text.tagging.hashing import Hashes, Integers, flatten

_PRUNER_EPOCHS, _PRUNER_FOLDS = 3, 3
_BEAMS = {1: (6, 4.5), 2: (8, 6.0), 3: (8, 6.0)}  # by order; wider ones gain nothing
_STACKED_BEAM = 3, 4.5  # A trusted model's own heads are searched too, and are mostly right.
# The share of arcs that may need lifting in a treebank that counts as projective. At order 1
# nothing penalises a crossing, so allowing them pays only where they are common.
_MOST_LIFTED = {1: 0.04, 2: 0.005, 3: 0.005}
_TREE = {"rate": 0.05, "dropout": 0.4}
_LABELLER = {"rate": 0.05, "dropout": 0.2}
_PRUNER = {"rate": 0.2, "dropout": 0.15}
# A hook that has learnt the training set leaves the parser too few errors to learn from, so each
# epoch hides it in this share of the sentences. That adds 0.2 UAS on EWT dev and on Sequoia dev,
# where making its features less sure adds nothing.
_HOOK_DROPOUT = 0.3
_GUESSED_SHARE = 0.5  # of the sentences of each epoch have predicted tags, if there are both kinds
# Once trained, the parser gives this much to the stacked model's arc and to its relation, in
# margins of the hinge loss. Only its surer changes are then kept.
_TRUST = 1.5, 0.6
_LEAST_AGREEMENT = 0.7  # A model that has fewer of the treebank's arcs follows another scheme.

Pruners = dict[tuple[int, str], list[WeightTable]]  # the last ones, by their seed and their data


class ParserEpoch(NamedTuple):
    """How the parser did on the development set after an epoch; the first is epoch 1."""

    epoch: int
    uas: float
    las: float


class Trees(NamedTuple):
    """Encoded sentences, with each word's gold head and relation."""

    corpus: Corpus
    heads: Integers
    relations: list[str]
    guessed: Hashes | None = None  # other analyses of the words, as a tagger predicts them

    @classmethod
    def of(cls, sentences: list[Sentence], corpus: Corpus, guessed: Hashes | None = None) -> Self:
        heads = np.array(flatten(s.heads or () for s in sentences), np.int32)
        return cls(corpus, heads, relations_of(sentences), guessed)


def relations_of(sentences: list[Sentence]) -> list[str]:
    """Each word's, with stand-ins for those of an unlabelled tree."""
    return flatten(
        s.relations or ["dep" if head else "root" for head in s.heads or ()] for s in sentences
    )


@dataclass(frozen=True)
class ParserConfig:
    """The settings on which the result of each epoch depends."""

    order: int
    projective: bool | None
    bits: int | None
    seed: int
    hooks_in_sample: bool


class ParserTrainer:
    """One run, which `run` takes as far as it is asked to."""

    def __init__(
        self, config: ParserConfig, train: Trees, dev: Trees, threads: int, pruners: Pruners
    ) -> None:
        self.config, self.train, self.dev, self.threads = config, train, dev, threads
        self.history: list[ParserEpoch] = []

        self._relations = sorted(set(train.relations))
        index = {relation: i for i, relation in enumerate(self._relations)}
        self._labels = np.fromiter(map(index.__getitem__, train.relations), np.int32)
        self._dev_labels = np.fromiter(map(index.get, dev.relations, repeat(-1)), np.int32)
        self._uses = np.zeros(len(index), np.int32)
        self._uses[self._labels[train.heads > 0]] |= UNDER_WORD
        self._uses[self._labels[train.heads == 0]] |= UNDER_ROOT

        lifted = extension.parser.projectivise(train.corpus.starts, train.heads)
        projective = config.projective
        if projective is None:
            projective = np.mean(lifted != train.heads) <= _MOST_LIFTED[config.order]
        self._targets = lifted if projective else train.heads
        pruner, *out_of_fold = self._train_pruners(pruners)
        proposed = train.corpus.opinions[:, 0]
        is_trusted = len(proposed) and np.mean(proposed == train.heads) >= _LEAST_AGREEMENT
        self._trust = _TRUST if is_trusted else (0.0, 0.0)
        beam = _STACKED_BEAM if is_trusted else _BEAMS[config.order]
        self._search = Search(config.order, bool(projective), [pruner], *beam)
        self._training_search = self._search._replace(pruners=out_of_fold)

        bits = config.bits or self._bits(32, 22)
        self._tree = AveragedWeights(bits, seed=config.seed, **_TREE)
        self._labeller = AveragedWeights(self._bits(16, 20), seed=config.seed, **_LABELLER)
        self._best = self._average()

    def run(
        self,
        epochs: int,
        callback: Callable[[ParserEpoch], object] | None,
        checkpoint: Checkpoint,
    ) -> ParsingModel:
        """The model of the epoch with the best UAS + LAS."""
        saved = checkpoint.resume(self._identity(epochs))
        if saved:
            self._restore(saved)
        for epoch in range(len(self.history) + 1, epochs + 1):
            self._run_epoch(f"parser, epoch {epoch} of {epochs}")
            model = self._average()
            result = self._evaluate(model, epoch)
            note(f"parser, epoch {epoch}: dev UAS {result.uas:.2f}, LAS {result.las:.2f}")
            if all(result.uas + result.las >= past.uas + past.las for past in self.history):
                self._best = model
            self.history.append(result)
            saved.update(self._state())
            checkpoint.save()
            if callback:
                callback(result)
        checkpoint.remove()
        return self._best

    def _bits(self, slots_per_word: int, most: int) -> int:
        return table_bits(len(self.train.heads), slots_per_word, most)

    def _train_pruners(self, known: Pruners) -> list[WeightTable]:
        """One from all the data, and one without each fold."""
        corpus = self._corpus_of_epoch(0)
        read = corpus.starts, corpus.forms, corpus.analyses, self._targets
        key = self.config.seed, hashlib.sha256(b"".join(a.tobytes() for a in read)).hexdigest()
        if (tables := known.get(key)) is None:
            folds = progress(range(-1, _PRUNER_FOLDS), desc="training the pruner", unit="fold")
            tables = [self._train_pruner(corpus, fold) for fold in folds]
            known.clear()
            known[key] = tables
        return tables

    def _train_pruner(self, corpus: Corpus, held_out: int) -> WeightTable:
        arguments = corpus, self._targets, held_out, _PRUNER_FOLDS
        learner = AveragedWeights(self._bits(8, 19), seed=self.config.seed, **_PRUNER)
        for _ in range(_PRUNER_EPOCHS):
            learner.run_epoch(lambda epoch: epoch.train_pruner(*arguments), self.threads)
        return learner.average(extension.parser.PRUNER_UNIT)

    def _corpus_of_epoch(self, epoch: int) -> Corpus:
        corpus, guessed = self.train.corpus, self.train.guessed
        if guessed is None:
            return corpus
        random = np.random.default_rng([self.config.seed, epoch, 1])
        return corpus.mixed_with(guessed, random.random(len(corpus.starts) - 1) < _GUESSED_SHARE)

    def _run_epoch(self, title: str) -> None:
        corpus = self._corpus_of_epoch(len(self.history))
        sentences = range(len(corpus.starts) - 1)
        if self.config.hooks_in_sample:
            random = np.random.default_rng([self.config.seed, len(self.history)])
            corpus = corpus.hooked_only_in(random.random(len(sentences)) >= _HOOK_DROPOUT)
        labelled = corpus, self.train.heads, self._labels, self._uses
        with progress(sentences, desc=title, unit=" sentences") as bar:
            self._tree.run_epoch(
                lambda epoch: epoch.train_trees(corpus, self._targets, self._training_search),
                self.threads,
                lambda done: bar.update(done - bar.n),
            )
            self._labeller.run_epoch(lambda epoch: epoch.train_labeller(*labelled), self.threads)

    def _average(self) -> ParsingModel:
        units = self._tree.best_unit(), self._labeller.best_unit()
        tree, labeller = self._tree.average(units[0]), self._labeller.average(units[1])
        trust, label_trust = (own / unit for own, unit in zip(self._trust, units, strict=True))
        search = self._search._replace(trust=trust)
        return ParsingModel(search, tree, labeller, self._relations, self._uses, label_trust)

    def _evaluate(self, model: ParsingModel, epoch: int) -> ParserEpoch:
        corpus, gold = self.dev.corpus, self.dev.heads
        heads, scores = model.parse(corpus, np.full_like(gold, FREE), self.threads)
        attached = heads == gold
        labelled = attached & (scores.argmax(axis=1) == self._dev_labels)
        return ParserEpoch(epoch, 100 * float(attached.mean()), 100 * float(labelled.mean()))

    def _identity(self, epochs: int) -> str:
        digest = hashlib.sha256(repr((self.config, epochs, self._relations)).encode())
        for trees, labels in (self.train, self._labels), (self.dev, self._dev_labels):
            for array in (*trees.corpus, trees.heads, labels, trees.guessed):
                digest.update(b"" if array is None else array.tobytes())
        return digest.hexdigest()

    def _state(self) -> State:
        return {
            "history": self.history,
            "best": self._best,
            "tree": self._tree.state(),
            "labeller": self._labeller.state(),
        }

    def _restore(self, state: State) -> None:
        self.history = [ParserEpoch(*result) for result in state["history"]]
        self._best = construct(ParsingModel, state["best"])
        self._tree.resume(state["tree"])
        self._labeller.resume(state["labeller"])
        note(f"resuming after epoch {len(self.history)}")

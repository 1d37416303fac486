"""A labelled graph-based dependency parser that takes extra arc features from hooks."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from itertools import groupby
from threading import Event
from typing import NamedTuple, Self

import numpy as np

from pparc.base import extension
from pparc.base.checkpoint import Checkpoint
from pparc.base.errors import InputError, PparcError
from pparc.base.files import StrPath
from pparc.base.modelfile import Saveable, State
from pparc.base.resources import thread_count
from pparc.base.schema import construct
from pparc.corpus.formats.treebank import require_tags, require_trees
from pparc.corpus.sentence import Sentence, check_tree
from pparc.parsing.base_parser import BaseParser, only_sentences, pinned_batches
from pparc.parsing.constraints import FREE, ForcedArcs
from pparc.parsing.deferring import DevScore
from pparc.parsing.encoding import Corpus, Encoding
from pparc.parsing.morphology import Morphology
from pparc.parsing.parser_training import (
    ParserConfig,
    ParserEpoch,
    ParserTrainer,
    Pruners,
    Trees,
    relations_of,
)
from pparc.parsing.protocol import Hook, feature_names_of, hook_rows, is_in_sample, stack_among
from pparc.parsing.search import Arcs, ParsingModel
from pparc.parsing.training_views import Development, TreebankViews
from pparc.text.lemmas import learn_lemmas
from pparc.text.tagging.hashed_weights import FEWEST_BITS, MOST_BITS, check_count
from pparc.text.tagging.hashing import Integers
from pparc.text.tagging.tagger import Opinions, Tagger
from pparc.text.tagging.word_clusters import WordClusters, WordVectors
from pparc.text.tokenising.tokenizer import Tokenizer, learnt_tokenizers

BATCH_WORDS = 8_000


class _Batch(NamedTuple):
    sentences: list[Sentence]  # as they were given
    completed: list[Sentence]
    opinions: Opinions
    corpus: Corpus
    pins: Integers


class Parser(BaseParser, Saveable):
    """Predicts heads and relations, and the tags, features and lemmas that the input lacks.

    With a `StackHook`, it starts from that model's parse. If it does not beat the model on `dev`,
    it defers, and gives the model's trees.

    Args:
        hooks: Sources of extra arc features; see `Hook`.
        order: 1 scores arcs; 2 adds siblings and grandparents; 3 adds grand-siblings.
        vectors: Word vectors, which help with rare words. Only clusters of them are kept.
        projective: Whether arcs may not cross. By default they may, unless they seldom do in
            the training set.
        predicted_tags: True trains only on tags that are predicted out of fold, for a parser that
            will get bare words. False trains only on the treebank's. By default, it learns both.
        epochs: Passes over the training set.
        bits: The main table has `2 ** bits` one-byte weights. By default it grows with the training
            set, up to 22 bits.
        seed: The same seed gives the same parser, on any number of threads.
        threads: By default, as many as the machine allows.
    """

    kind = "parser"

    def __init__(
        self,
        hooks: Iterable[Hook] = (),
        *,
        order: int = 3,
        vectors: WordVectors | WordClusters | None = None,
        projective: bool | None = None,
        predicted_tags: bool | None = None,
        epochs: int = 8,
        bits: int | None = None,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self._hooks: list[Hook | None] = [*_as_hooks(hooks)]  # None awaits `restore_hooks`
        self.order = check_count("order", order, 1, 3)
        self.vectors = vectors
        self.projective = projective
        self.predicted_tags = predicted_tags
        self.epochs = check_count("epochs", epochs)
        self.bits = None if bits is None else check_count("bits", bits, FEWEST_BITS, MOST_BITS)
        self.seed = check_count("seed", seed, 0)
        self.threads = threads
        self.history: list[ParserEpoch] = []
        self.dev_scores: dict[str, DevScore] = {}  # for "bare" and for "tagged" input
        self.tokenizers: dict[str, Tokenizer] = {}
        self._feature_names: list[list[str]] = []
        self._trained: tuple[Encoding, ParsingModel] | None = None
        self._morphology = Morphology()
        self._pruners: Pruners = {}  # They read no hook, so `with_hooks` shares them.

    @property
    def languages(self) -> tuple[str, ...]:
        return self._trained[0].languages if self._trained else ()

    @property
    def hooks(self) -> list[Hook]:
        for hook, names in zip(self._hooks, self._feature_names, strict=False):
            if hook is None:
                raise InputError(
                    f"the parser was trained with a hook of your own, with features {_some(names)}",
                    "hand it back with pparc.load(path, hooks=[hook])",
                )
        return [hook for hook in self._hooks if hook is not None]

    @property
    def tagger(self) -> Tagger:
        return self._parts()[0].tagger

    @property
    def relations(self) -> list[str]:
        return self._parts()[1].relations

    def fit(
        self,
        train: Iterable[Sentence],
        dev: Iterable[Sentence] | None = None,
        *,
        callback: Callable[[ParserEpoch], object] | None = None,
        checkpoint: StrPath | None = None,
        tagger: Tagger | None = None,
    ) -> Self:
        """Learn from tagged trees, and keep the epoch that parses `dev` best.

        Without `dev`, the last tenth of `train` is held out. `callback` hears of each epoch. The
        file `checkpoint` lets an interrupted fit resume, and is removed when the fit is done.
        A trained `tagger`, with its word clusters, takes the place of one trained here.
        """
        threads, hooks = thread_count(self.threads), self.hooks
        progress_file = Checkpoint(checkpoint)
        sentences = _checked_trees(train, "training")
        require_tags(sentences)
        dev = None if dev is None else _checked_trees(dev, "development")
        self.tokenizers = learnt_tokenizers(sentences)
        size = len(sentences) if dev else max(len(sentences) * 9 // 10, 1)

        stack = stack_among(hooks)
        reading = stack.read(hooks, sentences, out_of_fold=True) if stack else None
        opinions = reading and reading.opinions
        if tagger is None:
            tagger = Tagger(self.vectors, seed=self.seed, threads=threads)
            tagger.fit(sentences[:size], opinions=opinions and opinions[:size])
        tagger = copy.copy(tagger)
        tagger.vectors = tagger.clusters
        encoding = Encoding.fit(sentences[:size], tagger, is_stacked=reading is not None)
        relations = sorted(set(relations_of(sentences[:size])))
        views = TreebankViews(encoding, hooks, relations, self.predicted_tags)
        train_trees, development = views.split(sentences, reading, size)
        if dev:
            development = views.of_dev(dev, stack.read(hooks, dev) if stack and reading else None)

        in_sample = any(is_in_sample(hook, sentences) for hook in hooks)
        config = ParserConfig(self.order, self.projective, self.bits, self.seed, in_sample)
        first_view, *_ = development.views.values()
        dev_trees = Trees.of(development.gold, first_view.corpus)
        trainer = ParserTrainer(config, train_trees, dev_trees, threads, self._pruners)
        self._trained = encoding, trainer.run(self.epochs, callback, progress_file)
        self.history = trainer.history
        self._feature_names = [feature_names_of(hook) for hook in hooks]
        self._morphology = Morphology(learn_lemmas(sentences[:size]))
        self._compare_with_model(development)
        return self

    def iter_parse(
        self, sentences: Iterable[Sentence], pinned: Iterable[ForcedArcs] | None = None
    ) -> Iterator[Sentence]:
        threads, encoded = thread_count(self.threads), self._batches(sentences, pinned)
        if threads == 1:
            for batch in encoded:
                yield from self._finish(batch, self._arcs(batch))
            return

        def poll(_: int) -> None:
            if abandoned.is_set():
                raise CancelledError

        # The core parses one batch while Python delivers the last and prepares the next.
        abandoned, parsed, following = Event(), None, next(encoded, None)
        with ThreadPoolExecutor(1) as core:
            try:
                while following:
                    batch = following
                    result = core.submit(self._arcs, batch, poll)
                    yield from self._finish(*parsed) if parsed else ()
                    following = next(encoded, None)
                    parsed = batch, result.result()
            finally:
                abandoned.set()
        yield from self._finish(*parsed) if parsed else ()

    def with_hooks(self, hooks: Iterable[Hook]) -> Self:
        """An untrained parser with the same settings and these hooks."""
        twin = copy.copy(self)
        twin._hooks = [*_as_hooks(hooks)]
        twin.history, twin._feature_names, twin._trained = [], [], None
        twin.dev_scores, twin._pruners = {}, self._pruners
        return twin

    def restore_hooks(self, hooks: Iterable[Hook]) -> Self:
        """Hand a loaded parser the hooks that could not be saved with it, in their old order."""
        given = _as_hooks(hooks)
        places = [i for i, hook in enumerate(self._hooks) if not isinstance(hook, Saveable)]
        if len(given) != len(places):
            raise InputError(
                f"got {len(given)} hooks, and the parser needs {len(places)}",
                "give those of your own that it was trained with; pparc's are saved inside",
            )
        for place, hook in zip(places, given, strict=True):
            self._check_feature_names(place, hook)
        for place, hook in zip(places, given, strict=True):
            self._hooks[place] = hook
        return self

    def _check_feature_names(self, place: int, hook: Hook) -> None:
        self._parts()
        names, expected = feature_names_of(hook), self._feature_names[place]
        if names != expected:
            raise InputError(
                f"{type(hook).__name__} has the features {_some(names)}, "
                f"and the parser was trained on {_some(expected)}",
                "give the same features in the same order, or train again",
            )

    def _parts(self) -> tuple[Encoding, ParsingModel]:
        if self._trained is None:
            raise PparcError("the parser is not trained; call fit first")
        return self._trained

    def _compare_with_model(self, dev: Development) -> None:
        """Fill `dev_scores`, and choose where features and lemmas come from."""
        self.dev_scores, stack = {}, stack_among(self.hooks)  # Until the end, it does not defer.
        scores: dict[str, DevScore] = {}
        opinions = dev.reading and dev.reading.opinions
        if opinions:
            guessed = self._parts()[0].completed([s.bare() for s in dev.gold], opinions)
            self._morphology = self._morphology.choosing(dev.gold, guessed, opinions)
        for kind, view in dev.views.items():
            pins = np.full(len(view.corpus.forms), FREE, np.int32)
            batch = _Batch(view.given, view.completed, opinions, view.corpus, pins)
            rival = opinions
            if stack and dev.reading and kind == "tagged" and not dev.reading.is_refitted:
                rival = stack.trees(view.given, None)
            scores[kind] = DevScore.of(dev.gold, self._finish(batch, self._arcs(batch)), rival)
        self.dev_scores = scores

    def _defers(self, sentence: Sentence) -> bool:
        """A parser that was measured on one kind of input goes by that for both."""
        kind = "bare" if sentence.tags is None else "tagged"
        score = self.dev_scores.get(kind) or next(iter(self.dev_scores.values()), None)
        return bool(score and score.defers)

    def _batches(
        self, sentences: Iterable[Sentence], pinned: Iterable[ForcedArcs] | None
    ) -> Iterator[_Batch]:
        encoding, hooks = self._parts()[0], self.hooks
        for place, hook in enumerate(hooks):
            self._check_feature_names(place, hook)
        encoding.tagger.threads = self.threads
        is_first = True
        for whole, all_pins in pinned_batches(sentences, pinned, BATCH_WORDS):
            for _, run in groupby(whole, self._defers):
                given = list(run)
                pins, all_pins = np.split(all_pins, [sum(map(len, given))])
                batch = self._batch(given, pins)
                if is_first:
                    encoding.check_input(batch.completed, batch.corpus)
                is_first = False
                yield batch

    def _batch(self, given: list[Sentence], pins: Integers) -> _Batch:
        encoding, hooks, stack = self._parts()[0], self.hooks, stack_among(self.hooks)
        reading = stack.read(hooks, given) if stack and encoding.is_stacked else None
        if encoding.is_stacked and reading is None:
            raise InputError(
                "the parser was stacked on a model that tags", "give it that StackHook"
            )
        opinions, tagged = reading and reading.opinions, given
        if opinions and self._defers(given[0]):
            tagged = list(map(encoding.with_tags_of, given, opinions))
        completed = encoding.completed(tagged, opinions)
        rows = hook_rows(hooks, completed, known=reading and reading.features)
        corpus = encoding.encode(completed, rows, opinions, self.relations)
        return _Batch(given, completed, opinions, corpus, pins)

    def _arcs(self, batch: _Batch, poll: Callable[[int], object] | None = None) -> Arcs:
        stack = stack_among(self.hooks)
        if not (stack and batch.opinions and self._defers(batch.sentences[0])):
            model, threads = self._parts()[1], thread_count(self.threads)
            return Arcs(*model.parse(batch.corpus, batch.pins, threads, poll), model.relations)
        trees = list(batch.opinions)
        if np.any(batch.pins != FREE) or any(s.tags for s in batch.sentences):
            trees = stack.trees(batch.sentences, batch.pins)
        return Arcs.of(trees)

    def _finish(self, batch: _Batch, arcs: Arcs) -> list[Sentence]:
        fine_tags, features, lemmas = self._morphology.predict(batch.completed, batch.opinions)
        tagged = tuple(
            given.replace(tags=completed.tags, fine_tags=given.fine_tags or own or None)
            for given, completed, own in zip(
                batch.sentences, batch.completed, fine_tags, strict=True
            )
        )
        return extension.models.label_trees(tagged, *arcs, batch.pins != FREE, features, lemmas)

    def _state(self) -> State:
        encoding, model = self._parts()
        settings = "order", "projective", "predicted_tags", "epochs", "bits", "seed"
        return {
            "settings": {name: getattr(self, name) for name in settings},
            "history": self.history,
            "encoding": encoding,
            "model": model,
            "morphology": self._morphology,
            "dev_scores": self.dev_scores,
            "tokenizers": self.tokenizers,
            "hooks": [hook if isinstance(hook, Saveable) else None for hook in self._hooks],
            "feature_names": self._feature_names,
        }

    @classmethod
    def _restore(cls, state: State) -> Self:
        encoding = construct(Encoding, state["encoding"])
        parser = cls(vectors=encoding.tagger.clusters, **state["settings"])
        parser.history = [ParserEpoch(*result) for result in state["history"]]
        parser._trained = encoding, construct(ParsingModel, state["model"])
        parser.tokenizers = state["tokenizers"]
        parser._morphology = construct(Morphology, state.get("morphology", {}))
        parser.dev_scores = {k: DevScore(*own) for k, own in state.get("dev_scores", {}).items()}
        for hook, names in zip(state["hooks"], state["feature_names"], strict=True):
            parser._hooks.append(None if hook is None else _as_hooks([hook])[0])
            parser._feature_names.append([str(name) for name in names])
        return parser

    def __getstate__(self) -> State:
        """Once trained, a parser travels with its clusters in place of the vectors."""
        vectors = self.tagger.clusters if self._trained else self.vectors
        return vars(self) | {"vectors": vectors, "_pruners": {}}


def _as_hooks(hooks: Iterable[Hook]) -> list[Hook]:
    if not isinstance(hooks, Iterable):
        raise InputError("`hooks` is not a list", "write hooks=[hook]")
    hooks = list(hooks)
    for hook in hooks:
        feature_names_of(hook)
    return hooks


def _some(names: Sequence[str]) -> str:
    return f"[{', '.join(names[:6])}{f', ... ({len(names)} in all)' if len(names) > 6 else ''}]"


def _checked_trees(sentences: Iterable[Sentence], purpose: str) -> list[Sentence]:
    kept = [sentence for sentence in only_sentences(sentences) if sentence.words]
    if not kept:
        raise InputError(f"the {purpose} set has no sentences", "give a treebank")
    require_trees(kept)
    for i, sentence in enumerate(kept):
        check_tree(sentence)
        if (heads := sentence.heads or []).count(0) > 1:
            # Older treebanks have several roots. We learn to hang the later ones from the first.
            root = heads.index(0) + 1
            kept[i] = sentence.replace(heads=[*heads[:root], *(h or root for h in heads[root:])])
    return kept

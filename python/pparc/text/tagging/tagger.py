"""A small, fast part-of-speech tagger."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pparc.base import extension
from pparc.base.errors import InputError, PparcError
from pparc.base.modelfile import Saveable, State
from pparc.base.progress import progress
from pparc.base.resources import thread_count
from pparc.corpus.batch import Batch
from pparc.corpus.formats.treebank import require_tags
from pparc.corpus.sentence import BLANK, Sentence, batches
from pparc.text.tagging.hashed_weights import (
    AveragedWeights,
    WeightTable,
    check_count,
    restore_weights,
    table_bits,
)
from pparc.text.tagging.hashing import (
    Hashes,
    Integers,
    column_of,
    flatten,
    folded,
    hash_texts,
    spell,
    unflatten,
)
from pparc.text.tagging.word_clusters import WordClusters, WordVectors

MOST_TAGS = 2048
_MOST_DETAILS = 48  # for each tag; rarer ones are never predicted

_NO_HINTS = np.zeros((0, 2), np.uint32)

Detail = tuple[str, str]  # a fine tag and a word's morphology
Opinions = Sequence[Sentence] | None


class _TaggerInput(NamedTuple):
    """`TaggerInput` of cpp/parser/tagging/greedy_tagger.hpp."""

    starts: Integers
    forms: Hashes
    groups: Integers
    group_sizes: Integers
    hints: Hashes


_Examples = tuple[_TaggerInput, Integers]  # with the right classes


class Tagger(Saveable):
    """Predicts tags from words, and then fine tags from both.

    Both passes are linear models over hashed features, with weights averaged over training and
    stored in 8 bits. Time is linear in the number of words.

    The tagger of a stacked parser also reads `opinions`, which are a model's parses of the same
    sentences. Having learnt from them, it always needs them.

    Args:
        vectors: Word vectors, which help with unseen words. Only clusters of them are kept.
        epochs: Passes over the training set.
        seed: The same seed gives the same tagger, on any number of threads.
        threads: By default, as many as the machine allows.

    Example:
        >>> tagger = pparc.Tagger().fit(pparc.read_treebank("train.conllu"))
        >>> tagger.tag(pparc.tokenize("Birds sing."))[0].tags
        ['NOUN', 'VERB', 'PUNCT']
    """

    kind = "tagger"

    def __init__(
        self,
        vectors: WordVectors | WordClusters | None = None,
        *,
        epochs: int = 6,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.vectors = vectors
        self.epochs = check_count("epochs", epochs)
        self.seed = check_count("seed", seed, 0)
        self.threads = threads
        self.tags: list[str] = []
        self.clusters = WordClusters()
        self._details: list[list[Detail]] = []
        self._tag_weights = self._detail_weights = np.zeros(0, np.int8)
        self.is_stacked = False
        self._is_folded = True  # Older files have the weights of words as they were spelt.

    def fit(
        self,
        train: Iterable[Sentence],
        dev: Iterable[Sentence] | None = None,
        *,
        opinions: Opinions = None,
    ) -> Self:
        """Learn from tagged sentences. With `dev`, keep the epoch that tags it best."""
        train, self._is_folded = _tagged(train), True
        self.is_stacked = opinions is not None
        self.clusters = self._clusters_for(train)
        tags = Counter(_tags_of(train))
        if not 0 < len(tags) <= MOST_TAGS:
            raise InputError(f"found {len(tags):,} tags", f"a tagger learns 1 to {MOST_TAGS:,}")
        self.tags = [tag for tag, _ in tags.most_common()]
        seen: dict[str, list[Detail]] = {tag: [] for tag in self.tags}
        for (tag, detail), _ in Counter(_analyses_of(train)).most_common():
            seen[tag].append(detail)
        self._details = [details[:_MOST_DETAILS] for details in seen.values()]

        parts = (train, opinions), (_tagged(dev or ()), None)
        first, second = zip(*(self._examples(*part) for part in parts if part[0]), strict=True)
        self._tag_weights = self._train(21, *first)
        self._detail_weights = self._train(20, *second)
        return self

    def tag(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """Copies with predicted `tags`, and `fine_tags` if the training set had them."""
        return [
            sentence.replace(tags=tags, fine_tags=fine_tags)
            for batch in batches(sentences)
            for sentence, tags, fine_tags, _ in zip(batch, *self._predict(batch), strict=True)
        ]

    def complete(self, sentences: Sequence[Sentence], opinions: Opinions = None) -> list[Sentence]:
        """Copies with whichever of `tags`, `fine_tags` and `morphology` they lack predicted."""
        columns = self._predict(sentences, opinions, keep_tags=True)
        return [
            s.replace(tags=tags, fine_tags=s.fine_tags or fine, morphology=s.morphology or forms)
            for s, tags, fine, forms in zip(sentences, *columns, strict=True)
        ]

    def has_only_fine_tags(self, sentences: Iterable[Sentence]) -> list[bool]:
        """For each sentence, whether its `tags` are fine ones of the set that this tagger knows."""
        known = {fine for details in self._details for fine, _ in details}.difference(self.tags)
        return [
            s.tags == s.fine_tags and 2 * sum(tag in known for tag in s.tags or ()) > len(s)
            for s in sentences
        ]

    def cross_fit(self, train: Iterable[Sentence], folds: int = 5) -> list[Sentence]:
        """`tag(train)`, each stretch by a tagger trained on the others. This one is unchanged."""
        sentences = list(train)
        return [
            sentence.replace(tags=guess.tags, fine_tags=guess.fine_tags)
            for sentence, guess in zip(
                sentences, self.cross_complete(sentences, folds), strict=True
            )
        ]

    def cross_complete(
        self, train: list[Sentence], folds: int, opinions: Opinions = None
    ) -> list[Sentence]:
        """Likewise `complete` of the bare words."""
        if len(train) < 2:
            raise InputError("out-of-fold tags need at least two sentences", "give more")
        tagger = copy.copy(self)
        tagger.vectors = self._clusters_for(train)
        folds = min(check_count("folds", folds, 2), len(train))
        completed = []
        for fold in progress(range(folds), desc="tagging out of fold", unit="fold"):
            start, end = (len(train) * edge // folds for edge in (fold, fold + 1))
            others = opinions and [*opinions[:start], *opinions[end:]]
            tagger.fit(train[:start] + train[end:], opinions=others)
            bare = [sentence.bare() for sentence in train[start:end]]
            completed += tagger.complete(bare, opinions and opinions[start:end])
        return completed

    def keys_of(self, words: Sequence[str]) -> Sequence[str]:
        """The words as this tagger, and its parser, look them up."""
        return folded(words) if self._is_folded else words

    def forms(self, words: Sequence[str]) -> Hashes:
        """A `Form` of cpp/parser/features/hashed_corpus.hpp for each word."""
        forms = spell(self.keys_of(words))
        forms[:, -2:] = self.clusters.of(words)
        return forms

    def score(self, sentences: Iterable[Sentence]) -> float:
        """The percentage of words that get their own tag."""
        gold = _tagged(sentences)
        if not gold:
            raise InputError("there are no words to score", "give tagged sentences")
        return 100 * float(np.mean(np.array(_tags_of(gold)) == np.array(_tags_of(self.tag(gold)))))

    def _clusters_for(self, sentences: list[Sentence]) -> WordClusters:
        if isinstance(self.vectors, WordClusters):
            return self.vectors
        return WordClusters.from_vectors(self.vectors, flatten(s.words for s in sentences))

    def _ungrouped(self, sentences: Sequence[Sentence], opinions: Opinions) -> _TaggerInput:
        forms = self.forms(flatten(s.words for s in sentences))
        groups = np.zeros(len(forms), np.int32), np.array([len(self.tags)], np.int32)
        hints = self._hints(opinions, "tags", "relations")
        return _TaggerInput(Batch(sentences).starts, forms, *groups, hints)

    def _grouped(self, words: _TaggerInput, tags: list[str], opinions: Opinions) -> _TaggerInput:
        """Grouped by tag. Tags unknown to us share a last group, which has one blank detail."""
        index = {tag: i for i, tag in enumerate(self.tags)}
        groups = np.fromiter(map(index.get, tags, repeat(len(index))), np.int32, len(tags))
        sizes = np.array([*map(len, self._details), 1], np.int32)
        hints = self._hints(opinions, "morphology", "fine_tags")
        return words._replace(groups=groups, group_sizes=sizes, hints=hints)

    def _hints(self, opinions: Opinions, label: str, context: str) -> Hashes:
        """Rows of `Hint`, from two of the model's columns."""
        if not self.is_stacked:
            return _NO_HINTS
        if opinions is None:
            raise PparcError("this tagger needs its parser's stacked model; use the parser")
        return np.column_stack([hash_texts(column_of(opinions, c)) for c in (label, context)])

    def _examples(self, sentences: list[Sentence], opinions: Opinions) -> list[_Examples]:
        """For each of the two passes."""
        words = self._ungrouped(sentences, opinions)
        grouped = self._grouped(words, _tags_of(sentences), opinions)
        index = {
            (tag, detail): i
            for tag, details in zip(self.tags, self._details, strict=True)
            for i, detail in enumerate(details)
        }
        details = np.fromiter(map(index.get, _analyses_of(sentences), repeat(-1)), np.int32)
        tags = np.where(grouped.groups < len(self.tags), grouped.groups, -1)
        return [(words, tags), (grouped, details)]

    def _train(self, most_bits: int, train: _Examples, dev: _Examples | None = None) -> WeightTable:
        threads = thread_count(self.threads)
        bits = table_bits(len(train[1]), 16, most_bits)
        table = AveragedWeights(bits, rate=0.05, dropout=0.3, seed=self.seed)
        best, most_right = None, -1
        for _ in progress(range(self.epochs), desc="training the tagger", unit="epoch"):
            table.run_epoch(lambda epoch: epoch.train_tagger(*train), threads)
            if dev:
                weights = table.average()
                right = int((extension.parser.tag(dev[0], weights, threads) == dev[1]).sum())
                if right >= most_right:
                    best, most_right = weights, right
        return table.average() if best is None else best

    def _predict(
        self, sentences: Sequence[Sentence], opinions: Opinions = None, *, keep_tags: bool = False
    ) -> tuple[list[list[str]], Sequence[list[str] | None], Sequence[list[str] | None]]:
        """Each sentence's tags, fine tags and morphology."""
        self._require_fitted()
        threads = thread_count(self.threads)
        words = self._ungrouped(sentences, opinions)
        tags = [s.tags or [] for s in sentences]
        if not keep_tags or not all(tags):
            classes = extension.parser.tag(words, self._tag_weights, threads)
            guesses = unflatten(np.array(self.tags, object)[classes].tolist(), words.starts)
            tags = [(keep_tags and own) or new for own, new in zip(tags, guesses, strict=True)]

        words = self._grouped(words, flatten(tags), opinions)
        classes = extension.parser.tag(words, self._detail_weights, threads)
        rows = (np.cumsum(words.group_sizes) - words.group_sizes)[words.groups] + classes
        table = np.array([*flatten(self._details), (BLANK, BLANK)], object)

        def cut(column: NDArray[np.object_]) -> Sequence[list[str] | None]:
            if (column == BLANK).all():
                return [None] * len(sentences)
            return unflatten(column[rows].tolist(), words.starts)

        return tags, cut(table[:, 0]), cut(table[:, 1])

    def _require_fitted(self) -> None:
        if not self._detail_weights.size:
            raise PparcError("the tagger is not trained; call fit first")

    def _state(self) -> State:
        self._require_fitted()
        return {
            "settings": {"epochs": self.epochs, "seed": self.seed},
            "clusters": self.clusters,
            "tags": self.tags,
            "details": self._details,
            "tag_weights": self._tag_weights,
            "detail_weights": self._detail_weights,
            "is_stacked": self.is_stacked,
            "is_folded": self._is_folded,
        }

    @classmethod
    def _restore(cls, state: State) -> Self:
        if not isinstance(state["clusters"], WordClusters):
            raise TypeError("the tagger has no clusters")
        tagger = cls(state["clusters"], **state["settings"])
        tagger.clusters = state["clusters"]
        for tag, details in zip(state["tags"], state["details"], strict=True):
            tagger.tags.append(str(tag))
            tagger._details.append([(str(fine), str(features)) for fine, features in details])
        tagger._tag_weights = restore_weights(state["tag_weights"])
        tagger._detail_weights = restore_weights(state["detail_weights"])
        tagger.is_stacked = bool(state.get("is_stacked"))
        tagger._is_folded = bool(state.get("is_folded"))
        return tagger


def _tagged(sentences: Iterable[Sentence]) -> list[Sentence]:
    kept = [sentence for sentence in sentences if sentence.words]
    require_tags(kept)
    return kept


def _tags_of(sentences: Sequence[Sentence]) -> list[str]:
    return flatten(sentence.tags or () for sentence in sentences)


def _analyses_of(sentences: Sequence[Sentence]) -> Iterable[tuple[str, Detail]]:
    fine_tags, morphology = (column_of(sentences, name) for name in ("fine_tags", "morphology"))
    return zip(_tags_of(sentences), zip(fine_tags, morphology, strict=True), strict=True)

"""A small, fast part-of-speech tagger."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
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
from pparc.text.tagging.hashing import Hashes, Integers, flatten, unflatten
from pparc.text.tagging.word_clusters import WordClusters, WordVectors

MOST_TAGS = 2048
_MOST_DETAILS = 48  # for each tag; rarer ones are never predicted

Detail = tuple[str, str]  # a fine tag and a word's morphology


class _TaggerInput(NamedTuple):
    """`TaggerInput` of cpp/parser/tagging/greedy_tagger.hpp."""

    starts: Integers
    forms: Hashes
    groups: Integers
    group_sizes: Integers


class Tagger(Saveable):
    """Predicts tags from words, and then fine tags from both.

    Both passes are linear models over hashed features, with weights averaged over training and
    stored in 8 bits. Time is linear in the number of words.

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

    def fit(self, train: Iterable[Sentence], dev: Iterable[Sentence] | None = None) -> Self:
        """Learn from tagged sentences. With `dev`, keep the epoch that tags it best."""
        train = _tagged(train)
        self.clusters = self._clusters_for(train)
        tags = Counter(_tags_of(train))
        if not 0 < len(tags) <= MOST_TAGS:
            raise InputError(f"found {len(tags):,} tags", f"a tagger learns 1 to {MOST_TAGS:,}")
        self.tags = [tag for tag, _ in tags.most_common()]
        seen: dict[str, list[Detail]] = {tag: [] for tag in self.tags}
        for (tag, detail), _ in Counter(_analyses_of(train)).most_common():
            seen[tag].append(detail)
        self._details = [details[:_MOST_DETAILS] for details in seen.values()]

        sets = [self._examples(part) for part in (train, _tagged(dev or ())) if part]
        self._tag_weights = self._train(21, *(first for first, _ in sets))
        self._detail_weights = self._train(20, *(second for _, second in sets))
        return self

    def tag(self, sentences: Iterable[Sentence]) -> list[Sentence]:
        """Copies with predicted `tags`, and `fine_tags` if the training set had them."""
        return [
            sentence.replace(tags=tags, fine_tags=fine_tags)
            for batch in batches(sentences)
            for sentence, tags, fine_tags, _ in zip(batch, *self._predict(batch), strict=True)
        ]

    def complete(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """Copies with whichever of `tags`, `fine_tags` and `morphology` they lack predicted."""
        return [
            s.replace(tags=tags, fine_tags=s.fine_tags or fine, morphology=s.morphology or forms)
            for s, tags, fine, forms in zip(
                sentences, *self._predict(sentences, keep_tags=True), strict=True
            )
        ]

    def fill_coarse_tags(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        """Predict `tags` where a sentence has only fine tags, of the set that this tagger knows."""
        known = {fine for details in self._details for fine, _ in details}.difference(self.tags)

        def has_only_fine(s: Sentence) -> bool:
            return s.tags == s.fine_tags and 2 * sum(t in known for t in s.tags or ()) > len(s)

        for batch in batches(sentences):
            tagged = iter(self.tag(filter(has_only_fine, batch)))
            yield from (s.replace(tags=next(tagged).tags) if has_only_fine(s) else s for s in batch)

    def cross_fit(self, train: Iterable[Sentence], folds: int = 5) -> list[Sentence]:
        """`tag(train)`, each stretch by a tagger trained on the others. This one is unchanged."""
        sentences = list(train)
        if len(sentences) < 2:
            raise InputError("out-of-fold tags need at least two sentences", "give more")
        tagger = copy.copy(self)
        tagger.vectors = self._clusters_for(sentences)
        folds = min(check_count("folds", folds, 2), len(sentences))
        tagged = []
        for fold in progress(range(folds), desc="tagging out of fold", unit="fold"):
            start, end = (len(sentences) * edge // folds for edge in (fold, fold + 1))
            tagged += tagger.fit(sentences[:start] + sentences[end:]).tag(sentences[start:end])
        return tagged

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

    def _ungrouped(self, sentences: Sequence[Sentence]) -> _TaggerInput:
        forms = self.clusters.forms(flatten(s.words for s in sentences))
        sizes = np.array([len(self.tags)], np.int32)
        return _TaggerInput(Batch(sentences).starts, forms, np.zeros(len(forms), np.int32), sizes)

    def _grouped(self, words: _TaggerInput, tags: list[str]) -> _TaggerInput:
        """Grouped by tag. Tags unknown to us share a last group, which has one blank detail."""
        index = {tag: i for i, tag in enumerate(self.tags)}
        groups = np.fromiter(map(index.get, tags, repeat(len(index))), np.int32, len(tags))
        sizes = np.array([*map(len, self._details), 1], np.int32)
        return words._replace(groups=groups, group_sizes=sizes)

    def _examples(self, sentences: list[Sentence]) -> list[tuple[_TaggerInput, Integers]]:
        """The input and the right classes, for each of the two passes."""
        words = self._ungrouped(sentences)
        grouped = self._grouped(words, _tags_of(sentences))
        index = {
            (tag, detail): i
            for tag, details in zip(self.tags, self._details, strict=True)
            for i, detail in enumerate(details)
        }
        details = np.fromiter(map(index.get, _analyses_of(sentences), repeat(-1)), np.int32)
        tags = np.where(grouped.groups < len(self.tags), grouped.groups, -1)
        return [(words, tags), (grouped, details)]

    def _train(
        self,
        most_bits: int,
        train: tuple[_TaggerInput, Integers],
        dev: tuple[_TaggerInput, Integers] | None = None,
    ) -> WeightTable:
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
        self, sentences: Sequence[Sentence], *, keep_tags: bool = False
    ) -> tuple[list[list[str]], Sequence[list[str] | None], Sequence[list[str] | None]]:
        """Each sentence's tags, fine tags and morphology."""
        self._require_fitted()
        threads = thread_count(self.threads)
        words = self._ungrouped(sentences)
        tags = [s.tags or [] for s in sentences]
        if not keep_tags or not all(tags):
            classes = extension.parser.tag(words, self._tag_weights, threads)
            guesses = unflatten(np.array(self.tags, object)[classes].tolist(), words.starts)
            tags = [(keep_tags and own) or new for own, new in zip(tags, guesses, strict=True)]

        words = self._grouped(words, flatten(tags))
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
        return tagger


def _tagged(sentences: Iterable[Sentence]) -> list[Sentence]:
    kept = [sentence for sentence in sentences if sentence.words]
    require_tags(kept)
    return kept


def _tags_of(sentences: Sequence[Sentence]) -> list[str]:
    return flatten(sentence.tags or () for sentence in sentences)


def _analyses_of(sentences: Sequence[Sentence]) -> Iterable[tuple[str, Detail]]:
    fine_tags = flatten(s.fine_tags or repeat(BLANK, len(s)) for s in sentences)
    morphology = flatten(s.morphology or repeat(BLANK, len(s)) for s in sentences)
    return zip(_tags_of(sentences), zip(fine_tags, morphology, strict=True), strict=True)

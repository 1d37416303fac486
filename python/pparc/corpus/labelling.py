"""From a parser's heads and relation scores to labelled trees that obey UD's rules."""

import functools
import heapq
from collections.abc import Sequence
from itertools import chain, count, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pparc.corpus import validity
from pparc.corpus.conventions import base_relation
from pparc.corpus.sentence import BLANK, Sentence
from pparc.corpus.tree import DependencyTree

_Integers = NDArray[np.integer[Any]]
_Scores = NDArray[np.floating[Any]]

_EXACT_STEPS = 100  # of the search in one sentence; after them it turns greedy
_TAGS = [BLANK, *sorted(validity.UD_TAGS)]
_TAG_INDEX = {tag: index for index, tag in enumerate(_TAGS)}
# The ExtPos of a fixed expression, by its relation.
_EXTERNAL_TAGS = {"advmod": "ADV", "case": "ADP", "cc": "CCONJ", "det": "DET", "mark": "SCONJ"}


def label_trees(
    sentences: Sequence[Sentence],
    heads: _Integers,
    scores: _Scores,
    relations: Sequence[str],
    forced: NDArray[np.bool_] | None = None,
) -> list[Sentence]:
    """Copies of tagged sentences with these heads, and the best relations that are valid.

    If `relations` are not those of UD v2, each word just gets its best. If they are, punctuation
    is first made projective and childless, and the relations are then the highest-scoring ones
    that break no rule of `validity`. A sentence without features gains the two that its
    relations may demand, ExtPos and Typo.

    A few array operations clear most sentences; only the others are searched.

    Args:
        heads: For all N words of the batch, the head within its sentence: from 1, 0 for the root.
        scores: [N, len(relations)] log-probabilities or margins; -inf forbids a relation.
        forced: For each word, whether its head must stay as it is.
    """
    starts = np.cumsum([0, *map(len, sentences)])
    labels = scores.argmax(axis=1)
    all_heads, names = heads.tolist(), np.array(relations, object)[labels].tolist()
    trees = [
        sentence.replace(heads=all_heads[start:end], relations=names[start:end])
        for sentence, (start, end) in zip(sentences, pairwise(starts.tolist()), strict=True)
    ]
    if len(heads) and validity.is_universal(relations):
        for i in _screen(tuple(relations)).doubtful(trees, starts, heads, labels):
            own = slice(starts[i], starts[i + 1])
            keep = set() if forced is None else set((np.flatnonzero(forced[own]) + 1).tolist())
            trees[i] = _made_valid(trees[i], scores[own], relations, keep)
    return trees


class _Screen:
    """The rules as tables over label indices, to find the sentences that may break one."""

    def __init__(self, relations: tuple[str, ...]) -> None:
        bases = np.array([base_relation(relation) for relation in relations])
        self.suits_tag = np.array([[validity.suits_tag(r, t) for t in _TAGS] for r in relations])
        self.suits_head = np.array(
            [[validity.suits_head(r, of_head) for of_head in relations] for r in relations]
        )
        roles = np.array([validity.unique_role(relation) or "" for relation in relations])
        self.roles = roles == "subjects", roles == "objects"
        self.is_root, self.is_oblique = bases == "root", bases == "obl"
        self.is_head_first = np.isin(bases, list(validity.HEAD_FIRST))
        self.is_nominal = np.isin(bases, list(validity.NOMINAL_RELATIONS))
        self.is_multiword = np.isin(bases, ["fixed", "goeswith"])

    def doubtful(
        self, trees: list[Sentence], starts: _Integers, heads: _Integers, labels: _Integers
    ) -> set[int]:
        owners = np.repeat(np.arange(len(trees)), np.diff(starts))
        words, is_root = np.arange(len(heads)), heads == 0
        above = np.where(is_root, words, starts[owners] + heads - 1)
        names = chain.from_iterable(tree.tags or [BLANK] * len(tree) for tree in trees)
        tags = np.array([_TAG_INDEX.get(name, 0) for name in names])

        wrong = ~self.suits_tag[labels, tags] | (self.is_root[labels] != is_root)
        wrong |= ~self.suits_head[labels, labels[above]]
        wrong |= self.is_head_first[labels] & (above > words)
        wrong |= self.is_oblique[labels] & self.is_nominal[labels[above]]
        wrong |= self.is_multiword[labels]
        for has_role in self.roles:
            wrong |= np.bincount(above[has_role[labels]], minlength=len(words)) > 1
        wrong |= _is_crossed(words, above, is_root)
        external = (i for i, tree in enumerate(trees) if "ExtPos" in "".join(tree.morphology or ()))
        return {*owners[wrong].tolist(), *external}


_screen = functools.lru_cache(8)(_Screen)


def _is_crossed(words: _Integers, above: _Integers, is_root: NDArray[np.bool_]) -> Any:
    """Whether each arc passes over a word whose head lies outside it."""
    first, last = np.minimum(words, above), np.maximum(words, above)
    spans = np.column_stack([np.minimum(first + 1, last), last]).ravel()
    outer = np.where(is_root, -1, above)
    lowest, highest = (f.reduceat(outer, spans)[::2] for f in (np.minimum, np.maximum))
    return (last - first > 1) & ((lowest < first) | (highest > last))


def _made_valid(
    sentence: Sentence, scores: _Scores, relations: Sequence[str], keep: set[int]
) -> Sentence:
    tree = DependencyTree(sentence)
    for word in tree.words:
        while word not in keep and _hangs_from_punctuation(tree, word):
            tree.heads[word] = tree.heads[tree.heads[word]]
    _choose_relations(tree, scores, relations)
    validity.reattach_punctuation(tree, keep=keep)
    features = tree.features[1:] if set(tree.features) != {BLANK} else sentence.morphology
    return sentence.replace(heads=tree.heads[1:], relations=tree.relations[1:], morphology=features)


def _hangs_from_punctuation(tree: DependencyTree, word: int) -> bool:
    head = tree.heads[word]
    return tree.tags[head] == "PUNCT" and tree.heads[head] != 0


def _choose_relations(tree: DependencyTree, scores: _Scores, relations: Sequence[str]) -> None:
    """Best-first search, from each word's best relation, for the best set that breaks no rule.

    A state holds the rank of each word's relation. One of the words of a violation must take its
    next best, so those are the state's successors. A violation that none can cure is let stand.
    """

    @functools.cache
    def options(word: int) -> list[tuple[float, str]]:
        """The word's relations that may be valid, best first, with their scores."""
        row, head = scores[word - 1], tree.heads[word]
        best, *others = np.argsort(-row, kind="stable").tolist()
        allowed = [
            label
            for label in others
            if row[label] > -np.inf
            and (base_relation(relations[label]) == "root") == (head == 0)
            and (tree.tags[word] == "PUNCT") <= validity.suits_tag(relations[label], "PUNCT")
        ]
        ranked = [(float(row[label]), relations[label]) for label in (best, *allowed)]
        # The greedy steps may pass over a valid relation; `dep` is there to catch them.
        return ranked + [(ranked[-1][0], name) for _, name in ranked if name == "dep"]

    best_relations = tree.relations
    frontier: list[tuple[float, int, dict[int, int]]] = [(0.0, 0, {})]
    order = count(1)
    for step in count():
        loss, _, ranks = heapq.heappop(frontier)
        tree.relations = list(best_relations)
        for word, rank in ranks.items():
            tree.relations[word] = options(word)[rank][1]
        if tree.sentence.morphology is None:
            tree.features = _demanded_features(tree)
        curable = (
            [word for word in violation.words if ranks.get(word, 0) + 1 < len(options(word))]
            for violation in validity.relation_violations(tree)
        )
        if not (words := next(filter(None, curable), None)):
            return
        if step >= _EXACT_STEPS:
            frontier.clear()
        for word in words:
            rank = ranks.get(word, 0)
            (now, _), (following, _) = options(word)[rank : rank + 2]
            state = loss + now - following, next(order), ranks | {word: rank + 1}
            heapq.heappush(frontier, state)


def _demanded_features(tree: DependencyTree) -> list[str]:
    features = [BLANK] * len(tree.heads)
    for head, relation in zip(tree.heads, tree.relations, strict=True):
        if relation == "goeswith":
            features[head] = "Typo=Yes"
        elif relation == "fixed" and not validity.suits_tag(tree.relations[head], tree.tags[head]):
            tag = _EXTERNAL_TAGS.get(base_relation(tree.relations[head]))
            features[head] = f"ExtPos={tag}" if tag and tree.tags[head] != "PUNCT" else BLANK
    return features

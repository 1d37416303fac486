"""What the network learns from one sentence, whether a tree, a marked PP or a teacher says it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.conventions import PP, Convention, case_pps
from pparc.corpus.sentence import Sentence

UNKNOWN = -1
HEADS_PER_WORD = 3
PP_WEIGHT = 3.0  # of the arc that attaches a PP, against any other


class Labels(NamedTuple):
    """The tags and relations that a network can predict."""

    tags: list[str]
    fine_tags: list[str]
    relations: list[str]

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> Labels:
        columns = ({x for s in sentences for x in getattr(s, name) or ()} for name in cls._fields)
        return cls(*(sorted(column) or ["_"] for column in columns))


class Example(NamedTuple):
    """Targets for each word. Heads count from 0, and a word's own place stands for the root."""

    words: list[str]
    tags: NDArray[np.int64]
    fine_tags: NDArray[np.int64]
    relations: NDArray[np.int64]  # to the first of the word's heads
    heads: NDArray[np.int64]  # words × HEADS_PER_WORD
    head_weights: NDArray[np.float32]  # likewise; all zero where the head is unknown
    prepositions: NDArray[np.float32]  # the probability of being a PP's preposition, or UNKNOWN


def from_tree(sentence: Sentence, labels: Labels, convention: Convention) -> Example:
    assert sentence.heads is not None
    example = _untargeted(sentence, labels)
    example.heads[:, 0] = [(head or word) - 1 for word, head in enumerate(sentence.heads, 1)]
    example.head_weights[:, 0] = 1
    example.prepositions[:] = 0
    for pp in case_pps(sentence, convention):
        example.prepositions[pp.preposition - 1] = 1
        example.head_weights[convention.dependent(pp) - 1] *= PP_WEIGHT
    return example


def from_pps(
    sentence: Sentence, pps: Iterable[PP], labels: Labels, convention: Convention
) -> Example:
    """For a sentence without a tree: only the two arcs of each of these PPs are known."""
    example = _untargeted(sentence, labels)
    for pp in pps:
        upper = convention.dependent(pp)
        lower = pp.preposition + pp.object - upper
        example.heads[[upper - 1, lower - 1], 0] = pp.head - 1, upper - 1
        example.head_weights[[upper - 1, lower - 1], 0] = PP_WEIGHT, 1
        example.prepositions[pp.preposition - 1] = 1
    return example


def _untargeted(sentence: Sentence, labels: Labels) -> Example:
    """With the sentence's tags and relations, and no heads."""

    def numbered(name: str) -> NDArray[np.int64]:
        numbers = {label: number for number, label in enumerate(getattr(labels, name))}
        column = getattr(sentence, name) or [None] * len(sentence)
        return np.array([numbers.get(label, UNKNOWN) for label in column], np.int64)

    shape = len(sentence), HEADS_PER_WORD
    return Example(
        sentence.words,
        numbered("tags"),
        numbered("fine_tags"),
        numbered("relations"),
        np.zeros(shape, np.int64),
        np.zeros(shape, np.float32),
        np.full(len(sentence), UNKNOWN, np.float32),
    )


def perturbed(example: Example, random: np.random.Generator) -> Example:
    """Now and then in lower or upper case, as people type and headings are set."""
    draw = random.random()
    if draw > 0.08:
        return example
    recase = str.upper if draw < 0.02 else str.lower
    return example._replace(words=list(map(recase, example.words)))

"""What the network learns from one sentence, whether a tree, a marked PP or a teacher says it."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.batch import Batch, Indices
from pparc.corpus.conventions import Convention, case_pps
from pparc.corpus.sentence import BLANK, Sentence
from pparc.models.segments import Floats, TopK
from pparc.models.training.supervision import Supervision

UNKNOWN = -1

_PP_WEIGHT = 3  # of the arc that attaches a PP, against any other


class Labels(NamedTuple):
    """The tags and relations that a network can predict."""

    tags: list[str]
    fine_tags: list[str]
    relations: list[str]

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> Labels:
        columns = ({x for s in sentences for x in getattr(s, name) or ()} for name in cls._fields)
        return cls(*(sorted(column) or [BLANK] for column in columns))

    def extended(self, other: Labels) -> Labels:
        """These, and after them those of the others that are new."""
        pairs = zip(self, other, strict=True)
        return Labels(*([*old, *sorted({*new} - {*old, BLANK})] for old, new in pairs))


class WordTargets(NamedTuple):
    """Targets for each word. Labels are numbers into `Labels`, or `UNKNOWN`."""

    words: list[str]
    tags: Indices
    fine_tags: Indices
    relations: Indices  # to the first of the word's heads
    heads: Indices  # words × 3, as in `TopK`
    head_weights: Floats
    prepositions: Floats  # the probability of being a PP's preposition, or `UNKNOWN`
    supersenses: Indices  # words × 3 as well
    supersense_weights: Floats
    pp_words: Indices  # words × 3: each word's place, and those of its PP's object and head


def word_targets(data: Supervision, labels: Labels, convention: Convention) -> list[WordTargets]:
    """One for each sentence. Without a tree or a teacher's heads, it has only its PPs' arcs."""
    found, batch = data.instances, data.instances.batch
    heads = TopK(data.heads.places.copy(), data.heads.weights.copy())
    has_head = heads.weights[:, 0] > 0
    is_parsed = np.bincount(batch.firsts, ~has_head, len(has_head))[batch.firsts] == 0
    prepositions = np.where(is_parsed, 0, UNKNOWN).astype(np.float32)
    upper, lower = found.arcs(convention)

    # A teacher's targets for a PP's candidates sum to its probability of being a PP at all.
    is_pp = np.add.reduceat(data.targets, found.offsets[:-1])
    best = TopK.of(data.targets, found.offsets)
    places = batch.places[found.candidates[found.offsets[:-1, None] + best.places]]
    lacking = ~has_head[upper]
    heads.places[upper[lacking]], heads.weights[upper[lacking]] = (
        places[lacking],
        best.weights[lacking],
    )
    lacking = ~has_head[lower]
    heads.set(lower[lacking], batch.places[upper[lacking]])

    emphasis = np.zeros(len(has_head), np.float32)
    from_tree = np.repeat([s.heads is not None for s in batch], batch.lengths)[upper].astype(bool)
    prepositions[found.prepositions[~from_tree]] = emphasis[upper[~from_tree]] = is_pp[~from_tree]
    for before, sentence in zip((batch.starts - 1).tolist(), batch, strict=False):
        for pp in case_pps(sentence, convention):
            prepositions[before + pp.preposition] = emphasis[before + convention.dependent(pp)] = 1
    weights = heads.weights * (1 + (_PP_WEIGHT - 1) * emphasis[:, None])

    columns: list[NDArray[Any]] = [_numbered(batch, name, labels) for name in Labels._fields]
    columns += [heads.places, weights, prepositions.clip(max=1), *data.supersenses]
    columns.append(_pp_words(batch, heads.places[:, 0], data.objects.places[:, 0], convention))
    return [
        WordTargets(sentence.words, *(column[first:end] for column in columns))
        for sentence, (first, end) in zip(batch, pairwise(batch.starts.tolist()), strict=True)
        if sentence.words
    ]


def _pp_words(batch: Batch, heads: Indices, objects: Indices, convention: Convention) -> Indices:
    if convention.heads == "ud":
        objects, heads = heads, heads[batch.firsts + heads]
    return np.column_stack([batch.places, objects, heads])


def _numbered(batch: Batch, name: str, labels: Labels) -> Indices:
    numbers = {label: number for number, label in enumerate(getattr(labels, name))}
    column = (label for s in batch for label in getattr(s, name) or repeat(None, len(s)))
    return np.fromiter(map(numbers.get, column, repeat(UNKNOWN)), np.int32)


def perturbed(example: WordTargets, random: np.random.Generator) -> WordTargets:
    """Now and then in lower or upper case, as people type and headings are set."""
    draw = random.random()
    if draw > 0.08:
        return example
    recase = str.upper if draw < 0.02 else str.lower
    return example._replace(words=list(map(recase, example.words)))

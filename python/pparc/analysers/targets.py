"""What the network learns from one sentence, whether a tree, a marked PP or a teacher says it."""

from __future__ import annotations

from itertools import chain, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pparc.analysers.labels import Labels, numbered
from pparc.corpus.batch import Batch, Indices
from pparc.corpus.conventions import Convention, case_pps
from pparc.models.segments import Floats, TopK
from pparc.models.training.supervision import Supervision, WordStates

UNKNOWN = -1
LABEL_COLUMNS = ("tags", "fine_tags", "relations")  # Each word has one label of each.

_PP_WEIGHT = 3  # of the arc that attaches a PP, against any other


class WordTargets(NamedTuple):
    """Targets for each word. Labels are numbers into `Labels`, or `UNKNOWN`.

    The transformer's `TargetBatch` has the same fields, except the first and the last.
    """

    words: list[str]
    tags: Indices
    fine_tags: Indices
    relations: Indices  # to the first of the word's heads
    features: Indices  # a row of `Targets.feature_sets`
    heads: Indices  # words × 3, as in `TopK`
    head_weights: Floats
    prepositions: Floats  # the probability of being a PP's preposition, or `UNKNOWN`
    supersenses: Indices  # words × 3 as well
    supersense_weights: Floats
    pp_words: Indices  # words × 3: each word's place, and those of its PP's object and head
    states: WordStates | None  # a teacher's


class Targets:
    """Turns supervision into targets, and numbers the sets of features that it meets."""

    def __init__(self, labels: Labels, convention: Convention) -> None:
        self.labels, self._convention = labels, convention
        self._feature_cells: dict[str, int] = {}

    def of(self, data: Supervision) -> list[WordTargets]:
        """One for each sentence. Without a tree or a teacher's heads, it has only its PPs' arcs."""
        batch, cells = data.instances.batch, self._feature_cells
        for cell in dict.fromkeys(chain.from_iterable(s.morphology or () for s in batch)):
            cells.setdefault(cell, len(cells))
        heads, weights, prepositions = _arc_targets(data, self._convention)
        pp_words = _pp_words(batch, heads[:, 0], data.objects.places[:, 0], self._convention)
        columns: list[NDArray[Any]] = [
            _numbers(batch, name, numbered(getattr(self.labels, name))) for name in LABEL_COLUMNS
        ]
        columns += [_numbers(batch, "morphology", cells), heads, weights, prepositions]
        columns += [*data.supersenses, pp_words]
        spans = enumerate(zip(batch, pairwise(batch.starts.tolist()), strict=True))
        return [
            WordTargets._make([s.words, *(c[first:end] for c in columns), data.states.get(index)])
            for index, (s, (first, end)) in spans
            if s.words
        ]

    def feature_sets(self) -> NDArray[np.uint8]:
        """A row for each set of features so far, with 1 for each of the labels that it has."""
        return self.labels.feature_matrix(self._feature_cells)


def _arc_targets(data: Supervision, convention: Convention) -> tuple[Indices, Floats, Floats]:
    """Each word's heads, their weights, and its probability of being a PP's preposition."""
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
    return heads.places, weights, prepositions.clip(max=1)


def _pp_words(batch: Batch, heads: Indices, objects: Indices, convention: Convention) -> Indices:
    if convention.heads == "ud":
        objects, heads = heads, heads[batch.firsts + heads]
    return np.column_stack([batch.places, objects, heads])


def _numbers(batch: Batch, name: str, numbers: dict[str, int]) -> Indices:
    column = (label for s in batch for label in getattr(s, name) or repeat(None, len(s)))
    return np.fromiter(map(numbers.get, column, repeat(UNKNOWN)), np.int32)


def perturbed(example: WordTargets, random: np.random.Generator) -> WordTargets:
    """Now and then in lower or upper case, as people type and headings are set."""
    draw = random.random()
    if draw > 0.08:
        return example
    recase = str.upper if draw < 0.02 else str.lower
    return example._replace(words=list(map(recase, example.words)))

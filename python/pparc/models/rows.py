"""The rows that `attach` lists, as columns. cpp/runtime/rows builds them, for every model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from pparc.base import extension
from pparc.corpus.batch import Batch
from pparc.corpus.conventions import PP, Convention
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.corpus.tags import WORD_CLASSES
from pparc.models.decisions import Decisions

Columns = dict[str, list[Any]]


class RowRequest(NamedTuple):
    """The core reads these in this order."""

    columns: tuple[str, ...]  # cpp/bindings/row_columns.cpp has their names.
    threshold: float = 0.0  # A head that is less likely is left out.
    predicates: bool = False
    decisions: bool = False  # Whether to give all the model's decisions too.


@dataclass(slots=True)
class Rows:
    """The rows of some sentences. `counts` says how many each sentence has."""

    counts: list[int]
    columns: Columns
    decisions: Decisions | None = None

    def __len__(self) -> int:
        return sum(self.counts)

    def by_sentence(self) -> Iterator[Rows]:
        for first, end in pairwise(accumulate(self.counts, initial=0)):
            yield Rows([end - first], {k: cells[first:end] for k, cells in self.columns.items()})

    def select(self, numbers: Sequence[int]) -> Rows:
        """These rows, each as if it were a sentence's only one."""
        columns = {name: [cells[n] for n in numbers] for name, cells in self.columns.items()}
        return Rows([1] * len(numbers), columns)

    @classmethod
    def joined(cls, parts: Sequence[Rows], names: Sequence[str]) -> Rows:
        columns = {n: list(chain.from_iterable(part.columns[n] for part in parts)) for n in names}
        return cls([count for part in parts for count in part.counts], columns)


def rows_of(
    decisions: Decisions, wanted: RowRequest, convention: Convention, pp_threshold: float = 0.0
) -> Rows:
    """From decisions that are already made, and the columns that their sentences have."""
    sentences = tuple(decisions.instances.sentences)
    counts, columns = extension.models.read_rows(
        sentences, decisions, wanted, pp_threshold, convention.flags, WORD_CLASSES
    )
    return Rows(counts, columns, decisions)


def rows_of_trees(
    trees: Sequence[Sentence],
    pps: Sequence[Sequence[PP]],
    wanted: RowRequest,
    convention: Convention,
) -> Rows:
    """For these PPs of each tree, as if a model were sure of them. No head may be the root."""
    batch = Batch(trees)
    positions = np.array([pp[:3] for own in pps for pp in own], np.int32).reshape(-1, 3)
    before = batch.starts[:-1].repeat(list(map(len, pps))) - 1
    heads, prepositions, objects = (positions + before[:, None]).T
    offsets = np.arange(len(heads) + 1, dtype=np.int32)
    found = Instances.unlabelled(batch, prepositions, objects, offsets, heads, convention, "wide")
    certain = Decisions(found, np.ones(len(heads)), np.ones(len(heads), np.float32))
    return rows_of(certain, wanted, convention)

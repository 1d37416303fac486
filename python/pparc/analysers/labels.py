"""The labels that an analyser predicts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pparc.base.network_arrays import string_array, strings_in
from pparc.base.tensors import Arrays
from pparc.corpus.batch import Indices, offsets_of
from pparc.corpus.roles import SUPERSENSES
from pparc.corpus.sentence import Sentence
from pparc.corpus.tags import word_classes


class Labels(NamedTuple):
    """Each list is named as the output layer that has a row for each of its labels.

    A list is empty if the training data had no such labels. A feature is a name with one of its
    values, such as "Case=Nom".
    """

    tags: list[str]
    fine_tags: list[str]
    relations: list[str]
    features: list[str]
    supersenses: list[str]

    @classmethod
    def of(cls, sentences: Sequence[Sentence], *, knows_roles: bool = False) -> Labels:
        def found(column: str) -> set[str]:
            return set(chain.from_iterable(getattr(s, column) or () for s in sentences))

        tags, fine_tags, relations = map(found, ("tags", "fine_tags", "relations"))
        features = set(chain.from_iterable(map(features_in, found("morphology")))) if tags else ()
        supersenses = list(SUPERSENSES) if knows_roles else []
        return cls(
            sorted(tags), sorted(fine_tags), sorted(relations), _in_order(features), supersenses
        )

    @classmethod
    def in_network(cls, network: Arrays) -> Labels:
        return cls(*(strings_in(network, _array_name(layer)) for layer in cls._fields))

    def union(self, other: Labels) -> Labels:
        merged = Labels(*(sorted({*own, *more}) for own, more in zip(self, other, strict=True)))
        supersenses = self.supersenses or other.supersenses
        return merged._replace(features=_in_order(merged.features), supersenses=supersenses)

    def arrays(self) -> Arrays:
        arrays: Arrays = {"tag_classes": word_classes(self.tags).astype(np.int32)}
        for layer, labels in self._asdict().items():
            arrays |= string_array(_array_name(layer), labels)
        return arrays

    def feature_starts(self) -> Indices:
        """Where each feature's values begin among `features`, and then their number."""
        return offsets_of([len(list(values)) for _, values in groupby(self.features, _name_of)])

    def feature_matrix(self, cells: Iterable[str]) -> NDArray[np.uint8]:
        """For each cell of CoNLL-U's FEATS column, a row with 1 for each feature that it has."""
        numbers, cells = numbered(self.features), list(cells)
        matrix = np.zeros((len(cells), len(self.features)), np.uint8)
        for row, cell in zip(matrix, cells, strict=True):
            row[[numbers[item] for item in features_in(cell) if item in numbers]] = 1
        return matrix


def _array_name(layer: str) -> str:
    return f"{layer.removesuffix('s')}_names"


def features_in(cell: str) -> list[str]:
    return [item for item in cell.split("|") if "=" in item]


def _name_of(feature: str) -> str:
    return feature.partition("=")[0]


def _in_order(features: Iterable[str]) -> list[str]:
    """As UD writes them: by name, without regard to case."""
    return sorted(features, key=lambda feature: (_name_of(feature).lower(), feature))


def numbered(labels: Iterable[str]) -> dict[str, int]:
    return {label: number for number, label in enumerate(labels)}

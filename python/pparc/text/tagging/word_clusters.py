"""Classes of similar words, through which features reach words that training never saw."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from pparc.base.modelfile import Saveable
from pparc.text.tagging.hashing import Hashes, Lookup, folded, hash_texts

if TYPE_CHECKING:
    Matrix = NDArray[np.float32]

COARSE, FINE = 64, 512
COMMONEST = 100_000  # words kept, unless the training set has more
_FITTED = 20_000  # words that place the centres
_ROUNDS = 8
_NONE = np.zeros(0, np.uint32)


class WordVectors(Protocol):
    """What is needed of `pparc.Vectors`: words, commonest first, and a row for each."""

    @property
    def words(self) -> Sequence[str]: ...

    @property
    def matrix(self) -> Matrix: ...


class WordClusters(Saveable):
    """A coarse and a fine cluster for each word. Keeps 8 bytes a word, and no vectors.

    Older files are not `is_folded`: their keys are of words as they were spelt.
    """

    kind = "word-clusters"

    lookup: Lookup

    def __init__(self, lookup: Sequence[Hashes] = (_NONE, _NONE), is_folded: bool = False) -> None:
        self.lookup, self.is_folded = Lookup.restore(lookup), is_folded

    @classmethod
    def from_vectors(cls, vectors: WordVectors | None, text: Sequence[str] = ()) -> Self:
        """Cluster the words of `text`, and the first others of `vectors`, by k-means on cosines."""
        if vectors is None or not len(vectors.words):
            return cls()
        keys = hash_texts(folded(vectors.words), fold_case=True)
        seen, times = np.unique(hash_texts(folded(text), fold_case=True), return_counts=True)
        counts = Lookup(seen, times.astype(np.uint32)).get(keys).astype(np.int64)
        wanted = np.argsort(-counts, kind="stable")[: max(COMMONEST, np.count_nonzero(counts))]
        points = _unit(np.asarray(vectors.matrix[wanted], np.float32))
        points = _unit(points - points[:_FITTED].mean(axis=0))
        coarse, fine = (_nearest(points, _centres(points[:_FITTED], k)) for k in (COARSE, FINE))
        clusters = ((coarse + 1) << 16 | (fine + 1)).astype(np.uint32)
        return cls(Lookup.of(keys[wanted], clusters), is_folded=True)

    def of(self, words: Sequence[str]) -> Hashes:
        """A row with each word's coarse and fine cluster; 0 is that of unknown words."""
        if not len(self.lookup.keys):
            return np.zeros((len(words), 2), np.uint32)
        keys = hash_texts(folded(words) if self.is_folded else words, fold_case=True)
        clusters = self.lookup.get(keys)
        return np.column_stack([clusters >> 16, clusters & 0xFFFF])


def _unit(rows: Matrix) -> Matrix:
    unit: Matrix = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-20)
    return unit


def _nearest(points: Matrix, centres: Matrix) -> NDArray[np.intp]:
    blocks = (points[start : start + 4096] for start in range(0, len(points), 4096))
    return np.concatenate([(block @ centres.T).argmax(axis=1) for block in blocks])


def _centres(points: Matrix, count: int) -> Matrix:
    """Seeds are spaced by the logarithm of rank, so common words get the finer distinctions."""
    ranks = np.geomspace(count / 4, len(points) - 1 + count / 4, count) - count / 4
    centres: Matrix = points[np.unique(ranks.round().astype(int))]
    for _ in range(_ROUNDS):
        nearest = _nearest(points, centres)
        sums = [np.bincount(nearest, column, len(centres)) for column in points.T]
        centres = _unit(np.array(sums, np.float32).T)
    return centres

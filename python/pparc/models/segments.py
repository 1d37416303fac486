"""Operations on a flat array that `offsets` cuts into segments, such as each PP's scores."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.batch import Indices

Floats = NDArray[np.float32]

TOP_K = 3


class TopK(NamedTuple):
    """For each word, `TOP_K` places in its sentence that it may point at, and their weights.

    A word's own place stands for the root, or for nothing. Weights that are all zero mean that
    its target is not known.
    """

    places: Indices
    weights: Floats

    @classmethod
    def unknown(cls, n_words: int) -> TopK:
        return cls(np.zeros((n_words, TOP_K), np.int32), np.zeros((n_words, TOP_K), np.float32))

    @classmethod
    def of(cls, probabilities: Floats, offsets: NDArray[Any]) -> TopK:
        """The likeliest places of each segment. A short segment is padded with zero weights."""
        left, top = probabilities.copy(), cls.unknown(len(offsets) - 1)
        for column in range(TOP_K):
            top.places[:, column] = best(left, offsets)
            taken = offsets[:-1] + top.places[:, column]
            top.weights[:, column] = left[taken]
            left[taken] = 0
        return top

    def set(self, words: Indices | slice, places: Indices) -> None:
        """Give each of these words all its weight at the matching place."""
        self.places[words, 0] = places
        self.weights[words] = 0
        self.weights[words, 0] = 1


def spread(values: NDArray[Any], offsets: NDArray[np.integer[Any]]) -> NDArray[Any]:
    """Repeat each segment's value once for each member of the segment."""
    return values.repeat(offsets[1:] - offsets[:-1], axis=0)


def softmax(scores: NDArray[np.floating[Any]], offsets: Indices) -> NDArray[np.float64]:
    """Probabilities within each segment. No function of this module takes an empty segment."""
    top = np.maximum.reduceat(scores, offsets[:-1])
    weights = np.exp(scores - spread(top, offsets), dtype=np.float64)
    return np.asarray(weights / spread(np.add.reduceat(weights, offsets[:-1]), offsets))


def best(scores: NDArray[np.floating[Any]], offsets: NDArray[np.integer[Any]]) -> Indices:
    """The place in each segment of its highest score. A tie goes to the last place."""
    is_top = ~(scores < spread(np.maximum.reduceat(scores, offsets[:-1]), offsets))
    places = np.maximum.reduceat(np.arange(len(scores), dtype=np.int32) * is_top, offsets[:-1])
    return np.asarray(places - offsets[:-1], np.int32)


def accuracy(scores: NDArray[np.floating[Any]], offsets: Indices, labels: Indices) -> float:
    return 100 * float(np.mean(best(scores, offsets) == labels)) if len(labels) else 0.0

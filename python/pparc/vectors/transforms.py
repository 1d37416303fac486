"""New vector sets from old ones."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError
from pparc.vectors.table import Vectors

_BLOCK_ROWS = 8192


def normalise(vectors: Vectors) -> Vectors:
    """Each vector at unit length; a zero vector stays zero."""
    lengths = _lengths(vectors.matrix)
    return Vectors(vectors.words, vectors.matrix / np.where(lengths > 0, lengths, 1)[:, None])


def lower_case(vectors: Vectors) -> Vectors:
    """One row for each word in lower case, at the rank of its commonest spelling.

    The row is that of the lower-case spelling, if there is one.
    """
    words = list(dict.fromkeys(map(str.lower, vectors.words)))
    return Vectors(words, vectors.lookup(words))


def reduce_dimensions(vectors: Vectors, dim: int) -> Vectors:
    """Centre the vectors, and project them on their first principal components.

    Args:
        vectors: The set to reduce, which is left as it is.
        dim: How many components to keep.

    Example:
        >>> pparc.reduce_dimensions(pparc.Vectors(["a", "b"], [[1, 0], [0, 1]]), 1)
        <Vectors: 2 words, 1 dimensions>
    """
    if not 1 <= dim <= vectors.dim or not len(vectors):
        raise InputError(
            f"cannot reduce {len(vectors):,} vectors of {vectors.dim} dimensions to {dim}",
            f"ask for 1 to {vectors.dim}",
        )
    centred = vectors.matrix - vectors.matrix.mean(axis=0, dtype=np.float64).astype(np.float32)
    scatter = np.zeros((vectors.dim, vectors.dim))
    for start in range(0, len(centred), _BLOCK_ROWS):
        block = centred[start : start + _BLOCK_ROWS].astype(np.float64)
        scatter += block.T @ block
    axes = np.linalg.eigh(scatter).eigenvectors[:, : -dim - 1 : -1]
    # An axis has no sign of its own; fix one, so that all LAPACK builds agree.
    axes = axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(dim)])
    return Vectors(vectors.words, centred @ axes.astype(np.float32))


def compact(vectors: Vectors, dim: int) -> Vectors:
    """Unit length, `reduce_dimensions`, and unit length again."""
    return normalise(reduce_dimensions(normalise(vectors), dim))


def concatenate(sets: Iterable[Vectors], *, balance: bool = True) -> Vectors:
    """Join sets side by side, over all their words. A set that lacks a word gives zeros.

    Args:
        sets: One set or more.
        balance: First scale each set to a mean length of 1, so that none drowns another.

    Example:
        >>> soup, tea = pparc.Vectors(["soup"], [[1, 0]]), pparc.Vectors(["tea"], [[1]])
        >>> pparc.concatenate_vectors([soup, tea])
        <Vectors: 2 words, 3 dimensions>
    """
    given = list(sets)
    if not given:
        raise InputError("there are no vectors to concatenate", "give at least one set")
    words = list(dict.fromkeys(word for vectors in given for word in vectors.words))
    parts = []
    for vectors in given:
        length = float(_lengths(vectors.matrix).mean()) if balance and len(vectors) else 1.0
        parts.append(vectors.lookup(words) / (length or 1.0))
    return Vectors(words, np.hstack(parts))


def _lengths(matrix: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", matrix, matrix)))

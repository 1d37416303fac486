"""A vector for each word type."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pparc.base.errors import InputError, require_list
from pparc.base.limits import MAX_DIMENSIONS
from pparc.base.modelfile import Saveable
from pparc.vectors.lookup import UNKNOWN, WordIndex


class Vectors(Saveable):
    """Distinct words, commonest first, and a float32 matrix with a row for each.

    Treat both as read-only: copies of a model share them.

    Example:
        >>> pparc.Vectors(["soup", "spoon"], [[1, 0], [0, 1]]).rows(["Spoon", "fork"]).tolist()
        [1, -1]
    """

    kind = "vectors"

    def __init__(self, words: Iterable[str], matrix: ArrayLike) -> None:
        require_list(words, "words")
        self.words = list(words)
        try:
            with np.errstate(over="ignore"):
                self.matrix: NDArray[np.float32] = np.ascontiguousarray(matrix, np.float32)
        except (TypeError, ValueError) as error:
            finding = f"the matrix is not an array of numbers ({error})"
            raise InputError(finding, "give a row of one length for each word") from error
        self._index = WordIndex(self.words)
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words):
            raise InputError(
                f"{len(self.words):,} words but a matrix of shape {self.matrix.shape}",
                "give one row for each word",
            )
        if not 1 <= self.dim <= MAX_DIMENSIONS:
            raise InputError(
                f"the vectors have {self.dim:,} dimensions", f"use from 1 to {MAX_DIMENSIONS:,}"
            )
        if not set(map(type, self.words)) <= {str, np.str_}:
            raise InputError("some of the words are not strings", "convert them with str()")
        if len(self._index.exact) != len(self.words):
            ((word, _),) = Counter(self.words).most_common(1)
            raise InputError(f"the word {word!r} has several vectors", "keep one of them")
        finite = np.isfinite(self.matrix).all(axis=1)
        if not finite.all():
            word = self.words[int(finite.argmin())]
            raise InputError(f"the vector of {word!r} holds NaN or infinity", "leave that word out")

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return self._index.find(word) != UNKNOWN

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        if word not in self:
            raise KeyError(word)
        return np.asarray(self.matrix[self._index.find(word)])

    def rows(self, words: Iterable[str]) -> NDArray[np.int32]:
        """Each word's row, or -1.

        A word that is absent as written is sought in its other Unicode forms, in lower case and
        in any case. An absent number takes the row of a placeholder or of a typical number.
        """
        return self._index.rows(words)

    def lookup(self, words: Iterable[str]) -> NDArray[np.float32]:
        """Each word's vector; zeros for an unknown word."""
        rows = self.rows(words)
        found = np.zeros((len(rows), self.dim), np.float32)
        found[rows != UNKNOWN] = self.matrix[rows[rows != UNKNOWN]]
        return found

    def coverage(self, words: Iterable[str]) -> float:
        """The percentage of `words` that have a row."""
        known = self.rows(words) != UNKNOWN
        return 100 * float(known.mean()) if len(known) else 100.0

    def subset(self, keep_words: Iterable[str] = (), commonest: int = 0) -> Vectors:
        """The first `commonest` rows and those that `keep_words` use, in their present order."""
        kept = np.arange(len(self)) < commonest
        rows = self.rows(keep_words)
        kept[rows[rows != UNKNOWN]] = True
        if kept.all():
            return self
        return Vectors([self.words[row] for row in np.flatnonzero(kept)], self.matrix[kept])

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.dim} dimensions>"

"""Which rows of a vector file to keep, and the checks that every format needs."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError, located, warn
from pparc.vectors.lookup import fold, stand_ins
from pparc.vectors.table import Vectors

T = TypeVar("T")

_ESCAPED_BYTE = re.compile(r"\\x[89a-f][0-9a-f]")


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 0:
        raise InputError(f"cannot load {limit} words", "give a limit of 0 or more")


class RowSelection:
    """Keeps the first `limit` words of a file and any spelling of `words`; by default, all."""

    def __init__(self, path: str, words: Iterable[str] | None, limit: int | None) -> None:
        check_limit(limit)
        self.path = path
        self._limit = limit if limit is not None else math.inf if words is None else 0
        self._wanted = {fold(form) for word in words or () for form in (word, *stand_ins(word))}
        self._line_of: dict[str, int] = {}

    def keep(self, rows: Iterable[tuple[int, str, T]], promised: int | None = None) -> Iterator[T]:
        """Of (line, word, values) rows, the values to keep. A header `promised` so many rows."""
        seen, repeated = 0, []
        for line, word, values in rows:
            seen += 1
            if len(self._line_of) >= self._limit and fold(word) not in self._wanted:
                if not self._wanted:
                    promised = None
                    break
            elif word in self._line_of:
                repeated.append(word)
            else:
                self._line_of[word] = line
                yield values
        if not seen:
            raise no_vectors(self.path)
        if promised is not None and promised != seen:
            finding = f"the header promises {promised:,} rows, not {seen:,}"
            if seen < promised - 1:  # Some tools count one row that they do not write.
                remedy = "the file is cut short, so fetch it again; or else correct the header"
                raise InputError(finding, remedy, self.path, 1)
            warn(f"{self.path}: {finding}")
        if repeated:
            warn(
                f"{self.path}: {len(repeated):,} of the rows repeat a word, such as "
                f"{repeated[0]!r}; the first row of each word is used"
            )

    def vectors(self, matrix: NDArray[np.float32], largest: float = math.inf) -> Vectors:
        """The words that were kept, with this matrix of their values."""
        sound = (matrix.max(axis=1) < largest) & (matrix.min(axis=1) > -largest)
        if not sound.all():
            finding = "this row holds NaN, or a number that is not finite or is absurdly large"
            line = list(self._line_of.values())[sound.argmin()] or None
            raise InputError(finding, "is the file damaged, or its header wrong?", self.path, line)
        if odd := list(filter(_ESCAPED_BYTE.search, self._line_of)):
            warn(
                f"{self.path}: {len(odd):,} of the words cannot be decoded, such as {odd[0]}; "
                "if the file is in another encoding, name it with --encoding"
            )
        with located(self.path):
            return Vectors(self._line_of, matrix)


def no_vectors(path: str) -> InputError:
    return InputError("the file holds no vectors", "check that it was written whole", path, 1)

"""Brown clusters: each word's path in a binary tree of word classes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError
from pparc.base.files import StrPath, TextFile
from pparc.base.modelfile import Saveable, State
from pparc.vectors.lookup import WordIndex

# Koo et al. (2008) allow this many classes, so that a full path does not stand for one word.
MAX_CLASSES = 1000

_PATHS_ROW = re.compile(r"(?P<bits>[01]+)[ \t]+(?P<word>.+?)[ \t]+[0-9]+")
_BITSTRINGS_ROW = re.compile(r"(?P<word>.+?)[ \t]+(?P<bits>[01]+)")


class Clusters(Saveable):
    """A bit string for each word."""

    kind = "clusters"

    def __init__(self, paths: Mapping[str, str]) -> None:
        self.words, self.paths = list(paths), list(paths.values())
        self._index = WordIndex(self.words)
        self._classes: dict[int | None, NDArray[np.int32]] = {}

    def classes(self, words: Iterable[str], prefix: int | None = None) -> NDArray[np.int32]:
        """A number for the first `prefix` bits of each word's path; 0 for an unknown word.

        With no prefix, paths are cut at the greatest depth that leaves at most 1,000 classes.
        """
        if prefix not in self._classes:
            depth = prefix or self._depth()
            _, numbers = np.unique([path[:depth] for path in self.paths], return_inverse=True)
            self._classes[prefix] = np.append(numbers + 1, 0).astype(np.int32)
        return self._classes[prefix][self._index.rows(words)]

    def _depth(self) -> int:
        paths = set(self.paths)
        depth = max(map(len, paths), default=0)
        while len(paths) > MAX_CLASSES:
            depth -= 1
            paths = {path[:depth] for path in paths}
        return depth

    def _state(self) -> State:
        return {"words": self.words, "paths": self.paths}

    @classmethod
    def _restore(cls, state: State) -> Self:
        return cls(dict(zip(state["words"], state["paths"], strict=True)))

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Clusters: {len(self):,} words>"


def read_clusters(path: StrPath, *, encoding: str = "utf-8") -> Clusters:
    """Read Brown clusters, for the SVM baseline.

    Args:
        path: Liang's `paths` (bits, word, count) or RRR's `bitstrings` (word, bits).
        encoding: That of the file.

    Example:
        >>> model = pparc.SVMRanker(clusters=pparc.read_clusters("paths"))  # doctest: +SKIP
    """
    file = TextFile(path, encoding, "Brown clusters")
    rows = [(number, line.strip(" \t")) for number, line in file.lines() if line.strip()]
    if not rows:
        raise InputError("the file holds no clusters", "check the path", file.name, 1)
    layout = _PATHS_ROW if _PATHS_ROW.fullmatch(rows[0][1]) else _BITSTRINGS_ROW
    paths: dict[str, str] = {}
    for number, line in rows:
        row = layout.fullmatch(line)
        if row is None:
            raise InputError(
                f"cannot read {line[:60]!r} as a word's cluster",
                "give bits, word and count on every line, or word and bits",
                file.name,
                number,
            )
        paths.setdefault(row["word"], row["bits"])
    return Clusters(paths)

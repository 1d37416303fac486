"""Lexicons: sets of labels for word forms, from any language and any source."""

from __future__ import annotations

import copy
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError, located
from pparc.base.files import StrPath, display_name, read_lines
from pparc.base.modelfile import Saveable, State
from pparc.vectors.lookup import UNKNOWN, WordIndex, fold

# Each class is an input dimension. (A frame lexicon gives one bit, whatever its prepositions.)
MAX_LABELS = 1024


class Lexicon(Saveable):
    """Labels for word forms, inflected ones included. Letter case is ignored.

    Args:
        name: The enrichment part that it provides. "wordnet", "supersense" and "verbnet" replace
            the English lexicons of those names.
        entries: Each form's labels. A label that begins "noun." or "verb." holds only where the
            word is tagged so.
        frames: The labels are not classes, but the prepositions that a verb takes.

    Example:
        >>> pparc.Lexicon("classes", {"baguettes": ["noun.food"]})["Baguettes"]
        ['noun.food']
    """

    kind = "lexicon"

    def __init__(
        self, name: str, entries: Mapping[str, Iterable[str]], *, frames: bool = False
    ) -> None:
        merged: dict[str, set[str]] = defaultdict(set)
        for word, given in entries.items():
            labels = [given] if isinstance(given, str) else given
            merged[fold(word)].update(map(fold, labels) if frames else labels)
        names = sorted(set().union(*merged.values()))
        if not 1 <= len(names) <= MAX_LABELS:
            raise InputError(
                f"the lexicon {name!r} has {len(names):,} different labels",
                f"give from 1 to {MAX_LABELS:,}; a few dozen broad classes work best",
            )
        column = {label: index for index, label in enumerate(names)}
        bits = np.zeros((len(merged), len(names)), np.uint8)
        rows = [row for row, labels in enumerate(merged.values()) for _ in labels]
        bits[rows, [column[label] for labels in merged.values() for label in labels]] = 1
        self.name, self.labels, self.frames = name, names, frames
        self._hold(list(merged), np.packbits(bits, axis=1))

    def _hold(self, words: list[str], packed: NDArray[np.uint8]) -> Self:
        if packed.dtype != np.uint8 or len(packed) != len(words):
            raise ValueError("a lexicon's words and bits do not match")
        self.words, self.packed, self._index = words, packed, WordIndex(words)
        # The extra row of zeros is the one that an unknown word's -1 selects.
        self._table = np.vstack([packed, np.zeros((1, (len(self.labels) + 7) // 8), np.uint8)])
        return self

    def rows(self, words: Iterable[str]) -> NDArray[np.int32]:
        """Each word's row, or -1."""
        return self._index.rows(words)

    def bits(self, rows: NDArray[np.int32]) -> NDArray[np.uint8]:
        """A column for each label: whether the word in each of these rows has it."""
        return np.unpackbits(self._table[rows], axis=1, count=len(self.labels))

    def __getitem__(self, word: str) -> list[str]:
        return [self.labels[column] for column in np.flatnonzero(self.bits(self.rows([word])))]

    def subset(self, words: Iterable[str]) -> Self:
        """The entries that these words use."""
        rows = np.setdiff1d(self.rows(words), [UNKNOWN])
        return copy.copy(self)._hold([self.words[row] for row in rows.tolist()], self.packed[rows])

    def _state(self) -> State:
        return {key: getattr(self, key) for key in ("name", "words", "labels", "packed", "frames")}

    @classmethod
    def _restore(cls, state: State) -> Self:
        lexicon = cls.__new__(cls)
        lexicon.name, lexicon.frames = state["name"], state["frames"]
        lexicon.labels = state["labels"]
        return lexicon._hold(state["words"], state["packed"])

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Lexicon {self.name!r}: {len(self.words):,} forms, {len(self.labels)} labels>"


def read_lexicon(path: StrPath) -> Lexicon:
    """Read lines of a word form, a tab, and labels separated by tabs. A form may be repeated.

    The name is the file's, up to its first dot. The labels of a lexicon whose name ends
    in "verbnet" or "frames" are the prepositions that each verb takes.
    """
    name = Path(path).name.partition(".")[0]
    entries: dict[str, list[str]] = defaultdict(list)
    for number, line in read_lines(path):
        if not line.strip() or line.startswith("# "):
            continue
        word, *labels = (field.strip() for field in line.split("\t"))
        if not word or not any(labels):
            finding = f"expected a word, a tab and its labels, found {line[:60]!r}"
            raise InputError(finding, "save the file with tabs", display_name(path), number)
        entries[word] += filter(None, labels)
    with located(display_name(path)):
        return Lexicon(name, entries, frames=name.endswith(("verbnet", "frames")))

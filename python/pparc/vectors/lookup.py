"""Finding a word in a table whose maker spelt, cased or normalised words in another way."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pparc.base import extension
from pparc.base.errors import InputError, require_list
from pparc.base.folding import fold_spelling

UNKNOWN = -1
# Answers for other spellings are remembered up to this many, so that streams stay in fixed memory.
_REMEMBERED = 200_000

_NUMBER = re.compile(r"[-+.]?\d[\d.,:/\\-]*")
_YEAR = re.compile(r"1[0-9]{3}|20[0-9]{2}")
_DIGIT = re.compile(r"\d")
_PLAIN_PUNCTUATION = str.maketrans("‘’“”", "''\"\"")
_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}


def fold(word: str) -> str:
    """What all spellings of a word share."""
    return fold_case(fold_spelling(word))


def fold_case(word: str) -> str:
    """In NFC and lower case, with straight quotes and plain brackets."""
    lower = word.lower()
    if lower.isascii():
        return _BRACKETS.get(lower, lower)
    return unicodedata.normalize("NFC", lower).translate(_PLAIN_PUNCTUATION)


def stand_ins(word: str) -> Iterator[str]:
    """For a number: the placeholders that tables use, and then some typical numbers."""
    if not _NUMBER.fullmatch(word):
        return
    is_year = _YEAR.fullmatch(word)
    if is_year:
        yield "YEAR"
    yield from (_DIGIT.sub("0", word), _DIGIT.sub("#", word), "NUMBER", "<num>", "<number>")
    yield from ("1990", "2000") if is_year else ("2.5", "1.5") if "." in word else ()
    yield from ("25", "10", "2")


class WordIndex:
    """Rows by word. Tried in turn: the word, its Unicode forms, other cases, a stand-in number."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words

    @cached_property
    def exact(self) -> dict[str, int]:
        return _first_rows(self.words)

    @cached_property
    def _folded(self) -> dict[str, int]:
        return _first_rows(list(map(fold, self.words)))

    @cached_property
    def _answers(self) -> _Answers:
        return _Answers(self)

    def rows(self, words: Iterable[str]) -> NDArray[np.int32]:
        require_list(words, "words")
        try:
            listed = words if type(words) is list else list(words)
            return extension.models.look_up(listed, self._answers)
        except (TypeError, AttributeError) as error:
            raise InputError(f"expected words ({error})", "give a list of strings") from error

    def find(self, word: str) -> int:
        exact = self.exact
        if word in exact:
            return exact[word]
        folded = fold(word)
        for form in (*(unicodedata.normalize(way, word) for way in ("NFC", "NFD")), folded):
            if form in exact:
                return exact[form]
        if folded in self._folded:
            return self._folded[folded]
        return next((exact[form] for form in stand_ins(word) if form in exact), UNKNOWN)

    def __reduce__(self) -> tuple[Any, ...]:
        return WordIndex, (self.words,)


class _Answers(dict[str, int]):
    """A dictionary, so that a word seen before costs no Python call."""

    def __init__(self, index: WordIndex) -> None:
        self._find = index.find

    def __missing__(self, word: str) -> int:
        if len(self) >= _REMEMBERED:
            self.clear()
        row = self[word] = self._find(word)
        return row


def _first_rows(words: Sequence[str]) -> dict[str, int]:
    return dict(zip(reversed(words), range(len(words) - 1, -1, -1), strict=True))

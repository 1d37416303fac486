"""Strings as the hashes that the tagger and the parser work on, a whole batch in one call."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise, repeat
from typing import NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from pparc.base import extension
from pparc.base.errors import InputError
from pparc.base.folding import fold_spelling
from pparc.corpus.sentence import BLANK, Sentence

Hashes = NDArray[np.uint32]
Integers = NDArray[np.int32]
T = TypeVar("T")


def hash_texts(texts: Sequence[str], *, fold_case: bool = False) -> Hashes:
    joined = _join(texts)
    return extension.parser.hash_texts(_encode(joined.lower() if fold_case else joined))


def spell(words: Sequence[str]) -> Hashes:
    """A `Form` of cpp/parser/features/hashed_corpus.hpp for each word, with no clusters yet.

    The first column is `hash_texts(words, fold_case=True)`.
    """
    joined = _join(words)
    return extension.parser.hash_forms(_encode(joined), _encode(joined.lower()))


def folded(words: Sequence[str]) -> list[str]:
    """`fold_spelling` of each word."""
    return fold_spelling(_join(words)).split("\0")[:-1]


def _join(texts: Sequence[str]) -> str:
    try:
        joined = "\0".join([*texts, ""])
    except TypeError:
        stranger = next(text for text in texts if not isinstance(text, str))
        raise InputError(f"{stranger!r} is not a string", "words and tags must be") from None
    if joined.count("\0") > len(texts):
        return _join([text.replace("\0", "\ufffd") for text in texts])
    return unicodedata.normalize("NFC", joined)


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


class Lookup(NamedTuple):
    """A dictionary from hashes, in two arrays."""

    keys: Hashes  # ascending
    values: Hashes

    @classmethod
    def of(cls, keys: Hashes, values: Hashes) -> Self:
        """A key given twice keeps its first value."""
        distinct, first = np.unique(keys, return_index=True)
        return cls(distinct, values[first])

    @classmethod
    def restore(cls, arrays: Sequence[Hashes]) -> Self:
        keys, values = arrays
        if not (keys.ndim == 1 and keys.shape == values.shape):
            raise ValueError("keys and values do not match")
        return cls(keys.astype(np.uint32, copy=False), values.astype(np.uint32, copy=False))

    def get(self, keys: Hashes, default: Hashes | int = 0) -> Hashes:
        if not len(self.keys):
            return np.full(len(keys), default, np.uint32)
        places = np.searchsorted(self.keys[:-1], keys)
        return np.where(self.keys[places] == keys, self.values[places], default)


def flatten(columns: Iterable[Iterable[T]]) -> list[T]:
    return list(chain.from_iterable(columns))


def column_of(sentences: Iterable[Sentence], name: str) -> list[str]:
    """A column of all the words, with blanks for a sentence that lacks it."""
    return flatten([getattr(s, name) or repeat(BLANK, len(s.words)) for s in sentences])


def unflatten(values: list[T], starts: Integers) -> list[list[T]]:
    return [values[start:end] for start, end in pairwise(starts.tolist())]

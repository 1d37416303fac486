"""Sentences that are processed together, as flat columns."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from itertools import accumulate, chain
from operator import attrgetter, iadd

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pparc.corpus.sentence import Sentence, require_sentences
from pparc.corpus.tags import word_classes

Indices = NDArray[np.int32]

_WORDS = attrgetter("words")


class Batch(list[Sentence]):
    """A list of sentences, with a column entry for each of their words laid end to end.

    A word's *index* counts through the whole batch, and its *place* through its own sentence, both
    from 0. Each column is computed once, so the list must not be changed.
    """

    @classmethod
    def of(cls, sentences: Iterable[Sentence]) -> Batch:
        """These sentences as a batch. If they are a batch already, it is not copied."""
        return sentences if isinstance(sentences, Batch) else cls(sentences)

    @cached_property
    def lengths(self) -> Indices:
        return np.fromiter(map(len, self), np.int32, len(self))

    @cached_property
    def starts(self) -> Indices:
        """The index of each sentence's first word, and then the number of words."""
        return np.array([0, *accumulate(map(len, map(_WORDS, self)))], np.int32)

    @cached_property
    def firsts(self) -> Indices:
        """For each word, the index of its sentence's first word."""
        return self.starts[:-1].repeat(self.lengths)

    @cached_property
    def places(self) -> Indices:
        return np.arange(len(self.firsts), dtype=np.int32) - self.firsts

    @cached_property
    def rows(self) -> NDArray[np.int64]:
        """Where each word's row begins in a flat table of arcs, and then the size of the table.

        The table has n × n entries for each sentence of n words.
        """
        return np.concatenate([[0], self.lengths.repeat(self.lengths).cumsum(dtype=np.int64)])

    @cached_property
    def words(self) -> list[str]:
        return reduce(iadd, map(_WORDS, self), [])

    @cached_property
    def tags(self) -> list[str]:
        """Each word's tag, or "" if its sentence has no tags."""
        return list(chain.from_iterable(s.tags or [""] * len(s) for s in self))

    @cached_property
    def classes(self) -> NDArray[np.uint8]:
        """The `WordClass` of each tag."""
        return word_classes(self.tags)

    def sentence_of(self, words: NDArray[np.integer]) -> Indices:
        return self.starts[1:].searchsorted(words, "right").astype(np.int32)

    def digest(self) -> str:
        """A hash of everything in the sentences that a model reads or learns from."""
        digest = hashlib.sha256()
        for s in self:
            digest.update(
                ascii((s.words, s.tags, s.fine_tags, s.heads, s.relations, s.morphology)).encode()
            )
            if s.states is not None:
                digest.update(np.asarray(s.states, np.float32).tobytes())
        return digest.hexdigest()


def iter_checked(sentences: Sentence | Iterable[Sentence]) -> Iterator[Sentence]:
    """Yield the sentences, or the single sentence. Anything else raises `InputError`."""
    for sentence in sentences if isinstance(sentences, Iterable) else [sentences]:
        if type(sentence) is not Sentence:
            require_sentences([sentence])
        yield sentence


def offsets_of(counts: ArrayLike) -> Indices:
    """Where each of several runs begins when they are laid end to end, and then their total."""
    sizes = np.asarray(counts, np.int32)
    offsets = np.zeros(len(sizes) + 1, np.int32)
    np.add.accumulate(sizes, out=offsets[1:])
    return offsets


def ranges(firsts: NDArray[np.integer], offsets: Indices) -> NDArray[np.intp]:
    """Join runs of consecutive numbers. Run i begins with `firsts[i]`, at `offsets[i]`."""
    return np.arange(offsets[-1]) + (firsts - offsets[:-1]).repeat(offsets[1:] - offsets[:-1])

"""Sentences as tensors of subwords, for PyTorch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pparc.analysers.transformer.encoder import FloatEncoder
from pparc.base import extension
from pparc.corpus.batch import Indices, offsets_of

_SAMPLE_SENTENCES, _SAMPLE_SUBWORDS, _SAMPLE_BATCH_SUBWORDS = 1_200, 60_000, 2_000


class Windows(NamedTuple):
    """One sentence's subwords, as cpp/runtime/encoders/windows.hpp lays them out."""

    subwords: Indices
    casings: Indices
    starts: Indices
    firsts: Indices
    words: Indices


class Padding(NamedTuple):
    """Where rows that lie end to end go in a table, which has a line for each window."""

    is_padding: Tensor
    places: Tensor

    @classmethod
    def of(cls, lengths: Indices, device: torch.device | None) -> Padding:
        is_padding = torch.as_tensor(np.arange(lengths.max()) >= lengths[:, None], device=device)
        return cls(is_padding, (~is_padding).flatten().nonzero()[:, 0])

    def add(self, rows: Tensor) -> Tensor:
        table = rows.new_zeros(self.is_padding.numel(), rows.shape[1])
        return table.index_copy_(0, self.places, rows).unflatten(0, self.is_padding.shape)

    def remove(self, table: Tensor) -> Tensor:
        return table.flatten(0, 1).index_select(0, self.places)


class SubwordBatch(NamedTuple):
    """The `Windows` of several sentences. Only attention needs them padded."""

    subwords: Tensor
    casings: Tensor
    words: Tensor
    firsts: Tensor  # a line for each sentence, padded with -1
    subword_padding: Padding
    word_padding: Padding

    @classmethod
    def of(cls, sentences: Sequence[Windows], device: torch.device | None = None) -> SubwordBatch:
        subwords_before = offsets_of([len(sentence.subwords) for sentence in sentences])
        words_before = offsets_of([sentence.words[-1] + 1 for sentence in sentences])
        words = np.concatenate([s.words + n for s, n in zip(sentences, words_before, strict=False)])
        starts = offsets_of(np.concatenate([np.diff(sentence.starts) for sentence in sentences]))
        arrays = (
            np.concatenate([sentence.subwords for sentence in sentences]),
            np.concatenate([sentence.casings for sentence in sentences]),
            words,
            padded([s.firsts + n for s, n in zip(sentences, subwords_before, strict=False)], -1),
        )
        lengths = np.diff(starts), np.diff(words[starts[1:] - 1], prepend=-1)
        return cls(
            *(torch.as_tensor(array, dtype=torch.int64, device=device) for array in arrays),
            *(Padding.of(each, device) for each in lengths),
        )

    def pool_words(self, states: Tensor) -> Tensor:
        """For each word, the mean of its subwords' rows."""
        counts = self.words.bincount()
        sums = states.new_zeros(len(counts), states.shape[1]).index_add_(0, self.words, states)
        return sums / counts[:, None]


def windows_of(encoder: FloatEncoder, sentences: Iterable[list[str]]) -> list[Windows]:
    tokenizer = extension.models.SubwordTokenizer(encoder.tokenizer)
    return [Windows(*tokenizer.windows(words, encoder.window)) for words in sentences]


def sample_of(
    encoder: FloatEncoder, text: Sequence[list[str]], random: np.random.Generator
) -> list[SubwordBatch]:
    """Enough of the text to measure an encoder's activations on."""
    windows = windows_of(
        encoder, (text[i] for i in random.permutation(len(text))[:_SAMPLE_SENTENCES])
    )
    starts = offsets_of([len(own.subwords) for own in windows])[:-1]
    count = int(np.searchsorted(starts, _SAMPLE_SUBWORDS))
    groups = by_length(range(count), windows, _SAMPLE_BATCH_SUBWORDS)
    return [SubwordBatch.of([windows[i] for i in group]) for group in groups]


def by_length(
    order: Iterable[int], sentences: Sequence[Windows], budget: int
) -> Iterator[list[int]]:
    """Groups of the sentences in `order` that have like numbers of words, and at most `budget`
    subwords."""
    group: list[int] = []
    size = 0
    for number in sorted(order, key=lambda number: len(sentences[number].firsts)):
        length = len(sentences[number].subwords)
        if group and size + length > budget:
            yield group
            group, size = [], 0
        group.append(number)
        size += length
    if group:
        yield group


def padded(rows: Sequence[NDArray[Any]], padding: int) -> NDArray[Any]:
    """Arrays of unlike lengths as one. Integers become 64 bits wide, as PyTorch's indices are."""
    lengths, values = np.array(list(map(len, rows))), np.concatenate(rows)
    dtype = values.dtype if values.dtype.kind == "f" else np.int64
    table = np.full((len(rows), lengths.max(), *values.shape[1:]), padding, dtype)
    table[np.arange(lengths.max()) < lengths[:, None]] = values
    return table

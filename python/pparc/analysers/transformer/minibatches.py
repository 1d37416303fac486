"""Sentences as padded tensors of subwords, for PyTorch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pparc.analysers.transformer.encoder import FloatEncoder
from pparc.base import extension
from pparc.corpus.batch import Indices


class Windows(NamedTuple):
    """One sentence's subwords, as cpp/runtime/encoders/windows.hpp lays them out."""

    subwords: Indices
    casings: Indices
    starts: Indices
    firsts: Indices


class SubwordBatch(NamedTuple):
    """The first three have a row for each window, and `firsts` has one for each sentence."""

    subwords: Tensor
    casings: Tensor
    is_padding: Tensor
    firsts: Tensor  # each word's first subword, as an index into all the rows; -1 is padding

    @classmethod
    def of(cls, sentences: Sequence[Windows], device: torch.device | None = None) -> SubwordBatch:
        lengths = np.concatenate([np.diff(sentence.starts) for sentence in sentences])
        is_subword = np.arange(lengths.max()) < lengths[:, None]
        subwords, casings = np.zeros((2, *is_subword.shape), np.int64)
        subwords[is_subword] = np.concatenate([sentence.subwords for sentence in sentences])
        casings[is_subword] = np.concatenate([sentence.casings for sentence in sentences])
        ends = np.cumsum([len(sentence.subwords) for sentence in sentences])
        places = np.split(np.flatnonzero(is_subword), ends[:-1])
        firsts = [own[sentence.firsts] for own, sentence in zip(places, sentences, strict=True)]
        arrays = subwords, casings, ~is_subword, padded(firsts, -1)
        return cls(*(torch.as_tensor(array, device=device) for array in arrays))


def windows_of(encoder: FloatEncoder, sentences: Iterable[list[str]]) -> list[Windows]:
    tokenizer = extension.models.SubwordTokenizer(encoder.tokenizer)
    return [Windows(*tokenizer.windows(words, encoder.window)) for words in sentences]


def by_length(
    order: Iterable[int], sentences: Sequence[Windows], budget: int
) -> Iterator[list[int]]:
    """Groups of the sentences in `order` that are of like length, and at most `budget` subwords
    when padded."""
    lengths = [len(sentence.subwords) for sentence in sentences]
    group: list[int] = []
    for number in sorted(order, key=lengths.__getitem__):
        if group and (len(group) + 1) * lengths[number] > budget:
            yield group
            group = []
        group.append(number)
    if group:
        yield group


def padded(rows: Sequence[NDArray[Any]], padding: int) -> NDArray[Any]:
    """Arrays of unlike lengths as one. Integers become 64 bits wide, as PyTorch's indices are."""
    lengths, values = np.array(list(map(len, rows))), np.concatenate(rows)
    dtype = values.dtype if values.dtype.kind == "f" else np.int64
    table = np.full((len(rows), lengths.max(), *values.shape[1:]), padding, dtype)
    table[np.arange(lengths.max()) < lengths[:, None]] = values
    return table

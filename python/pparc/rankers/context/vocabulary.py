"""The discrete things that a sentence network embeds: each word's form, ending, shape and tags."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain, repeat
from typing import Self

import numpy as np

from pparc.base.folding import fold_spelling
from pparc.base.modelfile import Saveable, State
from pparc.corpus.batch import Indices
from pparc.corpus.instances import Instances, WordTuples
from pparc.models.segments import Floats

# The channel `detail` holds fine tags. For word tuples, it holds the next word's tag.
WIDTHS = {"form": 32, "ending": 16, "shape": 8, "tag": 16, "detail": 24}

_MOST_SYMBOLS = 20_000
_MOST_REMEMBERED = 200_000
_REPEATS = re.compile(r"(.)\1+")


def _shape(word: str) -> str:
    kinds = (
        "9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in word[:12]
    )
    return _REPEATS.sub(r"\1", "".join(kinds))[:4]


_SPELLINGS: dict[str, Callable[[str], str]] = {
    "form": str.lower,
    "ending": lambda word: word[-3:].lower(),
    "shape": _shape,
}


def _details(instances: Instances) -> Iterable[str]:
    """Each word's fine tag. A word tuple has none, so it gives the tag of each following word."""
    if isinstance(instances, WordTuples):
        return instances.next_tags
    return chain.from_iterable(s.fine_tags or repeat("", len(s)) for s in instances.sentences)


class Vocabulary(Saveable):
    """Numbers each channel's symbols from 1, commonest first. 0 is for all others.

    Older files are not `is_folded`: their symbols come from words as they were spelt.
    """

    kind = "vocabulary"

    def __init__(self, counts: dict[str, dict[str, int]], is_folded: bool = True) -> None:
        self._is_folded = is_folded
        self._counts = {channel: counts[channel] for channel in WIDTHS}
        self._numbers = {
            channel: {symbol: number for number, symbol in enumerate(found, 1)}
            for channel, found in self._counts.items()
        }
        self._encoded: dict[tuple[str, str, str], bytes] = {}

    @classmethod
    def fit(cls, instances: Instances) -> Self:
        words = Counter(map(fold_spelling, instances.words))
        counts = {channel: Counter[str]() for channel in _SPELLINGS}
        for channel, spell in _SPELLINGS.items():
            for word, count in words.items():
                counts[channel][spell(word)] += count
        counts |= {"tag": Counter(instances.tags), "detail": Counter(_details(instances))}
        if not isinstance(instances, WordTuples):
            del counts["detail"][""]
        return cls(
            {
                channel: {s: n for s, n in found.most_common(_MOST_SYMBOLS) if n > 1}
                for channel, found in counts.items()
            }
        )

    @property
    def channels(self) -> list[tuple[int, int]]:
        """The size and width of each embedding table."""
        return [(len(self._counts[channel]) + 1, width) for channel, width in WIDTHS.items()]

    def dropout(self, floor: float) -> list[Floats]:
        """The probability that training hides each symbol.

        Rare symbols are hidden most often, which teaches the network what an unknown one means.
        """
        return [
            np.array([0, *(floor + (1 - floor) / (1 + n) for n in found.values())], np.float32)
            for found in self._counts.values()
        ]

    def __call__(self, instances: Instances) -> list[Indices]:
        """For each channel, the number of each word's symbol."""
        if len(self._encoded) > _MOST_REMEMBERED:
            self._encoded = {}
        known = self._encoded
        tokens = zip(instances.words, instances.tags, _details(instances), strict=True)
        packed = b"".join([known.get(token) or self._encode(token) for token in tokens])
        return list(np.frombuffer(packed, np.int32).reshape(-1, len(WIDTHS)).T.copy())

    def _encode(self, token: tuple[str, str, str]) -> bytes:
        word = fold_spelling(token[0]) if self._is_folded else token[0]
        symbols = *(spell(word) for spell in _SPELLINGS.values()), *token[1:]
        numbers = map(dict.get, self._numbers.values(), symbols, repeat(0))
        packed = self._encoded[token] = array("i", numbers).tobytes()
        return packed

    def _state(self) -> State:
        return {**self._counts, "is_folded": self._is_folded}

    @classmethod
    def _restore(cls, state: State) -> Self:
        return cls(state, bool(state.get("is_folded")))

"""Cuts words into an encoder's pieces, and sentences into windows that it can read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import regex

from pparc.analysers.transformer.pretrained import Architecture
from pparc.base.errors import ModelFileError

LENGTH_STEP = 8  # the engine pads each window to a multiple of this

_MOST_PIECES = 4  # of a word; the tail of a URL or a long number says nothing of syntax
_MOST_CHARACTERS = 64
_MOST_REMEMBERED = 200_000
# The vowel points of Arabic and Hebrew, and the stroke that stretches a word. Encoders learn from
# text that leaves them out, and cut a pointed word into single letters.
_POINTS = regex.compile(r"[[\p{Block=Arabic}\p{Block=Hebrew}]&&\p{Mn}]|\u0640", regex.VERSION1)


class Window(NamedTuple):
    """One input of the encoder: a sentence, or a stretch of a long one."""

    pieces: list[int]
    casings: list[int]  # for each piece, that of its word
    firsts: list[int]  # the first piece of each word that takes its state from this window


class PieceTokenizer:
    """Gives each word the same pieces wherever it stands, so that they can be remembered."""

    def __init__(self, description: str, architecture: Architecture) -> None:
        from tokenizers import Tokenizer

        try:
            self._tokenizer = Tokenizer.from_str(description)
        except Exception as error:  # The library raises nothing narrower.
            raise ModelFileError(f"cannot read the encoder's tokeniser ({error})") from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._n_pieces = architecture.pieces
        self._ends = self._checked(self._tokenizer.encode("").ids)
        self._tokenizer.encode_special_tokens = True  # The word "<s>" is only a word.
        self._window = architecture.window // LENGTH_STEP * LENGTH_STEP
        self._words_per_window = (self._window - 2) // _MOST_PIECES
        self._known: dict[str, tuple[list[int], list[int]]] = {}

    def windows(self, words: Sequence[str]) -> list[Window]:
        """Windows whose `firsts`, laid end to end, are the sentence's words.

        A sentence that does not fit in one gets windows that overlap by half.
        """
        if len(self._known) > _MOST_REMEMBERED:
            self._known = {}
        cut = [self._known.get(word) or self._cut(word) for word in words]
        whole = self._join(cut, slice(None))
        if len(whole.pieces) <= self._window:
            return [whole]
        margin = self._words_per_window // 4
        step = self._words_per_window - 2 * margin
        windows = []
        for first in range(0, len(words), step):
            before = min(first, margin)
            stretch = cut[first - before : first + step + margin]
            windows.append(self._join(stretch, slice(before, before + step)))
        return windows

    def _cut(self, word: str) -> tuple[list[int], list[int]]:
        plain = _POINTS.sub("", word[:_MOST_CHARACTERS])
        text = " " + plain.encode(errors="replace").decode()
        pieces = self._tokenizer.encode(text, add_special_tokens=False).ids[:_MOST_PIECES]
        pieces = self._checked(pieces or self._ends[-1:])  # A control character has no piece.
        cut = self._known[word] = pieces, [_casing(word)] * len(pieces)
        return cut

    def _checked(self, pieces: list[int]) -> list[int]:
        if not 0 <= max(pieces, default=-1) < self._n_pieces:
            raise ModelFileError("the tokeniser does not fit the encoder")
        return pieces

    def _join(self, cut: list[tuple[list[int], list[int]]], kept: slice) -> Window:
        firsts = list(accumulate((len(pieces) for pieces, _ in cut), initial=1))
        return Window(
            [self._ends[0], *chain.from_iterable(pieces for pieces, _ in cut), self._ends[-1]],
            [0, *chain.from_iterable(casings for _, casings in cut), 0],
            firsts[:-1][kept],
        )


def by_length(order: Iterable[int], lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Groups of the items in `order` that are of like length, and at most `budget` when padded."""
    group: list[int] = []
    for item in sorted(order, key=lengths.__getitem__):
        if group and (len(group) + 1) * lengths[item] > budget:
            yield group
            group = []
        group.append(item)
    if group:
        yield group


def _casing(word: str) -> int:
    """Lower case or none, a capital first, all capitals, or a mixture."""
    if word == word.lower():
        return 0
    return 1 if word.istitle() else 2 if word.isupper() else 3

"""Word boundaries that spaces do not show: between letters, or between Vietnamese syllables."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise
from typing import Self

import regex

from pparc.base import extension
from pparc.corpus.multiword import Offsets, SurfaceToken, word_offsets
from pparc.text.tokenising.tables import Table, Training, packed

LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]*+")

_BEAM = 3
_TRAINING = Training(epochs=10, margin=5, dropout=0.1)

Tokens = Sequence[SurfaceToken]
Run = list[Offsets]  # words with no boundary between them that a reader can see


@dataclass(eq=False)
class WordBoundaries:
    """The stored form of the class in cpp/text/learnt/word_boundaries.hpp."""

    weights: Table
    vocabulary: Table  # the treebank's words
    lexicon: Table  # strings from elsewhere, with their traits
    beam: int = 1

    @classmethod
    def learn(
        cls, sentences: Iterable[Tokens], runs: Callable[[Tokens], Iterable[Run]], lexicon: Table
    ) -> Self:
        """`runs` is one of the three functions below."""
        texts = [(_text(tokens), list(runs(tokens))) for tokens in sentences]
        lexicon = packed(lexicon)
        weights, vocabulary = extension.text.learn_word_boundaries(
            texts, runs is runs_of_syllables, lexicon, _BEAM, _TRAINING
        )
        return cls(weights, vocabulary, lexicon, _BEAM)

    def native(self, of_syllables: bool) -> extension.text.WordBoundaries:
        weights, vocabulary, lexicon = map(packed, (self.weights, self.vocabulary, self.lexicon))
        return extension.text.WordBoundaries(of_syllables, weights, vocabulary, lexicon, self.beam)


def runs_within_tokens(tokens: Tokens) -> Iterator[Run]:
    """The words of each token that they spell, as in Hebrew."""
    for token, (start, _) in zip(tokens, _offsets(tokens), strict=True):
        if token.form[:1].isalpha() and "".join(token.words) == token.form:
            yield word_offsets(token.form, token.words, start)


def runs_of_letters(tokens: Tokens) -> Iterator[Run]:
    """Each run of letters, cut where tokens end, as in Chinese."""
    ends = {end for _, end in _offsets(tokens)}
    for start, end in (run.span() for run in LETTERS.finditer(_text(tokens))):
        yield list(pairwise([start, *filter(ends.__contains__, range(start + 1, end)), end]))


def runs_of_syllables(tokens: Tokens) -> Iterator[Run]:
    """The tokens between one punctuation mark and the next, as in Vietnamese."""
    text = _text(tokens)
    for is_word, run in groupby(_offsets(tokens), lambda span: text[slice(*span)][:1].isalnum()):
        if is_word:
            yield list(run)


def _text(tokens: Tokens) -> str:
    return "".join(token.form + " " * token.space_after for token in tokens)


def _offsets(tokens: Tokens) -> list[Offsets]:
    starts = accumulate((len(token.form) + token.space_after for token in tokens), initial=0)
    return [(start, start + len(token.form)) for token, start in zip(tokens, starts, strict=False)]

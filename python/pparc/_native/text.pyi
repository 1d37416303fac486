"""The core's tokeniser. At run time this is `extension.text`; the file is for type checkers."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.sentence import Sentence
from pparc.text.tokenising.assembly import Origin

_Offsets: TypeAlias = tuple[int, int]
_Packed: TypeAlias = NDArray[np.uint8]
_Settings: TypeAlias = tuple[int, int, float, int]

LONGEST_SENTENCE: int

class Sentences:
    """Of a text that starts at `offset` in its document, after `ordinal` other sentences.

    `markup` has the spans of each `Treatment`.
    `segment` gives the tokens of each paragraph, unless the text is English.
    """

    def __init__(
        self,
        text: str,
        markup: tuple[Sequence[_Offsets], ...] | None,
        segment: Segmenter | None,
        one_per_line: bool,
        offset: int,
        ordinal: int,
        origin: Origin,
        /,
    ) -> None: ...
    def take(self) -> tuple[list[Sentence], bool, bool]:
        """Some more sentences, whether one was too long and cut, and whether these are the last."""

def tokenize_utf8(text: bytes) -> list[tuple[list[str], list[_Offsets]]]:
    """What C++ callers get: the words and spans of each sentence, without markup."""

def pack_table(entries: dict[str, int], base: _Packed | None = None) -> _Packed:
    """A hashed table as it is stored. The entries are added to those of `base`."""

def folded(text: str, folds_spelling: bool, /) -> str: ...
def learn_token_ends(
    chunks: Sequence[Sequence[str]],
    cuts_letters: bool,
    folds_spelling: bool,
    settings: _Settings,
    /,
) -> _Packed: ...
def learn_word_boundaries(
    texts: Sequence[tuple[str, Sequence[Sequence[_Offsets]]]],
    of_syllables: bool,
    lexicon: _Packed,
    beam: int,
    settings: _Settings,
    /,
) -> tuple[_Packed, _Packed]:
    """The weights and the vocabulary, from texts and the words of each of their runs."""

class WordBoundaries:
    def __init__(
        self,
        of_syllables: bool,
        weights: _Packed,
        vocabulary: _Packed,
        lexicon: _Packed,
        beam: int,
        /,
    ) -> None: ...

class TokenSplitter:
    def __init__(
        self,
        weights: _Packed,
        analyses: dict[str, list[list[str]]],
        clitics: Sequence[tuple[str, str, Sequence[str], Sequence[str]]],
        vocabulary: _Packed,
        folds_spelling: bool,
        /,
    ) -> None: ...
    def learn(
        self, sentences: Sequence[Sequence[tuple[str, Sequence[str], bool]]], settings: _Settings, /
    ) -> _Packed:
        """The weights, from each token's form, its words, and whether its form occurs only once."""

class LearntRules:
    def __init__(
        self,
        joining: _Packed,
        splitter: TokenSplitter,
        letters: WordBoundaries | None,
        syllables: WordBoundaries | None,
        letters_share_token: bool,
        moves_stops: bool,
        folds_spelling: bool,
        /,
    ) -> None: ...

class SentenceLexicon:
    def __init__(
        self, uses: _Packed, has_dotted_ordinals: bool, capitalises_nouns: bool
    ) -> None: ...

class Segmenter:
    """Finds the tokens, words and sentences of each paragraph for `Sentences`."""

    def __init__(
        self, rules: LearntRules, lexicon: SentenceLexicon, is_one_sentence: bool
    ) -> None: ...

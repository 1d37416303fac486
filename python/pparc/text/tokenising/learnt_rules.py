"""Cutting text into words as some treebank does, learnt from its text and multiword tokens.

There are two decisions, each made by a perceptron in cpp/text/learnt. Within a run of characters,
the first says where tokens end: "l'" and "homme", but "aujourd'hui". The second says which words a
token holds: "des" is an article, or "de les". Where a treebank often ends a word amid letters, or
has spaces within words, `WordBoundaries` are learnt as well.
"""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Self

import regex

from pparc.base import extension
from pparc.text.tokenising.multiword_tokens import Clitics, Words, learn_splitting
from pparc.text.tokenising.tables import Table, Training, packed
from pparc.text.tokenising.word_boundaries import (
    LETTERS,
    Run,
    Tokens,
    WordBoundaries,
    runs_of_letters,
    runs_of_syllables,
    runs_within_tokens,
)

_COMMON = 0.06  # the share of tokens past which a kind of boundary needs a model of its own
_MOST_REPEATS = 3  # of one run of characters among the examples
_TRAINING = Training(epochs=8, margin=2, dropout=0.0)
_VOWEL_POINT = regex.compile(r"[[\p{Block=Arabic}\p{Block=Hebrew}]&&\p{Mn}]", regex.V1)
_NOT_LATIN = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_LETTER = regex.compile(r"[\p{L}\p{M}]")
_TWO_LETTERS = regex.compile(r"[\p{L}\p{M}]\p{L}")


@dataclass(eq=False)
class LearntRules:
    joining: Table  # the weights of the first decision
    splitting: Table  # and of the second
    analyses: dict[str, list[Words]]  # by folded form, commonest first
    clitics: list[Clitics]
    vocabulary: Table  # folded words, kept only if there are clitics
    letters: WordBoundaries | None = None  # within a run of letters
    letters_share_token: bool = False  # as Hebrew's words do, while each of Thai's is a token
    syllables: WordBoundaries | None = None  # at spaces
    moves_stops: bool = False  # True if the treebank keeps an abbreviation with its full stop.
    folds_spelling: bool = False  # True if vowel points and the shapes of quotes do not count.

    @classmethod
    def learn(cls, sentences: Sequence[Tokens], lexicon: Table | None = None) -> Self:
        """`lexicon` has the traits of strings from elsewhere, for `WordBoundaries`."""
        forms = [token.form for tokens in sentences for token in tokens]

        def boundaries(
            runs: Callable[[Tokens], Iterable[Run]], count: int
        ) -> WordBoundaries | None:
            if count <= _COMMON * len(forms):
                return None
            return WordBoundaries.learn(sentences, runs, {} if lexicon is None else lexicon)

        between = boundaries(runs_of_letters, sum(map(_count_touching_tokens, sentences)))
        within = None if between else boundaries(runs_within_tokens, _count_spelt(sentences))
        syllables = boundaries(runs_of_syllables, sum(" " in form for form in forms))

        folds_spelling = 2 * sum(bool(_VOWEL_POINT.search(form)) for form in forms) < len(forms)
        joining = extension.text.learn_token_ends(
            list(_examples(sentences)), between is not None, folds_spelling, _TRAINING
        )
        return cls(
            joining,
            *learn_splitting(sentences, folds_spelling, with_clitics=not within),
            letters=between or within,
            letters_share_token=within is not None,
            syllables=syllables,
            moves_stops=_keeps_stops(sentences),
            folds_spelling=folds_spelling,
        )

    @property
    def cuts_letters(self) -> bool:
        """Whether a token may end amid letters, as it must where a script has no spaces."""
        return self.letters is not None and not self.letters_share_token

    @functools.cached_property
    def native(self) -> extension.text.LearntRules:
        splitter = extension.text.TokenSplitter(
            packed(self.splitting),
            self.analyses,
            self.clitics,
            packed(self.vocabulary),
            self.folds_spelling,
        )
        return extension.text.LearntRules(
            packed(self.joining),
            splitter,
            self.letters.native(of_syllables=False) if self.letters else None,
            self.syllables.native(of_syllables=True) if self.syllables else None,
            self.letters_share_token,
            self.moves_stops,
            self.folds_spelling,
        )

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "native"}


# A run of Latin letters is never cut, so these two count only the boundaries in other scripts.


def _count_touching_tokens(tokens: Tokens) -> int:
    touching = (a.form[-1:] + b.form[:1] for a, b in pairwise(tokens) if not a.space_after)
    return sum(bool(_NOT_LATIN.search(pair) and _TWO_LETTERS.match(pair)) for pair in touching)


def _count_spelt(sentences: Sequence[Tokens]) -> int:
    return sum(
        len(words) - 1
        for form, words, _ in chain(*sentences)
        if len(words) > 1
        and "".join(words) == form
        and LETTERS.fullmatch(form)
        and _NOT_LATIN.search(form)
    )


def _keeps_stops(sentences: Sequence[Tokens]) -> bool:
    """Whether most full stops after a letter, within a sentence, are a part of its token."""
    kept = cut = 0
    for tokens in sentences:
        for token, following, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
            kept += token.form.endswith(".") and bool(_LETTER.match(token.form[-2:]))
            is_attached = bool(_LETTER.match(token.form[-1:])) and not token.space_after
            cut += is_attached and following.form == "." and after.form[:1].isalnum()
    return kept > cut


def _chunks(tokens: Tokens) -> Iterator[tuple[str, ...]]:
    """The tokens of each run of characters with no space in it."""
    text = "".join(token.form + (" " if token.space_after else "\0") for token in tokens)
    return (tuple(chunk.strip("\0").split("\0")) for chunk in text.split())


def _may_touch(first: str, second: str) -> bool:
    return " " not in first + second and not (first[-1].isalnum() and second[0].isalnum())


def _examples(sentences: Sequence[Tokens]) -> Iterator[tuple[str, ...]]:
    """The chunks that the first decision learns from."""
    chunks = Counter(chain.from_iterable(map(_chunks, sentences)))
    if sum(len(forms) > 1 for forms in chunks) < len(sentences) / 10:
        # This treebank's text has spaces around its punctuation, which real text will not.
        for tokens in sentences:
            chunks.update(
                (a.form, b.form) for a, b in pairwise(tokens) if _may_touch(a.form, b.form)
            )
    for forms, count in chunks.items():
        yield from [forms] * min(count, _MOST_REPEATS)

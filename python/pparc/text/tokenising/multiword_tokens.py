"""What a treebank shows of tokens that hold several words: French "du", or Portuguese "disse-lhe".

cpp/text/learnt/token_splitter.hpp says how it is used.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pparc.base import extension
from pparc.text.tokenising.tables import Packed, Training, packed
from pparc.text.tokenising.word_boundaries import Tokens

_FEWEST_STEMS = 3  # on which a clitic must have been seen
_LEAST_SHARE = 0.05  # of the forms that look as if they had it
_LONGEST_AFFIX = 6
_TRAINING = Training(epochs=8, margin=2, dropout=0.0)

Words = list[str]  # empty if the token stays whole
_Seen = dict[str, Counter[tuple[str, ...]]]  # how often each form had each analysis


class Clitics(NamedTuple):
    """The letters around a stem, and the words that they stand for."""

    prefix: str
    suffix: str
    before: tuple[str, ...]
    after: tuple[str, ...]


class Splitting(NamedTuple):
    weights: Packed
    analyses: dict[str, list[Words]]
    clitics: list[Clitics]
    vocabulary: Packed


def learn_splitting(
    sentences: Sequence[Tokens], folds_spelling: bool, with_clitics: bool
) -> Splitting:
    """Clitics are not needed where `WordBoundaries` cut the forms that training never saw."""
    spellings = {text for tokens in sentences for t in tokens for text in (t.form, *t.words)}
    folded = {text: extension.text.folded(text, folds_spelling) for text in spellings}

    def analysis(words: Words) -> tuple[str, ...]:
        return tuple(folded[word] for word in words) if len(words) > 1 else ()

    seen: _Seen = defaultdict(Counter)
    for form, words, _ in (token for tokens in sentences for token in tokens):
        seen[folded[form]][analysis(words)] += 1
    clitics = _productive_clitics(seen) if with_clitics else []
    analyses = {
        form: [list(words) for words, _ in found.most_common()]
        for form, found in sorted(seen.items())
        if any(found) or not with_clitics or any(_fits(rule, form) for rule in clitics)
    }
    counts = Counter(folded[word] for tokens in sentences for t in tokens for word in t.words)
    vocabulary = packed(counts if clitics else {})

    splitter = extension.text.TokenSplitter(
        packed({}), analyses, clitics, vocabulary, folds_spelling
    )
    gold = [
        [(form, analysis(words), seen[folded[form]].total() == 1) for form, words, _ in tokens]
        for tokens in (sentences if analyses else [])
    ]
    return Splitting(splitter.learn(gold, _TRAINING), analyses, clitics, vocabulary)


def _fits(rule: Clitics, form: str) -> bool:
    return form.endswith(rule.suffix) and form.startswith(rule.prefix)


def _productive_clitics(seen: _Seen) -> list[Clitics]:
    stems: Counter[Clitics] = Counter()
    for form, analyses in seen.items():
        for words in filter(None, analyses):
            stem = max((word for word in words if word in form), key=len, default="")
            if len(stem) > 1:
                (prefix, _, suffix), place = form.partition(stem), words.index(stem)
                stems[Clitics(prefix, suffix, words[:place], words[place + 1 :])] += 1

    def is_productive(rule: Clitics) -> bool:
        if stems[rule] < _FEWEST_STEMS or not 0 < len(rule.prefix + rule.suffix) <= _LONGEST_AFFIX:
            return False
        return stems[rule] >= _LEAST_SHARE * sum(_fits(rule, form) for form in seen)

    return sorted(filter(is_productive, stems))

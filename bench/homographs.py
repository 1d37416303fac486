"""Contractions that are spelt like another word, which a treebank may never show.

Portuguese "deste" is nearly always "de este", but is also "you gave". The other word is chosen
beside a word that often stands by its part of speech, and next to never by such a contraction.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import pparc
from pparc.base import extension
from pparc.corpus.multiword import surface_tokens
from pparc.text.tokenising.learnt_rules import LearntRules
from word_traits import fold

FINITE_VERB = "VerbForm=Fin"
# By the part of speech of the other word. The list is model-written.
HOMOGRAPHS = {
    "pt": {FINITE_VERB: ["deste", "destes", "desse", "desses"], "NOUN": ["pelo", "pelos"]},
    "it": {FINITE_VERB: ["dai"]},
}

_FEWEST_TIMES, _LEAST_ODDS = 10, 20
_OPEN_CLASSES = ("NOUN", "PROPN", "VERB", FINITE_VERB, "ADJ")
_DECISIVE = 1000  # more than the learnt weights of a choice come to


class Token(NamedTuple):
    form: str
    tags: tuple[str, ...]  # of its words
    neighbours: list[str]  # "<" and the word before it, and ">" and the word after it


def add_homographs(rules: LearntRules, language: str, treebank: Sequence[pparc.Sentence]) -> None:
    """Let the rules leave each of the language's homographs whole, where its context says so."""
    for form in chain(*HOMOGRAPHS[language].values()):
        if [] not in rules.analyses[form]:
            rules.analyses[form].append([])
    rules.splitting = extension.text.pack_table(_weights(language, treebank), rules.splitting)


def _weights(language: str, treebank: Sequence[pparc.Sentence]) -> dict[str, int]:
    """Those of staying whole, under the features of cpp/text/learnt/token_splitter.cpp."""
    tokens = [token for sentence in treebank for token in _tokens(sentence)]
    # The nouns and verbs beside a word say more about a treebank's topics than about grammar.
    closed = Counter(token.form for token in tokens if token.tags[0] not in _OPEN_CLASSES)
    function_words = closed - Counter(t.form for t in tokens if t.tags[0] in _OPEN_CLASSES)
    weights = {}
    for tag, forms in HOMOGRAPHS[language].items():
        by_word = _neighbours(token for token in tokens if token.tags == (tag,))
        for form in forms:
            own = [token for token in tokens if token.form == form and len(token.tags) > 1]
            ((usual_tags, _),) = Counter(token.tags for token in own).most_common(1)
            by_contraction = _neighbours(token for token in tokens if token.tags == usual_tags)
            prior, by_own = by_contraction.total() / by_word.total(), _neighbours(own)
            for neighbour, count in by_word.items():
                odds = prior * count / (by_contraction[neighbour] + 0.5)
                is_telling = count >= _FEWEST_TIMES and odds >= _LEAST_ODDS
                if is_telling and neighbour[1:] in function_words and neighbour not in by_own:
                    weights[f"{form}  {neighbour}"] = _DECISIVE
            # A set phrase, such as "pelo menos", keeps the contraction whatever comes before it.
            phrases = (n for n, count in by_own.items() if n[0] == ">" and count > 2)
            weights |= {f"{form}  {neighbour}": -2 * _DECISIVE for neighbour in phrases}
    return weights


def _neighbours(tokens: Iterable[Token]) -> Counter[str]:
    return Counter(neighbour for token in tokens for neighbour in token.neighbours)


def _tokens(sentence: pparc.Sentence) -> Iterator[Token]:
    columns = zip(sentence.tags, sentence.morphology or [""] * len(sentence), strict=True)
    tags = (
        FINITE_VERB if t == "VERB" and FINITE_VERB in features else t for t, features in columns
    )
    tokens = surface_tokens(sentence)
    forms = ["", *(fold(token.form) for token in tokens), ""]
    for token, left, form, right in zip(tokens, forms, forms[1:], forms[2:], strict=False):
        neighbours = [side + word for side, word in (("<", left), (">", right)) if word.isalpha()]
        yield Token(form, tuple(next(tags) for _ in token.words), neighbours)

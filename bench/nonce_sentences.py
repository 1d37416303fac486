"""Gold trees with other content words, like the nonce sentences of Gulordava et al. (2018)."""

from collections import defaultdict

import numpy as np

import pparc
from pparc.text.language import language_of
from ud_treebanks import Treebank

CONTENT_TAGS = ("ADJ", "ADV", "NOUN", "NUM", "PROPN", "VERB")
SHARE_REPLACED = 0.5


def with_varied_repeats(sample: Treebank, seed: int) -> Treebank:
    """A sentence keeps its words only the first time. So a small treebank is not learnt by heart.

    A word's substitute has its language, tag, features, relation and capital.
    """
    random, substitutes = np.random.default_rng(seed), defaultdict(list)
    unseen = {id(sentence): sentence for sentence in sample}
    for sentence in unseen.values():
        for word, kind in zip(sentence.words, _kinds(sentence), strict=True):
            if kind:
                substitutes[kind].append(word)

    def varied(sentence: pparc.Sentence) -> pparc.Sentence:
        draws = random.random((len(sentence), 2)).tolist()
        words = [
            substitutes[kind][int(which * len(substitutes[kind]))]
            if kind and chance < SHARE_REPLACED
            else word
            for word, kind, (chance, which) in zip(
                sentence.words, _kinds(sentence), draws, strict=True
            )
        ]
        return sentence.replace(words=words, lemmas=None)

    return [unseen.pop(id(sentence), None) or varied(sentence) for sentence in sample]


def _kinds(sentence: pparc.Sentence) -> list[tuple | None]:
    language, features = language_of(sentence), sentence.morphology or [""] * len(sentence)
    columns = zip(sentence.words, sentence.tags, features, sentence.relations, strict=True)
    return [
        (language, word[:1].isupper(), tag, *rest) if tag in CONTENT_TAGS else None
        for word, tag, *rest in columns
    ]

"""Coarse word classes, so that the rest of the package does not depend on one tag set."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from enum import IntEnum
from itertools import repeat

import numpy as np
from numpy.typing import NDArray


class WordClass(IntEnum):
    """The core has the same numbers, in cpp/runtime/decoder/tree.hpp."""

    OTHER = 0  # foreign words, interjections, and tags that we do not know
    NOUN = 1
    VERB = 2
    ADJECTIVE = 3
    ADVERB = 4
    PRONOUN = 5
    NUMBER = 6
    ADPOSITION = 7
    DETERMINER = 8
    AUXILIARY = 9
    CONJUNCTION = 10
    PARTICLE = 11
    SYMBOL = 12
    PUNCTUATION = 13


_TAG_SETS = {
    "universal": {
        WordClass.NOUN: "NOUN PROPN",
        WordClass.VERB: "VERB",
        WordClass.ADJECTIVE: "ADJ",
        WordClass.ADVERB: "ADV",
        WordClass.PRONOUN: "PRON",
        WordClass.NUMBER: "NUM",
        WordClass.ADPOSITION: "ADP",
        WordClass.DETERMINER: "DET",
        WordClass.AUXILIARY: "AUX",
        WordClass.CONJUNCTION: "CCONJ SCONJ CONJ",
        WordClass.PARTICLE: "PART",
        WordClass.SYMBOL: "SYM",
        WordClass.PUNCTUATION: "PUNCT SPACE",
        WordClass.OTHER: "X INTJ",
    },
    "Penn": {
        WordClass.NOUN: "NN NNS NNP NNPS",
        WordClass.VERB: "VB VBD VBG VBN VBP VBZ",
        WordClass.ADJECTIVE: "JJ JJR JJS",
        WordClass.ADVERB: "RB RBR RBS WRB",
        WordClass.PRONOUN: "PRP PRP$ WP WP$ EX",
        WordClass.NUMBER: "CD",
        WordClass.ADPOSITION: "IN TO RP",
        WordClass.DETERMINER: "DT PDT WDT",
        WordClass.AUXILIARY: "MD",
        WordClass.CONJUNCTION: "CC",
        WordClass.PARTICLE: "POS",
        WordClass.SYMBOL: "SYM $ #",
        WordClass.PUNCTUATION: ". , : `` '' ( ) -LRB- -RRB- HYPH NFP",
        WordClass.OTHER: "FW UH LS ADD AFX GW XX",
    },
    # CATiB's six tags, in which a preposition is a PRT, and the finer ones of its SPMRL release.
    "CATiB": {
        WordClass.NOUN: "NOM PROP N PN AB",
        WordClass.VERB: "VRB VRB-PASS V",
        WordClass.ADJECTIVE: "AJ",
        WordClass.ADVERB: "AV",
        WordClass.PRONOUN: "PRO REL",
        WordClass.ADPOSITION: "PRT P",
        WordClass.CONJUNCTION: "C",
        WordClass.PUNCTUATION: "PNX",
    },
}
_MEMBERS = {name: frozenset(" ".join(s.values()).split()) for name, s in _TAG_SETS.items()}
WORD_CLASSES = {
    tag: word_class
    for classes in _TAG_SETS.values()
    for word_class, tags in classes.items()
    for tag in tags.split()
}

ADPOSITION_TAGS = frozenset(tag for tag, c in WORD_CLASSES.items() if c is WordClass.ADPOSITION)


def word_class(tag: str) -> WordClass:
    """The class of a universal, Penn or CATiB tag."""
    return WORD_CLASSES.get(tag, WordClass.OTHER)


def word_classes(tags: Iterable[str]) -> NDArray[np.uint8]:
    """`word_class` of many tags."""
    return np.frombuffer(bytearray(map(WORD_CLASSES.get, tags, repeat(WordClass.OTHER))), np.uint8)


def tag_set(tags: Iterable[str]) -> str:
    """Which set most of these tags are from: "universal", "Penn", "CATiB" or "unknown"."""
    counts = Counter(tags)
    shares = {name: sum(counts[tag] for tag in members) for name, members in _MEMBERS.items()}
    best = max(shares, key=shares.__getitem__)
    return best if 2 * shares[best] > counts.total() else "unknown"

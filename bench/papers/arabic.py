"""Raw Arabic text, spelt like Belinkov's data: as lemmas, in Buckwalter's transliteration.

That data was lemmatised with MADA. Here a word loses whichever affixes leave the longest lemma of
the training set, and stays whole if none do.
"""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

from pparc.base.files import read_lines
from pparc.corpus.instances import Instances

# Like the data, this has one alif and one ya, and no short vowels.
_LETTERS = "ءآأؤإئابةتثجحخدذرزسشصضطظعغفقكلمنهوىي", "'AA&A}AbptvjHxd*rzs$SDTZEgfqklmnhwyy"
_BUCKWALTER = str.maketrans(*_LETTERS, "".join(map(chr, [0x640, *range(0x64B, 0x653)])))
_TOKEN = re.compile(r"[\u0621-\u0652]+|\d+|[^\s\w]")

_CONJUNCTIONS, _PREPOSITIONS = ("", "w", "f"), ("", "b", "l", "k")  # These become words.
_PREFIXES = ("", "Al", "y", "t", "n", "sy", "st")  # the article, and a verb's person and tense
_PRONOUNS = ("h", "hA", "hm")
# Each ending, with the one that the lemma has in its place.
_ENDINGS = (
    *((ending, "") for ending in ("", "At", "wn", "yn", "p", "A", "t", "wA", *_PRONOUNS)),
    *((ending, "p") for ending in ("At", *("t" + pronoun for pronoun in _PRONOUNS))),
)


def lemmatised(paths: Iterable[Path], train: Instances) -> Iterator[list[str]]:
    """The words of each line of these files."""
    counts = Counter(train.words)
    prepositions = {train.words[place] for place in train.prepositions}

    @functools.cache
    def split(token: str) -> list[str]:
        word = token.translate(_BUCKWALTER)
        known = [words for words in _analyses(word) if len(words[-1]) > 1 and words[-1] in counts]
        return max(
            known,
            key=lambda words: (words[-1] in prepositions, len(words[-1]), counts[words[-1]]),
            default=[word],
        )

    for path in paths:
        for _, line in read_lines(path):
            yield [word for token in _TOKEN.findall(line) for word in split(token) if word]


def _analyses(word: str) -> Iterator[list[str]]:
    """Each way to read a word as clitics and a lemma."""
    for conjunction, preposition, prefix in product(_CONJUNCTIONS, _PREPOSITIONS, _PREFIXES):
        start = conjunction + (preposition + prefix).replace("lAl", "ll")
        if not word.startswith(start):
            continue
        stem = word.removeprefix(start)
        for ending, replacement in _ENDINGS:
            if stem.endswith(ending):
                yield [conjunction, preposition, stem.removesuffix(ending) + replacement]

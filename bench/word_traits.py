"""What the encoder's subwords and raw text say of a string, for finding words amid letters.

A string has up to seven traits, each a number from 0 to 15. The first is always its score as a
subword. The tokeniser's perceptron learns what each value of each trait is worth.
"""

import functools
import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
import regex
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize

from pparc.analysers.transformer.pretrained import read_tokenizer
from pparc.base import extension
from pparc.base.tensors import read_tensors
from pparc.text.tokenising.word_boundaries import LETTERS
from pparc.vectors.encoders.hub import Pretrained

ENCODER = "FacebookAI/xlm-roberta-base"

_WORD_START = "▁"
_LONGEST_NGRAM = 4
_LEAST_VARIETY = 3
_CLUSTER = regex.compile(r"\X")


def fold(text: str) -> str:
    return extension.text.folded(text, True)


@functools.cache
def _subwords() -> list[tuple[str, float]]:
    return json.loads(read_tokenizer(ENCODER))["model"]["vocab"]


def subword_scores(alphabet: set[str], only_initial: bool) -> dict[str, int]:
    """The Unigram scores of the subwords that an alphabet can spell, in steps from 1 to 15."""
    scores: dict[str, int] = {}
    for subword, log_probability in _subwords():
        text = fold(subword.lstrip(_WORD_START))
        if text and alphabet.issuperset(text) and (subword[0] == _WORD_START or not only_initial):
            step = max(1, min(round(1.5 * (log_probability + 15.5)), 15))
            scores[text] = max(step, scores.get(text, 0))
    return scores


def subword_clusters(alphabet: set[str]) -> list[dict[str, int]]:
    """Two traits: a cluster of the subword's embedding, and a cluster within that one.

    They bring together numerals, surnames, the characters that spell foreign names, and so on.
    """
    texts = ((subword.lstrip(_WORD_START), row) for row, (subword, _) in enumerate(_subwords()))
    rows = {text: row for text, row in reversed(list(texts)) if text and alphabet.issuperset(text)}
    (path,) = Pretrained.find(ENCODER).weight_files()
    _, tensors = read_tensors(path, mapped=True)
    vectors = tensors["roberta.embeddings.word_embeddings.weight"][list(rows.values())]
    coarse, fine = np.zeros((2, len(rows)), int)
    is_single = np.array([len(text) == 1 for text in rows])
    for group in np.flatnonzero(is_single), np.flatnonzero(~is_single):
        coarse[group] = _clusters(vectors[group])
        for cluster in np.unique(coarse[group]):
            members = group[coarse[group] == cluster]
            fine[members] = _clusters(vectors[members])
    return [dict(zip(rows, (1 + clusters).tolist(), strict=True)) for clusters in (coarse, fine)]


def _clusters(vectors: NDArray[np.float32]) -> NDArray[np.int32]:
    centred = normalize(vectors - vectors.mean(axis=0))
    return KMeans(min(15, len(vectors)), random_state=0).fit_predict(centred)


def _packed(traits: Sequence[Mapping[str, int]]) -> dict[str, int]:
    packed: Counter[str] = Counter()
    for index, values in enumerate(traits):
        packed.update({text: min(value, 15) << 4 * index for text, value in values.items()})
    return dict(+packed)


def _logarithm(count: int) -> int:
    return count.bit_length()


def count_tokens(
    lines: Iterable[str], script: str, prepositions: set[str]
) -> tuple[Counter[str], Counter[str]]:
    """How often each token of a script occurs, and how often just after a preposition."""
    letters = rf"[\p{{L}}&&\p{{{script}}}]+"
    pattern = regex.compile(rf"""({letters}(?:["']{letters})?)|\S""", regex.V1)
    tokens = [token for line in lines for token in pattern.findall(fold(line) + ".")]
    objects = (token for before, token in pairwise(tokens) if before in prepositions)
    return Counter(filter(None, tokens)), Counter(filter(None, objects))


def traits_of_stems(lines: Iterable[str], script: str, prepositions: set[str]) -> dict[str, int]:
    """For Arabic and Hebrew: how often a string is a token, and what else it is seen with.

    A word takes many prefixes, and the rest of a name that only looks prefixed takes none. A
    token that follows a preposition does not begin with another.
    """
    counts, as_object = count_tokens(lines, script, prepositions)

    def commonest(affixes: Iterable[str], most: int) -> list[str]:
        return [affix for affix, _ in Counter(affixes).most_common(most)]

    long = [token for token in counts if len(token) > 4]
    prefixes = commonest((t[:n] for t in long for n in (1, 2, 3) if t[n:] in counts), 16)
    suffixes = commonest((t[-n:] for t in long for n in (1, 2) if t[:-n] in counts), 12)
    with_prefix: Counter[str] = Counter()  # a bit for each prefix
    for bit, prefix in enumerate(prefixes):
        with_prefix.update({t[len(prefix) :]: 1 << bit for t in counts if t.startswith(prefix)})
    with_suffix = Counter(t[: -len(s)] for s in suffixes for t in counts if t.endswith(s))

    kept = {*counts, *(stem for stem, bits in with_prefix.items() if bits.bit_count() > 1)}
    return _packed(
        [
            subword_scores({letter for token in counts for letter in token}, only_initial=True),
            {text: 1 + _logarithm(counts[text]) for text in kept},
            {text: with_prefix[text].bit_count() for text in kept},
            {text: with_prefix[text] & 15 for text in kept},
            {text: with_prefix[text] >> 4 & 15 for text in kept},
            {text: with_suffix[text] for text in kept},
            {text: _logarithm(32 * n // (counts[text] + 2)) for text, n in as_object.items()},
        ]
    )


def traits_of_letters(lines: Iterable[str], scripts: Sequence[str]) -> dict[str, int]:
    """For scripts that have no spaces."""
    letter = "".join(rf"\p{{scx={script}}}" for script in scripts)
    pattern = regex.compile(rf"[[{letter}]&&[\p{{L}}\p{{M}}]]+", regex.V1)
    runs = {run for line in lines for run in pattern.findall(fold(line))}
    alphabet = {c for subword, _ in _subwords() for run in pattern.findall(subword) for c in run}
    units = [tuple(_CLUSTER.findall(run)) for run in runs]
    scores = subword_scores(alphabet, only_initial=False)
    return _packed([scores, *_ngram_traits(units), {}, {}, *subword_clusters(alphabet)])


def traits_of_syllables(lines: Iterable[str]) -> dict[str, int]:
    """For Vietnamese, whose words the encoder's subwords never span."""
    phrase = regex.compile(rf"{LETTERS.pattern}(?: {LETTERS.pattern})*")
    runs = {run for line in lines for run in phrase.findall(fold(line))}
    units = [tuple(f"{syllable} " for syllable in run.split()) for run in runs]
    return _packed([{}, *_ngram_traits(units, longest=3)])


def with_word_counts(traits: dict[str, int], words: Iterable[str]) -> dict[str, int]:
    """Add the fourth trait: how often a first tokeniser made the string a word of the raw text."""
    counts = Counter(words)
    trait = {word: _logarithm(count) for word, count in counts.items() if count > 1}
    return dict(Counter(traits) + Counter(_packed([{}, {}, {}, trait])))


def _ngram_traits(
    runs: list[tuple[str, ...]], longest: int = _LONGEST_NGRAM
) -> list[dict[str, int]]:
    """Accessor variety (Feng et al., 2004) and cohesion.

    A string's variety on one side is the number of different units that it meets there.
    """
    counts: Counter[tuple[str, ...]] = Counter()
    left: Counter[tuple[str, ...]] = Counter()
    right: Counter[tuple[str, ...]] = Counter()
    for run in runs:
        for n in range(1, min(longest + 1, len(run)) + 1):
            counts.update(zip(*(run[i:] for i in range(n)), strict=False))
            left[run[:n]] += 1  # The edge of a run counts as a new neighbour each time.
            right[run[-n:]] += 1
    left.update(ngram[1:] for ngram in counts)
    right.update(ngram[:-1] for ngram in counts)
    total = sum(map(len, runs))

    def cohesion(ngram: tuple[str, ...]) -> int:
        """The pointwise mutual information of its two most loosely bound parts."""
        parts = [counts[ngram[:i]] * counts[ngram[i:]] for i in range(1, len(ngram))]
        return max(0, round(math.log2(counts[ngram] * total / max(parts)) + 2)) if parts else 0

    kept = {
        "".join(ngram): ngram
        for ngram in counts
        if len(ngram) <= longest and min(left[ngram], right[ngram]) >= _LEAST_VARIETY
    }
    return [
        {text: _logarithm(min(left[n], right[n])) for text, n in kept.items()},
        {text: cohesion(n) for text, n in kept.items()},
    ]

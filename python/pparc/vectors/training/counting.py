"""Word vectors by counting contexts, in a training set or in raw text. They need only NumPy."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pparc.base.progress import progress
from pparc.corpus.instances import Instances, WordTuples
from pparc.vectors.table import Vectors

Ids = NDArray[np.integer]
Matrix = NDArray[np.float64]

_TUPLE_DIM, _SENTENCE_DIM = 100, 50  # A tuple has nothing but its words to go by.
_SMOOTHING = 3  # It shortens the vectors of rare words.
_POWER_ITERATIONS = 3
_OVERSAMPLING = 10
_PATTERN_LETTERS = 7
_NEIGHBOURS = 3_000  # In raw text, all rarer words count as one context.
_SENTENCES_AT_ONCE = 20_000
# In Buckwalter's Arabic nearly half of the words have a capital after their first letter.
_INNER_CAPITALS = 0.1


class _Counts(NamedTuple):
    """Each of these words was seen with that value of one kind of context, at that weight."""

    words: Ids
    values: Ids
    weights: Matrix | float


def count_vectors(instances: Instances, dim: int | None = None, *, seed: int = 0) -> Vectors:
    """A vector for each word of `instances`, commonest first. No label and no tree is read.

    The contexts are a word's neighbours, tags and spelling, and the PPs that it is near.
    """
    tokens = instances.words
    if not case_makes_letters(tokens):
        tokens = list(map(str.lower, tokens))
    frequencies = dict(Counter(tokens).most_common())
    words = list(frequencies)
    ids = _numbered(tokens, words)
    are_tuples = isinstance(instances, WordTuples)
    around = _in_tuples if are_tuples else _in_sentences
    dim = dim or (_TUPLE_DIM if are_tuples else _SENTENCE_DIM)
    return _reduced([*around(instances, ids), *_in_spelling(words)], frequencies, dim, seed)


def count_neighbours(
    sentences: Iterable[list[str]], frequencies: dict[str, int], window: int, dim: int, seed: int
) -> Vectors:
    """A vector for each word of `frequencies`, which has the commonest first.

    Each distance up to `window`, on each side, has contexts of its own.
    """
    numbers, stream = {word: number for number, word in enumerate(frequencies)}, iter(sentences)
    distances = [*range(-window, 0), *range(1, window + 1)]
    none = np.empty(0, np.int64)
    kinds = [_Counts(none, none, np.empty(0))] * len(distances)
    while batch := list(islice(stream, _SENTENCES_AT_ONCE)):
        # Padding keeps the sentences apart. Like a word that has no vector, it is -1.
        rows = ([numbers.get(word, -1) for word in words] + [-1] * window for words in batch)
        ids = np.fromiter(chain.from_iterable(rows), np.int64)
        known = np.flatnonzero(ids >= 0)
        contexts = np.where(ids < _NEIGHBOURS, ids + 1, 0)
        for side, (distance, before) in enumerate(zip(distances, kinds, strict=True)):
            seen = ids[known], contexts[known + distance], np.full(len(known), 1 / abs(distance))
            both = (np.concatenate(pair) for pair in zip(before, seen, strict=True))
            kinds[side] = _Counts(*_sparse([_Counts(*both)]))
    return _reduced(kinds, frequencies, dim, seed)


def _reduced(kinds: list[_Counts], frequencies: dict[str, int], dim: int, seed: int) -> Vectors:
    """Hellinger PCA (Lebret and Collobert, 2014) that fits common words more closely.

    With C[w, c] the weighted count of word w in context c, and n[w] the word's frequency,

        H[w, c] = sqrt(C[w, c] / (sum(C[w]) + 3)),   diag(n^¼) H ≈ U S Vᵀ,   vectors = H V S^-½

    The cost is that of eight products of the sparse H with `dim` columns.
    """
    words, (rows, columns, counts) = list(frequencies), _sparse(kinds)
    roots = np.sqrt(counts / (np.bincount(rows, counts) + _SMOOTHING)[rows])
    emphasis = np.fromiter(frequencies.values(), float) ** 0.25
    weighted = roots * emphasis[rows]
    # A randomised SVD (Halko et al., 2011), kept on the side of the words, which is the short one.
    basis: NDArray[Any] = np.random.default_rng(seed).normal(size=(len(words), dim + _OVERSAMPLING))
    for _ in progress(range(_POWER_ITERATIONS + 1), desc="making vectors", unit="pass"):
        basis = np.linalg.qr(basis).Q
        images = (np.bincount(columns, weighted * axis[rows]) for axis in basis.T)
        product = np.column_stack([np.bincount(rows, weighted * v[columns]) for v in images])
        basis, projected = product, basis.T @ product
    squares, axes = np.linalg.eigh(projected)
    squares, axes = squares[: -dim - 1 : -1].clip(1e-9), axes[:, : -dim - 1 : -1]
    # An axis has no sign of its own; fix one, so that all LAPACK builds agree.
    vectors = basis @ axes * np.copysign(1, basis[0] @ axes) / squares**0.75 / emphasis[:, None]
    return Vectors(words, np.pad(vectors, [(0, 0), (0, dim - vectors.shape[1])]))


def case_makes_letters(words: list[str]) -> bool:
    """Whether capitals are letters of their own, as in a transliteration of Arabic or Hindi."""
    inner = sum(word[1:] != word[1:].lower() and not word.isupper() for word in words)
    return inner > _INNER_CAPITALS * len(words)


def _in_tuples(tuples: Instances, ids: Ids) -> Iterator[_Counts]:
    preposition, child = ids[tuples.prepositions], ids[tuples.objects]
    yield _Counts(child, preposition, 1)
    yield _Counts(preposition, preposition, 1)
    yield _Counts(preposition, child, 1)

    places, owner, rank = tuples.candidates, tuples.instance_of, np.abs(tuples.ranks)
    head, preposition, child = ids[places], preposition[owner], child[owner]
    next_tag = _numbered(tuples.next_tags, [""])[places]
    yield _Counts(head, preposition, 1 / rank)
    yield _Counts(head, _numbered(tuples.tags)[places], 0.5)
    yield _Counts(head, next_tag, 0.5)
    yield _Counts(head, rank.clip(max=4), 0.5)
    last = rank == 1
    yield _Counts(head[last], (2 * preposition + (next_tag == 0))[last], 1)
    yield _Counts(head[last], child[last], 1)
    yield _Counts(child[last], head[last], 1)
    yield _Counts(head[~last], ids[places[~last] + 1], 0.5)
    yield _Counts(ids[places[~last] + 1], head[~last], 0.5)


def _in_sentences(instances: Instances, ids: Ids) -> Iterator[_Counts]:
    tags = _numbered(instances.tags)
    yield _Counts(ids, tags, 1)
    for distance in (1, 2):
        right = np.flatnonzero(instances.places >= distance)
        for here, there in ((right, right - distance), (right - distance, right)):
            yield _Counts(ids[here], ids[there], 1 / distance)
            yield _Counts(ids[here], tags[there], 0.5 / distance)
    preposition = ids[instances.prepositions]
    yield _Counts(ids[instances.objects], preposition, 1)
    nearness = 1 / np.abs(instances.ranks) ** 2
    yield _Counts(ids[instances.candidates], preposition[instances.instance_of], nearness)


def _in_spelling(words: list[str]) -> Iterator[_Counts]:
    """A word's ends, and its pattern of common letters, which are mostly those of affixes."""
    kept = {letter for letter, _ in Counter("".join(words)).most_common(_PATTERN_LETTERS)}
    patterns = ("".join(c if c in kept else "0" if c.isdigit() else "·" for c in w) for w in words)
    each = np.arange(len(words))
    yield _Counts(each, _numbered(patterns), 2)
    yield _Counts(each, _numbered(word[:1] for word in words), 1)
    yield _Counts(each, _numbered(word[-1:] for word in words), 1)


def _numbered(values: Iterable[str], first: Iterable[str] = ()) -> Ids:
    numbers = {value: number for number, value in enumerate(first)}
    return np.fromiter((numbers.setdefault(value, len(numbers)) for value in values), np.int64)


def _sparse(kinds: list[_Counts]) -> tuple[Ids, Ids, Matrix]:
    """The rows, columns and sums of a matrix in which each kind has columns of its own."""
    rows, columns, sums, start = [], [], [], 0
    for words, values, weights in kinds:
        width = int(values.max(initial=0)) + 1
        cells, cell_of = np.unique(words * width + values, return_inverse=True)
        rows.append(cells // width)
        columns.append(start + cells % width)
        sums.append(np.bincount(cell_of, np.broadcast_to(weights, len(words))))
        start += width
    return np.concatenate(rows), np.concatenate(columns), np.concatenate(sums)

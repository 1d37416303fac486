"""The core's parser. At run time this is `extension.parser`; the file is for type checkers."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

_Integers: TypeAlias = NDArray[np.int32]
_Hashes: TypeAlias = NDArray[np.uint32]
_Floats: TypeAlias = NDArray[np.float32]
_Weights: TypeAlias = NDArray[np.int8]
# starts, forms, groups, group_sizes, hints
_Words: TypeAlias = tuple[_Integers, _Hashes, _Integers, _Integers, _Hashes]
# starts, forms, analyses, hook_starts, hook_rows, opinions
_Corpus: TypeAlias = tuple[_Integers, _Hashes, _Hashes, _Integers, _Integers, _Integers]
# order, projective, pruners, beam heads, beam width, trust
_Search: TypeAlias = tuple[int, bool, list[_Weights], int, float, float]

PRUNER_UNIT: float

class AdaGradEpoch:
    """Each method trains for one epoch in place, and returns the steps taken so far."""

    def __init__(
        self,
        weights: _Floats,
        history: _Floats,
        steps: int,
        rate: float,
        dropout: float,
        seed: int,
        threads: int,
        report: Callable[[int], object] | None,
    ) -> None: ...
    def train_tagger(self, words: _Words, classes: _Integers) -> int: ...
    def train_pruner(self, corpus: _Corpus, heads: _Integers, held_out: int, folds: int) -> int: ...
    def train_trees(self, corpus: _Corpus, heads: _Integers, search: _Search) -> int: ...
    def train_labeller(
        self, corpus: _Corpus, heads: _Integers, labels: _Integers, label_uses: _Integers
    ) -> int: ...

def hash_texts(joined: bytes) -> _Hashes: ...
def hash_forms(joined: bytes, joined_lower: bytes) -> _Hashes: ...
def tag(words: _Words, weights: _Weights, threads: int) -> _Integers: ...
def parse(
    corpus: _Corpus,
    pins: _Integers,
    search: _Search,
    tree: _Weights,
    labeller: _Weights,
    label_uses: _Integers,
    label_trust: float,
    threads: int,
    report: Callable[[int], object] | None = None,
) -> tuple[_Integers, _Floats]:
    """Each word's head, and its score for each label: -inf where `label_uses` forbids it.

    `report` is told how many sentences are done, and may raise to stop the work.
    """

def projectivise(starts: _Integers, heads: _Integers) -> _Integers: ...

"""The core's networks. At run time this is `extension.models`; the file is for type checkers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.sentence import Sentence
from pparc.models.decisions import Decisions, Request
from pparc.models.rows import RowRequest

_Floats = NDArray[np.float32]
_Ints = NDArray[np.int32]
_Bytes = NDArray[np.uint8]

def nuclear_prox(matrix: _Floats, threshold: float, threads: int = 1) -> tuple[_Floats, int]: ...
def product(
    left: _Floats, right: _Floats, transpose_left: bool = False, transpose_right: bool = False
) -> _Floats: ...
def look_up(keys: list[str], numbers: dict[str, int], unknown: int | None = None) -> _Ints:
    """`numbers[key]` for each key; or, if `unknown` is given, `numbers.get(key, unknown)`."""

def arc_features(
    starts: _Ints,
    classes: _Bytes,
    dependents: _Ints,
    offsets: _Ints,
    heads: _Ints,
    probabilities: NDArray[np.float64] | _Floats,
    weights: _Floats,
    relations: _Bytes,
    tags: _Bytes,
    n_features: int,
) -> list[_Ints]:
    """Each sentence's rows (dependent, head, feature), as cpp/runtime/arc_features.hpp says."""

class Objective:
    def __len__(self) -> int: ...
    def gradient(
        self, parameters: _Floats, examples: _Ints, seed: int = 0
    ) -> tuple[float, _Floats]: ...
    def train_epoch(
        self,
        parameters: _Floats,
        means: _Floats,
        squares: _Floats,
        *,
        order: _Ints,
        batch_size: int,
        rates: _Floats,
        block_rates: _Floats,
        optimiser: str,
        l2: float,
        nuclear: float,
        prox_every: int,
        steps_before: int,
        seed: int,
        threads: int,
        report: Callable[[int], object] | None = None,
    ) -> float: ...

class Network:
    """What the three networks have in common. It exists for type checkers only."""

    @property
    def size(self) -> int: ...
    @property
    def blocks(self) -> dict[str, tuple[int, int, int]]: ...

class PPBatch:
    def __init__(
        self,
        *,
        table: _Floats,
        rows: _Ints,
        slots: _Ints,
        prepositions: _Ints,
        objects: _Ints,
        offsets: _Ints,
        heads: _Ints,
        nexts: _Ints,
        positions: _Ints,
        preposition_bits: _Bytes,
        object_bits: _Bytes,
        head_bits: _Bytes,
        targets: _Floats,
    ) -> None: ...

class PrepositionTypes:
    def __init__(self, of_phrase: _Ints, vectors: _Floats, offsets: _Floats) -> None: ...

class CompositionArchitecture(Network):
    def __init__(
        self,
        *,
        dim: int,
        n_bits: int,
        n_positions: int,
        n_relearned: int,
        form: str,
        next_word: bool,
    ) -> None: ...
    def objective(self, phrases: PPBatch, loss: str, dropout: float, /) -> Objective: ...
    def scorer(self, parameters: _Floats, /) -> CompositionScorer: ...

class CompositionScorer:
    def score(self, phrases: PPBatch, threads: int, /) -> _Floats: ...

class TensorArchitecture(Network):
    def __init__(
        self,
        *,
        dim: int,
        head_width: int,
        preposition_width: int,
        object_width: int,
        n_positions: int,
        n_relearned: int,
        rank: int,
    ) -> None: ...
    def objective(
        self, phrases: PPBatch, types: PrepositionTypes, loss: str, dropout: float, /
    ) -> Objective: ...
    def scorer(self, parameters: _Floats, /) -> TensorScorer: ...

class TensorScorer:
    def score(self, phrases: PPBatch, types: PrepositionTypes, threads: int, /) -> _Floats: ...

class EncodedSentences:
    def __init__(
        self,
        *,
        starts: _Ints,
        table: _Floats,
        rows: _Ints,
        slots: _Ints,
        bits: _Bytes,
        symbols: Sequence[_Ints],
    ) -> None: ...

class ContextArchitecture(Network):
    def __init__(
        self,
        *,
        dim: int,
        n_bits: int,
        n_relearned: int,
        channels: Sequence[tuple[int, int]],
        projection: int,
        units: int,
        layers: int,
        hidden: int,
        n_relations: int,
    ) -> None: ...
    def objective(
        self,
        text: EncodedSentences,
        *,
        prepositions: _Ints,
        objects: _Ints,
        offsets: _Ints,
        candidates: _Ints,
        targets: _Floats,
        object_targets: tuple[_Ints, _Floats],
        head_targets: tuple[_Ints, _Floats],
        relations: _Ints,
        input_dropout: float,
        dropout: float,
        symbol_dropout: Sequence[_Floats],
    ) -> Objective: ...
    def scorer(self, parameters: _Floats) -> ContextScorer: ...

class ContextScorer:
    def encode(self, text: EncodedSentences, threads: int) -> _Floats: ...
    def objects(self, states: _Floats, starts: _Ints, words: _Ints, threads: int) -> _Floats: ...
    def heads(self, states: _Floats, starts: _Ints, words: _Ints, threads: int) -> _Floats: ...
    def relations(self, states: _Floats, words: _Ints, threads: int) -> _Floats:
        """A row for each of `words`, with the probability of each relation to its head."""
    def rank(
        self,
        states: _Floats,
        prepositions: _Ints,
        objects: _Ints,
        offsets: _Ints,
        candidates: _Ints,
        threads: int,
    ) -> _Floats: ...

FEATURE_NAMES: tuple[str, ...]

_TopK = tuple[_Ints, _Floats]
_PPs = tuple[_Ints, _Ints, _Ints, _Ints]  # prepositions, objects, offsets, candidates
_Sentences = tuple[Sentence, ...]
_Classes = Mapping[str, int]
_Rows = tuple[list[int], dict[str, list[Any]]]  # how many each sentence has, and their columns
_Labels = tuple[list[str], list[str], _Bytes, _Bytes]

# Tagged sentences, their PPs, the probabilities of candidates and of PPs, heads, their labels
# and supersenses.
Columns = tuple[
    list[Sentence], _PPs, NDArray[np.float64], _Floats, _TopK | None, _Labels | None, _Floats | None
]

class RecurrentArchitecture(Network):
    def __init__(self, **sizes: int) -> None: ...
    def objective(self, **examples: object) -> Objective: ...

class Runtime:
    def __init__(
        self, arrays: Mapping[str, object], word_classes: _Classes, kernels: str
    ) -> None: ...
    def decide(self, sentences: _Sentences, request: Request) -> tuple[Columns, _Floats]: ...
    def rows(
        self, sentences: _Sentences, request: Request, wanted: RowRequest
    ) -> tuple[_Rows, Columns | None]: ...
    def logits(self, sentences: _Sentences, pps: _PPs, threads: int) -> tuple[_Floats, _Floats]: ...
    def states(self, sentences: _Sentences, threads: int) -> _Floats: ...

# PPs, the probabilities of their candidates, and the probability that each is a PP.
_RankedPPs = tuple[_PPs, NDArray[np.float64], _Floats]

class Corrections:
    def __init__(self, table: _Ints) -> None: ...
    def decide(self, sentences: _Sentences, ranked: _RankedPPs, threshold: float) -> Columns: ...
    def probabilities(self, sentences: _Sentences, ranked: _RankedPPs) -> NDArray[np.float64]: ...

class Lemmatiser:
    def __init__(self, arrays: Mapping[str, object]) -> None: ...
    def lemmas(self, words: Iterable[tuple[str, str, str, str]]) -> list[str]: ...

DISTANCE_BUCKETS: list[int]

def decode(
    sentences: _Sentences,
    scores: Sequence[_Floats],
    request: Request,
    relations: Sequence[str],
    convention: tuple[bool, bool],
    word_classes: _Classes,
    ranked: _RankedPPs | None = None,
) -> Columns: ...
def learn_lemmas(
    counts: Mapping[tuple[str, str, str, str, str], int],
    lower_case: _Ints,
    earlier: Mapping[str, object] | None,
) -> tuple[list[int], list[int], list[str]]: ...
def without_demanded_features(cells: list[str]) -> list[str]: ...
def surest_pps(objects: _Ints, probabilities: _Floats, n_words: int) -> _Ints: ...
def correction_key(words: list[str]) -> int: ...
def kernel_names() -> list[str]: ...
def spell(words: list[str], tables: Mapping[str, object]) -> tuple[list[bytes], _Ints]: ...
def label_trees(
    sentences: _Sentences,
    heads: NDArray[np.integer],
    scores: _Floats,
    relations: Sequence[str],
    pinned: NDArray[np.bool_],
    features: list[list[str]],
    lemmas: list[list[str]],
) -> list[Sentence]: ...

ROLE_OF: dict[str, str]  # for each supersense, in the order of model files

def best_roles(supersenses: _Floats) -> list[tuple[str, float, str]]: ...
def read_rows(
    sentences: _Sentences,
    decisions: Decisions,
    request: RowRequest,
    least_pp_probability: float,
    convention: tuple[bool, bool],
    word_classes: _Classes,
) -> _Rows: ...

class SubwordTokenizer:
    """Cuts words into subwords, by the arrays of `subword_tables.compile_tokenizer`."""

    def __init__(self, arrays: Mapping[str, NDArray[np.generic]]) -> None: ...
    @property
    def size(self) -> int: ...
    @property
    def opening(self) -> int: ...
    @property
    def closing(self) -> int: ...
    def cut(self, words: list[str]) -> tuple[_Ints, _Ints]:
        """A row of four ids for each word, padded with -1; and each word's casing."""
    def windows(
        self, words: list[str], longest: int
    ) -> tuple[_Ints, _Ints, _Ints, _Ints, _Ints]: ...

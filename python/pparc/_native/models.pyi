"""The core's networks. At run time this is `extension.models`; the file is for type checkers."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

_Floats = NDArray[np.float32]
_Ints = NDArray[np.int32]
_Bytes = NDArray[np.uint8]

def nuclear_prox(matrix: _Floats, threshold: float, threads: int = 1) -> tuple[_Floats, int]: ...
def product(
    left: _Floats, right: _Floats, transpose_left: bool = False, transpose_right: bool = False
) -> _Floats: ...
def affine(inputs: _Floats, weights: _Floats, bias: _Floats) -> _Floats:
    """`inputs @ weights + bias`. Unlike with BLAS, a row's result does not depend on the others."""

def biaffine_log_probabilities(
    dependents: _Floats, heads: _Floats, starts: _Ints, distance_bias: _Floats
) -> _Floats:
    """An n × n block [dependent, head] for each sentence, as cpp/models/biaffine.hpp defines it."""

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
    levels: NDArray[np.float64],
    head_classes: _Bytes,
) -> list[_Ints]:
    """Each sentence's rows (dependent, head, feature), as cpp/models/arc_features.hpp has them."""

def predict_pps(
    scorers: Sequence[ContextScorer],
    text: EncodedSentences,
    prepositions: _Ints,
    may_be_head: NDArray[np.bool_],
    may_be_object: NDArray[np.bool_],
    before: int,
    after: int,
    stranded_unless: int,
    least_probability: float,
    knows_heads: bool,
    attaches_objects: bool,
    all_heads: bool,
    threads: int,
) -> tuple[_Ints, _Ints, _Ints, _Ints, _Floats, _Floats, _Floats]:
    """Prepositions, objects, offsets, candidates, the PPs' probabilities, logits, and heads.

    cpp/models/context/pp_prediction.hpp defines the arguments.
    """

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
    def scorer(self, parameters: _Floats, fixed_point: bool = False) -> ContextScorer: ...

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

"""How near the two papers' models come to this processor's rate of matrix products.

All runs on one thread and is timed in processor time. The PPs are random, so that no data is
needed and the count of operations is known.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pparc.base import extension
from pparc.corpus.formats.tuples import Fragment, from_fragments
from pparc.evaluation.breakdown import format_table
from pparc.models.model import Model
from pparc.rankers.papers.hpcd import HPCD
from pparc.rankers.papers.tensor_product import TensorProduct
from pparc.vectors.table import Vectors

_DIM, _WORDS, _PREPOSITIONS, _CANDIDATES, _BATCH = 100, 5_000, 20, 5, 500
_REPEATS = 3


@dataclass(frozen=True)
class Speed:
    pps_per_second: float
    share: float  # of the matrix product's rate, in percent


@dataclass(frozen=True)
class Arithmetic:
    """Scoring starts from strings, as `Model.predict` does."""

    matrix_product_gflops: float
    hpcd_training: Speed
    hpcd_scoring: Speed
    tensor_training: Speed
    tensor_scoring: Speed

    def __str__(self) -> str:
        rows = [["On one thread", "PPs/s", f"Share of {self.matrix_product_gflops:.0f} GFLOP/s"]]
        for name, speed in vars(self).items():
            if isinstance(speed, Speed):
                title = name.replace("_", " ").capitalize().replace("Hpcd", "HPCD")
                rows.append([title, f"{speed.pps_per_second:,.0f}", f"{speed.share:.0f}%"])
        return format_table(rows)


def measure_arithmetic(n_pps: int = 10_000) -> Arithmetic:
    """Train and run both models on this many PPs, each with five candidates."""
    random = np.random.default_rng(0)
    words = [f"w{number}" for number in range(_WORDS)]
    vectors = Vectors(words, random.normal(size=(_WORDS, _DIM)))
    columns = (
        random.choice(words, (n_pps, _CANDIDATES)).tolist(),
        [["NOUN"] * _CANDIDATES] * n_pps,
        random.choice(words[:_PREPOSITIONS], n_pps).tolist(),
        random.choice(words, n_pps).tolist(),
        random.integers(_CANDIDATES, size=n_pps).tolist(),
    )
    pps = from_fragments(map(Fragment, *columns))

    def rates(model: Model) -> list[float]:
        """PPs a second in the quickest epoch, and in the quickest prediction."""
        ends: list[float] = []
        model.set_params(
            enrich=False, relearn=False, epochs=_REPEATS + 1, batch_size=_BATCH, threads=1
        )
        model.fit(pps, pps[:10], callback=lambda _: ends.append(time.process_time()))
        # With a new list of sentences, nothing is cached.
        scoring = _quickest(lambda: model.predict(replace(pps, sentences=list(pps.sentences))))
        return [n_pps / np.diff(ends).min(), n_pps / scoring]

    # HPCD composes the phrase once, and each candidate with it. With random labels nearly every PP
    # violates the margin, and its gradient costs as much as four more compositions.
    composition = 2 * (2 * _DIM) * _DIM
    flops = [(1 + _CANDIDATES + 4) * composition, (1 + _CANDIDATES) * composition]
    speeds = rates(HPCD(vectors, loss="hinge"))

    # The tensor is contracted with each preposition once a batch, and a candidate then costs one
    # square matrix. Training doubles both, and adds an epoch's nuclear prox.
    tensor = TensorProduct(vectors, strength=1e-6, dropout=0.0)
    speeds += rates(tensor)
    size, width = tensor.describe()["parameters"], _DIM + 1
    contraction, candidates = 2 * _PREPOSITIONS * size, 2 * _CANDIDATES * width**2
    prox = 4 * size * _CANDIDATES * width
    flops += [
        2 * (contraction / _BATCH + candidates) + prox / n_pps,
        contraction / n_pps + candidates,
    ]

    limit = matrix_product_flops()  # last, since NumPy's threads go on spinning after it
    shares = (
        Speed(float(s), float(100 * s * f / limit)) for s, f in zip(speeds, flops, strict=True)
    )
    return Arithmetic(limit / 1e9, *shares)


def matrix_product_flops(size: int = 512) -> float:
    """Operations a second on one core, in the quicker of our float32 product and NumPy's."""
    left, right = np.random.default_rng(0).random((2, size, size), np.float32)

    def seconds(multiply: Callable[..., object]) -> float:
        return _quickest(lambda: [multiply(left, right) for _ in range(10)]) / 10

    return 2 * size**3 / min(seconds(extension.models.product), seconds(np.matmul))


def _quickest(work: Callable[[], object]) -> float:
    times = []
    for _ in range(_REPEATS):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)

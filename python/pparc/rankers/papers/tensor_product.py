"""The tensor products of Madhyastha, Carreras and Quattoni (2017)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError
from pparc.corpus.instances import Instances
from pparc.models.neural.inputs import VectorSource
from pparc.models.neural.settings import Phase, given
from pparc.models.neural.weights import Weights
from pparc.models.segments import Floats, softmax
from pparc.models.training.config import TrainingConfig
from pparc.models.training.supervision import Supervision, TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.rankers.papers.beta import Beta
from pparc.rankers.papers.model import PaperModel
from pparc.rankers.papers.triples import ONE_POSITION, STATES_DIM, Positions, assessor, phrases_of
from pparc.rankers.vector_model import VectorRanker
from pparc.vectors.table import Vectors

if TYPE_CHECKING:
    from pparc._native.models import PPBatch, PrepositionTypes

# For this many instances. Like the noise that it has to overcome, λ falls with their root.
_PATH_INSTANCES = 30_000
_PATHS = {"l2": (3e-3, 1e-3, 3e-4, 1e-4), "nuclear": (1.2e-3, 6e-4, 3e-4)}
_RATES = {"adagrad": 0.01, "adagrad_norm": 1.5, "fobos": 2.0}
_RELEARNING = {"adagrad": 2.0, "adagrad_norm": 10.0, "fobos": 10.0}  # times those rates
_WARM_START = 0.5  # of the rate, for weights that are already near their goal
_DROPOUT = 0.35


@dataclass(eq=False, kw_only=True)
class TensorNetwork(VectorRanker):
    """Its one member holds W, whole or as two thin factors."""

    positions: Positions
    beta: Beta
    object_columns: NDArray[np.intp]  # the enrichment bits that vary among objects
    strength: float
    rank: int = 0

    def encode(
        self, instances: Instances, targets: Floats | None = None
    ) -> tuple[PPBatch, PrepositionTypes]:
        inputs, columns = self.inputs, self.object_columns
        phrases = phrases_of(instances, inputs, self.positions, targets, object_columns=columns)
        return phrases, self.beta(instances, inputs, len(columns))

    def logits(self, instances: Instances, threads: int) -> Floats:
        scores: Floats = self._quickest.scorer.score(*self.encode(instances), threads)
        return scores[:, None]

    def unfactored(self) -> Weights:
        """Weights that can be trained: the member's multiplied out, or zeros if there is none."""
        shape = {
            "dim": self.inputs.dim,
            "head_width": self.inputs.width + 1,
            "preposition_width": self.beta.preposition_width,
            "object_width": self.beta.object_width(len(self.object_columns)),
            "n_positions": len(self.positions),
            "n_relearned": len(self.inputs.relearned),
            "rank": 0,
        }
        weights = Weights("Tensor", shape)
        for stored in self.members:
            left = stored["weights"]
            weights["weights"][:] = left @ stored["right"].T if stored.shape["rank"] else left
            weights["shifts"][:] = stored["shifts"]
        return weights

    def holding(self, full: Weights, strength: float) -> TensorNetwork:
        """With this W, as two factors if that is smaller."""
        matrix, member = full["weights"], full
        squares, axes = np.linalg.eigh(matrix.T.astype(np.float64) @ matrix)
        rank = int(np.count_nonzero(squares > 1e-10 * squares[-1]))
        width = max(rank, 1)
        if width * sum(matrix.shape) < 0.75 * matrix.size:
            member = Weights("Tensor", full.shape | {"rank": width})
            member["right"][:] = axes[:, -width:]
            member["weights"][:] = matrix @ member["right"]
            member["shifts"][:] = full["shifts"]
        return replace(self, members=[member], strength=strength, rank=rank)

    @cached_property
    def _quickest(self) -> Weights:
        """The factors while they are the cheaper way to score; otherwise their product.

        For each number of a head, a candidate costs `rank` products, or else `object_width`.
        """
        (stored,) = self.members
        is_thin = stored.shape["rank"] <= 0.8 * stored.shape["object_width"]
        return stored if is_thin else self.unfactored()


@dataclass(eq=False, repr=False)
class TensorProduct(PaperModel):
    """Scores `head · W[position] · β(preposition, object)`, and learns by a logistic loss.

    This is the model of Madhyastha et al. (2017). With inputs of n numbers, and p for
    a preposition, each position's W is about n × pn. It is contracted once for each distinct
    preposition, at a cost of pn², after which a candidate costs n².

    Settings, beside those of `PaperModel`:
        beta: "product", "identity", "sum" or "concatenation".
        preposition_dim: In a product, how many axes stand for the preposition. Time and memory grow
            with it. None takes its whole vector as it is, as the slides do.
        position: Give each rank from the preposition a matrix of its own.
        penalty: "nuclear" or "l2".
        strength: λ; or several, tried strongest first, each starting where the last ended, until
            the loss on dev stops falling. `epochs` counts for each.
        optimiser: "fobos" as in the slides, "adagrad_norm", or "adagrad". The last takes a step
            for each coordinate, under which thresholding is not the nuclear prox; so it is for l2.
        prox_every: Batches from one nuclear prox to the next; by default, an epoch's.
        vector_length: Vectors are centred and scaled to this typical length; None leaves them.

    After `fit`, `strength_` is the chosen λ and `rank_` the rank of W.
    """

    kind = "tensor"
    ranker_class = TensorNetwork

    _: KW_ONLY
    beta: str = "product"
    preposition_dim: int | None = 15
    position: bool = True
    penalty: str = "nuclear"
    strength: float | Sequence[float] | None = None
    optimiser: str | None = None
    prox_every: int | None = None
    vector_length: float | None = 2.2

    @property
    def strength_(self) -> float:
        return self._fitted().strength

    @property
    def rank_(self) -> int:
        return self._fitted().rank

    def _fitted(self) -> TensorNetwork:
        if not self.is_fitted:  # scikit-learn's convention, on which `hasattr` relies
            raise AttributeError("this TensorProduct is not trained")
        return cast(TensorNetwork, self.ranker)

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"strength": self.strength_, "rank": self.rank_}

    def _untrained(self, data: TrainingSet, source: VectorSource) -> TensorNetwork:
        train = data.train
        if self.penalty not in _PATHS:
            raise InputError(f"there is no penalty {self.penalty!r}", "use nuclear or l2")
        if self.optimiser not in (None, *_RATES):
            raise InputError(
                f"the tensor has no optimiser {self.optimiser!r}", f"use {tuple(_RATES)}"
            )
        if self.preposition_dim is not None and self.preposition_dim < 1:
            raise InputError(f"preposition_dim cannot be {self.preposition_dim}", "give 1 or more")
        path = self._path(len(train))
        if not path or not all(0 <= strength < np.inf for strength in path):
            raise InputError(f"the strength cannot be {self.strength}", "give numbers of 0 or more")
        dim = self.dim or (None if isinstance(source, Vectors) else STATES_DIM)
        inputs = self._fit_inputs(train, source, self.vector_length, dim)
        shares = inputs.enrichment.words(train)[train.objects].mean(axis=0)
        return TensorNetwork(
            inputs=inputs,
            positions=Positions.of(train) if self.position else ONE_POSITION,
            beta=Beta.fit(self.beta, train, inputs.table(train), self.preposition_dim),
            object_columns=np.flatnonzero((shares > 0.01) & (shares < 0.99)),
            strength=path[len(path) // 2],
        )

    def _path(self, n_instances: int) -> list[float]:
        scale = np.sqrt(_PATH_INSTANCES / n_instances)
        default = [float(f"{scale * strength:.2g}") for strength in _PATHS[self.penalty]]
        return sorted(np.ravel(given(self.strength, default)).tolist(), reverse=True)

    def _train(
        self,
        ranker: TensorNetwork,
        targets: Supervision,
        data: TrainingSet,
        trainer: Trainer,
        phase: Phase,
    ) -> TensorNetwork:
        weights, dev = ranker.unfactored(), data.dev
        encoded = ranker.encode(targets.instances, targets.targets)
        dropout = given(self.dropout, 0.0 if phase is Phase.CORRECTIONS else _DROPOUT)
        objective = weights.network.objective(*encoded, "logistic", dropout)
        path = self._path(len(targets.instances)) if dev else [ranker.strength]
        held_out = ranker.encode(dev) if dev else ()
        assess = assessor(weights, held_out, dev, trainer.threads) if dev else None

        values = best = weights.values
        best_loss, best_strength = np.inf, path[0]
        for strength in path:
            config = self._config(strength, phase, len(targets.instances), len(path) > 1)
            if strength != path[0]:
                config = replace(config, rate=_WARM_START * config.rate)
            values, _ = trainer.run(
                weights.network, objective, values, config, assess=assess, title=f"λ = {strength:g}"
            )
            # Accuracy is too noisy to choose between neighbouring strengths.
            loss = _loss(weights.holding(values), held_out, dev, trainer.threads) if dev else 0.0
            if loss < best_loss:
                best, best_loss, best_strength = values, loss, strength
            elif best.any():  # A λ that leaves W at zero says nothing of weaker ones.
                break
        return ranker.holding(weights.holding(best), best_strength)

    def _config(
        self, strength: float, phase: Phase, n_instances: int, on_path: bool
    ) -> TrainingConfig:
        optimiser = self.optimiser or ("adagrad" if self.penalty == "l2" else "adagrad_norm")
        batch_size = given(self.batch_size, min(500, max(n_instances // 50, 16)))
        is_correcting = phase is Phase.CORRECTIONS
        strength = 0.0 if is_correcting else strength
        return TrainingConfig(
            optimiser,
            given(self.learning_rate, _RATES[optimiser] / (20 if is_correcting else 1)),
            given(self.epochs, 4 if on_path else 10),
            batch_size,
            l2=strength if self.penalty == "l2" else 0.0,
            nuclear=strength if self.penalty == "nuclear" else 0.0,
            prox_every=given(self.prox_every, -(-n_instances // batch_size)),
            initial_squares=1e-6,
            block_rates={"shifts": _RELEARNING[optimiser]},
        )


def _loss(weights: Weights, encoded: Sequence[Any], dev: Instances, threads: int) -> float:
    """The summed logistic loss of the PPs whose head is among their candidates."""
    probabilities = softmax(weights.scorer.score(*encoded, threads), dev.offsets)
    of_heads = probabilities[(dev.offsets[:-1] + dev.labels)[dev.labels >= 0]]
    return -float(np.log(of_heads + 1e-30).sum())

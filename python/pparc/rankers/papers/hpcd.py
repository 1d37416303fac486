"""The composition networks of Belinkov, Lei, Barzilay and Globerson (2014)."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from pparc.base.errors import InputError
from pparc.corpus.instances import Instances
from pparc.models.neural.inputs import VectorSource
from pparc.models.neural.settings import Phase, given
from pparc.models.neural.weights import Weights
from pparc.models.segments import Floats
from pparc.models.training.config import TrainingConfig
from pparc.models.training.supervision import Supervision, TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.rankers.papers.model import PaperModel
from pparc.rankers.papers.triples import ONE_POSITION, STATES_DIM, Positions, assessor, phrases_of
from pparc.rankers.vector_model import VectorRanker
from pparc.vectors.table import Vectors

if TYPE_CHECKING:
    from pparc._native.models import PPBatch

_RATES = {"adamw": (0.004, 0.002), "adagrad": (0.03, 0.03)}  # of the layers, of the word vectors
_PHASES = {  # the share of those rates, and the epochs
    Phase.GOLD: (1.0, 15),
    Phase.TAUGHT: (1.0, 10),
    Phase.AFTER_TEACHING: (0.4, 12),
    Phase.CORRECTIONS: (0.1, 10),
}


class CompositionDesign(NamedTuple):
    form: str  # what stands for the phrase; see cpp/models/composition/
    by_distance: bool = False
    next_word: bool = False


def initial_weights(
    architecture: CompositionDesign, random: np.random.Generator, **sizes: int
) -> Weights:
    """The paper's: each layer starts near the mean of its inputs."""
    shape = {"form": architecture.form, "next_word": architecture.next_word}
    weights = Weights("Composition", shape | sizes)
    n = weights["output"].size
    weights["output"][:] = random.uniform(-1, 1, n) / np.sqrt(n)
    words = [np.eye(n)] * (3 if architecture.form == "pair" else 2)
    if architecture.next_word:
        words.insert(1, np.eye(sizes["dim"], n))
    means = {
        "top": np.tile(np.vstack(words) / len(words), (sizes["n_positions"], 1)),
        "bottom": np.vstack([np.eye(n)] * 2) / 2,
    }
    for name in sorted(means.keys() & weights.network.blocks.keys()):
        weights[name][:] = means[name] + random.uniform(-1, 1, means[name].shape) / n
    return weights


@dataclass(eq=False, kw_only=True)
class CompositionNetwork(VectorRanker):
    positions: Positions
    bit_size: int

    def encode(self, instances: Instances, targets: Floats | None = None) -> PPBatch:
        return phrases_of(instances, self.inputs, self.positions, targets, bit_size=self.bit_size)

    def logits(self, instances: Instances, threads: int) -> Floats:
        scores: Floats = self.members[0].scorer.score(self.encode(instances), threads)
        return scores[:, None]


@dataclass(eq=False, repr=False)
class Composition(PaperModel):
    """Composes a head with its PP through tanh layers.

        phrase = tanh([preposition; object] · W₁ + b₁)
        score = w · tanh([head; phrase] · W₂[distance] + b₂[distance])

    That is HPCD (Belinkov et al., 2014, sections 3.1 to 3.3). With inputs of n numbers, each W is
    2n × n, so a PP with k candidates costs 2n²(k + 1) multiplications.

    Each subclass is one of the paper's architectures. Settings, beside those of `PaperModel`:
        loss: "logistic", or "hinge" as in the paper, whose gradient costs less.
        vector_length: Vectors are centred and scaled to this typical length; None leaves them.
        bit_size: What a set bit of the enrichment counts as, beside vectors of that length.
        optimiser: "adamw", whose rate rises and falls once over the epochs, or "adagrad".
        weight_decay: Under AdamW, the share of each weight that a step of rate 1 would remove.
        relearning_rate: The learning rate of the word vectors.
        distance: "rank" among the candidates, or "words" where the data has sentences.
        initial_squares: Where AdaGrad's sums start.
        patience: How many epochs to wait for a better dev score; by default, all.

    The defaults are not the paper's, for which see `paper`. Inputs this long push tanh off its
    linear stretch, and only there can head and preposition interact.
    """

    ranker_class = CompositionNetwork
    architecture: ClassVar[CompositionDesign]

    _: KW_ONLY
    loss: str = "logistic"
    vector_length: float | None = 20.0
    bit_size: int = 4
    optimiser: str = "adamw"
    weight_decay: float = 0.3
    relearning_rate: float | None = None
    distance: str = "rank"
    initial_squares: float = 1e-6
    patience: int | None = None

    @classmethod
    def paper(cls, vectors: VectorSource | None = None, **settings: Any) -> Self:
        """With the hyperparameters of the paper and of its authors' code.

        They suit vectors of the size that word2vec makes, which are therefore not rescaled.
        """
        preset: dict[str, Any] = {
            "loss": "hinge",
            "epochs": 100,
            "batch_size": 500,
            "learning_rate": 1.0,
            "dropout": 0.5,
            "vector_length": None,
            "bit_size": 1,
            "optimiser": "adagrad",
            "relearning_rate": 0.001,
            "distance": "words",
            "initial_squares": 1.0,
        }
        return cls(vectors, **preset | settings)

    def _untrained(self, data: TrainingSet, source: VectorSource) -> CompositionNetwork:
        train, from_sentences = data.train, data.metadata.from_sentences
        if self.loss not in ("logistic", "hinge"):
            raise InputError(f"there is no loss {self.loss!r}", "use logistic or hinge")
        if self.distance not in ("rank", "words"):
            raise InputError(f"there is no distance {self.distance!r}", "use rank or words")
        if self.optimiser not in _RATES:
            raise InputError(
                f"{self.kind} has no optimiser {self.optimiser!r}", "use adamw or adagrad"
            )
        if self.bit_size not in range(1, 256):
            raise InputError(f"bit_size cannot be {self.bit_size}", "give a whole number, 1 to 255")
        if self.architecture.next_word and not from_sentences:
            raise InputError(
                f"{self.kind} reads the word after each candidate, which this data lacks",
                "train it on a treebank",
            )
        dim = self.dim or (None if isinstance(source, Vectors) else STATES_DIM)
        inputs, positions = self._fit_inputs(train, source, self.vector_length, dim), ONE_POSITION
        if self.architecture.by_distance:
            positions = Positions.of(train, from_sentences and self.distance == "words")
        return CompositionNetwork(inputs=inputs, positions=positions, bit_size=self.bit_size)

    def _train(
        self,
        ranker: CompositionNetwork,
        targets: Supervision,
        data: TrainingSet,
        trainer: Trainer,
        phase: Phase,
    ) -> CompositionNetwork:
        inputs, dev = ranker.inputs, data.dev
        (weights,) = ranker.members or [
            initial_weights(
                self.architecture,
                trainer.random(),
                dim=inputs.dim,
                n_bits=inputs.enrichment.width,
                n_positions=len(ranker.positions),
                n_relearned=len(inputs.relearned),
            )
        ]
        phrases = ranker.encode(targets.instances, targets.targets)
        dropout = given(self.dropout, 0.3 if len(inputs.relearned) else 0.2)
        values, _ = trainer.run(
            weights.network,
            weights.network.objective(phrases, self.loss, dropout),
            weights.values,
            self._config(phase, len(targets.instances), dev is not None),
            assess=assessor(weights, [ranker.encode(dev)], dev, trainer.threads) if dev else None,
            title=phase.value,
        )
        return replace(ranker, members=[weights.holding(values)])

    def _config(self, phase: Phase, n_instances: int, has_dev: bool) -> TrainingConfig:
        share, epochs = _PHASES[phase]
        layers, words = _RATES[self.optimiser]
        layers, words = given(self.learning_rate, layers), given(self.relearning_rate, words)
        is_decaying = self.optimiser == "adamw" and phase is not Phase.CORRECTIONS
        return TrainingConfig(
            self.optimiser,
            share * layers,
            given(self.epochs, epochs),
            given(self.batch_size, min(200, max(n_instances // 50, 16))),
            patience=self.patience if has_dev else None,
            l2=self.weight_decay if is_decaying else 0.0,
            initial_squares=self.initial_squares,
            block_rates={"shifts": words / (layers or 1)},
        )


class HC(Composition):
    """Head and child, with no preposition."""

    kind = "hc"
    architecture = CompositionDesign("object")


class HPC(Composition):
    """Preposition and child, then head and phrase, both through one matrix."""

    kind = "hpc"
    architecture = CompositionDesign("tied")


class HPCT(Composition):
    """Head, preposition and child in one ternary step."""

    kind = "hpct"
    architecture = CompositionDesign("pair")


class HPCL(Composition):
    """HPC with a matrix of its own for each step."""

    kind = "hpcl"
    architecture = CompositionDesign("composed")


class HPCN(Composition):
    """HPCL with the word after the head."""

    kind = "hpcn"
    architecture = CompositionDesign("composed", next_word=True)


class HPCD(Composition):
    """HPCL with an upper matrix for each distance between head and preposition."""

    kind = "hpcd"
    architecture = CompositionDesign("composed", by_distance=True)


class HPCDN(Composition):
    """HPCD with the word after the head."""

    kind = "hpcdn"
    architecture = CompositionDesign("composed", by_distance=True, next_word=True)

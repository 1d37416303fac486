"""The tensor product, beside PyTorch factored as we are."""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

import pparc
from pparc.models.neural.settings import Phase
from pparc.models.neural.weights import Weights
from pparc.models.training.config import TrainingConfig
from pparc.models.training.supervision import Supervision
from speed.race import Race, Runner, agree
from speed.setting import Setting, cut, longs, our_epoch, runs, shuffled, uncached, with_unknown

_STRENGTH = 1e-3
_SCORED_AT_ONCE = 1_000


class Batch(NamedTuple):
    """PPs are sorted by preposition, so that each one's matrix makes one product."""

    types: Tensor
    counts: list[int]  # of each type's PPs
    objects: Tensor
    heads: Tensor
    slots: Tensor  # for each candidate: its PP's place · the number of positions + its position
    cells: Tensor  # for each candidate, its place in `padding`
    padding: Tensor  # a row for each PP: 0 where it has a candidate, then -inf
    is_right: Tensor
    candidates: Tensor


class Twin:
    """Gradients are written out, since autograd would copy the large arrays several times."""

    def __init__(self, model: pparc.TensorProduct, instances: pparc.Instances) -> None:
        self.instances, self.positions = instances, model.ranker.positions(instances)
        self.n_positions, beta = len(model.ranker.positions), model.ranker.beta
        table, self.rows = with_unknown(model.ranker.inputs.table(instances))
        self.table = functional.pad(table, (0, 1), value=1)
        self.prepositions = functional.pad(torch.tensor(beta.vectors), (0, 1), value=1)
        self.prepositions @= torch.tensor(beta.basis)
        spelt = [instances.words[word].lower() for word in instances.prepositions]
        self.types = np.searchsorted(beta.prepositions, spelt)

    def batch(self, chosen: np.ndarray) -> Batch:
        data, chosen = self.instances, chosen[np.argsort(self.types[chosen], kind="stable")]
        types, counts = np.unique(self.types[chosen], return_counts=True)
        candidates, owners, places = runs(data.offsets, chosen)
        padding = torch.full((len(chosen), places.max() + 1), -torch.inf)
        padding[owners, places] = 0
        return Batch(
            longs(types),
            counts.tolist(),
            longs(self.rows[data.objects[chosen]]),
            longs(self.rows[data.candidates[candidates]]),
            longs(owners * self.n_positions + self.positions[candidates]),
            longs(owners * padding.shape[1] + places),
            padding,
            torch.tensor(places == data.labels[chosen][owners], dtype=torch.float32),
            longs(candidates),
        )

    def contract(self, weights: Tensor, types: Tensor, out: Tensor | None = None) -> Tensor:
        flat = weights.view(self.prepositions.shape[1], -1)
        matrices = torch.mm(self.prepositions[types], flat, out=out)
        return matrices.view(len(types), self.table.shape[1], -1)

    def scores(self, batch: Batch, matrices: list[Tensor]) -> Tensor:
        objects, heads = (self.table.index_select(0, x) for x in (batch.objects, batch.heads))
        wanted = torch.empty(len(objects), matrices[0].shape[1])
        for part, matrix, out in zip(
            objects.split(batch.counts), matrices, wanted.split(batch.counts), strict=True
        ):
            torch.mm(part, matrix, out=out)
        return wanted.view(-1, heads.shape[1]).index_select(0, batch.slots).mul_(heads).sum(1)

    def grads(self, batch: Batch, scores: Tensor) -> Tensor:
        """The gradient of the mean loss by W · β(p, m), for each PP."""
        probabilities = batch.padding.put(batch.cells, scores).softmax(1).take(batch.cells)
        heads = self.table.index_select(0, batch.heads)
        heads *= (probabilities - batch.is_right)[:, None] / len(batch.objects)
        grads = torch.zeros(len(batch.objects) * self.n_positions, heads.shape[1])
        return grads.index_add_(0, batch.slots, heads).view(len(batch.objects), -1)

    def epoch(self, start: Weights, config: TrainingConfig, batches: list[Batch]) -> Tensor:
        weights = torch.tensor(start["weights"])
        flat = weights.view(self.prepositions.shape[1], -1)
        room, gradient = torch.empty(len(self.prepositions), flat.shape[1]), torch.empty_like(flat)
        squares, threshold = config.initial_squares, 0.0
        rates = config.rates(0, len(batches)).tolist()
        for step, (batch, rate) in enumerate(zip(batches, rates, strict=True), 1):
            matrices = self.contract(weights, batch.types, room[: len(batch.types)])
            grads = self.grads(batch, self.scores(batch, list(matrices))).split(batch.counts)
            objects = self.table.index_select(0, batch.objects).split(batch.counts)
            for part, grad, out in zip(objects, grads, matrices, strict=True):
                torch.mm(part.T, grad, out=out)
            factors = self.prepositions[batch.types].T, matrices.flatten(1)
            torch.mm(*factors, out=gradient)
            squares += float(gradient.ravel() @ gradient.ravel())
            rate /= squares**0.5
            flat.add_(gradient, alpha=-rate)
            threshold += rate * config.nuclear
            if step % config.prox_every == 0 or step == len(batches):
                weights.copy_(_shrunk(weights, threshold))
                threshold = 0.0
        return weights


def _shrunk(weights: Tensor, threshold: float) -> Tensor:
    """The nuclear prox through a Gram matrix in double precision, as in the core."""
    precise = weights.double()
    squares, axes = torch.linalg.eigh(precise.T @ precise)
    is_kept = squares > threshold**2
    basis, kept = axes[:, is_kept].float(), (1 - threshold * squares[is_kept].rsqrt()).float()
    return torch.linalg.multi_dot([weights, basis * kept, basis.T])


@cache
def _fitted(setting: Setting) -> tuple[pparc.TensorProduct, Weights, Twin]:
    data = setting.tuples
    model = pparc.TensorProduct(
        setting.vectors, enrich=False, relearn=False, strength=_STRENGTH, epochs=1, threads=1
    )
    model.fit(data, data[:100])
    return model, model.ranker.unfactored(), Twin(model, data)


def training(setting: Setting) -> Race:
    (model, weights, twin), data = _fitted(setting), setting.tuples
    config, order = model._config(_STRENGTH, Phase.GOLD, len(data), False), shuffled(len(data))
    prepared = model.ranker.encode(data, Supervision.from_gold(data).targets)
    ours = our_epoch(weights.network.objective(*prepared, "logistic", 0.0), weights, config, order)
    batches = [twin.batch(chosen) for chosen in cut(order, config.batch_size)]
    theirs = Runner("PyTorch", lambda _: twin.epoch(weights, config, batches), len(order))
    start, title = weights["weights"], "Tensor training"
    moved = weights.holding(ours(1))["weights"] - start
    difference = agree(title, moved, np.asarray(theirs.work(1)) - start, 1e-2)

    # Forwards and back; then for each prox, half a Gram product in double, and one in single.
    contractions = sum(len(batch.types) for batch in batches) * start.size
    slots = sum(len(batch.slots.unique()) for batch in batches) * twin.table.shape[1] ** 2
    proxes = -(-len(batches) // config.prox_every) * start.size * start.shape[1]
    flops = 4 * (contractions + slots + proxes) / len(order)
    return Race(title, "PPs", [Runner("pparc", ours, len(order)), theirs], flops, difference)


def scoring(setting: Setting) -> Race:
    (model, weights, twin), data = _fitted(setting), setting.tuples
    prepared, matrix = model.ranker.encode(data), torch.from_numpy(weights["weights"])
    by_type = np.argsort(twin.types, kind="stable")
    batches = [twin.batch(chosen) for chosen in cut(by_type, _SCORED_AT_ONCE)]

    def ours(threads: int) -> np.ndarray:
        return weights.scorer.score(*prepared, threads)

    def factored(_: int) -> Tensor:
        scores = torch.empty(len(data.candidates))
        matrices = list(twin.contract(matrix, torch.arange(len(twin.prepositions))))
        for batch in batches:
            own = [matrices[number] for number in batch.types.tolist()]
            scores.index_copy_(0, batch.candidates, twin.scores(batch, own))
        return scores

    def from_strings(threads: int) -> None:
        model.set_params(threads=threads).predict(uncached(data))

    slots = sum(len(batch.slots.unique()) for batch in batches) * twin.table.shape[1] ** 2
    return Race(
        "Tensor scoring",
        "PPs",
        [
            Runner("pparc", ours, len(data)),
            Runner("pparc, from strings", from_strings, len(data)),
            Runner("PyTorch", factored, len(data)),
        ],
        flops=2 * (len(twin.prepositions) * matrix.numel() + slots) / len(data),
        difference=agree("the tensor's scores", ours(1), factored(1)),
    )

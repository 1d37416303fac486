"""HPCD, beside the same network in PyTorch."""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

import pparc
from pparc.models.neural.settings import Phase
from pparc.models.training.supervision import Supervision
from speed.race import Race, Runner, agree
from speed.setting import (
    Setting,
    adamw_epoch,
    cut,
    longs,
    our_epoch,
    runs,
    shuffled,
    uncached,
    with_unknown,
)

_DROPOUT = 0.2
_SCORED_AT_ONCE = 500


class Batch(NamedTuple):
    """Candidates are sorted by position, so that each matrix makes one product."""

    pairs: Tensor  # the rows of each preposition and its object
    heads: Tensor
    owners: Tensor
    counts: list[int]  # of each position's candidates
    candidates: Tensor
    grid: Tensor  # for each PP, the places of its candidates here; padded
    costs: Tensor  # on that grid: 0 for the right candidate, 1 for the others, -inf for none
    right: Tensor


class Twin:
    def __init__(self, model: pparc.HPCD, instances: pparc.Instances) -> None:
        self.instances, self.positions = instances, model.ranker.positions(instances)
        self.table, self.rows = with_unknown(model.ranker.inputs.table(instances))
        own = {name: torch.tensor(m) for name, m in model.ranker.members[0].matrices().items()}
        self.tops = [top.clone() for top in own["top"].chunk(len(own["top_bias"]))]
        self.biases = [bias.clone() for bias in own["top_bias"]]
        self.bottom, self.bottom_bias = own["bottom"], own["bottom_bias"][0]
        self.output = own["output"][0]
        self.parameters = [*self.tops, *self.biases, self.bottom, self.bottom_bias, self.output]
        for parameter in self.parameters:
            parameter.requires_grad_()

    def batch(self, chosen: np.ndarray) -> Batch:
        data, rows = self.instances, self.rows
        candidates, owners, places = runs(data.offsets, chosen)
        order = np.argsort(self.positions[candidates], kind="stable")
        grid = np.zeros((len(chosen), places.max() + 1), np.int64)
        grid[owners, places] = np.argsort(order)
        costs = np.full(grid.shape, -np.inf, np.float32)
        costs[owners, places] = places != data.labels[chosen][owners]
        return Batch(
            longs(rows[np.column_stack([data.prepositions[chosen], data.objects[chosen]])]).ravel(),
            longs(rows[data.candidates[candidates[order]]]),
            longs(owners[order]),
            np.bincount(self.positions[candidates], minlength=len(self.tops)).tolist(),
            longs(candidates[order]),
            longs(grid),
            torch.from_numpy(costs),
            longs(grid[np.arange(len(chosen)), data.labels[chosen]]),
        )

    def scores(self, batch: Batch, dropout: float) -> Tensor:
        pairs = self.table.index_select(0, batch.pairs).view(len(batch.right), -1)
        pairs = functional.dropout(pairs, dropout, inplace=True)
        phrases = torch.addmm(self.bottom_bias, pairs, self.bottom).tanh_()
        halves = [self.table.index_select(0, batch.heads), phrases.index_select(0, batch.owners)]
        parts = functional.dropout(torch.cat(halves, 1), dropout, inplace=True).split(batch.counts)
        return (
            torch.cat(list(map(torch.addmm, self.biases, parts, self.tops))).tanh_() @ self.output
        )

    def backward(self, batch: Batch, dropout: float = _DROPOUT) -> None:
        scores = self.scores(batch, dropout)
        ((scores[batch.grid] + batch.costs).max(1).values - scores[batch.right]).mean().backward()

    @torch.no_grad()
    def backward_by_hand(self, batch: Batch, dropout: float = _DROPOUT) -> None:
        """As the core does it: no graph, and only the two candidates of a violated margin."""
        n = len(self.output)
        pairs = self.table.index_select(0, batch.pairs).view(-1, 2 * n)
        functional.dropout(pairs, dropout, inplace=True)
        phrases = torch.addmm(self.bottom_bias, pairs, self.bottom).tanh_()
        halves = [self.table.index_select(0, batch.heads), phrases.index_select(0, batch.owners)]
        inputs = functional.dropout(torch.cat(halves, 1), dropout, inplace=True)
        hidden = torch.cat(
            list(map(torch.addmm, self.biases, inputs.split(batch.counts), self.tops))
        )
        scores = hidden.tanh_() @ self.output

        rivals = batch.grid.gather(1, (scores[batch.grid] + batch.costs).argmax(1, True))[:, 0]
        grads = torch.zeros_like(scores).index_fill_(0, rivals, 1 / len(rivals))
        grads[batch.right] -= 1 / len(rivals)
        rows = grads.nonzero()[:, 0]
        counts = np.diff(np.searchsorted(rows, np.cumsum([0, *batch.counts]))).tolist()
        grads, hidden, inputs = (x.index_select(0, rows) for x in (grads, hidden, inputs))
        self.output.grad = grads @ hidden
        grads = torch.ops.aten.tanh_backward(grads.outer(self.output), hidden)
        back = []
        for top, bias, part, grad in zip(
            self.tops, self.biases, inputs.split(counts), grads.split(counts), strict=True
        ):
            top.grad, bias.grad = part.T @ grad, grad.sum(0)
            back.append(grad @ top[n:].T)
        kept = torch.cat(back).mul_(inputs[:, n:] != 0)
        grads = torch.zeros_like(phrases)
        grads.index_add_(0, batch.owners[rows], kept, alpha=1 / (1 - dropout))
        grads = torch.ops.aten.tanh_backward(grads, phrases)
        self.bottom.grad, self.bottom_bias.grad = pairs.T @ grads, grads.sum(0)


@cache
def _fitted(setting: Setting) -> tuple[pparc.HPCD, Twin]:
    model = pparc.HPCD(
        setting.vectors, enrich=False, relearn=False, loss="hinge", epochs=2, threads=1
    )
    model.fit(setting.tuples)
    return model, Twin(model, setting.tuples)


def training(setting: Setting) -> Race:
    (model, twin), data = _fitted(setting), setting.tuples
    weights, config = model.ranker.members[0], model._config(Phase.GOLD, len(data), False)
    phrases = model.ranker.encode(data, Supervision.from_gold(data).targets)
    order = shuffled(len(data))
    batches = [twin.batch(chosen) for chosen in cut(order, config.batch_size)]

    plain = weights.network.objective(phrases, "hinge", 0.0)
    _, expected = plain.gradient(weights.values, order[: config.batch_size])
    differences = []
    for backward in (twin.backward, twin.backward_by_hand):
        backward(batches[0], 0.0)
        found = torch.cat([parameter.grad.ravel() for parameter in twin.parameters])
        differences.append(agree("HPCD's gradient", expected / config.batch_size, found))

    # A PP that violates the margin costs two half products forwards and back, and one more below.
    with torch.no_grad():
        margins = [(twin.scores(b, _DROPOUT)[b.grid] + b.costs).argmax(1, True) for b in batches]
    violations = sum(int(b.costs.gather(1, m).sum()) for b, m in zip(batches, margins, strict=True))
    products = len(data) + len(data.candidates) + (2 * 1.5 + 1) * violations
    objective = weights.network.objective(phrases, "hinge", _DROPOUT)
    by_autograd = adamw_epoch(twin.parameters, config, batches, twin.backward)
    by_hand = adamw_epoch(twin.parameters, config, batches, twin.backward_by_hand)
    return Race(
        "HPCD training",
        "PPs",
        [
            Runner("pparc", our_epoch(objective, weights, config, order), len(data)),
            Runner("PyTorch", by_autograd, len(data)),
            Runner("PyTorch, gradients by hand", by_hand, len(data)),
        ],
        flops=2 * twin.bottom.numel() * products / len(data),
        difference=max(differences),
    )


def scoring(setting: Setting) -> Race:
    (model, twin), data = _fitted(setting), setting.tuples
    scorer, phrases = model.ranker.members[0].scorer, model.ranker.encode(data)
    batches = [twin.batch(chosen) for chosen in cut(np.arange(len(data)), _SCORED_AT_ONCE)]

    @torch.inference_mode()
    def theirs(_: int) -> Tensor:
        scores = torch.empty(len(data.candidates))
        for batch in batches:
            scores.index_copy_(0, batch.candidates, twin.scores(batch, 0.0))
        return scores

    def from_strings(threads: int) -> None:
        model.set_params(threads=threads).predict(uncached(data))

    return Race(
        "HPCD scoring",
        "PPs",
        [
            Runner("pparc", lambda threads: scorer.score(phrases, threads), len(data)),
            Runner("pparc, from strings", from_strings, len(data)),
            Runner("PyTorch", theirs, len(data)),
        ],
        flops=2 * twin.bottom.numel() * (1 + len(data.candidates) / len(data)),
        difference=agree("HPCD's scores", scorer.score(phrases, 1), theirs(1)),
    )

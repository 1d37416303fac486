"""The context ranker's network on `nn.LSTM`, with the core's weights."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence

import pparc
from pparc.models.context.bilstm import Featuriser
from pparc.models.neural.weights import Weights
from speed.setting import longs, runs, with_unknown

_BUCKETS = 32
_FAR = np.arange(1 << 13)
_STEPS = np.minimum(_FAR, 11) + np.searchsorted([12, 15, 20, 30], _FAR)


def _bucket(offsets: np.ndarray) -> Tensor:
    return longs(_BUCKETS // 2 + np.sign(offsets) * _STEPS[np.abs(offsets)])


class Words:
    """Some sentences, longest first, with their words numbered anew.

    A cell is a word's place on a padded grid, which has a row for each step in time.
    """

    def __init__(self, starts: np.ndarray, sentences: np.ndarray) -> None:
        lengths = starts[sentences + 1] - starts[sentences]
        order = np.argsort(-lengths, kind="stable")
        self.lengths = lengths[order]
        self.indices, self.owners, self.places = runs(starts, sentences[order])
        self.shape = int(self.lengths[0]), len(sentences)
        self.numbers = np.full(starts[-1], -1)
        self.numbers[self.indices] = np.arange(len(self.indices))
        times = self.places, self.lengths[self.owners] - 1 - self.places
        self.cells = [longs(time * len(sentences) + self.owners) for time in times]
        self.rows = longs(self.indices)
        self.by_time = self.cells[0].argsort()
        self.from_time, self.running = self.by_time.argsort(), longs(np.bincount(self.places))

    def padded(self, rows: Tensor, cells: Tensor) -> Tensor:
        grid = rows.new_zeros(self.shape[0] * self.shape[1], rows.shape[1])
        return grid.index_copy_(0, cells, rows).view(*self.shape, -1)


class Pointing(NamedTuple):
    words: Tensor
    cells: Tensor  # on a grid of sentences by the words that point
    most: int  # such words in a sentence
    buckets: Tensor
    padding: Tensor

    @classmethod
    def of(cls, batch: Words, words: np.ndarray) -> "Pointing":
        """`words` are ascending numbers in the batch."""
        owners, steps = batch.owners[words], np.arange(batch.shape[0])
        ranks = np.arange(len(words)) - np.searchsorted(owners, owners)
        most = int(ranks.max(initial=0)) + 1
        padding = np.where(steps < batch.lengths[owners, None], 0, -np.inf).astype(np.float32)
        buckets = _bucket(steps - batch.places[words, None])
        cells = longs(owners * most + ranks)
        return cls(longs(words), cells, most, buckets, torch.from_numpy(padding))


class Queries(NamedTuple):
    pairs: Tensor
    heads: Tensor  # the distinct candidates
    which: Tensor  # for each candidate, its place among those
    owners: Tensor
    distances: Tensor
    ranks: Tensor
    candidates: np.ndarray
    places: np.ndarray

    @classmethod
    def of(cls, batch: Words, data: pparc.Instances) -> "Queries":
        chosen = np.flatnonzero(batch.numbers[data.prepositions] >= 0)
        pairs = batch.numbers[np.column_stack([data.prepositions[chosen], data.objects[chosen]])]
        candidates, owners, places = runs(data.offsets, chosen)
        words = batch.numbers[data.candidates[candidates]]
        distances = words - words.clip(pairs.min(1)[owners], pairs.max(1)[owners])
        heads, which = np.unique(words, return_inverse=True)
        indices = map(longs, (pairs.ravel(), heads, which, owners))
        return cls(
            *indices, _bucket(distances), _bucket(data.ranks[candidates]), candidates, places
        )


class Text:
    def __init__(self, featuriser: Featuriser, instances: pparc.Instances) -> None:
        table, self.rows = with_unknown(featuriser.inputs.table(instances))
        self.vectors = table.index_select(0, longs(self.rows))
        self.symbols = longs(np.stack(featuriser.vocabulary(instances)))


class Network:
    """Packed, it runs one bidirectional LSTM. Padded, it runs oneDNN's fused kernel each way."""

    def __init__(self, weights: Weights, hiding: list[np.ndarray], *, packed: bool) -> None:
        own = {name: torch.tensor(m) for name, m in weights.matrices().items() if m.size}
        self.packed, self.hiding, self.dropout = packed, list(map(torch.from_numpy, hiding)), 0.0
        self.layers = [_lstms(own, f"lstm{i}", packed) for i in range(weights.shape["layers"])]
        self.own = {name: m.requires_grad_() for name, m in own.items() if "lstm" not in name}
        recurrent = [p for layer in self.layers for lstm in layer for p in lstm.parameters()]
        self.parameters = [*self.own.values(), *(p for p in recurrent if p.requires_grad)]

    def linear(self, inputs: Tensor, name: str) -> Tensor:
        return torch.addmm(self.own[f"{name}_bias"], inputs, self.own[name])

    def drop(self, values: Tensor) -> Tensor:
        return functional.dropout(values, self.dropout) if self.dropout else values

    def project(self, inputs: Tensor, name: str) -> Tensor:
        return self.drop(self.linear(inputs, name).relu_())

    def read(self, text: Text, batch: Words) -> Tensor:
        parts = [self.linear(self.drop(text.vectors.index_select(0, batch.rows)), "projection")]
        for channel, symbols in enumerate(text.symbols.index_select(1, batch.rows)):
            if self.dropout:
                symbols = symbols * (torch.rand(len(symbols)) >= self.hiding[channel][symbols])
            parts.append(self.own[f"symbols{channel}"].index_select(0, symbols))
        states = torch.cat(parts, 1)
        if self.packed:
            states = states.index_select(0, batch.by_time)
            for (lstm,) in self.layers:
                states = lstm(PackedSequence(self.drop(states), batch.running))[0].data
            states = states.index_select(0, batch.from_time)
        else:
            for layer in self.layers:
                inputs = self.drop(states)
                ways = [
                    lstm(batch.padded(inputs, cells))[0].flatten(0, 1).index_select(0, cells)
                    for lstm, cells in zip(layer, batch.cells, strict=True)
                ]
                states = torch.cat(ways, 1)
        return self.drop(torch.cat([states, parts[0]], 1))

    def point(self, arc: str, states: Tensor, batch: Words, at: Pointing) -> tuple[Tensor, Tensor]:
        """A padded row of scores for each word that points, and those words' features."""
        features = self.project(states.index_select(0, at.words), f"{arc}_source")
        width, n_sentences = features.shape[1], batch.shape[1]
        queries, biases = self.linear(features, f"{arc}_query").split([width, _BUCKETS], 1)
        keys = batch.padded(self.project(states, f"{arc}_key"), batch.cells[0]).permute(1, 2, 0)
        grid = queries.new_zeros(n_sentences * at.most, width).index_copy_(0, at.cells, queries)
        scores = torch.bmm(grid.view(n_sentences, -1, width), keys).flatten(0, 1)
        scores = scores.index_select(0, at.cells) + biases.gather(1, at.buckets) + at.padding
        return scores, features

    def rank(self, states: Tensor, queries: Queries) -> Tensor:
        pairs = states.index_select(0, queries.pairs).view(-1, 2 * states.shape[1])
        phrases = self.project(pairs, "phrase")
        heads = self.project(states.index_select(0, queries.heads), "candidate_gate")
        gates = self.linear(phrases, "phrase_gate").index_select(0, queries.owners)
        total = self.linear(heads.index_select(0, queries.which) * gates, "product_term")
        total += self.linear(heads, "candidate_term").index_select(0, queries.which)
        total += self.linear(phrases, "phrase_term").index_select(0, queries.owners)
        total += self.own["distance_terms"].index_select(0, queries.distances)
        total += self.own["rank_terms"].index_select(0, queries.ranks)
        return self.linear(total.relu_(), "output")[:, 0]


def _lstms(own: dict[str, Tensor], name: str, packed: bool) -> list[nn.LSTM]:
    def reordered(matrix: Tensor) -> Tensor:
        enter, forget, leave, cell = matrix.T.chunk(4)
        return torch.cat([enter, forget, cell, leave])

    sizes = len(own[name]), len(own[f"{name}_forwards"])
    lstms = [nn.LSTM(*sizes, bidirectional=packed) for _ in range(1 if packed else 2)]
    parameters = (parameter for lstm in lstms for parameter in lstm.parameters())
    for way, title in enumerate(("forwards", "backwards")):
        inputs, bias = (own[part].chunk(2, 1)[way] for part in (name, f"{name}_bias"))
        for matrix in (inputs, own[f"{name}_{title}"], bias):
            next(parameters).data.copy_(reordered(matrix).squeeze(1))
        next(parameters).requires_grad_(False).zero_()  # PyTorch's second bias
    return lstms

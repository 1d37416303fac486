"""The network in PyTorch, for training. `engine` and `output_layers` run it without PyTorch."""

from __future__ import annotations

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from pparc.analysers.targets import Labels
from pparc.analysers.transformer.output_layers import (
    ARC_WIDTH,
    MAX_DISTANCE,
    RELATION_WIDTH,
    ROLE_WIDTH,
)
from pparc.analysers.transformer.pretrained import N_CASINGS, Architecture
from pparc.corpus.roles import SUPERSENSES


class Logits(NamedTuple):
    """For a padded batch of b sentences of up to n words."""

    arcs: Tensor  # b × n dependents × n heads; a word's own place stands for the root
    relations: Tensor  # b × n × relations, under the heads that were given
    tags: Tensor
    fine_tags: Tensor
    prepositions: Tensor  # b × n: whether a word is the preposition of a PP
    supersenses: Tensor  # a row for each PP that was given


class Dropout(nn.Module):  # type: ignore[misc]
    """Draws a byte for each value from a generator of its own, which is faster than PyTorch's
    dropout on a CPU, and lets folds train side by side."""

    def __init__(self, rate: float, generator: torch.Generator) -> None:
        super().__init__()
        self.threshold, self.generator = round(256 * rate), generator

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.threshold:
            return values
        bits = torch.empty(-(-values.numel() // 8), dtype=torch.int64, device=values.device)
        draws = bits.random_(-(2**63), None, generator=self.generator).view(torch.uint8)
        kept = (draws[: values.numel()].view(values.shape) >= self.threshold).to(values.dtype)
        return values * kept.mul_(256 / (256 - self.threshold))


class EncoderLayer(nn.Module):  # type: ignore[misc]
    def __init__(self, architecture: Architecture, dropout: Dropout) -> None:
        super().__init__()
        width, inner = architecture.width, architecture.inner_width
        self.attention_heads, self.dropout = architecture.attention_heads, dropout
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, architecture.epsilon)
        self.expand, self.contract = nn.Linear(width, inner), nn.Linear(inner, width)
        self.norm = nn.LayerNorm(width, architecture.epsilon)

    def forward(self, states: Tensor, padding: Tensor) -> Tensor:
        qkv = self.qkv(states).unflatten(2, (3, self.attention_heads, -1)).permute(2, 0, 3, 1, 4)
        with torch.autocast(states.device.type, enabled=False):
            queries, keys, values = qkv.float().contiguous()
            scores = queries @ keys.mT * queries.shape[-1] ** -0.5 + padding
            attended = (scores.softmax(-1) @ values).transpose(1, 2).flatten(2)
        states = self.attention_norm(states + self.dropout(self.mix(attended)))
        return self.norm(states + self.dropout(self.contract(functional.gelu(self.expand(states)))))


class TrainableEncoder(nn.Module):  # type: ignore[misc]
    def __init__(self, architecture: Architecture, dropout: Dropout) -> None:
        super().__init__()
        self.pieces = nn.Embedding(architecture.pieces, architecture.width)
        self.positions = nn.Embedding(architecture.window, architecture.width)
        self.casings = nn.Embedding(N_CASINGS, architecture.width)
        self.norm = nn.LayerNorm(architecture.width, architecture.epsilon)
        self.dropout = dropout
        self.layers = nn.ModuleList(
            EncoderLayer(architecture, dropout) for _ in range(architecture.layers)
        )

    def freeze(self, layers: int) -> None:
        """Fix the pieces' embeddings and, if `layers` is not zero, all that is below so many."""
        self.requires_grad_(not layers)
        self.layers[layers:].requires_grad_(True)
        self.pieces.requires_grad_(False)

    def forward(self, pieces: Tensor, casings: Tensor, is_padding: Tensor) -> Tensor:
        states = self.pieces(pieces) + self.casings(casings)
        states = self.dropout(self.norm(states + self.positions.weight[: pieces.shape[1]]))
        padding = is_padding[:, None, None, :] * -1e9
        for layer in self.layers:
            states = layer(states, padding)
        return states


class TrainableOutputLayers(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, labels: Labels, dropout: Dropout) -> None:
        super().__init__()
        tags, fine_tags, relations = map(len, labels)
        self.norm = nn.LayerNorm(width)
        self.dropout = dropout
        self.tags, self.fine_tags = nn.Linear(width, tags), nn.Linear(width, fine_tags)
        self.prepositions = nn.Linear(width, 1)
        self.arc_dependent, self.arc_head = nn.Linear(width, ARC_WIDTH), nn.Linear(width, ARC_WIDTH)
        self.biaffine = nn.Linear(ARC_WIDTH, ARC_WIDTH)
        self.distances = nn.Parameter(torch.zeros(2 * MAX_DISTANCE + 1))
        self.relation_dependent = nn.Linear(width, RELATION_WIDTH)
        self.relation_head = nn.Linear(width, RELATION_WIDTH)
        self.relations = nn.Linear(RELATION_WIDTH, relations)
        self.role_hidden = nn.Linear(3 * width, ROLE_WIDTH)
        self.supersenses = nn.Linear(ROLE_WIDTH, len(SUPERSENSES))

    def forward(self, states: Tensor, heads: Tensor, pps: Tensor) -> Logits:
        """A row of `pps` has a preposition, object and head, as indices into all b × n words."""
        states = self.dropout(self.norm(states))
        dependents = self.biaffine(self.arc_dependent(states).relu())
        arcs = dependents @ self.arc_head(states).relu().mT * ARC_WIDTH**-0.5
        places = torch.arange(states.shape[1], device=states.device)
        distances = (places - places[:, None]).clamp(-MAX_DISTANCE, MAX_DISTANCE)
        above = self.relation_head(states).take_along_dim(heads[..., None], 1)
        return Logits(
            arcs + self.distances[distances + MAX_DISTANCE],
            self.relations((self.relation_dependent(states) + above).relu()),
            self.tags(states),
            self.fine_tags(states),
            self.prepositions(states)[..., 0],
            self.supersenses(self.role_hidden(states.flatten(0, 1)[pps].flatten(1)).relu()),
        )

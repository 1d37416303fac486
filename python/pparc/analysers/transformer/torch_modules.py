"""The network in PyTorch, for training. The core's runtime runs the same equations in 8 bits."""

from __future__ import annotations

import warnings
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pparc.analysers.labels import Labels, numbered
from pparc.analysers.transformer.encoder import FloatEncoder, Parameters, arrays_of, parameters_in
from pparc.analysers.transformer.minibatches import Padding, SubwordBatch
from pparc.base import extension, quantisation
from pparc.base.tensors import Arrays
from pparc.corpus.conventions import base_relation

_ARC_WIDTH, _RELATION_WIDTH, _ROLE_WIDTH = 192, 128, 256
_FINAL_EPSILON = 1e-5
# The runtime's `head_query` has this factor in its weights. Here it stays outside, so that one
# learning rate suits all the output layers.
_QUERY_SCALE = _ARC_WIDTH**-0.5


class Logits(NamedTuple):
    """For a padded batch of b sentences of up to n words."""

    arcs: Tensor  # b × n dependents × n heads; a word's own place stands for the root
    relations: Tensor  # b × n × relations, under the heads that were given
    tags: Tensor
    fine_tags: Tensor
    features: Tensor
    prepositions: Tensor  # b × n: whether a word is the preposition of a PP
    supersenses: Tensor  # a row for each PP that was given


class Dropout(nn.Module):  # type: ignore[misc]
    """Draws a byte for each value from a generator of its own, which is faster than PyTorch's
    dropout on a CPU, and lets folds train side by side."""

    def __init__(self, rate: float = 0, generator: torch.Generator | None = None) -> None:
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
    def __init__(self, encoder: FloatEncoder, inner_width: int, dropout: Dropout) -> None:
        super().__init__()
        width = encoder.width
        self.attention_heads, self.dropout = encoder.attention_heads, dropout
        self.qkv, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, encoder.epsilon)
        self.expand, self.contract = nn.Linear(width, inner_width), nn.Linear(inner_width, width)
        self.norm = nn.LayerNorm(width, encoder.epsilon)

    def attend(self, states: Tensor, padding: Padding) -> Tensor:
        qkv = padding.add(self.qkv(states)).unflatten(2, (3, self.attention_heads, -1))
        queries, keys, values = qkv.permute(2, 0, 3, 1, 4).contiguous().unbind()
        mask = padding.is_padding[:, None, None, :] * -1e9
        scores = torch.add(mask, queries @ keys.mT, alpha=queries.shape[-1] ** -0.5)
        attended = padding.remove((scores.softmax(-1) @ values).transpose(1, 2).flatten(2))
        return self.attention_norm(states + self.dropout(self.mix(attended)))

    def feed_forward(self, states: Tensor) -> Tensor:
        return self.norm(states + self.dropout(self.contract(functional.gelu(self.expand(states)))))


class TrainableEncoder(nn.Module):  # type: ignore[misc]
    def __init__(self, encoder: FloatEncoder, dropout: Dropout) -> None:
        super().__init__()
        shapes = {name: value.shape for name, value in encoder.parameters.items()}
        self.subword_vectors = nn.Embedding(*shapes["subword_vectors.weight"], sparse=True)
        self.has_two_bit_subwords = encoder.has_two_bit_subwords
        self.positions = nn.Embedding(*shapes["positions.weight"])
        self.casings = nn.Embedding(*shapes["casings.weight"])
        self.embedding_norm = nn.LayerNorm(encoder.width, encoder.epsilon)
        self.dropout, self.word_layers = dropout, encoder.word_layers
        self.layers = nn.ModuleList(
            EncoderLayer(encoder, shapes[f"layers.{number}.expand.bias"][0], dropout)
            for number in range(encoder.layers)
        )

    @classmethod
    def of(cls, encoder: FloatEncoder, dropout: Dropout | None = None) -> TrainableEncoder:
        with torch.device("meta"):
            module = cls(encoder, dropout or Dropout())
        _assign(module, encoder.parameters)
        return module

    def freeze(self, layers: int) -> None:
        """Fix so many of the lowest layers, and what lies below them."""
        self.requires_grad_(not layers)
        self.layers[layers:].requires_grad_(True)

    def embed(self, batch: SubwordBatch) -> Tensor:
        padding = batch.subword_padding
        positions = self.positions(padding.places % padding.is_padding.shape[1])
        states = self._stored_vectors(batch.subwords) + self.casings(batch.casings) + positions
        return self.dropout(self.embedding_norm(states))

    def _stored_vectors(self, subwords: Tensor) -> Tensor:
        """As the runtime will read them. Gradients pass straight through the rounding."""
        distinct, places = subwords.unique(return_inverse=True)
        rows = self.subword_vectors(distinct)
        if self.has_two_bit_subwords:
            codes, scales = quantisation.quantise(rows.detach().cpu().numpy(), 4)
            rows = rows.new_tensor(quantisation.dequantise(codes, scales, 4)) + (
                rows - rows.detach()
            )
        return functional.embedding(places, rows)

    def attend(self, number: int, states: Tensor, batch: SubwordBatch) -> Tensor:
        """The first half of a layer, given the states of the layer below."""
        first_word_layer = len(self.layers) - self.word_layers
        if number == first_word_layer:
            states = batch.pool_words(states)
        padding = batch.subword_padding if number < first_word_layer else batch.word_padding
        return self.layers[number].attend(states, padding)

    def forward(self, batch: SubwordBatch) -> Tensor:
        """The states of each sentence's words."""
        states = self.embed(batch)
        for number, layer in enumerate(self.layers):
            states = layer.feed_forward(self.attend(number, states, batch))
        firsts = batch.firsts.clamp(min=0)
        return functional.embedding(batch.words[firsts] if self.word_layers else firsts, states)


class TrainableOutputLayers(nn.Module):  # type: ignore[misc]
    """cpp/runtime/output_layers.hpp has the equations."""

    def __init__(self, width: int, labels: Labels, role_width: int, dropout: Dropout) -> None:
        super().__init__()
        self.buckets = extension.models.DISTANCE_BUCKETS  # of the offsets from -n to n
        self.final_norm = nn.LayerNorm(width, _FINAL_EPSILON)
        self.dropout = dropout
        self.tags = nn.Linear(width, len(labels.tags))
        self.fine_tags = nn.Linear(width, len(labels.fine_tags))
        self.features = nn.Linear(width, len(labels.features))
        self.prepositions = nn.Linear(width, 1)
        self.head_source, self.head_key = nn.Linear(width, _ARC_WIDTH), nn.Linear(width, _ARC_WIDTH)
        self.head_query = nn.Linear(_ARC_WIDTH, _ARC_WIDTH + max(self.buckets) + 1)
        self.relation_dependent = nn.Linear(width, _RELATION_WIDTH)
        self.relation_head = nn.Linear(width, _RELATION_WIDTH)
        self.relations = nn.Linear(_RELATION_WIDTH, len(labels.relations))
        self.role_hidden = nn.Linear(3 * width, role_width)
        self.supersenses = nn.Linear(role_width, len(labels.supersenses))

    @classmethod
    def of(
        cls,
        width: int,
        labels: Labels,
        earlier: Arrays,
        random: np.random.Generator,
        dropout: Dropout | None = None,
    ) -> TrainableOutputLayers:
        """With the weights of an `earlier` network, if it is not empty. The rest are drawn."""
        role_width = len(earlier.get("role_hidden", ())) or _ROLE_WIDTH
        with torch.device("meta"), warnings.catch_warnings(action="ignore"):  # of empty layers
            module = cls(width, labels, role_width, dropout or Dropout())
        parameters = {}
        for name, value in module.state_dict().items():
            if value.ndim == 2:
                drawn = random.uniform(-1, 1, value.shape) * value.shape[1] ** -0.5
            else:
                drawn = np.full(value.shape, name == "final_norm.weight")
            parameters[name] = drawn.astype(np.float32)
        _take_over(earlier, labels, parameters)
        _assign(module, parameters)
        return module

    def arrays(self) -> Arrays:
        parameters = parameters_of(self)
        for name in ("head_query.weight", "head_query.bias"):
            parameters[name] = parameters[name] * np.float32(_QUERY_SCALE)
        unused = () if self.supersenses.out_features else ("role_hidden", "supersenses")
        kept = {name: value for name, value in parameters.items() if not name.startswith(unused)}
        return arrays_of(kept, _FINAL_EPSILON)

    def forward(self, states: Tensor, heads: Tensor, pps: Tensor) -> Logits:
        """A row of `pps` has a preposition, object and head, as indices into all b × n words."""
        states = self.dropout(self.final_norm(states))
        above = self.relation_head(states).take_along_dim(heads[..., None], 1)
        return Logits(
            self._arcs(states),
            self.relations((self.relation_dependent(states) + above).relu()),
            self.tags(states),
            self.fine_tags(states),
            self.features(states),
            self.prepositions(states)[..., 0],
            self.supersenses(self.role_hidden(states.flatten(0, 1)[pps].flatten(1)).relu()),
        )

    def _arcs(self, states: Tensor) -> Tensor:
        queries = self.head_query(self.head_source(states).relu()) * _QUERY_SCALE
        products = queries[..., :_ARC_WIDTH] @ self.head_key(states).relu().mT
        places, farthest = (
            torch.arange(states.shape[1], device=states.device),
            len(self.buckets) // 2,
        )
        offsets = (places - places[:, None]).clamp(-farthest, farthest)
        buckets = torch.tensor(self.buckets, device=states.device)[offsets + farthest]
        return products + queries.gather(2, _ARC_WIDTH + buckets.expand_as(products))


def parameters_of(module: nn.Module) -> Parameters:
    return {name: value.cpu().numpy() for name, value in module.state_dict().items()}


def _assign(module: nn.Module, parameters: Parameters) -> None:
    module.load_state_dict({k: torch.tensor(value) for k, value in parameters.items()}, assign=True)


def _take_over(earlier: Arrays, labels: Labels, parameters: Parameters) -> None:
    """Copy a network's output layers. A relation's new subtype starts as that relation."""
    layers = {name.partition(".")[0] for name in parameters}
    known = parameters_in({k: v for k, v in earlier.items() if k.partition(".")[0] in layers})
    for name, value in known.items():
        layer = name.partition(".")[0]
        if layer not in Labels._fields:
            parameters[name] = value / np.float32(_QUERY_SCALE if layer == "head_query" else 1)
            continue
        old = numbered(getattr(Labels.in_network(earlier), layer))
        for row, label in enumerate(getattr(labels, layer)):
            like = label if label in old or layer != "relations" else base_relation(label)
            if like in old:
                parameters[name][row] = value[old[like]]

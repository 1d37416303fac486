"""Makes an encoder smaller before it is trained: fewer feed-forward units, or fewer subwords."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

from pparc.analysers.transformer.encoder import FloatEncoder
from pparc.analysers.transformer.minibatches import sample_of
from pparc.analysers.transformer.subword_tables import required_subwords, with_subwords
from pparc.analysers.transformer.torch_modules import TrainableEncoder
from pparc.base import extension
from pparc.base.network_arrays import strings_in
from pparc.base.progress import progress

_LEAST_COUNT = 2  # A rarer subword counts only by its rank in the encoder's own vocabulary.


def with_fewer_subwords(
    encoder: FloatEncoder, size: int, text: Sequence[list[str]]
) -> FloatEncoder:
    """Keeps the subwords that the text uses most, and gives their vectors two bits a value.

    The text's characters are kept too, so that any word of its scripts can still be spelt.
    """
    words, tokenizer = Counter(chain.from_iterable(text)), encoder.tokenizer
    cut, _ = extension.models.SubwordTokenizer(tokenizer).cut(list(words))
    vocabulary = strings_in(tokenizer, "subwords.vocabulary")
    weights = np.repeat(list(words.values()), np.sum(cut >= 0, axis=1))
    counts = np.bincount(cut[cut >= 0], weights, len(vocabulary))
    counts[counts < _LEAST_COUNT] = 0
    characters = set(chain.from_iterable(words))
    counts[[i for i, subword in enumerate(vocabulary) if subword in characters]] = np.inf
    counts[required_subwords(tokenizer)] = np.inf
    kept = np.sort(np.argsort(-counts, kind="stable")[: max(size, np.isinf(counts).sum())])

    table = {"subword_vectors.weight": encoder.parameters["subword_vectors.weight"][kept]}
    return replace(
        encoder,
        parameters=encoder.parameters | table,
        tokenizer=with_subwords(tokenizer, kept),
        has_two_bit_subwords=True,
    )


@torch.no_grad()  # type: ignore[untyped-decorator]
def with_fewer_units(
    encoder: FloatEncoder, count: int, text: Sequence[list[str]], random: np.random.Generator
) -> FloatEncoder:
    """Keeps `count` units of each feed-forward layer, and refits its output matrix to the rest.

    The layers are cut from the lowest up, each by its activations on a sample of the text.
    """
    batches = sample_of(encoder, text, random)
    module, parameters = TrainableEncoder.of(encoder).eval(), dict(encoder.parameters)
    states = [module.embed(batch) for batch in batches]
    for number, layer in enumerate(progress(module.layers, desc="pruning", unit="layer")):
        states = [module.attend(number, *pair) for pair in zip(states, batches, strict=True)]
        cut = _cut_layer(functional.gelu(layer.expand(torch.cat(states))).numpy(), layer, count)
        for name, value in cut.items():
            parameters[f"layers.{number}.{name}"] = value
            layer.get_parameter(name).data = torch.from_numpy(value)
        states = list(map(layer.feed_forward, states))
    return replace(encoder, parameters=parameters)


def _cut_layer(
    activations: NDArray[np.float32], layer: torch.nn.Module, count: int
) -> dict[str, NDArray[np.float32]]:
    """The output matrix and bias are those that give the old outputs with least squared error."""
    old = {name: value.numpy() for name, value in layer.state_dict().items()}
    outputs, mean = old["contract.weight"].astype(np.float64), activations.mean(axis=0)
    centred = activations - mean
    covariance = (centred.T @ centred).astype(np.float64) / len(centred)
    covariance += 1e-6 * np.eye(len(mean)) * (covariance.trace() / len(mean) or 1)
    kept = _most_telling_units(covariance, outputs, min(count, len(mean)))
    refitted = np.linalg.solve(covariance[np.ix_(kept, kept)], covariance[kept] @ outputs.T).T
    new = {
        "expand.weight": old["expand.weight"][kept],
        "expand.bias": old["expand.bias"][kept],
        "contract.weight": refitted,
        "contract.bias": old["contract.bias"] + outputs @ mean - refitted @ mean[kept],
    }
    return {name: np.ascontiguousarray(value, np.float32) for name, value in new.items()}


def _most_telling_units(
    covariance: NDArray[np.float64], outputs: NDArray[np.float64], count: int
) -> list[int]:
    """A pivoted Cholesky decomposition. Each pivot explains most of the output that remains."""
    variances, with_outputs = covariance.diagonal().copy(), outputs @ covariance
    factors, kept = np.zeros((count, len(covariance))), list[int]()
    for step in range(count):
        explained = np.square(with_outputs).sum(axis=0) / variances.clip(min=1e-12)
        explained[kept] = -1
        kept.append(unit := int(explained.argmax()))
        column = covariance[unit] - factors[:step, unit] @ factors[:step]
        factors[step] = column / np.sqrt(max(variances[unit], 1e-12))
        variances -= np.square(factors[step])
        with_outputs -= np.outer(outputs @ factors[step], factors[step])
    return sorted(kept)

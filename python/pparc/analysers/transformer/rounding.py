"""Rounds the changes to an encoder's matrices to two bits, so that their outputs move least."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from pparc.analysers.transformer.encoder import FloatEncoder, Parameters
from pparc.analysers.transformer.minibatches import SubwordBatch
from pparc.analysers.transformer.torch_modules import TrainableEncoder
from pparc.base import quantisation
from pparc.base.progress import progress
from pparc.base.quantisation import Codes, Floats
from pparc.base.tensors import Arrays

_LEVELS = np.array([-1.5, -0.5, 0.5, 1.5], np.float32)
_COLUMNS_AT_ONCE = 64
_LEAST_DAMPING = 0.01


def round_of_changes(
    before: Parameters, trained: FloatEncoder, sample: Sequence[SubwordBatch]
) -> Arrays:
    """One round of `EncoderChanges`. Each bias makes up for the mean of its matrix's error."""
    changes = {
        name: value - before[name]
        for name, value in trained.parameters.items()
        if not np.array_equal(value, before[name])
    }
    rounded: Arrays = {"levels": _LEVELS}
    for name, inputs in _inputs_of_matrices(trained, sample):
        if (change := changes.pop(f"{name}.weight", None)) is None:
            continue
        _, scales = quantisation.quantise(change, len(_LEVELS))
        codes = _codes(change / scales[:, None], inputs)
        error = (change - _LEVELS[codes] * scales[:, None]) @ inputs.mean(0).numpy()
        changes[f"{name}.bias"] = changes.get(f"{name}.bias", 0) + error
        rounded[f"{name}.weight"] = quantisation.pack(codes, 2)
        rounded[f"{name}.weight.scales"] = scales
    return rounded | {name: change.astype(np.float16) for name, change in changes.items()}


def _inputs_of_matrices(
    encoder: FloatEncoder, sample: Sequence[SubwordBatch]
) -> Iterator[tuple[str, Tensor]]:
    """The name of each matrix in the layers, and all the rows that it multiplies."""
    module = TrainableEncoder.of(encoder).requires_grad_(False).eval()
    states = [module.embed(batch) for batch in sample]
    for number, layer in enumerate(progress(module.layers, desc="rounding", unit="layer")):
        inputs: dict[str, list[Tensor]] = {"qkv": [], "mix": [], "expand": [], "contract": []}
        for name, rows in inputs.items():
            layer.get_submodule(name).register_forward_pre_hook(lambda _, x, to=rows: to.extend(x))
        pairs = zip(states, sample, strict=True)
        states = [layer.feed_forward(module.attend(number, *pair)) for pair in pairs]
        for name, rows in inputs.items():
            yield f"layers.{number}.{name}", torch.cat(rows)
            rows.clear()


def _codes(matrix: Floats, inputs: Tensor) -> Codes:
    """Rounds a column at a time, and the later ones make up for it (Frantar et al., 2023)."""
    order = inputs.var(0).argsort(descending=True).numpy()
    shares = _shares_of_error(inputs[:, order])
    columns, codes = matrix.T[order], np.empty(matrix.T.shape, np.uint8)
    for first in range(0, len(columns), _COLUMNS_AT_ONCE):
        end = min(first + _COLUMNS_AT_ONCE, len(columns))
        errors = np.zeros_like(columns[first:end])
        for i in range(first, end):
            wanted = columns[i] - shares[first:end, i] @ errors
            codes[order[i]] = np.rint(wanted - _LEVELS[0]).clip(0, len(_LEVELS) - 1)
            errors[i - first] = wanted - _LEVELS[codes[order[i]]]
        columns[end:] -= shares[first:end, end:].T @ errors
    return codes.T


def _shares_of_error(inputs: Tensor) -> Floats:
    """For each column, how much of its error each later column takes over."""
    covariance = inputs.T.cov().double()
    damping = _LEAST_DAMPING + len(covariance) / len(inputs)  # A small sample is trusted less.
    covariance.diagonal().add_(damping * covariance.diagonal().median() + 1e-9)
    inverse = torch.linalg.cholesky(covariance).cholesky_inverse()
    factor = torch.linalg.cholesky(inverse, upper=True)
    return np.asarray(factor / factor.diagonal()[:, None], np.float32)

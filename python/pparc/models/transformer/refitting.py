"""Trains output layers over an encoder's fixed states, in NumPy."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from pparc.base.progress import progress
from pparc.corpus.batch import Indices, offsets_of
from pparc.corpus.roles import SUPERSENSES
from pparc.models.pipeline import calibration
from pparc.models.pipeline.segments import Floats
from pparc.models.transformer.output_layers import (
    ROLE_LAYERS,
    ROLE_WIDTH,
    OutputLayers,
    softmax_rows,
)
from pparc.models.transformer.pretrained import Parameters

_BATCH_PPS = 128
_WARM_UP_STEPS = 20


def with_role_layer(
    layers: OutputLayers,
    states: Floats,
    targets: Floats,
    random: np.random.Generator,
    *,
    steps: int,
    rate: float = 1e-3,
    dropout: float = 0.5,
) -> OutputLayers:
    """The layers, after their role layer has learnt from some PPs. If they have none, it is new.

    `states` are as `supersense_logits` takes them, and `targets` weigh each PP's supersenses.
    """
    inputs, parameters = states.reshape(len(states), -1), layers.parameters()
    if not layers.knows_roles:
        shapes = (ROLE_WIDTH, inputs.shape[1]), (len(SUPERSENSES), ROLE_WIDTH)
        for name, (rows, columns) in zip(ROLE_LAYERS, shapes, strict=True):
            weight = random.uniform(-1, 1, (rows, columns)) * columns**-0.5
            parameters[f"{name}.weight"] = weight.astype(np.float32)
            parameters[f"{name}.bias"] = np.zeros(rows, np.float32)
    mean = inputs.mean(axis=0)

    def gradients() -> Parameters:
        chosen = random.integers(len(inputs), size=_BATCH_PPS)
        kept = random.random((_BATCH_PPS, len(mean)), np.float32) >= dropout
        given, wanted = mean + (inputs[chosen] - mean) * kept / (1 - dropout), targets[chosen]
        hidden = _affine(parameters, "role_hidden", given).clip(min=0)
        found = softmax_rows(_affine(parameters, "supersenses", hidden))
        errors = found * wanted.sum(axis=1, keepdims=True) - wanted
        hidden_errors = errors @ parameters["supersenses.weight"] * (hidden > 0)
        upper = _gradients("supersenses", hidden, errors)
        return upper | _gradients("role_hidden", given, hidden_errors)

    _descend(parameters, gradients, steps, rate)
    return layers.of(layers.labels, parameters)


def with_calibrated_roles(layers: OutputLayers, states: Floats, labels: Indices) -> OutputLayers:
    """With the temperature under which these PPs' supersenses are likeliest."""
    logits = layers.supersense_logits(states).reshape(-1, 1)
    offsets = offsets_of(np.full(len(labels), len(SUPERSENSES)))
    return layers.scaled(supersenses=calibration._newton(logits, offsets, labels)[0])


def _affine(parameters: Parameters, name: str, inputs: Floats) -> Floats:
    return np.asarray(inputs @ parameters[f"{name}.weight"].T + parameters[f"{name}.bias"])


def _gradients(name: str, inputs: Floats, errors: Floats) -> Parameters:
    """Of an affine map, given those of its outputs."""
    return {f"{name}.weight": errors.T @ inputs, f"{name}.bias": errors.sum(axis=0)}


def _descend(
    parameters: Parameters, gradients: Callable[[], Parameters], steps: int, rate: float
) -> None:
    """Adam, in place, with a rate that rises briefly and then falls to zero."""
    moments: dict[str, Floats] = {}
    for step in progress(range(1, steps + 1), desc="refitting", unit="step"):
        size = rate * min(step / _WARM_UP_STEPS, 1 - step / (steps + 1))
        size *= (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
        for name, gradient in gradients().items():
            if name not in moments:
                moments[name] = np.zeros((2, *gradient.shape), np.float32)
            mean, square = moments[name]
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (np.square(gradient) - square)
            parameters[name] -= size * mean / (np.sqrt(square) + 1e-6)

"""Trains output layers over an encoder's fixed states, in NumPy."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pparc.analysers.transformer.output_layers import (
    ARC_WIDTH,
    MAX_DISTANCE,
    ROLE_LAYERS,
    ROLE_WIDTH,
    OutputLayers,
    softmax_rows,
)
from pparc.analysers.transformer.pretrained import Parameters
from pparc.base.progress import progress
from pparc.corpus.batch import Indices, offsets_of, ranges
from pparc.corpus.roles import SUPERSENSES
from pparc.models.calibration import fit_class_weight
from pparc.models.segments import Floats, best
from pparc.models.training.supervision import Supervision

_BATCH_PPS, _BATCH_SENTENCES = 128, 36
_CORRECTED_SHARE = 1 / 3  # of a batch; the rest holds the layers to their old answers
_ARC_RATE, _ROLE_RATE = 1.3e-3, 5e-4  # for corrections; much less leaves many of a hundred unlearnt
_WARM_UP_STEPS = 20


def with_corrected_arcs(
    layers: OutputLayers, states: Floats, data: Supervision, random: np.random.Generator, steps: int
) -> OutputLayers:
    """`data` is what `with_replay` gives, and `states` has a layer-normed row for each word."""
    parameters, starts = layers.parameters(), data.instances.starts
    biaffine = parameters["biaffine.weight"]
    chances = _chances(np.arange(len(starts) - 1) < (data.n_gold or 0))

    def gradients() -> Parameters:
        chosen = random.choice(len(chances), _BATCH_SENTENCES, p=chances)
        offsets = offsets_of(starts[chosen + 1] - starts[chosen])
        words = ranges(starts[chosen], offsets)
        given, places, weights = states[words], data.heads.places[words], data.heads.weights[words]
        hidden = _affine(parameters, "arc_dependent", given).clip(min=0)
        dependents = _affine(parameters, "biaffine", hidden) * ARC_WIDTH**-0.5
        heads = _affine(parameters, "arc_head", given).clip(min=0)
        dependent_errors, head_errors = np.empty_like(dependents), np.empty_like(heads)
        for own in map(slice, offsets[:-1], offsets[1:]):
            rows = np.arange(own.stop - own.start)[:, None]
            distances = (rows.T - rows).clip(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
            logits = dependents[own] @ heads[own].T + parameters["distances"][distances]
            errors = softmax_rows(logits) * weights[own].sum(axis=1, keepdims=True)
            np.subtract.at(errors, (rows, places[own]), weights[own])
            dependent_errors[own], head_errors[own] = (
                errors @ heads[own],
                errors.T @ dependents[own],
            )
        hidden_errors = dependent_errors @ biaffine * ARC_WIDTH**-0.5 * (hidden > 0)
        below = _gradients("arc_dependent", given, hidden_errors)
        return below | _gradients("arc_head", given, head_errors * (heads > 0))

    _descend(parameters, gradients, steps, _ARC_RATE)
    return layers.of(layers.labels, parameters)


def with_corrected_roles(
    layers: OutputLayers, states: Floats, data: Supervision, random: np.random.Generator, steps: int
) -> OutputLayers:
    """The same for the role layer."""
    found = data.instances
    heads = found.candidates[found.offsets[:-1] + best(data.targets, found.offsets)]
    places = data.supersenses.places[found.prepositions]
    weights = data.supersenses.weights[found.prepositions]
    targets = np.zeros((len(found), len(SUPERSENSES)), np.float32)
    np.add.at(targets, (np.arange(len(found))[:, None], places), weights)
    known = weights[:, 0] > 0
    inputs = states[np.column_stack([found.prepositions, found.objects, heads])[known]]
    if not layers.knows_roles:
        return with_role_layer(layers, inputs, targets[known], random, steps)
    chances = _chances(found.sentence_of[known] < (data.n_gold or 0))
    how: dict[str, Any] = {"rate": _ROLE_RATE, "dropout": 0, "chances": chances}
    return with_role_layer(layers, inputs, targets[known], random, steps, **how)


def with_role_layer(
    layers: OutputLayers,
    states: Floats,
    targets: Floats,
    random: np.random.Generator,
    steps: int,
    *,
    rate: float = 1e-3,
    dropout: float = 0.5,
    chances: NDArray[np.float64] | None = None,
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
        chosen = random.choice(len(inputs), _BATCH_PPS, p=chances)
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
    return layers.scaled(supersenses=fit_class_weight(layers.supersense_logits(states), labels))


def _chances(is_corrected: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Of drawing each example."""
    count = int(is_corrected.sum())
    rest = (1 - _CORRECTED_SHARE) / max(len(is_corrected) - count, 1)
    chances = np.where(is_corrected, _CORRECTED_SHARE / max(count, 1), rest)
    return np.asarray(chances / chances.sum())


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

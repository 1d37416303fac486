"""Turns scores into probabilities that mean what they say.

A ranker gives each candidate one logit or a few. Their weights are those that make held-out data
likeliest; for a single logit, that is temperature scaling.
"""

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.batch import Indices
from pparc.corpus.conventions import Convention, case_pps
from pparc.corpus.instances import Instances
from pparc.models.segments import Floats, accuracy, softmax, spread

_PRIOR = 1.0  # The prior pulls towards equal weights about as hard as a few instances would.
# Weights stay positive, so a higher score is better however poor the held-out data is.
_LEAST_WEIGHT = 1e-3


def equal_weights(columns: int) -> NDArray[np.float64]:
    return np.full(columns, 1 / columns)


def uncalibrated_accuracy(logits: Floats, instances: Instances) -> float:
    """The accuracy when the logits have equal weights. It serves to choose an epoch."""
    return accuracy(logits @ equal_weights(logits.shape[1]), instances.offsets, instances.labels)


def fit_weights(logits: Floats, instances: Instances) -> NDArray[np.float64]:
    """The weight of each column of `logits`, which has a row for each candidate."""
    return _newton(logits, instances.offsets, instances.labels)


def fit_class_weight(logits: Floats, labels: Indices) -> float:
    """The inverse temperature for logits that have a column for each class."""
    offsets = logits.shape[1] * np.arange(len(logits) + 1, dtype=np.int32)
    return float(_newton(logits.reshape(-1, 1), offsets, labels)[0])


def fit_binary_weight(logits: Floats, answers: NDArray[np.bool_]) -> float:
    """The inverse temperature for the logits of yes-or-no decisions."""
    no_and_yes = np.column_stack([np.zeros_like(logits), logits])
    return fit_class_weight(no_and_yes, answers.astype(np.int32))


def temperatures(
    logits: Floats, prepositions: Floats, dev: Instances, convention: Convention
) -> tuple[float, float]:
    """The inverse temperatures for a parsing network's logits of arcs and of prepositions.

    `logits` has a row for each of `dev`'s candidates, and `prepositions` a logit for each word.
    """
    is_preposition = np.zeros(len(prepositions), bool)
    for before, sentence in zip((dev.starts - 1).tolist(), dev.sentences, strict=False):
        is_preposition[[before + pp.preposition for pp in case_pps(sentence, convention)]] = True
    has_tree = np.repeat([s.heads is not None for s in dev.sentences], dev.batch.lengths)
    on_arcs = float(fit_weights(logits[:, :1], dev)[0])
    return on_arcs, fit_binary_weight(prepositions[has_tree], is_preposition[has_tree])


def _newton(logits: Floats, offsets: Indices, labels: Indices) -> NDArray[np.float64]:
    """Newton's method, halving any step that does not help."""
    known = labels >= 0
    gold = (offsets[:-1] + labels)[known]
    counted = spread(known, offsets)
    start = equal_weights(logits.shape[1])

    def cost(weights: NDArray[np.float64]) -> float:
        likelihoods = softmax(logits @ weights, offsets)[gold]
        return float(
            _PRIOR / 2 * np.sum((weights - start) ** 2) - np.log(likelihoods + 1e-300).sum()
        )

    weights = start
    for _ in range(30 if len(gold) else 0):
        probabilities = softmax(logits @ weights, offsets)[:, None]
        centred = logits - spread(np.add.reduceat(probabilities * logits, offsets[:-1]), offsets)
        gradient = _PRIOR * (weights - start) - centred[gold].sum(axis=0)
        hessian = (
            _PRIOR * np.eye(len(start)) + (probabilities * centred)[counted].T @ centred[counted]
        )
        step, before = np.linalg.solve(hessian, gradient), cost(weights)
        while (
            np.abs(step).max() > 1e-5 and cost(np.maximum(weights - step, _LEAST_WEIGHT)) >= before
        ):
            step /= 2
        if not np.abs(step).max() > 1e-5:
            break
        weights = np.maximum(weights - step, _LEAST_WEIGHT)
    return weights

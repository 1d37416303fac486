"""Correcting an analyser: it remembers each PP, and gains layers for roles if it needs them."""

from __future__ import annotations

from typing import TypeVar

import numpy as np

from pparc.analysers.analyser import Analyser
from pparc.base.network_arrays import layer_arrays, string_array
from pparc.base.tensors import Arrays
from pparc.corpus.batch import Indices
from pparc.corpus.instances import Instances
from pparc.corpus.roles import SUPERSENSE_NUMBERS, SUPERSENSES
from pparc.models.corrections import corrections_to, labelled_pps, merged_tables
from pparc.models.decisions import Request

A = TypeVar("A", bound=Analyser)

_RIDGE = 0.1  # times the mean squared length of the inputs
_SURE_LOGIT = 8


def with_corrections(analyser: A, corrected: Instances, threads: int) -> A:
    """An analyser that gives each of these PPs its head, and its supersense if it has one."""
    if not analyser.knows_roles:
        analyser = analyser.with_arrays(_role_layers(analyser, corrected, threads))
    request = Request(analyser.calibration, 1, trees=True, morphology=True, threads=threads)
    decisions = analyser.decide([sentence.blind() for sentence in corrected.sentences], request)
    return with_entries(analyser, corrections_to(decisions, corrected))


def with_entries(analyser: A, table: Indices) -> A:
    """An analyser that has these corrections beside those that it had."""
    earlier = analyser.network.get("corrections")
    return analyser.with_arrays({"corrections": merged_tables(earlier, table)})


def _role_layers(analyser: Analyser, corrected: Instances, threads: int) -> Arrays:
    """Layers for an analyser that has no roles, by ridge regression on its states. May be none."""
    labelled = [(number, pp, name) for number, pp, name in labelled_pps(corrected) if name]
    if not labelled:
        return {}
    states, starts = analyser.states(corrected.batch, threads), corrected.starts
    words = [
        starts[n] - 1 + np.array([pp.preposition, pp.object, pp.head]) for n, pp, _ in labelled
    ]
    inputs = states[np.array(words)].reshape(len(labelled), -1).astype(np.float64)
    targets = (
        _SURE_LOGIT * np.eye(len(SUPERSENSES))[[SUPERSENSE_NUMBERS[name] for *_, name in labelled]]
    )
    centred = inputs - inputs.mean(axis=0)
    ridge = _RIDGE * np.square(centred).sum(axis=1).mean() + 1e-6
    covariance = centred.T @ centred + ridge * np.eye(centred.shape[1])
    weights = np.linalg.solve(covariance, centred.T @ targets).T.astype(np.float32)
    bias = targets.mean(axis=0) - weights @ inputs.mean(axis=0)
    # The hidden layer gives the logits, and its rectifier raises the hopeless ones to zero.
    identity = np.eye(len(SUPERSENSES), dtype=np.float32)
    return {
        **layer_arrays("role_hidden", weights, bias),
        **layer_arrays("supersenses", identity, np.zeros_like(identity[0])),
        **string_array("supersense_names", SUPERSENSES),
    }

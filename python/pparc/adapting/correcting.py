"""Correcting a model, and measuring what that gains."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from pparc.base.progress import note
from pparc.corpus.instances import Instances
from pparc.corpus.roles import ROLE_OF, gold_supersenses
from pparc.models.corrections import are_single_pps
from pparc.models.model import Model

_HELD_OUT_EVERY = 5  # The trial run leaves out one sentence in this many.
_LEAST_HELD_OUT = 50  # Even with this many PPs, one standard error is about five points.


def correct(
    model: Model,
    corrections: Instances,
    dev: Instances | None = None,
    *,
    epochs: int | None = None,
) -> tuple[Model, dict[str, Any]]:
    """A copy of the model that has learnt all the corrections, and how well that went.

    Accuracies on held-out PPs are measured on `dev`. Without it, they come from a trial run that
    leaves out every fifth sentence. They are None if there are too few such PPs to go by.
    """

    def trained_on(instances: Instances) -> Model:
        return copy.copy(model).fine_tune(instances, epochs)

    corrected = measured = trained_on(corrections)
    if dev is None:
        is_held_out = (np.arange(len(corrections.sentences)) + 1) % _HELD_OUT_EVERY == 0
        dev, rest = (corrections.select_sentences(mask) for mask in (is_held_out, ~is_held_out))
        if len(dev) >= _LEAST_HELD_OUT and np.any(rest.labels >= 0):
            note("correcting again without a fifth of the sentences, to measure on those")
            measured = trained_on(rest)
        else:
            dev = dev[:0]
    is_measured = len(dev) >= _LEAST_HELD_OUT
    facts: dict[str, Any] = {
        "training_accuracy_before": model.score(corrections),
        "training_accuracy_after": corrected.score(corrections),
        "held_out": len(dev) if is_measured else 0,
        "accuracy_before": model.score(dev) if is_measured else None,
        "accuracy_after": measured.score(dev) if is_measured else None,
    }
    if are_single_pps(corrections):
        facts["not_learnt"] = list(_not_learnt(corrected, corrections))
    return corrected, facts


def _not_learnt(model: Model, corrections: Instances) -> Iterator[str]:
    """A line for each PP of which `attach` will still say something else."""
    answers = [{pp.object: pp for pp in own} for own in model.attach(corrections.sentences)]
    for number, pp in zip(corrections.sentence_of.tolist(), corrections, strict=True):
        answer = answers[number].get(pp.object)
        supersense = dict(gold_supersenses(pp.sentence)).get(pp.preposition)
        words, (path, line) = ["", *pp.sentence.words], pp.sentence.place()
        role = ROLE_OF.get(supersense or "")
        if answer is None or answer.object_probability < model.pp_threshold:
            fault = "is not taken for a PP"
        elif answer.head != pp.head:
            fault = f"attaches to {words[answer.head]!r}"
        elif role not in (None, answer.role):
            fault = f"has the role {answer.role}" if answer.role else "has no role"
        else:
            continue
        place = f" in the sentence at line {line}" if path else ""
        yield f"'{words[pp.preposition]} {words[pp.object]}'{place} {fault}"

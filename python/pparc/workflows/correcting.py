"""Training a model on corrections, and measuring what that gains."""

from __future__ import annotations

import copy
from collections.abc import Sequence

import numpy as np

from pparc.base.progress import note
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.models.model import Model

_HELD_OUT_EVERY = 5  # sentences


def correct(
    model: Model,
    corrections: Instances,
    dev: Instances | None = None,
    *,
    epochs: int | None = None,
    replay: Sequence[Sentence] = (),
) -> tuple[Model, dict[str, float | None]]:
    """A copy of the model that has learnt all the corrections, and accuracies before and after.

    Those on held-out PPs are measured on `dev`. Without it, they come from a trial run that leaves
    out every fifth sentence, and are None if that is too few.
    """

    def trained_on(instances: Instances) -> Model:
        return copy.copy(model).fine_tune(instances, epochs, replay=replay)

    corrected = measured = trained_on(corrections)
    if dev is None:
        is_held_out = (np.arange(len(corrections.sentences)) + 1) % _HELD_OUT_EVERY == 0
        dev, rest = (corrections.select_sentences(mask) for mask in (is_held_out, ~is_held_out))
        if len(dev) and np.any(rest.labels >= 0):
            note("training again without a fifth of the sentences, to measure on those")
            measured = trained_on(rest)
        else:
            dev = dev[:0]
    return corrected, {
        "training_accuracy_before": model.score(corrections),
        "training_accuracy_after": corrected.score(corrections),
        "held_out": len(dev),
        "accuracy_before": model.score(dev) if len(dev) else None,
        "accuracy_after": measured.score(dev) if len(dev) else None,
    }

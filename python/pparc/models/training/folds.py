"""Predictions on training data by models that have not seen it."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError
from pparc.base.progress import note, progress
from pparc.base.resources import thread_count
from pparc.corpus.batch import Batch
from pparc.corpus.extraction import extract
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence, batches
from pparc.models import calibration
from pparc.models.decisions import Decisions
from pparc.models.model import Model
from pparc.models.training.trainer import Trainer

T = TypeVar("T")

FOLDS = 2
_TEMPERATURE = 2.0  # chosen on EWT dev
_RUN = 50  # Neighbouring sentences share a topic, so this many in a row go to the same fold.

Part = tuple[NDArray[np.intp], T]  # some sentences' indices, and a result for them
_Remembered = tuple[list[Part[Model]], dict[bool, list[Part[Decisions]]]]


def across_folds(
    model: Model, instances: Instances, folds: int, predict: Callable[[Model, Instances], T]
) -> list[Part[T]]:
    """For each fold, what `predict` gives with a model refitted on the other folds.

    Folds run side by side on a thread each, so the result does not depend on the thread count.
    """
    n_sentences = len(instances.sentences)
    if folds < 2:
        raise InputError("out-of-fold predictions need at least two folds")
    run = int(np.clip(n_sentences // (4 * folds), 1, _RUN))
    fold_of = np.arange(n_sentences) // run % folds
    cancel = threading.Event()

    def one(fold: int) -> Part[T]:
        held_out = np.flatnonzero(fold_of == fold)
        train = instances.select_sentences(fold_of != fold)
        if not np.any(train.labels >= 0):
            raise InputError("there are too few PPs for out-of-fold predictions", "give more data")
        refitted = model.refit(train, Trainer(model.seed + 1 + fold, 1, cancel=cancel))
        return held_out, predict(refitted, instances.select_sentences(held_out))

    note(f"refitting the PP model on {folds} folds, to predict its own training data")
    with ThreadPoolExecutor(min(folds, thread_count(model.threads))) as pool:
        try:
            return list(pool.map(one, range(min(folds, n_sentences))))
        finally:
            cancel.set()


def out_of_fold(
    model: Model, sentences: list[Sentence], folds: int, *, parse: bool = False
) -> list[Part[Decisions]]:
    """The model's decisions on a treebank, as if it had never seen it.

    One that cannot be refitted, such as a bundled model, is used as it is. With `parse`, it reads
    bare words, and gives trees with features and lemmas too.

    The model remembers its answers on the last treebank, since several hooks and parsers may ask.
    """
    question = folds, Batch(sentences).digest()
    if question not in model.fold_cache:
        model.fold_cache = {question: (_deciders(model, sentences, folds), {})}
    deciders, answers = cast(_Remembered, model.fold_cache[question])
    if parse not in answers:
        shown = list(map(Sentence.bare if parse else Sentence.blind, sentences))
        wanted = {"heads": model.knows_heads, "trees": parse, "morphology": parse}
        answers[parse] = [
            (indices, decider.decide([shown[i] for i in indices], pins=None, **wanted))
            for indices, decider in progress(deciders, desc="predicting", unit="batch")
        ]
    return answers[parse]


def _deciders(model: Model, sentences: list[Sentence], folds: int) -> list[Part[Model]]:
    """Batches of the sentences, each with a model that is to predict it."""
    if model.needs_refit(sentences):
        instances = extract(sentences, candidates=model.candidate_rule)
        return across_folds(model, instances, folds, recalibrated)
    return [(indices, model) for indices in batch_indices(sentences)]


def batch_indices(sentences: list[Sentence]) -> list[NDArray[np.intp]]:
    """The indices of the sentences in each of their `batches`."""
    edges = accumulate(map(len, batches(sentences)), initial=0)
    return [np.arange(first, end) for first, end in pairwise(edges)]


def recalibrated(refitted: Model, held_out: Instances, temperature: float = _TEMPERATURE) -> Model:
    """A copy that is calibrated on the fold it has not seen, and then made less sure.

    No dev set stops a refit early, so under the full model's calibration it would be far too sure,
    and a parser would learn to distrust the hook's surest features. Even calibrated features are
    undertrained, since a parser memorises its training set. The `temperature` offsets that: each
    level of confidence is more often right in training, and earns more weight.
    """
    model, predictor = copy.copy(refitted), refitted.predictor
    if np.any(held_out.labels >= 0):
        weights = calibration.fit_weights(predictor.logits(held_out, 1), held_out)
        model.predictor = replace(predictor, calibration=weights / temperature)
    return model


def in_order(parts: Iterable[Part[Sequence[T]]]) -> list[T]:
    """Each sentence's result, back in the order of the sentences."""
    placed = {
        index: result
        for indices, results in parts
        for index, result in zip(indices.tolist(), results, strict=True)
    }
    return [placed[index] for index in range(len(placed))]

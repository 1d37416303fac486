"""The recipe of `fast`: a context ranker that learns from `accurate`, and then from gold data."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

import contrasts
import frames
import pparc
from common import vectors
from english_transformers import taught_shards
from pparc.analysers.network_arrays import LARGEST_WEIGHT, matrix_arrays, matrix_in
from pparc.analysers.recurrent.training import TABLES
from pparc.models.training.supervision import Supervision
from streusle import ewt_with_supersenses

SHARDS = 30
SENTENCES_PER_READING = 40  # of a frame; see frames.py


def fast(work: Path) -> pparc.ContextRanker:
    """It needs the vectors that build_vectors.py makes."""
    model = pparc.ContextRanker(
        vectors(work / "vectors" / "en.300.bin"),
        vocabulary=50_000,
        units=160,
        hidden=128,
        dropout=0.2,
        batch_size=32,
        taught_epochs=7,
        epochs=4,
        learning_rate=8e-4,
        threads=1,
    )
    marked = chain(contrasts.read("train"), frames.generate(SENTENCES_PER_READING))
    gold = [pparc.extract(ewt_with_supersenses("train")), contrasts.instances(marked)]
    return model.fit(
        pparc.Instances.concatenate(gold),
        ewt_with_supersenses("dev"),
        taught=Supervision.concatenate(list(map(pparc.read_taught, taught_shards(work, SHARDS)))),
        checkpoint=work / "fast.checkpoint",
        callback=print,
    )


def halfway(model: pparc.ContextRanker) -> pparc.ContextRanker:
    """The mean of the weights before and after the gold data (Wortsman et al., 2022).

    On EWT dev it attaches as well as the better of the two, and is better calibrated than either.
    """
    before, after = model.ranker.prior, model.ranker.network
    mean = dict(after)
    for name, array in before.items():
        if array.dtype == np.int8:
            rows = (matrix_in(before, name) + matrix_in(after, name)) / 2
            mean |= matrix_arrays(
                name, rows, 127 if name in ("lexicon", *TABLES) else LARGEST_WEIGHT
            )
        elif name.endswith(".bias"):
            mean[name] = (array + after[name]) / 2
    model.pipeline = replace(model.pipeline, ranker=replace(model.ranker, network=mean))
    return model.forget_prior()

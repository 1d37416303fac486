"""The recipe of `fast`: a context ranker that learns from `accurate`, and then from gold data."""

from itertools import chain
from pathlib import Path

import contrasts
import frames
import pparc
from common import vectors
from english_transformers import taught_shards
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

"""The recipe of `fast`: a context ranker that learns from `accurate`, and then from gold data."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import contrasts
import frames
import pparc
from common import vectors
from pparc.models.training.supervision import Supervision
from streusle import ewt_with_supersenses

SENTENCES_PER_READING = 40  # of a frame; see frames.py


def fast(work: Path, taught: Sequence[Path]) -> pparc.ContextRanker:
    """From the files of the teacher's decisions, and the vectors that build_vectors.py makes."""
    model = pparc.ContextRanker(
        vectors(work / "vectors" / "en.300.bin"),
        vocabulary=50_000,
        units=160,
        hidden=128,
        dropout=0.2,
        batch_size=32,
        taught_epochs=6,
        epochs=4,
        learning_rate=8e-4,
        threads=1,
    )
    marked = chain(contrasts.read("train"), frames.generate(SENTENCES_PER_READING))
    gold = [pparc.extract(ewt_with_supersenses("train")), contrasts.instances(marked, None)]
    model.fit(
        pparc.Instances.concatenate(gold),
        without_tags(pparc.extract(ewt_with_supersenses("dev"))),
        taught=Supervision.concatenate(list(map(pparc.read_taught, taught))),
        checkpoint=work / "fast.checkpoint",
        callback=print,
    )
    return model


def without_tags(instances: pparc.Instances) -> pparc.Instances:
    """As the model will meet them. Their trees still say which words are prepositions."""
    bare = [sentence.replace(tags=None, fine_tags=None) for sentence in instances.sentences]
    return replace(instances, sentences=bare)

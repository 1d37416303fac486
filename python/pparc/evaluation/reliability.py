"""Whether probabilities mean what they say."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pparc.evaluation.breakdown import percent

_BINS = 10


class Bin(NamedTuple):
    """Answers of about the same confidence: their mean confidence and accuracy, in percent."""

    confidence: float
    accuracy: float
    total: int


def reliability(confidences: ArrayLike, right: ArrayLike) -> list[Bin]:
    """The occupied ones of ten equally wide bins of confidence."""
    confidences, right = np.asarray(confidences, float), np.asarray(right, float)
    bins = np.clip((confidences * _BINS).astype(int), 0, _BINS - 1)
    members = [bins == occupied for occupied in np.unique(bins)]
    return [
        Bin(100 * float(confidences[m].mean()), 100 * float(right[m].mean()), int(m.sum()))
        for m in members
    ]


def calibration_error(bins: Sequence[Bin]) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, in points."""
    gaps = sum(abs(b.confidence - b.accuracy) * b.total for b in bins)
    return percent(gaps / 100, sum(b.total for b in bins))

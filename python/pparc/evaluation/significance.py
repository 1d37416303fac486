"""Confidence intervals, and a paired test for two systems on the same sentences."""

import math
from collections import Counter
from collections.abc import Iterable
from statistics import NormalDist

import numpy as np

_Z_95 = NormalDist().inv_cdf(0.975)
_EXACT_LIMIT = 10_000  # on the sum of absolute differences; past it the normal curve is as good


def confidence_interval(right: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval for an accuracy, in percent."""
    if total == 0:
        return 0.0, 100.0
    z = _Z_95
    centre = (right + z * z / 2) / (total + z * z)
    spread = z * math.sqrt(right * (total - right) / total + z * z / 4) / (total + z * z)
    return 100 * max(centre - spread, 0.0), 100 * min(centre + spread, 1.0)


class PairedTest:
    """Whether one system beats another, from how many more items it gets right in each sentence.

    The sentence is the unit, because errors within one are not independent. Only a histogram of
    the differences is kept.
    """

    def __init__(self, differences: Iterable[int] = ()) -> None:
        self._histogram = Counter(map(int, differences))

    def add(self, difference: int) -> None:
        self._histogram[difference] += 1

    @property
    def p_value(self) -> float:
        """The two-sided permutation test over all ways to swap the systems within sentences.

        With one item a sentence this is McNemar's exact test.
        """
        gain, squares = self._moment(1), self._moment(2)
        if gain == 0:
            return 1.0
        reach = sum(abs(value) * count for value, count in self._histogram.items())
        if reach > _EXACT_LIMIT:
            return math.erfc((abs(gain) - 1) / math.sqrt(2 * squares))
        probabilities = np.zeros(reach + 1)  # of each sum of the positive differences
        probabilities[0] = 1
        for size in map(abs, self._histogram.elements()):
            if size:
                probabilities[size:] += probabilities[:-size].copy()
                probabilities /= 2
        return min(1.0, 2 * float(probabilities[: (reach - abs(gain)) // 2 + 1].sum()))

    def interval(self, items: int) -> tuple[float, float]:
        """A 95% interval, in points, for the gain in accuracy over this many items."""
        sentences, gain = self._histogram.total(), self._moment(1)
        if items == 0 or sentences < 2:
            return -100.0, 100.0
        variance = (self._moment(2) - gain * gain / sentences) * sentences / (sentences - 1)
        spread = _Z_95 * math.sqrt(variance)
        return 100 * (gain - spread) / items, 100 * (gain + spread) / items

    def _moment(self, power: int) -> int:
        return sum(int(value**power) * count for value, count in self._histogram.items())

"""Counts of right answers, overall and by group."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pparc.corpus.conventions import PP
from pparc.evaluation.significance import confidence_interval

_BAND_ENDS = (1, 2, 4, 8, 16)
_BANDS = ("1", "2", "3-4", "5-8", "9-16", "17+")
_DISTANCES = (*(f"{b} before" for b in _BANDS), *(f"{b} after" for b in _BANDS), "root")


def percent(part: float, total: float) -> float:
    """A percentage, which is 0 of nothing."""
    return 100 * part / total if total else 0.0


class Counts(NamedTuple):
    right: int
    total: int

    @property
    def accuracy(self) -> float:
        return percent(self.right, self.total)

    @property
    def interval(self) -> tuple[float, float]:
        return confidence_interval(self.right, self.total)


Breakdown = dict[str, Counts]


def break_down(answers: Counter[tuple[str, bool]]) -> Breakdown:
    """Group counts of (group, is right): bands in their own order, other groups commonest first."""
    groups = {g: Counts(answers[g, True], answers[g, True] + answers[g, False]) for g, _ in answers}
    for order in (_DISTANCES, _BANDS):
        if groups.keys() <= set(order):
            return {group: groups[group] for group in order if group in groups}
    return dict(sorted(groups.items(), key=lambda item: (-item[1].total, item[0])))


def band(size: int) -> str:
    return _BANDS[bisect_left(_BAND_ENDS, size)]


def distance_band(pp: PP) -> str:
    """How many words from the PP its head stands, and on which side."""
    first, last = sorted((pp.preposition, pp.object))
    if pp.head == 0:
        return "root"
    return f"{band(first - pp.head)} before" if pp.head < first else f"{band(pp.head - last)} after"


def format_table(rows: Sequence[Sequence[str]]) -> str:
    """Aligned columns of text: the first to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
        for row in rows
    )


def format_p(p_value: float) -> str:
    return "p < 0.0001" if p_value < 0.0001 else f"p = {p_value:.2g}"

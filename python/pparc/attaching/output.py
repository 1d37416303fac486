"""Writing a stream of rows in each format."""

from __future__ import annotations

import heapq
import json
from collections.abc import Iterable, Iterator

from pparc.models.rows import Rows

_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)


def most_doubtful(batches: Iterable[Rows], count: int) -> Iterator[Rows]:
    """Of the rows that have a second reading, those whose head is least likely, in that order.

    The rows must have the column `attachment`.
    """
    kept = None
    for rows in batches:
        rows = rows if kept is None else Rows.joined([kept, rows], list(rows.columns))
        ambiguous = (
            (probability, number)
            for number, (_, _, _, probability, others, *_) in enumerate(rows.columns["attachment"])
            if others
        )
        kept = rows.select([number for _, number in heapq.nsmallest(count, ambiguous)])
    if kept is not None:
        yield kept

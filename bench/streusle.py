"""EWT with the supersenses that STREUSLE gives to the prepositions of its reviews."""

import csv
import functools
import os
from collections import defaultdict
from pathlib import Path

import pparc
from common import data


@functools.cache
def ewt_with_supersenses(split: str) -> list[pparc.Sentence]:
    """All of a split. A label is on the first word of its expression, as `Supersense=` in MISC.

    For training it is on the other words too, since UD takes "to" for the preposition of "next to".
    """
    labels: dict[str | None, dict[int, dict[str, str]]] = defaultdict(dict)
    with Path(os.environ["PPARC_DATA"], "roles", "streusle.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            last = row["last" if split == "train" and row["kind"] == "P" else "first"]
            for position in range(int(row["first"]), int(last) + 1):
                labels[row["sent_id"]][position] = {"Supersense": row["role"]}
    return [
        sentence.with_misc(labels[sentence.sent_id]) if sentence.sent_id in labels else sentence
        for sentence in data(f"ewt:{split}")
    ]

"""Writing a stream of rows in each format."""

from __future__ import annotations

import csv
import heapq
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from pparc.attaching.arrow import pyarrow, write_parquet
from pparc.attaching.columns import (
    JSON_COLUMNS,
    TABLE_COLUMNS,
    chosen_columns,
    json_rows,
    text_rows,
)
from pparc.attaching.phrases import PHRASE_COLUMNS, phrases_of, readable_lines
from pparc.base.files import StrPath, atomic_write
from pparc.base.terminal import printable
from pparc.evaluation.tsv import write_tsv
from pparc.models.rows import Columns, Rows

READABLE = "txt"
OUTPUT_FORMATS = ("parquet", "jsonl", "json", "tsv", "csv", READABLE)  # Each is an extension too.

# Parquet may give a kept column dates or decimals, which JSON lacks.
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=str)


@dataclass
class RowWriter:
    """Writes rows in one of `OUTPUT_FORMATS`.

    Attributes:
        columns: Those of the rows that the user wants, or None for all that the format has.
        keep: The fields of each row's document, which come first.
        kept_types: Arrow's type for each of those, as far as they are known.
        unnamed: The document that the readable format needs no heading for.
    """

    format: str
    columns: Sequence[str] | None = None
    keep: Sequence[str] = ()
    kept_types: Mapping[str, Any] = field(default_factory=dict)
    unnamed: str | None = None

    def __post_init__(self) -> None:
        if self.format == "parquet":
            pyarrow()  # If it is missing, say so before any work is done.
        known: Sequence[str] = TABLE_COLUMNS
        if self.format in ("json", "jsonl"):
            known = (
                JSON_COLUMNS
                if self.columns is None
                else [*dict.fromkeys(JSON_COLUMNS + TABLE_COLUMNS)]
            )
        self._own = chosen_columns(self.columns, known, self.keep)

    @property
    def needed(self) -> tuple[str, ...]:
        """The columns that the rows must have."""
        if self.format == READABLE:
            return PHRASE_COLUMNS
        return (*self._own, "kept") if self.keep else self._own

    def write(self, batches: Iterable[Rows], path: StrPath) -> None:
        names, parts = (*self.keep, *self._own), map(self._shown, batches)
        if self.format == "parquet":
            write_parquet(parts, names, self.kept_types, path)
        elif self.format in ("tsv", "csv"):
            dialect = csv.excel_tab if self.format == "tsv" else csv.excel
            write_tsv(names, chain.from_iterable(map(text_rows, parts)), path, dialect)
        elif self.format == READABLE:
            phrases = chain.from_iterable(map(phrases_of, batches))
            write_lines(readable_lines(phrases, unnamed=self.unnamed), path)
        else:
            lines = map(_ENCODER.encode, chain.from_iterable(map(json_rows, parts)))
            write_lines(lines if self.format == "jsonl" else as_one_list(lines), path)

    def _shown(self, rows: Rows) -> Columns:
        kept = {name: [own[i] for own in rows.columns["kept"]] for i, name in enumerate(self.keep)}
        return kept | {name: rows.columns[name] for name in self._own}


def write_lines(lines: Iterable[str], path: StrPath) -> None:
    with atomic_write(path) as stream:
        for line in lines:
            stream.write(printable(line) + "\n")


def as_one_list(lines: Iterable[str]) -> Iterator[str]:
    """The lines of a JSON list, from a line of JSON for each item."""
    before = "["
    for line in lines:
        yield before + line
        before = ","
    yield "[]" if before == "[" else "]"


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

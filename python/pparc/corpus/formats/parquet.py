"""The rows of a Parquet file, as records."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pparc.base.errors import InputError, require
from pparc.base.files import StrPath, display_name
from pparc.corpus.formats.records import Record, listed_names, spelt_as

_ROWS_AT_ONCE = 256
_BUFFER_BYTES = 1 << 20


def is_parquet(path: StrPath) -> bool:
    return os.fspath(path).lower().endswith((".parquet", ".pq"))


class ParquetFile:
    """`bytes_read` is the file's size times the share of its rows that have been read."""

    def __init__(self, path: StrPath) -> None:
        self.name, self.bytes_read = display_name(path), 0
        parquet = require("pyarrow.parquet", "tables")
        with self._reading():
            self._size = os.path.getsize(path)
            # An absolute path cannot be taken for the address of a remote store.
            self._file = parquet.ParquetFile(
                os.path.abspath(path), buffer_size=_BUFFER_BYTES, pre_buffer=False
            )

    def types(self, wanted: Sequence[str]) -> dict[str, Any]:
        """Arrow's type for each of these columns that the file has."""
        schema = self._file.schema_arrow
        return {name: schema.field(own).type for own, name in self._columns(wanted).items()}

    def records(
        self, required: Sequence[str], optional: Sequence[str], remedy: Callable[[str, str], str]
    ) -> Iterator[Record]:
        """As `read_records`. A record's line is the number of its row, from 1."""
        columns = self._columns([*required, *optional])
        for name in required:
            if name not in columns.values():
                advice = remedy(name, listed_names(self._file.schema_arrow.names))
                raise InputError(f"no columns are named {name!r}", advice, self.name)
        done, total = 0, self._file.metadata.num_rows
        with self._reading():
            for batch in self._file.iter_batches(
                _ROWS_AT_ONCE, None, [*columns], use_threads=False
            ):
                rows = batch.rename_columns(
                    [columns[own] for own in batch.schema.names]
                ).to_pylist()
                yield from (Record(line, fields) for line, fields in enumerate(rows, done + 1))
                done += len(rows)
                self.bytes_read = self._size * done // total

    def _columns(self, wanted: Sequence[str]) -> dict[str, str]:
        """From the file's spelling of each wanted column to the caller's."""
        names = tuple(self._file.schema_arrow.names)
        spellings = zip(names, spelt_as(names, tuple(wanted)), strict=True)
        return {own: name for own, name in spellings if name in wanted}

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (OSError, UnicodeError, require("pyarrow", "tables").ArrowException) as error:
            finding = f"cannot read it as Parquet: {error}"
            remedy = "it is cut short or damaged, or its name has the wrong ending"
            raise InputError(finding, remedy, self.name) from None

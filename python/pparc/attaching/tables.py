"""From a table of texts to a table of their PPs."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from pparc.attaching.arrow import pyarrow, record_batch, schema_of
from pparc.attaching.columns import TABLE_COLUMNS, chosen_columns
from pparc.attaching.rows import RowFinder
from pparc.attaching.texts import Group, read_in_groups, rows_of_group
from pparc.base.errors import InputError, require_list
from pparc.base.files import StrPath
from pparc.base.progress import progress
from pparc.loading.model_choice import ModelChoice
from pparc.models.model import Model
from pparc.models.rows import RowRequest

Table = TypeVar("Table")
_TEXTS_AT_ONCE = 1024


def attach_table(
    table: Table,
    model: Model | StrPath | None = None,
    *,
    text: str = "text",
    keep: Sequence[str] = (),
    columns: Sequence[str] | None = None,
    language: str | None = None,
    threads: int | None = None,
    threshold: float = 0.0,
    predicates: bool = False,
    format: str | None = None,
    skip_invalid: bool = False,
) -> Table:
    """A table of the same kind with a row for each PP. Its types never depend on the texts.

    Args:
        table: A pandas or polars `DataFrame`, or an Arrow `Table` or `RecordBatch`.
        text: The column that holds the texts. A missing value gives no rows, and a warning.
        keep: Other columns, which are copied to each of their text's rows, and come first.
        columns: Those of the rows that are wanted. By default, all that `attach --tsv` writes.
            `document` is the position of the text in `table`, from 0.
        model, language, threads, threshold, predicates, format: As for `attach`.
        skip_invalid: Give no rows, and a warning, for a text that `attach` would refuse.

    Example:
        >>> reviews = pandas.DataFrame({"id": [7], "text": ["We met in Paris."]})  # doctest: +SKIP
        >>> pparc.attach_table(reviews, keep=["id"], columns=["head", "phrase"])  # doctest: +SKIP
    """
    source = _source_of(table)
    require_list(keep, "names of columns")
    keep = list(dict.fromkeys(keep))
    for name in text, *keep:
        if (count := source.names.count(name)) != 1:
            known = ", ".join(map(str, source.names[:20]))
            raise InputError(
                f"{count or 'no'} columns are named {name!r}", f"the table has {known}"
            )
    names = chosen_columns(columns, TABLE_COLUMNS, keep)
    choice = ModelChoice(model, language, threads)
    wanted = RowRequest(tuple(name for name in names if name != "document"), threshold, predicates)
    groups = read_in_groups(choice.reader(format=format), source.texts(text), skip_invalid)
    rows, documents = _rows(RowFinder(choice, wanted), groups, len(source.table))
    if "document" in names:
        rows["document"] = pyarrow().array(documents)
    joined: Table = source.joined(keep, documents, pyarrow().table({n: rows[n] for n in names}))
    return joined


def _rows(
    finder: RowFinder, groups: Iterator[Group], n_texts: int
) -> tuple[dict[str, Any], NDArray[np.int64]]:
    """Arrow's column for each name that the finder wants, and the position of each row's text."""
    schema = schema_of(finder.wanted.columns, {})

    def convert(group: Group) -> tuple[Any, list[int]]:
        rows, counts = rows_of_group(finder, group)
        return record_batch(rows.columns, schema), counts

    batches, counts = [], []
    with progress(total=n_texts, desc="attaching", unit="text") as bar:
        for batch, own in finder.overlapped(convert, groups):
            batches.append(batch)
            counts += own
            bar.update(len(own))
    table = pyarrow().Table.from_batches(batches, schema)
    documents = np.arange(len(counts), dtype=np.int64).repeat(np.array(counts, np.intp))
    return dict(zip(schema.names, table.columns, strict=True)), documents


class _ArrowSource:
    """The user's table. Each library copies its own kept columns, so that their types stay."""

    def __init__(self, table: Any, names: Iterable[str]) -> None:
        self.table, self.names = table, list(names)

    def texts(self, name: str) -> Iterator[Any]:
        column = self.table[name]
        for start in range(0, len(column), _TEXTS_AT_ONCE):
            yield from column.slice(start, _TEXTS_AT_ONCE).to_pylist()

    def joined(self, keep: list[str], documents: NDArray[np.int64], rows: Any) -> Any:
        """The kept columns at the positions `documents`, and beside them an Arrow table's."""
        pa = pyarrow()
        columns = [*(self.table[name].take(documents) for name in keep), *rows.columns]
        if isinstance(self.table, pa.RecordBatch):
            columns = [
                own.combine_chunks() if isinstance(own, pa.ChunkedArray) else own for own in columns
            ]
        schema = pa.schema([*map(self.table.schema.field, keep), *rows.schema])
        return type(self.table).from_arrays(columns, schema=schema)


class _PandasSource(_ArrowSource):
    def texts(self, name: str) -> Iterator[Any]:
        for start in range(0, len(self.table), _TEXTS_AT_ONCE):
            yield from self.table[name].iloc[start : start + _TEXTS_AT_ONCE].tolist()

    def joined(self, keep: list[str], documents: NDArray[np.int64], rows: Any) -> Any:
        pa, pandas = pyarrow(), sys.modules["pandas"]
        # By default, the type of a column would change with whether it has a missing value.
        nullable = {pa.int64(): pandas.Int64Dtype(), pa.bool_(): pandas.BooleanDtype()}
        kept = self.table[keep].take(documents).reset_index(drop=True)
        return pandas.concat([kept, rows.to_pandas(types_mapper=nullable.get)], axis=1)


class _PolarsSource(_ArrowSource):
    def texts(self, name: str) -> Iterator[Any]:
        yield from self.table[name]

    def joined(self, keep: list[str], documents: NDArray[np.int64], rows: Any) -> Any:
        polars = sys.modules["polars"]
        kept = [self.table[name].gather(documents) for name in keep]
        return polars.DataFrame([*kept, *polars.from_arrow(rows).get_columns()])


def _source_of(table: Any) -> _ArrowSource:
    if isinstance(table, pyarrow().Table | pyarrow().RecordBatch):
        return _ArrowSource(table, table.schema.names)
    for library, source in ("pandas", _PandasSource), ("polars", _PolarsSource):
        if library in sys.modules and isinstance(table, sys.modules[library].DataFrame):
            return source(table, table.columns)
    remedy = "give a DataFrame of pandas or polars, or Arrow's Table; for a list, use attach_many"
    raise InputError(f"expected a table, but found {type(table).__name__}", remedy)

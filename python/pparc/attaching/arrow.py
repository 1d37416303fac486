"""The rows as Arrow's columns, and as a Parquet file."""

from __future__ import annotations

import functools
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pparc.attaching.columns import TABLE_COLUMNS
from pparc.base.errors import InputError, require
from pparc.base.files import StrPath, atomic_write
from pparc.models.rows import Columns

_ROWS_IN_GROUP = 30_000  # A Parquet file's row group is held in memory until it is full.
_COMPRESSION_LEVEL = 5


def pyarrow() -> Any:
    return require("pyarrow", "tables")


@functools.cache
def column_types() -> dict[str, Any]:
    """The type of each of `TABLE_COLUMNS`. It never depends on the rows."""
    pa = pyarrow()
    offsets = pa.struct([("start", pa.int64()), ("end", pa.int64())])
    alternative = [("head", pa.string()), ("probability", pa.float32()), ("head_offsets", offsets)]
    by_last_word = {
        **dict.fromkeys(["start", "end", "index", "position"], pa.int64()),
        **dict.fromkeys(["negated", "passive"], pa.bool_()),
        **dict.fromkeys(["words", "conjuncts"], pa.list_(pa.string())),
        "probability": pa.float64(),
        "offsets": pa.list_(offsets),
        "alternatives": pa.list_(pa.struct(alternative)),
    }
    return {name: by_last_word.get(name.split("_")[-1], pa.string()) for name in TABLE_COLUMNS}


def schema_of(names: Sequence[str], own_types: Mapping[str, Any]) -> Any:
    """A column with neither one of `own_types` nor one of `column_types` holds strings."""
    types = column_types() | dict(own_types)
    return pyarrow().schema([(name, types.get(name, pyarrow().string())) for name in names])


def record_batch(columns: Columns, schema: Any) -> Any:
    return pyarrow().RecordBatch.from_pydict(columns, schema)


def write_parquet(
    batches: Iterable[Columns], names: Sequence[str], kept_types: Mapping[str, Any], path: StrPath
) -> None:
    """`kept_types` has those that are known. Other kept values, and ids, are written as text."""
    pa, parquet = pyarrow(), require("pyarrow.parquet", "tables")
    schema = schema_of(names, kept_types)
    as_text = [n for n in names if n == "document" or n not in (*TABLE_COLUMNS, *kept_types)]
    with (
        atomic_write(path, "wb") as stream,
        parquet.ParquetWriter(stream, schema, **_encodings(schema)) as writer,
    ):
        group: list[Any] = []
        for columns in batches:
            texts = {name: list(map(_as_text, columns[name])) for name in as_text}
            try:
                group.append(record_batch(columns | texts, schema))
            except (pa.ArrowException, TypeError, OverflowError) as error:
                finding = (
                    f"a kept column does not have the type that it has in the first file ({error})"
                )
                raise InputError(finding, "give a folder as the output", path) from None
            if sum(map(len, group)) >= _ROWS_IN_GROUP:
                writer.write_table(pa.Table.from_batches(group))
                group.clear()
        if group:
            writer.write_table(pa.Table.from_batches(group))


def _as_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)


def _encodings(schema: Any) -> dict[str, Any]:
    """Dictionaries would hide from the compressor that one sentence has several rows."""
    offsets = [
        name for name in schema.names if name in TABLE_COLUMNS and name.endswith(("_start", "_end"))
    ]
    return {
        "use_dictionary": False,
        "column_encoding": {
            name: "DELTA_BINARY_PACKED" for name in offsets if schema.field(name).type == "int64"
        }
        or None,
        "compression": "zstd",
        "compression_level": _COMPRESSION_LEVEL,
    }

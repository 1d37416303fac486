"""Tab-separated tables that are safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence

from pparc.base.errors import InputError
from pparc.base.files import StrPath, atomic_write
from pparc.base.terminal import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_tsv(heading: Sequence[str], rows: Iterable[Sequence[object]], path: StrPath) -> None:
    """Write one row a line. Text that a spreadsheet would run as a formula gets a leading '."""
    with atomic_write(path) as stream:
        writer = csv.writer(stream, csv.excel_tab, lineterminator="\n")
        writer.writerow(map(_cell, heading))
        writer.writerows(map(_cell, row) for row in rows)


def read_tsv(text: str, name: str, required: Sequence[str]) -> list[dict[str, str]]:
    """The rows under the heading that has the `required` columns, however they are delimited."""
    for delimiter in "\t,;":
        try:
            table = list(csv.reader(io.StringIO(text), delimiter=delimiter))
        except csv.Error:
            continue
        rows = ([cell.strip() for cell in row] for row in table if "".join(row).strip())
        for cells in rows:
            if set(required) <= set(heading := [c.lower().replace(" ", "_") for c in cells]):
                return [dict(zip(heading, row, strict=False)) for row in rows]
    raise InputError(
        f"no heading has the columns {', '.join(required)}", "keep the first line", name
    )


def same_text(cell: str, text: str) -> bool:
    """Whether a cell holds this text, as it is or as `write_tsv` would have written it."""
    return _cell(cell) == _cell(text)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.4f}"
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, list):
        value = " ".join(map(str, value))
    text = printable(" ".join(str(value).split()))
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text

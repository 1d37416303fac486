"""Tab-separated tables that are safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence

from pparc.base.files import StrPath, atomic_write
from pparc.base.terminal import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_tsv(heading: Sequence[str], rows: Iterable[Sequence[object]], path: StrPath) -> None:
    """Write one row a line. Text that a spreadsheet would run as a formula gets a leading '."""
    with atomic_write(path) as stream:
        writer = csv.writer(stream, csv.excel_tab, lineterminator="\n")
        writer.writerow(map(_cell, heading))
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.4f}"
    if value is None or isinstance(value, int):
        return value
    text = printable(" ".join(str(value).split()))
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text

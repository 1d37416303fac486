"""Tab-separated tables that are safe to open in a spreadsheet."""

import csv
import unicodedata
from collections.abc import Iterable, Sequence

from pparc.base.files import StrPath, atomic_write
from pparc.base.terminal import printable

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def write_tsv(
    heading: Sequence[str],
    rows: Iterable[Sequence[object]],
    path: StrPath,
    dialect: type[csv.Dialect] = csv.excel_tab,
) -> None:
    """Write one row a line. Text that a spreadsheet would run as a formula gets a leading '."""
    with atomic_write(path) as stream:
        writer = csv.writer(stream, dialect, lineterminator="\n")
        writer.writerow(map(_cell, heading))
        writer.writerows(map(_cell, row) for row in rows)


def unguarded(cell: object) -> object:
    """A cell without padding, or the ' that kept a spreadsheet from running it."""
    if not isinstance(cell, str):
        return cell
    text = cell.strip()
    return text[1:] if text.startswith("'") and text.startswith(_FORMULA_STARTS, 1) else text


def same_text(cell: str, text: str) -> bool:
    """Whether a cell holds this text, as it is or as `write_tsv` would have written it."""
    return _cell(unicodedata.normalize("NFC", cell)) == _cell(unicodedata.normalize("NFC", text))


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.4f}"
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, list):
        value = " ".join(map(str, value))
    text = printable(" ".join(str(value).split()))
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text

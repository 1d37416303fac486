"""The rows of an audit, as a reviewer hands them back."""

from collections.abc import Iterable, Mapping
from typing import Any

from pparc.base.errors import InputError
from pparc.base.files import StrPath, TextFile
from pparc.corpus.formats.records import read_records
from pparc.evaluation.tsv import unguarded

Row = Mapping[str, Any]

COLUMNS = (
    *("sent_id", "line", "head", "proposed", "probability", "head_probability"),
    *("preposition", "object", "head_word", "proposed_word", "text"),
    *("position", "relation", "head_relation", "pattern", "other_lines"),
)
ACCEPTED, REJECTED = "accepted", "rejected"
REMEDY = "give rows from `pparc audit --json` or `--tsv`, or the file that its page saves"


def read_review(path: StrPath, encoding: str = "utf-8") -> list[Row]:
    """Read the rows. A `verdict` may be blank. If none has one, all are accepted."""
    file = TextFile(path, encoding, "the rows of an audit")
    records = read_records(file, ("head", "proposed"), (*COLUMNS, "verdict"), lambda *_: REMEDY)
    rows = []
    for line, fields, fault in records:
        if fault:
            raise fault
        rows.append(row := {name: unguarded(cell) for name, cell in fields.items()})
        if "verdict" in row:
            row["verdict"] = verdict = str(row["verdict"] or "").lower()
            if verdict not in (ACCEPTED, REJECTED, ""):
                remedy = f"write {ACCEPTED} or {REJECTED}, or leave it empty"
                raise InputError(f"the verdict is {verdict!r}", remedy, file.name, line)
    default = "" if any("verdict" in row for row in rows) else ACCEPTED
    return [{"verdict": default} | row for row in rows]


def unsettled(suspects: list[Row], review: Iterable[Row]) -> tuple[list[bool], list[Row]]:
    """Return whether each suspect is still open, and the rows that reviewers have rejected.

    A suspect is settled if a reviewer chose or upheld the head that it now has.
    """
    rejections, chosen = {}, set()
    for row in review:
        if row.get("verdict") == REJECTED:
            rejections[_arc(row, "head")] = row
        elif row.get("verdict") == ACCEPTED:
            chosen.add(_arc(row, "proposed"))
    arcs = [_arc(row, "head") for row in suspects]
    for arc, row in zip(arcs, suspects, strict=True):
        if arc in chosen:
            rejections[arc] = {**row, "verdict": REJECTED}
    return [arc not in rejections for arc in arcs], list(rejections.values())


def _arc(row: Row, head: str) -> tuple[str, ...]:
    """A key for a PP with one head.

    It stays the same if a spreadsheet saves the row, or if the treebank is edited elsewhere.
    """
    parts = row.get("sent_id") or row.get("text"), row.get("position"), row.get(head)
    return tuple(" ".join(str(part).split()).removesuffix(".0") for part in parts)

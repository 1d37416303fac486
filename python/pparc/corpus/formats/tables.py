"""Tables with a heading, as spreadsheets, databases and `cut` write them."""

from __future__ import annotations

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from pparc.base import limits
from pparc.base.errors import InputError
from pparc.base.files import TextFile, too_long

_HEADING_WITHIN = 20  # lines
# A writer that quotes cells doubles each quote inside one, so it never leaves a lone one there.
_LONE_QUOTE = re.compile(r'"(?<=[^\t"\n]")(?=[^\t"\r\n])')
_DOUBLED_QUOTE = re.compile(r'""(?:(?<=[^\t\n]"")|(?=[^\t\r\n]))')


class Heading(NamedTuple):
    line: int
    delimiter: str
    names: list[str]
    text: str


def column_key(name: str) -> str:
    """What the spellings of a name share: `Head word`, `head-word` and `head_word` are one."""
    return "_".join(name.lower().replace("-", " ").split())


def find_heading(file: TextFile, required: Sequence[str]) -> Heading | None:
    """The line that names these columns or, failing that, the first that is as wide as most."""
    csv.field_size_limit(2**31 - 1)  # `Table` has a limit of its own, and names the line.
    delimiters = ",\t;|" if ".csv" in file.name.lower() else "\t,;|"  # The first wins a tie.
    lines = file.start.split("\n", _HEADING_WITHIN)[:_HEADING_WITHIN]
    options = [
        Heading(number, delimiter, _names(line, delimiter), line)
        for number, line in enumerate(lines, 1)
        for delimiter in delimiters
        if line.strip(delimiters + " ") and not re.fullmatch(r"sep=.\s*", line)  # Excel's hint
    ]
    if named := [heading for heading in options if _has(heading, required)]:
        return max(named, key=lambda heading: len(heading.names))
    shapes = Counter((h.delimiter, len(h.names)) for h in options if any(h.names[1:]))
    return max(options, key=lambda h: shapes[h.delimiter, len(h.names)], default=None)


def has_columns(file: TextFile, required: Sequence[str]) -> bool:
    heading = find_heading(file, required)
    return heading is not None and _has(heading, required)


def _has(heading: Heading, required: Sequence[str]) -> bool:
    return set(map(column_key, required)) <= set(map(column_key, heading.names))


def _names(line: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip() for cell in cells]


class Table:
    """The rows under a heading: each one's first line, and its cells or what is wrong with it.

    Between commas, quotes are CSV's. Between tabs they may be either that or plain text, so the
    file's other quotes decide, and a line whose quotes do not pair up is taken as it stands.
    """

    def __init__(self, file: TextFile, heading: Heading, least_width: int) -> None:
        self._name, self._heading, self._least_width = file.name, heading, least_width
        self._lines = islice(file.raw_lines(), heading.line, None)
        self._put_back: deque[tuple[int, str]] = deque()
        self._read_ahead_to = 0
        self._is_padded = f"{heading.delimiter} " in heading.text
        self._may_be_unquoted = heading.delimiter == "\t" and not heading.text.startswith('"')
        self._votes_for_quoting = _votes(file.start)

    def __iter__(self) -> Iterator[tuple[int, list[str] | InputError]]:
        before: list[str] = self._heading.names
        while numbered := self._next_line():
            number, cells = numbered[0], self._cells(*numbered)
            if isinstance(cells, InputError):
                yield number, cells
            elif any(names := [cell.strip() for cell in cells]) and names != self._heading.names:
                yield number, self._misfit(number, names, before) or cells
                before = names

    def _misfit(self, number: int, cells: list[str], before: list[str]) -> InputError | None:
        """A row may lack its last cells, unless it seems to be the rest of the row before."""
        width = len(self._heading.names)
        is_continuation = len(before) < width and " " in cells[0] and " " not in before[0]
        is_short = len(cells) < self._least_width or (is_continuation and len(cells) < width)
        if not is_short and not any(cells[width:]):
            return None
        finding = f"expected {width} cells, found {len(cells)}"
        remedy = (
            f"put quotes around a cell that holds {'a line break' if is_short else 'the delimiter'}"
        )
        return InputError(finding, remedy, self._name, number)

    def _next_line(self) -> tuple[int, str] | None:
        return self._put_back.popleft() if self._put_back else next(self._lines, None)

    def _cells(self, number: int, line: str) -> list[str] | InputError:
        delimiter = self._heading.delimiter
        if self._may_be_unquoted and '"' in line:
            self._votes_for_quoting += _votes(line)
            if self._votes_for_quoting < 0:
                return line.rstrip("\r\n").split(delimiter)
        taken: list[tuple[int, str]] = []
        lines = chain([line], self._further_lines(number, taken))
        try:
            cells = next(
                csv.reader(
                    lines, delimiter=delimiter, skipinitialspace=self._is_padded, strict=True
                )
            )
        except csv.Error:
            self._put_back.extendleft(reversed(taken))
            self._read_ahead_to = max(self._read_ahead_to, number + len(taken))
            if self._may_be_unquoted:
                return line.rstrip("\r\n").split(delimiter)
            remedy = "put quotes around the cell, and double those inside it"
            return InputError("the quotes do not pair up", remedy, self._name, number)
        is_doubtful = taken and self._may_be_unquoted and not self._votes_for_quoting
        if is_doubtful and self._is_whole(line) and any(self._is_whole(t) for _, t in taken):
            finding = f"this line and those up to {taken[-1][0]} may be one quoted row or several"
            return InputError(finding, "save the table as CSV or JSON Lines", self._name, number)
        return cells

    def _further_lines(self, first: int, taken: list[tuple[int, str]]) -> Iterator[str]:
        """Those that an open quote asks for. No stretch is searched twice for a closing one."""
        size = 0
        while first >= self._read_ahead_to and (numbered := self._next_line()):
            taken.append(numbered)
            if (size := size + len(numbered[1])) > limits.MAX_DOCUMENT_CHARACTERS:
                if self._may_be_unquoted and self._is_whole(taken[0][1]):
                    return
                raise too_long("row", self._name, first)
            yield numbered[1]

    def _is_whole(self, line: str) -> bool:
        """Whether the line would be a row by itself, if quotes were plain text."""
        return 0 < line.count("\t") == len(self._heading.names) - 1 and line[0] != "\t"


def _votes(text: str) -> int:
    return len(_DOUBLED_QUOTE.findall(text)) - len(_LONE_QUOTE.findall(text))

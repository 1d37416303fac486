"""Tables with a heading, as spreadsheets, databases and `cut` write them."""

from __future__ import annotations

import importlib.util
import io
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

from pparc.base import limits
from pparc.base.errors import InputError
from pparc.base.files import TextFile, suffix_of, too_long

_HEADING_WITHIN = 20  # records
# A writer that quotes cells doubles each quote inside one, so it never leaves a lone one there.
_LONE_QUOTE = re.compile(r'"(?<=[^\t"\n]")(?=[^\t"\r\n])')
_DOUBLED_QUOTE = re.compile(r'""(?:(?<=[^\t\n]"")|(?=[^\t\r\n]))')


def _private_csv() -> Any:
    """A second instance of the module behind `csv`, whose limit on a cell is otherwise global."""
    spec: Any = importlib.util.find_spec("_csv")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)  # `Table` has a limit of its own, and names the line.
    return module


csv = _private_csv()


class Heading(NamedTuple):
    """A record that may name the columns. `text` is its lines as they are written."""

    line: int
    last_line: int
    delimiter: str
    names: list[str]
    text: str

    @property
    def is_padded(self) -> bool:
        """Whether a space follows every delimiter, as it does in a title or a sentence."""
        return 0 < self.text.count(self.delimiter) == self.text.count(f"{self.delimiter} ")

    def count_named(self, columns: Sequence[str]) -> int:
        return len(set(map(column_key, columns)) & set(map(column_key, self.names)))


def column_key(name: str) -> str:
    """What the spellings of a name share: `Head word`, `head-word` and `head_word` are one."""
    return "_".join(name.lower().replace("-", " ").split())


def find_heading(
    file: TextFile, required: Sequence[str], optional: Sequence[str] = ()
) -> Heading | None:
    """The first record that names these columns, below any title; or else the table's first row."""
    delimiters = ",\t;|" if suffix_of(file.name) == ".csv" else "\t,;|"  # The first wins a tie.
    readings = [list(_first_records(file.start, delimiter)) for delimiter in delimiters]
    records = sorted(chain.from_iterable(readings), key=_place)
    if not records:
        return None
    # The table begins at the first record of several cells that is as wide as the next.
    rows = (
        record
        for reading in readings
        for record, following in pairwise(reading)
        if sum(map(bool, record.names)) > 1 and not record.is_padded
        if len(record.names) == len(following.names)
    )
    top = min(rows, key=_place, default=None)

    def is_sure(record: Heading) -> bool:
        """A title or a row of data may hold the name of one column, but hardly of two."""
        is_in_table = not top or record.line <= top.line or record.delimiter == top.delimiter
        return is_in_table and record.count_named([*required, *optional]) > 1

    named = [record for record in records if record.count_named(required) == len(required)]
    named = [record for record in named if not top or record.line <= top.line or is_sure(record)]
    likely = [record for record in named if is_sure(record) or not record.is_padded]
    if not likely:  # A padded record is the heading only if it comes first, and fits the rows.
        fits = named and (not top or len(top.names) == len(named[0].names))
        return named[0] if fits and named[0].line == records[0].line else top or records[0]
    return likely[0] if len(likely[0].names) > 1 else next(filter(is_sure, likely), likely[0])


def has_columns(file: TextFile, required: Sequence[str]) -> bool:
    heading = find_heading(file, required)
    return heading is not None and heading.count_named(required) == len(required)


def _first_records(text: str, delimiter: str) -> Iterator[Heading]:
    """Those that are not blank, nor Excel's hint of the delimiter."""
    lines, first = list(islice(io.StringIO(text), 10 * _HEADING_WITHIN)), 0
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    with suppress(csv.Error):
        for cells in islice(reader, _HEADING_WITHIN):
            written = "".join(lines[first : reader.line_num]).rstrip("\n")
            if written.strip(",\t;| ") and not re.fullmatch(r"sep=.\s*", written):
                names = [cell.strip() for cell in cells]
                yield Heading(first + 1, reader.line_num, delimiter, names, written)
            first = reader.line_num


def _place(record: Heading) -> tuple[int, int]:
    """Of two readings of one line, the one with more cells comes first."""
    return record.line, -len(record.names)


class Table:
    """The rows under a heading: each one's first line, and its cells or what is wrong with it.

    Between commas, quotes are CSV's. Between tabs they may be either that or plain text, so the
    file's other quotes decide, and a line whose quotes do not pair up is taken as it stands.
    """

    def __init__(self, file: TextFile, heading: Heading, least_width: int) -> None:
        self._name, self._heading, self._least_width = file.name, heading, least_width
        self._lines = islice(file.raw_lines(), heading.last_line, None)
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
        if len(line) > limits.MAX_DOCUMENT_CHARACTERS:
            return self._pass_long_row(number, [line])
        if self._may_be_unquoted and '"' in line:
            self._votes_for_quoting += _votes(line)
            if self._votes_for_quoting < 0:
                return line.rstrip("\r\n").split(delimiter)
        taken: list[tuple[int, str]] = []
        lines = chain([line], self._further_lines(number, taken))
        try:
            cells: list[str] = next(
                csv.reader(
                    lines, delimiter=delimiter, skipinitialspace=self._is_padded, strict=True
                )
            )
        except OverflowError:
            return self._pass_long_row(number, [line, *(text for _, text in taken)])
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
                raise OverflowError
            yield numbered[1]

    def _pass_long_row(self, number: int, lines: list[str]) -> InputError:
        """Read on to the end of the row that these lines begin. It is fatal if there is none."""
        error, last = too_long("row", self._name, number), lines[-1]
        is_quoted = not self._may_be_unquoted or self._votes_for_quoting >= 0
        quotes = sum(line.count('"') for line in lines)
        while (is_open := is_quoted and quotes % 2) or last[-1] not in "\r\n":
            if not (numbered := self._next_line()):
                if is_open:
                    raise error
                break
            last = numbered[1]
            quotes += last.count('"')
        return error

    def _is_whole(self, line: str) -> bool:
        """Whether the line would be a row by itself, if quotes were plain text."""
        return 0 < line.count("\t") == len(self._heading.names) - 1 and line[0] != "\t"


def _votes(text: str) -> int:
    return len(_DOUBLED_QUOTE.findall(text)) - len(_LONE_QUOTE.findall(text))

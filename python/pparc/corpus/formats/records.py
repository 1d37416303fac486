"""Records with named fields, from JSON objects or from a table. Every command reads these."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from pparc.base import limits
from pparc.base.errors import InputError
from pparc.base.files import StrPath, TextFile, suffix_of, too_long, undecodable
from pparc.corpus.formats.tables import Table, column_key, find_heading

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_JSON_START = re.compile(r"[\s,]*\{|\s*(?:\[\s*(?:[{\]]|\Z)|\]\s*\Z)")
# A list, what is left of one after lines were cut, or objects that span lines.
_NOT_JSON_LINES = re.compile(
    r"\s*+(?:\[\s*(?:\{|\Z)|,|\{\s*\n|\{[^\n]*[,{\[] *\n(?!\{.*\}\s*\n\{))"
)
_BETWEEN_OBJECTS = re.compile(r"[\s\[\],\ufeff\x1a]*")
_LIST_OF_VALUES = re.compile(r'\s*\[\s*(?:(?P<strings>")|(?P<lists>\[)|(?P<numbers>[-\d]))')
_SURROGATE = re.compile("[\ud800-\udfff]")
_LEGIBLE_FIELD = re.compile(r'"(\w{1,40})"\s*:\s*"?([^",}]{1,200})')


class Record(NamedTuple):
    """A record and its first line. With a `fault`, it has only those fields that were legible."""

    line: int
    fields: dict[str, Any]
    fault: InputError | None = None


def is_named_as_records(path: StrPath) -> bool:
    return suffix_of(path) in (*_JSON_SUFFIXES, ".csv", ".tsv")


def read_records(
    file: TextFile,
    required: Sequence[str],
    optional: Sequence[str],
    remedy: Callable[[str, str], str],
) -> Iterator[Record]:
    """Stream a file's records, with the fields spelt as they are asked for, whatever their case.

    `remedy` is given the name of a missing field and a list of those that there are.
    """
    wanted = (*required, *optional)
    is_json = _JSON_START.match(file.start) or suffix_of(file.name) in _JSON_SUFFIXES
    records = json_records(file) if is_json else _table_records(file, required, wanted, remedy)
    for line, given, fault in records:
        fields = dict(zip(spelt_as(tuple(given), wanted), given.values(), strict=True))
        if is_json and not fault and (layout := _other_layout(fields, required)):
            fault = _wrong_layout(layout, file.name, line)
        if not fault and (missing := [name for name in required if name not in fields]):
            advice = remedy(missing[0], listed_names(given))
            fault = InputError(f"there is no field {missing[0]!r}", advice, file.name, line)
        for name in wanted:
            if is_damaged(fields.get(name)):
                fault = fault or undecodable(file.encoding, file.name, line)
                del fields[name]
        yield Record(line, fields, fault)


def json_records(file: TextFile) -> Iterator[Record]:
    """The objects of a list or of JSON Lines. In the latter, a broken line spoils no other."""
    if found := _LIST_OF_VALUES.match(file.start):
        raise _wrong_layout(f"a list of {found.lastgroup}", file.name, 1)
    if _NOT_JSON_LINES.match(file.start):
        return _laid_out_objects(file)
    # Only a line that is too long has more parts than one.
    lines = (next(parts) for _, parts in groupby(file.raw_lines(), itemgetter(0)))
    return (_object(line, file.name, n) for n, line in lines if line.strip() not in ("", "]", "[]"))


def is_damaged(value: object) -> bool:
    """Whether this is text with bytes that could not be decoded, or half a surrogate pair."""
    return isinstance(value, str) and not value.isascii() and bool(_SURROGATE.search(value))


def _table_records(
    file: TextFile, required: Sequence[str], wanted: tuple[str, ...], remedy: Callable[..., str]
) -> Iterator[Record]:
    if (heading := find_heading(file, required, wanted)) is None:
        return
    names = spelt_as(tuple(heading.names), wanted)
    for name in wanted:
        if (count := names.count(name)) > 1 or (not count and name in required):
            if is_damaged(heading.text):
                raise undecodable(file.encoding, file.name, heading.line)
            advice = "keep one of them" if count else remedy(name, listed_names(heading.names))
            finding = f"{count or 'no'} columns are named {name!r}"
            raise InputError(finding, advice, file.name, heading.line)
    for line, cells in Table(file, heading, least_width=max(map(names.index, required)) + 1):
        if isinstance(cells, InputError):
            yield Record(line, {}, cells)
        else:
            yield Record(line, dict(zip(names, cells, strict=False)))


def _number(text: str) -> float:
    """pandas writes 1.0 for 1 in a column that also holds null."""
    return int(value) if (value := float(text)).is_integer() else value


_DECODER = json.JSONDecoder(parse_float=_number, strict=False)


def _object(text: str, name: str, line: int) -> Record:
    fault = too_long("line", name, line) if len(text) > limits.MAX_DOCUMENT_CHARACTERS else None
    if not fault:
        try:
            return _record(_DECODER.decode(text), name, line)
        except (ValueError, RecursionError) as error:
            fault = InputError(_finding(error), "put one whole object on each line", name, line)
    return Record(line, dict(reversed(_LEGIBLE_FIELD.findall(text[:4096]))), fault)


def _laid_out_objects(file: TextFile) -> Iterator[Record]:
    chunks, text, place, line = file.chunks(strict=False), "", 0, 1
    while True:
        start = _BETWEEN_OBJECTS.match(text, place).end()  # type: ignore[union-attr]
        line += text.count("\n", place, start)
        try:
            value, place = _DECODER.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            # It may only be unfinished. Doubling what is held keeps the retries linear.
            text, place = text[start:], 0
            is_in_string = getattr(error, "msg", "").startswith("Unterminated")
            is_hopeless = len(text) > limits.MAX_DOCUMENT_CHARACTERS and not is_in_string
            if not is_hopeless and (more := _at_least(len(text) + 1, chunks)):
                text += more
                continue
            if not text:
                return
            line += text.count("\n", 0, getattr(error, "pos", start) - start)
            raise InputError(_finding(error), "correct it", file.name, line) from None
        record, is_long = (
            _record(value, file.name, line),
            place - start > limits.MAX_DOCUMENT_CHARACTERS,
        )
        yield record._replace(fault=too_long("record", file.name, line)) if is_long else record
        line += text.count("\n", start, place)


def _at_least(size: int, chunks: Iterator[str]) -> str:
    parts = []
    while size > 0 and (chunk := next(chunks, None)) is not None:
        parts.append(chunk)
        size -= len(chunk)
    return "".join(parts)


def _record(value: object, name: str, line: int) -> Record:
    if isinstance(value, dict):
        return Record(line, value)
    return Record(line, {}, InputError("expected a JSON object", "correct it", name, line))


def _other_layout(record: dict[str, Any], required: Sequence[str]) -> str | None:
    """What an object seems to be, if it is a whole table and not one record."""
    if all(isinstance(record.get(name), str) for name in required):
        return None
    for key, value in () if required[0] in record else record.items():
        first = value[0] if isinstance(value, list) and value else None
        if isinstance(first, dict) and required[0] in map(column_key, first):
            return f"an object that holds its records under {key[:30]!r}"
    if record and all(isinstance(value, list | dict) for value in record.values()):
        return "an object of columns, or of rows by their keys"
    return None


def _wrong_layout(layout: str, name: str, line: int) -> InputError:
    remedy = (
        'give a list of objects, or one object on each line, as orient="records" does in pandas'
    )
    return InputError(
        f"expected a JSON object for each record, but found {layout}", remedy, name, line
    )


def _finding(error: Exception) -> str:
    return f"not valid JSON ({getattr(error, 'msg', 'it cannot be decoded')})"


@lru_cache(16)
def spelt_as(names: tuple[str, ...], wanted: tuple[str, ...]) -> list[str]:
    """An exact match wins, so that `Text` and `text` can be told apart."""
    spellings = {column_key(name): name for name in wanted if name not in names}
    return [name if name in wanted else spellings.get(column_key(name), name) for name in names]


def listed_names(names: Iterable[str]) -> str:
    return ", ".join(name[:30] for name in [*filter(None, names)][:10])

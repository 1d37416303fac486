"""Files with many documents: a line of JSON, or a row of a table, for each."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePath
from typing import Any, NamedTuple

from pparc.base.errors import InputError
from pparc.base.files import COMPRESSED_SUFFIXES, StrPath, display_name, is_wide, open_binary
from pparc.base.kinds import binary_kind, wrong_kind
from pparc.base.limits import MAX_DOCUMENT_CHARACTERS

_SUFFIXES = {".jsonl", ".ndjson", ".json", ".csv", ".tsv"}
_DELIMITERS = ",\t;"
_TRIAL = 100  # a file that begins with so many bad records is wrong as a whole
_ID_IN_BROKEN_JSON = r'"{}"\s*:\s*"?([^",}}]{{1,200}})'

_Record = dict[str, Any]


class Document(NamedTuple):
    """A text with its id and the line at which it begins, or the reason that it has no text."""

    id: str | int
    line: int
    text: str | InputError


def is_named_as_records(path: StrPath) -> bool:
    suffixes = [s for s in PurePath(str(path).lower()).suffixes if s not in COMPRESSED_SUFFIXES]
    return bool(suffixes) and suffixes[-1] in _SUFFIXES


def iter_documents(
    path: StrPath, text_field: str | None, id_field: str | None, encoding: str = "utf-8"
) -> Iterator[Document]:
    """Stream a JSON Lines, CSV or TSV file. The fields are `text` and `id` unless they are named.

    A document with no id is called `path:line`.
    """
    name, text_field = display_name(path), text_field or "text"
    lines = _lines(path, encoding)
    blank = 0
    for first in lines:
        if first.strip():
            break
        blank += 1
    else:
        return
    if re.match(r"\s*\[\s*(?:\{|$)|\s*\{\s*$", first):
        remedy = "write one object a line, as `jq -c '.[]'` does"
        raise InputError("this is JSON, but not JSON Lines", remedy, name, blank + 1)
    is_json = first.lstrip().startswith("{") or ".jsonl" in name.lower()
    read = _objects if is_json else _rows
    records = read(chain([first], lines), blank + 1, name, text_field, id_field)
    documents = (_document(*record, name, text_field, id_field) for record in records)
    opening = []
    for document in documents:
        opening.append(document)
        if isinstance(document.text, str) or len(opening) == _TRIAL:
            break
    if isinstance(opening and opening[-1].text, InputError):
        raise opening[0].text  # type: ignore[misc]
    yield from chain(opening, documents)


def _lines(path: StrPath, encoding: str) -> Iterator[str]:
    """Lines with their own ends. Bytes that cannot be decoded spoil only their document."""
    name = display_name(path)
    with open_binary(path) as stream:
        if not is_wide(encoding, name) and (kind := binary_kind(stream.peek().partition(b"\n")[0])):
            raise wrong_kind(name, kind, "JSON Lines or CSV")
        text = io.TextIOWrapper(stream, encoding, "surrogateescape", newline="")
        try:
            for number, line in enumerate(iter(lambda: text.readline(MAX_DOCUMENT_CHARACTERS), "")):
                if len(line) == MAX_DOCUMENT_CHARACTERS:
                    finding = f"the line is longer than {MAX_DOCUMENT_CHARACTERS:,} characters"
                    raise InputError(finding, "give so long a text as a file", name, number + 1)
                yield line.removeprefix("\ufeff")
        except UnicodeError:
            remedy = "name the file's encoding with --encoding"
            raise InputError(f"the text is not valid {encoding}", remedy, name) from None


def _objects(
    lines: Iterator[str], first: int, name: str, text_field: str, id_field: str | None
) -> Iterator[tuple[int, _Record, str | None]]:
    """Each record's line, its fields, and what is wrong with it."""
    for number, line in enumerate(lines, first):
        if not line.strip(" \t\r\n\x1a"):
            continue
        try:
            record = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            key = id_field or "id"
            named = re.search(_ID_IN_BROKEN_JSON.format(re.escape(key)), line)
            yield number, {key: named[1]} if named else {}, "the line is not valid JSON"
        else:
            is_object = isinstance(record, dict)
            yield (number, record, None) if is_object else (number, {}, "the line is no object")


def _rows(
    lines: Iterator[str], first: int, name: str, text_field: str, id_field: str | None
) -> Iterator[tuple[int, _Record, str | None]]:
    heading = next(lines)
    if re.match(r"sep=.\s*$", heading):  # Excel's hint
        heading, first = next(lines, ""), first + 1
    csv.field_size_limit(MAX_DOCUMENT_CHARACTERS)
    headings = {d: next(csv.reader([heading], delimiter=d), []) for d in _DELIMITERS}
    delimiter = max(headings, key=lambda d: (len(headings[d]), d == "\t" and ".tsv" in name))
    wanted = {field.lower(): field for field in (text_field, id_field or "id")}
    columns = [column.strip() for column in headings[delimiter]]
    columns = [c if wanted.get(c.lower()) in columns else wanted.get(c.lower(), c) for c in columns]
    for field, flag in (text_field, "--text-field"), (id_field, "--id-field"):
        if field and columns.count(field) != 1:
            finding = f"{columns.count(field) or 'no'} columns are named {field!r}"
            listed = ", ".join(column[:30] for column in columns[:10])
            remedy = f"give {flag} one of {listed}; or pass --raw if this is plain text"
            raise InputError(finding, remedy, name, first)
    rows = csv.reader(lines, delimiter=delimiter, strict=True)
    while True:
        number = first + rows.line_num + 1
        try:
            row = next(rows)
        except StopIteration:
            return
        except csv.Error:
            yield number, {}, f"the quotes do not pair up by line {first + rows.line_num}"
            continue
        if any(map(str.strip, row)):
            is_too_long = any(row[len(columns) :])
            fault = f"the row has {len(row)} cells and not {len(columns)}" if is_too_long else None
            yield number, dict(zip(columns, row, strict=False)), fault


def _document(
    line: int, record: _Record, fault: str | None, name: str, text_field: str, id_field: str | None
) -> Document:
    identity, text = record.get(id_field or "id"), record.get(text_field)
    remedy = "correct the record"
    if fault is None:
        if text_field not in record or (id_field and id_field not in record):
            field, flag = (id_field, "id") if text_field in record else (text_field, "text")
            fault = f"there is no field {field!r}"
            remedy = f"give --{flag}-field one of {', '.join(list(record)[:10])}"
        elif not isinstance(text, str):
            fault = f"{text_field!r} is {json.dumps(text)[:30]}, which is not text"
        elif not text.isascii() and re.search("[\ud800-\udfff]", text):
            fault, remedy = "the text cannot be decoded", "name its encoding with --encoding"
    if identity in (None, ""):
        identity = f"{name}:{line}"
    elif type(identity) not in (str, int):
        identity = json.dumps(identity)
    return Document(identity, line, InputError(fault, remedy, name, line) if fault else str(text))

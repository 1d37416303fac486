"""Where the documents of a corpus are: the files under a folder, or the records of a file."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from pparc.base.errors import InputError, warn_skipped
from pparc.base.files import StrPath, TextFile, is_file_of
from pparc.base.progress import note
from pparc.corpus.formats.parquet import ParquetFile
from pparc.corpus.formats.records import Record, read_records

_TRIAL = 100  # a file that begins with so many bad records is wrong as a whole
_TRIAL_OF_FIELDS = 10_000  # a field that none of so many records has was misspelt


class Document(NamedTuple):
    """A text with its id and the line at which it begins, or the reason that it has no text."""

    id: str | int
    line: int
    text: str | InputError
    language: str | None = None
    kept: tuple[object, ...] = ()


def files_under(path: StrPath, *, is_quiet: bool = False) -> Iterator[StrPath]:
    """The path itself, or the files under a folder in order of name, less the hidden ones."""
    if not os.path.isdir(path):
        yield path
        return
    visited = set()
    for folder, folders, names in os.walk(
        path, onerror=None if is_quiet else _skip_folder, followlinks=True
    ):
        if (real := os.path.realpath(folder)) in visited:  # A link has led back to it.
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for file in (os.path.join(folder, n) for n in sorted(names) if not n.startswith(".")):
            if is_file_of(sys.stdout, file) or is_file_of(sys.stderr, file):
                if not is_quiet:
                    note(f"{file} is this command's own output, and is not read")
            elif os.path.isfile(file):
                yield file
            elif not is_quiet:
                warn_skipped("file", file, "it is a broken link, a pipe or a device")


def size_under(path: StrPath) -> int:
    """The bytes of those files. A pipe has none."""
    return sum(map(os.path.getsize, filter(os.path.isfile, files_under(path, is_quiet=True))))


def _skip_folder(error: OSError) -> None:
    warn_skipped("folder", error.filename, (error.strerror or "").lower())


def iter_documents(
    file: TextFile | ParquetFile,
    text_field: str | None,
    id_field: str | None,
    language_field: str | None = None,
    keep: Sequence[str] = (),
) -> Iterator[Document]:
    """Stream JSON, Parquet or a table. The fields are `text` and `id` unless they are named.

    A document with no id is called `path:line`.
    """
    text_field, id_name = text_field or "text", id_field or "id"

    def remedy(missing: str, present: str) -> str:
        role = "text" if missing == text_field else "id" if missing == id_field else "language"
        advice = f"give --{role}-field one of {present}"
        return (
            f"{advice}; or pass --raw if this is plain text"
            if isinstance(file, TextFile)
            else advice
        )

    required = list(dict.fromkeys(filter(None, [text_field, id_field, language_field])))
    read = file.records if isinstance(file, ParquetFile) else partial(read_records, file)
    records = _with_fields(read(required, [id_name, *keep], remedy), keep, file.name)
    documents = (
        _document(record, file.name, text_field, id_name, language_field, keep)
        for record in records
    )
    opening = []
    for document in documents:
        opening.append(document)
        if isinstance(document.text, str) or len(opening) == _TRIAL:
            break
    if isinstance(opening and opening[-1].text, InputError):
        raise opening[0].text  # type: ignore[misc]
    yield from chain(opening, documents)


def _with_fields(records: Iterator[Record], keep: Sequence[str], path: str) -> Iterator[Record]:
    """Refuse a field to keep that no record has. In JSON, some may lack it."""
    unseen, is_legible = list(keep), False
    for record in islice(records, _TRIAL_OF_FIELDS if keep else 0):
        unseen = [name for name in unseen if name not in record.fields]
        is_legible |= not record.fault
        yield record
    if unseen and is_legible:
        raise InputError(f"there is no field {unseen[0]!r} to keep", "check its spelling", path)
    yield from records


def _document(
    record: Record,
    name: str,
    text_field: str,
    id_field: str,
    language_field: str | None,
    keep: Sequence[str],
) -> Document:
    line, fields, fault = record
    identity, text = fields.get(id_field), fields.get(text_field)
    if not fault and not isinstance(text, str):
        finding = f"{text_field!r} is {json.dumps(text, default=repr)[:30]}, which is not text"
        fault = InputError(finding, "correct the record", name, line)
    if identity in (None, ""):
        identity = f"{name}:{line}"
    elif type(identity) not in (str, int):
        identity = json.dumps(identity, default=str).strip('"')
    language = str(fields.get(language_field) or "").strip() if language_field else None
    return Document(identity, line, fault or str(text), language, tuple(map(fields.get, keep)))

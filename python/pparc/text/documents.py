"""Where the documents of a corpus are: the files under a folder, or the records of a file."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from pparc.base.errors import InputError, warn_skipped
from pparc.base.files import StrPath, TextFile, is_file_of
from pparc.base.progress import note
from pparc.corpus.formats.records import Record, read_records

_TRIAL = 100  # a file that begins with so many bad records is wrong as a whole


class Document(NamedTuple):
    """A text with its id and the line at which it begins, or the reason that it has no text."""

    id: str | int
    line: int
    text: str | InputError
    language: str | None = None


def files_under(path: StrPath) -> Iterator[StrPath]:
    """The path itself, or the files under a folder in order of name, less the hidden ones."""
    if not os.path.isdir(path):
        yield path
        return
    visited = set()
    for folder, folders, names in os.walk(path, onerror=_skip_folder, followlinks=True):
        if (real := os.path.realpath(folder)) in visited:  # A link has led back to it.
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for file in (os.path.join(folder, n) for n in sorted(names) if not n.startswith(".")):
            if is_file_of(sys.stdout, file) or is_file_of(sys.stderr, file):
                note(f"{file} is this command's own output, and is not read")
            elif os.path.isfile(file):
                yield file
            else:
                warn_skipped("file", file, "it is a broken link, a pipe or a device")


def _skip_folder(error: OSError) -> None:
    warn_skipped("folder", error.filename, (error.strerror or "").lower())


def iter_documents(
    file: TextFile, text_field: str | None, id_field: str | None, language_field: str | None = None
) -> Iterator[Document]:
    """Stream JSON or a table. The fields are `text` and `id` unless they are named.

    A document with no id is called `path:line`.
    """
    text_field, id_name = text_field or "text", id_field or "id"

    def remedy(missing: str, present: str) -> str:
        role = "text" if missing == text_field else "id" if missing == id_field else "language"
        return f"give --{role}-field one of {present}; or pass --raw if this is plain text"

    required = list(dict.fromkeys(filter(None, [text_field, id_field, language_field])))
    records = read_records(file, required, [id_name], remedy)
    documents = (
        _document(record, file.name, text_field, id_name, language_field) for record in records
    )
    opening = []
    for document in documents:
        opening.append(document)
        if isinstance(document.text, str) or len(opening) == _TRIAL:
            break
    if isinstance(opening and opening[-1].text, InputError):
        raise opening[0].text  # type: ignore[misc]
    yield from chain(opening, documents)


def _document(
    record: Record, name: str, text_field: str, id_field: str, language_field: str | None
) -> Document:
    line, fields, fault = record
    identity, text = fields.get(id_field), fields.get(text_field)
    if not fault and not isinstance(text, str):
        finding = f"{text_field!r} is {json.dumps(text)[:30]}, which is not text"
        fault = InputError(finding, "correct the record", name, line)
    if identity in (None, ""):
        identity = f"{name}:{line}"
    elif type(identity) not in (str, int):
        identity = json.dumps(identity)
    language = str(fields.get(language_field) or "").strip() if language_field else None
    return Document(identity, line, fault or str(text), language)

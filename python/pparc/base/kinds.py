"""What a file seems to be, judged from its beginning."""

from __future__ import annotations

import re
from enum import Enum

from pparc.base.errors import InputError


class Kind(Enum):
    """A kind of file. Each value completes the sentence "this seems to be ..."."""

    EMPTY = "empty"
    TREEBANK = "a treebank"
    INSTANCES = "JSON Lines instances"
    RRR = "RRR quadruples"
    VECTORS = "word vectors"
    MODEL = "a model file"
    TEXT = "plain text"
    TABLE = "a table"
    BRACKETS = "bracketed constituency trees"
    JSON = "JSON"
    MARKUP = "HTML"
    XML = "XML"
    RTF = "RTF"
    PDF = "a PDF"
    GIT_LFS = "a Git LFS pointer"
    UTF16 = "UTF-16 text"
    COMPRESSED = "compressed data"
    ARCHIVE = "an archive, a spreadsheet or a word processor's document"
    PICKLE = "a Python pickle"
    BINARY = "binary data"


_REMEDIES = {
    Kind.TEXT: "tokenise and parse it first, with `pparc parse`",
    Kind.TABLE: "if it is a treebank, save it with tabs between the columns and no heading",
    Kind.BRACKETS: "convert them to dependencies in CoNLL-U",
    Kind.MARKUP: "if it was downloaded, fetch the raw file and not the page that shows it",
    Kind.XML: "extract its text, or convert it to CoNLL-U",
    Kind.RTF: "save it as plain text",
    Kind.PDF: "extract its text first, with a tool such as pdftotext",
    Kind.GIT_LFS: "run `git lfs pull` to get the file itself",
    Kind.UTF16: "pass --encoding utf-16",
    Kind.COMPRESSED: "decompress it, or end its name in .gz, .bz2 or .xz",
    Kind.ARCHIVE: "unpack it, or save it as plain text",
}

_BINARY_SIGNATURES = [
    (Kind.MODEL, re.compile(rb'.{4}\0{4}\{"', re.DOTALL)),
    (Kind.UTF16, re.compile(rb"\xff\xfe|\xfe\xff|(?:[\t-~]\0){4}|(?:\0[\t-~]){4}")),
    (Kind.COMPRESSED, re.compile(rb"\x1f\x8b|BZh\d1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd")),
    (Kind.ARCHIVE, re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0|.{257}ustar[\0 ]", re.DOTALL)),
    (Kind.PICKLE, re.compile(rb"\x80[\x02-\x05]")),
    (Kind.VECTORS, re.compile(rb"\xba\x16\x4f\x2f|\d+ \d+\r?\n.*?[\0-\x08\x0e-\x19]", re.DOTALL)),
    (Kind.PDF, re.compile(rb"\s*%PDF-")),
    (Kind.RTF, re.compile(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf")),
    (Kind.BINARY, re.compile(rb"[^\0]*\0")),
]

_ROWS_EXAMINED = 9
_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_FIRST_LINE_SIGNATURES = [
    (Kind.GIT_LFS, re.compile(r"version https://git-lfs")),
    (Kind.INSTANCES, re.compile(r'\{.*"(?:preposition|sentence)"\s*:')),
    (Kind.JSON, re.compile(r'\{\s*(?:"|$)|\[\s*(?:\{|$|"[^"]*",\s*")')),
    (Kind.BRACKETS, re.compile(r"\(\s*(?:ROOT|TOP|S)?\s*(?:\(|$)")),
]
# One line of prose could match any of these by chance, so most of the first lines must match.
_ROW_SIGNATURES = [
    (Kind.RRR, re.compile(r"\S+(?:\s+\S+){4}\s+[VNvn]$")),
    (Kind.VECTORS, re.compile(rf"\d+\s+\d+$|\S+(?:\s+{_NUMBER}){{2,}}$")),
    (Kind.TREEBANK, re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){3}")),
    (Kind.TREEBANK, re.compile(r"[\d.-]+(?: +\S+){5} +(?:\d+|_) +\S+(?: +\S+ +\S+)?$")),
    (Kind.TABLE, re.compile(r'"?\d+"?(?:,[^,]*){7}|"?\d+"?(?:;[^;]*){7}')),
]
_TREEBANK_COMMENT = re.compile(r'"?#\s*(?:global\.columns|sent_id|newdoc|text\s*=)')
_PROLOGUE = r"(?:\s|<!--.*?-->|<\?.*?\?>)*+"
_HTML = re.compile(rf"{_PROLOGUE}<(?:!doctype\s+html|html)\b", re.I | re.DOTALL)
_XML = re.compile(rf"\s*<\?xml|{_PROLOGUE}<!doctype", re.I | re.DOTALL)
_COLUMN_NAME = re.compile(r'"?(?:[^\W\d][^\t"]{0,39}(?<![.!?:])|#)?"?')
_TITLE_LINES = 6


def binary_kind(start: bytes) -> Kind | None:
    """The kind of a file that begins with these bytes, or None if it may be text."""
    start = start[:4096]
    return next((kind for kind, pattern in _BINARY_SIGNATURES if pattern.match(start)), None)


def opens_as_html(text: str) -> bool:
    return _HTML.match(text) is not None


def text_kind(start: str) -> Kind:
    """The kind of a file that begins with this text."""
    lines = [line for line in map(str.strip, start.split("\n")) if line]
    if not lines:
        return Kind.EMPTY
    if opens_as_html(start):
        return Kind.MARKUP
    if _XML.match(start):
        return Kind.XML
    rows = [line for line in lines if not line.startswith(("#", '"#'))][:_ROWS_EXAMINED]
    found = [kind for kind, pattern in _FIRST_LINE_SIGNATURES if rows and pattern.match(rows[0])]
    for kind, pattern in _ROW_SIGNATURES:
        if 2 * sum(pattern.match(row) is not None for row in rows) > len(rows):
            found.append(kind)
    if Kind.TABLE not in found and any(map(_TREEBANK_COMMENT.match, lines[:_ROWS_EXAMINED])):
        return Kind.TREEBANK
    if _has_heading(lines[:50]):
        return Kind.TABLE
    return found[0] if found else Kind.TEXT


def _has_heading(lines: list[str]) -> bool:
    """Whether one of the first lines is the heading of a table.

    It is if it names a column `text`, or if most later lines have as many tabs as it has.
    """
    for place, line in enumerate(lines[: min(_TITLE_LINES, len(lines) - 1)]):
        for delimiter in "\t,;":
            names, later = line.split(delimiter), lines[place + 1 :]
            if len(names) < 2 or not all(map(_COLUMN_NAME.fullmatch, names)):
                continue
            if "text" in (name.strip('"').rstrip().lower() for name in names):
                return any(delimiter in row for row in later)
            alike = sum(row.count("\t") == len(names) - 1 for row in later)
            if delimiter == "\t" and 2 * alike > len(later):
                return True
    return False


def kind_of(start: bytes) -> Kind:
    """The kind of a file that begins with these bytes, taking any text to be UTF-8."""
    return binary_kind(start) or text_kind(start.decode("utf-8-sig", "replace"))


def wrong_kind(path: str, found: Kind, expected: str) -> InputError:
    """The error for a file that is not what the caller needs."""
    remedy = _REMEDIES.get(found, "check the path and the order of the arguments")
    return InputError(f"expected {expected}, but this seems to be {found.value}", remedy, path, 1)

"""word2vec's text and binary formats. GloVe's and fastText's .vec are the text one.

gensim's reader is not used. It is not on every Python, and real files defeat it: it refuses words
that hold spaces (GloVe's Common Crawl set) or are cut inside a character (word2vec's own output),
and it accepts NaN and short rows.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice, takewhile
from typing import IO

import numpy as np

from pparc.base.errors import InputError, warn
from pparc.base.kinds import Kind, text_kind, wrong_kind
from pparc.base.limits import MAX_DIMENSIONS
from pparc.vectors.files.selection import RowSelection, no_vectors
from pparc.vectors.table import Vectors

MAX_ROWS = 100_000_000  # The largest public tables have some ten million.

_HEADER = re.compile(r"[ \t]*([0-9]{1,30})[ \t]+([0-9]{1,30})[ \t\r\n]*")
_SAMPLE_ROWS = 50
_FIELD = re.compile(r"[^ \t]+")
# Loose on purpose: a row with "0,5" or "nan" is a row of vectors with a bad number in it.
_NUMERIC = re.compile(r"[-+]?(?:[.,]?[0-9][0-9.,]*(?:e[-+]?[0-9]+)?|nan|inf)", re.IGNORECASE)
_DECIMAL = re.compile(r"[-+]?[0-9]*\.[0-9]+(?:[eE][-+]?[0-9]+)?")

_CHUNK_BYTES = 1 << 22
_MAX_WORD_BYTES = 1 << 14
_LARGEST_VALUE = 1e15  # Text read as floats goes far beyond this, and no real vector comes near.
_ORDINARY_FLOAT = rb"...[\x00\x28-\x49\x80\xa8-\xc9]"  # zero, or from 1e-14 to 2e6 in size
_UTF8_CHARACTER = rb"(?:[\t-\r\x1a-\x7f]|[\xc2-\xf4][\x80-\xbf]{1,3})"
_TEXT_ROW = rb"[^\n]*[ \t][-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?[ \t\r]*(?:\n|\Z)"
_TEXT_ROWS = re.compile(rb"\s*%s(?:\s*\Z|\s*%s)" % (_TEXT_ROW, _TEXT_ROW))


def is_binary(start: bytes) -> bool:
    """Whether a file that begins with these bytes has a header followed by raw floats."""
    first, _, body = start.partition(b"\n")
    if not re.fullmatch(rb"[0-9]+ [0-9]+ ?\r?", first) or _TEXT_ROWS.match(body):
        return False
    sample = body[:4096]
    undecodable = sample.decode("utf-8", "replace").count("\ufffd")
    return bool(re.search(rb"[\x00-\x08\x0e-\x19]", sample)) or undecodable > len(sample) // 16


def read_binary(stream: IO[bytes], selection: RowSelection, encoding: str) -> Vectors:
    """A header line, and then for each word its bytes, a space and its float32 values."""
    promised, dim = _header(1, stream.readline().decode(), selection.path)
    if not dim:  # `is_binary` saw two counts, so one is too long to read.
        raise InputError("the header has an absurdly large count", "correct it", selection.path, 1)
    rows = _binary_rows(stream, dim, encoding, selection.path)
    values = np.fromiter(selection.keep(rows, promised), f"V{4 * dim}")
    return selection.vectors(values.view("<f4").reshape(-1, dim), _LARGEST_VALUE)


def _binary_rows(
    stream: IO[bytes], dim: int, encoding: str, path: str
) -> Iterator[tuple[int, str, bytes]]:
    # The format has no escapes, so a space is inside the word if text and then floats follow it.
    plain = rb"[^ ]{0,%d}+" % _MAX_WORD_BYTES
    floats = _ORDINARY_FLOAT * min(dim, 12)
    phrase = rb"%s(?: %s{0,100}?)??(?= %s)" % (plain, _UTF8_CHARACTER, floats)
    row = re.compile(rb"\n?+(%s|%s) (.{%d})" % (phrase, plain, 4 * dim), re.DOTALL)
    data, at = b"", 0
    for line in count(2):
        while len(data) - at < _MAX_WORD_BYTES + 8 * dim and (more := stream.read(_CHUNK_BYTES)):
            data, at = data[at:] + more, 0
        if not (found := row.match(data, at)):
            break
        yield line, found[1].decode(encoding, "backslashreplace"), found[2]
        at = found.end()
    if data[at:].strip():
        finding = f"expected a word and {dim} binary values"
        raise InputError(finding, "is the file cut short, or its header wrong?", path, line)


def read_text(lines: Iterable[tuple[int, str]], selection: RowSelection) -> Vectors:
    """Perhaps a header, and then a word and its values on each of these numbered lines."""
    path = selection.path
    lines = ((number, kept) for number, line in lines if (kept := line.rstrip(" \t\r\x1a")))
    sample = list(islice(lines, _SAMPLE_ROWS))
    promised, dim = _header(*sample[0], path) if sample else (None, 0)
    sample = sample[1:] if dim else sample
    if not sample:
        raise no_vectors(path)
    rows = _TextRows(sample, _dimensions(sample, dim, path), path)
    # A first row of zeros tells NumPy the width. It reads lazily, so a fault is in the last row.
    values = chain(["0 " * rows.dim], selection.keep(rows.cut(chain(sample, lines)), promised))
    try:
        with np.errstate(over="ignore"):
            matrix = np.loadtxt(values, np.float32, comments=None, ndmin=2)
    except InputError:
        raise
    except ValueError:
        raise rows.fault() from None
    if rows.doubt:
        warn(rows.doubt)
    return selection.vectors(matrix[1:])


def _header(number: int, line: str, path: str) -> tuple[int | None, int]:
    """The rows and dimensions that a line of two counts promises; (None, 0) for any other."""
    if not (found := _HEADER.fullmatch(line)):
        return None, 0
    if (rows := int(found[1])) > MAX_ROWS:
        finding = f"the header promises {rows:,} rows, and the limit is {MAX_ROWS:,}"
        raise InputError(finding, "correct the header", path, number)
    return rows, _within_limit(int(found[2]), path, number)


def _within_limit(dim: int, path: str, number: int) -> int:
    if not 1 <= dim <= MAX_DIMENSIONS:
        finding = f"the vectors have {dim:,} dimensions"
        raise InputError(finding, f"pparc takes from 1 to {MAX_DIMENSIONS:,}", path, number)
    return dim


def _dimensions(sample: list[tuple[int, str]], promised: int, path: str) -> int:
    """The header's figure, or else the number of values that most rows end in."""
    counts, first = Counter(_trailing_numbers(line) for _, line in sample), sample[0][0]
    usual = min(counts, key=lambda count: (-counts[count], count == 0, count))
    if promised:
        if min(counts) > promised and len(sample) > 1:
            finding = f"the header promises {promised} values a row, but the rows have {usual}"
            raise InputError(finding, "correct the header", path, first)
        return promised
    kind = text_kind("\n".join(line for _, line in sample))
    if usual == 0 or (usual == 1 and kind not in (Kind.TEXT, Kind.VECTORS)):
        if kind not in (Kind.TEXT, Kind.VECTORS, Kind.TABLE):
            raise wrong_kind(path, kind, "word vectors")
        finding = "expected word vectors, but the lines do not end in numbers"
        remedy = "give a word and its values on each line, with spaces between them"
        raise InputError(finding, remedy, path, first)
    return _within_limit(usual, path, first)


def _trailing_numbers(line: str) -> int:
    fields = _FIELD.findall(line)
    values = fields if line[0] in " \t" and _DECIMAL.fullmatch(fields[0]) else fields[1:]
    return sum(1 for _ in takewhile(_NUMERIC.fullmatch, reversed(values)))


class _TextRows:
    """Parts words from values. A word may hold any character, so a row is cut from the right."""

    def __init__(self, sample: list[tuple[int, str]], dim: int, path: str) -> None:
        self.dim, self.path, self.doubt = dim, path, ""
        # Where columns are aligned, white space around a word is not part of it.
        tails = (line[-len(" ".join(_FIELD.findall(line)[-dim:])) - 1 :] for _, line in sample[:5])
        self.aligned = any("  " in tail for tail in tails)

    def cut(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str, str]]:
        for self.number, line in lines:
            word, _, self.values = line.partition(" ")
            if self.values.count(" ") != self.dim - 1 or "\t" in line or self.aligned:
                word, self.values = self._cut_from_right(line)
            yield self.number, word, self.values

    def _cut_from_right(self, line: str) -> tuple[str, str]:
        head, *values = ("\0" + line).rsplit(None, self.dim)  # The word may be white space.
        if len(values) < self.dim:
            raise self._miscounted(len(values))
        start = line.index(values[0], len(head))
        word = line[: start - 1]
        if not word.strip(" \t") and not _NUMERIC.match(line, start):
            raise self._miscounted(self.dim - 1)  # indented, and short
        if self.aligned or line[start - 1] == "\t" != line[start - 2]:
            word = word.strip(" \t") or word
        surplus = [field for field in _FIELD.findall(word)[1:] if _DECIMAL.fullmatch(field)]
        if len(surplus) > 1:
            raise self._miscounted(len(_FIELD.findall(line)) - 1)
        if surplus and not self.doubt:
            place = f"{self.path}:{self.number}"
            self.doubt = f"{place}: read {word!r} as one word; if it is not, the row is too long"
        return word, line[start:]

    def fault(self) -> InputError:
        """Why the latest row's values cannot be read as numbers."""
        fields = _FIELD.findall(self.values)
        if len(fields) != self.dim:
            return self._miscounted(len(fields))
        bad = next((f for f in fields if "," in f or not _NUMERIC.fullmatch(f)), self.values)
        remedy = f"give {self.dim} values after the word, each written like -0.25"
        return InputError(f"{bad[:40]!r} is not a finite number", remedy, self.path, self.number)

    def _miscounted(self, found: int) -> InputError:
        remedy = "is the file cut short?" if found < self.dim else "have two rows run together?"
        finding = f"expected {self.dim} values, found {found}"
        return InputError(finding, remedy, self.path, self.number)

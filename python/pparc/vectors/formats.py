"""Loading and saving word vectors. The format of a file is recognised by its content."""

from __future__ import annotations

import codecs
import io
import os
import pickle
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

import numpy as np

from pparc.base.errors import InputError, ModelFileError, require
from pparc.base.files import COMPRESSED_SUFFIXES, StrPath, atomic_write, display_name, open_binary
from pparc.base.kinds import Kind, binary_kind, wrong_kind
from pparc.base.modelfile import read_model_file
from pparc.base.progress import progress
from pparc.vectors.binary_format import is_binary, read_binary
from pparc.vectors.rows import Collector
from pparc.vectors.table import Vectors
from pparc.vectors.text_format import read_text

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_BUFFER_BYTES = 1 << 20


def load_vectors(
    path: StrPath,
    *,
    words: Iterable[str] | None = None,
    limit: int | None = None,
    encoding: str = "utf-8",
    trust_pickle: bool = False,
) -> Vectors:
    """Read word2vec (text or binary), GloVe or fastText vectors, or a spaCy model's folder.

    Args:
        path: A file, which may be compressed; '-' for standard input; or a folder.
        words: Keep the rows that these words need, wherever they are in the file.
        limit: Keep this many rows from the start, which holds the commonest words. With both
            arguments both sets of rows are kept, and with neither, all.
        encoding: That of the words. Bytes that do not fit it are kept as escapes such as `\\xe9`.
        trust_pickle: Load a file saved by gensim. It can run any code that its maker put in it.
    """
    name = display_name(path)
    collector = Collector(name, words, limit)
    if os.path.isdir(path):
        return _read_spacy(Path(path), collector)
    is_wide = _is_wide(encoding, name)
    with open_binary(path) as source:
        stream = io.BufferedReader(cast(io.RawIOBase, source), _BUFFER_BYTES)
        try:
            start = stream.peek()
            if start.startswith(_FASTTEXT_MAGIC):
                return _read_fasttext(path, collector, encoding)
            if is_binary(start):
                return read_binary(stream, collector, encoding)
            kind = None if is_wide else binary_kind(start)
            if kind is Kind.PICKLE:
                return _read_gensim(path, collector, trust_pickle)
            if kind is Kind.MODEL:
                with suppress(ModelFileError):
                    if isinstance(saved := read_model_file(path), Vectors):
                        return _collect(saved.words, saved.matrix, collector)
            # A word may hold a control character, and then the file only looks binary.
            if kind not in (None, Kind.VECTORS) and not _ends_in_digit(start, kind):
                raise wrong_kind(name, kind, "word vectors")
            return _read_text(stream, collector, encoding, "\n" if b"\n" in start else "\r")
        finally:
            stream.detach()  # Standard input stays open.


def save_vectors(vectors: Vectors, path: StrPath, *, binary: bool | None = None) -> None:
    """Write word2vec's format: binary if the name ends in .bin, and otherwise text."""
    if binary is None:
        suffixes = [s for s in Path(path).suffixes if s.lower() not in COMPRESSED_SUFFIXES]
        binary = suffixes[-1:] == [".bin"]
    if broken := [word for word in vectors.words if "\n" in word]:
        raise InputError(
            f"word2vec files cannot hold the line break in {broken[0]!r}",
            "leave that word out, or use Vectors.save",
        )
    template = " ".join(["%.9g"] * vectors.dim)  # Nine digits name a float32 exactly.
    rows = zip(vectors.words, vectors.matrix.astype("<f4", copy=False), strict=True)
    with atomic_write(path, "wb") as file:
        file.write(b"%d %d\n" % vectors.matrix.shape)
        for word, row in progress(rows, total=len(vectors), desc="writing", unit="word"):
            values = row.tobytes() if binary else (template % tuple(row.tolist())).encode()
            file.write(b"%s %s\n" % (word.encode("utf-8", "backslashreplace"), values))


def _is_wide(encoding: str, name: str) -> bool:
    try:
        return codecs.lookup(encoding).name.startswith(("utf-16", "utf-32"))
    except LookupError:
        remedy = "give --encoding a name such as cp1252"
        raise InputError(f"there is no encoding {encoding!r}", remedy, name) from None


def _ends_in_digit(start: bytes, kind: Kind) -> bool:
    return kind is Kind.BINARY and start.partition(b"\n")[0].rstrip()[-1:].isdigit()


def _read_text(stream: IO[bytes], collector: Collector, encoding: str, newline: str) -> Vectors:
    text = io.TextIOWrapper(stream, encoding, "backslashreplace", newline)
    try:
        return read_text(text, collector)
    except UnicodeError as error:
        remedy = "name the file's encoding with --encoding"
        raise InputError(f"the text is not valid {encoding}", remedy, collector.path, 1) from error
    finally:
        text.detach()


def _read_fasttext(path: StrPath, collector: Collector, encoding: str) -> Vectors:
    from gensim.models.fasttext import load_facebook_vectors

    try:
        keyed = load_facebook_vectors(os.path.abspath(path), encoding=encoding)
    except (struct.error, ValueError, AssertionError, NotImplementedError, MemoryError, OSError):
        raise InputError(
            "this fastText model is cut short, supervised, too large, or not a plain file",
            "use the .vec file that comes with it",
            collector.path,
        ) from None
    return _collect(keyed.index_to_key, keyed.vectors, collector)


def _read_gensim(path: StrPath, collector: Collector, trusted: bool) -> Vectors:
    if not trusted:
        raise InputError(
            "this is a Python pickle, as gensim saves, and loading one can run any code",
            "if you trust its source, pass --trust-pickle (trust_pickle=True in Python)",
            collector.path,
            1,
        )
    from gensim.utils import SaveLoad

    try:
        saved = SaveLoad.load(os.path.abspath(path))
        keyed = getattr(saved, "wv", saved)
        words, matrix = map(str, keyed.index_to_key), keyed.vectors
    except (pickle.UnpicklingError, EOFError, AttributeError, ImportError, OSError) as error:
        remedy = "export it from gensim with save_word2vec_format"
        finding = f"cannot read gensim's vectors from it ({error})"
        raise InputError(finding, remedy, collector.path) from error
    return _collect(words, matrix, collector)


def _read_spacy(folder: Path, collector: Collector) -> Vectors:
    """The keys of spaCy's models run from common to rare; their rows are in no order."""
    found = sorted([*folder.glob("vocab/key2row"), *folder.glob("*/vocab/key2row")])
    if len(found) != 1:
        remedy = "name a vector file, or the folder of one spaCy model"
        raise InputError("this is a folder, and not a spaCy model", remedy, collector.path)
    vocab = require("spacy.vocab", "spacy").Vocab().from_disk(found[0].parent, exclude=["lookups"])
    row_of = vocab.vectors.key2row
    words = (vocab.strings[key] for key in row_of)
    return _collect(words, vocab.vectors.data, collector, np.fromiter(row_of.values(), np.intp))


def _collect(words: Iterable[str], matrix: Any, collector: Collector, rows: Any = None) -> Vectors:
    kept = np.flatnonzero([collector.take(word) for word in words])
    collector.add(matrix[kept if rows is None else rows[kept]])
    try:
        return collector.vectors(matrix.shape[1])
    except InputError as error:
        raise InputError(error.finding, error.remedy, collector.path, error.line) from None

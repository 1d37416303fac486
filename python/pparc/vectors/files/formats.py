"""Loading and saving word vectors. The format of a file is recognised by its content."""

from __future__ import annotations

import os
import pickle
import struct
from collections.abc import Iterable
from contextlib import suppress
from itertools import count, repeat
from pathlib import Path
from typing import Any

from pparc.base import files
from pparc.base.errors import InputError, ModelFileError, require, require_gensim, require_list
from pparc.base.files import COMPRESSED_SUFFIXES, StrPath
from pparc.base.kinds import Kind, binary_kind, wrong_kind
from pparc.base.modelfile import read_model_file
from pparc.base.progress import progress
from pparc.vectors.files import word2vec
from pparc.vectors.files.selection import RowSelection
from pparc.vectors.table import Vectors

_FASTTEXT_MAGIC = struct.pack("<i", 793712314)


def read_vectors(
    path: StrPath,
    *,
    words: Iterable[str] | None = None,
    limit: int | None = None,
    encoding: str = "utf-8",
    trust_pickle: bool = False,
) -> Vectors:
    """The vectors in a file or a folder. `pparc.load_vectors` describes the arguments."""
    require_list(words, "words")
    name = files.display_name(path)
    selection = RowSelection(name, words, limit)
    if os.path.isdir(path):
        return _read_spacy(Path(path), selection)
    is_wide = files.is_wide(encoding, name)
    with files.open_binary(path) as stream:
        start = stream.peek()
        if start.startswith(_FASTTEXT_MAGIC):
            return _read_fasttext(path, selection, encoding)
        if word2vec.is_binary(start):
            return word2vec.read_binary(stream, selection, encoding)
        kind = None if is_wide else binary_kind(start)
        if kind is Kind.PICKLE:
            return _read_gensim(path, selection, trust_pickle)
        if kind is Kind.MODEL:
            with suppress(ModelFileError):
                if isinstance(saved := read_model_file(path), Vectors):
                    return _select(selection, saved.words, saved.matrix)
        # A word may hold a control character, and then the file only looks binary.
        ends_in_digit = kind is Kind.BINARY and start.partition(b"\n")[0].rstrip()[-1:].isdigit()
        if kind not in (None, Kind.VECTORS) and not ends_in_digit:
            raise wrong_kind(name, kind, "word vectors")
        # For the same reason, a carriage return ends a line only where no line feed does.
        end = "\n" if b"\n" in start else None
        text = files.decode(stream, name, encoding, "backslashreplace", end)
        return word2vec.read_text(files.split_lines(text, name), selection)


def save_vectors(vectors: Vectors, path: StrPath, *, binary: bool | None = None) -> None:
    """Write vectors in word2vec's text or binary format.

    Args:
        vectors: What to write. No word may hold a line feed.
        path: '-' is standard output. A name that ends in .gz, .bz2 or .xz is compressed.
        binary: Whether to write the binary format. By default, only if the name ends in .bin.

    Example:
        >>> pparc.save_vectors(pparc.Vectors(["soup"], [[1, 0]]), "soup.vec")
    """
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
    with files.atomic_write(path, "wb") as file:
        file.write(b"%d %d\n" % vectors.matrix.shape)
        for word, row in progress(rows, total=len(vectors), desc="writing", unit="word"):
            values = row.tobytes() if binary else (template % tuple(row.tolist())).encode()
            file.write(b"%s %s\n" % (word.encode("utf-8", "backslashreplace"), values))


def _read_fasttext(path: StrPath, selection: RowSelection, encoding: str) -> Vectors:
    fasttext = require_gensim("models.fasttext", "reading a fastText model, unlike its .vec file,")
    try:
        keyed = fasttext.load_facebook_vectors(os.path.abspath(path), encoding=encoding)
    except (struct.error, ValueError, AssertionError, NotImplementedError, MemoryError, OSError):
        raise InputError(
            "this fastText model is cut short, supervised, too large, or not a plain file",
            "use the .vec file that comes with it",
            selection.path,
        ) from None
    return _select(selection, keyed.index_to_key, keyed.vectors)


def _read_gensim(path: StrPath, selection: RowSelection, trusted: bool) -> Vectors:
    if not trusted:
        raise InputError(
            "this is a Python pickle, as gensim saves, and loading one can run any code",
            "if you trust its source, pass --trust-pickle (trust_pickle=True in Python)",
            selection.path,
            1,
        )
    pickling = require_gensim("utils", "reading pickled vectors")
    try:
        saved = pickling.SaveLoad.load(os.path.abspath(path))
        keyed = getattr(saved, "wv", saved)
        words, matrix = map(str, keyed.index_to_key), keyed.vectors
    except (pickle.UnpicklingError, EOFError, AttributeError, ImportError, OSError) as error:
        remedy = "export it from gensim with save_word2vec_format"
        finding = f"cannot read gensim's vectors from it ({error})"
        raise InputError(finding, remedy, selection.path) from error
    return _select(selection, words, matrix)


def _read_spacy(folder: Path, selection: RowSelection) -> Vectors:
    """The keys of spaCy's models run from common to rare; their rows are in no order."""
    found = sorted([*folder.glob("vocab/key2row"), *folder.glob("*/vocab/key2row")])
    if len(found) != 1:
        remedy = "name a vector file, or the folder of one spaCy model"
        raise InputError("this is a folder, and not a spaCy model", remedy, selection.path)
    vocab = require("spacy.vocab", "spacy").Vocab().from_disk(found[0].parent, exclude=["lookups"])
    row_of = vocab.vectors.key2row
    words = (vocab.strings[key] for key in row_of)
    return _select(selection, words, vocab.vectors.data, row_of.values())


def _select(selection: RowSelection, words: Iterable[str], matrix: Any, rows: Any = ()) -> Vectors:
    kept = selection.keep(zip(repeat(0), words, rows or count()))
    return selection.vectors(matrix[list(kept)])

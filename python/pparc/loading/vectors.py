"""Word vectors from a file, or from a bundled model by its name."""

from __future__ import annotations

from collections.abc import Iterable

from pparc.base.errors import InputError, require_list
from pparc.base.files import StrPath
from pparc.catalogue.stored import is_bundled, load_model
from pparc.rankers.english_vectors import SOURCE, bundled_vectors
from pparc.vectors.files.formats import read_vectors
from pparc.vectors.files.selection import check_limit
from pparc.vectors.table import Vectors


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
        path: A file, which may be compressed; '-' for standard input; a folder; or a bundled
            model's name. "fast" has a table of English words, and the others need `words`.
        words: Keep the rows that these words need, wherever they are in the file.
        limit: Keep this many rows from the start, which holds the commonest words. With both
            arguments both sets of rows are kept, and with neither, all.
        encoding: That of the words. Bytes that do not fit it are kept as escapes such as `\\xe9`.
        trust_pickle: Load a file saved by gensim. It can run any code that its maker put in it.

    Example:
        >>> vectors = pparc.load_vectors("vectors.bin", words=["spoon"], limit=50_000)
    """
    if not is_bundled(path):
        return read_vectors(
            path, words=words, limit=limit, encoding=encoding, trust_pickle=trust_pickle
        )
    require_list(words, "words")
    check_limit(limit)
    if path == SOURCE:
        vectors = bundled_vectors()
        return (
            vectors if words is None and limit is None else vectors.subset(words or (), limit or 0)
        )
    if not (wanted := list(words or ())):
        raise InputError(
            f"{path} builds each word's vector from subwords, and has no list of words",
            f"give it `words`, or use {SOURCE}",
        )
    return load_model(path).word_vectors(wanted)

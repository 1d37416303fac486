"""One way in for every kind of labelled data: a path of any format, or a data set's name."""

from __future__ import annotations

from collections.abc import Iterator

from pparc.base.errors import InputError
from pparc.base.files import StrPath, TextFile
from pparc.base.kinds import Kind, wrong_kind
from pparc.corpus.formats.jsonl import instances_in
from pparc.corpus.formats.treebank import iter_treebank, sentences_in
from pparc.corpus.formats.tuples import belinkov_prefix, quadruples_in, read_belinkov
from pparc.corpus.instances import Instances
from pparc.corpus.named.datasets import resolve
from pparc.corpus.sentence import Sentence

FORMATS = ("conllu", "jsonl", "rrr", "belinkov")

_EXPECTED = "a treebank or PP instances"
_FORMAT_OF = {
    Kind.INSTANCES: "jsonl",
    Kind.RRR: "rrr",
    Kind.TREEBANK: "conllu",
    Kind.EMPTY: "conllu",
    Kind.TEXT: "conllu",  # perhaps with a broken first line, which its reader will point out
}


def read_data(
    data: StrPath, *, encoding: str = "utf-8", skip_invalid: bool = False, format: str | None = None
) -> list[Sentence] | Instances:
    """Read a treebank as sentences, and any other format as instances.

    Args:
        data: A path, '-', the prefix of Belinkov files, or a name such as `ewt:dev`.
        encoding: That of the files.
        skip_invalid: Count malformed sentences or lines in a warning, and go on.
        format: "conllu", "jsonl", "rrr" or "belinkov". By default the content decides.

    Example:
        >>> sentences = pparc.read_data("train.conllu")
    """
    opened = open_data(data, encoding=encoding, skip_invalid=skip_invalid, format=format)
    return opened if isinstance(opened, Instances) else list(opened)


def open_data(
    data: StrPath, *, encoding: str = "utf-8", skip_invalid: bool = False, format: str | None = None
) -> Iterator[Sentence] | Instances:
    """As `read_data`, but a treebank is streamed."""
    if format is not None and format not in FORMATS:
        raise InputError(f"there is no format {format!r}", f"use one of {', '.join(FORMATS)}")
    path = resolve(data)
    prefix = belinkov_prefix(path)
    if format == "belinkov" or (prefix and format is None):
        return read_belinkov(prefix or path, encoding=encoding, skip_invalid=skip_invalid)

    file = TextFile(path, encoding, _EXPECTED)
    match format or _FORMAT_OF.get(file.kind):
        case "jsonl":
            return instances_in(file, skip_invalid=skip_invalid)
        case "rrr":
            return quadruples_in(file, skip_invalid=skip_invalid)
        case "conllu":
            return sentences_in(file, skip_invalid=skip_invalid, check_kind=format is None)
    raise wrong_kind(file.name, file.kind, _EXPECTED)


def iter_named_treebank(
    data: StrPath, *, encoding: str = "utf-8", skip_invalid: bool = False
) -> Iterator[Sentence]:
    """Stream a treebank that is given by its path or by a name such as `ewt:dev`."""
    return iter_treebank(resolve(data), encoding=encoding, skip_invalid=skip_invalid)

"""Reading through a file of any kind, and saying what is in it."""

import os
from collections.abc import Iterator
from typing import Any

from pparc.base import files
from pparc.base.errors import InputError, warn
from pparc.base.files import StrPath
from pparc.base.kinds import Kind, kind_of
from pparc.catalogue.stored import base_of, is_bundled, self_contained_path
from pparc.corpus.conventions import gold_pps, settle_convention
from pparc.corpus.formats.sources import open_data
from pparc.corpus.instances import Instances
from pparc.corpus.named.datasets import resolve
from pparc.corpus.sentence import Sentence
from pparc.loading.files import BUNDLED, load
from pparc.loading.vectors import load_vectors
from pparc.models.model import Model
from pparc.models.training.distillation import is_taught_line, read_taught
from pparc.parsing.parser import Parser

Facts = dict[str, Any]
_VECTOR_SUFFIXES = tuple(
    own + packing for own in (".vec", ".bin", ".kv") for packing in ("", *files.COMPRESSED_SUFFIXES)
)


def describe(
    name: StrPath,
    *,
    format: str | None = None,
    convention: str | None = None,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
    trust_pickle: bool = False,
) -> Facts:
    """Facts about a treebank, an instance set, a vector file or a model. `kind` says which."""
    with files.rereadable(resolve(name)) as path:
        kind = (
            Kind.VECTORS if format == "vectors" else None if format else file_kind(path, encoding)
        )
        if kind is Kind.MODEL:
            return _saved(load(path), path, resolve(name))
        if kind in (Kind.VECTORS, Kind.PICKLE):
            vectors = load_vectors(path, encoding=encoding, trust_pickle=trust_pickle)
            return {"kind": "vectors", "words": len(vectors), "dim": vectors.dim}
        if kind in (Kind.JSON, Kind.INSTANCES) and _is_taught(path, encoding):
            return _instances(read_taught(path, encoding=encoding).instances) | {"kind": "taught"}
        data = open_data(path, encoding=encoding, skip_invalid=skip_invalid, format=format)
        return _instances(data) if isinstance(data, Instances) else _treebank(data, convention)


def file_kind(path: StrPath, encoding: str) -> Kind | None:
    """What a file or folder seems to hold, by its content and, failing that, by its name."""
    if os.path.isdir(path):
        return Kind.VECTORS  # a spaCy model
    if not os.path.isfile(path):
        return Kind.MODEL if path in BUNDLED else None
    with files.open_binary(path) as file:
        kind = kind_of(file.read(1 << 16))
    if kind is Kind.UTF16 and encoding != "utf-8":
        kind = files.TextFile(path, encoding).kind
    is_named_so = os.fspath(path).lower().endswith(_VECTOR_SUFFIXES)
    return Kind.VECTORS if is_named_so and kind in (Kind.TEXT, Kind.EMPTY, Kind.BINARY) else kind


def _is_taught(path: StrPath, encoding: str) -> bool:
    lines = (line for _, line in files.read_lines(path, encoding) if line.strip())
    return is_taught_line(next(lines, ""))


def _treebank(stream: Iterator[Sentence], heads: str | None) -> Facts:
    convention, stream = settle_convention(stream, heads)
    facts: Facts = {"kind": "treebank", **dict.fromkeys(("sentences", "words", "pps", "trees"), 0)}
    for sentence in stream:
        facts["sentences"] += 1
        facts["words"] += len(sentence)
        facts["trees"] += sentence.heads is not None
        if sentence.heads is not None and sentence.tags is not None:
            facts["pps"] += len(gold_pps(sentence, convention))
    return facts | {"convention": convention.heads, "adpositions": f"{convention.side}positions"}


def _instances(instances: Instances) -> Facts:
    return {
        "kind": "instances",
        "instances": len(instances),
        "candidates": len(instances.candidates),
        "candidate_recall": instances.candidate_recall,
        "whole_sentences": instances.has_sentences,
    }


def _saved(content: Any, path: StrPath, name: StrPath) -> Facts:
    if isinstance(content, Model):
        return _model(content, path, name)
    if isinstance(content, Parser):
        return {"kind": content.kind, "order": content.order, "relations": len(content.relations)}
    return {"kind": content.kind}


def _model(model: Model, path: StrPath, name: StrPath) -> Facts:
    """Facts about a model. For an analyser, "path" is a file that the C library can open.

    `name` is what the user gave, and `path` is a temporary copy if that is a pipe.
    """
    facts = {"kind": "model", **model.describe()}
    if not is_bundled(path) and (base := base_of(path)):
        facts["corrects"] = base
    if facts["family"] == "analyser":
        try:
            facts["path"] = str(self_contained_path(name, model))
        except InputError as error:
            warn(f"there is no file for the C library yet: {error}")
    return facts

"""Opening anything that was saved, and the models that come with the package."""

from __future__ import annotations

import contextlib
import copy
import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pparc.models.catalogue  # noqa: F401 (a file can hold only classes that are imported)
from pparc.base.errors import ModelFileError, warn
from pparc.base.files import StrPath, open_binary, rereadable
from pparc.base.kinds import Kind, kind_of, wrong_kind
from pparc.base.modelfile import Saveable, read_model_file, read_parts
from pparc.corpus.sentence import Sentence
from pparc.models.model import Model
from pparc.parsing.hook import ModelHook
from pparc.parsing.parser import Parser
from pparc.parsing.protocol import Hook
from pparc.text.tagger import Tagger
from pparc.vectors.table import Vectors

DATA = Path(__file__).parents[1] / "data"
BUNDLED = ("fast", "accurate")
_UNFETCHED = (Kind.GIT_LFS, Kind.MARKUP, Kind.COMPRESSED)  # perhaps the right model, got wrongly


def load(path: StrPath, hooks: Iterable[Hook] = ()) -> Any:
    """Open a model, parser, hook or tagger that `save` wrote, or a bundled model by name.

    pparc's own hooks are saved inside a parser. Hand back any of yours in `hooks`.
    """
    if _is_bundled(path):
        return load_model(path)
    content = _read(path)
    hooks = list(hooks)
    if isinstance(content, Parser) and hooks:
        content.restore_hooks(hooks)
    elif hooks:
        raise ModelFileError("this is no parser, so it takes no hooks", path=path)
    return content


def load_model(path: StrPath = "fast") -> Model:
    """The PP model in a file, alone or inside a hook or parser; or a bundled one."""
    with _checked(DATA / f"{path}.pparc" if _is_bundled(path) else path) as file:
        model, tagger = read_parts(file, Model, Tagger)
        if not isinstance(model, Model):
            remedy = "give a file from `pparc train`"
            raise ModelFileError(f"this {_read(file).kind} holds no PP model", remedy, path)
    if not model.has_tagger and (tagger or _is_bundled(path)):
        model.tagger = tagger or bundled_tagger()
    return model


def load_parser(path: StrPath = "fast", *, threads: int | None = None) -> Parser:
    """The parser in a file, or the bundled one."""
    content = _read(DATA / "fast.pparc" if _is_bundled(path) and path == "fast" else path)
    if not isinstance(content, Parser):
        remedy = "give a file from `pparc train-parser`"
        raise ModelFileError(f"this is a {content.kind} model, not a parser", remedy, path)
    content.threads = threads
    for hook in content.hooks:
        if isinstance(hook, ModelHook):
            hook.model.threads = threads
    return content


def able_to_tag(model: Model, text: Iterable[Sentence]) -> tuple[Model, Iterator[Sentence]]:
    """The model, with the bundled tagger if it has none and the text needs one; and the text."""
    stream = iter(text)
    first = list(islice(stream, 1))
    if first and first[0].tags is None and not model.has_tagger:
        warn("the input has no tags and the model no tagger, so the bundled English one is used")
        model = copy.copy(model).set_params(tagger=bundled_tagger())
    return model, chain(first, stream)


def bundled_tagger() -> Tagger:
    """The English tagger inside `fast`."""
    tagger: Tagger = read_parts(DATA / "fast.pparc", Tagger)[0]
    return tagger


def bundled_vectors() -> Vectors:
    """The English word vectors inside `fast`."""
    vectors: Vectors = read_parts(DATA / "fast.pparc", Vectors)[0]
    return vectors


def _is_bundled(path: StrPath) -> bool:
    return path in BUNDLED and not os.path.isfile(path)


@contextlib.contextmanager
def _checked(path: StrPath) -> Iterator[StrPath]:
    """A path that can be read twice, of a file that may be a model."""
    with rereadable(path) as readable:
        with open_binary(readable) as file:
            kind = kind_of(file.read(4096))
        if kind not in (Kind.MODEL, Kind.BINARY):
            error = wrong_kind(os.fspath(readable), kind, "a pparc model")
            remedy = "check the path and the order of the arguments"
            raise ModelFileError(
                error.finding, error.remedy if kind in _UNFETCHED else remedy, readable
            )
        yield readable


def _read(path: StrPath) -> Any:
    with _checked(path) as file:
        content = read_model_file(file)
    if not isinstance(content, Saveable):
        raise ModelFileError("this is a checkpoint, not a model", "finish its training", path)
    return content

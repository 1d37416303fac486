"""Models in files: whole, bundled with the package, or as changes to a bundled one."""

from __future__ import annotations

import contextlib
import copy
import functools
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self, cast

import pparc.catalogue.kinds  # noqa: F401 (a file can hold only classes that are imported)
from pparc.analysers.analyser import Analyser
from pparc.analysers.corrections import with_entries
from pparc.analysers.transformer.analyser import TransformerAnalyser
from pparc.base.errors import InputError, ModelFileError
from pparc.base.files import COMPRESSED_SUFFIXES, StrPath, open_binary, rereadable
from pparc.base.kinds import Kind, kind_of, wrong_kind
from pparc.base.model_cache import cached_model, cached_model_path
from pparc.base.modelfile import Saveable, State, content_checksum, read_model_file, read_parts
from pparc.base.resources import thread_count
from pparc.catalogue import migration
from pparc.corpus.batch import Indices
from pparc.models.corrections import check_table
from pparc.models.model import Model
from pparc.text.tagging.tagger import Tagger

DATA = Path(__file__).parents[1] / "data"
REPAIR_WEIGHTS = DATA / "repair_weights.json"  # of the bundled models; bench/treebanks.py writes it
BUNDLED = ("fast", "balanced", "accurate", "multilingual", "multilingual-fast")
ENGLISH_DEFAULT = "balanced"
_UNFETCHED = (Kind.GIT_LFS, Kind.MARKUP, Kind.COMPRESSED)  # perhaps the right model, got wrongly


@dataclass(eq=False)
class Changes(Saveable):
    """A corrected bundled model, as the base's name and the hashes of its corrections.

    It makes a tiny file, which also serves a later release whose bundled model is another.
    """

    kind = "changes"

    base: str
    corrections: Indices

    @classmethod
    def of(cls, model: Model, start: StrPath) -> Changes | None:
        """None unless the model began as a bundled one, by name or through such a file."""
        base = base_of(start)
        return cls(base, _analyser(model).network["corrections"]) if base else None

    def applied(self, path: StrPath) -> Model:
        """The corrected model. `path` is this file's, for messages."""
        if self.base not in BUNDLED:
            raise ModelFileError(f"no bundled model is named {self.base!r}", "upgrade pparc", path)
        model = _bundled(self.base)
        model.predictor = with_entries(_analyser(model), self.corrections)
        return model

    @classmethod
    def _restore(cls, state: State) -> Self:
        changes = super()._restore(migration.corrected_model(state))
        check_table(changes.corrections)
        return changes


def load_model(path: StrPath = ENGLISH_DEFAULT, *, threads: int | None = None) -> Model:
    """The PP model in a file, alone or inside a hook or parser; or a bundled one.

    Args:
        path: The file, or a bundled model's name. By default, the model for English.
        threads: How many the model may use; by default, as many as the machine allows.

    Example:
        >>> model = pparc.load_model("fast", threads=1)
    """
    thread_count(threads)
    with _checked(DATA / f"{path}.pparc" if is_bundled(path) else path) as file:
        changes, model, tagger = read_parts(file, Changes, Model, Tagger)
        if changes:
            model = changes.applied(path)
        if not isinstance(model, Model):
            remedy = "give a file from `pparc train`"
            raise ModelFileError(f"this {read_saved(file).kind} holds no PP model", remedy, path)
    if tagger and not model.has_tagger:
        model.tagger = tagger
    if is_bundled(path):
        weights = json.loads(REPAIR_WEIGHTS.read_bytes())
        model.repair_weights = tuple(weights.get(path, model.repair_weights))
        model.pickle_by_name(str(path), _unpickled)
    return model.set_params(threads=threads)


def as_model(model: Model | StrPath) -> Model:
    """The model itself, or the one that a path or a bundled name stands for."""
    if isinstance(model, str | os.PathLike):
        return load_model(model)
    if not isinstance(model, Model):
        remedy = 'give one, such as HPCD(), a file, or a bundled name such as "fast"'
        raise InputError(f"{type(model).__name__} is no PP model", remedy)
    return model


def base_of(path: StrPath) -> str | None:
    """The bundled model that this names, or that the file holds changes to."""
    if is_bundled(path):
        return str(path)
    changes = read_parts(path, Changes)[0] if os.path.isfile(path) else None
    return str(changes.base) if changes else None


def self_contained_path(name: StrPath, model: Model) -> Path:
    """A file with the whole of an analyser in the present form, which the C library can open.

    `model` is the one that `name` holds. Unless that file will do, this one is in pparc's cache.
    """
    analyser, file = _analyser(model), DATA / f"{name}.pparc" if is_bundled(name) else Path(name)
    if isinstance(analyser, TransformerAnalyser) and analyser.changes:
        if is_bundled(name):
            return analyser.merged_path()
        model = copy.copy(model)
        model.predictor = replace(analyser, network=analyser.arrays, changes=None)
    elif _is_in_present_form(file):
        return file
    cached_model(key := content_checksum(model)[:32], lambda: model)
    return cached_model_path(key)


def _is_in_present_form(file: Path) -> bool:
    is_plain = file.is_file() and file.suffix not in COMPRESSED_SUFFIXES
    return is_plain and not any(read_parts(file, Changes, migration.RetiredOutputLayers))


def awaits_encoder(model: Model) -> bool:
    """Whether its first use will fetch a pretrained encoder, and merge its own changes with it."""
    return isinstance(model.predictor, TransformerAnalyser) and not model.predictor.is_merged


def is_bundled(path: object) -> bool:
    return isinstance(path, str) and path in BUNDLED and not os.path.isfile(path)


@contextlib.contextmanager
def _checked(path: StrPath) -> Iterator[StrPath]:
    """A path that can be read twice, of a file that may be a model."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{type(path).__name__} is no path", "give a file or a bundled name")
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


def read_saved(path: StrPath) -> Any:
    """Whatever `save` wrote to this file."""
    with _checked(path) as file:
        content = read_model_file(file)
    if not isinstance(content, Saveable):
        raise ModelFileError("this is a checkpoint, not a model", "finish its training", path)
    return content


def _bundled(name: str) -> Model:
    """Even if a file of the user's has that name."""
    return load_model(name if is_bundled(name) else DATA / f"{name}.pparc")


@functools.lru_cache(maxsize=8)
def shared_model(name: str, threads: int | None) -> Model:
    """A bundled model that is opened once for each number of threads. Copy it to change it."""
    return _bundled(name).set_params(threads=threads)


def _unpickled(name: str, threads: int | None) -> Model:
    model = copy.copy(shared_model(name, threads))
    model.tokenizers = dict(model.tokenizers)
    return model


def _analyser(model: Model) -> Analyser:
    return cast(Analyser, model.predictor)

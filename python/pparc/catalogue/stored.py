"""Models in files: whole, bundled with the package, or as changes to a bundled one."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pparc.catalogue.kinds  # noqa: F401 (a file can hold only classes that are imported)
from pparc.base.errors import InputError, ModelFileError
from pparc.base.files import StrPath, open_binary, rereadable
from pparc.base.kinds import Kind, kind_of, wrong_kind
from pparc.base.modelfile import Saveable, read_model_file, read_parts
from pparc.base.patches import Patch, difference, patched
from pparc.base.progress import note
from pparc.base.resources import thread_count
from pparc.corpus.conventions import PP
from pparc.corpus.extraction import instances_of
from pparc.corpus.formats.treebank import iter_treebank
from pparc.corpus.instances import Instances
from pparc.corpus.roles import gold_supersenses, with_supersenses
from pparc.corpus.sentence import Sentence
from pparc.models.model import Model
from pparc.text.language import ENGLISH, trained_languages
from pparc.text.tagging.tagger import Tagger

DATA = Path(__file__).parents[1] / "data"
REPAIR_WEIGHTS = DATA / "repair_weights.json"  # of the bundled models; bench/treebanks.py writes it
BUNDLED = ("fast", "balanced", "accurate", "multilingual")
_UNFETCHED = (Kind.GIT_LFS, Kind.MARKUP, Kind.COMPRESSED)  # perhaps the right model, got wrongly


class Corrections(NamedTuple):
    """One round of corrected PPs: the words of some sentences, and each one's PPs."""

    sentences: list[list[str]]
    pps: list[list[PP]]
    epochs: int | None
    supersenses: Sequence[dict[int, str]] = ()  # of each sentence, by the preposition's position

    @classmethod
    def of(cls, instances: Instances, epochs: int | None) -> Corrections:
        pps: list[list[PP]] = [[] for _ in instances.sentences]
        for number, pp in zip(instances.sentence_of, instances, strict=True):
            if pp.head:
                pps[number].append(PP(pp.head, pp.preposition, pp.object))
        labels = [dict(gold_supersenses(sentence)) for sentence in instances.sentences]
        return cls([sentence.words for sentence in instances.sentences], pps, epochs, labels)

    def teach(self, model: Model) -> None:
        tagged = model.tag(list(map(Sentence, self.sentences)))
        if self.supersenses:
            tagged = list(map(with_supersenses, tagged, self.supersenses))
        instances = instances_of(tagged, self.pps, model.candidate_rule, model.convention)
        model.fine_tune(instances, self.epochs, replay=english_replay())


@dataclass(eq=False)
class Changes(Saveable):
    """A model as what corrections have changed in a bundled one, which makes a small file.

    It keeps the corrections too, for a later release whose bundled model is another.
    """

    kind = "changes"

    base: str
    base_checksum: str
    patch: Patch
    corrections: list[Corrections]

    @classmethod
    def of(cls, model: Model, start: StrPath, corrections: Corrections) -> Changes | None:
        """None unless the model began as a bundled one, by name or through such a file."""
        if (base := base_of(start)) is None:
            return None
        earlier = [] if is_bundled(start) else read_saved(start).corrections
        patch = difference(_bundled(base).pipeline, model.pipeline)
        return cls(base, _checksum(base), patch, [*earlier, corrections])

    def applied(self, path: StrPath) -> Model:
        """The changed model. `path` is this file's, for messages."""
        if self.base not in BUNDLED:
            raise ModelFileError(f"no bundled model is named {self.base!r}", "upgrade pparc", path)
        model = _bundled(self.base)
        try:
            if self.base_checksum == _checksum(self.base):
                model.pipeline, model.tagger = patched(model.pipeline, self.patch), True
            else:
                note(f"{path} corrects an earlier {self.base!r}, so its PPs are learnt again")
                for corrections in self.corrections:
                    corrections.teach(model)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            finding = f"its changes do not fit the model {self.base!r} ({error})"
            raise ModelFileError(finding, "copy or train it again", path) from error
        return model


def load_model(path: StrPath = "fast", *, threads: int | None = None) -> Model:
    """The PP model in a file, alone or inside a hook or parser; or a bundled one.

    Args:
        path: The file, or a bundled model's name.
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
    if Path(file).parent == DATA and not model.languages:
        is_multilingual = Path(file).stem == "multilingual"
        model.metadata.languages = (
            (*sorted(trained_languages()),) if is_multilingual else (ENGLISH,)
        )
    if is_bundled(path):
        weights = json.loads(REPAIR_WEIGHTS.read_bytes())
        model.repair_weights = tuple(weights.get(path, model.repair_weights))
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


def english_replay() -> list[Sentence]:
    """Text on which a corrected bundled model is held to its old answers."""
    return [Sentence(sentence.words) for sentence in iter_treebank(DATA / "sample.conllu")]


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


def _checksum(name: str) -> str:
    return hashlib.sha256((DATA / f"{name}.pparc").read_bytes()).hexdigest()

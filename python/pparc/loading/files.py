"""Opening anything that was saved, and the models that come with the package."""

from __future__ import annotations

import copy
import functools
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from pparc.base.errors import InputError, ModelFileError, warn
from pparc.base.files import StrPath
from pparc.base.resources import thread_count
from pparc.catalogue.stored import BUNDLED as BUNDLED
from pparc.catalogue.stored import DATA as DATA
from pparc.catalogue.stored import ENGLISH_DEFAULT, Changes, is_bundled, read_saved
from pparc.catalogue.stored import load_model as load_model
from pparc.corpus.batch import Batch
from pparc.corpus.sentence import Sentence, batches
from pparc.models.model import Model
from pparc.parsing.hook import ModelHook
from pparc.parsing.model_parser import ModelParser
from pparc.parsing.parser import Parser
from pparc.parsing.protocol import Hook
from pparc.text.language import ENGLISH, check_batch
from pparc.text.tagging.tagger import Tagger


def load(path: StrPath, hooks: Iterable[Hook] = (), *, threads: int | None = None) -> Any:
    """Open a model, parser, hook or tagger that `save` wrote, or a bundled model by name.

    Args:
        path: The file, or the name.
        hooks: pparc's own hooks are saved inside a parser. Hand back any of yours here.
        threads: By default, as many as the machine allows.

    Example:
        >>> model = pparc.load("fast")
    """
    if is_bundled(path):
        return load_model(path, threads=threads)
    thread_count(threads)
    content = read_saved(path)
    hooks = list(hooks)
    if isinstance(content, Changes):
        content = content.applied(path)
    if isinstance(content, Parser) and hooks:
        content.restore_hooks(hooks)
    elif hooks:
        raise ModelFileError("this is no parser, so it takes no hooks", path=path)
    for part in content, *(content.hooks if isinstance(content, Parser) else ()):
        user = part.model if isinstance(part, ModelHook) else part
        if isinstance(user, Model | Parser | Tagger):
            user.threads = threads
    return content


def load_parser(path: StrPath = ENGLISH_DEFAULT, *, threads: int | None = None) -> Any:
    """A `Parser`, or a `ModelParser` for a PP model that predicts whole trees.

    Args:
        path: A file or a bundled model's name.
        threads: By default, as many as the machine allows.

    Example:
        >>> (tree,) = pparc.load_parser().parse(pparc.tokenize("Put it on the shelf."))
    """
    content = load(path, threads=threads)
    if isinstance(content, Model) and content.knows_heads:
        return ModelParser(content)
    if not isinstance(content, Parser):
        remedy = "give a file from `pparc train-parser`"
        raise ModelFileError(f"this is a {content.kind} model, not a parser", remedy, path)
    return content


def able_to_tag(model: Model, text: Iterable[Sentence]) -> tuple[Model, Iterator[Sentence]]:
    """Give the model `fast` as its tagger, if it has none and the text has no tags.

    Returns the model, and an iterator over all of the text.
    """
    stream = iter(text)
    first = list(islice(stream, 1))
    if not first or first[0].tags is not None or model.has_tagger:
        return model, chain(first, stream)
    warn("the input has no tags and the model no tagger, so the English `fast` tags it")
    lent = copy.copy(model).set_params(tagger=_english_tagger())
    return lent, chain.from_iterable(map(_require_english, batches(chain(first, stream))))


@functools.cache
def _english_tagger() -> Model:
    return load_model("fast")


def _require_english(batch: list[Sentence]) -> list[Sentence]:
    try:
        check_batch([ENGLISH], Batch(batch), is_strange=False)
    except InputError as error:
        finding = "the model has no tagger, and pparc can lend it one only for English"
        remedy = "give it tagged CoNLL-U, such as `pparc parse` writes"
        raise InputError(finding, remedy, error.path) from None
    return batch

"""Which model reads a text: the one that is named, or else the default for its language."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, TypeVar

from pparc.base.errors import InputError
from pparc.base.files import StrPath
from pparc.base.progress import note
from pparc.catalogue.stored import (
    ENGLISH_DEFAULT,
    as_model,
    awaits_encoder,
    is_bundled,
    shared_model,
)
from pparc.corpus.sentence import Sentence, batches
from pparc.models.model import Model
from pparc.parsing.model_parser import ModelParser
from pparc.text.language import ENGLISH, document_language, in_language, language_code, language_of
from pparc.text.reading import TextReader

MULTILINGUAL, SMALL_MULTILINGUAL = "multilingual", "multilingual-fast"
_REQUESTS_SAMPLED = 20

T = TypeVar("T")


def default_model(language: str) -> str:
    """The bundled model that is used, everywhere, when none is named."""
    return ENGLISH_DEFAULT if language == ENGLISH else MULTILINGUAL


@dataclass
class ModelChoice:
    """The model and the language that the user named. The text decides any that is not named.

    A bundled model is opened once, and shared: copy it before changing it.
    """

    named: Model | StrPath | None = None
    language: str | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        self.language = self.language and language_code(self.language)
        self.model = None if self.named is None else self._opened(self.named)
        self._requests: list[Sentence] = []
        self._tried: dict[str, InputError | None] = {}  # by the name of a default model

    def reader(self, **how: Any) -> TextReader:
        """A `TextReader` with these options, which refuses a document that no model can read."""
        return TextReader(self.model, self.language, prepare=self.prepare, **how)

    def prepare(self, language: str) -> None:
        """Fetch the default model for a language, or raise. A download is tried only once."""
        if self.model or language == ENGLISH:
            return
        if (name := default_model(language)) not in self._tried:
            self._tried[name] = None
            try:
                model = self.for_language(language)
                if awaits_encoder(model):
                    note(f"the model {SMALL_MULTILINGUAL} needs no download, but is less accurate")
                model.decide(Sentence(["."]))
            except InputError as error:
                self._tried[name] = error
        if fault := self._tried[name]:
            finding = f"the text is in {language!r}, and {fault.finding}"
            others = (
                f"use the model {SMALL_MULTILINGUAL}, which needs no download;"
                " or if the text is English, pass --language en"
            )
            raise InputError(finding, f"{fault.remedy}; or {others}")

    def for_language(self, language: str | None) -> Model:
        return self.model or self._opened(default_model(language or ENGLISH))

    def for_document(self, sentences: Iterable[Sentence]) -> tuple[Model, Iterator[Sentence]]:
        """Return the model for one text or treebank, and an iterator over all its sentences."""
        language, stream = document_language(sentences, self.language)
        return self.for_language(language), stream

    def for_request(self, sentence: Sentence) -> tuple[Model, Iterator[Sentence]]:
        """Like `for_document`, but without reading ahead: the requests so far give the language."""
        if len(self._requests) < _REQUESTS_SAMPLED:
            self._served, _ = document_language([*self._requests, sentence], self.language)
            self._requests.append(sentence)
        return self.for_language(self._served), in_language([sentence], self._served)

    def map(
        self, run: Callable[[Model, list[Sentence]], Iterable[T]], batch: Sequence[Sentence]
    ) -> Iterator[T]:
        """Call `run` once for each model that the batch needs, and give the results in order."""
        languages = list(map(language_of, batch))
        models = {language: self.for_language(language) for language in set(languages)}
        chosen = [models[language] for language in languages]
        results = {
            model: iter(run(model, list(compress(batch, (own is model for own in chosen)))))
            for model in dict.fromkeys(chosen)
        }
        return (next(results[model]) for model in chosen)

    def iter_parse(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        for batch in batches(sentences):
            yield from self.map(lambda model, own: ModelParser(model).iter_parse(own), batch)

    def _opened(self, model: Model | StrPath) -> Model:
        if isinstance(model, Model):
            is_as_asked = self.threads in (None, model.threads)
            return model if is_as_asked else copy.copy(model).set_params(threads=self.threads)
        if is_bundled(model):
            return shared_model(str(model), self.threads)
        return as_model(model).set_params(threads=self.threads)

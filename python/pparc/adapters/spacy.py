"""A spaCy component that attaches PPs: `nlp.add_pipe("pparc")`."""

# ruff: noqa: E402
from __future__ import annotations

import sys
import tempfile
import traceback
import weakref
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from pparc.base.errors import InputError, require

require("spacy", "spacy")

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span, SpanGroup, Token
from spacy.util import minibatch

from pparc.attaching.phrases import PHRASE_COLUMNS, Phrase, phrases_of
from pparc.attaching.rows import model_rows
from pparc.base.files import StrPath
from pparc.catalogue.stored import BUNDLED, is_bundled, load_model
from pparc.corpus.attachment import Attachment
from pparc.corpus.conventions import Convention, detect_convention
from pparc.corpus.sentence import Sentence, batches
from pparc.loading.model_choice import ModelChoice
from pparc.models.model import Model
from pparc.models.rows import RowRequest
from pparc.parsing.repair import Advice, Repairer, check_weight, default_weight
from pparc.parsing.scheme import Scheme
from pparc.text.language import language_of
from pparc.text.shown import shown_positions, without_markup

_MODEL_FILE = "model.pparc"


class TokenAttachment(NamedTuple):
    """An `Attachment` between tokens. One that `attach` would list has the rest of its fact."""

    head: Token
    preposition: Token
    object: Token
    probability: float
    alternatives: tuple[tuple[Token, float], ...]
    object_probability: float
    role: str | None
    role_probability: float | None
    supersense: str | None
    subject: Token | None = None
    direct_object: Token | None = None
    negated: bool | None = None
    passive: bool | None = None
    conjuncts: tuple[Token, ...] | None = None


class _AlignedGroups(dict[str, SpanGroup]):
    """The contents of `Doc.spans`, with "pps" made again whenever tokens are merged or split.

    A span holds the numbers of its tokens, which spaCy does not update, and it offers no hook.
    """

    def __init__(self, doc: Doc, offsets: list[Any]) -> None:
        super().__init__(doc.spans.data)
        self._doc, self._offsets = weakref.ref(doc), offsets
        self._align(doc)

    def __getitem__(self, name: str) -> SpanGroup:
        doc = self._doc()
        if super().__getitem__(name) is self._group and doc and len(doc) != self._length:
            self._align(doc)
        return super().__getitem__(name)

    def _align(self, doc: Doc) -> None:
        spans = [doc.char_span(*at, label="PP", alignment_mode="expand") for at in self._offsets]
        self["pps"] = self._group = SpanGroup(doc, name="pps", spans=spans)
        self._length = len(doc)


class PPAttacher(Pipe):  # type: ignore[misc]
    """Sets `Doc._.pps`, `Span._.pps`, `Token._.pp`, and the whole phrases in `Doc.spans["pps"]`.

    Args:
        model: A model's file, or a bundled model's name; by default, the one for the language. It
            is opened at first use, since a saved pipeline brings its own copy.
        language: By default the pipeline's; or if that is "xx", each document's is detected.
        correct: Whether to move the parser's PPs, as `pparc.repair` does.
        weight: In favour of the parser's own choice. By default, the model's weight.
        convention: Of the parser, "preposition" or "ud". By default each document's own.
    """

    def __init__(
        self,
        model: Model | StrPath | None = None,
        *,
        name: str = "pparc",
        language: str | None = None,
        correct: bool = False,
        weight: float | None = None,
        convention: str | None = None,
        threads: int | None = None,
    ) -> None:
        check_weight(weight or 0)
        self.name, self.correct, self.weight, self.threads = name, correct, weight, threads
        self.convention = convention and Convention(convention).heads  # type: ignore[arg-type]
        self.language, self._source = language, model
        self._choice: ModelChoice | None = None

    @property
    def choice(self) -> ModelChoice:
        self._choice = self._choice or ModelChoice(self._source, self.language, self.threads)
        return self._choice

    @property
    def pp_model(self) -> Model:
        """Not `model`, which spaCy takes for a Thinc network."""
        model = self.choice.for_language(self.choice.language)
        model.threads = self.threads or model.threads
        return model

    @pp_model.setter
    def pp_model(self, model: Model) -> None:
        self._source, self._choice = model, None

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, batch_size):
            try:
                self._annotate(docs)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def to_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> None:
        """Keep a copy of the model. A bundled one is only named, in the pipeline's config."""
        file = Path(path, _MODEL_FILE)
        file.parent.mkdir(parents=True, exist_ok=True)
        if self._source is None or is_bundled(self._source):
            file.unlink(missing_ok=True)
        else:
            self.pp_model.save(file)

    def from_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> Self:
        file = Path(path, _MODEL_FILE)
        if file.exists() or self._source not in (None, *BUNDLED):
            self.pp_model = load_model(file)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self.to_disk(folder)
            file = Path(folder, _MODEL_FILE)
            return file.read_bytes() if file.exists() else b""

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        if content:
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                Path(folder, _MODEL_FILE).write_bytes(content)
                self.from_disk(folder)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """For `n_process` where processes are spawned. Models themselves are never pickled."""
        settings = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        return _unpickled, (self.to_bytes() or self._source, settings)

    def _annotate(self, docs: list[Doc]) -> None:
        if self.correct and not all(doc.has_annotation("DEP") for doc in docs):
            raise InputError("there is no parse to correct", "add pparc after the parser")
        texts = list(map(self.choice.reader().text, docs))
        found = self.choice.map(_analyse, list(chain.from_iterable(texts)))
        for doc, sentences in zip(docs, texts, strict=True):
            answers = list(islice(found, len(sentences)))
            attachments = [of_sentence for of_sentence, _ in answers]
            rows = [pp for _, phrases in answers for pp in phrases]
            _store(doc, sentences, attachments, rows)
            doc.spans.data = _AlignedGroups(doc, [pp.phrase_offsets for pp in rows])
            if self.correct and any(attachments):
                self._correct(doc, sentences, attachments)

    def _correct(self, doc: Doc, parses: list[Sentence], found: list[list[Attachment]]) -> None:
        model = self.choice.for_language(language_of(parses[0]))
        of_model = model.convention
        heads = self.convention or detect_convention(parses).heads
        weight = default_weight(model) if self.weight is None else self.weight
        repairer = Repairer(Scheme.of(parses, Convention(heads, of_model.side), of_model), weight)
        edited = [repairer(advice).result() for advice in map(Advice, parses, found)]
        if all(new is old for new, old in zip(edited, parses, strict=True)):
            return
        # All at once: `Token.head` redraws the document at each change, even through a cycle.
        steps = [head and head - word for s in edited for word, head in enumerate(s.heads or (), 1)]
        labels = [
            token.dep if step == token.head.i - token.i else doc.vocab.strings.add(relation)
            for token, step, relation in zip(
                doc, steps, (r for s in edited for r in s.relations or [""] * len(s)), strict=True
            )
        ]
        columns = np.array(steps).astype(np.uint64), np.array(labels, np.uint64)
        doc.from_array(["HEAD", "DEP"], np.column_stack(columns))


@Language.factory(  # type: ignore[untyped-decorator]
    "pparc",
    assigns=["doc._.pps", "span._.pps", "token._.pp", "doc.spans"],
    default_config={
        "model": None,
        "language": None,
        "correct": False,
        "weight": None,
        "convention": None,
        "threads": None,
    },
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    language: str | None,
    correct: bool,
    weight: float | None,
    convention: str | None,
    threads: int | None,
) -> PPAttacher:
    language = language or (None if nlp.lang == "xx" else nlp.lang)
    return PPAttacher(
        model,
        name=name,
        language=language,
        correct=correct,
        weight=weight,
        convention=convention,
        threads=threads,
    )


def _unpickled(model: bytes | str | None, settings: dict[str, Any]) -> PPAttacher:
    component = PPAttacher().from_bytes(model) if isinstance(model, bytes) else PPAttacher(model)
    for key, value in settings.items():
        setattr(component, key, value)
    return component


def _analyse(
    model: Model, sentences: list[Sentence]
) -> Iterator[tuple[list[Attachment], list[Phrase]]]:
    """The model's answers, without showing it spaCy's white-space tokens."""
    shown = (without_markup(sentence.blind()) for sentence in sentences)
    answers = chain.from_iterable(_answers(model, batch) for batch in batches(filter(len, shown)))
    for sentence in sentences:
        places = [0, *shown_positions(sentence)]
        attachments, phrases = next(answers) if len(places) > 1 else ([], [])
        yield [_at(pp, places) for pp in attachments], phrases


def _answers(
    model: Model, batch: list[Sentence]
) -> Iterator[tuple[list[Attachment], list[Phrase]]]:
    rows = model_rows(model, batch, RowRequest(PHRASE_COLUMNS, decisions=True))
    assert rows.decisions is not None
    phrases = iter(phrases_of(rows))
    for attachments, count in zip(rows.decisions.attachments(), rows.counts, strict=True):
        yield attachments, list(islice(phrases, count))


def _at(pp: Attachment, places: list[int]) -> Attachment:
    return pp._replace(
        head=places[pp.head],
        preposition=places[pp.preposition],
        object=places[pp.object],
        alternatives=tuple((places[head], p) for head, p in pp.alternatives),
    )


def _store(
    doc: Doc, sentences: list[Sentence], found: list[list[Attachment]], rows: list[Phrase]
) -> None:
    """Keep plain numbers on each preposition, with words as distances in characters from it.

    These survive serialising a document, joining it to others and merging its tokens.
    """
    for key in list(doc.user_data):
        if isinstance(key, tuple) and key[:2] in (("._.", "pp_record"), ("._.", "pp_fact_record")):
            del doc.user_data[key]
    first, row_of = 0, {(row.head_offsets, row.object_offsets): row for row in rows}
    for sentence, attachments in zip(sentences, found, strict=True):
        spans = sentence.spans or []
        for pp in attachments:
            preposition = doc[first + pp.preposition - 1]
            distances = [0, *(start - preposition.idx for start, _ in spans)]
            preposition._.pp_record = tuple(_at(pp, distances))
            if row := row_of.get((spans[pp.head - 1], spans[pp.object - 1])):
                preposition._.pp_fact_record = _fact_record(row, preposition.idx)
        first += len(sentence)


def _fact_record(row: Phrase, origin: int) -> tuple[Any, ...]:
    words = row.subject_offsets, row.direct_object_offsets, *(row.conjunct_offsets or ())
    subject, direct_object, *conjuncts = (at and at[0] - origin for at in words)
    return subject, direct_object, row.negated, row.passive, row.conjuncts and tuple(conjuncts)


def _pp_of(preposition: Token) -> TokenAttachment | None:
    # spaCy keeps a token's values by its offset, which a merge may have put inside a longer token.
    doc, offsets = preposition.doc, range(preposition.idx, preposition.idx + len(preposition))
    origin = next((at for at in offsets if doc.user_data.get(("._.", "pp_record", at, None))), None)
    if origin is None:
        return None
    pp = Attachment(*doc.user_data["._.", "pp_record", origin, None])

    def token_at(distance: int | None) -> Token | None:
        """None for a word that `Span.as_doc` left behind."""
        start = -1 if distance is None else origin + distance
        if not 0 <= start < doc[-1].idx + len(doc[-1]):
            return None
        return doc.char_span(start, start + 1, alignment_mode="expand")[0]

    head, child = token_at(pp.head), token_at(pp.object)
    if head is None or child is None:
        return None
    others = ((token_at(distance), p) for distance, p in pp.alternatives)
    alternatives = tuple(other for other in others if other[0] is not None)
    tokens: dict[str, Any] = {"head": head, "preposition": preposition, "object": child}
    tokens["alternatives"] = alternatives
    found = TokenAttachment(**pp._asdict() | tokens)
    if not (fact := doc.user_data.get(("._.", "pp_fact_record", origin, None))):
        return found
    subject, direct_object, negated, passive, conjuncts = fact
    return found._replace(
        subject=token_at(subject),
        direct_object=token_at(direct_object),
        negated=negated,
        passive=passive,
        conjuncts=None if conjuncts is None else tuple(filter(None, map(token_at, conjuncts))),
    )


def _pps_of(tokens: Doc | Span) -> list[TokenAttachment]:
    return [pp for token in tokens if (pp := _pp_of(token))]


def _pps_of_document(doc: Doc) -> list[TokenAttachment] | list[dict[str, Any]]:
    """The PPs; and for `Doc.to_json`, dictionaries with each token's index in its place.

    spaCy has no hook for making an extension's value JSON, so this looks at who asks for it.
    `to_json` is compiled and has no frame, but it comes through `get`, from code that names it.
    """
    callers = [frame.f_code for frame, _ in islice(traceback.walk_stack(sys._getframe()), 2, 4)]
    if len(callers) < 2 or callers[0].co_name != "get" or "to_json" not in callers[1].co_names:
        return _pps_of(doc)
    return [dict(zip(pp._fields, _with_indices(pp), strict=True)) for pp in _pps_of(doc)]


def _with_indices(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_with_indices(item) for item in value]
    return value.i if isinstance(value, Token) else value


Token.set_extension("pp_record", default=None, force=True)
Token.set_extension("pp_fact_record", default=None, force=True)
Token.set_extension("pp", getter=_pp_of, force=True)
Span.set_extension("pps", getter=_pps_of, force=True)
Doc.set_extension("pps", getter=_pps_of_document, force=True)

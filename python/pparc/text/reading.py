"""Sentences from whatever a user has: a string, files, folders, or another tool's document."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from pparc.base.errors import InputError, warn_skipped
from pparc.base.files import StrPath, TextFile, display_name, suffix_of
from pparc.base.kinds import Kind, wrong_kind
from pparc.corpus.formats.interchange import document_sentences
from pparc.corpus.formats.parquet import ParquetFile, is_parquet
from pparc.corpus.formats.records import is_named_as_records
from pparc.corpus.formats.tables import has_columns
from pparc.corpus.formats.treebank import sentences_in
from pparc.corpus.sentence import Sentence
from pparc.text.documents import files_under, iter_documents
from pparc.text.language import (
    check_language,
    document_language,
    lacks_spaces,
    language_code,
    settle_language,
)
from pparc.text.markup.formats import FORMAT_OF_SUFFIX, PLAIN, check_format, find_markup
from pparc.text.tokenising.assembly import Origin
from pparc.text.tokenising.tokenizer import Tokenizer, choose_tokenizer

_EXPECTED = "text or a treebank"
_RECORDS = (Kind.TABLE, Kind.JSON, Kind.INSTANCES)
_SENT_ID = re.compile(r"# sent_id = \d+")
_NOWHERE = Origin()
_CHUNKS_SAMPLED, _SAMPLE_STEP, _SAMPLE_LENGTH = 256, 1 << 14, 300


@dataclass
class TextReader:
    """Reads text for a model or a parser, with its tokeniser.

    Args:
        model: A model or a parser. Its own tokeniser is used, and a document in a language that it
            cannot read is refused.
        language: Chooses the tokeniser. By default, each document's is detected.
        format: Of every document. By default, a file's extension says what it is.
        raw: Read no file as a table or a treebank, and every file as plain text unless `format`
            names another.
        text_field: In JSON or a table. Naming any field marks a file of any name as such.
        keep: Other fields, whose values each sentence's `Excerpt` gets.
        prepare: Called with each document's language. If it raises, the document is a bad one.

    Attributes:
        code_words: How many words have been left out as code so far.
        skipped_documents: How many records have been skipped so far.
    """

    model: Any = None
    language: str | None = None
    format: str | None = None
    one_per_line: bool = False
    raw: bool = False
    encoding: str = "utf-8"
    skip_invalid: bool = False
    text_field: str | None = None
    id_field: str | None = None
    language_field: str | None = None
    keep: Sequence[str] = ()
    prepare: Callable[[str], object] | None = None

    def __post_init__(self) -> None:
        check_format(self.format)
        self.format = self.format or (PLAIN if self.raw else None)
        self.language = self.language and language_code(self.language)
        self.code_words = self.skipped_documents = self._bytes_before = 0
        self._file: TextFile | ParquetFile | None = None
        self._accepted: set[str] = set()

    @property
    def bytes_read(self) -> int:
        """Of all files so far, as they are stored."""
        return self._bytes_before + (self._file.bytes_read if self._file else 0)

    def text(self, text: Any) -> list[Sentence]:
        """The sentences of a string, or those that a spaCy or Stanza document already has."""
        if not isinstance(text, str) and (given := document_sentences(text)) is not None:
            return list(self._with_language(given, None))
        return list(self._whole(text, self.format, _NOWHERE))

    def may_read_as_treebank(self, path: StrPath) -> bool:
        is_text = self.format or self.one_per_line or suffix_of(path) in FORMAT_OF_SUFFIX
        return not (is_text or self._is_named_as_records(path))

    def file(self, path: StrPath) -> Iterator[Sentence]:
        """Stream one file as for a treebank, with each record of a table or JSON as a `newdoc`."""
        return _in_one_treebank(self._documents(path))

    def corpus(self, paths: Sequence[StrPath]) -> Iterator[Sentence]:
        """Stream files and folders. A bad file among several is skipped, as a bad document is."""
        for path in paths:
            if path != "-" and not os.path.exists(path):
                raise InputError("cannot read it: no such file", "check the path", path)
        if len(paths) == 1 and not os.path.isdir(paths[0]):
            yield from self._documents(paths[0])
            return
        n_read = 0
        for path in chain.from_iterable(map(files_under, paths)):
            try:
                yield from self._documents(path)
                n_read += 1
            except InputError as error:
                warn_skipped("file", f"{display_name(path)}, from its first fault on", error)
        if not n_read:
            raise InputError("found no file that can be read", "give text files", paths[0])

    def _is_named_as_records(self, path: StrPath) -> bool:
        has_fields = any([self.text_field, self.id_field, self.language_field, self.keep])
        return not self.raw and (has_fields or is_named_as_records(path) or is_parquet(path))

    def _documents(self, path: StrPath) -> Iterator[Sentence]:
        is_named = self._is_named_as_records(path)
        self._bytes_before, self._file = self.bytes_read, None
        if is_named and is_parquet(path):
            self._file = ParquetFile(path)
            return self._records(self._file)
        file = self._file = TextFile(path, self.encoding, _EXPECTED, allow_nul=is_named)
        is_page = file.kind is Kind.MARKUP and not (self.format or self.keep)
        format = "html" if is_page else self.format or FORMAT_OF_SUFFIX.get(suffix_of(path))
        # A pipe has no name, so `format` may be that of its records.
        may_hold_records = not format or (path == "-" and not self.raw)
        if not is_page and (is_named or (may_hold_records and file.kind in _RECORDS)):
            if not is_named and not self.one_per_line:
                _require_text(file)
            return self._records(file)
        if format not in (None, PLAIN):
            return self._whole("".join(file.chunks()), format, Origin(file.name, file.name))
        if self.may_read_as_treebank(path):
            if file.kind is Kind.TREEBANK:
                sentences = sentences_in(file, skip_invalid=self.skip_invalid)
                return self._with_language(sentences, file.name)
            _require_text(file)
        return self._plain(file, path)

    def _whole(self, text: str, format: str | None, origin: Origin) -> Iterator[Sentence]:
        markup = find_markup(text, format)
        prose = markup.prose()
        language = settle_language(prose, origin.language or self.language, markup.language)
        tokenizer = self._tokenizer(language, prose, origin.path)
        self.code_words += markup.code_words
        origin = Origin(origin.document, origin.path, origin.line, language, origin.kept)
        return tokenizer.stream(markup, self.one_per_line, origin, self.skip_invalid)

    def _plain(self, file: TextFile, path: StrPath) -> Iterator[Sentence]:
        """Stream plain text. In `spans`, any line end counts as one character."""
        is_long = len(file.start) > 4 * _SAMPLE_STEP and os.path.isfile(path) and path != "-"
        sample = _sample(path, self.encoding) if is_long and not self.language else file.start
        language = settle_language(sample, self.language)
        tokenizer = self._tokenizer(language, sample, file.name)
        origin = Origin(file.name, file.name, language=language)
        return tokenizer.stream(file.chunks(), self.one_per_line, origin, self.skip_invalid)

    def _records(self, file: TextFile | ParquetFile) -> Iterator[Sentence]:
        fields = self.text_field, self.id_field, self.language_field
        for identity, line, text, language, kept in iter_documents(file, *fields, self.keep):
            try:
                if isinstance(text, InputError):
                    raise text
                origin = Origin(identity, file.name, line, language, kept)
                sentences = list(self._whole(text, self.format, origin))
            except InputError as error:
                error.path = error.path or file.name
                self.skipped_documents += 1
                warn_skipped("document", identity, error)
            else:
                yield from sentences

    def _tokenizer(self, language: str, prose: str, path: str | None) -> Tokenizer:
        self._accept(language, path)
        return choose_tokenizer(self.model.tokenizers if self.model else {}, language, prose, path)

    def _with_language(self, sentences: Iterable[Sentence], path: str | None) -> Iterator[Sentence]:
        language, stream = document_language(sentences, self.language)
        self._accept(language, path)
        return stream

    def _accept(self, language: str, path: str | None) -> None:
        if language in self._accepted:
            return
        if self.model:
            check_language(self.model.languages, language, path)
        if self.prepare:
            self.prepare(language)
        self._accepted.add(language)


def _sample(path: StrPath, encoding: str) -> str:
    """Excerpts from all through a file. Any fault in it is reported when the reading gets there."""
    excerpts: list[str] = []
    with suppress(InputError):
        for chunk in islice(TextFile(path, encoding).chunks(), _CHUNKS_SAMPLED):
            excerpts += (chunk[i : i + _SAMPLE_LENGTH] for i in range(0, len(chunk), _SAMPLE_STEP))
    return " ".join(excerpts)


def _in_one_treebank(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Each document numbers its sentences from 1, but no `sent_id` may come twice in a file."""
    for number, sentence in enumerate(sentences, 1):
        source = sentence.source
        if source and source.excerpt and source.excerpt.document != source.path:
            comments = _SENT_ID.sub(f"# sent_id = {number}", source.text, 1)
            if source.ordinal == 0:
                name = " ".join(str(source.excerpt.document).split())
                comments = f"# newdoc id = {name}\n{comments}"
            sentence = sentence.replace(source=source._replace(text=comments))
        yield sentence


def _require_text(file: TextFile) -> None:
    otherwise = "or pass --raw if it is text"
    if file.kind not in (Kind.TEXT, Kind.MARKUP, Kind.EMPTY, *_RECORDS):
        error = wrong_kind(file.name, file.kind, _EXPECTED)
        error.remedy += f", {otherwise}"
        raise error
    lines = [line for line in file.start[:4096].split("\n") if line.strip()]
    is_vertical = len(lines) >= 5 and sum(map(_is_one_token, lines)) >= 0.9 * len(lines)
    if is_vertical and file.kind in (Kind.TEXT, Kind.TABLE) and not has_columns(file, ["text"]):
        remedy = f"make it CoNLL-U, with an ID and ten columns on each line, {otherwise}"
        raise InputError("this seems to have one token on each line", remedy, file.name, 1)


def _is_one_token(line: str) -> bool:
    """Whether a line holds a word alone, or a word with its number or its tags."""
    cells = line.split()
    if cells[0].isdigit() and len(cells) > 1 and "\t" in line:
        del cells[0]
    has_only_tags = len(cells) < 5 and all(c.isupper() or not c[0].isalpha() for c in cells[1:])
    is_tagged = has_only_tags and not (cells[0].isupper() and len(cells) > 2)
    return len(cells[0]) < 30 and is_tagged and not lacks_spaces(cells[:1])

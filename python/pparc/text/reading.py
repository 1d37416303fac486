"""Sentences from whatever a user has: a string, files, folders, or another tool's document."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from pparc.base.errors import InputError, warn_skipped
from pparc.base.files import StrPath, TextFile, display_name
from pparc.base.kinds import Kind, wrong_kind
from pparc.corpus.formats.interchange import document_sentences
from pparc.corpus.formats.records import is_named_as_records
from pparc.corpus.formats.tables import has_columns
from pparc.corpus.formats.treebank import sentences_in
from pparc.corpus.sentence import Sentence
from pparc.text.documents import files_under, iter_documents
from pparc.text.language import check_language, document_language, lacks_spaces, settle_language
from pparc.text.tokenising.assembly import Origin
from pparc.text.tokenising.tokenizer import Tokenizer, choose_tokenizer

_EXPECTED = "text or a treebank"
_RECORDS = (Kind.TABLE, Kind.JSON, Kind.INSTANCES)
_SENT_ID = re.compile(r"# sent_id = \d+")


@dataclass
class TextReader:
    """Reads text for a model or a parser, with its tokeniser.

    Args:
        model: A model or a parser. Its own tokeniser is used, and a document in a language that it
            cannot read is refused.
        language: Chooses the tokeniser. By default, each document's is detected.
        raw: Read every file as plain text, whatever it seems to be.
        text_field: In JSON or a table; like `id_field`, it marks a file of any name as such.
    """

    model: Any = None
    language: str | None = None
    one_per_line: bool = False
    raw: bool = False
    encoding: str = "utf-8"
    skip_invalid: bool = False
    text_field: str | None = None
    id_field: str | None = None

    def text(self, text: Any, origin: Origin | None = None) -> list[Sentence]:
        """The sentences of a string, or those that a spaCy or Stanza document already has."""
        if not isinstance(text, str) and (given := document_sentences(text)) is not None:
            return list(self._with_language(given, None))
        if not isinstance(text, str):
            raise InputError(f"expected text, but found {type(text).__name__}", "give one string")
        language, tokenizer = self._tokenizer(text, origin.path if origin else None)
        origin = (origin or Origin())._replace(language=language)
        return tokenizer(text, one_per_line=self.one_per_line, origin=origin)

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

    def _documents(self, path: StrPath) -> Iterator[Sentence]:
        is_named = not self.raw and bool(
            self.text_field or self.id_field or is_named_as_records(path)
        )
        file = TextFile(path, self.encoding, _EXPECTED, allow_nul=is_named)
        if is_named:
            return self._records(file)
        if self.raw:
            return self._prose(file)
        if not self.one_per_line:
            if file.kind is Kind.TREEBANK:
                sentences = sentences_in(file, skip_invalid=self.skip_invalid)
                return self._with_language(sentences, file.name)
            _require_text(file)
        return self._records(file) if file.kind in _RECORDS else self._prose(file)

    def _prose(self, file: TextFile) -> Iterator[Sentence]:
        """In `spans`, any line end counts as one character."""
        language, tokenizer = self._tokenizer(file.start, file.name)
        origin = Origin(file.name, file.name, language=language)
        return tokenizer.stream(file.chunks(), self.one_per_line, origin, self.skip_invalid)

    def _records(self, file: TextFile) -> Iterator[Sentence]:
        for identity, line, text in iter_documents(file, self.text_field, self.id_field):
            try:
                if isinstance(text, InputError):
                    raise text
                yield from self.text(text, Origin(identity, file.name, line))
            except InputError as error:
                warn_skipped("document", identity, error)

    def _tokenizer(self, text: str, path: str | None) -> tuple[str, Tokenizer]:
        """The language of a document that begins with this text, and the tokeniser for it."""
        language = settle_language(text, self.language)
        self._check(language, path)
        tokenizers = self.model.tokenizers if self.model else {}
        return language, choose_tokenizer(tokenizers, language, text, path)

    def _with_language(self, sentences: Iterable[Sentence], path: str | None) -> Iterator[Sentence]:
        language, stream = document_language(sentences, self.language)
        self._check(language, path)
        return stream

    def _check(self, language: str, path: str | None) -> None:
        check_language(self.model.languages if self.model else (), language, path)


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

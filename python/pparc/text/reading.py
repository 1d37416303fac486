"""Sentences from whatever a user has: a string, files, folders, or another tool's document."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

from pparc.base.errors import InputError, warn
from pparc.base.files import StrPath, TextFile, display_name
from pparc.base.kinds import Kind, wrong_kind
from pparc.corpus.interchange import document_sentences
from pparc.corpus.sentence import Sentence
from pparc.corpus.treebank import sentences_in
from pparc.text.language import is_plainly_not_english, lacks_spaces
from pparc.text.records import is_named_as_records, iter_documents
from pparc.text.tokenizer import Origin, Tokenizer, choose_tokenizer

_EXPECTED = "text or a treebank"
_SAMPLE_SENTENCES = 20
_LEAST_WORD_F1 = 97
_TOKENISE_IT = "tokenise it with a tool such as Stanza or spaCy, and give its document or CoNLL-U"


@dataclass
class TextReader:
    """Reads text for a model or a parser, with its tokeniser.

    Args:
        tokenizers: The model's own, by language; "" is that of the one treebank that it learnt
            from. With None there is no model, and so no warning of a language that does not suit.
        language: Chooses the tokeniser, and the abbreviations that end no sentence.
        raw: Read every file as plain text, whatever it seems to be.
        text_field: In JSON Lines and CSV; like `id_field`, it marks a file of any name as such.
    """

    tokenizers: Mapping[str, Tokenizer] | None = None
    language: str | None = None
    one_per_line: bool = False
    raw: bool = False
    encoding: str = "utf-8"
    skip_invalid: bool = False
    text_field: str | None = None
    id_field: str | None = None
    _sample: list[Sentence] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        self.tokenizer = choose_tokenizer(self.tokenizers or {}, self.language)

    def text(self, text: Any, origin: Origin | None = None) -> list[Sentence]:
        """The sentences of a string, or those that a spaCy or Stanza document already has."""
        if not isinstance(text, str) and (given := document_sentences(text)) is not None:
            return given
        sentences = self.tokenizer(text, one_per_line=self.one_per_line, origin=origin)
        self._sample += sentences[: _SAMPLE_SENTENCES - len(self._sample)]
        return sentences

    def file(self, path: StrPath) -> Iterator[Sentence]:
        """Stream raw text or a treebank. In `spans`, any line end counts as one character."""
        file = TextFile(path, self.encoding, _EXPECTED)
        if not (self.raw or self.one_per_line):
            if file.kind is Kind.TREEBANK:
                return sentences_in(file, skip_invalid=self.skip_invalid)
            _require_prose(file)
        origin = Origin(file.name, file.name)
        stream = self.tokenizer.stream(file.chunks(), self.one_per_line, origin, self.skip_invalid)
        opening = list(islice(stream, _SAMPLE_SENTENCES - len(self._sample)))
        self._sample += opening
        self.check_language()
        return chain(opening, stream)

    def corpus(self, paths: Sequence[StrPath]) -> Iterator[Sentence]:
        """Stream files and folders. Of several documents, a bad one costs only a warning."""
        for path in paths:
            if path != "-" and not os.path.exists(path):
                raise InputError("cannot read it: no such file", "check the path", path)
        if len(paths) == 1 and not os.path.isdir(paths[0]):
            yield from self._documents(paths[0])
            return
        n_read = 0
        for path in chain.from_iterable(map(_files, paths)):
            try:
                yield from self._documents(path)
                n_read += 1
            except InputError as error:
                warn(f"skipped the rest of {display_name(path)}: {error}")
        if not n_read:
            raise InputError("found no file that can be read", "give text files", paths[0])

    def check_language(self) -> None:
        """Warn, once, if the tokeniser or the model does not suit what has been read so far."""
        own, words = self.tokenizers, [word for s in self._sample for word in s.words]
        if own is None or not words:
            return
        self.tokenizers, score = None, self.tokenizer.word_f1
        languages = ", ".join(sorted(filter(None, own)))
        if lacks_spaces(words):
            other = "" if own else ", to --model multilingual"
            warn(f"the text has no spaces between words, which pparc needs; {_TOKENISE_IT}{other}")
        elif score is not None and score < _LEAST_WORD_F1:
            warn(
                f"the tokeniser gets only {score:.0f}% of this language's words right, as happens"
                f" where clitics need context; {_TOKENISE_IT}"
            )
        elif languages and self.language not in (None, "en", *own):
            warn(
                f"the model has tokenisers for {languages} and not for {self.language}, so"
                f" contractions and elisions are not split; if the text has any, {_TOKENISE_IT}"
            )
        elif self.tokenizer.rules is None and is_plainly_not_english(words):
            other = f"pass --language, with one of {languages}" if languages else ""
            warn(
                "the text does not seem to be English, but is read as English; "
                + (other or "use --model multilingual, or train on a treebank with `# text`")
            )

    def _documents(self, path: StrPath) -> Iterator[Sentence]:
        if self.raw or not (self.text_field or self.id_field or is_named_as_records(path)):
            yield from self.file(path)
            return
        name = display_name(path)
        for identity, line, text in iter_documents(
            path, self.text_field, self.id_field, self.encoding
        ):
            try:
                if isinstance(text, InputError):
                    raise text
                yield from self.text(text, Origin(identity, name, line))
            except InputError as error:
                warn(f"skipped the document {identity}: {error}")
            if len(self._sample) == _SAMPLE_SENTENCES and self.tokenizers is not None:
                self.check_language()
        self.check_language()


def _files(path: StrPath) -> Iterable[StrPath]:
    """The path itself, or the files under a folder in order of name, less the hidden ones."""
    if not os.path.isdir(path):
        yield path
    for folder, folders, files in os.walk(path, onerror=lambda _: None):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found = (os.path.join(folder, name) for name in sorted(files) if not name.startswith("."))
        yield from filter(os.path.isfile, found)


def _require_prose(file: TextFile) -> None:
    otherwise = "or pass --raw if it is text"
    lines = [line for line in next(file.chunks())[:4096].split("\n") if line.strip()]
    first_cells = lines[0].lower().replace('"', "").replace(";", ",").split(",") if lines else []
    is_table = len(first_cells) > 1 and "text" in first_cells
    if is_table or file.kind is Kind.JSON or is_named_as_records(file.name):
        remedy = f"name the field with the text, by `pparc attach --text-field`, {otherwise}"
        raise InputError("this seems to be a table or JSON", remedy, file.name, 1)
    if file.kind not in (Kind.TEXT, Kind.EMPTY):
        error = wrong_kind(file.name, file.kind, _EXPECTED)
        error.remedy += f", {otherwise}"
        raise error
    if len(lines) >= 5 and sum(map(_is_one_token, lines)) >= 0.9 * len(lines):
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

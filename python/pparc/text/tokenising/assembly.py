"""From a text that arrives in pieces to its `Sentence`s, which the core finds in each piece."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from pparc.base import extension
from pparc.base.errors import InputError, warn
from pparc.base.limits import MAX_SENTENCE_BYTES
from pparc.corpus.formats.skipping import Skipped
from pparc.corpus.sentence import CONLLU_COLUMNS, Excerpt, Sentence, Source
from pparc.text.markup.parts import Markup, Treatment

MARKUP = "Markup=Yes"  # in the MISC of a token that models are not shown

PIECE = 1 << 18  # characters
_UNFINISHED_SENTENCES = 3  # at the end of what has been read, where more text may move a boundary


class Origin(NamedTuple):
    """Where a text came from: its document's id, its file, its first line, and its language."""

    document: str | int | None = None
    path: str | None = None
    line: int = 1
    language: str | None = None


def assemble(
    document: Markup | Iterable[str],
    segment: extension.text.Segmenter | None,
    one_per_line: bool,
    origin: Origin,
    skip_invalid: bool,
) -> Iterator[Sentence]:
    """The sentences of a document, or of plain text in pieces, in time linear in its length.

    English needs no `segment`.
    """
    markup = document if isinstance(document, Markup) else Markup("")
    chunks = _pieces(document) if isinstance(document, Markup) else document
    if one_per_line:
        markup.skip_nothing()
    left_out, hidden, whole = ([], [], []) if markup.is_plain else map(markup.spans, Treatment)
    name, path, line, language = origin
    pending, offset, ordinal, awaited = "", 0, 0, 0
    skipped = Skipped(skip_invalid, "sentences")
    for chunk, following in pairwise(chain(chunks, [None])):
        pending += chunk or ""
        is_last = following is None
        if not is_last and len(pending) < awaited:
            continue  # What was held back is not read again and again.
        done = len(pending) if is_last else _last_break(pending, one_per_line)
        is_unbroken = not (done or one_per_line) and len(pending) >= PIECE
        piece = pending if is_unbroken else pending[:done]
        found: Iterable[extension.text.Found] = extension.text.Sentences(
            piece, left_out, hidden, whole, segment, one_per_line, offset > 0, offset, ordinal
        )
        if is_unbroken:
            found = list(found)[:-_UNFINISHED_SENTENCES]
            if found:
                _, spans, *_ = found[-1]
                done = spans[-1][1] - offset
            elif piece.isspace():
                done = len(piece) - 1
        for words, spans, misc, lines, start, written, line_breaks, was_cut in found:
            excerpt = Excerpt(name, start, written)
            source = Source(
                path, line + line_breaks, lines, CONLLU_COLUMNS, ordinal, "", "", excerpt, language
            )
            ordinal += 1
            if was_cut:
                _warn_of_cut(origin)
            try:
                yield Sentence(words, misc=misc, spans=spans, source=source)
            except InputError as error:
                skipped.add(error)

        line += pending.count("\n", 0, done)
        pending, offset = pending[done:], offset + done
        awaited = 0 if done else min(2 * len(pending), MAX_SENTENCE_BYTES)
        if len(pending) > MAX_SENTENCE_BYTES:
            finding = f"no sentence ends within {MAX_SENTENCE_BYTES >> 20} MiB"
            remedy = "split the text with full stops or blank lines"
            raise InputError(finding, remedy, path, line + pending.count("\n", 0, 3))
    skipped.report()


def _pieces(document: Markup) -> list[str]:
    """The offsets of markup count through the whole text, so only plain text is divided."""
    text = document.original
    if not document.is_plain:
        return [text]
    return [text[start : start + PIECE] for start in range(0, len(text), PIECE)]


def _last_break(text: str, one_per_line: bool) -> int:
    """The last place that no sentence can cross, or else 0."""
    return max(0, *map(text.rfind, ["\n"] if one_per_line else ["\n\n", "\n\r\n"]))


def _warn_of_cut(origin: Origin) -> None:
    place = origin.path if origin.document is None else origin.document
    warn(
        f"{'the text' if place is None else place} has a sentence of more than "
        f"{extension.text.LONGEST_SENTENCE} words, which was cut into parts"
    )

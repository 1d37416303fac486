"""From a text that arrives in pieces to its `Sentence`s, which the core finds in each piece."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from pparc.base import extension
from pparc.base.errors import InputError, warn
from pparc.base.limits import MAX_SENTENCE_BYTES
from pparc.corpus.formats.skipping import Skipped
from pparc.corpus.sentence import Sentence
from pparc.text.markup.parts import Markup, Treatment

MARKUP = "Markup=Yes"  # in the MISC of a token that models are not shown

PIECE = 1 << 18  # characters
_UNFINISHED_SENTENCES = 3  # at the end of what has been read, where more text may move a boundary


class Origin(NamedTuple):
    """Where a text came from. The core reads these in this order."""

    document: str | int | None = None
    path: str | None = None
    line: int = 1
    language: str | None = None
    kept: tuple[object, ...] = ()  # the document's fields that go into its rows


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
    if not isinstance(document, Markup):
        found = _in_pieces(document, segment, one_per_line, origin)
    elif document.is_plain and len(text := document.original) > PIECE:
        pieces = (text[start : start + PIECE] for start in range(0, len(text), PIECE))
        found = _in_pieces(pieces, segment, one_per_line, origin)
    else:  # The offsets of markup count through the whole text, so that is not divided.
        if one_per_line:
            document.skip_nothing()
        markup = None if document.is_plain else tuple(map(document.spans, Treatment))
        cutter = extension.text.Sentences(
            document.original, markup, segment, one_per_line, 0, 0, origin
        )
        found = _taken(cutter, origin)
    return _within_limit(found, skip_invalid) if one_per_line else found


def _taken(cutter: extension.text.Sentences, origin: Origin) -> Iterator[Sentence]:
    is_finished = False
    while not is_finished:
        sentences, has_cut, is_finished = cutter.take()
        if has_cut:
            _warn_of_cut(origin)
        yield from sentences


def _in_pieces(
    chunks: Iterable[str],
    segment: extension.text.Segmenter | None,
    one_per_line: bool,
    origin: Origin,
) -> Iterator[Sentence]:
    pending, offset, ordinal, awaited = "", 0, 0, 0
    for chunk, following in pairwise(chain(chunks, [None])):
        pending += chunk or ""
        is_last = following is None
        if not is_last and len(pending) < awaited:
            continue  # What was held back is not read again and again.
        done = len(pending) if is_last else _last_break(pending, one_per_line)
        is_unbroken = not (done or one_per_line) and len(pending) >= PIECE
        piece = pending if is_unbroken else pending[:done]
        cutter = extension.text.Sentences(
            piece, None, segment, one_per_line, offset, ordinal, origin
        )
        found: Iterable[Sentence] = _taken(cutter, origin)
        if is_unbroken:
            found = list(found)[:-_UNFINISHED_SENTENCES]
            if found and found[-1].spans:
                done = found[-1].spans[-1][1] - offset
            elif piece.isspace():
                done = len(piece) - 1
        for sentence in found:
            ordinal += 1
            yield sentence

        origin = origin._replace(line=origin.line + pending.count("\n", 0, done))
        pending, offset = pending[done:], offset + done
        awaited = 0 if done else min(2 * len(pending), MAX_SENTENCE_BYTES)
        if len(pending) > MAX_SENTENCE_BYTES:
            finding = f"no sentence ends within {MAX_SENTENCE_BYTES >> 20} MiB"
            remedy = "split the text with full stops or blank lines"
            raise InputError(finding, remedy, origin.path, origin.line + pending.count("\n", 0, 3))


def _within_limit(lines: Iterator[Sentence], skip_invalid: bool) -> Iterator[Sentence]:
    """The core cuts running text into sentences that are short enough, but leaves a line whole."""
    skipped = Skipped(skip_invalid, "sentences")
    for sentence in lines:
        try:
            sentence.check_length()
        except InputError as error:
            skipped.add(error)
        else:
            yield sentence
    skipped.report()


def _last_break(text: str, one_per_line: bool) -> int:
    """The last place that no sentence can cross, or else 0."""
    return max(0, *map(text.rfind, ["\n"] if one_per_line else ["\n\n", "\n\r\n"]))


def _warn_of_cut(origin: Origin) -> None:
    place = origin.path if origin.document is None else origin.document
    warn(
        f"{'the text' if place is None else place} has a sentence of more than "
        f"{extension.text.LONGEST_SENTENCE} words, which was cut into parts"
    )

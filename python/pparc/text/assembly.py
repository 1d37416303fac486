"""From a sentence's tokens to a `Sentence`, with what CoNLL-U says of how it was written."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from pparc.corpus.multiword import Offsets, word_offsets
from pparc.corpus.sentence import BLANK, Excerpt, Sentence, Source
from pparc.text.normalisation import NormalisedText

MARKUP = "Markup=Yes"  # in the MISC of a token that models are not shown
NO_SPACE = "SpaceAfter=No"

_BREAK = re.compile(r"\s*[^\S \xa0]\s*")


class SentenceTokens(NamedTuple):
    """A sentence's tokens, in a normalised text."""

    offsets: list[Offsets]
    forms: list[str]
    splits: Sequence[list[str] | None]  # the words of each multiword token
    markup: set[Offsets]  # of the whole paragraph
    was_cut: bool


def assemble(tokens: SentenceTokens, clean: NormalisedText, shift: int, source: Source) -> Sentence:
    """The sentence, with spans in a document in which `clean`'s original starts at `shift`."""
    text, excerpt = clean.text, source.excerpt
    assert excerpt is not None

    def in_document(offsets: list[Offsets]) -> list[Offsets]:
        moved = map(clean.original_offsets, offsets) if clean.has_moved else offsets
        return [(start + shift, end + shift) for start, end in moved]

    words, spans = tokens.forms, in_document(tokens.offsets)
    misc = [NO_SPACE if text[end : end + 1].strip() else BLANK for _, end in tokens.offsets]
    is_plain = excerpt.text == text[tokens.offsets[0][0] : tokens.offsets[-1][1]]
    written = excerpt.text if is_plain else _with_plain_gaps(excerpt, spans, misc)
    lines = [source.text, f"# text = {on_one_line(written)}"]
    if tokens.markup and not tokens.markup.issuperset(tokens.offsets):
        for place, offsets in enumerate(tokens.offsets):
            if offsets in tokens.markup:
                misc[place] = MARKUP if misc[place] == BLANK else f"{MARKUP}|{misc[place]}"

    if any(tokens.splits):  # A source keeps multiword lines only among all the others.
        columns = zip(words, misc, spans, tokens.splits, tokens.offsets, strict=True)
        words, misc, spans = [], [], []
        for form, note, span, parts, (start, _) in columns:
            if parts:
                numbers = f"{len(words) + 1}-{len(words) + len(parts)}"
                lines.append(_line(numbers, on_one_line(excerpt.at(*span)), note))
            for word in parts or [form]:
                words.append(word)
                misc.append(BLANK if parts else note)
                lines.append(_line(str(len(words)), word, misc[-1]))
            spans += in_document(word_offsets(form, parts, start)) if parts else [span]
    if not (is_plain and written.isascii()):
        words = [unicodedata.normalize("NFC", word) for word in words]
    return Sentence(
        words,
        misc=misc if misc.count(BLANK) < len(misc) else None,
        spans=spans,
        source=source._replace(text="\n".join(lines)),
    )


def on_one_line(text: str) -> str:
    """Text as a CoNLL-U file can hold it: in NFC, with a space for each line break or tab."""
    return unicodedata.normalize("NFC", text if text.isprintable() else _BREAK.sub(" ", text))


def _with_plain_gaps(excerpt: Excerpt, spans: list[Offsets], misc: list[str]) -> str:
    """The tokens as written, with nothing between them but white space."""
    parts: list[str] = []
    for ((start, end), (following, _)), note in zip(pairwise(spans), misc, strict=False):
        gap = excerpt.at(end, following)
        parts += excerpt.at(start, end), "" if note == NO_SPACE else gap if gap.isspace() else " "
    return "".join([*parts, excerpt.at(*spans[-1])])


def _line(number: str, form: str, misc: str) -> str:
    return f"{number}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}"

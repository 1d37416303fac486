"""Tokens as they are written. One token may hold several words: "du" is "de" and "le"."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from pparc.corpus.sentence import BLANK, Sentence

Offsets = tuple[int, int]

_RANGE_LINE = re.compile(r"^(\d+)-(\d+)\t([^\t\n]+)(.*)$", re.MULTILINE)


class SurfaceToken(NamedTuple):
    form: str
    words: list[str]
    space_after: bool


def surface_tokens(sentence: Sentence) -> list[SurfaceToken]:
    """A sentence's tokens, from the multiword lines of its source and from `SpaceAfter`."""
    lines = _RANGE_LINE.findall(sentence.source.text) if sentence.source else []
    ranges = {int(first) - 1: (int(last), form, rest) for first, last, form, rest in lines}
    misc = sentence.misc or [BLANK] * len(sentence)
    tokens, start = [], 0
    while start < len(sentence):
        end, form, notes = ranges.get(start) or (start + 1, sentence.words[start], misc[start])
        tokens.append(SurfaceToken(form, sentence.words[start:end], "SpaceAfter=No" not in notes))
        start = max(end, start + 1)
    return tokens


def word_offsets(form: str, words: Sequence[str], start: int) -> list[Offsets]:
    """The offsets of a token's words.

    If the words spell the token, each gets its own letters. Otherwise each gets the whole token.
    """
    if "".join(words) == form:
        return list(pairwise(accumulate(map(len, words), initial=start)))
    return [(start, start + len(form))] * len(words)


def offsets_in_text(sentence: Sentence) -> list[Offsets]:
    """Where each word of a treebank's sentence is in its `# text`."""
    text = sentence.source.comment("text") if sentence.source else None
    if not text:
        raise sentence.error("the sentence has no `# text` line", "this needs its raw text")
    offsets: list[Offsets] = []
    for form, words, _ in surface_tokens(sentence):
        start = text.find(form, offsets[-1][1] if offsets else 0)
        if start < 0:
            finding = f"{form!r} is not in the sentence's `# text`"
            raise sentence.error(finding, "make the text and the words agree", len(offsets) + 1)
        offsets += word_offsets(form, words, start)
    return offsets

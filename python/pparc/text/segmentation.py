"""Where the sentences of a paragraph end."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex
from sentencex import get_sentence_boundaries

from pparc.corpus.multiword import Offsets
from pparc.text.english_rules import EMOTICON

LONGEST_SENTENCE = 500  # tokens, past which a sentence of running text is cut

# sentencex ends no sentence between two of these, however far apart and unrelated they are.
_PAIRED = re.compile(r"""["()\[\]{}<>“”„‘‚«»‹›「」『』（）`\t\r\n]|(?<!\w)['’]|['’](?!\w)|--+""")
_EMOTICON = regex.compile(EMOTICON, regex.VERBOSE)
_MAY_BE_A_FACE = re.compile(r"[:;=^][-_()DPp/^]|<3|[\u2600-\u27bf\U0001f000-\U0001faff]")
_FACE = regex.compile(rf"{EMOTICON}|\p{{Extended_Pictographic}}", regex.VERBOSE)
_OPENER = re.compile(r"(?:The|This|That|There|It|I|We|You|He|She|They|My|Our|But|So|What)\b")
_CLOSERS = frozenset("\"')]”’»")
_ALPHANUMERIC = re.compile(r"[^\W_]")


def sentence_starts(text: str, prose: str, tokens: Sequence[Offsets], language: str) -> list[int]:
    """The tokens that begin a sentence. `prose` is `text` with spaces in place of its markup."""
    masked = _PAIRED.sub(lambda paired: " " * len(paired[0]), prose)
    ends = [
        found["start_index"] + len(masked[found["start_index"] : found["end_index"]].rstrip())
        for found in get_sentence_boundaries(language, masked)[:-1]
    ]
    ends += _after_faces(text, tokens)
    starts = [0]
    for end in sorted(ends):
        first = bisect_left(tokens, (end, 0))
        if not starts[-1] < first < len(tokens) or tokens[first - 1][1] > end:
            continue
        while first < len(tokens) and _trails(text, prose, tokens[first - 1], tokens[first]):
            first += 1
        if first == len(tokens):
            break
        # In `"Go!" he said`, the stop ends only the quotation.
        goes_on = text[tokens[first - 1][0]] in _CLOSERS and text[tokens[first][0]].islower()
        if not goes_on and _ALPHANUMERIC.search(prose, tokens[starts[-1]][0], end):
            starts.append(first)
    if len(starts) > 1 and not _ALPHANUMERIC.search(prose, tokens[starts[-1]][0]):
        starts.pop()
    return starts


def pieces(text: str, tokens: Sequence[Offsets], first: int, end: int) -> Iterator[tuple[int, int]]:
    """A sentence that is too long, cut at line breaks, semicolons or commas where it has any."""

    def merit(place: int) -> tuple[bool, bool, bool, bool, int]:
        last, gap = text[slice(*tokens[place - 1])], text[tokens[place - 1][1] : tokens[place][0]]
        return last in ".;:", "\n" in gap, last == ",", bool(gap), place

    while end - first > LONGEST_SENTENCE:
        place = max(range(first + LONGEST_SENTENCE // 2, first + LONGEST_SENTENCE + 1), key=merit)
        yield first, place
        first = place
    yield first, end


def _trails(text: str, prose: str, previous: Offsets, token: Offsets) -> bool:
    """Whether a token after a sentence's last stop still belongs to that sentence."""
    start, end = token
    if start == previous[1] and (text[start] != "(" or prose[start] == " "):
        return not _ALPHANUMERIC.search(prose, start, end)
    return text[start] in ")]”»" or bool(_EMOTICON.fullmatch(text, start, end))


def _after_faces(text: str, tokens: Sequence[Offsets]) -> Iterator[int]:
    """People end a sentence with an emoticon or an emoji, and leave out the stop."""
    if _MAY_BE_A_FACE.search(text):
        for (start, end), (following, _) in pairwise(tokens):
            is_face = text[following].isupper() and _FACE.match(text, start, end)
            if is_face and (text[start].isascii() or _OPENER.match(text, following)):
                yield end

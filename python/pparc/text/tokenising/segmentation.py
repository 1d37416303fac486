"""Sentences and words in languages other than English, whose rules are in cpp/text."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex
from sentencex import get_sentence_boundaries

from pparc.corpus.multiword import Offsets
from pparc.text.tokenising.learnt_rules import LearntRules

Token = tuple[int, int, bool, list[str] | None]  # offsets, whether it starts a sentence, its words

# For any other code, sentencex silently uses the rules of another language, mostly English.
SENTENCEX_LANGUAGES = frozenset(
    "am ar bg bn ca da de el es fi fr gu hi hy it ja kk kn ml mr my nl pa pl pt ru sk ta te".split()  # noqa: SIM905
)

# sentencex ends no sentence between two of these, however far apart and unrelated they are.
_PAIRED = re.compile(r"""["()\[\]{}<>“”„‘‚«»‹›「」『』（）`\t\r\n]|(?<!\w)['’]|['’](?!\w)|--+""")
_STOP = regex.compile(
    r"""[\p{Sentence_Terminal}--[.!?]]
      | (?<! \b(?:\p{Lu}|Dr|Prof) | \.\p{L} | \. ) \. (?= \s++[^\p{Ll}] )
      | [!?] (?= \s++[^\p{Ll}] | \p{Lo} )""",
    regex.VERBOSE | regex.V1,
)
_OPENING = regex.compile(r"[\w\p{Ps}¿¡“„«]")
_CLOSING = regex.compile(r"[\p{Pe}”\p{Sentence_Terminal}]|»(?!\w)")
_CLOSERS = frozenset("\"')]”’»")


def segment(rules: LearntRules, language: str, is_one_sentence: bool, prose: str) -> list[Token]:
    """The tokens of a paragraph that has spaces in place of its markup."""
    tokens = rules.tokens(prose)
    starts = [0] if is_one_sentence else list(_sentence_starts(prose, tokens, language))
    found: list[Token] = []
    for first, last in pairwise([*starts, len(tokens)]):
        own = tokens[first:last]
        forms = [" ".join(prose[start:end].split()) for start, end in own]
        for place, (form, words) in enumerate(zip(forms, rules.split(forms), strict=True)):
            # A word that has a space in it may be written across two lines.
            found.append((*own[place], place == 0, words or ([form] if " " in form else None)))
    return found


def _sentence_starts(prose: str, tokens: Sequence[Offsets], language: str) -> Iterator[int]:
    yield (latest := 0)
    for end in _stops(_PAIRED.sub(lambda paired: " " * len(paired[0]), prose), language):
        first = bisect_left(tokens, (end, 0))
        if not latest < first < len(tokens) or tokens[first - 1][1] > end:
            continue
        stop = prose[slice(*tokens[first - 1])]
        if stop[-1] == "." and stop[-2:-1].isalnum():
            continue  # The treebank has it as an abbreviation or an ordinal.
        while first < len(tokens) and _trails(prose, tokens[first - 1], tokens[first]):
            first += 1
        if first == len(tokens):
            return
        # In `"Va !" dit-il`, the stop ends only the quotation.
        if not (prose[tokens[first - 1][0]] in _CLOSERS and prose[tokens[first][0]].islower()):
            yield (latest := first)


def _stops(text: str, language: str) -> list[int]:
    """The offset after each stop that may end a sentence."""
    if language not in SENTENCEX_LANGUAGES:
        return [stop.end() for stop in _STOP.finditer(text)]
    return [
        found["start_index"] + len(text[found["start_index"] : found["end_index"]].rstrip())
        for found in get_sentence_boundaries(language, text)[:-1]
    ]


def _trails(prose: str, previous: Offsets, token: Offsets) -> bool:
    """Whether a token after a sentence's last stop still belongs to that sentence."""
    start = token[0]
    is_attached = start == previous[1] and not _OPENING.match(prose, start)
    return is_attached or bool(_CLOSING.match(prose, start))

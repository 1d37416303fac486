"""Undoing what typesetting and the web do to words, while keeping the way back to the original."""

from __future__ import annotations

import html
import unicodedata
from bisect import bisect_left, bisect_right
from html.entities import html5

import regex

from pparc.corpus.multiword import Offsets
from pparc.text.language import english_words

_ENTITY = r"&(?:\#\d{1,7}|\#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,30});"
# Joiners and tags belong to emoji, and joiners also to the spelling of Persian and Indic words.
_INVISIBLE = (
    r"[\p{Cf}--[\u200c\u200d\U000e0020-\U000e007f]]"
    r"|[\u200c\u200d](?<=(?:^|[\p{Latin}\p{Cyrillic}\p{P}\s\u200b]).)"
)
_ODDITY = regex.compile(
    rf"""(?=[&\-\P{{ASCII}}\p{{Cc}}])(?:
      (?P<entity> {_ENTITY} )
    | (?P<hyphen> (?<=\p{{L}}) [-\u00ad\u2010] [ \t]* (?:\r\n?|\n) [ \t]* (?=\p{{L}}) )
    | (?P<colour> \x1b\[[\d;]{{0,30}}m )
    | (?P<gap> (?<=[.,;:!?])\u200b(?=\p{{Lu}}\p{{Ll}}) | [\p{{Cc}}--[\t\n\r]] | [\s--[\t\n\r\ ]] )
    | (?P<invisible> {_INVISIBLE} )
    | (?P<line_end> \r(?!\n) )
    | (?P<dash> [\u2010\u2011] )
    | (?P<styled> [\ufb00-\ufb06\uff10-\uff19\uff21-\uff3a\uff41-\uff5a\U0001d400-\U0001d7ff] )
    )""",
    regex.VERBOSE | regex.V1,
)
_REPLACEMENTS = {"gap": " ", "invisible": "", "colour": "", "line_end": "\n", "dash": "-"}
_WORD_BEFORE = regex.compile(r"(?r)(-?)(\p{L}{1,40})")
_WORD_AFTER = regex.compile(r"(\p{L}{1,40})(-?)")
_BOUND_SUFFIXES = {"ing", "ers", "ment", "ments", "able", "ably", "ness", "less", "ally", "ted"}


class NormalisedText:
    """A text with entities decoded, broken words joined, ligatures spelt out and invisible
    characters dropped. With `join_lines` off, no word goes on into the next line.

    Example:
        >>> clean = NormalisedText("a \\ufb01eld")
        >>> clean.text, clean.original_offsets((2, 7))
        ('a field', (2, 6))
    """

    def __init__(self, original: str, *, join_lines: bool = True) -> None:
        self._starts: list[int] = []  # of each replacement that changed the length, in `text`
        self._edits: list[tuple[int, int, int]] = []  # its end there, and its original offsets
        pieces, done, length = list[str](), 0, 0
        for match in _ODDITY.finditer(original):
            start, end = match.span()
            new = _replacement(match) if join_lines or not match["hyphen"] else match[0]
            pieces += original[done:start], new
            length += start - done
            if len(new) != end - start:
                # A hyphen that stays is itself, and only the line break after it goes.
                kept = int(new.startswith("-") and bool(match["hyphen"]))
                self._starts.append(length + kept)
                self._edits.append((length + len(new), start + kept, end))
            done, length = end, length + len(new)
        self.text = "".join([*pieces, original[done:]])

    def original_offsets(self, offsets: Offsets) -> Offsets:
        """Where a stretch of `text` came from. What was dropped at its ends is left outside."""
        start, end = offsets
        if before := bisect_right(self._starts, start):
            edge, old_start, old_end = self._edits[before - 1]
            start = old_start if start < edge else old_end + start - edge
        if before := bisect_left(self._starts, end):
            edge, _, old_end = self._edits[before - 1]
            end = old_end + max(end - edge, 0)
        return start, end

    @property
    def has_moved(self) -> bool:
        """Whether any offsets differ from the original's."""
        return bool(self._edits)


def _replacement(match: regex.Match[str]) -> str:
    found: str = match[0]
    if match.lastgroup == "entity":
        if found[1] != "#" and found[1:] not in html5:
            return found
        decoded = html.unescape(found)
        return " " if decoded.isspace() else NormalisedText(decoded).text
    if match.lastgroup == "hyphen":
        return "" if found[0] == "\u00ad" else _line_end_hyphen(match)
    if match.lastgroup == "styled":
        return unicodedata.normalize("NFKC", found)
    return _REPLACEMENTS[match.lastgroup]


def _line_end_hyphen(match: regex.Match[str]) -> str:
    """Nothing within "trans-ported", the hyphen in "well-known", and a space too in "pre- and"."""
    earlier, left = _WORD_BEFORE.match(match.string, 0, match.start()).groups()
    right, later = _WORD_AFTER.match(match.string, match.end()).groups()
    if left[-1].islower() and right[0].isupper():
        return "-"
    left, right = (unicodedata.normalize("NFKC", part).lower() for part in (left, right))
    known = english_words()
    if left + right in known:
        return ""
    if right in ("and", "or") and not (earlier or later):
        return "- "
    is_short = min(len(left), len(right)) < 3 and not (earlier or later)
    is_compound = left in known and right in known and right not in _BOUND_SUFFIXES
    return "-" if is_compound and not is_short else ""

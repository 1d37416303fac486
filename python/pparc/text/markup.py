"""Layout and decoration in plain text and Markdown: what divides it, and what is no word."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex

from pparc.corpus.multiword import Offsets

_LINE = re.compile(r"^[^\S\n]*+([^\n]*)", re.MULTILINE)
_QUOTING = re.compile(r"(?:>[> ]{0,20}(?:\s+|$))?")
_RULE = re.compile(r"(?:([-=*_~])(?: ?\1){2,}+|(?:```|~~~)[\w+-]*|\|[-:| ]++)\s*$")
_LEADER = re.compile(
    r"""(?: (?P<heading> \#{1,6} | \| )
          | (?P<bullet> [-*+–—·] (?:\ \[[ xX]\])? | o(?=\s+[A-Z]) )
          | (?P<number> \d\d?(?:\.\d\d?){0,3}[.)] | \((?:\d\d?|[a-z]|[ivx]{2,4})\) | [a-z][.)] )
        ) [ \t]+ (?=\S)
      | (?P<symbol> [•‣⁃∙→⇒\u25a0-\u25ff★☆☐-☒✅✓✔✗✘❌❖➔➡➢➤🔸🔹👉\uf0a7\uf0b7] ) \ufe0f? \s*""",
    re.VERBOSE,
)
_WRAPPED_LINE = 50  # characters; a shorter line was ended on purpose
_UNFINISHED = re.compile(r"(?:,|\b(?:an?|the|of|to|in|on|at|by|for|from|with|and|or))$")

_PICTURE = r"\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"
_TAGS = "a|b|i|u|p|br|em|strong|span|div|li|ul|ol|h[1-6]|code|sub|sup|img"
_MAY_HOLD_MARKUP = re.compile(r"[*_`~<\]\xa9\xae\u2022-\U0010ffff]")
# Each alternative captures its marks in `mark`. Repeats that may fail are bounded.
_INLINE = regex.compile(
    rf"""(?=[^A-Za-z\s])(?:
      (?P<mark> \p{{RI}}{{1,2}} | [\d\#*]\ufe0f?\u20e3 | {_PICTURE}(?:\u200d{_PICTURE})*+
              | [•‣⁃\u25a0-\u25ff✓✗✘➢➤] | </?(?:{_TAGS})(?:\s[^<>@]{{0,300}}+)?/?> )
    | (?P<mark>!?\[) (?= [^\[\]]{{0,300}}+
        (?P<mark> \]\( (?:[^\s()]|\([^\s()]{{0,99}}+\)){{0,500}}+ (?:\ "[^"]{{0,99}}+")? \) ) )
    | (?<![\w`]) (?P<mark>`) (?= [^`\n]{{1,200}}+ (?P<mark>`) (?!`) )
    | (?<![\w*/=.~]) (?!__[a-z_]{{1,30}}__) (?P<mark> (?P<pair>\*{{1,3}}+|_{{1,3}}+|~~) ) (?=\S)
        (?= .{{1,300}}? (?<=[^\s*]) (?P<mark>(?P=pair)) (?![\w*]|\.\w) )
    )""",
    regex.VERBOSE | regex.DOTALL,
)


class Block(NamedTuple):
    """A paragraph, heading or list item. No sentence runs from one into the next."""

    start: int
    end: int
    leaders: list[Offsets]  # bullets, numbers, and the marks of headings and quoted mail


def blocks(text: str, *, one_per_line: bool = False) -> Iterator[Block]:
    """The blocks of a text, whose first line is taken to continue an earlier one."""
    block, kind, previous = None, None, ""
    for line in _LINE.finditer(text):
        start, end = line.span(1)
        leaders, found = [], None
        if line.start() and (quoting := _QUOTING.match(text, start, end)):
            if quoting[0]:
                leaders.append((start, start + len(quoting[0].rstrip())))
            if quoting.end() == end or _RULE.match(text, quoting.end(), end):
                found = "heading"
            elif leader := _LEADER.match(text, quoting.end(), end):
                # In wrapped prose, a line may well begin with the "14." of a date.
                continues = block and not kind and previous[-1].isalpha() and leader[0][:2] != "1."
                if not (leader["number"] and continues and len(previous) > _WRAPPED_LINE / 2):
                    found = leader.lastgroup
                    leaders.append((leader.start(), leader.start() + len(leader[0].rstrip())))
        is_flush_capital = start == line.start() and line[1][:1].isupper()
        is_short = len(previous) < _WRAPPED_LINE
        leaves_list = kind and is_flush_capital and is_short and not _UNFINISHED.search(previous)
        if block and (one_per_line or found or kind == "heading" or leaves_list or start == end):
            yield block
            block = None
        if block:
            block.leaders.extend(leaders)
            block = Block(block.start, end, block.leaders)
        elif start < end:
            block, kind = Block(start, end, leaders), found
        previous = line[1].rstrip()
    if block:
        yield block


def find_markup(text: str, block: Block) -> list[Offsets]:
    """In order, the offsets of a block's leaders, emoji, marks of emphasis, and link targets."""
    found = list(block.leaders)
    if _MAY_HOLD_MARKUP.search(text, block.start, block.end):
        for match in _INLINE.finditer(text, block.start, block.end):
            found += match.spans("mark")
    kept: list[Offsets] = []
    for start, end in sorted(found, key=lambda span: (span[0], -span[1])):
        if not kept or start >= kept[-1][1]:
            kept.append((start, end))
    return kept

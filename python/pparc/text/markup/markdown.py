"""Markdown's code, tables, links and emphasis. The core itself finds headings and lists."""

from __future__ import annotations

import re
from typing import Any

import pyromark

from pparc.corpus.multiword import Offsets
from pparc.text.markup.parts import BLANK_LINE, Markup, Role

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_MARKDOWN_SIGNS = "*", "_", "`", "~~", "|", "](", "][", "\n    ", "\n\t"
_EMPHASIS_WIDTHS = {"Emphasis": 1, "Strong": 2, "Strikethrough": 2}
_NOT_EMPHASIS = re.compile(r"(?<=[\w/=.])[*_~](?![*_]?[A-Z])|__[a-z_]+__|~[^~]|\*\.\w")
# The last mark opens a quotation, as in "`one' and `two'", or stands for an apostrophe.
_NOT_CODE = re.compile(r"`++\S.*[\s(]`+|` .*`|`(?:s|t|m|d|ll|re|ve) .*`", re.DOTALL)
_FENCE = re.compile(r"(?P<fence>```+|~~~+) *(?P<language>[\w{.][^\s~]*(?![^\n]*~))?.*")
_SIGN_OF_CODE = re.compile(
    r"[\w\]]\((?! |s\))|[={}]|\w_\w|\$[a-z]|\s--?[a-z]|\bSELECT\b|^\s*(?:[$#]|import|for .*:$)\s",
    re.MULTILINE,
)
_LINK_DEFINITION = re.compile(
    r"""^ {0,3}\[[^\]^\n]+\]: +\S*[/#]\S*(?: +["(].*)?\s*?$""", re.MULTILINE
)
_SIGN_OF_PROSE = re.compile(r"[a-z]{2} [a-z]+[.!?][\"?)]?(?:\s|$)|(?: [a-z]+){6}|<[a-z/]")
_PIPED_ROW = re.compile(r"^ *\|.*\|[ \r]*$", re.MULTILINE)


def read_markdown(markup: Markup) -> None:
    """Parse only the paragraphs that could hold markup, unless a fence may span several."""
    text = markup.text
    if "```" in text or "~~~" in text or "]: " in text:
        _parse_markdown(markup, text, 0)
    else:
        for start, end in _paragraphs_with(_MARKDOWN_SIGNS, text):
            _parse_markdown(markup, text[start:end], start)
    for definition in _LINK_DEFINITION.finditer(text) if "]: " in text else ():
        markup.mark(*definition.span(), Role.SKIPPED)  # The parser reports none.
    for row in _PIPED_ROW.finditer(text) if "|" in text else ():  # These need no heading row.
        for place in range(*row.span()):
            if text[place] == "|" and text[place - 1] != "\\" and markup.is_prose(place):
                markup.mark(place, place + 1, Role.SKIPPED)


def _paragraphs_with(signs: tuple[str, ...], text: str) -> list[Offsets]:
    places = []
    for sign in signs:
        place = text.find(sign) if sign[-1] in text else -1
        while place >= 0:
            places.append(place + len(sign) - 1)
            place = text.find(sign, place + len(sign))
    found, end = [], 0
    for place in sorted(places):
        if place >= end:
            start = max(end, *(text.rfind(blank, end, place) for blank in ("\n\n", "\n\r\n")))
            blank = BLANK_LINE.search(text, place)
            end = blank.start() if blank else len(text)
            found.append((start, end))
    return found


def _parse_markdown(markup: Markup, text: str, shift: int, has_blocks: bool = True) -> None:
    previous_end = table_edge = 0
    events: Any = pyromark.events_with_range(text, options=_OPTIONS)
    for event, place in events:
        start, end = place["start"] + shift, place["end"] + shift
        match event:
            case {"Text": _}:
                pass
            case {"Start": "Emphasis" | "Strong" | "Strikethrough" as name}:
                if not _NOT_EMPHASIS.match(markup.text, start):
                    markup.mark(start, start + _EMPHASIS_WIDTHS[name], Role.HIDDEN)
                    markup.mark(end - _EMPHASIS_WIDTHS[name], end, Role.HIDDEN)
            case {"Start": {"Link": _} | {"Image": _}}:
                end = start + 1 + (markup.text[start] == "!")
                if markup.text[start] != "<":
                    markup.mark(start, end, Role.HIDDEN)
            case {"End": "Link" | "Image"} if markup.text[start] != "<":
                # "[4]" is a citation mark, even where it is also a link.
                is_citation = markup.text[start + 1 : previous_end].isdigit()
                markup.mark(start if is_citation else previous_end, end, Role.HIDDEN)
            case {"Code": _} if not _NOT_CODE.fullmatch(markup.text, start, end):
                width = end - start - len(markup.text[start:end].lstrip("`"))
                markup.mark_code(start, end, (start + width, end - width))
            case {"Start": {"CodeBlock": kind}} if has_blocks:
                _code_block(markup, start, end, is_fenced=kind != "Indented")
            case {"Start": {"Table": _}}:
                table_edge = start
            case {"Start": "TableCell"} | {"End": "Table"}:
                markup.mark(table_edge, start if "Start" in event else end, Role.SKIPPED)
                table_edge = end
        previous_end = end


def _code_block(markup: Markup, start: int, end: int, is_fenced: bool) -> None:
    """Plain text also indents its paragraphs and draws lines of tildes, and they are not lost."""
    block = markup.text[start:end]
    is_code = bool(_SIGN_OF_CODE.search(block)) and not _SIGN_OF_PROSE.search(block)
    if is_fenced and (opening := _FENCE.match(block)):
        is_closed = block[opening.end() :].rstrip().endswith(opening["fence"])
        markup.is_open |= not is_closed
        if block[0] == "`":
            is_code = is_closed or bool(opening["language"])
        else:
            is_code = is_closed and (is_code or bool(opening["language"]))
    if is_code:
        markup.mark(start, end, Role.SKIPPED)
    else:
        flush = re.sub(r"(?m)^(?:[ \t](?=.*\S)|[`~](?=``|~~))", ".", block)
        _parse_markdown(markup, flush, start, has_blocks=False)

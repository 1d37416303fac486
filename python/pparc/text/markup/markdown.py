"""Markdown, as CommonMark and GitHub define it. The core itself finds headings and lists."""

from __future__ import annotations

import re
from typing import Any

import pyromark

from pparc.text.markup.html import read_tags_at
from pparc.text.markup.parts import Markup, Treatment

_OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_FOOTNOTES
)
# The parser's own option would take any text between two rules for front matter.
_FRONT_MATTER = re.compile(
    r" ?(---|\+\+\+)\s*?\n(?:#.*\n)*[\w\"-]+ *[:=](?s:.*?)\n(?:\1|\.\.\.)[ \r]*$", re.MULTILINE
)
_TABLE_RULING = re.compile(r"(?<!\\)\||^[ >|:\r-]+$", re.MULTILINE)
_TAG_START = re.compile("<")


def read_markdown(markup: Markup) -> None:
    text = markup.text
    if front_matter := _FRONT_MATTER.match(text):
        markup.leave_out(*front_matter.span())
        text = "\n" * front_matter.end() + text[front_matter.end() :]
    tags: list[int] = []
    depth = previous_end = 0
    events: Any = pyromark.events_with_range(text, options=_OPTIONS)
    for event, place in events:
        start, end = place["start"], place["end"]
        if not depth:
            _skip_link_definitions(markup, text, previous_end, start)
        depth += ("Start" in event) - ("End" in event)
        match event:
            case {"Text": _}:
                if text[start - 1 : start] == "\\" and previous_end != start:
                    markup.mark(start - 1, start, Treatment.HIDDEN)
            case {"Start": "Emphasis" | "Strong" | "Strikethrough" as name}:
                width = 1 + (name == "Strong" or text.startswith("~~", start))
                markup.mark(start, start + width, Treatment.HIDDEN)
                markup.mark(end - width, end, Treatment.HIDDEN)
            case {"Start": {"Link": _} | {"Image": _}}:
                end = start + 1 + (text[start] == "!")
                markup.mark(start, end, Treatment.HIDDEN)
            case {"End": "Link" | "Image"}:
                # "[4]" is a citation mark, even where it is also a link.
                is_citation = previous_end - start < 6 and text[start + 1 : previous_end].isdigit()
                markup.mark(start if is_citation else previous_end, end, Treatment.HIDDEN)
            case {"Start": {"FootnoteDefinition": _}}:
                markup.mark(start, text.index("]:", start) + 2, Treatment.SKIPPED)
            case {"Code": _}:
                width = end - start - len(text[start:end].lstrip("`"))
                markup.mark_code(start, end, (start + width, end - width))
            case {"Start": {"CodeBlock": _}}:
                markup.leave_out(start, end)
            case {"Start": {"Table": _}}:
                for ruling in _TABLE_RULING.finditer(text, start, end):
                    markup.mark(*ruling.span(), Treatment.SKIPPED)
            case {"Html": _} | {"InlineHtml": _}:
                tags += (found.start() for found in _TAG_START.finditer(text, start, end))
        previous_end = end
    _skip_link_definitions(markup, text, previous_end, len(text))
    read_tags_at(markup, tags)


def _skip_link_definitions(markup: Markup, text: str, start: int, end: int) -> None:
    """They are all that the parser leaves between two blocks."""
    if text[start:end].strip():
        markup.mark(start, end, Treatment.SKIPPED)

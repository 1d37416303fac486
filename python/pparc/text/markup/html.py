"""HTML's tags, comments and code, in a page or amid other text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from html.parser import HTMLParser

from pparc.text.markup.parts import Markup, Treatment

_SCRIPTS = ("script", "style")
_CODE_BLOCKS = (*_SCRIPTS, "svg", "template")
_INLINE_CODE = ("code", "kbd", "samp", "tt")
_BLOCK_ELEMENTS = (
    "address|article|aside|blockquote|body|button|caption|center|dd|details|div|dl|dt|figcaption|"
    "figure|footer|form|h[1-6]|head|header|hr|html|iframe|li|link|main|meta|nav|noscript|ol|option|"
    "p|pre|script|section|select|style|summary|svg|table|tbody|td|template|textarea|tfoot|th|thead|"
    "title|tr|ul"
)
_INLINE_ELEMENTS = (
    "a|abbr|b|big|br|cite|code|del|em|font|i|img|input|ins|kbd|label|mark|q|s|samp|small|span|"
    "strike|strong|sub|sup|time|tt|u|var|wbr"
)
# Few attributes may lack a value, so "x<a and y>b" is no tag.
_ATTRIBUTE = r"""(?: [\w:-]++ \s*+=\s*+ (?: "[^"<]*+" | '[^'<]*+' | [^\s"'<>]++ )
                   | allowfullscreen | async | checked | defer | disabled | hidden | nowrap | open
                   | selected )"""
_WELL_FORMED_TAG = re.compile(
    rf"""< (?! (?<=[a-z]\ <) (?:script|style)> )  # This is a mention, as in "the <script> tag".
         /? (?:{_BLOCK_ELEMENTS}|{_INLINE_ELEMENTS}) (?:\s++{_ATTRIBUTE})*+ \s*+ /?>""",
    re.IGNORECASE | re.VERBOSE,
)
_SCRIPT_TAG = re.compile(r"<(script|style)\b", re.IGNORECASE)
_LINE_BREAKS = re.compile(r"<br\s*/?>\s*(?:[A-Z*-]|<[bB][rR]|\d+\.)|<BR")
_RAISED_CITATION = re.compile(
    r"""(?<=[a-z]{3}|..[.,;"?])<sup\b[^<>]*>(?:<[^<>]*>|[\d\[\],? -]){1,40}?</sup>"""
)


def read_html(markup: Markup) -> None:
    _HtmlReader(markup).read(markup.text)


def read_well_formed_tags(markup: Markup) -> None:
    """Read the tags in a text that may be anything."""
    if "<" in markup.text:
        places = (tag.start() for tag in _WELL_FORMED_TAG.finditer(markup.text))
        read_tags_at(markup, list(filter(markup.is_prose, places)))


def read_tags_at(markup: Markup, places: Sequence[int]) -> None:
    """Read the tags that begin at these places. A script that is never closed is left as text."""
    if not places:
        return
    text, lower = bytearray(markup.text.replace("<", " "), "ascii"), markup.text.lower()
    last_ends = {name: lower.rfind(f"</{name}") for name in _SCRIPTS}
    for place in places:
        script = _SCRIPT_TAG.match(lower, place)
        if not script or place < last_ends[script[1]]:
            text[place] = ord("<")
    _HtmlReader(markup).read(text.decode())


class _HtmlReader(HTMLParser):
    def __init__(self, markup: Markup) -> None:
        super().__init__()
        self._markup, self._text = markup, markup.text
        self._starts: dict[str, int] = {}  # of the elements that are open
        self._pre_holds_code = False

    def read(self, text: str) -> None:
        # On one line, a column is an offset. Python may raise at "<![", which opens a comment.
        self.feed(text.replace("\n", " ").replace("&", " ").replace("<![", "<! "))
        for name in self._starts.keys() & _SCRIPTS:
            self._markup.leave_out(self._starts[name], len(text))
        for citation in _RAISED_CITATION.finditer(text) if "<sup" in text else ():
            if self._markup.is_prose(citation.start() - 1):
                self._markup.mark(*citation.span(), Treatment.HIDDEN)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_startendtag(tag, attrs)
        self._starts[tag] = start = self.getpos()[1] + len(self.get_starttag_text() or "")
        if tag == "html":
            self._markup.language = dict(attrs).get("lang") or dict(attrs).get("xml:lang")
        elif tag == "pre":
            self._pre_holds_code = False
        elif tag in _INLINE_CODE:
            self._pre_holds_code |= tag == "code"
            end = self._text.find("<", start)
            if self._text[end : end + len(tag) + 2].lower() == f"</{tag}":
                self._markup.mark_code(start, end, (start, end))

    def handle_endtag(self, tag: str) -> None:
        start = self.getpos()[1]
        self._tag(tag, start, self._text.index(">", start) + 1)
        is_code = tag in _CODE_BLOCKS or (tag == "pre" and self._pre_holds_code)
        if is_code and tag in self._starts:
            self._markup.leave_out(self._starts.pop(tag), start)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        start = self.getpos()[1]
        self._tag(tag, start, start + len(self.get_starttag_text() or ""))

    def handle_comment(self, data: str) -> None:
        start = self.getpos()[1]
        end = self._text.index(">", start + len("<!") + len(data)) + 1
        has_lines = "\n" in self._text[start:end]
        self._markup.leave_out(start, end, Treatment.SKIPPED if has_lines else Treatment.HIDDEN)

    def handle_decl(self, decl: str) -> None:
        start = self.getpos()[1]
        self._markup.mark(start, start + len(f"<!{decl}>"), Treatment.SKIPPED)

    handle_pi = handle_decl  # type: ignore[assignment]

    def _tag(self, name: str, start: int, end: int) -> None:
        divides = re.fullmatch(_BLOCK_ELEMENTS, name) or _LINE_BREAKS.match(self._text, start)
        self._markup.mark(start, end, Treatment.SKIPPED if divides else Treatment.HIDDEN)

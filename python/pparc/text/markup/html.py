"""HTML's tags, comments and code, in a page or amid other text."""

from __future__ import annotations

import re
from html.parser import HTMLParser
from typing import Any

from pparc.text.markup.parts import Markup, Role

_CODE_ELEMENTS = "script|style|pre|svg|template"
_BLOCK_ELEMENTS = (
    "address|article|aside|blockquote|body|button|caption|center|dd|details|div|dl|dt|figcaption|"
    "figure|footer|form|h[1-6]|head|header|hr|html|li|link|main|meta|nav|noscript|ol|option|p|"
    f"section|select|summary|table|tbody|td|tfoot|th|thead|title|tr|ul|{_CODE_ELEMENTS}"
)
_INLINE_ELEMENTS = (
    "a|abbr|b|big|br|cite|code|del|em|font|i|img|input|ins|kbd|label|mark|q|s|samp|small|span|"
    "strike|strong|sub|sup|time|tt|u|var|wbr"
)
# "x<a and y>b" and "<jo@example.org>" are no tags.
_ATTRIBUTES = r"""(?=[^<>]*=|\s*(?:async|hidden|nowrap|open)\b)(?:"[^"]*+"|[^<>"])*+"""
_AFTER_NAME = rf"(?:\s*/?|\s{_ATTRIBUTES})>"
_KNOWN_TAG = re.compile(
    rf"<!--|<!doctype|</?(?:{_BLOCK_ELEMENTS}|{_INLINE_ELEMENTS}){_AFTER_NAME}", re.IGNORECASE
)
_ANY_TAG = re.compile(rf"<!--|<!doctype|<\?xml|</?[a-z][\w:-]*+{_AFTER_NAME}", re.IGNORECASE)
_BLOCK_TAG = re.compile(rf"</(?:{_BLOCK_ELEMENTS})>", re.IGNORECASE)
_LINE_BREAKS = re.compile(r"<br\s*/?>\s*(?:[A-Z*-]|<[bB][rR]|\d+\.)|<BR")
_RAISED_CITATION = re.compile(
    r"""(?<=[a-z]{3}|..[.,;"?])<sup\b[^<>]*>(?:<[^<>]*>|[\d\[\],? -]){1,40}?</sup>"""
)


def read_html(markup: Markup) -> None:
    if "<" in markup.text and _KNOWN_TAG.search(markup.text):
        _HtmlReader(markup).read()


class _HtmlReader(HTMLParser):
    def __init__(self, markup: Markup) -> None:
        super().__init__()
        self._markup, self._text = markup, markup.text
        self._lower, self._unclosed = markup.text.lower(), set[str]()
        self._code_start: int | None = None

    def read(self) -> None:
        # Amid prose, "<name>" is a placeholder. In a page, any tag is one.
        tag = _ANY_TAG if _BLOCK_TAG.search(self._text) else _KNOWN_TAG

        def kept(sign: re.Match[str]) -> str:
            place = sign.start()
            is_tag = self._markup.is_prose(place) and tag.match(self._text, place)
            is_comment = self._text.startswith("<!--", place)
            return "<" if is_tag and (not is_comment or self._closes("-->", place)) else " "

        # On one line, a column is an offset.
        self.feed(re.sub("<", kept, self._text).replace("\n", " ").replace("&", " "))
        for citation in _RAISED_CITATION.finditer(self._text) if "<sup" in self._text else ():
            if self._markup.is_prose(citation.start() - 1):
                self._markup.mark(*citation.span(), Role.HIDDEN)

    def set_cdata_mode(self, *_: Any, **__: Any) -> None:
        """`handle_starttag` decides this, since an element that is only named has no end."""

    def handle_starttag(self, tag: str, attrs: object) -> None:
        start = self.getpos()[1]
        end = start + len(self.get_starttag_text() or "")
        self._tag(tag, start, end)
        if re.fullmatch(_CODE_ELEMENTS, tag) and self._closes(f"</{tag}", end):
            self._code_start = start
            super().set_cdata_mode(tag)
        elif tag in ("code", "kbd", "samp", "tt"):
            close = self._lower.find("<", end)
            if self._lower.startswith(f"</{tag}", close):
                self._markup.mark_code(start, close, (end, close))

    def handle_endtag(self, tag: str) -> None:
        start = self.getpos()[1]
        end = self._text.index(">", start) + 1
        if self._code_start is not None:
            start, self._code_start = self._code_start, None
        self._tag(tag, start, end)

    def handle_startendtag(self, tag: str, attrs: object) -> None:
        start = self.getpos()[1]
        self._tag(tag, start, start + len(self.get_starttag_text() or ""))

    def handle_comment(self, data: str) -> None:
        start = self.getpos()[1]
        end = self._text.index(">", start + len("<!") + len(data)) + 1
        self._markup.mark(
            start, end, Role.SKIPPED if "\n" in self._text[start:end] else Role.HIDDEN
        )

    def handle_decl(self, decl: str) -> None:
        start = self.getpos()[1]
        self._markup.mark(start, start + len(f"<!{decl}>"), Role.SKIPPED)

    handle_pi = handle_decl  # type: ignore[assignment]

    def _tag(self, name: str, start: int, end: int) -> None:
        divides = re.fullmatch(_BLOCK_ELEMENTS, name) or _LINE_BREAKS.match(self._text, start)
        self._markup.mark(start, end, Role.SKIPPED if divides else Role.HIDDEN)

    def _closes(self, closer: str, start: int) -> bool:
        if closer in self._unclosed or self._lower.find(closer, start) < 0:
            self._unclosed.add(closer)
            self._markup.is_open = True
        return closer not in self._unclosed

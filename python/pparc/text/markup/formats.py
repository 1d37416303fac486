"""The formats of raw text. A name or the user says which one a document has; nothing guesses."""

from __future__ import annotations

import re
from collections.abc import Callable

from pparc.base.errors import InputError
from pparc.base.kinds import opens_as_html
from pparc.text.markup.html import read_html, read_well_formed_tags
from pparc.text.markup.latex import read_latex
from pparc.text.markup.markdown import read_markdown
from pparc.text.markup.parts import Markup

PLAIN = "text"
READERS: dict[str, Callable[[Markup], None]] = {
    PLAIN: lambda _: None,
    "markdown": read_markdown,
    "html": read_html,
    "latex": read_latex,
}
FORMAT_OF_SUFFIX = {
    **dict.fromkeys([".md", ".markdown", ".mdown", ".mkd", ".mdx", ".rmd", ".qmd"], "markdown"),
    **dict.fromkeys([".html", ".htm", ".xhtml", ".shtml"], "html"),
    **dict.fromkeys([".tex", ".latex", ".ltx"], "latex"),
}
_FENCE = re.compile(r"^ {0,3}(?P<marks>`{3,}+|~{3,}+)(?P<label>[^`~\n]*)$", re.MULTILINE)


def check_format(format: str | None) -> None:
    if format not in (None, *READERS):
        raise InputError(f"there is no format {format!r}", f"give one of {', '.join(READERS)}")


def find_markup(text: str, format: str | None) -> Markup:
    """A document's markup. With no format, that is only what cannot be prose."""
    check_format(format)
    if not isinstance(text, str):
        raise InputError(f"expected text, but found {type(text).__name__}", "give one string")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InputError(f"character {error.start} is not valid text", "give UTF-8") from None
    markup = Markup(text)
    if format or opens_as_html(markup.text):
        READERS[format or "html"](markup)
    else:
        _read_closed_fences(markup)
        read_well_formed_tags(markup)
    return markup


def _read_closed_fences(markup: Markup) -> None:
    """Tildes also underline headings, so they open a fence only if they name a language."""
    text, opening = markup.text, None
    for fence in _FENCE.finditer(text) if "```" in text or "~~~" in text else ():
        label = fence["label"].split()
        if opening and not fence["marks"].startswith(opening["marks"]):
            continue
        if opening and not label:
            markup.leave_out(opening.start(), fence.end())
            opening = None
        elif fence["marks"][0] == "`" or len(label) == 1:
            opening = fence

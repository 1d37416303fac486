"""Escapes control characters, so that a terminal shows them and does not act on them."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with its control characters, but for tab and line feed, written as `\\u001b`.

    That is JSON's notation, so a line of JSON keeps its value. Lone surrogates, which UTF-8 cannot
    hold, are written in the same way.
    """
    if text.isprintable():
        return text
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)

"""What the readers of markup find in a text."""

from __future__ import annotations

import re
from enum import IntEnum

from pparc.corpus.multiword import Offsets

BLANK_LINE = re.compile(r"\n[ \t\r]*\n")


class Role(IntEnum):
    """As `Markup` in cpp/text/tokenizer.hpp has them."""

    SKIPPED = 1  # has no tokens, and ends a block
    HIDDEN = 2  # has tokens that models are not shown
    WHOLE = 3  # is one word


class Markup:
    """The role of each character of a text that is not prose.

    `is_open` says that more text could change them, since a code block or a comment has no end.
    """

    def __init__(self, text: str) -> None:
        self.is_open = False
        self._roles = bytearray(len(text))
        # In ASCII the parsers' offsets, which count bytes, are those of characters.
        self.text = text.replace("\ufeff", " ").encode("ascii", "replace").decode()

    def spans(self, role: Role) -> list[Offsets]:
        runs = re.finditer(b"%c%c*" % (role, role), self._roles) if role in self._roles else ()
        return [run.span() for run in runs]

    def mark(self, start: int, end: int, role: Role) -> None:
        self._roles[start:end] = bytes([role]) * (end - start)

    def mark_code(self, start: int, end: int, inner: Offsets) -> None:
        """Code or a formula within a sentence reads as one word: the last of those in `inner`."""
        self.mark(start, end, Role.HIDDEN)
        if content := self.text[slice(*inner)].rstrip():
            last = inner[0] + len(content)
            self.mark(last - len(content.rsplit(maxsplit=1)[-1]), last, Role.WHOLE)

    def skip_nothing(self) -> None:
        """Hide what would be skipped, for lines that must each stay one sentence."""
        self._roles = self._roles.replace(bytes([Role.SKIPPED]), bytes([Role.HIDDEN]))

    def is_prose(self, place: int) -> bool:
        return not self._roles[place]

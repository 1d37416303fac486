"""What the readers of markup find in a text."""

from __future__ import annotations

import re
from enum import IntEnum

from pparc.corpus.multiword import Offsets

_WORD_OF_CODE = re.compile(r"(?<!\S)(?!```|~~~|<!--|-->|---)\S+")


class Treatment(IntEnum):
    """As `Markup` in cpp/text/tokenizer.hpp has them."""

    SKIPPED = 1  # has no tokens, and ends a block
    HIDDEN = 2  # has tokens that models are not shown
    WHOLE = 3  # is one word


class Markup:
    """A document, with the treatment of each of its characters that is not prose.

    Attributes:
        text: What the parsers read. It is ASCII, since their offsets may count bytes.
        code_words: How many words were left out as code, comments or equations.
        language: The tag of the language that the document declares, if any.
    """

    def __init__(self, original: str) -> None:
        self.original = original
        self.text = original.replace("\ufeff", " ").encode("ascii", "replace").decode()
        self.code_words = 0
        self.language: str | None = None
        self._treatments = bytearray()

    @property
    def is_plain(self) -> bool:
        return not self._treatments

    def spans(self, treatment: Treatment) -> list[Offsets]:
        return [
            run.span() for run in re.finditer(b"%c%c*" % (treatment, treatment), self._treatments)
        ]

    def prose(self) -> str:
        """The document without its markup."""
        runs = re.finditer(b"\0+", self._treatments)
        return (
            self.original
            if self.is_plain
            else " ".join(self.original[slice(*r.span())] for r in runs)
        )

    def mark(self, start: int, end: int, treatment: Treatment) -> None:
        self._treatments = self._treatments or bytearray(len(self.text))
        self._treatments[start:end] = bytes([treatment]) * (end - start)

    def leave_out(self, start: int, end: int, treatment: Treatment = Treatment.SKIPPED) -> None:
        """Mark a block of code, a comment or an equation, and count its words."""
        self.mark(start, end, treatment)
        self.code_words += len(_WORD_OF_CODE.findall(self.text[start:end]))

    def mark_code(self, start: int, end: int, inner: Offsets) -> None:
        """Code or a formula within a sentence reads as one word: the last of those in `inner`."""
        self.mark(start, end, Treatment.HIDDEN)
        if content := self.text[slice(*inner)].rstrip():
            last = inner[0] + len(content)
            self.mark(last - len(content.rsplit(maxsplit=1)[-1]), last, Treatment.WHOLE)

    def skip_nothing(self) -> None:
        """Hide what would be skipped, for lines that must each stay one sentence."""
        self._treatments = self._treatments.replace(
            bytes([Treatment.SKIPPED]), bytes([Treatment.HIDDEN])
        )

    def is_prose(self, place: int) -> bool:
        return self.is_plain or not self._treatments[place]

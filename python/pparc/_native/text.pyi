"""The core's tokeniser. At run time this is `extension.text`; the file is for type checkers."""

from collections.abc import Callable, Sequence
from typing import Self, TypeAlias

_Offsets: TypeAlias = tuple[int, int]
# start, end, whether a sentence starts there, and the words if there are several
_Token: TypeAlias = tuple[int, int, bool, list[str] | None]

# words, spans, MISC, CoNLL-U lines, start, own text, line breaks before it, whether it was cut
Found: TypeAlias = tuple[list[str], list[_Offsets], list[str] | None, str, int, str, int, bool]

LONGEST_SENTENCE: int

class Sentences:
    """Of a text that starts at `offset` in its document, after `ordinal` other sentences.

    `segment` gives the tokens of each paragraph, unless the text is English.
    """

    def __init__(
        self,
        text: str,
        skipped: Sequence[_Offsets],
        hidden: Sequence[_Offsets],
        whole: Sequence[_Offsets],
        segment: Callable[[str], list[_Token]] | None,
        one_per_line: bool,
        is_continued: bool,
        offset: int,
        ordinal: int,
    ) -> None: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> Found: ...

def can_be_pp(preposition: bytes, object: bytes) -> bool: ...
def tokenize_utf8(text: bytes) -> list[tuple[list[str], list[_Offsets]]]:
    """What C++ callers get: the words and spans of each sentence, without markup."""

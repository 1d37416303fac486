"""One form for all the spellings of a word, by which every trained part looks words up.

Arabic and Hebrew are written with or without their vowel points, and Unicode has several ways to
encode many letters. Case is left alone. cpp/runtime/folding.hpp does the same from a table.
"""

import functools
import unicodedata
from collections.abc import Iterator
from itertools import chain

import regex

# The vowel points of Arabic and Hebrew, and the stroke that stretches a word.
VOWEL_POINTS = r"[[\p{Block=Arabic}\p{Block=Hebrew}]&&\p{Mn}]\u0640"

_POINT = regex.compile(f"[{VOWEL_POINTS}]", regex.VERSION1)
# Ligatures, the shapes of Arabic letters, and letters and digits of another width. Other
# compatibility forms, such as that of "m²", carry meaning.
_VARIANT = regex.compile(r"[[\ufb00-\ufdff\ufe70-\uffef]&&[\p{L}\p{Nd}]]", regex.VERSION1)
_ALEF_WASLA = "\u0671", "\u0627"  # Text without points has a plain alef for it.
_END_OF_DECOMPOSITIONS = 0x30000


def fold_spelling(text: str) -> str:
    """The text in NFC, with plain letters, and with no vowel points."""
    if text.isascii():
        return text
    text = _VARIANT.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return str(_POINT.sub("", unicodedata.normalize("NFC", text))).replace(*_ALEF_WASLA)


@functools.cache
def folding_table() -> list[str]:
    """One or two characters, and then what `fold_spelling` makes of them; and so on."""
    return list(chain.from_iterable(_entries()))


def _entries() -> Iterator[tuple[str, str]]:
    characters = "".join(map(chr, range(_END_OF_DECOMPOSITIONS)))
    yield _ALEF_WASLA
    yield from ((point, "") for point in _POINT.findall(characters))
    for character in filter(unicodedata.decomposition, characters):
        if (folded := fold_spelling(character)) != character:
            yield character, folded
        elif "<" not in (parts := unicodedata.decomposition(character)):
            yield "".join(chr(int(part, 16)) for part in parts.split()), character

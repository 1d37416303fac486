"""Compiles a normaliser, and the classes of characters that a tokeniser needs, into tables.

Whatever `tokenizers` decides about a character is found by asking it, since its parts follow
several versions of Unicode.
"""

from __future__ import annotations

import base64
from collections.abc import Iterable, Mapping
from enum import IntFlag, auto
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from pparc.base.folding import VOWEL_POINTS
from pparc.base.modelfile import Arrays
from pparc.base.network_arrays import string_array

_LONGEST_REPLACED = 5  # in bytes; `tokenizers` looks up nothing longer in a precompiled normaliser
# The code points that are examined. Each of the others is a surrogate, unassigned or private, and
# is treated like the last one before it.
_EXAMINED = (
    range(0xD800),
    range(0xE000, 0x33500),
    range(0xE0000, 0xE1001),
    (0xF0000, 0xFFFFE, 0x100000, 0x10FFFE),
)


class Property(IntFlag):
    """These are the bits of `Property` in cpp/runtime/subwords/characters.hpp."""

    LOWER_CASE = auto()
    UPPER_CASE = auto()
    TITLE_CASE = auto()
    CHANGES_WHEN_LOWERED = auto()
    VOWEL_POINT = auto()  # It is dropped before the word is normalised.
    REMOVED = auto()  # The normaliser drops it.
    REPLACED = auto()  # It begins a string that the normaliser replaces.
    PADDED = auto()  # The normaliser puts a space on each side of it.
    GRAPHEME_EXTEND = auto()  # It joins the character before it.
    GRAPHEME_PREPEND = auto()  # It joins the character after it.
    GRAPHEME_CONTROL = auto()  # It joins neither.
    SPACE = auto()
    PUNCTUATION = auto()
    LETTER = auto()
    NUMBER = auto()


class CharacterTables:
    """Begins with casing and vowel points. The `add_` methods add what a tokeniser needs."""

    def __init__(self) -> None:
        self._codes = np.concatenate([np.array(codes, "<u4") for codes in _EXAMINED])
        self._characters = self._codes.tobytes().decode("utf-32-le")
        self._properties = np.zeros(len(self._codes), np.int32)
        self._replacements: dict[str, str] = {}
        cased = [c for c in self._characters if c.islower() or c.istitle()]
        self._mark(Property.LOWER_CASE, filter(str.islower, cased))
        self._mark(Property.UPPER_CASE, filter(str.isupper, cased))
        self._mark(Property.TITLE_CASE, (c for c in cased if c.istitle() and not c.isupper()))
        self._mark(Property.CHANGES_WHEN_LOWERED, (c for c in cased if c != c.lower()))
        # Encoders learn from text without points, and cut a pointed word into single letters.
        self._mark_class(Property.VOWEL_POINT, VOWEL_POINTS)
        self._mark_library_class(Property.SPACE, r"\s")

    def add_normaliser(self, normaliser: Any) -> None:
        """Adds a normaliser of `tokenizers` that treats each character alone and keeps "0"."""
        characters = self._characters.replace("0", "")
        results = normaliser.normalize_str("0".join(characters)).split("0")
        removed, padded = [], []
        for character, result in zip(characters, results, strict=True):
            if len(result) > 2 and result[0] == result[-1] == " ":
                padded.append(character)
                result = result[1:-1]
            if not result:
                removed.append(character)
            elif result != character:
                self._replacements[character] = result
        self._mark(Property.REMOVED, removed)
        self._mark(Property.PADDED, padded)

    def add_precompiled_normaliser(self, description: Mapping[str, Any]) -> None:
        """Adds the normaliser of SentencePiece, which `tokenizers` applies to grapheme clusters."""
        self._replacements = _read_character_map(
            base64.b64decode(description["precompiled_charsmap"])
        )
        self._mark_class(Property.GRAPHEME_EXTEND, r"\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}")
        self._mark_class(Property.GRAPHEME_PREPEND, r"\p{GCB=Prepend}")
        self._mark_class(Property.GRAPHEME_CONTROL, r"\p{GCB=Control}\r\n")

    def add_bert_punctuation(self) -> None:
        from tokenizers.pre_tokenizers import BertPreTokenizer

        # Planes 0 and 1 hold all punctuation, and only it is cut off from a letter on each side.
        characters = self._characters[: np.searchsorted(self._codes, 0x20000)]
        tokens = BertPreTokenizer().pre_tokenize_str("a".join(characters) + "a")
        self._mark(Property.PUNCTUATION, (token for token, _ in tokens if "a" not in token))

    def add_letters_and_numbers(self) -> None:
        self._mark_library_class(Property.LETTER, r"\p{L}")
        self._mark_library_class(Property.NUMBER, r"\p{N}")

    def arrays(self) -> Arrays:
        replaced = sorted(self._replacements)
        self._mark(Property.REPLACED, (text[0] for text in replaced))
        starts = np.flatnonzero(np.diff(self._properties, prepend=-1))
        return {
            "subwords.run_starts": self._codes[starts].astype(np.int32),
            "subwords.run_properties": self._properties[starts],
            **string_array("subwords.replaced", replaced),
            **string_array("subwords.replacements", (self._replacements[t] for t in replaced)),
        }

    def _mark(self, property_: Property, characters: Iterable[str]) -> None:
        codes = np.frombuffer("".join(characters).encode("utf-32-le"), "<u4")
        self._properties[np.searchsorted(self._codes, codes, "right") - 1] |= property_.value

    def _mark_class(self, property_: Property, members: str) -> None:
        self._mark(property_, regex.findall(f"[{members}]+", self._characters, regex.VERSION1))

    def _mark_library_class(self, property_: Property, members: str) -> None:
        from tokenizers import Regex, normalizers

        without_others = normalizers.Replace(Regex(f"[^{members}]+"), "")
        self._mark(property_, without_others.normalize_str(self._characters))


def _read_character_map(content: bytes) -> dict[str, str]:
    """The short entries of SentencePiece's map of strings to their replacements.

    The map is the size of a trie, the trie as a double array of the Darts-clone library, and then
    the replacements, each of which ends with a zero byte.
    """
    size = int.from_bytes(content[:4], "little")
    units = np.frombuffer(content, "<u4", size // 4, 4).astype(np.int64)
    replacements = content[4 + size :]
    labels = units & 0x800000FF
    children = np.arange(len(units)) ^ ((units >> 10) << ((units & 0x200) >> 6))
    ends_key = (units & 0x100) != 0

    entries = {}
    nodes: NDArray[np.int64] = np.zeros(1, np.int64)
    keys = [b""]
    next_bytes = np.arange(1, 256)
    for _ in range(_LONGEST_REPLACED):
        reached = children[nodes, None] ^ next_bytes
        rows, columns = np.nonzero(labels[reached] == next_bytes)
        nodes = reached[rows, columns]
        keys = [keys[row] + bytes([byte]) for row, byte in zip(rows, columns + 1, strict=True)]
        for row in np.flatnonzero(ends_key[nodes]):
            start = units[children[nodes[row]]] & 0x7FFFFFFF
            replacement = replacements[start : replacements.index(0, start)]
            entries[keys[row].decode()] = replacement.decode()
    return entries

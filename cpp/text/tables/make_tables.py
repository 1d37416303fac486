"""Writes unicode.inc and letters.inc from Python's database, so that builds need no Python."""

import functools
import html
import html.entities
import itertools
import re
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path

PAGE = 256  # code points

# As in characters.hpp.
CLASSES = [
    "kUpper", "kLower", "kCaseless", "kDigit", "kSuperscript", "kMark", "kConnector", "kSpace",
    "kFormat", "kPicture", "kPunctuation", "kSymbol",
]  # fmt: skip
LETTERS = dict(zip(CLASSES, "abcdefghijkl", strict=True))
# By general category, or else by its first letter.
CATEGORIES = {
    "Lu": "kUpper", "Lt": "kUpper", "Ll": "kLower", "L": "kCaseless", "Nl": "kCaseless",
    "Nd": "kDigit", "M": "kMark", "Pc": "kConnector", "Z": "kSpace", "Cc": "kSpace",
    "Cf": "kFormat", "P": "kPunctuation",
}  # fmt: skip
# Python's database lacks Extended_Pictographic, so whole blocks stand for it.
PICTURES = re.compile(
    "[©®‼⁉™↔-↙↩↪⌚⌛⏏⏩-⏺\u25a0-\u2767\u2794-\u27bf⤴⤵⬅-⬇⬛⬜⭐⭕•‣⁃\U0001f000-\U0001faff]"
)
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
STYLED = [*range(0xFF10, 0xFF1A), *range(0xFF21, 0xFF3B), *range(0xFF41, 0xFF5B)]
STYLED += range(0x1D400, 0x1D800)


def character_class(character: str) -> str:
    if character in SUPERSCRIPTS:
        return "kSuperscript"
    if character in "\u200c\u200d":
        return "kMark"
    if PICTURES.match(character):
        return "kPicture"
    category = unicodedata.category(character)
    return CATEGORIES.get(category) or CATEGORIES.get(category[0], "kSymbol")


def array(declaration: str, values: Iterable[object]) -> str:
    lines = textwrap.fill(
        ", ".join(map(str, values)), 100, break_long_words=False, break_on_hyphens=False
    )
    return f"const {declaration} = {{\n{lines}}};\n"


def character_tables() -> str:
    pages: dict[str, int] = {}
    index = []
    for first in range(0, sys.maxunicode, PAGE):
        page = "".join(LETTERS[character_class(chr(code))] for code in range(first, first + PAGE))
        index.append(pages.setdefault(f'"{page}"', len(pages)))
    return array("uint8_t kPageOf[]", index) + array("char kCharacterPages[][257]", pages)


def amount_signs() -> str:
    codes = [c for c in range(sys.maxunicode) if unicodedata.category(chr(c)) in ("Sc", "No")]
    view = "const std::u32string_view kAmountSigns{kAmounts, std::size(kAmounts)};\n"
    return array("char32_t kAmounts[]", map(hex, codes)) + view


def hashed(key: str) -> int:
    """As `Table::hash` does it: FNV-1a on code points, with the low 24 bits left for the value."""
    value = 0xCBF29CE484222325
    for character in key:
        value = (value ^ ord(character)) * 0x100000001B3 % 2**64
    return value * 0x9E3779B97F4A7C15 % 2**64 >> 24 << 24


def table(name: str, values: Mapping[str, int]) -> str:
    rows = sorted(hashed(key) | value for key, value in values.items())
    return array(f"uint64_t {name}Rows[]", map(hex, rows)) + f"const Table {name}{{{name}Rows}};\n"


def letter_tables() -> str:
    """The sorted arrays that folding.cpp searches."""
    characters = list(map(chr, range(sys.maxunicode)))
    nfc = functools.partial(unicodedata.normalize, "NFC")
    decomposed = {c: d for c in characters if (d := unicodedata.normalize("NFD", c)) != c}
    # Hangul is composed by arithmetic.
    composed = [c for c in decomposed if nfc(c) == c and not "가" <= c <= "힣"]
    bases = {*composed, *(decomposed[c][0] for c in composed)}
    marks = {mark for c in composed for mark in decomposed[c][1:]}
    pairs = sorted((b, m, nfc(b + m)) for b in bases for m in marks if len(nfc(b + m)) == 1)
    cases = [(c, c.lower()[0]) for c in characters if c.lower() != c]

    trailing = {part for parts in decomposed.values() for part in parts[1:]}
    may_change = [c in trailing or nfc(c) != c or unicodedata.combining(c) > 0 for c in characters]
    edges = [code for code in range(1, sys.maxunicode) if may_change[code] != may_change[code - 1]]

    alphanumeric = filter(str.isalnum, characters)
    runs = itertools.groupby(
        alphanumeric, lambda c: unicodedata.name(c, "TAN")[:3]
    )  # Tangut has none.
    scripts = [f'{{{ord(next(run))},U"{name}"}}'.replace(" ", r"\40") for name, run in runs]

    def rows(table: Iterable[Iterable[str]]) -> Iterable[str]:
        return ("{" + ",".join(str(ord(c)) for c in row) + "}" for row in table)

    return (
        array("CasePair kCasePairs[]", rows(cases))
        + array("Composition kCompositions[]", rows(pairs))
        + array("char32_t kUnstableEdges[]", edges)
        + array("ScriptRun kScriptRuns[]", scripts)
    )


def main() -> None:
    heading = f"// Written by make_tables.py, from Unicode {unicodedata.unidata_version}.\n"
    Path(__file__).with_name("letters.inc").write_text(heading + letter_tables(), "utf-8")
    names = html.entities.html5.items()
    entities = {name[:-1]: ord(text) for name, text in names if name[-1] == ";" and len(text) == 1}
    # Browsers read these numbers as Windows-1252.
    entities |= {chr(code): ord(html.unescape(f"&#{code};")) for code in range(0x80, 0xA0)}
    plain = {chr(code): ord(unicodedata.normalize("NFKC", chr(code))) for code in STYLED}
    parts = [
        heading,
        character_tables(),
        amount_signs(),
        table("kEntities", entities),
        table("kPlainLetters", plain),
    ]
    Path(__file__).with_name("unicode.inc").write_text("".join(parts), "utf-8")


if __name__ == "__main__":
    main()

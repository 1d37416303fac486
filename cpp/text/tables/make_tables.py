"""Writes the tokeniser's tables as C++. The build runs `make_tables.py ENGLISH_WORDS OUTPUT`."""

import html
import html.entities
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

HERE = Path(__file__).parent
PAGE = 256  # code points

# By general category, or else by its first letter. The names are those of characters.hpp.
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
    return f"const {declaration}[] = {{\n" + ",\n".join(map(str, values)) + "};\n"


def character_tables() -> str:
    pages: dict[str, int] = {}
    index = []
    for first in range(0, sys.maxunicode, PAGE):
        page = ",".join(character_class(chr(code)) for code in range(first, first + PAGE))
        index.append(pages.setdefault(page, len(pages)))
    return array("uint8_t kPageOf", index) + array("uint16_t kCharacterPages", pages)


def hashed(key: str) -> int:
    """As `Table::find` does it: FNV-1a on code points, with the low 24 bits left for the value."""
    value = 0xCBF29CE484222325
    for character in key:
        value = (value ^ ord(character)) * 0x100000001B3 % 2**64
    return value * 0x9E3779B97F4A7C15 % 2**64 >> 24 << 24


def table(name: str, values: Mapping[str, object]) -> str:
    entries = sorted((hashed(key), value) for key, value in values.items())
    rows = array(f"uint64_t {name}Rows", (f"{key}u | {value}" for key, value in entries))
    return f"{rows}const Table {name}{{{name}Rows}};\n"


def word_classes(english_words: Path) -> dict[str, str]:
    texts = [path.read_text("utf-8") for path in sorted(HERE.glob("*lexicon.txt"))]
    classes, heading = defaultdict(list), "kEnglish"
    for word in re.sub("#.*", "", "\n".join([english_words.read_text("utf-8"), *texts])).split():
        if word[0] == "[":
            heading = f"k{word[1:-1]}"
        else:
            classes[word].append(heading)
    return {word: " | ".join(names) for word, names in classes.items()}


def main() -> None:
    names = html.entities.html5.items()
    entities = {name[:-1]: ord(text) for name, text in names if name[-1] == ";" and len(text) == 1}
    # Browsers read these numbers as Windows-1252.
    entities |= {chr(code): ord(html.unescape(f"&#{code};")) for code in range(0x80, 0xA0)}
    plain = {chr(code): ord(unicodedata.normalize("NFKC", chr(code))) for code in STYLED}
    parts = [
        '#include "text/lexicon.hpp"\nnamespace pparc::text {\n',
        character_tables(),
        table("kEntities", entities),
        table("kPlainLetters", plain),
        table("kWordClasses", word_classes(Path(sys.argv[1]))),
        "}\n",
    ]
    Path(sys.argv[2]).write_text("".join(parts), "utf-8")


if __name__ == "__main__":
    main()

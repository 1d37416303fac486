"""What can be told of a text's language without a model: is a word English, and is a text?"""

import functools
from collections.abc import Sequence
from pathlib import Path

import regex

WORD_LIST = Path(__file__).with_name("english_words.txt")  # from `bench/english_words.py`

_ONLY_ENGLISH = {"the", "and", "with", "that", "this", "from", "you", "they", "which", "it"}
_FEWEST_WORDS = 4
_LOWER_CASE = regex.compile(r"[\p{Ll}\p{Lo}\p{M}]+")
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)


@functools.cache
def english_words() -> frozenset[str]:
    """The commonest English words, in lower case."""
    return frozenset(WORD_LIST.read_text("utf-8").split())


def is_plainly_not_english(words: Sequence[str]) -> bool:
    """Whether most of the words, leaving out names, are unknown, and English grammar is absent."""
    common = [word for word in words if _LOWER_CASE.fullmatch(word)]
    # Many short words of other languages also occur in English text, so they do not count.
    longer = [word for word in common if len(word) > 2]
    grammatical = sum(word.lower() in _ONLY_ENGLISH for word in words)
    if len(longer) < _FEWEST_WORDS or 20 * grammatical > len(common):
        return False
    return 2 * sum(word in english_words() for word in longer) < len(longer)


def lacks_spaces(words: Sequence[str]) -> bool:
    """Whether most of the text is in a script that puts no spaces between words."""
    text = "".join(words)
    return not text.isascii() and 2 * len(_UNSPACED.findall(text)) > len(text)

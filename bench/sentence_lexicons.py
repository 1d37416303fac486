"""What a language's raw text says of the words around its full stops.

Abbreviations are found as in Punkt (Kiss and Strunk, 2006). Much of the text is formal and has few
of them, so data/abbreviations.txt adds common ones, and the endings of words let the tokeniser
guess at the rest.
"""

import enum
import functools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import regex

from pparc.text.tokenising.tables import packed
from word_traits import fold

LISTED = Path(__file__).parent / "data" / "abbreviations.txt"

_TOKEN = regex.compile(
    r"""  \p{L}[\p{L}\p{M}]*+ (?: \.\p{L}[\p{L}\p{M}]*+ )*+  # with any stops inside it, as in "z.B"
        | \d++ (?:[.,:]\d++)*+
        | \S""",
    regex.VERBOSE,
)
_LEAST_PUNKT_SCORE = 0.3
_MOST_LOWER_CASE_WORDS, _MOST_NAMES = 5000, 1000
_FEWEST_WORDS_INSIDE = 6  # that have some letters inside, before their absence from ends counts
_NOUNS_SHARE = 0.22  # of capitalised words within sentences, which only German reaches


class Use(enum.IntFlag):
    """As in cpp/text/learnt/sentence_ends.hpp."""

    ABBREVIATION = enum.auto()
    LEADING = enum.auto()  # an abbreviation that needs a word after it, such as a title
    NUMBERING = enum.auto()  # an abbreviation only before a number
    LOWER_CASE = enum.auto()  # Within a sentence, it has no capital.
    OPENER = enum.auto()  # It often begins a sentence.
    NAME = enum.auto()  # It has a capital wherever it stands.
    BEFORE_ORDINAL = enum.auto()  # as German "am" in "am 14. März"
    AFTER_ORDINAL = enum.auto()  # as "März" there
    CUT_SHORT = enum.auto()  # for a key such as "-kl": letters that end no whole word


class Counts:
    """How often each folded word stands in each kind of place."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.total: Counter[str] = Counter()
        self.before_stop: Counter[str] = Counter()
        self.before_inner_stop: Counter[str] = Counter()  # where a sentence plainly goes on
        self.lower_case: Counter[str] = Counter()
        self.capitalised: Counter[str] = Counter()  # just after another word
        self.first: Counter[str] = Counter()  # in a line, or after a long word and its stop
        self.before_number: Counter[str] = Counter()
        self.before_dotted_number: Counter[str] = Counter()
        self.after_dotted_number: Counter[str] = Counter()
        self.n_ordinals = 0  # short numbers with a stop, and then a word in lower case
        folded = functools.cache(fold)
        for line in lines:
            tokens, self._has_danda = ["", "", *_TOKEN.findall(line), "", ""], "।" in line
            for window in zip(*(tokens[i:] for i in range(5)), strict=False):
                if window[2][:1].isalpha():
                    self._add(folded(window[2]), *window)

    def _add(self, word: str, earlier: str, left: str, own: str, right: str, later: str) -> None:
        self.total[word] += 1
        if right == "." and later != ".":
            self.before_stop[word] += 1
            goes_on = later[:1].islower() or later[:1].isdigit() or later == ","
            self.before_inner_stop[word] += goes_on or (self._has_danda and later != "")
        elif len(right) < 3 and right.isdigit():
            self.before_number[word] += 1
            self.before_dotted_number[word] += later == "."
        if left == "." and len(earlier) < 3 and earlier.isdigit():
            self.after_dotted_number[word] += 1
            self.n_ordinals += own.islower()
        elif not left or (left in ".।?!" and len(earlier) > 4 and not own.islower()):
            self.first[word] += 1
        elif not own[0].isupper():
            self.lower_case[word] += right != "." or len(word) > 4
        elif left[0].isalpha() and right != ".":
            self.capitalised[word] += 1


def punkt_abbreviations(counts: Counts) -> Iterator[str]:
    """Short words that have a full stop far more often than chance would give them one."""
    chance = counts.before_stop.total() / max(counts.total.total(), 1)
    for word, dotted in counts.before_stop.items():
        plain, length = counts.total[word] - dotted, len(word) - word.count(".")
        ratio = 2 * (dotted * math.log(0.99 / chance) + plain * math.log(0.01 / (1 - chance)))
        score = ratio * math.exp(-length) * (word.count(".") + 1) * length ** -min(plain, 50)
        # Verbs end most sentences in some languages, so a sentence must be seen to go on.
        goes_on = 10 * counts.before_inner_stop[word] >= dotted
        is_seen_inside = (
            counts.before_inner_stop[word] > 1 and 2 * counts.before_inner_stop[word] > dotted
        )
        is_long_one = is_seen_inside and plain <= dotted and length <= 6
        if (score >= _LEAST_PUNKT_SCORE and goes_on and dotted > 1) or is_long_one:
            yield word


def unfinished_endings(words: Sequence[str]) -> Iterator[str]:
    """Two or three letters that many of the words have inside, and next to none at their end."""
    for n in 2, 3:
        inside = Counter(word[i : i + n] for word in words for i in range(len(word) - n))
        last = Counter(word[-n:] for word in words)
        for letters, count in inside.items():
            if count >= _FEWEST_WORDS_INSIDE and last[letters] <= count // 150:
                yield f"-{letters}"


@functools.cache
def listed_abbreviations() -> dict[str, dict[str, Use]]:
    found: dict[str, dict[str, Use]] = defaultdict(dict)
    for line in LISTED.read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            language, use, *words = line.split()
            found[language] |= dict.fromkeys(map(fold, words), Use[use.upper()])
    return dict(found)


def learn_sentence_lexicon(counts: Counts, listed: dict[str, Use]) -> dict[str, Any]:
    """The arguments of the core's `SentenceLexicon`."""
    lower, capitalised = counts.lower_case, counts.capitalised
    has_case = 50 * capitalised.total() > lower.total()
    before, after = counts.before_dotted_number, counts.after_dotted_number
    ordinal_cues = sum(n >= max(10, 0.8 * counts.before_number[w]) for w, n in before.items())
    has_ordinals = counts.n_ordinals > max(10, counts.total.total() / 10_000) or ordinal_cues > 2
    uses: dict[str, Use] = defaultdict(lambda: Use(0))

    def mark(words: Iterable[str], use: Use) -> None:
        for word in words:
            uses[word] |= use

    common = [word for word, count in lower.most_common() if count > 2 * capitalised[word]]
    mark(common[: _MOST_LOWER_CASE_WORDS if has_case else 300], Use.LOWER_CASE)
    # A short word may look like an abbreviation, and is listed to show that it is none.
    mark(
        (word for word in common if len(word) <= 4 and has_case and lower[word] > 1), Use.LOWER_CASE
    )
    names = [word for word, count in capitalised.most_common() if count > 2 * lower[word]]
    mark(names[:_MOST_NAMES], Use.NAME)
    mark(
        (
            word
            for word, count in counts.first.items()
            if count >= max(3, capitalised[word] / 2, counts.total[word] / 30) and lower[word]
        ),
        Use.OPENER,
    )
    if has_ordinals:
        mark(
            (w for w, n in before.items() if 2 * n > counts.before_number[w] and lower[w]),
            Use.BEFORE_ORDINAL,
        )
        mark((w for w, n in after.items() if n > 1 + counts.first[w]), Use.AFTER_ORDINAL)

    abbreviations = set(punkt_abbreviations(counts))
    mark(abbreviations, Use.ABBREVIATION)
    for word, use in listed.items():
        uses[word] |= use
    if has_case:
        whole = [
            w for w in counts.total if lower[w] + capitalised[w] > 1 and w not in abbreviations
        ]
        mark(unfinished_endings(whole), Use.CUT_SHORT)
    return {
        "uses": packed({word: int(use) for word, use in uses.items()}),
        "has_dotted_ordinals": has_ordinals,
        "capitalises_nouns": capitalised.total() > _NOUNS_SHARE * (lower + capitalised).total(),
    }

"""A sentence as parallel columns, and where it was read from."""

from __future__ import annotations

import dataclasses
import functools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

from pparc.base.errors import InputError, require_list
from pparc.base.limits import MAX_SENTENCE_WORDS

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

CONLLU_COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
BLANK = "_"

_COLUMN_NAMES = (
    *("tags", "heads", "relations", "fine_tags", "lemmas"),
    *("morphology", "misc", "spans", "states"),
)
_columns_of = attrgetter(*_COLUMN_NAMES)


@functools.cache
def _comment(key: str) -> re.Pattern[str]:
    """The pattern of a comment. It begins with "#", which is found faster than "^" would be."""
    return re.compile(rf"#(?<![^\n]#) *{key}(?: *= *| +)(.*)")


class Excerpt(NamedTuple):
    """A sentence of raw text exactly as it was given, and where it starts in its document."""

    document: str | int | None
    start: int
    text: str
    kept: tuple[object, ...] = ()  # the fields of its document that go into each of its rows

    def at(self, start: int, end: int) -> str:
        """The characters between two offsets of the document."""
        return self.text[start - self.start : end - self.start]


class Source(NamedTuple):
    """A sentence's own lines, kept so that writing it changes only what was predicted.

    A sentence from raw text or JSON Lines has only comments here.
    """

    path: str | None
    line: int
    text: str
    columns: tuple[str, ...] = CONLLU_COLUMNS
    ordinal: int = 0  # its number among the file's sentences, including any that were skipped
    before: str = ""  # stray comments and skipped sentences that are passed through
    after: str = ""
    excerpt: Excerpt | None = None
    language: str | None = None  # its document's language, if a reader has determined it

    def comment(self, key: str) -> str | None:
        """The value in the comment `# key = value`. UD v1 leaves the equals sign out."""
        found = _comment(key).search(self.text)
        return found[1].strip() if found else None

    def line_of(self, position: int) -> int:
        """The number of the line that holds a word."""
        column, wanted = self.columns.index("ID"), [str(position)]
        for number, line in enumerate(self.text.split("\n"), self.line):
            if line.split("\t")[column : column + 1] == wanted:
                return number
        return self.line


@dataclass(slots=True)
class Sentence:
    """Words, and whichever other columns are known; an absent column is None.

    Heads and other positions count from 1, as in CoNLL, and 0 is the root. `tags` are universal
    tags, or the treebank's own where it has no others; `fine_tags` are XPOS. `states` holds a
    vector for each word, and `spans` each word's (start, end) in the raw text that it came from.

    Example:
        >>> sentence = pparc.Sentence(["Sit", "on", "it"], ["VERB", "ADP", "PRON"], [0, 3, 1])
        >>> sentence.replace(heads=None).text
        'Sit on it'
    """

    words: list[str]
    tags: list[str] | None = None
    heads: list[int] | None = None
    relations: list[str] | None = None
    _: KW_ONLY
    fine_tags: list[str] | None = None
    lemmas: list[str] | None = None
    morphology: list[str] | None = None
    misc: list[str] | None = field(default=None, repr=False)
    spans: list[tuple[int, int]] | None = field(default=None, repr=False, compare=False)
    states: NDArray[np.floating[Any]] | None = field(default=None, repr=False, compare=False)
    source: Source | None = field(default=None, repr=False, compare=False)

    def __post_init__(self) -> None:
        if type(self.words) is not list:
            if isinstance(self.words, str | bytes) or not isinstance(self.words, Iterable):
                raise InputError("a sentence needs a list of words", "split it with pparc.tokenize")
            self.words = list(self.words)
        length = len(self.words)
        self.check_length()
        for name, column in zip(_COLUMN_NAMES, _columns_of(self), strict=True):
            if column is None or (type(column) is list and len(column) == length):
                continue
            if isinstance(column, str | bytes) or not hasattr(column, "__len__"):
                raise self.error(f"`{name}` is not a list", "give one item for each word")
            if len(column) != length:
                raise self.error(
                    f"{length} words but {len(column)} {name}", "give one for each word"
                )
            if name != "states":
                setattr(self, name, column.tolist() if hasattr(column, "tolist") else list(column))

    def check_length(self) -> None:
        """Raise `InputError` if the sentence has more words than any model takes."""
        if (length := len(self.words)) > MAX_SENTENCE_WORDS:
            raise self.error(
                f"the sentence has {length:,} words, and the limit is {MAX_SENTENCE_WORDS:,}",
                "split it",
            )

    def __len__(self) -> int:
        return len(self.words)

    def replace(self, **columns: Any) -> Sentence:
        """A copy with other columns. It keeps its source, and shares the unchanged lists."""
        return dataclasses.replace(self, **columns)

    def blind(self) -> Sentence:
        """A copy from which no trace of the tree can be read."""
        language = self.source and self.source.language
        source = Source(None, 1, "", language=language) if language else None
        return self.replace(heads=None, relations=None, misc=None, source=source)

    def bare(self) -> Sentence:
        """A copy with only the words, their states and their language."""
        return Sentence(self.words, states=self.states, source=self.blind().source)

    def with_misc(
        self, items: Mapping[int, Mapping[str, object]], *, drop: Iterable[str] = ()
    ) -> Sentence:
        """A copy with `{position: {key: value}}` added to MISC, and keys in `drop` removed."""
        require_list(drop, "keys to drop")
        misc = list(self.misc or [BLANK] * len(self))
        stale = set(drop)
        for position in range(1, len(self) + 1) if stale and self.misc else items:
            new = items.get(position, {})
            replaced = stale.union(new, [BLANK])
            kept = [i for i in misc[position - 1].split("|") if i.split("=")[0] not in replaced]
            misc[position - 1] = "|".join(kept + [f"{k}={v}" for k, v in new.items()]) or BLANK
        return self.replace(misc=misc)

    @property
    def sent_id(self) -> str | None:
        return self.source.comment("sent_id") if self.source else None

    @property
    def text(self) -> str:
        """The sentence as it was written, if that is known, or else its words joined by spaces."""
        return (self.source and self.source.comment("text")) or " ".join(self.words)

    def place(self, position: int | None = None) -> tuple[str | None, int | None]:
        """The path and line of the sentence, or of one of its words."""
        source = self.source
        if source is None:
            return None, None
        if position is None:
            return source.path, source.line
        return source.path, source.line_of(position)

    def error(self, finding: str, remedy: str, position: int | None = None) -> InputError:
        """An error that points at the sentence, or at one of its words."""
        return InputError(finding, remedy, *self.place(position))


def require_sentences(sentences: Iterable[object]) -> None:
    """Raise `InputError` if a path, a text or lists of words stand where sentences should."""
    for sentence in sentences:
        if not isinstance(sentence, Sentence):
            raise InputError(
                f"expected sentences, but found {type(sentence).__name__}",
                "make them with pparc.read_treebank, pparc.tokenize or pparc.Sentence",
            )


def check_tree(sentence: Sentence) -> None:
    """Raise `InputError` at a head that is not a position in the sentence, or at a cycle.

    A sentence may have several roots, or no heads at all.
    """
    heads, length = sentence.heads, len(sentence.words)
    if not heads:
        return
    if set(map(type, heads)) != {int} or not 0 <= min(heads) <= max(heads) <= length:
        for word, head in enumerate(heads, 1):
            if isinstance(head, bool) or not (isinstance(head, Integral) and 0 <= head <= length):
                finding = f"HEAD is {str(head)[:20]!r} in a sentence of {length} words"
                remedy = f"give each word an integer from 0 to {length}, or give no word a head"
                raise sentence.error(finding, remedy, word)
    if cycle := word_on_cycle(heads):
        remedy = "correct HEAD so that every word leads to the root"
        raise sentence.error(f"word {cycle} is its own ancestor", remedy, cycle)


def word_on_cycle(heads: Sequence[int]) -> int | None:
    """The first word of some cycle, or None if every word leads to the root."""
    reached_from = [-1] + [0] * len(heads)
    for start, word in enumerate(heads, 1):
        if reached_from[start]:
            continue
        reached_from[start] = start
        while not reached_from[word]:
            reached_from[word] = start
            word = heads[word - 1]
        if reached_from[word] == start:
            cycle = [word]
            while heads[cycle[-1] - 1] != word:
                cycle.append(heads[cycle[-1] - 1])
            return min(cycle)
    return None


def batches(sentences: Iterable[Sentence], words: int = 20_000) -> Iterator[list[Sentence]]:
    """Cut a stream of sentences into lists of about this many words."""
    batch: list[Sentence] = []
    size = 0
    for sentence in sentences:
        batch.append(sentence)
        size += len(sentence)
        if size >= words:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch

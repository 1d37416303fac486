"""PPs in their sentences, with the arcs that a page draws over them."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pparc.corpus.attachment import Attachment
from pparc.corpus.conventions import PP
from pparc.corpus.sentence import Sentence

_CONTEXT_WORDS = 6  # shown on each side of the words that the arcs touch
_WIDTH = 105  # characters that fit across a page
_WIDEST_WORD = 24  # The style sheet cuts a longer one short.


class Arc(NamedTuple):
    """A head for a PP. `right` is None where nobody knows; a `minor` arc is drawn faintly."""

    label: str
    head: int | None
    right: bool | None = None
    probability: float | None = None
    minor: bool = False


class Diagram(NamedTuple):
    sentence: Sentence
    preposition: int
    object: int
    arcs: list[Arc]
    outcome: str = ""
    extent: tuple[int, int] | None = None  # the whole phrase's first and last word, if known
    suggestion: dict[str, Any] | None = None  # the row that a reviewer may accept
    choices: Sequence[int] = ()  # the heads that a reviewer may give it instead
    notes: Sequence[str] = ()  # for the caption, such as a role and a document

    @property
    def phrase(self) -> range:
        first, last = self.extent or sorted((self.preposition, self.object))
        return range(first, last + 1)

    @property
    def preposition_word(self) -> str:
        return self.sentence.words[self.preposition - 1].lower()

    @property
    def direction(self) -> str:
        """That of most letters. A browser would go by the first, which may be a Latin name."""
        kinds = Counter(map(unicodedata.bidirectional, "".join(self.sentence.words)))
        return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"

    @property
    def shown(self) -> list[int]:
        """The positions to draw, with 0 for each run left out: the ends of the arcs and the PP's
        object, and as many of the words nearest to them as will fit."""
        ends = {self.preposition, self.object, *(arc.head for arc in self.arcs if arc.head)}
        touched = ends | {self.phrase[0], self.phrase[-1]}
        first = max(min(touched) - _CONTEXT_WORDS, 1)
        last = min(max(touched) + _CONTEXT_WORDS, len(self.sentence))
        kept, room = set(), _WIDTH
        for word in sorted(range(first, last + 1), key=lambda w: min(abs(w - e) for e in ends)):
            room -= min(len(self.sentence.words[word - 1]), _WIDEST_WORD) + 1
            if room >= 0 or word in ends:
                kept.add(word)
        inside = range(min(kept), max(kept) + 1)
        return [word if word in kept else 0 for word in inside if kept & {word, word - 1}]


@dataclass
class Diagrams:
    """The first diagrams of each outcome, and a count of them all."""

    title: str
    kept: list[Diagram] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    limit: int = 500  # of each outcome, so that neither memory nor the page grows with the corpus
    rejected: Sequence[Mapping[str, Any]] = ()  # by earlier reviews

    def add(
        self,
        sentence: Sentence,
        pp: PP | Attachment,
        arcs: list[Arc],
        outcome: str = "",
        extent: tuple[int, int] | None = None,
        suggestion: dict[str, Any] | None = None,
        choices: Sequence[int] = (),
        notes: Sequence[str] = (),
    ) -> None:
        self.counts[outcome] += 1
        if self.counts[outcome] <= self.limit:
            known = [arc for arc in arcs if arc.head is not None and arc.head >= 0]
            details = known, outcome, extent, suggestion, choices, notes
            self.kept.append(Diagram(sentence, pp.preposition, pp.object, *details))

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def prepositions(self) -> list[tuple[str, int]]:
        return Counter(diagram.preposition_word for diagram in self.kept).most_common()

    @property
    def patterns(self) -> list[tuple[str, int]]:
        return Counter(d.suggestion["pattern"] for d in self.kept if d.suggestion).most_common()

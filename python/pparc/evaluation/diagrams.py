"""PPs in their sentences, with the arcs that a page draws over them."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pparc.corpus.attachment import Attachment
from pparc.corpus.conventions import PP
from pparc.corpus.sentence import Sentence

_CONTEXT_WORDS = 6  # shown on each side of the words that the arcs touch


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
    def shown(self) -> range:
        """The positions of the words to draw."""
        touched = [self.phrase[0], self.phrase[-1], *(arc.head for arc in self.arcs if arc.head)]
        last = min(max(touched) + _CONTEXT_WORDS, len(self.sentence))
        return range(max(min(touched) - _CONTEXT_WORDS, 1), last + 1)


@dataclass
class Diagrams:
    """The first diagrams of each outcome, and a count of them all."""

    title: str
    kept: list[Diagram] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    limit: int = 500  # of each outcome, so that neither memory nor the page grows with the corpus

    def add(
        self,
        sentence: Sentence,
        pp: PP | Attachment,
        arcs: list[Arc],
        outcome: str = "",
        extent: tuple[int, int] | None = None,
        suggestion: dict[str, Any] | None = None,
    ) -> None:
        self.counts[outcome] += 1
        if self.counts[outcome] <= self.limit:
            known = [arc for arc in arcs if arc.head is not None and arc.head >= 0]
            details = known, outcome, extent, suggestion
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

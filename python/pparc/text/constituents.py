"""How far a PP reaches: its whole preposition, and all the words of its phrase."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pparc.corpus.attachment import Attachment
from pparc.corpus.conventions import PP, Convention, base_relation, is_preposition
from pparc.corpus.sentence import BLANK, Sentence
from pparc.corpus.tags import WordClass, word_class

# Dependents that a predicate has as the head of its clause, and not as the head of its phrase.
_CLAUSAL = {
    *("nsubj", "csubj", "expl", "cop", "aux", "mark", "cc", "advcl", "advmod", "obl", "ccomp"),
    *("parataxis", "discourse", "vocative", "dislocated", "punct"),
}
_NAMING = {WordClass.NOUN, WordClass.NUMBER, WordClass.SYMBOL}
_MODIFYING = {*_NAMING, WordClass.ADJECTIVE, WordClass.DETERMINER}


class Extent(NamedTuple):
    """The first and the last of a run of words, counted from 1."""

    first: int
    last: int


class Constituents:
    """Reads phrases off a tagged sentence: from its tree, or without one from tags and PPs."""

    def __init__(
        self, sentence: Sentence, convention: Convention, pps: Sequence[Attachment] = ()
    ) -> None:
        self._convention, self._pps = convention, pps
        self._tags = [BLANK, *(sentence.tags or [BLANK] * len(sentence))]
        self._labels = sentence.relations and [BLANK, *sentence.relations]
        self._heads = sentence.heads and [0, *sentence.heads]
        self._children: list[list[int]] = [[] for _ in self._tags]
        for word, head in enumerate(sentence.heads or (), 1):
            self._children[head].append(word)

    def marker(self, pp: PP | Attachment) -> Extent:
        """The whole preposition: "according to", "out of", "in front of"."""
        first = last = pp.preposition
        while last + 1 < len(self._tags) and self._marks(last + 1, pp):
            last += 1
        while self._labels and first > 1 and self._marks(first - 1, pp):
            first -= 1
        return Extent(first, last)

    def phrase(self, pp: PP | Attachment) -> Extent:
        """The PP with everything inside it, less any punctuation at its ends."""
        if not self._heads:
            return self._chunk(pp)
        top = pp.object if self._convention.heads == "ud" else pp.preposition
        inside = self._children[top]
        if self._with_relation(top, "cop"):
            inside = [word for word in inside if not self._is_clausal(word, pp)]
        words = [pp.preposition, pp.object]
        pending = list(inside)
        while pending:
            word = pending.pop()
            pending += self._children[word]
            if word_class(self._tags[word]) is not WordClass.PUNCTUATION:
                words.append(word)
        return Extent(min(words), max(words))

    def relation(self, pp: PP | Attachment) -> str | None:
        """The label of the arc that attaches the PP, or `predicate` if that is what it is."""
        is_ud = self._convention.heads == "ud"
        if pp.head in self._children[pp.object] and self._with_relation(pp.object, "cop"):
            return "predicate"
        if self._labels:
            return self._labels[pp.object if is_ud else pp.preposition]
        is_nominal = word_class(self._tags[pp.head]) in (*_NAMING, WordClass.PRONOUN)
        return ("nmod" if is_nominal else "obl") if is_ud else None

    def predicates(self) -> Iterator[PP]:
        """The PPs that are predicates, as in "She is in Rome", each with its subject as head."""
        for noun in range(1, len(self._tags)):
            if self._with_relation(noun, "cop"):
                subjects = self._with_relation(noun, "nsubj") or self._with_relation(noun, "csubj")
                cases = self._with_relation(noun, "case")
                prepositions = [word for word in cases if is_preposition(self._tags[word], "case")]
                if subjects and prepositions:
                    yield PP(subjects[-1], prepositions[0], noun)

    def _label(self, word: int) -> str:
        return base_relation(self._labels[word]) if self._labels else BLANK

    def _with_relation(self, head: int, relation: str) -> list[int]:
        return [word for word in self._children[head] if self._label(word) == relation]

    def _is_clausal(self, word: int, pp: PP | Attachment) -> bool:
        if min(pp.preposition, pp.object) < word < max(pp.preposition, pp.object):
            return False
        joins_clauses = self._label(word) == "conj" and (
            word_class(self._tags[word]) not in _NAMING or self._with_relation(word, "cop")
        )
        return self._label(word) in _CLAUSAL or bool(joins_clauses)

    def _marks(self, word: int, pp: PP | Attachment) -> bool:
        """Whether a word next to the preposition is a part of it."""
        if word == pp.object:
            return False
        if self._heads and self._labels and self._convention.heads == "ud":
            owner = self._heads[word] if self._label(word) == "fixed" else word
            is_case = is_preposition(self._tags[owner], self._labels[owner])
            return is_case and self._heads[owner] == pp.object
        is_between = pp.preposition < word < pp.object
        return is_between and word_class(self._tags[word]) is WordClass.ADPOSITION

    def _chunk(self, pp: PP | Attachment) -> Extent:
        """With no tree: the rest of the object's name or amount, and the PPs that attach inside."""
        first, last = self._base_chunk(pp)
        for inner in self._pps if self._convention.side == "pre" else reversed(self._pps):
            if first <= inner.head <= last:
                more = self._base_chunk(inner)
                first, last = min(first, more.first), max(last, more.last)
        return Extent(first, last)

    def _base_chunk(self, pp: PP | Attachment) -> Extent:
        first, last = sorted((pp.preposition, pp.object))
        if last == pp.object and word_class(self._tags[last]) in _NAMING:
            while last + 1 < len(self._tags) and word_class(self._tags[last + 1]) in _NAMING:
                last += 1
        elif first == pp.object:
            while word_class(self._tags[first - 1]) in _MODIFYING:
                first -= 1
        return Extent(first, last)

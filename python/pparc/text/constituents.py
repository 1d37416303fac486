"""What a tree says of a PP: its whole preposition, all its words, and the rest of its fact."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pparc.base import extension
from pparc.corpus.attachment import Attachment
from pparc.corpus.conventions import PP, Convention, base_relation, is_preposition
from pparc.corpus.sentence import BLANK, Sentence
from pparc.corpus.tags import WORD_CLASSES, WordClass, word_class
from pparc.text.language import ENGLISH, language_of

_NAMING = {WordClass.NOUN, WordClass.NUMBER, WordClass.SYMBOL}
_MODIFYING = {*_NAMING, WordClass.ADJECTIVE, WordClass.DETERMINER}
_ANSWERS: dict[int, bool | None] = {1: True, 0: False, -1: None}

PPs = Sequence[PP | Attachment]


class Extent(NamedTuple):
    """The first and the last of a run of words, counted from 1."""

    first: int
    last: int


class Constituent(NamedTuple):
    marker: Extent  # the whole preposition: "according to", "out of", "in front of"
    phrase: Extent  # with everything inside it, less any punctuation at its ends
    relation: str | None  # of the arc that attaches the PP; or `predicate`, if that is what it is
    # The rest needs a labelled UD tree. Words are positions, and 0 is none.
    subject: int = 0
    direct_object: int = 0
    negated: bool | None = None
    passive: bool | None = None
    conjuncts: Sequence[int] | None = None


def constituents(
    sentences: Sequence[Sentence], pps: Sequence[PPs], convention: Convention
) -> Iterator[Constituent]:
    """One for each PP of each tagged sentence: from trees if there are any, or from tags."""
    if any(own and sentence.heads is None for sentence, own in zip(sentences, pps, strict=True)):
        for sentence, own in zip(sentences, pps, strict=True):
            yield from (_from_tags(sentence, pp, own, convention) for pp in own)
        return
    rows = [(i, pp[0], pp[1], pp[2]) for i, own in enumerate(pps) for pp in own]
    table = np.array(rows, np.int32).reshape(-1, 4)
    is_english = [language_of(sentence) in (ENGLISH, None) for sentence in sentences]
    found, conjuncts = extension.models.read_phrases(
        tuple(sentences), table, convention.flags, WORD_CLASSES, is_english
    )
    is_ud = convention.heads == "ud"
    for row, cells in enumerate(found.tolist()):
        i, head, preposition, noun = rows[row]
        a, b, c, d, is_predicate, subject, direct_object, negated, passive = cells
        labels = sentences[i].relations
        if is_predicate:
            relation: str | None = "predicate"
        elif labels:
            relation = labels[(noun if is_ud else preposition) - 1]
        else:
            relation = _relation_under(_classes(sentences[i])[head], convention)
        marker, phrase = Extent(a, b), Extent(c, d)
        if is_ud and labels:
            clause = subject, direct_object, _ANSWERS[negated], _ANSWERS[passive]
            yield Constituent(marker, phrase, relation, *clause, conjuncts.get(row, ()))
        else:
            yield Constituent(marker, phrase, relation)


def predicates(tree: Sentence) -> Iterator[PP]:
    """The PPs of a UD tree that are predicates, as in "She is in Rome", with subjects as heads."""
    dependents: dict[tuple[int, str], list[int]] = {}
    for word, (head, relation) in enumerate(
        zip(tree.heads or (), tree.relations or (), strict=False), 1
    ):
        dependents.setdefault((head, base_relation(relation)), []).append(word)
    tags = tree.tags or [BLANK] * len(tree)
    for noun in sorted(head for head, relation in dependents if relation == "cop"):
        subjects = dependents.get((noun, "nsubj")) or dependents.get((noun, "csubj"))
        cases = dependents.get((noun, "case"), ())
        prepositions = [word for word in cases if is_preposition(tags[word - 1], "case")]
        if subjects and prepositions:
            yield PP(subjects[-1], prepositions[0], noun)


def _from_tags(
    sentence: Sentence, pp: PP | Attachment, others: PPs, convention: Convention
) -> Constituent:
    """The rest of the object's name or amount, and the PPs that attach inside."""
    classes, end = _classes(sentence), pp.preposition
    while end + 1 < pp.object and classes[end + 1] is WordClass.ADPOSITION:
        end += 1
    first, last = _chunk(classes, pp)
    for inner in others if convention.side == "pre" else reversed(others):
        if first <= inner.head <= last:
            more = _chunk(classes, inner)
            first, last = min(first, more.first), max(last, more.last)
    relation = _relation_under(classes[pp.head], convention)
    return Constituent(Extent(pp.preposition, end), Extent(first, last), relation)


def _chunk(classes: list[WordClass], pp: PP | Attachment) -> Extent:
    first, last = sorted((pp.preposition, pp.object))
    if last == pp.object and classes[last] in _NAMING:
        while last + 1 < len(classes) and classes[last + 1] in _NAMING:
            last += 1
    elif first == pp.object:
        while classes[first - 1] in _MODIFYING:
            first -= 1
    return Extent(first, last)


def _classes(sentence: Sentence) -> list[WordClass]:
    return list(map(word_class, [BLANK, *(sentence.tags or [BLANK] * len(sentence))]))


def _relation_under(head: WordClass, convention: Convention) -> str | None:
    if convention.heads != "ud":
        return None
    return "nmod" if head in _NAMING or head is WordClass.PRONOUN else "obl"

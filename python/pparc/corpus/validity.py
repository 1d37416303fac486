"""The rules of Universal Dependencies v2 that heads and relations can break.

They are those that UD's validator reports as errors at level 3.
"""

import functools
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from pparc.corpus.conventions import base_relation
from pparc.corpus.sentence import BLANK
from pparc.corpus.tree import DependencyTree


def _set(names: str) -> frozenset[str]:
    return frozenset(names.split())


UD_TAGS = _set("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X")
UD_RELATIONS = _set(
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse "
    "dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan "
    "parataxis punct reparandum root vocative xcomp"
)
HEAD_FIRST = _set("appos conj fixed flat goeswith")
NOMINAL_TAGS = _set("NOUN PRON PROPN")
NOMINAL_RELATIONS = _set("dislocated expl iobj nmod nsubj obj obl vocative")
_CLAUSE_RELATIONS = _set("cop csubj nsubj")

# The tags that a word with each relation may have.
_TAGS_OF = {
    "advmod": _set("ADJ ADV CCONJ DET PART SYM"),
    "aux": _set("AUX"),
    "case": UD_TAGS - _set("ADJ AUX DET NUM PRON PROPN"),
    "cc": _set("ADP ADV CCONJ PART SCONJ SYM X"),
    "cop": _set("AUX DET PRON SYM"),
    "det": _set("DET PRON"),
    "expl": _set("DET PART PRON"),
    "fixed": UD_TAGS - {"PROPN"},
    "goeswith": _set("X"),
    "mark": _set("ADP ADV CCONJ PART SCONJ SYM VERB X"),
    "nummod": _set("NOUN NUM SYM"),
    "punct": _set("PUNCT"),
}
# Function words are leaves, but for dependents with these relations.
_ALWAYS = _set("conj goeswith punct reparandum")
_CHILDREN_OF = {
    **dict.fromkeys(("aux", "cop"), _ALWAYS | _set("cc fixed")),
    **dict.fromkeys(("case", "clf", "mark"), _ALWAYS | _set("advmod cc fixed obl")),
    "det": _ALWAYS | _set("advmod case cc clf compound det discourse fixed flat obl parataxis"),
    "cc": _ALWAYS | {"fixed"},
    "fixed": _ALWAYS,
    "goeswith": _set(""),
    "punct": _set("punct"),
}
_base = functools.lru_cache(1024)(base_relation)


class Violation(NamedTuple):
    """A broken rule, and the words whose arcs break it together."""

    rule: str
    words: tuple[int, ...]


def is_universal(relations: Iterable[str]) -> bool:
    """Whether these are UD v2's relations. `root` and `dep` alone are those of no scheme."""
    bases = set(map(_base, relations))
    return bases <= UD_RELATIONS and not bases <= {"root", "dep"}


@functools.lru_cache(4096)
def suits_tag(relation: str, tag: str) -> bool:
    """Whether a word with this tag may have the relation. Tags of other sets suit all."""
    if tag == "PUNCT":
        return _base(relation) in ("punct", "root")
    return tag not in UD_TAGS or tag in _TAGS_OF.get(_base(relation), UD_TAGS)


def suits_head(relation: str, of_head: str) -> bool:
    """Whether a word whose own relation is `of_head` may have a dependent with this relation."""
    allowed = _CHILDREN_OF.get(_base(of_head))
    return allowed is None or _base(relation) in allowed


@functools.lru_cache(1024)
def unique_role(relation: str) -> str | None:
    """The role, if the relation fills one, of which a predicate has at most one."""
    if _base(relation) in ("nsubj", "csubj") and not relation.endswith("subj:outer"):
        return "subjects"
    return "objects" if _base(relation) == "obj" else None


def relation_violations(tree: DependencyTree) -> Iterator[Violation]:
    """The rules that the tree's relations break, given its heads and tags."""
    filled: dict[tuple[int, str], int] = {}
    for word in tree.words:
        head, relation = tree.arc(word)
        base = _base(relation)
        if (base == "root") != (head == 0):
            yield Violation("root-is-not-0" if head else "0-is-not-root", (word,))
        if not suits_tag(relation, _external_tag(tree, word)):
            yield Violation(f"rel-upos-{base}", (word,))
        if head > word and base in HEAD_FIRST:
            yield Violation(f"right-to-left-{base}", (word,))
        if not suits_head(relation, tree.relations[head]) and not _is_excused(tree, word):
            yield Violation(f"leaf-{_base(tree.relations[head])}", (word, head))
        if (role := unique_role(relation)) and filled.setdefault((head, role), word) != word:
            yield Violation(f"too-many-{role}", (filled[head, role], word))
        if base == "obl" and _is_plain_nominal(tree, head):
            yield Violation("obl-should-be-nmod", (word, head))
        if base == "fixed" and _external_tag(tree, head) == "PROPN":
            yield Violation("rel-upos-fixed", (word,))
        if base == "goeswith" and not _continues_its_head(tree, word):
            yield Violation("goeswith", (word,))


def punctuation_violations(tree: DependencyTree) -> Iterator[Violation]:
    """Punctuation whose arc is not projective, or is what makes another so."""
    if nonprojective := tree.nonprojective():
        marks = [word for word in tree.words if _base(tree.relations[word]) == "punct"]
        crossing, causes = set(nonprojective), _causing_gaps(tree, marks, nonprojective)
        for mark in marks:
            if mark in crossing:
                yield Violation("punct-is-nonproj", (mark,))
            if mark in causes:
                yield Violation("punct-causes-nonproj", (mark,))


def reattach_punctuation(
    tree: DependencyTree, *, keep: Container[int] = (), phrases: Container[int] = ()
) -> None:
    """Give each punctuation mark that breaks a rule of projectivity a head at which it does not.

    A mark goes to one of `phrases` if it stands at its edge, and otherwise to the head of a
    neighbouring phrase, the nearest in the tree to its old head. The marks in `keep` stay.
    """
    for mark in dict.fromkeys(v.words[0] for v in punctuation_violations(tree)):
        if mark in keep:
            continue
        old, others = tree.heads[mark], [w for w in tree.nonprojective() if w != mark]
        old_path = set(tree.path_to_root(old))
        neighbours = (word for word in (mark - 1, mark + 1) if word in tree.words)
        ranked = sorted(
            (
                head not in phrases,
                not suits_head("dep", tree.relations[head]),
                len(old_path.symmetric_difference(tree.path_to_root(head))),
                head,
            )
            for neighbour in neighbours
            for head in tree.path_to_root(neighbour)
            if suits_head("punct", tree.relations[head]) and not tree.dominates(mark, head)
        )
        for *_, head in ranked:
            tree.heads[mark] = head
            if tree.is_projective(mark) and not _causing_gaps(tree, [mark], others):
                break
            tree.heads[mark] = old


def _external_tag(tree: DependencyTree, word: int) -> str:
    """A fixed expression such as "due to" acts with the tag in its first word's ExtPos."""
    return ("ExtPos" in tree.features[word] and tree.feature(word, "ExtPos")) or tree.tags[word]


def _is_excused(tree: DependencyTree, word: int) -> bool:
    """A function word may be negated, and a possessive determiner modified like a noun."""
    head, base = tree.heads[word], _base(tree.relations[word])
    if base == "advmod" and tree.tags[word] in ("ADV", "PART"):
        return tree.feature(word, "Polarity") == "Neg" and _base(tree.relations[head]) != "punct"
    is_possessive = _base(tree.relations[head]) == "det" and tree.feature(head, "Poss") == "Yes"
    return is_possessive and base in ("acl", "appos", "nmod")


def _is_plain_nominal(tree: DependencyTree, word: int) -> bool:
    return (
        tree.tags[word] in NOMINAL_TAGS
        and _base(tree.relations[word]) in NOMINAL_RELATIONS
        and not any(_base(tree.relations[c]) in _CLAUSE_RELATIONS for c in tree.children(word))
    )


def _continues_its_head(tree: DependencyTree, word: int) -> bool:
    """Whether the word is marked as the next piece of one that was wrongly split by a space."""
    head, lemmas, misc = tree.heads[word], tree.sentence.lemmas, tree.sentence.misc
    return (
        (word - 1 == head or tree.arc(word - 1) == tree.arc(word))
        and tree.feature(head, "Typo") == "Yes"
        and tree.features[word] == BLANK
        and not (lemmas and lemmas[word - 1] != BLANK)
        and not (misc and "SpaceAfter=No" in misc[word - 2])
    )


def _causing_gaps(tree: DependencyTree, marks: list[int], nonprojective: list[int]) -> set[int]:
    """The marks under whose arc another starts, and passes over them without dominating them."""
    found = set()
    for word in nonprojective:
        start, end = sorted((word, tree.heads[word]))
        for mark in marks[bisect_right(marks, start) : bisect_left(marks, end)]:
            crosses = not start <= tree.heads[mark] <= end
            if crosses and not tree.dominates(tree.heads[word], mark):
                found.add(mark)
    return found

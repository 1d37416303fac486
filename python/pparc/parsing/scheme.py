"""How a treebank or parser annotates PPs: which words may head one, and by what relation."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from pparc.corpus.conventions import PP, Convention, base_relation, gold_pps, is_labelled
from pparc.corpus.sentence import Sentence
from pparc.corpus.tags import WordClass, word_class
from pparc.corpus.tree import DependencyTree

_NOMINAL = {
    *(WordClass.NOUN, WordClass.PRONOUN, WordClass.NUMBER),
    *(WordClass.DETERMINER, WordClass.SYMBOL),
}
_CLAUSE_MARKS = (WordClass.CONJUNCTION, WordClass.AUXILIARY)
_FUNCTION_RELATIONS = {"aux", "auxpass", "cop", "case"}
_NAME_RELATIONS = {"compound", "flat", "name"}
_PREDICATE_RELATIONS = {"comp:aux", "comp:pred", "attr", "acomp", "vc", "prd"}
# Where prepositions are heads, these relations make one a conjunct or a predicate.
_NOT_ATTACHMENTS = {
    *("conj", "coord", "cc", "appos", "orphan", "parataxis", "det", "unk", "subj", "nsubj"),
    *("pcomp", "pobj", "pmod", "comp:obj", *_PREDICATE_RELATIONS),
}
_MISLABELLED_ATTACHMENTS = {"obl", "nmod", "dep", "compound", "amod", "advmod", "nummod", "det"}
_UD_V1_RELATIONS = {"dobj", "nsubjpass", "auxpass", "mwe", "neg", "name"}
# How the relation of a preposition changes in spaCy's, SUD's and CoNLL 2008's labels.
_UNDER_A_NOUN = {"agent": "prep", "dative": "prep", "mod": "udep", "comp": "udep"} | dict.fromkeys(
    ("ADV", "VMOD", "AMOD", "LGS", "DIR", "MNR", "PRP", "DTV", "PUT"), "NMOD"
)
_UNDER_A_PREDICATE = {"NMOD": "ADV"}
# UD's subtypes that a PP cannot carry to a new head: they deny that it has a preposition, or say
# what it was to the old head.
_STALE_SUBTYPES = ("unmarked", "npmod", "desc", "agent", "arg")


@dataclass(frozen=True)
class Scheme:
    """An annotation scheme, as far as a sample of its trees shows it."""

    convention: Convention
    # Whether the model's heads are content words while the trees' may be auxiliaries and copulas.
    merges_predicates: bool
    relations: frozenset[str]
    # For each preposition, how often each relation attaches its PPs. The key "" counts all PPs.
    usage: Mapping[str, Counter[str]]

    @classmethod
    def of(
        cls, sample: Sequence[Sentence], convention: Convention, of_model: Convention | None = None
    ) -> Self:
        sample = list(filter(is_labelled, sample))
        usage: dict[str, Counter[str]] = {}
        for sentence in sample:
            for pp in gold_pps(sentence, convention):
                relation = (sentence.relations or [])[convention.dependent(pp) - 1]
                for key in ("", sentence.words[pp.preposition - 1].lower()):
                    usage.setdefault(key, Counter())[relation] += 1
        merges = convention.heads == "preposition" and (of_model is None or of_model.heads == "ud")
        relations = frozenset().union(*(sentence.relations or () for sentence in sample))
        return cls(convention, merges, relations, usage)

    @property
    def is_ud(self) -> bool:
        return self.convention.heads == "ud"

    @property
    def is_ud_v2(self) -> bool:
        """Whether the trees follow version 2 of UD. Version 1 has no `obl`."""
        bases = set(map(base_relation, self.relations))
        return self.is_ud and ("obl" in bases or not bases & _UD_V1_RELATIONS)

    def is_attachment(self, tree: DependencyTree, pp: PP) -> bool:
        """Whether the PP modifies its head, and is not a root, a conjunct or a predicate."""
        if pp.head == 0:
            return False
        # Without relations, only a conjunction or a copula under the object shows that it is none.
        if self.is_ud:
            marks = () if is_labelled(tree.sentence) else tree.children(pp.object)
            return not any(
                w < pp.object and word_class(tree.tags[w]) in _CLAUSE_MARKS for w in marks
            )
        relation = tree.relations[pp.preposition].lower().partition("@")[0]
        if relation in _NOT_ATTACHMENTS or base_relation(relation) in _NOT_ATTACHMENTS:
            return False
        # In "she is in Paris" the PP is the predicate, and a UD model has no head for it.
        is_predicate = _is_auxiliary(tree, pp.head) and not _predicate_of(tree, pp.head)
        return not (self.merges_predicates and is_predicate)

    def content_word(self, tree: DependencyTree, word: int) -> int:
        """The one word that stands for a predicate with its auxiliaries, or for a whole name.

        Schemes differ on which of those words is the head, so they all count as the same head.
        """
        while base_relation(tree.relations[word]) in _NAME_RELATIONS:
            word = tree.heads[word]
        if base_relation(tree.relations[word]) in _FUNCTION_RELATIONS:
            word = tree.heads[word]
        while self.merges_predicates and (predicate := _predicate_of(tree, word)):
            word = predicate
        return word

    def carrier(self, tree: DependencyTree, head: int, dependent: int) -> int:
        """The word to which this scheme attaches a PP that modifies `head`.

        If an auxiliary stands between the PP and its predicate, that is the auxiliary.
        """
        while self.merges_predicates and _predicate_of(tree, above := tree.heads[head]) == head:
            if (dependent < above) != (above < head):
                break
            head = above
        return head

    def relation(self, tree: DependencyTree, pp: PP) -> str:
        """The relation that would attach the PP to `pp.head`, given how the tree has it now."""
        old = tree.relations[self.convention.dependent(pp)]
        is_nominal = word_class(tree.tags[pp.head]) in _NOMINAL
        if not self.is_ud:
            changes = _UNDER_A_NOUN if is_nominal else _UNDER_A_PREDICATE
            return changes.get(base_relation(old), old)

        # "In Paris she was a teacher": beyond the copula, a PP modifies the clause.
        copulas = [word for word in tree.children(pp.head) if tree.relations[word] == "cop"]
        of_clause = not is_nominal or any((pp.object < c) == (c < pp.head) for c in copulas)
        base = "obl" if of_clause and self.is_ud_v2 else "nmod"
        was_pp = tree.arc(pp.preposition) == (pp.object, "case")
        if was_pp and base_relation(old) == base and not old.endswith(_STALE_SUBTYPES):
            return old
        for key in (tree.sentence.words[pp.preposition - 1].lower(), ""):
            for name, _ in self.usage.get(key, Counter()).most_common():
                if base_relation(name) == base and _suits(name, tree, pp.head, is_own=bool(key)):
                    return name
        return base


def is_beyond_repair(tree: DependencyTree, word: int) -> bool:
    """In UD, whether the word is attached by something that a model of attachment cannot judge.

    That is so of the parts of a gapped clause or a disfluency, and of a PP that is a conjunct, a
    predicate or a core argument.
    """
    own = base_relation(tree.relations[word])
    below = {base_relation(tree.relations[child]) for child in tree.children(word)}
    is_pp = "case" in below and own not in _MISLABELLED_ATTACHMENTS
    return is_pp or own in ("orphan", "reparandum") or "orphan" in below


def _suits(relation: str, tree: DependencyTree, head: int, *, is_own: bool) -> bool:
    """Whether a PP under `head` may take this relation.

    `is_own` says that the treebank uses the relation with this PP's own preposition.
    """
    if relation.endswith(":agent"):
        is_passive = any(tree.relations[word].endswith(":pass") for word in tree.children(head))
        return is_own and (is_passive or tree.feature(head, "Voice") == "Pass")
    return not relation.endswith(("unmarked", "npmod", "desc", "tmod"))


def _is_auxiliary(tree: DependencyTree, word: int) -> bool:
    return word_class(tree.tags[word]) is WordClass.AUXILIARY


def _predicate_of(tree: DependencyTree, word: int) -> int:
    """The predicate that depends on this auxiliary or copula, or 0 if there is none."""
    for child in reversed(tree.children(word)):
        relation = tree.relations[child]
        is_predicate = relation.lower().partition("@")[0] in _PREDICATE_RELATIONS
        if is_predicate and (relation == "VC" or _is_auxiliary(tree, word)):
            return child
    return 0

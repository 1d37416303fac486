"""Moving the PPs of one parsed sentence, within the parser's own annotation scheme."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pparc.corpus.attachment import Attachment
from pparc.corpus.conventions import PP, Convention, base_relation, gold_pps
from pparc.corpus.sentence import Sentence
from pparc.corpus.tags import WordClass, word_class

# The probability of a head that the model was not offered: about the share of such gold heads.
_UNOFFERED = 0.005
_NOMINAL = {
    WordClass.NOUN,
    WordClass.PRONOUN,
    WordClass.NUMBER,
    WordClass.DETERMINER,
    WordClass.SYMBOL,
}
_FUNCTION_RELATIONS = {"aux", "auxpass", "cop", "case"}
_NAME_RELATIONS = {"compound", "flat", "name"}
_PREDICATE_RELATIONS = {"comp:aux", "comp:pred", "attr", "acomp", "vc", "prd"}
# Where prepositions are heads, these relations make one a conjunct or a predicate.
_NOT_ATTACHMENTS = {
    *("conj", "coord", "cc", "appos", "orphan", "parataxis", "det", "unk", "subj", "nsubj"),
    *("pcomp", "pobj", "pmod", "comp:obj", *_PREDICATE_RELATIONS),
}
_UD_V1_RELATIONS = {"dobj", "nsubjpass", "auxpass", "mwe", "neg", "name"}
# How the relation of a preposition changes in spaCy's, SUD's and CoNLL 2008's labels.
_UNDER_A_NOUN = {"agent": "prep", "dative": "prep", "mod": "udep", "comp": "udep"} | dict.fromkeys(
    ("ADV", "VMOD", "AMOD", "LGS", "DIR", "MNR", "PRP", "DTV", "PUT"), "NMOD"
)
_UNDER_A_PREDICATE = {"NMOD": "ADV"}


class _Move(NamedTuple):
    gain: float
    dependent: int
    head: int
    stray_preposition: int = 0  # to be made the dependent's `case`


@dataclass(frozen=True)
class TreeEditor:
    """Applies a model's attachments to parses in one annotation scheme."""

    convention: Convention
    # The model names content words, where the parses may name their auxiliaries and copulas.
    merges_predicates: bool = False
    has_obl: bool = True  # UD v1 does not
    rebuild: bool = False

    @classmethod
    def for_parses(
        cls,
        sample: Sequence[Sentence],
        convention: Convention,
        of_model: Convention | None,
        rebuild: bool = False,
    ) -> TreeEditor:
        relations = {base_relation(r) for sentence in sample for r in sentence.relations or ()}
        return cls(
            convention,
            convention.heads == "preposition" and (of_model is None or of_model.heads == "ud"),
            "obl" in relations or not relations & _UD_V1_RELATIONS,
            rebuild,
        )

    def repair(self, parse: Sentence, attachments: Sequence[Attachment], weight: float) -> Sentence:
        """The parse with its PPs moved; the same object if none is."""
        if not attachments or parse.heads is None:
            return parse
        tree = _Tree(parse)
        moves = sorted(self._moves(tree, attachments, weight), reverse=True)
        heads, made = list(parse.heads), dict[int, _Move]()
        settled = False
        while not settled:  # One move may undo the cycle that barred another.
            settled = True
            for move in moves:
                is_better = move.dependent not in made or move > made[move.dependent]
                if is_better and not _dominates(move.dependent, move.head, heads):
                    heads[move.dependent - 1], made[move.dependent] = move.head, move
                    settled = False
        if not made:
            return parse
        relations = tree.relations[1:]
        for _, dependent, head, stray in made.values():
            relations[dependent - 1] = self._relation(tree, dependent, head)
            if stray and not _dominates(stray, dependent, heads):
                heads[stray - 1], relations[stray - 1] = dependent, "case"
        return parse.replace(heads=heads, relations=parse.relations and relations)

    def _moves(
        self, tree: _Tree, attachments: Sequence[Attachment], weight: float
    ) -> Iterator[_Move]:
        """Every change that the model prefers to the parse by more than the weight."""
        pps = gold_pps(tree.sentence, self.convention)
        for pp in pps:
            same = [
                a for a in attachments if a.object == pp.object or a.preposition == pp.preposition
            ]
            if same and self._is_movable(tree, pp):
                best = max(same, key=lambda a: (a.object == pp.object, a.object_probability))
                yield from self._better_heads(tree, self.convention.dependent(pp), best, weight)
        if self.rebuild and self.convention.heads == "ud":
            objects = {pp.object for pp in pps}
            for a in attachments:
                if a.object not in objects and tree.heads[a.object] and tree.heads[a.preposition]:
                    for move in self._better_heads(tree, a.object, a, weight, a.object_probability):
                        yield move._replace(stray_preposition=a.preposition)

    def _better_heads(
        self, tree: _Tree, dependent: int, attachment: Attachment, weight: float, is_pp: float = 1.0
    ) -> Iterator[_Move]:
        """`is_pp` is the chance that there is such a PP; the rest goes to the parser's reading."""
        chances: dict[int, float] = defaultdict(float)
        for head, chance in ((attachment.head, attachment.probability), *attachment.alternatives):
            chances[self._content_word(tree, head)] += is_pp * chance
        present = chances.pop(self._content_word(tree, tree.heads[dependent]), _UNOFFERED)
        bar = math.log(max(present + 1 - is_pp, 1e-12)) + weight
        for head, chance in chances.items():
            if head and chance > 0 and (gain := math.log(chance) - bar) > 0:
                yield _Move(gain, dependent, self._carrier(tree, head, dependent))

    def _is_movable(self, tree: _Tree, pp: PP) -> bool:
        if pp.head == 0 or self.convention.heads == "ud":
            return pp.head != 0
        relation = tree.relations[pp.preposition].lower().partition("@")[0]
        if relation in _NOT_ATTACHMENTS or base_relation(relation) in _NOT_ATTACHMENTS:
            return False
        # In "she is in Paris" the PP is the predicate, and a UD model has no head for it.
        is_predicate = (
            tree.classes[pp.head] is WordClass.AUXILIARY and pp.head not in tree.predicates
        )
        return not (self.merges_predicates and is_predicate)

    def _content_word(self, tree: _Tree, word: int) -> int:
        """The word that stands for this one, its auxiliaries and the rest of its name or compound.

        Schemes differ on which of them is the head, so they count as one.
        """
        while base_relation(tree.relations[word]) in _NAME_RELATIONS:
            word = tree.heads[word]
        if base_relation(tree.relations[word]) in _FUNCTION_RELATIONS:
            word = tree.heads[word]
        while self.merges_predicates and word in tree.predicates:
            word = tree.predicates[word]
        return word

    def _carrier(self, tree: _Tree, head: int, dependent: int) -> int:
        """A PP on the far side of an auxiliary from its predicate hangs from the auxiliary."""
        while self.merges_predicates and tree.predicates.get(above := tree.heads[head]) == head:
            if (dependent < above) != (above < head):
                break
            head = above
        return head

    def _relation(self, tree: _Tree, dependent: int, head: int) -> str:
        old = tree.relations[dependent]
        is_nominal = tree.classes[head] in _NOMINAL
        if self.convention.heads == "preposition":
            changes = _UNDER_A_NOUN if is_nominal else _UNDER_A_PREDICATE
            return changes.get(base_relation(old), old)
        # "In Paris she was a teacher": beyond the copula, a PP modifies the clause.
        copula = tree.copulas.get(head)
        of_clause = not is_nominal or (
            copula is not None and (dependent < copula) == (copula < head)
        )
        new = "obl" if of_clause and self.has_obl else "nmod"
        return old if base_relation(old) == new else new


class _Tree:
    """A parse with columns that are indexed by position."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.heads = [0, *(sentence.heads or ())]
        self.relations = ["", *(sentence.relations or [""] * len(sentence))]
        self.classes = [WordClass.OTHER, *map(word_class, sentence.tags or ())]
        self.copulas: dict[int, int] = {}  # of each predicate, where predicates are heads
        self.predicates: dict[int, int] = {}  # of each auxiliary or copula, where those are
        for word, (head, relation) in enumerate(zip(self.heads, self.relations, strict=True)):
            if relation == "cop":
                self.copulas[head] = word
            elif relation.lower().partition("@")[0] in _PREDICATE_RELATIONS and (
                relation == "VC" or self.classes[head : head + 1] == [WordClass.AUXILIARY]
            ):
                self.predicates[head] = word


def _dominates(ancestor: int, word: int, heads: list[int]) -> bool:
    while word not in (0, ancestor):
        word = heads[word - 1]
    return word == ancestor

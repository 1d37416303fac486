"""Correcting the PP attachments in any parser's output."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from numbers import Real
from operator import eq
from typing import NamedTuple, Protocol, TypeGuard

from pparc.base.errors import InputError
from pparc.corpus.attachment import Attachment
from pparc.corpus.conventions import PP, Convention, case_pps, gold_pps, settle_convention
from pparc.corpus.extraction import require_known_tags
from pparc.corpus.formats.treebank import require_same_words, require_tags, require_trees
from pparc.corpus.sentence import Sentence, batches, check_tree, require_sentences
from pparc.corpus.tree import DependencyTree, is_universal
from pparc.models.model import Model
from pparc.parsing.editor import CROSSING_COST, Move, TreeEditor
from pparc.parsing.scheme import Scheme, is_beyond_repair

DEFAULT_WEIGHT = 1.0  # for a model that has no weights of its own
WEIGHTS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0)
# The probability of a head that the model was not offered: about the share of such gold heads.
_UNOFFERED = 0.005
# `rebuildable` skips sentences with more words, since their trees cost too much for a mere count.
_LONGEST_COUNTED = 200


class Attacher(Protocol):
    @property
    def convention(self) -> Convention | None: ...
    def attach(self, sentences: list[Sentence]) -> Sequence[Sequence[Attachment]]: ...


class Advice(NamedTuple):
    """A parse, with a model's PPs for its words and, if the model gives one, its own UD tree."""

    parse: Sentence
    attachments: Sequence[Attachment]
    guide: Sentence | None = None


@dataclass(frozen=True)
class Repairer:
    """Moves a PP from the parser's head g to the model's head h if

        log p(h) - log p(g) > weight.

    To `rebuild` a phrase that the parser did not read as a PP, and that the model gives the
    probability q of being one, the test is log(q p(h)) - log(1 - q + q p(g)) > weight.
    """

    scheme: Scheme
    weight: float
    rebuild: bool = False
    projective: bool = False

    def __call__(self, advice: Advice) -> TreeEditor:
        """Make all the moves that can be made, and return the editor that holds the result."""
        editor = TreeEditor(
            advice.parse,
            self.scheme,
            crossing_cost=math.inf if self.projective else CROSSING_COST,
            guide=advice.guide if self.rebuild else None,
        )
        editor.move_all(self.moves(advice))
        return editor

    def moves(self, advice: Advice) -> Iterator[Move]:
        """Yield every move whose gain is more than the weight."""
        if not (found := advice.attachments):
            return
        tree = DependencyTree(advice.parse)
        rebuilds = self.rebuild and self.scheme.is_ud
        pps = (case_pps if rebuilds else gold_pps)(tree.sentence, self.scheme.convention)
        for pp in pps:
            same = [a for a in found if a.object == pp.object or a.preposition == pp.preposition]
            if same and self.scheme.is_attachment(tree, pp):
                best = max(same, key=lambda a: (a.object == pp.object, a.object_probability))
                yield from self._better_heads(tree, pp, best)
        objects = {pp.object for pp in pps}
        for a in found if rebuilds else ():
            head, relation = tree.arc(a.preposition)
            touched = (a.object, head if relation == "case" else a.preposition)
            if a.object not in objects and not any(is_beyond_repair(tree, w) for w in touched):
                pp = PP(tree.heads[a.object], a.preposition, a.object)
                yield from self._better_heads(tree, pp, a, misread=True)

    def _better_heads(
        self, tree: DependencyTree, pp: PP, attachment: Attachment, *, misread: bool = False
    ) -> Iterator[Move]:
        q = attachment.object_probability if misread else 1.0
        if attachment.head == pp.head and not misread:
            return
        p: dict[int, float] = defaultdict(float)
        for head, probability in [
            (attachment.head, attachment.probability),
            *attachment.alternatives,
        ]:
            p[self.scheme.content_word(tree, head)] += q * probability
        present = self.scheme.content_word(tree, pp.head)
        for head, probability in p.items():
            rival = 1 - q + (0 if head == present else p.get(present, _UNOFFERED))
            odds = probability / max(rival, 1e-12)
            if head and (misread or head != present) and odds > math.exp(min(self.weight, 100)):
                carrier = self.scheme.carrier(tree, head, self.scheme.convention.dependent(pp))
                if misread or carrier != pp.head:
                    yield Move(math.log(odds) - self.weight, pp._replace(head=carrier), misread)


class Repair(Iterator[Sentence]):
    """A stream of repaired sentences, with counts of the PPs in those that it has given so far.

    Attributes:
        changed: How many were moved.
        rebuildable: How many more `rebuild` would have mended, in sentences of up to 200 words.
    """

    def __init__(self, results: Iterator[tuple[Sentence, int, int]]) -> None:
        self._results = results
        self.changed = self.rebuildable = 0

    def __next__(self) -> Sentence:
        sentence, changed, rebuildable = next(self._results)
        self.changed += changed
        self.rebuildable += rebuildable
        return sentence


def repair(
    sentences: Iterable[Sentence],
    model: Attacher,
    *,
    weight: float | None = None,
    convention: Convention | str | None = None,
    rebuild: bool = False,
    projective: bool = False,
) -> Repair:
    """Move each PP of a parse to the head that the model prefers, if it prefers it enough.

    Only the heads and relations of PPs change, with their DEPS and any punctuation that would be
    left crossing. A tree stays a tree with the same root, and valid UD stays valid.

    Args:
        sentences: Tagged parses, in either convention, whatever the model's.
        model: A trained PP model.
        weight: Added to the log-probability of the parser's own choice: at 0 the model always
            wins. By default, the model's own, from its `repair_weights`.
        convention: Of the parses; by default, it is detected.
        rebuild: In UD, also mend PPs that the model finds and the parser misread: the object is
            attached, and the preposition becomes its `case`. If the model gives whole trees, the
            words inside such a PP, or in the way of a move, are attached as it has them. A PP that
            the parser made a conjunct, a predicate or a remnant of gapping is left alone.
        projective: Never add a crossing arc. By default, one is added if the model is very sure.

    Example:
        >>> parses = pparc.read_treebank("parsed.conllu")
        >>> pparc.write_treebank(pparc.repair(parses, pparc.load_model()), "repaired.conllu")
    """
    narrow, wide = (default_weight(model, r) if weight is None else weight for r in (False, True))
    check_weight(narrow)
    settled, stream = settle_convention(sentences, convention)

    def results() -> Iterator[tuple[Sentence, int, int]]:
        scheme = None
        for batch in batches(stream):
            require_parses(batch)
            scheme = scheme or Scheme.of(batch, settled, model.convention)
            rebuilder = Repairer(scheme, wide, rebuild=True, projective=projective)
            repairer = rebuilder if rebuild else Repairer(scheme, narrow, projective=projective)
            advice = _consult(model, batch, scheme, guides=rebuild)
            editors = [repairer(each) for each in advice]
            more = {} if rebuild else _rebuildable(model, rebuilder, advice, editors)
            for i, editor in enumerate(editors):
                yield editor.result(), len(editor.made), more.get(i, 0)

    return Repair(results())


def tune_repair_weight(
    gold: Iterable[Sentence],
    parsed: Iterable[Sentence],
    model: Attacher,
    *,
    weights: Iterable[float] = WEIGHTS,
    convention: Convention | str | None = None,
    rebuild: bool = False,
    projective: bool = False,
) -> float:
    """The weight that gives a parser's output the most right heads. A tie goes to the highest.

    Args:
        gold: Trees on which neither the parser nor the model was trained.
        parsed: The parser's trees for the same sentences.
        model: A trained PP model.
        weights: Those to try.
        convention, rebuild, projective: As for `repair`.

    Example:
        >>> weight = pparc.tune_repair_weight(dev, parser.parse(dev), model, rebuild=True)
    """
    settled, stream = settle_convention(gold, convention)
    truths, parses = list(stream), list(parsed)
    if len(truths) != len(parses):
        raise InputError(
            f"{len(truths):,} gold sentences but {len(parses):,} parsed ones", "give the same ones"
        )
    require_trees(truths)
    require_parses(parses)
    for truth, parse in zip(truths, parses, strict=True):
        require_same_words(truth, parse)
    scheme = Scheme.of(parses, settled, model.convention)
    advice = [each for batch in batches(parses) for each in _consult(model, batch, scheme, rebuild)]
    if not any(each.attachments for each in advice):
        raise InputError("the model finds no PP in these sentences", "tune on more of them")

    def right_heads(weight: float) -> int:
        edited = map(Repairer(scheme, weight, rebuild, projective), advice)
        pairs = zip(truths, edited, strict=True)
        return sum(sum(map(eq, truth.heads or (), e.tree.heads[1:])) for truth, e in pairs)

    return max(sorted(map(check_weight, weights), reverse=True), key=right_heads)


def default_weight(model: Attacher, rebuild: bool = False) -> float:
    return model.repair_weights[bool(rebuild)] if isinstance(model, Model) else DEFAULT_WEIGHT


def check_weight(weight: float) -> float:
    if not (isinstance(weight, Real) and weight >= 0):
        raise InputError(f"the weight is {weight!r}", "give a number from 0 up")
    return weight


def require_parses(sentences: list[Sentence]) -> None:
    """Raise `InputError` at the first sentence that lacks tags, or whose heads form no tree."""
    require_sentences(sentences)
    require_trees(sentences)
    require_tags(sentences)
    require_known_tags(sentences)
    for sentence in sentences:
        check_tree(sentence)


def _consult(model: Attacher, parses: list[Sentence], scheme: Scheme, guides: bool) -> list[Advice]:
    blind = [parse.blind() for parse in parses]
    if not (guides and _can_guide(model, scheme)):
        return list(map(Advice, parses, model.attach(blind)))
    decisions = model.decide(blind, trees=True)
    trees = decisions.trees or []
    is_ud = is_universal({relation for tree in trees for relation in tree.relations or ()})
    return list(map(Advice, parses, decisions.attachments(), trees if is_ud else repeat(None)))


def _can_guide(model: Attacher, scheme: Scheme) -> TypeGuard[Model]:
    return isinstance(model, Model) and model.knows_heads and scheme.is_ud_v2


def _rebuildable(
    model: Attacher, rebuilder: Repairer, advice: list[Advice], editors: list[TreeEditor]
) -> dict[int, int]:
    """For each sentence, count the PPs that the rebuilder moves and these editors did not.

    Whole trees cost more than attachments, so they are decoded only where they may matter.
    """
    scheme = rebuilder.scheme
    hopeful = {
        i: each
        for i, each in enumerate(advice if scheme.is_ud else ())
        if len(each.parse) <= _LONGEST_COUNTED
        and any(move.pp.object not in editors[i].made for move in rebuilder.moves(each))
    }
    guided = list(hopeful.values())
    if guided and _can_guide(model, scheme):
        guided = _consult(model, [each.parse for each in guided], scheme, guides=True)
    pairs = zip(hopeful, map(rebuilder, guided), strict=True)
    return {i: len(editor.made.keys() - editors[i].made) for i, editor in pairs}

"""Moving the PPs of a tree without damaging it. Repair, audit and the spaCy component share it."""

from collections.abc import Iterable
from typing import NamedTuple

from pparc.corpus.conventions import PP, base_relation, is_labelled
from pparc.corpus.enhanced import with_tree
from pparc.corpus.sentence import Sentence, word_on_cycle
from pparc.corpus.tree import DependencyTree
from pparc.parsing.scheme import Scheme, is_beyond_repair

# The log-probability that a move must gain for each crossing arc that it adds. It was chosen on EWT
# dev.
CROSSING_COST = 3.0
_GUIDED_ROUNDS = 3

_Arcs = dict[int, tuple[int, str]]  # the new head and relation of each word that a move changes


class Move(NamedTuple):
    """A PP with its new head. `gain` is the log-odds by which it beats the tree's own reading.

    A move that `rebuilds` also makes the preposition the `case` of the object.
    """

    gain: float
    pp: PP
    rebuilds: bool = False
    relation: str | None = None  # By default, the scheme chooses it.


class _Faults(NamedTuple):
    """Each rule that a tree breaks, with the words that break it; and its non-projective words."""

    broken: set[tuple[str, tuple[int, ...]]]
    crossing: set[int]


class TreeEditor:
    """Makes moves in one sentence. A move is made completely or not at all. After each move:

    - the tree is a tree with the same root;
    - it breaks no rule of UD's validator that it did not break before;
    - it has no more non-projective arcs, unless the move's gain paid `crossing_cost` for each.

    Punctuation that a move would leave crossing is reattached with it. No other word moves unless
    there is a `guide`, which is another tree of the same words. The words inside a rebuilt PP, and
    those that stand in a move's way, then take their arcs from the guide.

    Example:
        >>> editor = TreeEditor(sentence, Scheme.of(treebank, Convention()))
        >>> editor.move(Move(math.inf, PP(head=2, preposition=4, object=6)))
        >>> editor.result()
    """

    def __init__(
        self,
        sentence: Sentence,
        scheme: Scheme,
        *,
        crossing_cost: float = CROSSING_COST,
        guide: Sentence | None = None,
    ) -> None:
        self.scheme, self.crossing_cost = scheme, crossing_cost
        self._sentence = sentence
        labelled = sentence if is_labelled(sentence) else sentence.replace(relations=None)
        self.tree = self._original = DependencyTree(labelled)
        self._faults: _Faults | None = None  # Those of `tree` are found at the first move.
        self.made: dict[int, Move] = {}  # The key is the word that depends on the PP's head.
        self._guide = None if guide is None else DependencyTree(guide)

    def result(self) -> Sentence:
        """The edited sentence, with its DEPS in step; the same object if nothing was moved."""
        if not self.made:
            return self._sentence
        tree = self.tree
        if not is_labelled(self._sentence):  # It keeps the placeholders that it had for relations.
            tree = DependencyTree(self._sentence.replace(heads=list(tree.heads[1:])))
        return with_tree(self._sentence, tree)

    def move_all(self, moves: Iterable[Move]) -> dict[Move, str]:
        """Make the best possible move of each PP. Returns the others, each with the reason."""
        refused = dict.fromkeys(sorted(moves, key=lambda move: move[:2], reverse=True), "")
        settled = False
        while not settled:  # One move may undo the cycle or the crossing that barred another.
            settled = True
            for move in list(refused):
                rival = self.made.get(self.scheme.convention.dependent(move.pp))
                if rival and rival.gain >= move.gain:
                    refused[move] = "the PP has already been moved"
                elif reason := self.move(move):
                    refused[move] = reason
                else:
                    del refused[move]
                    settled = False
        return refused

    def move(self, move: Move) -> str | None:
        """Make a move, or else change nothing and return the reason why it cannot be made."""
        pp, word = move.pp, self.scheme.convention.dependent(move.pp)
        if 0 in (pp.head, self.tree.heads[word]) or not self.tree.heads[pp.preposition]:
            return "it would change the root"
        if self.scheme.is_ud and not move.rebuilds and self.tree.heads[pp.preposition] != word:
            return "the preposition has another object"

        broken, crossing = self._faults = self._faults or self._faults_of(self.tree)
        faulty_marks = [words[0] for rule, words in broken if rule.startswith("punct")]
        trial, settled = self._trial(move), {word, pp.preposition, *self.made}
        reason, affordable = None, None
        for _ in range(_GUIDED_ROUNDS):
            if cycle := _cycle(self.tree, trial):
                objection, obstacles = "it would make a cycle", cycle
            else:
                tidy = self.tree.with_arcs(trial).with_projective_punctuation(faulty_marks, word)
                now_broken, now_crossing = faults = self._faults_of(tidy)
                if added := now_broken - broken:
                    objection = f"it would break UD's rule {min(added)[0]}"
                    obstacles = {culprit for _, words in added for culprit in words}
                elif (excess := len(now_crossing) - len(crossing)) <= 0:
                    affordable = tidy, faults
                    break
                else:
                    if affordable is None and move.gain > excess * self.crossing_cost:
                        affordable = tidy, faults
                    objection = "it would make arcs cross"
                    obstacles = _crossed_by(tidy, word) | (now_crossing - crossing)
            reason = reason or objection
            if not self._follow_guide(trial, obstacles - settled):
                break
        if affordable is None:
            return reason
        (self.tree, self._faults), self.made[word] = affordable, move
        return None

    def _trial(self, move: Move) -> _Arcs:
        tree, pp, word = self.tree, move.pp, self.scheme.convention.dependent(move.pp)
        trial: _Arcs = {}
        if move.rebuilds:
            first, last = sorted((pp.preposition, pp.object))
            inside = {*range(first + 1, last), *tree.children(pp.preposition)}
            if base_relation(tree.relations[pp.preposition]) == "case":
                inside.add(tree.heads[pp.preposition])  # The parser took this for the object.
            self._follow_guide(trial, inside - {word, *self.made})
            trial[pp.preposition] = word, "case"
        _, relation = trial.get(word) or tree.arc(word)
        if tree.sentence.relations:
            relation = move.relation or self.scheme.relation(tree, pp)
        trial[word] = pp.head, relation
        return trial

    def _follow_guide(self, trial: _Arcs, words: Iterable[int]) -> bool:
        """Give these words their arcs in the guide, and return whether any changed.

        The root of the tree and the root of the guide stay as they are.
        """
        if self._guide is None:
            return False
        changed = False
        for word in words:
            head, relation = self._guide.arc(word)
            if relation not in self.scheme.relations:
                relation = base_relation(relation)
            present = trial.get(word) or self.tree.arc(word)
            differs = head and present[0] and present != (head, relation)
            if differs and not is_beyond_repair(self._original, word):
                trial[word], changed = (head, relation), True
        return changed

    def _faults_of(self, tree: DependencyTree) -> _Faults:
        broken = tree.punctuation_violations()
        if self.scheme.is_ud:
            broken |= tree.relation_violations()
        return _Faults(broken, set(tree.nonprojective()))


def _cycle(tree: DependencyTree, trial: _Arcs) -> set[int]:
    """The words of a cycle that the new arcs would make; empty if they make none."""
    heads = list(tree.heads)
    for word, (head, _) in trial.items():
        heads[word] = head
    members, member = set(), word_on_cycle(heads[1:])
    while member and member not in members:
        members.add(member)
        member = heads[member]
    return members


def _crossed_by(tree: DependencyTree, word: int) -> set[int]:
    """The words whose arcs cross this word's."""
    first, last = sorted((word, tree.heads[word]))
    spans = ((other, *sorted((other, tree.heads[other]))) for other in tree.words)
    return {
        w for w, start, end in spans if start < first < end < last or first < start < last < end
    }

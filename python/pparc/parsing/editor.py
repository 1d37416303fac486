"""Moving the PPs of a tree without damaging it. Repair, audit and the spaCy component share it."""

from collections.abc import Iterable
from typing import NamedTuple

from pparc.corpus import validity
from pparc.corpus.conventions import PP, base_relation, is_labelled
from pparc.corpus.enhanced import with_tree
from pparc.corpus.sentence import Sentence, word_on_cycle
from pparc.corpus.tree import DependencyTree
from pparc.parsing.scheme import Scheme, is_beyond_repair

CROSSING_COST = 3.0  # in log-probability; chosen on EWT dev
_GUIDED_ROUNDS = 3


class Move(NamedTuple):
    """A PP with its new head. `gain` is the log-odds by which it beats the tree's own reading.

    A move that `rebuilds` also makes the preposition the `case` of the object.
    """

    gain: float
    pp: PP
    rebuilds: bool = False
    relation: str | None = None  # by default, the scheme chooses


class TreeEditor:
    """Makes moves in one sentence. Each is made whole or not at all, and after each:

    - the tree is a tree with the same root;
    - it breaks no rule of `corpus.validity` that it did not break before;
    - it has no more non-projective arcs, unless the move's gain paid `crossing_cost` for each.

    Punctuation that a move would leave crossing is reattached with it. No other word moves, unless
    there is a `guide`: another tree of the same words, whose arcs are then taken by the words
    inside a rebuilt PP, and by those that stand in a move's way.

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
        self._faults: tuple[set[validity.Violation], set[int]] | None = None  # those of `tree`
        self.made: dict[int, Move] = {}  # by the word that attaches the PP
        self._guide = None if guide is None else DependencyTree(guide)

    def result(self) -> Sentence:
        """The edited sentence, with its DEPS in step; the same object if nothing was moved."""
        if not self.made:
            return self._sentence
        tree = self.tree.copy()
        if not is_labelled(self._sentence):
            tree.relations = DependencyTree(self._sentence).relations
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
        trial, settled = self._trial(move), {word, pp.preposition, *self.made}
        reason, affordable = None, None
        for _ in range(_GUIDED_ROUNDS):
            if start := word_on_cycle(trial.heads[1:]):
                objection, obstacles = "it would make a cycle", _cycle(trial, start)
            else:
                tidy = self._tidied(trial, word, broken)
                now_broken, now_crossing = faults = self._faults_of(tidy)
                if added := now_broken - broken:
                    objection = f"it would break UD's rule {min(added).rule}"
                    obstacles = {culprit for violation in added for culprit in violation.words}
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

    def _trial(self, move: Move) -> DependencyTree:
        pp, word, trial = move.pp, self.scheme.convention.dependent(move.pp), self.tree.copy()
        if move.rebuilds:
            first, last = sorted((pp.preposition, pp.object))
            inside = {*range(first + 1, last), *trial.children(pp.preposition)}
            if base_relation(trial.relations[pp.preposition]) == "case":
                inside.add(trial.heads[pp.preposition])  # the word that was taken for the object
            self._follow_guide(trial, inside - {word, *self.made})
            trial.heads[pp.preposition], trial.relations[pp.preposition] = word, "case"
        trial.heads[word] = pp.head
        if trial.sentence.relations:
            trial.relations[word] = move.relation or self.scheme.relation(self.tree, pp)
        return trial

    def _follow_guide(self, trial: DependencyTree, words: Iterable[int]) -> bool:
        """Give these words the guide's arcs, but for either root. Returns whether any changed."""
        if self._guide is None:
            return False
        changed = False
        for word in words:
            head, relation = self._guide.arc(word)
            if relation not in self.scheme.relations:
                relation = base_relation(relation)
            differs = head and trial.heads[word] and trial.arc(word) != (head, relation)
            if differs and not is_beyond_repair(self._original, word):
                trial.heads[word], trial.relations[word], changed = head, relation, True
        return changed

    def _tidied(
        self, trial: DependencyTree, phrase: int, broken: set[validity.Violation]
    ) -> DependencyTree:
        """A copy with its punctuation reattached, but for marks that were already at fault."""
        tidy, at_fault = trial.copy(), {v.words[0] for v in broken if v.rule.startswith("punct")}
        validity.reattach_punctuation(tidy, keep=at_fault, phrases={phrase})
        return tidy

    def _faults_of(self, tree: DependencyTree) -> tuple[set[validity.Violation], set[int]]:
        """The rules that a tree breaks, and the words whose arcs are not projective."""
        crossing = tree.nonprojective()
        broken = set(validity.punctuation_violations(tree) if crossing else ())
        if self.scheme.is_ud:
            broken.update(validity.relation_violations(tree))
        return broken, set(crossing)


def _cycle(tree: DependencyTree, start: int) -> set[int]:
    members = {start}
    while (start := tree.heads[start]) not in members:
        members.add(start)
    return members


def _crossed_by(tree: DependencyTree, word: int) -> set[int]:
    """The words whose arcs cross this word's."""
    first, last = sorted((word, tree.heads[word]))
    spans = ((other, *sorted((other, tree.heads[other]))) for other in tree.words)
    return {
        w for w, start, end in spans if start < first < end < last or first < start < last < end
    }

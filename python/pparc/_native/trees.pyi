"""The core's dependency tree, and the rules of UD v2. Import them from `pparc.corpus.tree`."""

from collections.abc import Iterable, Mapping, Sequence

from pparc.corpus.sentence import Sentence

# The name of a rule that is broken, and the one or two words whose arcs break it.
_Violation = tuple[str, tuple[int, ...]]

UD_TAGS: frozenset[str]
UD_RELATIONS: frozenset[str]

def is_universal(relations: Iterable[str]) -> bool:
    """Whether these are UD v2's relations. `root` and `dep` alone are not enough to tell."""

def suits_head(relation: str, of_head: str) -> bool:
    """Whether a word whose own relation is `of_head` may have a dependent with this relation."""

class DependencyTree:
    """An immutable tree, indexed by position. Position 0 is the root, and is its own head."""

    def __init__(self, sentence: Sentence) -> None: ...
    @property
    def sentence(self) -> Sentence:
        """The sentence from which it was first read, with the arcs that it had then."""
    @property
    def words(self) -> range: ...
    @property
    def heads(self) -> tuple[int, ...]: ...
    @property
    def relations(self) -> tuple[str, ...]: ...
    @property
    def tags(self) -> tuple[str, ...]: ...
    def arc(self, word: int) -> tuple[int, str]: ...
    def children(self, head: int) -> list[int]: ...
    def dominates(self, ancestor: int, word: int) -> bool:
        """Whether `word` is `ancestor` or stands below it."""
    def feature(self, word: int, name: str) -> str:
        """The value of a morphological feature, or "" if the word lacks it."""
    def nonprojective(self) -> list[int]:
        """The words whose arcs are not projective. A tree without any has no crossing arcs."""
    def relation_violations(self) -> set[_Violation]:
        """The rules that the relations break, given the heads and tags."""
    def punctuation_violations(self) -> set[_Violation]:
        """The punctuation marks whose arcs are not projective, or make another arc so."""
    def with_arcs(self, arcs: Mapping[int, tuple[int, str]]) -> DependencyTree:
        """A copy in which these words have these heads and relations. A cycle is an error."""
    def with_projective_punctuation(self, keep: Sequence[int], phrase: int) -> DependencyTree:
        """A copy in which the marks that break a rule have moved, except for those in `keep`.

        A mark at the edge of the phrase whose head is `phrase` goes to that word if it can.
        """

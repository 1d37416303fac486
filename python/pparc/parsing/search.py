"""The weights of a trained parser, and the search that goes with them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pparc.base import extension
from pparc.corpus.sentence import Sentence
from pparc.parsing.encoding import Corpus
from pparc.text.tagging.hashed_weights import WeightTable, check_count, restore_weights
from pparc.text.tagging.hashing import Integers, column_of, flatten

# `LabelUse` of cpp/parser/tagging/labeller.hpp.
UNDER_WORD, UNDER_ROOT = 1, 2


class Search(NamedTuple):
    order: int
    projective: bool
    pruners: list[WeightTable]  # one, or in training one for each fold
    beam_heads: int  # the most that the pruner keeps for a word
    beam_width: float  # how far their log-probability may fall below the best
    trust: float = 0.0  # what an arc scores for being in the stacked model's tree


class Arcs(NamedTuple):
    """The trees of a batch, before their relations are chosen."""

    heads: Integers
    scores: NDArray[np.float32]  # for each word and relation
    relations: list[str]

    @classmethod
    def of(cls, trees: list[Sentence]) -> Self:
        """Scores that allow each word only the relation that it has."""
        names, labels = np.unique([*column_of(trees, "relations"), "root"], return_inverse=True)
        scores = np.where(labels[:-1, None] == np.arange(len(names)), 0, -np.inf)
        heads = np.array(flatten(tree.heads or () for tree in trees), np.int32)
        return cls(heads, scores.astype(np.float32), names.tolist())


@dataclass(frozen=True)
class ParsingModel:
    """A linear model of trees: score(y) = sum of w · f(part) over the parts of y.

    The parts are arcs (McDonald et al. 2005), siblings and grandparents (Carreras 2007), and
    grand-siblings (Koo and Collins 2010), with features hashed into the table `tree`. For n words
    the pruner costs O(n²), and the decoder sees only the heads that it keeps.
    """

    search: Search
    tree: WeightTable
    labeller: WeightTable
    relations: list[str]
    relation_uses: Integers
    label_trust: float = 0.0  # what a relation scores for being the stacked model's

    def __post_init__(self) -> None:
        check_count("order", self.search.order, 1, 3)
        check_count("the beam", self.search.beam_heads, 1, 1000)
        if self.relation_uses.shape != (len(self.relations),):
            raise ValueError("the relations do not match their uses")
        for table in (self.tree, self.labeller, *self.search.pruners):
            restore_weights(table)

    def parse(
        self,
        corpus: Corpus,
        pins: Integers,
        threads: int,
        poll: Callable[[int], object] | None = None,
    ) -> tuple[Integers, NDArray[np.float32]]:
        """Each word's head, and its score for every relation. `poll` may raise to stop the work."""
        weights = self.tree, self.labeller, self.relation_uses, self.label_trust
        return extension.parser.parse(corpus, pins, self.search, *weights, threads, poll)

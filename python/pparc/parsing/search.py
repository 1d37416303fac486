"""The weights of a trained parser, and the search that goes with them."""

from typing import NamedTuple, Self

import numpy as np

from pparc.base import extension
from pparc.base.modelfile import State
from pparc.parsing.encoding import Corpus
from pparc.text.hashed_weights import WeightTable, check_count, restore_weights
from pparc.text.hashing import Integers

# `LabelUse` of cpp/parser/labeller.hpp.
UNDER_WORD, UNDER_ROOT = 1, 2


class Search(NamedTuple):
    order: int
    projective: bool
    pruners: list[WeightTable]  # one, or in training one for each fold
    beam_heads: int  # the most that the pruner keeps for a word
    beam_width: float  # how far their log-probability may fall below the best


class ParsingModel(NamedTuple):
    search: Search
    tree: WeightTable
    labeller: WeightTable
    relations: list[str]
    relation_uses: Integers

    def parse(self, corpus: Corpus, pins: Integers, threads: int) -> tuple[Integers, Integers]:
        """Each word's head, and the index of its relation."""
        weights = self.tree, self.labeller, self.relation_uses
        return extension.parser.parse(corpus, pins, self.search, *weights, threads)

    @classmethod
    def restore(cls, state: State) -> Self:
        """From `_asdict()`, after a round trip through a model file."""
        order, projective, (pruner,), heads, width = state["search"]
        order, heads = check_count("order", order, 1, 3), check_count("the beam", heads, 1, 1000)
        search = Search(order, bool(projective), [restore_weights(pruner)], heads, float(width))
        relations = [str(relation) for relation in state["relations"]]
        uses = np.asarray(state["relation_uses"], np.int32).reshape(len(relations))
        tree, labeller = restore_weights(state["tree"]), restore_weights(state["labeller"])
        return cls(search, tree, labeller, relations, uses)

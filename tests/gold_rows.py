"""The rows of trees that a test has drawn, and the cells of `attach --tsv`."""

import numpy as np

from pparc import Convention
from pparc.attaching.columns import TABLE_COLUMNS, text_rows
from pparc.attaching.phrases import PHRASE_COLUMNS, phrases_of
from pparc.attaching.rows import RowFinder
from pparc.corpus.conventions import case_pps
from pparc.corpus.instances import Instances
from pparc.loading.model_choice import ModelChoice
from pparc.models.decisions import Decisions
from pparc.models.rows import RowRequest, rows_of, rows_of_trees
from pparc.models.segments import TopK

UD = Convention()


def phrases_in(tree, pps=None, convention=UD):
    pps = case_pps(tree, convention) if pps is None else pps
    return phrases_of(rows_of_trees([tree], [pps], RowRequest(PHRASE_COLUMNS), convention))


def predicates_in(tree):
    """As from a model that gives each word's head a probability of a half."""
    places = np.array([[head - 1 if head else i] * 3 for i, head in enumerate(tree.heads)])
    heads = TopK(places, np.full(places.shape, 0.5))
    decisions = Decisions(Instances.none_in([tree]), np.empty(0), np.empty(0), heads)
    return phrases_of(rows_of(decisions, RowRequest(PHRASE_COLUMNS, predicates=True), UD))


def table_rows(text, model):
    finder = RowFinder(choice := ModelChoice(model), RowRequest(TABLE_COLUMNS))
    return list(map(list, text_rows(finder.all_of(choice.reader().text(text)).columns)))

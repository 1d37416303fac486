"""Decodes labelled trees from a forward pass, so that they agree with its PP decisions."""

from __future__ import annotations

import numpy as np

from pparc.base import extension
from pparc.corpus.conventions import Convention, base_relation, is_pp_relation
from pparc.corpus.labelling import label_trees
from pparc.corpus.sentence import Sentence
from pparc.corpus.tags import WordClass
from pparc.models.pipeline import segments
from pparc.models.pipeline.decisions import Decisions
from pparc.models.pipeline.ranker import ForwardPass

_LEAST_PROBABILITY = np.float32(1e-20)
_FORCED = 1e3  # outweighs the few arcs that must give way, each worth at most -log 1e-20


def decode_trees(
    forward: ForwardPass, decisions: Decisions, convention: Convention, threshold: float
) -> list[Sentence]:
    """The maximum spanning trees that have both arcs of each PP that reaches `threshold`.

    Where no tree has them all, as when two PPs attach to each other, the less sure gives way.
    """
    batch, found = forward.batch, decisions.instances
    chosen = found.offsets[:-1] + segments.best(decisions.probabilities, found.offsets)
    listed = decisions.object_probabilities >= threshold
    prepositions, objects = found.prepositions[listed], found.objects[listed]
    upper, lower = (words[listed] for words in found.arcs(convention))
    sure = (decisions.probabilities[chosen] * decisions.object_probabilities)[listed]

    scores = np.log(np.maximum(forward.heads(), _LEAST_PROBABILITY))
    for dependents, above in ((upper, found.candidates[chosen[listed]]), (lower, upper)):
        scores[batch.rows[dependents] + batch.places[above]] = _FORCED * (1 + sure)
    positions = extension.parser.decode_trees(scores, batch.starts)

    is_root = positions == 0
    heads = batch.firsts + np.where(is_root, batch.places, positions - 1)
    logits = forward.relation_logits(heads)
    names = list(forward.relations)
    names_root = np.array([name.lower() == "root" for name in names], bool)
    allowed = is_root[:, None] == names_root
    if convention.heads == "ud":
        allowed[prepositions] &= np.array([base_relation(name) == "case" for name in names], bool)
        allowed[objects] &= np.array(list(map(is_pp_relation, names)), bool)
        of_verbs = objects[batch.classes[heads[objects]] == WordClass.VERB]
        allowed[of_verbs] &= np.array([base_relation(name) != "nmod" for name in names], bool)
    if not names:
        names, allowed = ["root", "dep"], np.column_stack([is_root, ~is_root])
        logits = np.zeros(allowed.shape, np.float32)
    return label_trees(batch, positions, np.where(allowed, logits, logits - _FORCED), names)

"""Finds the PPs that a ranker then attaches, by pairing each preposition with its object."""

from typing import NamedTuple

import numpy as np

from pparc.base import extension
from pparc.corpus.batch import Batch, Indices, offsets_of
from pparc.corpus.extraction import with_candidates
from pparc.corpus.instances import Instances
from pparc.corpus.tags import WordClass
from pparc.models.metadata import TrainingMetadata
from pparc.models.segments import Floats, best

_NOMINALS = {WordClass.NOUN, WordClass.NUMBER}
_MODIFIERS = {WordClass.DETERMINER, WordClass.ADJECTIVE, WordClass.ADVERB, WordClass.PARTICLE}

_Pairs = tuple[Indices, Indices, Floats]  # prepositions, their objects, and probabilities


class ObjectScores(NamedTuple):
    """Where a network thinks the objects of a batch's prepositions are.

    Attributes:
        prepositions: The words that may be prepositions, in ascending order.
        probabilities: For each of those in turn, the probability that each word of its sentence is
            its object. What they lack of 1 is the probability that it has no object.
        knows_stranded: Whether the network has learnt PPs such as "Who did you talk to?".
    """

    prepositions: Indices
    probabilities: Floats
    knows_stranded: bool


def find_pps(
    batch: Batch, scores: ObjectScores | None, metadata: TrainingMetadata
) -> tuple[Instances, Floats]:
    """The PPs of tagged sentences with their candidates, and the probability that each is a PP.

    A model that learnt from word tuples has no `scores`, so the tags alone decide.
    """
    pairs = _likeliest_objects(batch, scores) if scores else _next_nominals(batch)
    kept = extension.models.surest_pps(*pairs[1:], int(batch.starts[-1]))
    prepositions, objects, probabilities = pairs[0][kept], pairs[1][kept], pairs[2][kept]
    rule = metadata.candidate_rule, metadata.convention
    stranded = bool(scores and scores.knows_stranded)
    found = with_candidates(batch, prepositions, objects, *rule, stranded=stranded)
    has_candidates = found.counts > 0
    return found.where(has_candidates), probabilities[has_candidates]


def _likeliest_objects(batch: Batch, scores: ObjectScores) -> _Pairs:
    words = scores.prepositions
    offsets = offsets_of(batch.rows[words + 1] - batch.rows[words])
    places = best(scores.probabilities, offsets)
    return words, batch.firsts[words] + places, scores.probabilities[offsets[:-1] + places]


def _next_nominals(batch: Batch) -> _Pairs:
    """Pair each adposition with the last word of the nominal that follows it."""
    classes = batch.classes.tolist()
    prepositions = [i for i, kind in enumerate(classes) if kind == WordClass.ADPOSITION]
    ends = batch.starts[np.searchsorted(batch.starts, prepositions, "right")].tolist()
    found = []
    for preposition, end in zip(prepositions, ends, strict=True):
        child = None
        for word in range(preposition + 1, end):
            kind, has_noun = classes[word], child is not None and classes[child] == WordClass.NOUN
            if kind in _NOMINALS or (kind == WordClass.PRONOUN and child is None):
                child = word
            elif kind not in _MODIFIERS or (has_noun and kind != WordClass.PARTICLE):
                break
        if child is not None:
            found.append((preposition, child))
    pairs = np.array(found, np.int32).reshape(-1, 2).T.copy()
    return pairs[0], pairs[1], np.ones(len(found), np.float32)

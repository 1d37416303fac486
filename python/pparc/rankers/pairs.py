"""Finding PPs: pairs of a preposition and its object."""

from typing import NamedTuple

import numpy as np

from pparc.corpus.batch import Batch, Indices
from pparc.corpus.tags import WordClass
from pparc.models.segments import Floats

# A doubtful PP is reported with its doubt: callers can drop it, but could not recover it.
LEAST_PP_PROBABILITY = 0.05


class Pairs(NamedTuple):
    """Word indices of prepositions, ascending, and of their objects; and how likely each PP is."""

    prepositions: Indices
    objects: Indices
    probabilities: Floats

    def surest(self) -> "Pairs":
        """Those worth reporting. Of the words of "out of", which share an object, one is kept."""
        surest_first = np.argsort(-self.probabilities, kind="stable")
        kept = np.sort(surest_first[np.unique(self.objects[surest_first], return_index=True)[1]])
        kept = kept[self.probabilities[kept] >= LEAST_PP_PROBABILITY]
        return Pairs(self.prepositions[kept], self.objects[kept], self.probabilities[kept])


def guess_pairs(batch: Batch) -> Pairs:
    """For models that never saw a sentence: the last word of the nominal after a preposition."""
    classes = batch.classes.tolist()
    nominal = {WordClass.NOUN, WordClass.NUMBER}
    skipped = {WordClass.DETERMINER, WordClass.ADJECTIVE, WordClass.ADVERB, WordClass.PARTICLE}
    prepositions = [i for i, kind in enumerate(classes) if kind == WordClass.ADPOSITION]
    ends = batch.starts[np.searchsorted(batch.starts, prepositions, "right")].tolist()
    found = []
    for preposition, end in zip(prepositions, ends, strict=True):
        child = None
        for word in range(preposition + 1, end):
            kind, has_noun = classes[word], child is not None and classes[child] == WordClass.NOUN
            if kind in nominal or (kind == WordClass.PRONOUN and child is None):
                child = word
            elif kind not in skipped or (has_noun and kind != WordClass.PARTICLE):
                break
        if child is not None:
            found.append((preposition, child))
    pairs = np.array(found, np.int32).reshape(-1, 2)
    return Pairs(pairs[:, 0], pairs[:, 1], np.ones(len(pairs), np.float32))

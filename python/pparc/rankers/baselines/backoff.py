"""Collins and Brooks' (1995) backed-off counts, for the choice between a verb and a noun."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.batch import Indices
from pparc.corpus.conventions import Convention
from pparc.corpus.instances import Instances
from pparc.corpus.tags import WordClass
from pparc.models import segments
from pparc.models.segments import Floats
from pparc.models.training.supervision import TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.rankers.baselines.closest import nearness
from pparc.rankers.baselines.keys import find, mix, string_keys
from pparc.rankers.model import RankerModel
from pparc.rankers.scoring import Ranker

# Verb, noun and object, beside the preposition, which every tuple keeps. Longest first.
_LEVELS = (("vno",), ("vn", "vo", "no"), ("v", "n", "o"), ("",))
_TUPLES = [words for level in _LEVELS for words in level]
_LEVEL_STARTS = np.cumsum([0, *map(len, _LEVELS[:-1])])
# Added to both counts, and a little more to the noun's, which wins a tie. No other choice changes.
_SMOOTHING, _NOUN_BIAS = 0.5, 1e-2
_OUT_OF_THE_RUNNING = 4.0


@dataclass(eq=False)
class AttachmentCounts(Ranker):
    keys: NDArray[np.uint64]  # of word tuples, ascending
    counts: NDArray[np.int32]  # for each key, and then for any other: to the verb, to the noun
    convention: Convention
    is_folded: bool = False  # Older files have the keys of words as they were spelt.

    def __post_init__(self) -> None:
        self.counts = self.counts.reshape(len(self.keys) + 1, 2)

    def logits(self, instances: Instances, threads: int) -> Floats:
        verbs, nouns = _contenders(instances, self.convention)
        counts = self.counts[find(self.keys, _tuple_keys(instances, verbs, nouns, self.is_folded))]
        by_level = np.add.reduceat(counts, _LEVEL_STARTS, axis=1)
        chosen = by_level[np.arange(len(instances)), by_level.any(axis=2).argmax(axis=1)]
        odds = np.log((chosen[:, 1] + _SMOOTHING + _NOUN_BIAS) / (chosen[:, 0] + _SMOOTHING))
        logits = np.zeros((len(instances.candidates), 2), np.float32)
        logits[:, 0] = -segments.spread(np.abs(odds) / 2, instances.offsets)
        logits[:, 1] = -_OUT_OF_THE_RUNNING
        logits[verbs, 0], logits[nouns, 0] = -odds / 2, odds / 2
        logits[verbs, 1] = logits[nouns, 1] = 0
        logits[verbs[verbs == nouns], 0] = 0
        return logits


@dataclass(eq=False, repr=False)
class BackOff(RankerModel):
    """Counts how (verb, noun, preposition, object) attached, or failing that, its parts.

    P(noun) is the share of noun attachments among the longest tuples, of the eight that keep the
    preposition, that were seen in training (Collins and Brooks, 1995). A PP costs eight
    binary searches.

    It is made for quadruples. Given more candidates, it decides between the nearest verb and the
    nearest other word. Words are compared in lower case, and are not stemmed.
    """

    kind = "backoff"
    ranker_class = AttachmentCounts

    def _fit(self, data: TrainingSet, trainer: Trainer) -> AttachmentCounts:
        train, convention = data.train, data.metadata.convention
        verbs, nouns = _contenders(train, convention)
        gold = np.where(train.labels >= 0, train.offsets[:-1] + train.labels, -1)
        usable = (verbs != nouns) & ((gold == verbs) | (gold == nouns))
        keys = _tuple_keys(train, verbs, nouns, is_folded=True)[usable]
        distinct, places = np.unique(keys, return_inverse=True)
        counts = np.zeros((len(distinct) + 1, 2), np.int32)
        is_noun = (gold == nouns)[usable, None].astype(np.intp)
        np.add.at(counts, (places.reshape(keys.shape), is_noun), 1)
        return AttachmentCounts(distinct, counts, convention, is_folded=True)


def _contenders(instances: Instances, convention: Convention) -> tuple[Indices, Indices]:
    """The rows of the nearest verb and non-verb; the same row twice if there is no choice."""
    is_verb = instances.batch.classes[instances.candidates] == WordClass.VERB
    closeness = 1 / nearness(instances, convention)
    offsets = instances.offsets
    return (
        offsets[:-1] + segments.best(closeness + is_verb, offsets),
        offsets[:-1] + segments.best(closeness + ~is_verb, offsets),
    )


def _tuple_keys(
    instances: Instances, verbs: Indices, nouns: Indices, is_folded: bool
) -> NDArray[np.uint64]:
    """A row for each instance, and a column for each of `_TUPLES`."""
    words = string_keys(instances.words, is_folded)
    slots = {
        "v": words[instances.candidates[verbs]],
        "n": words[instances.candidates[nouns]],
        "o": words[instances.objects],
    }
    columns = []
    for number, members in enumerate(_TUPLES):
        keys = mix(words[instances.prepositions], np.uint64(number))
        for member in members:
            keys = mix(keys, slots[member])
        columns.append(keys)
    return np.column_stack(columns)

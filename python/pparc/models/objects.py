"""Pairs each adposition with its object, or with nothing, from words and tags alone."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from pparc.base.modelfile import Saveable
from pparc.corpus.instances import Indices, Instances
from pparc.corpus.tags import WordClass, word_classes
from pparc.models.choice import Floats, best, spread
from pparc.models.lessons import Aims, Lessons
from pparc.models.network import Reader, Reading
from pparc.models.symbols import Symbols
from pparc.models.training import Plan, Trainer
from pparc.models.weights import Weights

# A doubtful PP is reported with its doubt: callers can drop it, but could not recover it.
LEAST_OBJECT_PROBABILITY = 0.05

_SIZES = {"projection": 0, "units": 48, "layers": 1, "hidden": 64}
_LEAST_EPOCHS, _LEAST_STEPS, _BATCH = 5, 300, 24


class Pairs(NamedTuple):
    """Word indices of prepositions, ascending, and of their objects."""

    prepositions: Indices
    objects: Indices
    probabilities: Floats


def read_pairs(reading: Reading, text: Instances, *, consult_heads: bool = False) -> Pairs:
    """In UD an adposition's head is its object, so the heads can give a second opinion."""
    adpositions = np.flatnonzero(word_classes(text.tags) == WordClass.ADPOSITION).astype(np.int32)
    chances, offsets = reading.point("objects", adpositions)
    starts = text.starts[np.searchsorted(text.starts, adpositions, "right") - 1]
    nothing = offsets[:-1] + adpositions - starts
    chances[nothing] = 0
    if consult_heads:
        agreed = chances.astype(np.float64) * reading.point("heads", adpositions)[0] + 1e-300
        agreed[nothing] = 0
        total, weight = (np.add.reduceat(run, offsets[:-1]) for run in (chances, agreed))
        chances[:] = agreed * spread(total / np.maximum(weight, 1e-300), offsets)
    places = best(chances, offsets)
    objects, probabilities = starts + places, chances[offsets[:-1] + places]

    # The words of a multiword preposition share an object; the surest speaks for them.
    surest_first = np.argsort(-probabilities, kind="stable")
    kept = np.sort(surest_first[np.unique(objects[surest_first], return_index=True)[1]])
    kept = kept[probabilities[kept] >= LEAST_OBJECT_PROBABILITY]
    return Pairs(adpositions[kept], objects[kept], probabilities[kept])


def guess_pairs(text: Instances) -> Pairs:
    """For models that never saw a sentence: the last word of the nominal after a preposition."""
    classes = word_classes(text.tags).tolist()
    nominal = {WordClass.NOUN, WordClass.NUMBER}
    skipped = {WordClass.DETERMINER, WordClass.ADJECTIVE, WordClass.ADVERB, WordClass.PARTICLE}
    prepositions = [i for i, kind in enumerate(classes) if kind == WordClass.ADPOSITION]
    ends = text.starts[np.searchsorted(text.starts, prepositions, "right")].tolist()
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


@dataclass(eq=False)
class ObjectFinder(Saveable):
    """A small sentence network, for the models that only rank candidates."""

    kind = "object_finder"

    reader: Reader
    weights: Weights

    @classmethod
    def fit(cls, train: Instances, trainer: Trainer) -> Self:
        train = train.select_sentences(
            [
                i
                for i, s in enumerate(train.sentences)
                if WordClass.ADPOSITION in word_classes(s.tags or [])
            ]
            or [0]
        )
        gold = Lessons.from_gold(train)
        no_ranking = replace(
            train,
            prepositions=train.prepositions[:0],
            objects=train.objects[:0],
            offsets=train.offsets[:1],
            candidates=train.candidates[:0],
            labels=train.labels[:0],
        )
        lessons = Lessons(no_ranking, gold.targets[:0], gold.objects, Aims.none(len(train.words)))
        reader = Reader(Symbols.fit(train))
        weights = reader.initial_weights(trainer.random(), **_SIZES)
        epochs = max(_LEAST_EPOCHS, _LEAST_STEPS // -(-len(train.sentences) // _BATCH))
        values, _ = trainer.run(
            weights.network,
            reader.objective(weights, lessons, dropout=0.15),
            weights.values,
            Plan("adamw", 0.01, epochs, _BATCH),
            title="finding objects",
            announce=False,
        )
        return cls(reader, weights.holding(values))

    def __call__(self, text: Instances, threads: int) -> Pairs:
        return read_pairs(
            Reading([self.weights], self.reader.text(text), text.starts, threads), text
        )

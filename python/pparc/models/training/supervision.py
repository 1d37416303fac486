"""What a model learns from: instances, with weights where gold data has a single right answer."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from pparc.base import quantisation
from pparc.base.progress import note
from pparc.corpus.batch import offsets_of, ranges
from pparc.corpus.conventions import Convention, gold_pps
from pparc.corpus.extraction import instances_of, uncounted_pps, with_candidates
from pparc.corpus.instances import Instances, WordTuples
from pparc.corpus.roles import SUPERSENSE_NUMBERS, gold_supersenses
from pparc.corpus.tags import WordClass
from pparc.models import segments
from pparc.models.metadata import TrainingMetadata
from pparc.models.segments import Floats, TopK

_STATE_LEVELS = 256


class TrainingSet(NamedTuple):
    """What a model is fitted to. The sentences of `train` keep their trees, if they have any."""

    metadata: TrainingMetadata
    train: Instances
    dev: Instances | None = None  # in the same form as `train`, and with some labels
    taught: Supervision | None = None  # in the same form too, and in the same convention

    @classmethod
    def of(cls, train: Instances, dev: Instances, taught: Supervision | None = None) -> TrainingSet:
        metadata = TrainingMetadata.of(train)
        held_out = metadata.adapt(dev) if np.any(dev.labels >= 0) else None
        return cls(metadata, train, held_out).with_taught(taught)

    def with_taught(self, taught: Supervision | None) -> TrainingSet:
        """With a teacher's decisions, brought into the form and the convention of the gold data."""
        metadata = self.metadata
        if taught is not None and isinstance(self.train, WordTuples):
            tuples = Supervision.from_gold(metadata.adapt(taught.instances))
            taught = replace(tuples, targets=taught.targets)
        elif taught is not None:
            taught = taught.in_convention(metadata.convention)
            taught = taught.with_rule(metadata.candidate_rule, metadata.convention)
        return self._replace(taught=taught)

    @property
    def has_trees(self) -> bool:
        return self.metadata.from_sentences and any(s.heads for s in self.train.sentences)

    def digest(self) -> str:
        """A hash that any change to a word, a tree, a label or a teacher's weight alters."""
        digest, taught = hashlib.sha256(), self.taught
        arrays = (
            [taught.targets, *taught.objects, *taught.heads, *taught.supersenses] if taught else []
        )
        arrays += [states.scales for states in taught.states.values()] if taught else []
        for part in filter(None, [self.train, self.dev, taught.instances if taught else None]):
            digest.update(f"{part.batch.digest()} {part.given_next_tags!a}".encode())
            arrays += [part.prepositions, part.objects, part.offsets, part.candidates, part.labels]
        for array in arrays:
            digest.update(array.tobytes())
        return digest.hexdigest()


class WordStates(NamedTuple):
    """A teacher's vectors for one sentence's words, at a byte a value."""

    codes: quantisation.Codes
    scales: Floats

    @classmethod
    def of(cls, vectors: Floats) -> WordStates:
        return cls(*quantisation.quantise(vectors, _STATE_LEVELS))

    def vectors(self) -> Floats:
        return quantisation.dequantise(*self, _STATE_LEVELS)


@dataclass(eq=False)
class Supervision:
    """Soft targets for each PP's candidates, and for where each word's object and head are.

    `supersenses` has a row for each word too, whose places are numbers into `SUPERSENSES`. Only
    prepositions have any weight there, and only those whose meaning is known.
    """

    instances: Instances
    targets: Floats  # per candidate
    objects: TopK
    heads: TopK
    supersenses: TopK
    n_gold: int | None = None  # the number of gold sentences, if a teacher's follow them
    states: dict[int, WordStates] = field(default_factory=dict)  # by the index of their sentence

    @classmethod
    def from_gold(cls, instances: Instances, *, complete: bool = True) -> Supervision:
        """The targets that gold data gives.

        A sentence without a tree may have PPs that are not listed, so its other words get no
        targets. If the lists are `complete` and no sentence has a tree, those words learn that they
        have no object.
        """
        n_words = int(instances.starts[-1])
        objects, heads = TopK.unknown(n_words), TopK.unknown(n_words)
        gold = cls(instances, _one_hot(instances), objects, heads, _supersenses(instances))
        if not isinstance(instances, WordTuples):
            gold._point(complete and not any(sentence.heads for sentence in instances.sentences))
        return gold

    @classmethod
    def concatenate(cls, parts: Sequence[Supervision]) -> Supervision:
        def joined(columns: list[TopK]) -> TopK:
            return TopK(*(np.concatenate(column) for column in zip(*columns, strict=True)))

        firsts = offsets_of([len(part.instances.sentences) for part in parts]).tolist()
        return cls(
            Instances.concatenate(part.instances for part in parts),
            np.concatenate([part.targets for part in parts]),
            joined([part.objects for part in parts]),
            joined([part.heads for part in parts]),
            joined([part.supersenses for part in parts]),
            states={
                first + index: states
                for first, part in zip(firsts, parts, strict=False)
                for index, states in part.states.items()
            },
        )

    @property
    def heads_convention(self) -> str | None:
        """The convention that the heads of the prepositions follow, or None if none is known."""
        found = self.instances
        known = self.heads.weights[found.prepositions, 0] > 0
        if not known.any():
            return None
        under_object = self.heads.places[found.prepositions, 0] == found.places[found.objects]
        return "ud" if under_object[known].mean() > 0.5 else "preposition"

    def with_every_pp(self) -> Supervision:
        """A copy that also has the PPs that PP accuracy does not count, such as "due to rain"."""
        own, convention = self.instances, self.instances.convention or Convention()
        pps = [uncounted_pps(sentence, convention) for sentence in own.sentences]
        objects = TopK(self.objects.places.copy(), self.objects.weights)
        for start, found in zip(own.starts.tolist(), pps, strict=False):
            for pp in found:
                objects.places[start + pp.preposition - 1, 0] = pp.object - 1

        more = instances_of(own.batch, pps, own.candidate_rule, convention)
        more = more.where(~np.isin(more.objects, own.objects))
        return replace(self, objects=objects)._plus(more, _one_hot(more))

    def _plus(self, more: Instances, targets: Floats) -> Supervision:
        """A copy with more PPs of the same batch. They replace any that have the same object."""
        own = self.instances
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(own, name), getattr(more, name)])
            for name in ("prepositions", "objects", "candidates", "labels")
        }
        both = replace(own, offsets=offsets_of(np.append(own.counts, more.counts)), **columns)
        kept = np.flatnonzero(np.append(~np.isin(own.objects, more.objects), np.ones(len(more))))
        order = kept[np.argsort(both.sentence_of[kept], kind="stable")]
        merged = both.take(order)
        rows = ranges(both.offsets[order], merged.offsets)
        return replace(self, instances=merged, targets=np.append(self.targets, targets)[rows])

    def with_rule(self, rule: str, convention: Convention) -> Supervision:
        """A copy with the candidates of the student's rule, which need not be its teacher's."""
        old = self.instances
        new = with_candidates(
            old.batch, old.prepositions, old.objects, rule, convention, stranded=True
        )
        old_keys, new_keys = (
            i.instance_of.astype(np.int64) << 32 | i.candidates for i in (old, new)
        )
        _, in_old, in_new = np.intersect1d(old_keys, new_keys, return_indices=True)
        targets = np.zeros(len(new_keys), np.float32)
        targets[in_new] = self.targets[in_old]
        usable = np.bincount(new.instance_of, targets, len(new)) > 0
        targets, new = targets[usable[new.instance_of]], new.where(usable)
        new = replace(new, labels=segments.best(targets, new.offsets), labelled=True)
        return replace(self, instances=new, targets=targets)

    def in_convention(self, convention: Convention) -> Supervision:
        """A teacher's decisions, with the arcs of each PP as this convention has them.

        Schemes that differ over prepositions also differ over auxiliaries, copulas and
        coordination, so the heads of other words and all relations are then left unknown.
        """
        if self.heads_convention in (None, convention.heads):
            return self
        note("the teacher's trees follow another head convention, so only its PPs are converted")
        found, heads = self.instances, TopK.unknown(len(self.heads.places))
        upper, lower = found.arcs(convention)
        top = TopK.of(self.targets, found.offsets)
        heads.places[upper] = found.places[found.candidates[found.offsets[:-1, None] + top.places]]
        heads.weights[upper] = top.weights
        heads.places[lower, 0], heads.weights[lower, 0] = found.places[upper], top.weights.sum(1)
        unlabelled = [sentence.replace(relations=None) for sentence in found.sentences]
        return replace(self, instances=replace(found, sentences=unlabelled), heads=heads)

    def _point(self, complete: bool) -> None:
        instances, batch = self.instances, self.instances.batch
        is_known = np.repeat([complete or s.heads is not None for s in batch], batch.lengths)
        is_adposition = batch.classes == WordClass.ADPOSITION
        if complete and is_adposition[instances.prepositions].all():
            is_known = is_adposition  # Whoever made the list may have looked at no other word.
        known_words = np.flatnonzero(is_known).astype(np.int32)
        self.objects.set(known_words, batch.places[known_words])

        convention = instances.convention or Convention()
        for start, sentence in zip(batch.starts.tolist(), batch, strict=False):
            if sentence.heads is None:
                continue
            heads = [(head or word) - 1 for word, head in enumerate(sentence.heads, 1)]
            self.heads.set(slice(start, start + len(heads)), np.array(heads, np.int32))
            for pp in gold_pps(sentence, convention):
                self.objects.places[start + pp.preposition - 1, 0] = pp.object - 1
        self.objects.set(instances.prepositions, batch.places[instances.objects])
        known = instances.labels >= 0
        gold = instances.candidates[(instances.offsets[:-1] + instances.labels)[known]]
        self.heads.set(instances.arcs(convention)[0][known], batch.places[gold])


def _supersenses(instances: Instances) -> TopK:
    known = TopK.unknown(int(instances.starts[-1]))
    for start, sentence in zip(instances.starts.tolist(), instances.sentences, strict=False):
        for position, name in gold_supersenses(sentence):
            word = start + position - 1
            known.places[word, 0], known.weights[word, 0] = SUPERSENSE_NUMBERS[name], 1
    return known


def _one_hot(instances: Instances) -> Floats:
    targets = np.zeros(len(instances.candidates), np.float32)
    targets[(instances.offsets[:-1] + instances.labels)[instances.labels >= 0]] = 1
    return targets

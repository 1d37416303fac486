"""What a model learns from: instances, with weights where gold data has a single right answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from pparc.base.errors import warn
from pparc.corpus.conventions import Convention, gold_pps
from pparc.corpus.instances import Instances, WordTuples
from pparc.corpus.tags import WordClass
from pparc.models.pipeline.metadata import TrainingMetadata
from pparc.models.pipeline.segments import Floats, TopK


class TrainingSet(NamedTuple):
    """What a ranker is fitted to. The sentences of `train` keep their trees, if they have any."""

    metadata: TrainingMetadata
    train: Instances
    dev: Instances | None = None  # in the same form as `train`, and with some labels
    taught: Supervision | None = None

    @classmethod
    def of(cls, train: Instances, dev: Instances, taught: Supervision | None = None) -> TrainingSet:
        metadata = TrainingMetadata.of(train)
        if taught is not None and isinstance(train, WordTuples):
            tuples = Supervision.from_gold(metadata.adapt(taught.instances))
            taught = replace(tuples, targets=taught.targets)
        if taught is not None and taught.heads_convention not in (None, metadata.convention.heads):
            warn("the teacher's trees follow another head convention than the training data")
        return cls(
            metadata, train, metadata.adapt(dev) if np.any(dev.labels >= 0) else None, taught
        )


@dataclass(eq=False)
class Supervision:
    """Soft targets for a PP's candidates, and for where each word's object and head are."""

    instances: Instances
    targets: Floats  # per candidate
    objects: TopK
    heads: TopK
    n_gold: int | None = None  # if a teacher's sentences follow the gold ones, how many are gold

    @classmethod
    def from_gold(cls, instances: Instances, *, complete: bool = True) -> Supervision:
        """A sentence without a tree may have PPs that are not listed, so its other adpositions
        teach nothing; unless the lists are `complete`, and no sentence has a tree."""
        targets = np.zeros(len(instances.candidates), np.float32)
        targets[(instances.offsets[:-1] + instances.labels)[instances.labels >= 0]] = 1
        n_words = int(instances.starts[-1])
        supervision = cls(instances, targets, TopK.unknown(n_words), TopK.unknown(n_words))
        if not isinstance(instances, WordTuples):
            supervision._point_from_gold(
                complete and not any(sentence.heads for sentence in instances.sentences)
            )
        return supervision

    @property
    def heads_convention(self) -> str | None:
        """That of the prepositions' heads, if any is known."""
        found = self.instances
        known = self.heads.weights[found.prepositions, 0] > 0
        if not known.any():
            return None
        under_object = self.heads.places[found.prepositions, 0] == found.places[found.objects]
        return "ud" if under_object[known].mean() > 0.5 else "preposition"

    def _point_from_gold(self, complete: bool) -> None:
        instances, starts = self.instances, self.instances.starts
        lengths = np.diff(starts)
        places = instances.places
        is_known = np.repeat(
            [complete or s.heads is not None for s in instances.sentences], lengths
        )
        idle = is_known.astype(bool) & (instances.batch.classes == WordClass.ADPOSITION)
        self.objects.set(np.flatnonzero(idle).astype(np.int32), places[idle])

        convention = instances.convention or Convention()
        for start, sentence in zip(starts.tolist(), instances.sentences, strict=False):
            if sentence.heads is None:
                continue
            heads = [(head or word) - 1 for word, head in enumerate(sentence.heads, 1)]
            self.heads.set(slice(start, start + len(heads)), np.array(heads, np.int32))
            for pp in gold_pps(sentence, convention):
                self.objects.places[start + pp.preposition - 1, 0] = pp.object - 1
        self.objects.set(instances.prepositions, places[instances.objects])
        known = instances.labels >= 0
        dependents = instances.objects if convention.heads == "ud" else instances.prepositions
        gold = instances.candidates[(instances.offsets[:-1] + instances.labels)[known]]
        self.heads.set(dependents[known], places[gold])

    @classmethod
    def concatenate(cls, parts: Sequence[Supervision]) -> Supervision:
        def joined(columns: list[TopK]) -> TopK:
            return TopK(*(np.concatenate(column) for column in zip(*columns, strict=True)))

        return cls(
            Instances.concatenate(part.instances for part in parts),
            np.concatenate([part.targets for part in parts]),
            joined([part.objects for part in parts]),
            joined([part.heads for part in parts]),
        )

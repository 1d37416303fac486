"""The sentence network of the core, as the context ranker and the object finder use it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from pparc.base import extension
from pparc.base.modelfile import Saveable
from pparc.corpus.instances import Indices, Instances, offsets_of
from pparc.models.choice import Floats
from pparc.models.inputs import Inputs, Table
from pparc.models.lessons import Lessons
from pparc.models.symbols import Symbols
from pparc.models.weights import Weights

if TYPE_CHECKING:
    from pparc._native.models_baseline import Objective, Text


@dataclass(eq=False)
class Reader(Saveable):
    """Turns sentences into what the network takes."""

    kind = "reader"

    symbols: Symbols
    inputs: Inputs | None = None
    relations: Sequence[str] = ()

    def initial_weights(self, random: np.random.Generator, **sizes: int) -> Weights:
        inputs = self.inputs
        shape = {
            "dim": inputs.dim if inputs else 0,
            "n_bits": inputs.enrichment.width if inputs else 0,
            "n_relearned": len(inputs.relearned) if inputs else 0,
            "channels": self.symbols.channels,
            "n_relations": len(self.relations),
        }
        weights = Weights("Context", shape | sizes)
        for name, matrix in weights.matrices().items():
            if name.startswith("symbols"):
                # Forms start at zero, so that one which a fold never meets says nothing.
                matrix[:] = random.normal(0, 0.0 if name == "symbols0" else 0.5, matrix.shape)
            elif name.startswith("lstm") and name.endswith("bias"):
                matrix.reshape(2, 4, -1)[:, 1] = 1  # forget gates start open
            elif matrix.size and not name.endswith(("bias", "terms", "query", "shifts")):
                matrix[:] = random.uniform(-1, 1, matrix.shape) * np.sqrt(2 / len(matrix))
        return weights

    def text(self, instances: Instances) -> Text:
        n_words = int(instances.starts[-1])
        if self.inputs is None:
            absent = np.full(n_words, -1, np.int32)
            table = Table(np.zeros((0, 0), np.float32), absent, absent)
            bits = np.zeros((n_words, 0), np.uint8)
        else:
            table, bits = self.inputs.table(instances), self.inputs.enrichment.words(instances)
            if not instances.whole:  # One preposition a fragment, so a word has one frame bit.
                bits[instances.candidates] = self.inputs.enrichment.candidates(instances)
        return extension.models.Text(
            starts=instances.starts, bits=bits, symbols=self.symbols(instances), **table._asdict()
        )

    def objective(
        self, weights: Weights, lessons: Lessons, *, dropout: float, input_dropout: float = 0.0
    ) -> Objective:
        instances = lessons.instances
        numbers = {relation: number for number, relation in enumerate(self.relations)}
        relations = [
            numbers.get(relation, -1)
            for sentence in instances.sentences
            for relation in sentence.relations or [""] * len(sentence)
        ]
        objective: Objective = weights.network.objective(
            self.text(instances),
            prepositions=instances.prepositions,
            objects=instances.objects,
            offsets=instances.offsets,
            candidates=instances.candidates,
            targets=lessons.targets,
            object_aims=lessons.objects,
            head_aims=lessons.heads,
            relations=np.array(relations, np.int32),
            input_dropout=input_dropout,
            dropout=dropout,
            symbol_dropout=self.symbols.dropout(floor=dropout / 3),
        )
        return objective


@dataclass(eq=False)
class Reading:
    """Some sentences after one pass of one or more networks, whose answers are averaged."""

    members: Sequence[Weights]
    text: Text
    starts: Indices
    threads: int

    @cached_property
    def _states(self) -> list[tuple[Weights, Floats]]:
        return [(member, member.scorer.read(self.text, self.threads)) for member in self.members]

    def point(self, arc: str, words: Indices) -> tuple[Floats, Indices]:
        """For each of the ascending `words`, a run of probabilities over its sentence.

        `arc` is "objects" or "heads".
        """
        found = [
            getattr(member.scorer, arc)(states, self.starts, words, self.threads)
            for member, states in self._states
        ]
        ends = np.searchsorted(self.starts, words, "right")
        return _mean(found), offsets_of(self.starts[ends] - self.starts[ends - 1])

    def rank(self, instances: Instances) -> Floats:
        arrays = instances.prepositions, instances.objects, instances.offsets, instances.candidates
        return _mean([m.scorer.rank(states, *arrays, self.threads) for m, states in self._states])


def _mean(arrays: list[Floats]) -> Floats:
    return arrays[0] if len(arrays) == 1 else np.asarray(np.mean(arrays, axis=0), np.float32)

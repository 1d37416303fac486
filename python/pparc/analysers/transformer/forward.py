"""The trained transformer. Its scores go through the core's decoder."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from pparc.analysers.transformer.engine import Engine
from pparc.analysers.transformer.output_layers import OutputLayers, Outputs
from pparc.analysers.transformer.storage import StoredEncoder
from pparc.analysers.transformer.subwords import PieceTokenizer
from pparc.base import extension
from pparc.corpus.batch import Batch
from pparc.corpus.conventions import Convention
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import BLANK
from pparc.corpus.tags import WORD_CLASSES
from pparc.models.calibration import temperatures
from pparc.models.decisions import Decisions, Request
from pparc.models.metadata import TrainingMetadata
from pparc.models.segments import Floats, best
from pparc.rankers.scoring import Ranker, Supplies

if TYPE_CHECKING:
    from pparc._native.models import Decoder

_WORDS_AT_ONCE = 20_000


@dataclass(eq=False)
class TransformerNetwork(Ranker):
    """It reads only words. Tags that the sentences have are kept."""

    stored_encoder: StoredEncoder
    output_layers: OutputLayers
    convention: Convention
    knows_trees: bool
    can_refit: bool

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @property
    def supplies(self) -> Supplies:
        return (
            Supplies.TAGS | Supplies.PPS | Supplies.HEADS if self.knows_trees else Supplies.NOTHING
        )

    def logits(self, instances: Instances, threads: int) -> Floats:
        count = min(int(instances.starts[-1]) // _WORDS_AT_ONCE + 1, len(instances))
        parts = map(instances.select, np.array_split(np.arange(len(instances)), max(count, 1)))
        return np.concatenate([self._logits(part, threads)[0] for part in parts])

    def decide(self, batch: Batch, request: Request, metadata: TrainingMetadata) -> Decisions:
        outputs = self.outputs(batch, request.threads)
        columns = self._decoder.decide(tuple(batch), self._scores(outputs), request)
        decisions = Decisions.of(columns, request, metadata.convention, metadata.candidate_rule)
        found = decisions.instances
        heads = found.candidates[found.offsets[:-1] + best(decisions.probabilities, found.offsets)]
        words = found.prepositions, found.objects, heads
        return replace(decisions, supersenses=self.output_layers.supersenses(outputs, *words))

    def outputs(self, batch: Batch, threads: int) -> Outputs:
        windows = [w for s in batch if s.words for w in self._tokenizer.windows(s.words)]
        states = np.empty((0, self.stored_encoder.architecture.width), np.float32)
        if windows:
            states = self._engine.states(windows, threads)
        return self.output_layers(states, batch.starts)

    def calibrated(self, dev: Instances, threads: int) -> Self:
        """With the temperatures that suit `dev`'s PPs, for all arcs and for being a preposition."""
        arcs, prepositions = temperatures(*self._logits(dev, threads), dev, self.convention)
        layers = self.output_layers.scaled(arcs=arcs, prepositions=prepositions)
        return replace(self, output_layers=layers)

    def _logits(self, instances: Instances, threads: int) -> tuple[Floats, Floats]:
        scores = self._scores(self.outputs(instances.batch, threads))
        return self._decoder.logits(tuple(instances.batch), scores, instances.arrays)

    def _scores(self, outputs: Outputs) -> tuple[Floats, ...]:
        n_tags, n_fine_tags, _ = map(len, self._labels)
        tags = outputs.tags[:, :n_tags], outputs.fine_tags[:, :n_fine_tags]
        return *tags, outputs.prepositions, outputs.arcs, outputs.as_dependent, outputs.as_head

    @cached_property
    def _labels(self) -> list[list[str]]:
        return [[] if names == [BLANK] else names for names in self.output_layers.labels]

    @cached_property
    def _decoder(self) -> Decoder:
        parameters, count = self.output_layers.parameters(), len(self._labels[-1])
        layer = parameters["relations.weight"][:count], parameters["relations.bias"][:count]
        return extension.models.Decoder(self._labels, self.convention.flags, *layer, WORD_CLASSES)

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.stored_encoder.for_engine)

    @cached_property
    def _tokenizer(self) -> PieceTokenizer:
        return PieceTokenizer(self.stored_encoder.tokenizer(), self.stored_encoder.architecture)

"""The trained transformer, and what one pass of it says about a batch."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.batch import Batch, Indices, offsets_of, ranges
from pparc.corpus.conventions import Convention, base_relation, case_pps, is_pp_relation
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import BLANK
from pparc.models.pipeline import calibration, segments
from pparc.models.pipeline.pairs import LEAST_PP_PROBABILITY, Pairs
from pparc.models.pipeline.ranker import ForwardPass, Ranker, Supplies
from pparc.models.pipeline.segments import TOP_K, Floats, TopK
from pparc.models.training.supervision import Supervision
from pparc.models.transformer.engine import Engine
from pparc.models.transformer.output_layers import OutputLayers, Outputs
from pparc.models.transformer.pieces import PieceTokenizer
from pparc.models.transformer.storage import StoredEncoder
from pparc.models.transformer.targets import word_targets

_CANDIDATES = 8  # the likeliest words; the rest hold next to no probability
_WORDS_AT_ONCE = 20_000


@dataclass(eq=False)
class TransformerNetwork(Ranker):
    stored_encoder: StoredEncoder
    output_layers: OutputLayers
    convention: Convention
    knows_trees: bool
    can_refit: bool

    def __getstate__(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if k not in ("_engine", "_tokenizer")}

    @property
    def supplies(self) -> Supplies:
        return (
            Supplies.TAGS | Supplies.PPS | Supplies.HEADS if self.knows_trees else Supplies.NOTHING
        )

    def logits(self, instances: Instances, threads: int) -> Floats:
        count = min(int(instances.starts[-1]) // _WORDS_AT_ONCE + 1, len(instances))
        parts = map(instances.select, np.array_split(np.arange(len(instances)), max(count, 1)))
        return np.concatenate([self.forward(part.batch, threads).logits(part) for part in parts])

    def forward(self, batch: Batch, threads: int) -> TransformerPass:
        windows = [w for s in batch if s.words for w in self._tokenizer.windows(s.words)]
        states = np.empty((0, self.stored_encoder.architecture.width), np.float32)
        if windows:
            states = self._engine.states(windows, threads)
        return TransformerPass(self, batch, self.output_layers(states, batch.starts))

    def calibrated(self, dev: Instances, threads: int) -> Self:
        """With the temperatures that suit `dev`'s PPs, for all arcs and for being a preposition."""
        forward = self.forward(dev.batch, threads)
        targets = word_targets(
            Supervision.from_gold(dev), self.output_layers.labels, self.convention
        )
        truth = np.concatenate([sentence.prepositions for sentence in targets])
        known = truth >= 0
        layers = self.output_layers.scaled(
            arcs=calibration.fit_weights(forward.logits(dev)[:, :1], dev)[0],
            prepositions=calibration.fit_binary_weight(
                forward.outputs.prepositions[known], truth[known] > 0
            ),
        )
        return replace(self, output_layers=layers)

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.stored_encoder.for_engine)

    @cached_property
    def _tokenizer(self) -> PieceTokenizer:
        return PieceTokenizer(self.stored_encoder.tokenizer(), self.stored_encoder.architecture)


class TransformerPass(ForwardPass):
    """The network reads only words. Tags that the sentences have are kept, and not consulted."""

    def __init__(self, network: TransformerNetwork, batch: Batch, outputs: Outputs) -> None:
        self.outputs, self._layers = outputs, network.output_layers
        self._convention, labels = network.convention, network.output_layers.labels
        self.relations = [] if labels.relations == [BLANK] else labels.relations
        is_ud = self._convention.heads == "ud"
        self._is_pp_relation = np.array([is_ud and is_pp_relation(r) for r in self.relations], bool)
        tags = _best_labels(outputs.tags, labels.tags, batch)
        fine_tags = _best_labels(outputs.fine_tags, labels.fine_tags, batch)
        self.batch = Batch(
            s
            if s.tags and s.fine_tags
            else s.replace(tags=s.tags or own, fine_tags=s.fine_tags or fine)
            for s, own, fine in zip(batch, tags, fine_tags, strict=True)
        )

    def pairs(self) -> Pairs:
        """A PP's probability is that of its preposition, times that of the arc to its object.

        In UD the relations give a second opinion, and the two are averaged.
        """
        is_preposition = 0.5 + 0.5 * np.tanh(self.outputs.prepositions / 2)
        if self._convention.heads == "ud":
            prepositions = np.flatnonzero(is_preposition >= LEAST_PP_PROBABILITY).astype(np.int32)
            lower, objects = prepositions, self._best_heads[prepositions]
        else:
            prepositions, objects = self._pairs_of_best_heads()
            lower = objects
        probabilities = is_preposition[prepositions] * np.exp(
            self._arcs(lower, self._best_heads[lower])
        )
        if self._is_pp_relation.any():
            probabilities = (probabilities + self._by_relations(prepositions, objects)) / 2
        return Pairs(prepositions, objects, probabilities * (prepositions != objects)).surest()

    def candidates(self, pairs: Pairs, rule: str, convention: Convention) -> Instances:
        """The words that the network likes best, however far away, in place of the rule's."""
        batch, chosen = self.batch, []
        for preposition, noun in zip(
            pairs.prepositions.tolist(), pairs.objects.tolist(), strict=True
        ):
            dependent, first = noun if convention.heads == "ud" else preposition, batch.firsts[noun]
            row = self.outputs.arcs[batch.rows[dependent] : batch.rows[dependent + 1]]
            best = (first + np.argsort(-row, kind="stable")[: _CANDIDATES + 2]).tolist()
            chosen.append(sorted([w for w in best if w not in (preposition, noun)][:_CANDIDATES]))
        return Instances(
            batch,
            pairs.prepositions,
            pairs.objects,
            offsets_of(list(map(len, chosen))),
            np.array([word for own in chosen for word in own], np.int32),
            np.full(len(chosen), -1, np.int32),
            labelled=False,
            convention=convention,
            candidate_rule=rule,
        )

    def logits(self, instances: Instances) -> Floats:
        """The arc's log-probability and, in UD, that of its relation being a PP's."""
        arcs = instances.arcs(self._convention)[0][instances.instance_of], instances.candidates
        if not self._is_pp_relation.any():
            return self._arcs(*arcs)[:, None]
        as_pp = self._relation_probability(*arcs, self._is_pp_relation)
        return np.column_stack([self._arcs(*arcs), np.log(as_pp + 1e-9)])

    def heads(self) -> Floats:
        return np.exp(self.outputs.arcs)

    def relation_logits(self, heads: Indices) -> Floats:
        logits = self._layers.relation_logits(self.outputs, slice(None), heads)
        return logits[:, : len(self.relations)]

    def _arcs(self, dependents: Indices, heads: Indices) -> Floats:
        return np.take(self.outputs.arcs, self.batch.rows[dependents] + self.batch.places[heads])

    def _relation_probability(
        self, dependents: Indices, heads: Indices, wanted: NDArray[np.bool_]
    ) -> Floats:
        logits = self._layers.relation_logits(self.outputs, dependents, heads)
        weights = np.exp(logits - logits.max(axis=1, keepdims=True))
        return np.asarray((weights * wanted).sum(axis=1) / weights.sum(axis=1))

    def _by_relations(self, prepositions: Indices, objects: Indices) -> Floats:
        """How likely each preposition is a `case`, and its object an `obl` or `nmod`."""
        batch = self.batch
        offsets = offsets_of(batch.rows[objects + 1] - batch.rows[objects])
        top = TopK.of(np.exp(self.outputs.arcs[ranges(batch.rows[objects], offsets)]), offsets)
        heads = batch.firsts[objects, None] + top.places
        as_pp = self._relation_probability(
            objects.repeat(TOP_K), heads.ravel(), self._is_pp_relation
        )
        attached = top.weights * as_pp.reshape(heads.shape) * (heads != objects[:, None])
        is_case = np.array([base_relation(name) == "case" for name in self.relations])
        return np.asarray(
            attached.sum(axis=1) * self._relation_probability(prepositions, objects, is_case)
        )

    @cached_property
    def _best_heads(self) -> Indices:
        return self.batch.firsts + segments.best(self.outputs.arcs, self.batch.rows)

    def _pairs_of_best_heads(self) -> tuple[Indices, Indices]:
        """Where prepositions are heads, it takes their dependents' relations to tell the object."""
        batch, heads = self.batch, self._best_heads
        logits = self._layers.relation_logits(self.outputs, slice(None), heads)
        relations = _best_labels(logits, self._layers.labels.relations, batch)
        positions = np.where(heads == np.arange(len(heads)), 0, batch.places[heads] + 1).tolist()
        found = [
            (first + pp.preposition - 1, first + pp.object - 1)
            for sentence, own, (first, end) in zip(
                batch, relations, pairwise(batch.starts.tolist()), strict=True
            )
            for pp in case_pps(
                sentence.replace(heads=positions[first:end], relations=own), self._convention
            )
        ]
        prepositions, objects = np.array(found, np.int32).reshape(-1, 2).T
        return prepositions, objects


def _best_labels(logits: Floats, names: list[str], batch: Batch) -> list[list[str] | None]:
    """For each sentence; None if the training data had no such labels."""
    if names == [BLANK]:
        return [None] * len(batch)
    best = [names[i] for i in logits.argmax(axis=1).tolist()]
    return [best[first:end] for first, end in pairwise(batch.starts.tolist())]

"""From words to the rows that the core reads, whatever the vectors' source and scale."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError, warn
from pparc.base.modelfile import Saveable
from pparc.corpus.batch import Indices
from pparc.corpus.instances import Instances
from pparc.models.segments import Floats
from pparc.vectors.encoders.encoder import Encoder, TokenStates
from pparc.vectors.enrichment import Enrichment
from pparc.vectors.table import Vectors

VectorSource = Vectors | Encoder | TokenStates
Enrich = bool | str | Iterable[str] | Enrichment

_SAMPLE_SENTENCES = 1_500  # for the mean and spread of token states
_LEAST_COVERAGE = 60
_PLACEHOLDERS = {"YEAR": "1990", "NUMBER": "25"}  # of the RRR data, each with a typical number


class Table(NamedTuple):
    """Vectors; and for each word its row among them and among the relearned shifts, or -1."""

    table: Floats
    rows: Indices
    slots: Indices


@dataclass(eq=False)
class Inputs(Saveable):
    """A source of vectors, standardised: `(vector - mean) * scale`, or `@ scale` to reduce it."""

    kind = "inputs"

    source: VectorSource
    mean: Floats
    scale: Floats
    relearned: Indices  # rows of the source, ascending
    enrichment: Enrichment

    @classmethod
    def fit(
        cls,
        source: VectorSource,
        train: Instances,
        *,
        length: float | None,
        dim: int | None,
        relearn: bool,
        enrich: Enrich,
        vocabulary: int,
    ) -> Self:
        """`length` is that of a typical vector afterwards; None leaves vectors as they are."""
        if not isinstance(enrich, bool | Iterable | Enrichment):
            raise InputError(f"enrich is {enrich!r}", "give true, false or names of parts")
        relearned = np.empty(0, np.int32)
        if isinstance(source, Vectors):
            source = _narrowed(source, train, vocabulary, add_unknown=relearn)
            rows = np.unique(source.rows(train.words))
            rows = rows[rows >= 0]
            relearned = rows if relearn else relearned
            sample = source.matrix[rows].astype(np.float64)
            sample = sample[sample.any(axis=1)] if sample.any() else np.ones((1, source.dim))
            spread = np.ones(source.dim)
        elif relearn:
            raise InputError(
                "token states cannot be relearned", "use word vectors, or do not relearn"
            )
        else:
            step = -(-len(train.sentences) // _SAMPLE_SENTENCES)
            sample = source.states(train.sentences[::step]).astype(np.float64)
            # A transformer's states have a few huge dimensions, which would drown the rest.
            spread = sample.std(axis=0) + 1e-3 * (sample.std() or 1)

        mean = sample.mean(axis=0) * (length is not None and len(sample) > 1)
        sample, scale = (sample - mean) / spread, 1 / spread
        if dim is not None and dim < source.dim:
            axes = np.linalg.eigh(sample.T @ sample)[1][:, : -dim - 1 : -1]
            sample, scale = sample @ axes, scale[:, None] * axes
        if length is not None:
            scale *= length / (np.sqrt(np.mean(np.sum(sample**2, axis=1))) or 1)

        enrichment = copy.copy(enrich) if isinstance(enrich, Enrichment) else Enrichment(enrich)
        enrichment.fit(train, source.words if isinstance(source, Vectors) else None)
        return cls(source, mean.astype(np.float32), scale.astype(np.float32), relearned, enrichment)

    @property
    def dim(self) -> int:
        return int(self.scale.shape[-1])

    @property
    def width(self) -> int:
        """Of a vector with its bits."""
        return self.dim + self.enrichment.width

    def table(self, instances: Instances) -> Table:
        if not isinstance(self.source, Vectors):
            states = self.standardise(self.source.states(instances.sentences))
            rows = np.arange(len(states), dtype=np.int32)
            return Table(states, rows, np.full_like(rows, -1))
        rows = self.source.rows(instances.words)
        used, rows = _distinct(rows, len(self.source))
        table = self.standardise(self.source.matrix.take(used, axis=0))
        if not len(self.relearned):
            return Table(table, rows, np.full(len(rows), -1, np.int32))
        places = np.searchsorted(self.relearned, used).clip(max=len(self.relearned) - 1)
        slots = np.append(np.where(self.relearned[places] == used, places, -1), -1)
        return Table(table, rows, slots[rows].astype(np.int32))

    def standardise(self, vectors: Floats) -> Floats:
        centred = vectors - self.mean
        if self.scale.ndim == 2:
            return centred @ self.scale
        centred *= self.scale
        return centred

    def shifted(self, shifts: Floats) -> Vectors:
        """The word vectors after relearning; in the source's scale, unless they were reduced."""
        if not isinstance(self.source, Vectors) or not len(self.relearned):
            raise InputError("this model has not relearned its vectors", "train it with relearn")
        matrix = self.standardise(self.source.matrix)
        matrix[self.relearned] += shifts
        restored = matrix if self.scale.ndim == 2 else matrix / self.scale + self.mean
        return Vectors(self.source.words, restored)


def _distinct(rows: Indices, size: int) -> tuple[NDArray[np.integer], Indices]:
    """The rows in use, and each word's place among them. Row -1 stays -1."""
    if 50 * len(rows) < size:
        places = np.arange(len(rows), dtype=np.int32)  # So few are not worth comparing.
        places[rows < 0] = -1
        return rows, places
    places = np.zeros(size + 1, np.int32)
    places[rows] = 1
    used = np.flatnonzero(places[:-1])
    places[used], places[-1] = np.arange(len(used)), -1
    return used, places[rows]


def _narrowed(vectors: Vectors, train: Instances, commonest: int, add_unknown: bool) -> Vectors:
    """The rows that a model keeps. Recurring words that have none may get one, to be learnt."""
    coverage = vectors.coverage(train.words)
    if coverage < _LEAST_COVERAGE:
        warn(f"the vectors have {coverage:.0f}% of the training words; is their language right?")
    if not train.has_sentences:
        vectors = _with_placeholders(vectors, train)
    kept = vectors.subset(train.words, commonest)
    if not add_unknown:
        return kept
    missing = np.flatnonzero(kept.rows(train.words) < 0).tolist()
    new = [word for word, n in Counter(train.words[i] for i in missing).items() if n > 1]
    if not new:
        return kept
    rows = np.tile(kept.matrix.mean(axis=0), (len(new), 1))
    return Vectors(kept.words + new, np.vstack([kept.matrix, rows]))


def _with_placeholders(vectors: Vectors, tuples: Instances) -> Vectors:
    """Gives YEAR and NUMBER the vectors of numbers, or they would take those of the two nouns."""
    used = _PLACEHOLDERS.keys() & tuples.words
    new = sorted(w for w in used.difference(vectors.words) if _PLACEHOLDERS[w] in vectors)
    if not new:
        return vectors
    rows = vectors.lookup([_PLACEHOLDERS[word] for word in new])
    return Vectors(vectors.words + new, np.vstack([vectors.matrix, rows]))

"""What a model is asked about some sentences, and all that it says of them, as columns."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.attachment import Attachment
from pparc.corpus.batch import Batch, Indices
from pparc.corpus.conventions import Convention
from pparc.corpus.instances import Instances
from pparc.corpus.roles import best_roles
from pparc.corpus.sentence import Sentence
from pparc.models.segments import Floats, TopK

if TYPE_CHECKING:
    from pparc._native.models import Columns


class Request(NamedTuple):
    """What a caller wants to know. The core reads the fields in this order."""

    calibration: NDArray[np.float64]  # weighs each candidate's logits
    threshold: float  # A tree has the PPs that are at least this likely.
    trees: bool = False
    heads: bool = False
    morphology: bool = False  # Whether the trees get features and lemmas.
    pins: Indices | None = None  # for each word, the head that a tree must give it, or -1
    threads: int = 1
    states: bool = False


class ProposedLabels(NamedTuple):
    """What goes with every word's likeliest heads. A number is that of a label of UD, or else 0."""

    tags: list[str]  # The model's own, even where others were given. Empty if it does not tag.
    relations: list[str]  # under the best head
    tag_numbers: NDArray[np.uint8]
    relation_numbers: NDArray[np.uint8]  # under each of the heads


@dataclass(eq=False)
class Decisions:
    instances: Instances  # the PPs that were found, in tagged sentences
    probabilities: NDArray[np.float64]  # per candidate
    object_probabilities: Floats  # per PP
    heads: TopK | None = None  # every word's likeliest heads, if they were asked for
    trees: list[Sentence] | None = None  # the parsed sentences, if they were asked for
    supersenses: Floats | None = None  # PPs × `SUPERSENSES`, if the model knows roles
    labels: ProposedLabels | None = None  # with `heads`
    states: Floats | None = None  # an analyser's vector for each word, if they were asked for

    @classmethod
    def of(cls, columns: Columns, request: Request, convention: Convention, rule: str) -> Decisions:
        """Build the decisions from the columns that the core returns."""
        sentences, pps, probabilities, pp_probabilities, heads, labels, supersenses = columns
        found = Instances.unlabelled(Batch(sentences), *pps, convention, rule)
        trees = sentences if request.trees else None
        top, proposed = heads and TopK(*heads), labels and ProposedLabels(*labels)
        return cls(found, probabilities, pp_probabilities, top, trees, supersenses, proposed)

    @property
    def ranked(
        self,
    ) -> tuple[tuple[Indices, Indices, Indices, Indices], NDArray[np.float64], Floats]:
        """The PPs with their probabilities, as the core takes them."""
        return self.instances.arrays, self.probabilities, self.object_probabilities

    def ranking(self) -> NDArray[np.intp]:
        """The candidates' indices, each PP's best first. A tie goes to the later word."""
        backwards = -np.arange(len(self.probabilities))
        return np.lexsort((backwards, -self.probabilities, self.instances.instance_of))

    def attachments(self) -> list[list[Attachment]]:
        """Each sentence's PPs, in the order of their prepositions."""
        found = self.instances
        before = found.starts[found.sentence_of] - 1
        order = self.ranking()
        heads = (found.candidates[order] - before[found.instance_of]).tolist()
        ranked = list(zip(heads, self.probabilities[order].tolist(), strict=True))
        result: list[list[Attachment]] = [[] for _ in found.sentences]
        meanings = (
            repeat((), len(found)) if self.supersenses is None else best_roles(self.supersenses)
        )
        for sentence, preposition, child, pp_probability, (first, end), meaning in zip(
            found.sentence_of.tolist(),
            (found.prepositions - before).tolist(),
            (found.objects - before).tolist(),
            self.object_probabilities.tolist(),
            pairwise(found.offsets.tolist()),
            meanings,
            strict=True,
        ):
            (head, probability), others = ranked[first], tuple(ranked[first + 1 : end])
            result[sentence].append(
                Attachment(head, preposition, child, probability, others, pp_probability, *meaning)
            )
        return result

"""All that a model says about some sentences, as columns."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.attachment import Attachment
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.models.pipeline.segments import Floats, TopK


@dataclass(eq=False)
class Decisions:
    instances: Instances  # the PPs that were found
    probabilities: NDArray[np.float64]  # per candidate
    object_probabilities: Floats  # per PP
    heads: TopK | None = None  # every word's likeliest heads, if they were asked for
    trees: list[Sentence] | None = None  # likewise; with tags, heads and relations

    def ranking(self) -> NDArray[np.intp]:
        """The candidates' indices, each PP's best first; of equals, the later."""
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
        for sentence, preposition, child, pp_probability, (first, end) in zip(
            found.sentence_of.tolist(),
            (found.prepositions - before).tolist(),
            (found.objects - before).tolist(),
            self.object_probabilities.tolist(),
            pairwise(found.offsets.tolist()),
            strict=True,
        ):
            (head, probability), others = ranked[first], tuple(ranked[first + 1 : end])
            result[sentence].append(
                Attachment(head, preposition, child, probability, others, pp_probability)
            )
        return result

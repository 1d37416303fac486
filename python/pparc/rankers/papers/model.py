"""The defaults that the papers' models share: those of the best model in each paper."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

from pparc.base.progress import note
from pparc.corpus.instances import Instances
from pparc.models.neural.inputs import Enrich, VectorSource
from pparc.rankers.english_vectors import SOURCE, vectors_if_english
from pparc.rankers.vector_model import VectorModel


@dataclass(eq=False, repr=False)
class PaperModel(VectorModel):
    """By default, vectors are enriched and relearned. One setting is added to `VectorSettings`:

    bundled_vectors: Given no `vectors`, take those of `fast` if the data is English.
    """

    _: KW_ONLY
    enrich: Enrich = True
    relearn: bool | None = None
    bundled_vectors: bool = True

    def _source(self, train: Instances) -> VectorSource:
        may_borrow = self.vectors is None and self.bundled_vectors
        if may_borrow and (found := vectors_if_english(train.words)):
            note(f"the data seems to be English, so the vectors are those of `{SOURCE}`")
            return found
        return super()._source(train)

"""Whether a stacked parser is better than the model inside it."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pparc.corpus.agreement import right_words
from pparc.corpus.sentence import Sentence

# A development set may be a few dozen sentences, on which a worse parser often wins by a little.
_STANDARD_ERRORS = 0.5


class DevScore(NamedTuple):
    """A parser's UAS and LAS on its development set, and those of its stacked model alone.

    If it `defers`, it gives the model's trees, and so has the model's scores.
    """

    uas: float
    las: float
    model_uas: float | None = None
    model_las: float | None = None
    defers: bool = False

    @classmethod
    def of(
        cls, gold: Sequence[Sentence], own: Sequence[Sentence], models: Sequence[Sentence] | None
    ) -> Self:
        """From the gold trees, the parser's and any model's."""
        words, right = sum(map(len, gold)), _right_words(gold, own)
        uas, las = (100 * right.sum(axis=0) / words).tolist()
        if models is None:
            return cls(uas, las)
        right_of_model = _right_words(gold, models)
        model_uas, model_las = (100 * right_of_model.sum(axis=0) / words).tolist()
        gains = (right - right_of_model)[:, int(any(s.relations for s in gold))]
        if gains.sum() > _STANDARD_ERRORS * gains.std() * np.sqrt(len(gains)):
            return cls(uas, las, model_uas, model_las)
        return cls(model_uas, model_las, model_uas, model_las, defers=True)


def _right_words(gold: Sequence[Sentence], parsed: Sequence[Sentence]) -> NDArray[np.int64]:
    """For each sentence, how many words count for UAS, and how many for LAS."""
    return np.array([right_words(*pair) for pair in zip(gold, parsed, strict=True)])

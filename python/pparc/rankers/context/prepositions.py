"""The words for which a sentence network scores objects. To score every word would be slower."""

from collections import Counter

import numpy as np

from pparc.corpus.batch import Batch, Indices
from pparc.corpus.conventions import Convention
from pparc.corpus.extraction import uncounted_pps
from pparc.corpus.instances import Instances
from pparc.corpus.tags import WordClass

# A form that is a preposition less often than this is taken for a slip of the annotators.
_RAREST_USE = 0.01


def preposition_forms(train: Instances) -> frozenset[str]:
    """The forms that are prepositions in the data under some other tag than an adposition's."""
    batch, convention = train.batch, train.convention or Convention()
    words = set(train.prepositions.tolist())
    for start, sentence in zip(batch.starts.tolist(), batch, strict=False):
        words.update(start + pp.preposition - 1 for pp in uncounted_pps(sentence, convention))
    uses = Counter(batch.words[word].lower() for word in words)
    counts = Counter(map(str.lower, batch.words))
    forms = {batch.words[w].lower() for w in words if batch.classes[w] != WordClass.ADPOSITION}
    return frozenset(form for form in forms if uses[form] >= _RAREST_USE * counts[form])


def possible_prepositions(batch: Batch, forms: frozenset[str] | None) -> Indices:
    """The adpositions, and the words that have one of these forms."""
    asked = batch.classes == WordClass.ADPOSITION
    if forms:
        asked |= np.fromiter(map(forms.__contains__, map(str.lower, batch.words)), bool)
    return np.asarray(asked.nonzero()[0], np.int32)

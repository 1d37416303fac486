"""UD's own validator, as the judge of our trees."""

import functools
import io
from collections import Counter

from udtools.validator import Validator

from pparc.corpus.formats.treebank import format_treebank
from pparc.corpus.sentence import Sentence
from pparc.corpus.tree import UD_RELATIONS, UD_TAGS

# The validator crashes on an orphan at the root.
RELATIONS = sorted(
    UD_RELATIONS - {"orphan"} | {"nsubj:outer", "nsubj:pass", "obl:agent", "nmod:poss"}
)
FEATURES = ["_"] * 8 + ["ExtPos=ADP", "ExtPos=ADV", "Polarity=Neg", "Poss=Yes", "Typo=Yes"]
_validator = functools.cache(lambda: Validator(lang="ud", level=3, output=None))


def errors(sentence):
    """How often the sentence breaks each rule up to level 3, but those about its comments."""
    text = "".join(format_treebank([sentence]))
    incidents = _validator().validate_file_handle(io.StringIO(text)).error_tracker
    ignored = ("missing-sent-id", "missing-text")
    return Counter(i.testid for i in incidents if i.is_error() and i.testid not in ignored)


def random_ud_tree(rng, longest=12):
    """Any tags and relations on any tree, with short arcs commoner than long ones."""
    length = rng.randint(1, longest)
    order = rng.sample(range(1, length + 1), length)
    heads = {order[0]: 0}
    for word in order[1:]:
        heads[word] = rng.choices(list(heads), [abs(word - other) ** -3 for other in heads])[0]
    return Sentence(
        ["w"] * length,
        rng.choices([*sorted(UD_TAGS), *["NOUN", "PUNCT"] * 3], k=length),
        [heads[word] for word in sorted(heads)],
        rng.choices([*RELATIONS, *["punct", "obl", "nmod", "case"] * 3], k=length),
        morphology=rng.choices(FEATURES, k=length) if rng.random() < 0.5 else None,
    )

"""Learning lemmas from a treebank. cpp/runtime/morphology/lemmas.hpp describes the table."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

import numpy as np

from pparc.base import extension
from pparc.base.folding import fold_spelling, folding_table
from pparc.base.network_arrays import lower_case, string_array, strings_in
from pparc.base.tensors import Arrays
from pparc.corpus.sentence import BLANK, Sentence
from pparc.text.language import language_of

_PARTS_OF_REWRITE = 4


def learn_lemmas(
    sentences: Iterable[Sentence], languages: Sequence[str] = (), earlier: Arrays | None = None
) -> Arrays:
    """The arrays of a table of lemmas, or none if the sentences have no lemmas.

    With several `languages`, the table can tell them apart. If `earlier` holds a table, the result
    is that table, with an entry for each of these words that it gets wrong.
    """
    earlier = earlier if earlier and "lemma_keys" in earlier else None
    is_folded = not earlier or "lemma_folding" in earlier  # An older table keeps its keys.
    counts = Counter(
        (fold_spelling(word[0]) if is_folded else word[0], *word[1:], lemma)
        for sentence in sentences
        if sentence.lemmas
        for word, lemma in zip(tagged_words(sentence, languages), sentence.lemmas, strict=True)
        if lemma != BLANK or word[0] == BLANK
    )
    if not counts:
        return {}
    capitals = earlier["lower_case"] if earlier and "lower_case" in earlier else lower_case()
    keys, values, rewrites = extension.models.learn_lemmas(counts, capitals, earlier)
    table = dict(zip(keys, values, strict=True))
    if earlier:
        known = strings_in(earlier, "lemma_rewrites")
        shift = 2 * (len(known) // _PARTS_OF_REWRITE)
        old = zip(earlier["lemma_keys"].tolist(), earlier["lemma_values"].tolist(), strict=True)
        table = dict(old) | {key: value + shift for key, value in table.items()}
        rewrites = known + rewrites
    keys = sorted(table)
    arrays = string_array("lemma_rewrites", rewrites)
    if not earlier:
        arrays |= string_array("lemma_folding", folding_table())
    elif is_folded:
        arrays["lemma_folding"] = earlier["lemma_folding"]
    return arrays | {
        "lemma_keys": np.array(keys, np.int32),
        "lemma_values": np.array([table[key] for key in keys], np.int32),
        "lower_case": capitals,
    }


def tagged_words(
    sentence: Sentence, languages: Sequence[str] = ()
) -> Iterator[tuple[str, str, str, str]]:
    """What decides each word's lemma: its form, tag, features and, among several, language."""
    language = language_of(sentence) if len(languages) > 1 else None
    features = extension.models.without_demanded_features(sentence.morphology or [])
    return zip(
        sentence.words,
        sentence.tags or repeat(""),
        features or repeat(BLANK),
        repeat(language or ""),
    )

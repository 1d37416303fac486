"""Which relations each language uses, and which features with each tag.

An analyser keeps to these, so that it gives no label that the language's treebanks lack.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

import numpy as np

from pparc.analysers.labels import Labels, features_in, numbered
from pparc.base.network_arrays import string_array, strings_in
from pparc.base.tensors import Arrays
from pparc.corpus.sentence import Sentence
from pparc.text.language import language_of

# A language is None where it is not known. Such a use then counts for every language.
RelationUse = tuple[str | None, str]
FeatureUse = tuple[str | None, str, str]  # a language, a tag and a feature


def usage_arrays(
    labels: Labels, languages: Sequence[str], sentences: Iterable[Sentence], earlier: Arrays
) -> Arrays:
    """The uses in these sentences, and those that the `earlier` network knew of."""
    relation_uses, cells = set(_relation_uses(earlier)), set[FeatureUse]()
    for sentence in sentences:
        language = language_of(sentence)
        relation_uses.update(zip(repeat(language), sentence.relations or ()))
        cells.update(zip(repeat(language), sentence.tags or (), sentence.morphology or ()))
    feature_uses = {(code, tag, item) for code, tag, cell in cells for item in features_in(cell)}
    feature_uses.update(_feature_uses(earlier))

    rows: dict[str | None, int] = dict(numbered(languages).items())
    tags, relations, features = map(numbered, (labels.tags, labels.relations, labels.features))
    used_relations = np.zeros((len(rows) or 1, len(relations)), np.uint8)
    used_features = np.zeros((len(rows) or 1, len(tags), len(features)), np.uint8)
    for language, relation in relation_uses:
        if relation in relations:
            used_relations[rows.get(language, slice(None)), relations[relation]] = 1
    for language, tag, feature in feature_uses:
        if tag in tags and feature in features:
            used_features[rows.get(language, slice(None)), tags[tag], features[feature]] = 1
    used = {"used_relations": used_relations, "used_features": used_features}
    return string_array("languages", languages) | used


def _relation_uses(network: Arrays) -> Iterator[RelationUse]:
    """A network from before these arrays may use any of its relations anywhere."""
    relations, languages = Labels.in_network(network).relations, _languages(network)
    if "used_relations" not in network:
        return zip(repeat(None), relations)
    return ((languages[i], relations[j]) for i, j in np.argwhere(network["used_relations"]))


def _feature_uses(network: Arrays) -> Iterator[FeatureUse]:
    labels, languages = Labels.in_network(network), _languages(network)
    for language, tag, feature in np.argwhere(network.get("used_features", [])):
        yield languages[language], labels.tags[tag], labels.features[feature]


def _languages(network: Arrays) -> Sequence[str | None]:
    return strings_in(network, "languages") or [None]

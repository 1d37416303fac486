"""The SVM ranker's feature templates (Belinkov et al., 2014, Table 4), as 64-bit keys.

A template is an atom, or atoms joined by "-" for their conjunction:

    hw pw cw     the head, the preposition, its object ("child")
    ht nt        the tags of the head and of the word after it
    hpd          the head's distance from the preposition
    hh ch        each top WordNet hypernym of the head, of the object
    hpvf         whether the preposition is in one of the head's VerbNet frames
    sim          the cosine of the head's and the object's vectors
    hc* pc* cc*  Brown clusters of the three words
    hc4 pc4 cc4  their first four bits
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError
from pparc.corpus.batch import offsets_of
from pparc.corpus.instances import Instances
from pparc.rankers.baselines.keys import Keys, mix, string_keys
from pparc.vectors.clusters import Clusters
from pparc.vectors.enrichment import Enrichment
from pparc.vectors.table import Vectors

GROUPS = {
    "treebank": ("hw", "pw", "cw", "hw-cw", "ht", "nt", "hpd"),
    "wordnet": ("hh", "ch"),
    "verbnet": ("hpvf",),
    "vectors": ("sim",),
    "clusters": ("hc*", "pc*", "cc*", "hc*-cc*"),
    "prefixes": ("hc4", "pc4", "cc4", "hc4-cc4"),
}
_GROUP_OF = {name: group for group, names in GROUPS.items() for name in names if "-" not in name}
_FARTHEST = 10


class Features(NamedTuple):
    """A sparse matrix by its entries, in order of `rows`. A row is a candidate."""

    rows: NDArray[np.intp]
    keys: Keys
    values: NDArray[np.float32]


def expand(names: str | Iterable[str]) -> list[str]:
    """Templates, from the names of templates and of groups."""
    listed = names.replace(",", " ").split() if isinstance(names, str) else names
    templates = list(dict.fromkeys(t for name in listed for t in GROUPS.get(name, [name])))
    unknown = [t for t in templates if not _GROUP_OF.keys() >= set(t.split("-"))]
    if unknown or not templates:
        raise InputError(
            f"there is no template {unknown[0]!r}" if unknown else "no template was named",
            f"choose from {', '.join([*GROUPS, *_GROUP_OF])}, or join atoms as in hw-pw",
        )
    return templates


def groups_needed(templates: Iterable[str]) -> set[str]:
    return {_GROUP_OF[atom] for template in templates for atom in template.split("-")}


class TemplateFeaturiser:
    """The features of one set of instances."""

    def __init__(
        self,
        instances: Instances,
        enrichment: Enrichment,
        vectors: Vectors | None,
        clusters: Clusters | None,
        is_folded: bool = True,
    ) -> None:
        self.instances, self.enrichment = instances, enrichment
        self.vectors, self.clusters, self.is_folded = vectors, clusters, is_folded
        self.size = len(instances.candidates)
        self.places = {
            "h": instances.candidates,
            "p": instances.prepositions[instances.instance_of],
            "c": instances.objects[instances.instance_of],
        }

    def features(self, template: str) -> Features:
        rows, keys, values = reduce(self._conjoin, map(self._atom, template.split("-")))
        return Features(rows, mix(keys, string_keys([template])), values)

    def _conjoin(self, left: Features, right: Features) -> Features:
        """Every pair of entries that share a row."""
        offsets = offsets_of(np.bincount(right.rows, minlength=self.size))
        counts = np.diff(offsets)[left.rows]
        first = np.repeat(np.arange(len(counts)), counts)
        second = np.arange(len(first)) + (offsets[left.rows] - offsets_of(counts)[:-1])[first]
        keys = mix(left.keys[first], right.keys[second])
        return Features(left.rows[first], keys, left.values[first] * right.values[second])

    def _atom(self, name: str) -> Features:
        instances, places = self.instances, self.places.get(name[0], self.places["h"])
        match name:
            case "hw" | "pw" | "cw":
                return self._one_hot(self._words[places])
            case "ht" | "nt":
                tags = instances.tags if name == "ht" else instances.next_tags
                return self._one_hot(string_keys(tags)[places])
            case "hpd":  # In a fragment, which has no other words, this is the candidate's rank.
                return self._one_hot((places - self.places["p"]).clip(-_FARTHEST, _FARTHEST))
            case "hh" | "ch":
                return _entries(self._bits[places])
            case "hpvf":
                return _entries(self.enrichment.frames(instances))
            case "sim":
                return self._one_hot(np.zeros(self.size, int))._replace(values=self._cosines())
        assert self.clusters is not None
        prefix = None if name.endswith("*") else 4
        return self._one_hot(self.clusters.classes(instances.words, prefix)[places])

    def _one_hot(self, keys: NDArray[np.integer]) -> Features:
        return Features(np.arange(self.size), keys.astype(np.uint64), np.ones(self.size, "f"))

    @cached_property
    def _words(self) -> Keys:
        return string_keys(self.instances.words, self.is_folded)

    @cached_property
    def _bits(self) -> NDArray[np.uint8]:
        return self.enrichment.words(self.instances)

    def _cosines(self) -> NDArray[np.float32]:
        assert self.vectors is not None
        table = self.vectors.lookup(self.instances.words)
        table /= np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-30)
        return np.asarray(np.vecdot(table[self.places["h"]], table[self.places["c"]]))


def _entries(bits: NDArray[np.uint8]) -> Features:
    rows, columns = np.nonzero(bits)
    return Features(rows, columns.astype(np.uint64), np.ones(len(rows), np.float32))

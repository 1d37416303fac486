"""Bits appended to word vectors (Belinkov et al., 2014, section 4.2)."""

from __future__ import annotations

import copy
import os
from collections import Counter
from collections.abc import Iterable
from itertools import chain, compress
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pparc.base import extension
from pparc.base.errors import InputError, require_list, warn
from pparc.base.files import StrPath
from pparc.base.modelfile import Saveable, State
from pparc.base.progress import note
from pparc.corpus.instances import Instances
from pparc.corpus.tags import WordClass, word_classes
from pparc.vectors.english.lexicons import SOURCES, english_lexicon
from pparc.vectors.lexicon import Lexicon, read_lexicon
from pparc.vectors.lookup import UNKNOWN, WordIndex

Bits = NDArray[np.uint8]

PARTS = ("pos", "next_pos", "wordnet", "verbnet", "supersense")
# The paper's four. Supersenses mostly repeat the hypernyms, and cost grows as the width squared.
DEFAULT_PARTS = PARTS[:4]

_TAG_COLUMNS = {"pos": "tags", "next_pos": "next_tags"}
_RAREST_TAG = 0.002  # as a share of the words; a rarer tag gets no column
_MOST_TAGS = 32
# English text scores above 85; French, on its shared spellings, under 40.
_LEAST_COVERAGE = 50
_LABEL_CLASSES = {"noun": WordClass.NOUN, "verb": WordClass.VERB}


class Enrichment(Saveable):
    """A word's tag, the next word's tag, its classes in lexicons, and the verb frame bit.

    Args:
        parts: True for the paper's four parts, as far as they are installed and suit the data;
            or names from `PARTS`, in a list or separated by commas.
        lexicons: More `Lexicon`s, or paths for `read_lexicon`. Each is a part of its own.

    After `fit`, `parts` holds the names in use and `columns` a name for each bit.

    Example:
        >>> model = pparc.HPCD(enrich=pparc.Enrichment("pos,next_pos"))
    """

    kind = "enrichment"

    def __init__(
        self,
        parts: bool | str | Iterable[str] = True,
        lexicons: Lexicon | StrPath | Iterable[Lexicon | StrPath] = (),
    ) -> None:
        given = [lexicons] if isinstance(lexicons, str | os.PathLike | Lexicon) else lexicons
        loaded = [item if isinstance(item, Lexicon) else read_lexicon(item) for item in given]
        self.given = {lexicon.name: lexicon for lexicon in loaded}
        self._automatic = parts is True
        if isinstance(parts, bool):
            names = list(DEFAULT_PARTS) if parts else []
        else:
            names = parts.replace(",", " ").split() if isinstance(parts, str) else list(parts)
        names = [name if name in self.given else name.replace("-", "_") for name in names]
        if unknown := [name for name in names if name not in (*PARTS, *self.given)]:
            raise InputError(
                f"there is no enrichment {unknown[0]!r}", f"choose from {', '.join(PARTS)}"
            )
        self._asked = [part for part in PARTS if part in names and part not in self.given]
        self._settle({}, [])
        self.parts = (*self._asked, *self.given)

    def fit(self, instances: Instances, vocabulary: Iterable[str] | None = None) -> Self:
        """Choose the columns, and keep what lexicons say of these words and of `vocabulary`.

        With no `vocabulary` the lexicons are kept whole. No lexicon file is needed afterwards.
        """
        require_list(vocabulary, "words")
        tags: dict[str, list[str]] = {}
        lexicons = list(self.given.values())
        skipped: dict[str, str] = {}
        for part in self._asked:
            if part in _TAG_COLUMNS:
                tags[part] = _common(getattr(instances, _TAG_COLUMNS[part]))
                if len(tags[part]) < 2:
                    del tags[part]
                    skipped[part] = "the data has no such tags"
            elif isinstance(found := self._english(part, instances), str):
                skipped[part] = found
            else:
                lexicons.append(found)
        for lexicon in self.given.values():
            if _coverage(lexicon, instances) == 0:
                warn(f"the lexicon {lexicon.name!r} has none of the data's nouns and verbs")
        if vocabulary is not None and lexicons:
            words = set(chain(vocabulary, instances.words))
            lexicons = [lexicon.subset(words) for lexicon in lexicons]
        self._settle(tags, lexicons)
        reasons = "".join(f"; without {part} ({why})" for part, why in skipped.items())
        if skipped and not self._automatic:
            warn(f"enriching with {', '.join(self.parts) or 'nothing'}{reasons}")
        elif self._asked or self.given:
            note(f"enriching with {', '.join(self.parts) or 'nothing'}, {self.width} bits{reasons}")
        return self

    def copy(self) -> Self:
        """A copy that can be fitted without changing this one."""
        return copy.copy(self)

    def without_tags(self) -> Self:
        """A copy that will be fitted with the lexicons alone."""
        twin = self.copy()
        twin._asked = [part for part in self._asked if part not in _TAG_COLUMNS]
        return twin

    def _english(self, part: str, instances: Instances) -> Lexicon | str:
        """The lexicon, or why it is left out."""
        held = {lexicon.name: lexicon for lexicon in self._classes + self._frames}
        lexicon = english_lexicon(part) or held.get(part)
        if lexicon is None:
            remedy = f"run `pparc data fetch {SOURCES[part]}`"
            if self._automatic:
                return f"not installed: {remedy}"
            raise InputError(f"enrichment by {part} needs a lexicon that is not installed", remedy)
        coverage = _coverage(lexicon, instances)
        if coverage < _LEAST_COVERAGE:
            finding = f"is for English, and has {coverage:.0f}% of the words sought in it"
            if self._automatic:
                return f"it {finding}"
            warn(f"{part} {finding}")
        return lexicon

    def _settle(self, tags: dict[str, list[str]], lexicons: list[Lexicon]) -> None:
        self._tags = tags
        self._classes = [lexicon for lexicon in lexicons if not lexicon.frames]
        self._frames = [lexicon for lexicon in lexicons if lexicon.frames]
        self._tag_columns = {
            part: {tag: column for column, tag in enumerate(values)}
            for part, values in tags.items()
        }
        self._masks = [_masks(lexicon) for lexicon in self._classes]
        self._prepositions = [WordIndex(lexicon.labels) for lexicon in self._frames]
        self.parts = (*tags, *(lexicon.name for lexicon in self._classes + self._frames))
        self.columns = [
            *(f"{part}={tag}" for part, values in tags.items() for tag in values),
            *(f"{lexicon.name}={label}" for lexicon in self._classes for label in lexicon.labels),
            *(lexicon.name for lexicon in self._frames),
        ]

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def frame_width(self) -> int:
        """How many of the last columns depend on the preposition, and so are 0 in `words`."""
        return len(self._frames)

    def words(self, instances: Instances) -> Bits:
        """A row for each word of `instances.sentences`, with the bits that need no preposition."""
        return self._rows(instances, slice(None))

    def candidates(self, instances: Instances) -> Bits:
        """A row for each candidate: that of its word, and the frame bits."""
        bits = self._rows(instances, instances.candidates)
        bits[:, self.width - self.frame_width :] = self.frames(instances)
        return bits

    def frames(self, instances: Instances) -> Bits:
        """For each candidate and frame lexicon: is it a verb that takes this preposition?"""
        heads, bits = instances.candidates, np.zeros((len(instances.candidates), 0), np.uint8)
        for lexicon, prepositions in zip(self._frames, self._prepositions, strict=True):
            is_verb = instances.batch.classes[heads] == WordClass.VERB
            taken = lexicon.bits(lexicon.rows(instances.words)[heads])
            spelt = map(instances.words.__getitem__, instances.prepositions.tolist())
            column = prepositions.rows(spelt)[instances.instance_of]
            found = taken[np.arange(len(heads)), column] & is_verb & (column != UNKNOWN)
            bits = np.column_stack([bits, found])
        return bits

    def _rows(self, instances: Instances, chosen: slice | NDArray[np.int32]) -> Bits:
        count = len(instances.words) if isinstance(chosen, slice) else len(chosen)
        bits, start = np.zeros((count, self.width), np.uint8), 0
        for part, column_of in self._tag_columns.items():
            tags = getattr(instances, _TAG_COLUMNS[part])
            columns = extension.models.look_up(tags, column_of, UNKNOWN)[chosen]
            known = np.flatnonzero(columns != UNKNOWN)
            bits[known, start + columns[known]] = 1
            start += len(column_of)
        for lexicon, masks in zip(self._classes, self._masks, strict=True):
            stop = start + len(lexicon.labels)
            rows = lexicon.rows(instances.words)[chosen]
            bits[:, start:stop] = lexicon.bits(rows) & masks[instances.batch.classes[chosen]]
            start = stop
        return bits

    def _state(self) -> State:
        return {
            "automatic": self._automatic,
            "asked": self._asked,
            "given": list(self.given),
            "tags": self._tags,
            "lexicons": self._classes + self._frames,
            "unused": [] if self.columns else list(self.given.values()),
        }

    @classmethod
    def _restore(cls, state: State) -> Self:
        given = [x for x in state["lexicons"] + state["unused"] if x.name in state["given"]]
        enrichment = cls(state["asked"], given)
        enrichment._automatic = state["automatic"]
        enrichment._settle(state["tags"], state["lexicons"])
        return enrichment

    def __repr__(self) -> str:
        return f"Enrichment({list(self.parts)})"


def _common(tags: list[str]) -> list[str]:
    counts = Counter(tags).most_common(_MOST_TAGS)
    return sorted(tag for tag, count in counts if count >= _RAREST_TAG * len(tags))


def _coverage(lexicon: Lexicon, instances: Instances) -> float:
    """The percentage of the verbs (and nouns, for a class lexicon) that it has."""
    sought = [WordClass.VERB] if lexicon.frames else [WordClass.VERB, WordClass.NOUN]
    is_sought = np.isin(word_classes(instances.tags), sought)
    words = compress(instances.words, is_sought.tolist()) if is_sought.any() else instances.words
    known = lexicon.rows(words) != UNKNOWN
    return 100 * float(known.mean()) if len(known) else 100.0


def _masks(lexicon: Lexicon) -> Bits:
    """For each word class, the labels that can hold. A word of unknown class may have any."""
    masks = np.ones((len(WordClass), len(lexicon.labels)), np.uint8)
    for column, label in enumerate(lexicon.labels):
        prefix, dot, _ = label.partition(".")
        if dot and prefix in _LABEL_CLASSES:
            masks[:, column] = 0
            masks[[_LABEL_CLASSES[prefix], WordClass.OTHER], column] = 1
    return masks

"""The fine tags, features and lemmas that a parser writes: its own, or its stacked model's."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from operator import eq
from typing import Self

from pparc.base import extension
from pparc.base.tensors import Arrays
from pparc.corpus.sentence import BLANK, Sentence
from pparc.text.lemmas import tagged_words
from pparc.text.tagging.tagger import Opinions

Column = list[list[str]]  # For each sentence, a value for each word, or none at all.

_COLUMNS = "fine_tags", "morphology", "lemmas"


@dataclass(frozen=True)
class Morphology:
    """Its own fine tags and features are the tagger's, and its lemmas come from `lemma_table`.

    `from_model` names the columns in which the stacked model's values take their place.
    """

    lemma_table: Arrays = field(default_factory=dict)
    from_model: tuple[str, ...] = ()

    def predict(self, completed: list[Sentence], opinions: Opinions) -> tuple[Column, ...]:
        """Each of `_COLUMNS`, for sentences that the tagger has completed."""
        fine_tags, features = (
            self._mixed(name, [getattr(s, name) or [] for s in completed], completed, opinions)
            for name in _COLUMNS[:2]
        )
        lemmas = self._own_lemmas(completed, features)
        features = list(map(extension.models.without_demanded_features, features))
        return fine_tags, features, self._mixed("lemmas", lemmas, completed, opinions)

    def choosing(self, gold: list[Sentence], completed: list[Sentence], opinions: Opinions) -> Self:
        """A copy that takes each column from the model, unless its own is better on these words."""
        chosen = self
        for place, name in enumerate(_COLUMNS):
            rival = replace(chosen, from_model=(*chosen.from_model, name))
            wanted = [
                extension.models.without_demanded_features(getattr(s, name) or []) for s in gold
            ]
            own, other = (
                _agreements(wanted, option.predict(completed, opinions)[place])
                for option in (chosen, rival)
            )
            chosen = rival if other >= own else chosen
        return chosen

    def _own_lemmas(self, completed: list[Sentence], features: Column) -> Column:
        """There are none for a sentence that was given its lemmas."""
        if not self.lemma_table:
            return [[] for _ in completed]
        lemmatiser = extension.models.Lemmatiser(self.lemma_table)
        return [
            [] if s.lemmas else lemmatiser.lemmas(tagged_words(s.replace(morphology=own or None)))
            for s, own in zip(completed, features, strict=True)
        ]

    def _mixed(self, name: str, own: Column, tagged: list[Sentence], opinions: Opinions) -> Column:
        if name not in self.from_model or opinions is None:
            return own
        return [_mix(name, *parts) for parts in zip(own, tagged, opinions, strict=True)]


def _mix(name: str, own: list[str], tagged: Sentence, opinion: Sentence) -> list[str]:
    """The model's value for a word suits only the tag that the model gave it."""
    theirs: list[str] | None = getattr(opinion, name)
    if not theirs or not own:
        return own or theirs or []
    agreed = map(eq, tagged.tags or (), opinion.tags or [BLANK] * len(own))
    return [b if is_agreed else a for a, b, is_agreed in zip(own, theirs, agreed, strict=True)]


def _agreements(wanted: Column, found: Column) -> int:
    return sum(sum(map(eq, a, b)) for a, b in zip(wanted, found, strict=True))

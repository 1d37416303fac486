"""`ContextRanker`: a recurrent analyser if the data and settings allow one, or else a ranker."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

from pparc.analysers.recurrent.model import RecurrentModel
from pparc.base.schema import State
from pparc.catalogue import migration
from pparc.catalogue.choosing import EitherFamily
from pparc.models.neural.settings import ContextSettings
from pparc.models.training.supervision import TrainingSet
from pparc.rankers.context.model import TaggedModel
from pparc.vectors.table import Vectors


@dataclass(eq=False, repr=False)
class ContextRanker(EitherFamily, ContextSettings):
    """A BiLSTM reads a sentence, or as much of one as an instance holds, and attaches its PPs.

    From a treebank it learns an analyser, which gives tags, a tree, PPs, roles, features and lemmas
    from bare words, and runs in 8 bits. Tags that a sentence does have are read too. Over the
    words' states s stands the biaffine parser of Dozat and Manning (2017):

        P(word j is the head of word i) = softmax(query(sᵢ) · key(sⱼ) + distance term)

    With u units, a word costs about 24u² multiplications a layer, and a sentence of n words
    another n² · `hidden`. The model is in neither paper.

    Data without trees, token states, the papers' candidates, `enrich`, `relearn` or several
    `members` give a ranker instead. That is a network in floats which needs tags, and scores each
    PP's candidates with a layer of its own. Training notes which of the two it makes, and so does
    `describe`.

    Settings, beside those of `VectorSettings`:
        units, layers: Of the BiLSTM, in each direction. Units are a multiple of 16.
        hidden: The width of a word's input and of the layers that score.
        weight_decay: AdamW's.
        members: How many networks to train and average.
        taught_epochs: Passes over a teacher's decisions, before the `epochs` on gold data.
    """

    kind = "context"  # Naming it again makes this the class that its files open as.
    analyser_model, ranker_model = RecurrentModel, TaggedModel

    def forget_prior(self) -> Self:
        """Drop what the model knew from teaching alone. It halves a taught network's file, but
        the model can then no longer be refitted for out-of-fold predictions."""
        self.predictor = self.chosen.forget_prior().predictor
        return self

    def relearned_vectors(self) -> Vectors:
        """The word vectors as training left them."""
        vectors: Vectors = self.chosen.relearned_vectors()
        return vectors

    def _why_a_ranker(self, data: TrainingSet) -> str | None:
        reasons = {
            "the data has no trees": not data.has_trees,
            "the candidates are the papers'": data.metadata.candidate_rule != "wide",
            "the input is token states": not isinstance(self.vectors, Vectors | None),
            "the vectors are enriched": self.enrich,
            "the vectors are relearned": self.relearn,
            "there are several members": self.members != 1,
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    @classmethod
    def _restore(cls, state: State) -> Self:
        return super()._restore(migration.context_model(state))

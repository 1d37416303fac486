"""`TransformerRanker`: an analyser if it learns from trees, and else a ranker."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Self

from pparc.analysers.transformer.analyser import TransformerAnalyser
from pparc.analysers.transformer.model import TransformerModel
from pparc.analysers.transformer.settings import TransformerSettings
from pparc.base.schema import State
from pparc.catalogue import migration
from pparc.catalogue.choosing import EitherFamily
from pparc.corpus.instances import Instances
from pparc.models.segments import Floats
from pparc.models.training.supervision import TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.rankers.model import RankerModel
from pparc.rankers.scoring import Ranker


@dataclass(eq=False)
class ArcScores(Ranker):
    """A transformer that saw no trees has learnt only the arcs of PPs, so that is all it gives."""

    analyser: TransformerAnalyser

    @property
    def can_refit(self) -> bool:
        return self.analyser.can_refit

    def logits(self, instances: Instances, threads: int) -> Floats:
        return self.analyser.scores(instances, threads)


@dataclass(eq=False, repr=False)
class ArcScoresModel(TransformerSettings, RankerModel):
    ranker_class = ArcScores

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "encoder": self.encoder_name, **self.ranker.analyser.sizes()}

    def _fit(self, data: TrainingSet, trainer: Trainer) -> ArcScores:
        earlier = None if isinstance(self.encoder, str) else self.encoder.as_class(ArcScoresModel)
        start = earlier.ranker.analyser if earlier else None
        return ArcScores(self.as_class(TransformerModel).train_from(start, data, trainer))

    def _fine_tune(self, data: TrainingSet, trainer: Trainer, epochs: int | None) -> ArcScores:
        start = self.ranker.analyser
        gentle = self.as_class(TransformerModel).gentle(start, epochs=epochs)
        return ArcScores(gentle.train_from(start, data, trainer, is_gentle=True))


@dataclass(eq=False, repr=False)
class TransformerRanker(EitherFamily, TransformerSettings):
    """A fine-tuned encoder, whose one pass over bare words gives a sentence's whole analysis.

    A word's state x is the last layer's, at the word's first subword, or at the word itself if
    there are `word_layers`. Over those states stands the biaffine parser of Dozat and Manning
    (2017, section 3.1), with a tagger and a detector of prepositions:

        P(head of i is j) = softmax(U relu(W xᵢ) · relu(V xⱼ) + distance term)
        P(i is the preposition of a PP with object j) = σ(w · xᵢ) P(the arc between i and j)

    With l layers of width d, a subword costs about 12 l d² multiplications, in 8 bits. Training
    needs the extra `encoder`, which is PyTorch. A trained model runs, and takes corrections,
    without it. From data without trees it learns only to rank the candidates of PPs.

    Settings, beside those of `Model`. Where one is None, the model chooses.
        encoder: The hub name or folder of an encoder of the BERT family; or a trained
            `TransformerRanker` to start from.
        layers: How many of a pretrained encoder's layers to keep. By default, twelve or more lose
            their last two, which serve the guessing of masked words. A trained model that has
            fewer gains the next layers of its pretrained encoder.
        word_layers: How many of the highest layers read one row for each word, which begins as the
            mean of its subwords' rows. By default, none, but a trained model goes on reading words
            from the same layer.
        inner_width: How many units of each feed-forward layer to keep. By default, all.
        vocabulary: How many subwords to keep and train, at two bits a value. By default, all are
            kept as they are, at eight.
        frozen_layers: How many of the lowest layers are left as they are.
        epochs: Passes over the training data.
        taught_epochs: Passes over a teacher's decisions, spread over those epochs.
        batch_size: In subwords.
        learning_rate: The encoder's, at its peak.
        optimiser: "adamw", or "muon", which learns more from each word where the encoder must
            change greatly, as a student's does. It needs batches of some thousands of subwords.
        storage: "whole" keeps the encoder in the model, at a byte a weight. "changes" keeps only
            what training added, at two bits a weight, and needs `encoder` again on first use.
        device: PyTorch's, for training. "auto" takes a GPU if there is one.

    Example:
        >>> model = pparc.TransformerRanker("sentence-transformers/all-MiniLM-L6-v2")
        >>> model.fit(pparc.read_treebank("train.conllu"), checkpoint="fit.checkpoint")
    """

    kind = "transformer"  # Naming it again makes this the class that its files open as.
    analyser_model, ranker_model = TransformerModel, ArcScoresModel

    def _why_a_ranker(self, data: TrainingSet) -> str | None:
        starts_as_analyser = not isinstance(self.encoder, str) and self.encoder.knows_heads
        return None if data.has_trees or starts_as_analyser else "the data has no trees"

    @classmethod
    def _restore(cls, state: State) -> Self:
        return super()._restore(migration.transformer_model(state))

"""The transformer ranker: its settings, and how it is fitted and adapted."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pparc.analysers.targets import Labels, WordTargets, word_targets
from pparc.analysers.transformer import pretrained
from pparc.analysers.transformer.forward import TransformerNetwork
from pparc.analysers.transformer.output_layers import ROLE_LAYERS, OutputLayers
from pparc.analysers.transformer.refitting import with_corrected_arcs, with_corrected_roles
from pparc.analysers.transformer.storage import (
    EncoderChanges,
    WholeEncoder,
    parameters_of,
    tokenizer_of,
)
from pparc.analysers.transformer.subwords import PieceTokenizer
from pparc.base.errors import InputError, require
from pparc.base.modelfile import checksum
from pparc.corpus.instances import Instances
from pparc.corpus.roles import gold_supersenses, with_supersenses
from pparc.models.model import Model
from pparc.models.training.replay import with_replay
from pparc.models.training.supervision import Supervision, TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.vectors.encoders.hub import Pretrained

if TYPE_CHECKING:
    from pparc.analysers.transformer.finetuning import Snapshot

STORAGES = ("whole", "changes")

_LEAST_WORDS, _MOST_EPOCHS = 300_000, 20  # a small treebank gets more epochs
_OUTPUT_RATE = 2e-3
_CORRECTION_EPOCHS, _STEPS_PER_EPOCH = 6, 50


@dataclass(eq=False, repr=False)
class TransformerRanker(Model):
    """A fine-tuned encoder, whose one pass over bare words gives tags, PPs, heads and relations.

    Each word is the last layer's state x at its first piece. Over those states stands the biaffine
    parser of Dozat and Manning (2017, section 3.1), with a tagger and a detector of prepositions:

        P(head of i is j) = softmax(U relu(W xᵢ) · relu(V xⱼ) + distance term)
        P(i is the preposition of a PP with object j) = σ(w · xᵢ) P(the arc between i and j)

    With l layers of width d, a piece costs about 12 l d² multiplications, in 8 bits. Training
    needs the extra `encoder`, which is PyTorch. A trained model runs, and takes corrections,
    without it.

    Settings, beside those of `Model`. Where one is None, the model chooses.
        encoder: The hub name or folder of an encoder of the BERT family; or a trained
            `TransformerRanker` to start from.
        layers: How many of a pretrained encoder's layers to keep. By default, twelve or more lose
            their last two, which serve the guessing of masked words.
        frozen_layers: How many of the lowest are left as they are.
        epochs: Passes over the training data.
        taught_epochs: Passes over a teacher's decisions, spread over those epochs.
        batch_size: In pieces.
        learning_rate: The encoder's, at its peak.
        storage: "whole" keeps the encoder in the model, at a byte a weight. "changes" keeps only
            what training added, at two bits a weight, and needs `encoder` again on first use.
        device: PyTorch's, for training. "auto" takes a GPU if there is one.

    Example:
        >>> model = pparc.TransformerRanker("sentence-transformers/all-MiniLM-L6-v2")
        >>> model.fit(pparc.read_treebank("train.conllu"), checkpoint="fit.checkpoint")
    """

    kind = "transformer"
    ranker_class = TransformerNetwork
    can_learn_heads = can_be_taught = True
    pp_threshold = 0.5

    encoder: str | TransformerRanker = "FacebookAI/roberta-base"
    _: KW_ONLY
    layers: int | None = None
    frozen_layers: int = 0
    epochs: int | None = None
    taught_epochs: int = 1
    batch_size: int = 700
    learning_rate: float | None = None
    dropout: float = 0.1
    storage: str = "whole"
    device: str = "auto"

    def describe(self) -> dict[str, Any]:
        architecture = self.ranker.stored_encoder.architecture
        name = self.encoder if isinstance(self.encoder, str) else self.encoder.describe()["encoder"]
        sizes = {"layers": architecture.layers, "width": architecture.width}
        return super().describe() | {"encoder": name} | sizes

    def _fit(self, data: TrainingSet, trainer: Trainer) -> TransformerNetwork:
        if self.storage not in STORAGES:
            raise InputError(f"there is no storage {self.storage!r}", "use whole or changes")
        if not isinstance(self.encoder, str | TransformerRanker):
            raise InputError(
                f"the encoder is {self.encoder!r}", "give its name or folder as a string"
            )
        encoder = self.encoder
        start = str(Pretrained.find(encoder)) if isinstance(encoder, str) else encoder.ranker
        network = self._train(start, data, trainer, _OUTPUT_RATE)
        return network.calibrated(data.dev, trainer.threads) if data.dev else network

    def _refit(self, data: TrainingSet, trainer: Trainer) -> TransformerNetwork:
        """The temperatures are in the network, so a tenth is held out to fit them."""
        train, dev = data.train.split(0.1)
        return self.clone(storage="whole")._fit(TrainingSet.of(train, dev), trainer)

    def _fine_tune(
        self, data: TrainingSet, trainer: Trainer, epochs: int | None
    ) -> TransformerNetwork:
        """Trees train the whole encoder. Corrected PPs refit only the output layers."""
        twin = self.clone(epochs=epochs, storage="changes")
        if any(sentence.heads for sentence in data.train.sentences):
            data = data._replace(train=self._with_own_roles(data.train))
            network = twin._train(self.ranker, data, trainer, _OUTPUT_RATE / 2)
        elif self.knows_heads and data.train.whole:
            network = self._corrected(data, trainer, epochs or _CORRECTION_EPOCHS)
        else:
            twin.set_params(epochs=epochs or _CORRECTION_EPOCHS, learning_rate=3e-5)
            network = twin._train(self.ranker, data, trainer, 1e-4)
        return replace(network, can_refit=False)

    def _corrected(self, data: TrainingSet, trainer: Trainer, epochs: int) -> TransformerNetwork:
        network: TransformerNetwork = self.ranker
        targets = with_replay(self, data, trainer.random())
        states = network.outputs(targets.instances.batch, trainer.threads).states
        how = states, targets, trainer.random(), epochs * _STEPS_PER_EPOCH
        layers = with_corrected_arcs(network.output_layers, *how)
        if any(dict(gold_supersenses(sentence)) for sentence in data.train.sentences):
            layers = with_corrected_roles(layers, *how)
        return replace(network, output_layers=layers)

    def _with_own_roles(self, train: Instances) -> Instances:
        """The role layer must follow the encoder as that moves, so it keeps its own answers."""
        if not self.ranker.output_layers.knows_roles:
            return train
        sentences = []
        for sentence, pps in zip(train.sentences, self.attach(train.sentences), strict=True):
            own = {pp.preposition: pp.supersense for pp in pps if pp.supersense}
            sentences.append(with_supersenses(sentence, own | dict(gold_supersenses(sentence))))
        return replace(train, sentences=sentences)

    def _can_refit(self) -> bool:
        return bool(self.ranker.can_refit)

    def _train(
        self,
        start: str | TransformerNetwork,
        data: TrainingSet,
        trainer: Trainer,
        output_rate: float,
    ) -> TransformerNetwork:
        require("torch", "encoder")
        from pparc.analysers.transformer.finetuning import FineTuner, FineTuningConfig

        base = start if isinstance(start, str) else start.stored_encoder
        initial, tokenizer = self._initial(start, data), tokenizer_of(base)
        architecture, labels, convention = (
            initial.architecture,
            initial.labels,
            data.metadata.convention,
        )
        if self.frozen_layers > architecture.layers or not 0 <= self.dropout < 1:
            remedy = f"give up to {architecture.layers} frozen layers, and dropout below 1"
            raise InputError("frozen_layers or dropout is too high", remedy)
        if 0 in (self.epochs, self.batch_size, self.learning_rate):
            raise InputError("epochs, batch_size and learning_rate must be above zero")
        rate = self.learning_rate or (1e-4 if architecture.width >= 768 else 3e-4)
        config = FineTuningConfig(
            rate, output_rate, self.batch_size, self.dropout, self.frozen_layers, self.device
        )
        gold, dev, taught = (
            word_targets(part, labels, convention) if part else []
            for part in (
                Supervision.from_gold(data.train, complete=False),
                data.dev and Supervision.from_gold(data.dev, complete=False),
                data.taught,
            )
        )
        epochs = self._epochs(gold, taught, trainer)
        facts = checksum(f"{list(map(len, epochs))} {_digest(gold + taught)}", initial.encoder)
        tuner = FineTuner(initial, PieceTokenizer(tokenizer, architecture), config, trainer)
        tuner.run(epochs, dev, facts)

        _, _, encoder, output_layers = tuner.snapshot()
        has_roles = any(sentence.supersense_weights.any() for sentence in gold + taught)
        if not has_roles and "supersenses.weight" not in initial.output_layers:
            output_layers = {
                k: v for k, v in output_layers.items() if not k.startswith(ROLE_LAYERS)
            }
        has_trees = any(sentence.heads for sentence in data.train.sentences)
        return TransformerNetwork(
            WholeEncoder.of(encoder, architecture, tokenizer)
            if self.storage == "whole"
            else EncoderChanges.of(encoder, architecture, base),
            OutputLayers.of(labels, output_layers),
            convention,
            knows_trees=has_trees or (not isinstance(start, str) and start.knows_trees),
            can_refit=data.taught is None,
        )

    def _initial(self, start: str | TransformerNetwork, data: TrainingSet) -> Snapshot:
        from pparc.analysers.transformer.finetuning import Snapshot

        labels = Labels.of(data.train.sentences)
        if isinstance(start, str):
            architecture = pretrained.read_architecture(start, self.layers)
            return Snapshot(architecture, labels, parameters_of(start, architecture), {})
        encoder, layers = start.stored_encoder, start.output_layers
        labels = layers.labels.extended(labels)
        return Snapshot(encoder.architecture, labels, encoder.parameters(), layers.parameters())

    def _epochs(
        self, gold: list[WordTargets], taught: list[WordTargets], trainer: Trainer
    ) -> list[list[WordTargets]]:
        """Each has all the gold sentences, and its share of the teacher's."""
        enough = _LEAST_WORDS // sum(len(sentence.words) for sentence in gold)
        count = self.epochs or min(max(4, enough), _MOST_EPOCHS)
        order = np.tile(trainer.random().permutation(len(taught)), self.taught_epochs)
        return [gold + [taught[i] for i in share] for share in np.array_split(order, count)]


def _digest(sentences: list[WordTargets]) -> str:
    words, *columns = zip(*sentences, strict=True)
    return checksum(ascii(words), {str(i): np.concatenate(c) for i, c in enumerate(columns)})

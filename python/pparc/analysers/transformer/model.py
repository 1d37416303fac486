"""The training of a transformer analyser: where it starts, and how the result is stored."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pparc.analysers.labels import Labels
from pparc.analysers.model import AnalyserModel, counted_arrays, labels_of
from pparc.analysers.targets import Targets, WordTargets
from pparc.analysers.transformer import pretrained
from pparc.analysers.transformer.analyser import TransformerAnalyser
from pparc.analysers.transformer.changes import EncoderChanges
from pparc.analysers.transformer.encoder import FloatEncoder
from pparc.analysers.transformer.settings import TransformerSettings
from pparc.base.errors import InputError, require
from pparc.base.modelfile import checksum
from pparc.corpus.instances import Instances
from pparc.corpus.roles import gold_supersenses, with_supersenses
from pparc.models.training.supervision import Supervision, TrainingSet
from pparc.models.training.trainer import Trainer
from pparc.vectors.encoders.hub import Pretrained

if TYPE_CHECKING:
    from pparc.analysers.transformer.finetuning import FineTuningConfig

_LEAST_WORDS, _MOST_EPOCHS = 300_000, 20  # A small treebank gets more epochs.
_OUTPUT_RATE, _SUBWORD_RATE = 2e-3, 3e-3


@dataclass(eq=False, repr=False)
class TransformerModel(TransformerSettings, AnalyserModel):
    """A fine-tuned encoder in 8 bits, under the output layers that every analyser has."""

    analyser_class = TransformerAnalyser

    def describe(self) -> dict[str, Any]:
        return {**super().describe(), "encoder": self.encoder_name, **self.analyser.sizes()}

    def train_from(
        self,
        start: TransformerAnalyser | None,
        data: TrainingSet,
        trainer: Trainer,
        *,
        is_gentle: bool = False,
    ) -> TransformerAnalyser:
        """Train from `start`, or else from the pretrained encoder.

        Gentle training moves the output layers more slowly, and keeps `start`'s calibration.
        """
        require("torch", "encoder")
        from pparc.analysers.transformer.finetuning import FineTuner, torch_threads
        from pparc.analysers.transformer.minibatches import sample_of

        gold = Supervision.from_gold(data.train, complete=False)
        knows_roles = any(part.supersenses.weights.any() for part in (gold, data.taught) if part)
        earlier = start.network if start else {}
        labels = labels_of(data, knows_roles=knows_roles).union(Labels.in_network(earlier))
        targets = Targets(labels, data.metadata.convention)
        examples = targets.of(gold)
        taught = targets.of(data.taught) if data.taught else []
        dev = targets.of(Supervision.from_gold(data.dev, complete=False)) if data.dev else []
        epochs = self._epochs(examples, taught, trainer)

        text = [example.words for example in examples + taught]
        with_states = [example for example in taught if example.states]
        with torch_threads(trainer.threads):
            initial = self._pruned(self._initial_encoder(start), text, trainer)
            changes = self._initial_changes(start, initial.layers, is_gentle)
            config = self._config(initial.width, is_gentle)
            tuner = FineTuner(initial, earlier, targets, with_states, config, trainer)
            tuner.run(epochs, dev, checksum(str(list(map(len, epochs))), initial.parameters))
            trained = tuner.encoder()
            if changes:
                changes = changes.with_round(trained, sample_of(trained, text, trainer.random()))

        network = tuner.output_arrays() | counted_arrays(labels, data, earlier)
        analyser = TransformerAnalyser(
            metadata=data.metadata,
            network=network | (changes.encoder() if changes else trained).arrays(),
            is_refittable=data.taught is None and start is None,
        )
        if start and is_gentle:
            analyser = replace(analyser, calibration=start.calibration)
        elif data.dev:
            analyser = analyser.calibrated(data.dev, trainer.threads)
        if not changes:
            return analyser
        return replace(analyser, network={k: analyser.network[k] for k in network}, changes=changes)

    def _fit_predictor(self, data: TrainingSet, trainer: Trainer) -> TransformerAnalyser:
        start = None if isinstance(self.encoder, str) else self.encoder.predictor
        if not isinstance(start, TransformerAnalyser | None):
            remedy = "give a pretrained encoder, or a model that learnt from a treebank"
            raise InputError("the encoder is a model that predicts no trees", remedy)
        return self.train_from(start, data, trainer)

    def _refit_predictor(self, data: TrainingSet, trainer: Trainer) -> TransformerAnalyser:
        """The temperatures are in the network, so a tenth is held out to fit them."""
        train, dev = data.train.split(0.1)
        held_out = data._replace(train=train, dev=dev if np.any(dev.labels >= 0) else None)
        return self.clone(storage="whole")._fit_predictor(held_out, trainer)

    def _train_further(
        self, data: TrainingSet, trainer: Trainer, epochs: int | None
    ) -> TransformerAnalyser:
        gentle = self.gentle(self.analyser, epochs=epochs)
        data = data._replace(train=self._with_own_roles(data.train))
        return gentle.train_from(self.analyser, data, trainer, is_gentle=True)

    def gentle(self, start: TransformerAnalyser, **settings: Any) -> TransformerModel:
        """The settings for adapting `start`, whose size and way of storage stay as they are."""
        storage = "changes" if start.changes else "whole"
        sizes = dict.fromkeys(("layers", "word_layers", "inner_width", "vocabulary"))
        if self.optimiser == "muon":  # Its rate and batches suit only a long training.
            names = ("optimiser", "learning_rate", "batch_size")
            settings |= {name: getattr(TransformerSettings, name) for name in names}
        return self.clone(storage=storage, **sizes, **settings)

    def _with_own_roles(self, train: Instances) -> Instances:
        """The role layer must follow the encoder as that moves, so it keeps its own answers."""
        if not self.analyser.knows_roles:
            return train
        sentences = []
        for sentence, pps in zip(train.sentences, self.attach(train.sentences), strict=True):
            own = {pp.preposition: pp.supersense for pp in pps if pp.supersense}
            sentences.append(with_supersenses(sentence, own | dict(gold_supersenses(sentence))))
        return replace(train, sentences=sentences)

    def _config(self, width: int, is_gentle: bool) -> FineTuningConfig:
        from pparc.analysers.transformer.finetuning import FineTuningConfig
        from pparc.analysers.transformer.optimiser import Rates

        rates = Rates(
            encoder=self.learning_rate or (1e-4 if width >= 768 else 3e-4),
            output=_OUTPUT_RATE / 2 if is_gentle else _OUTPUT_RATE,
            subwords=_SUBWORD_RATE if self.vocabulary and not self.frozen_layers else 0,
        )
        uses_muon = self.optimiser == "muon"
        return FineTuningConfig(
            rates, uses_muon, self.batch_size, self.dropout, self.frozen_layers, self.device
        )

    def _base(self, start: TransformerAnalyser | None) -> str:
        """The pretrained encoder, at a fixed revision."""
        if start and start.changes:
            return start.changes.base
        return str(Pretrained.find(self.encoder_name))

    def _initial_encoder(self, start: TransformerAnalyser | None) -> FloatEncoder:
        if start is None:
            encoder = pretrained.read_encoder(self._base(start), self.layers)
        else:
            encoder = start.encoder()
            if self.layers and self.layers > encoder.layers:
                base = pretrained.read_encoder(self._base(start), self.layers)
                encoder = encoder.with_more_layers(base)
            elif self.layers is not None:
                encoder = encoder.with_lowest_layers(self.layers)
        if self.word_layers is not None:
            encoder = replace(encoder, word_layers=self.word_layers)
        counts = {"word_layers": encoder.word_layers, "frozen_layers": self.frozen_layers}
        for name, count in counts.items():
            if count > encoder.layers:
                raise InputError(f"{name} is too high", f"give up to {encoder.layers} layers")
        return encoder

    def _initial_changes(
        self, start: TransformerAnalyser | None, layers: int, is_gentle: bool
    ) -> EncoderChanges | None:
        """The changes that this training adds to, if the result is stored as such.

        Only gentle training keeps the earlier rounds. Any other is counted from the pretrained
        encoder, so that the file does not grow.
        """
        if self.storage == "whole":
            return None
        if start and not start.changes:
            finding = (
                "training starts from a whole encoder, which has no base to count changes from"
            )
            raise InputError(finding, "use storage=whole")
        if start and is_gentle:
            return start.changes
        return EncoderChanges.none_to(self._base(start), layers)

    def _pruned(
        self, encoder: FloatEncoder, text: list[list[str]], trainer: Trainer
    ) -> FloatEncoder:
        from pparc.analysers.transformer.pruning import with_fewer_subwords, with_fewer_units

        if self.vocabulary:
            encoder = with_fewer_subwords(encoder, self.vocabulary, text)
        if self.inner_width:
            encoder = with_fewer_units(encoder, self.inner_width, text, trainer.random())
        return encoder

    def _epochs(
        self, gold: list[WordTargets], taught: list[WordTargets], trainer: Trainer
    ) -> list[list[WordTargets]]:
        """Each has all the gold sentences, and its share of the teacher's."""
        enough = _LEAST_WORDS // sum(len(sentence.words) for sentence in gold)
        count = self.epochs or min(max(4, enough), _MOST_EPOCHS)
        order = np.tile(trainer.random().permutation(len(taught)), self.taught_epochs)
        return [gold + [taught[i] for i in share] for share in np.array_split(order, count)]

"""The recipes of `multilingual` and `multilingual-fast`."""

from functools import cache, partial
from pathlib import Path

import multilingual_data
import multilingual_teaching
import pparc
from common import cached_model, earlier_model
from english_models import with_english_roles
from nonce_sentences import with_varied_repeats
from pparc.analysers.labels import Labels
from pparc.analysers.model import counted_arrays
from pparc.analysers.transformer.pruning import with_fewer_subwords
from pparc.corpus.batch import Batch
from pparc.models.training.supervision import TrainingSet
from teaching_text import foreign_languages

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
EIGHT_LAYERS = "b83cab9"  # the commit of an earlier `multilingual`
TEACHER_WORDS = 3_500_000
BUNDLED_SUBWORDS = 121_000  # of the 125,000 that the student trains


def multilingual(work: Path) -> pparc.Model:
    """An earlier model of eight layers gets two more, and its upper six learn to read words."""

    def parser() -> pparc.Model:
        model = pparc.TransformerRanker(
            _eight_layers(work),
            layers=10,
            word_layers=6,
            frozen_layers=4,
            epochs=1,
            learning_rate=1.5e-4,
            batch_size=1200,
            storage="changes",
            threads=1,
        )
        return model.fit(
            with_varied_repeats(multilingual_data.sample(TEACHER_WORDS, 4), 4),
            multilingual_data.dev_trees(),
            checkpoint=work / "multilingual.checkpoint",
            callback=print,
        )

    def build() -> pparc.Model:
        return _finished(cached_model(work / "multilingual-parser.pparc", parser))

    return cached_model(work / "multilingual.pparc", build)


def multilingual_fast(work: Path) -> pparc.Model:
    """Six slim layers of multilingual MiniLM, taught by the earlier `multilingual`."""
    taught = cache(partial(multilingual_teaching.taught, work, cache(partial(_eight_layers, work))))

    def student() -> pparc.Model:
        sizes = {"layers": 6, "word_layers": 5, "inner_width": 512, "vocabulary": 125_000}
        steps = {"optimiser": "muon", "learning_rate": 1.5e-3, "batch_size": 6000, "dropout": 0.05}
        model = pparc.TransformerRanker(
            MINILM, **sizes, **steps, epochs=1, taught_epochs=2, threads=1
        )
        without_text = multilingual_data.by_language().keys() - foreign_languages()
        gold = multilingual_data.sample(2_600_000, 0)
        gold += multilingual_data.sample(1_200_000, 0, without_text)
        return model.fit(
            with_varied_repeats(gold, 0),
            multilingual_data.dev_trees(),
            taught=taught(),
            checkpoint=work / "student.checkpoint",
            callback=print,
        )

    def build() -> pparc.Model:
        model = cached_model(work / "student.pparc", student)
        text = [s.words for s in (*multilingual_data.all_trees(), *taught().instances.sentences)]
        encoder = with_fewer_subwords(model.predictor.encoder(), BUNDLED_SUBWORDS, text)
        model.predictor = model.predictor.with_arrays(encoder.arrays())
        return _finished(model.set_params(vocabulary=BUNDLED_SUBWORDS))

    return cached_model(work / "multilingual-fast.pparc", build)


def _eight_layers(work: Path) -> pparc.Model:
    return earlier_model("multilingual", work, EIGHT_LAYERS)


def _finished(model: pparc.Model) -> pparc.Model:
    """With refitted roles, and with the lemmas of all the gold trees and not only of a sample."""
    model = with_english_roles(model.set_params(threads=1))
    trees = pparc.Instances.none_in(Batch(multilingual_data.all_trees()))
    labels = Labels.in_network(model.predictor.network)
    counted = counted_arrays(labels, TrainingSet(model.metadata, trees), {})
    model.predictor = model.predictor.with_arrays(counted)
    return model

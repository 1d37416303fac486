"""The recipes of the teacher `multilingual`, and of its student `multilingual-fast`."""

from collections.abc import Callable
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
from pparc.corpus.batch import Batch
from pparc.models.training.supervision import TrainingSet
from teaching_text import foreign_languages

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
EIGHT_LAYERS = "b83cab9"  # the commit of the model that the teacher starts from
TEACHER_WORDS = 3_700_000
# In each of the student's rounds: of all languages, and again of those that have no raw text.
GOLD_WORDS, MORE_GOLD_WORDS = 2_600_000, 1_200_000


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
            multilingual_data.sample(TEACHER_WORDS, 4),
            multilingual_data.dev_trees(),
            checkpoint=work / "multilingual.checkpoint",
            callback=print,
        )

    def build() -> pparc.Model:
        return _finished(cached_model(work / "multilingual-parser.pparc", parser))

    return cached_model(work / "multilingual.pparc", build)


def first_student(work: Path) -> pparc.Model:
    """Six slim layers of multilingual MiniLM. They can start while the teacher is training."""
    sizes = {"layers": 6, "word_layers": 5, "inner_width": 512}
    model = pparc.TransformerRanker(MINILM, **sizes, learning_rate=1.5e-3, threads=1)
    return _taught(model, partial(_eight_layers, work), 0, work)


def multilingual_fast(work: Path) -> pparc.Model:
    """The first student goes on with other text, under the finished teacher."""

    def build() -> pparc.Model:
        model = pparc.TransformerRanker(first_student(work), learning_rate=1.2e-3, threads=2)
        student = _finished(_taught(model, partial(multilingual, work), 1, work))
        # Adapting it to a user's small treebank takes these settings.
        return student.set_params(optimiser="adamw", learning_rate=None, batch_size=700)

    return cached_model(work / "multilingual-fast.pparc", build)


def _eight_layers(work: Path) -> pparc.Model:
    return earlier_model("multilingual", work, EIGHT_LAYERS)


def _taught(
    model: pparc.Model, teacher: Callable[[], pparc.Model], round_: int, work: Path
) -> pparc.Model:
    def build() -> pparc.Model:
        gold = multilingual_data.sample(GOLD_WORDS, round_)
        gold += multilingual_data.sample(MORE_GOLD_WORDS, round_, left_out=foreign_languages())
        model.set_params(vocabulary=125_000, optimiser="muon", batch_size=6000, dropout=0.05)
        return model.set_params(epochs=1, taught_epochs=2).fit(
            with_varied_repeats(gold, round_),
            multilingual_data.dev_trees(),
            taught=multilingual_teaching.taught(work, cache(teacher), round_),
            checkpoint=work / f"student-{round_}.checkpoint",
            callback=print,
        )

    return cached_model(work / f"student-{round_}.pparc", build)


def _finished(model: pparc.Model) -> pparc.Model:
    """With refitted roles, and with the lemmas of all the gold trees and not only of a sample."""
    model = with_english_roles(model.set_params(threads=1))
    trees = pparc.Instances.none_in(Batch(multilingual_data.all_trees()))
    labels = Labels.in_network(model.predictor.network)
    counted = counted_arrays(labels, TrainingSet(model.metadata, trees), {})
    model.predictor = model.predictor.with_arrays(counted)
    return model

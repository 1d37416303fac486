"""The recipes of the teacher `accurate`, and of its students `balanced` and `fast`.

Every stage is cached in a work folder. All of the data may be shipped inside weights.
"""

from collections.abc import Iterable
from functools import partial
from itertools import chain, islice
from pathlib import Path

import contrasts
import frames
import pparc
import supersenses
from common import cached_model, earlier_model
from output_layers import with_calibrated_roles, with_morphology, with_roles
from pparc.base.network_arrays import string_array
from pparc.corpus.roles import gold_supersenses
from pparc.models.training.supervision import Supervision
from streusle import ewt_with_supersenses
from teaching import most_instructive, taught_file, usable_sentences
from teaching_text import english_shards

SHARDS = 62
BALANCED_WORDS, FAST_WORDS = 5_000_000, 6_000_000
SENTENCES_PER_READING = 40  # of a frame; see frames.py


def accurate(work: Path) -> pparc.Model:
    """Its encoder learns syntax alone. Roles and features are fitted over its fixed states."""
    train, dev = ewt_with_supersenses("train"), ewt_with_supersenses("dev")

    def parser() -> pparc.Model:
        model = pparc.TransformerRanker(frozen_layers=2, epochs=4, storage="changes", threads=1)
        trees = [sentence.replace(misc=None, morphology=None, lemmas=None) for sentence in train]
        model.fit(_gold(trees), dev, checkpoint=work / "accurate.checkpoint")
        return with_english_roles(model)

    def build() -> pparc.Model:
        model = cached_model(work / "accurate-parser.pparc", parser).set_params(threads=1)
        return with_morphology(model, train, epochs=8)

    return cached_model(work / "accurate.pparc", build)


def balanced(work: Path) -> pparc.Model:
    """The last release's `balanced`, cut to a third of its feed-forward units and taught again."""

    def student() -> pparc.Model:
        model = pparc.TransformerRanker(
            earlier_model("balanced", work),
            inner_width=512,
            epochs=2,
            learning_rate=3e-4,
            batch_size=1500,
            threads=1,
        )
        train = ewt_with_supersenses("train")
        reviews = [sentence for sentence in train if dict(gold_supersenses(sentence))]
        return model.fit(
            _gold(train + reviews),
            ewt_with_supersenses("dev"),
            taught=_taught(work, BALANCED_WORDS),
            checkpoint=work / "balanced.checkpoint",
            callback=print,
        )

    def build() -> pparc.Model:
        return _calibrated(cached_model(work / "balanced-student.pparc", student))

    return cached_model(work / "balanced.pparc", build)


def fast(work: Path) -> pparc.Model:
    """The last release's `fast`, after more of the teacher's text and then of the gold data."""

    def student() -> pparc.Model:
        model = earlier_model("fast", work)
        model.set_params(taught_epochs=1, dropout=0.2, batch_size=32, threads=1)
        gold = _gold(ewt_with_supersenses("train"), frames.generate(SENTENCES_PER_READING))
        return model.fine_tune(gold, epochs=4, taught=_taught(work, FAST_WORDS))

    model = cached_model(work / "fast-student.pparc", student)
    model.metadata.languages = ("en",)  # The released file did not name its language.
    model.predictor = model.predictor.with_arrays(string_array("languages", ["en"]))
    model.predictor = model.predictor.calibrated(pparc.extract(ewt_with_supersenses("dev")), 1)
    return _calibrated(model)


def with_english_roles(model: pparc.Model) -> pparc.Model:
    by_people, by_model = ewt_with_supersenses("train"), supersenses.read("train", model)
    return _calibrated(with_roles(model, by_people, by_model))


def taught_files(work: Path) -> list[Path]:
    """`accurate`'s decisions on the first shards of the teaching text."""
    return [
        taught_file(
            work / "taught" / f"{number:03}.jsonl",
            partial(accurate, work),
            partial(usable_sentences, text, "en"),
        )
        for number, text in enumerate(islice(english_shards(), SHARDS))
    ]


def _taught(work: Path, words: int) -> Supervision:
    return most_instructive(taught_files(work), words, work / f"taught-{words}.jsonl")


def _gold(trees: list[pparc.Sentence], more: Iterable[contrasts.Marked] = ()) -> pparc.Instances:
    marked = contrasts.unlike_the_held_out(chain(contrasts.read("train"), more))
    return pparc.Instances.concatenate([pparc.extract(trees), contrasts.instances(marked)])


def _calibrated(model: pparc.Model) -> pparc.Model:
    """Roles are calibrated on reviews and on other genres."""
    return with_calibrated_roles(
        model, ewt_with_supersenses("dev") + supersenses.read("dev", model)
    )

"""The recipes of the teacher `multilingual`, and of its student `multilingual-fast`."""

from itertools import takewhile
from pathlib import Path

import multilingual_data
import pparc
from common import cached_model, released_model
from english_models import with_english_roles
from output_layers import with_morphology
from pparc.analysers.labels import Labels
from pparc.analysers.model import counted_arrays
from pparc.corpus.batch import Batch
from pparc.models.training.supervision import Supervision, TrainingSet
from teaching import most_instructive, taught_file
from teaching_text import foreign_shards

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FIXED_STATE_WORDS, FURTHER_WORDS, REFITTED_WORDS = 800_000, 750_000, 600_000
GOLD_WORDS, TAUGHT_WORDS = 1_000_000, 2_000_000
SHARDS = 2  # of each language
# These have little gold data and no near relative, so they get more of the teacher's.
MORE_SHARDS = {"ar": 6, "zh": 5, "de": 4}
DEV_SENTENCES = 20  # of each treebank, to calibrate on


def with_subtypes(work: Path) -> pparc.Model:
    """The last release's `multilingual`, with new output layers over its fixed states.

    Those states hold little morphology, so its features are only a start.
    """

    def build() -> pparc.Model:
        model = released_model("multilingual", work).set_params(threads=1)
        return _with_fitted_features(model, FIXED_STATE_WORDS, seed=0)

    return cached_model(work / "multilingual-subtypes.pparc", build)


def multilingual(work: Path) -> pparc.Model:
    """Its upper four layers go on learning, now with features and subtypes."""

    def parser() -> pparc.Model:
        model = pparc.TransformerRanker(
            with_subtypes(work),
            frozen_layers=4,
            epochs=1,
            learning_rate=1.5e-4,
            batch_size=600,
            dropout=0,
            storage="changes",
            threads=1,
        )
        return model.fit(
            multilingual_data.sample(FURTHER_WORDS, 2),
            multilingual_data.dev_trees(DEV_SENTENCES),
            checkpoint=work / "multilingual.checkpoint",
            callback=print,
        )

    def build() -> pparc.Model:
        model = cached_model(work / "multilingual-parser.pparc", parser).set_params(threads=1)
        return _with_fitted_features(with_english_roles(model), REFITTED_WORDS, seed=3)

    return cached_model(work / "multilingual.pparc", build)


def multilingual_fast(work: Path) -> pparc.Model:
    """Eight slim layers of multilingual MiniLM, which learn from gold trees and the teacher."""

    def student() -> pparc.Model:
        model = pparc.TransformerRanker(
            MINILM,
            layers=8,
            inner_width=512,
            vocabulary=110_000,
            epochs=2,
            learning_rate=5e-4,
            batch_size=1200,
            dropout=0,
            threads=1,
        )
        return model.fit(
            multilingual_data.sample(GOLD_WORDS, 1),
            multilingual_data.dev_trees(DEV_SENTENCES),
            taught=_taught(work),
            checkpoint=work / "multilingual-fast.checkpoint",
            callback=print,
        )

    def build() -> pparc.Model:
        return _counted_on_all_trees(cached_model(work / "multilingual-student.pparc", student))

    return cached_model(work / "multilingual-fast.pparc", build)


def taught_files(work: Path) -> list[Path]:
    """The teacher's decisions on the first shards of each language's text."""
    languages = sorted(multilingual_data.by_language())
    shards = takewhile(lambda own: own[1] < max(MORE_SHARDS.values()), foreign_shards(languages))
    return [
        taught_file(
            work / "taught-many" / f"{code}-{number:02}.jsonl",
            lambda: with_subtypes(work),
            text,
            code,
        )
        for code, number, text in shards
        if number < MORE_SHARDS.get(code, SHARDS)
    ]


def _taught(work: Path) -> Supervision:
    """The student learns features from the gold trees alone, since the teacher's are poor."""
    chosen = work / f"taught-many-{TAUGHT_WORDS}.jsonl"
    taught = most_instructive(taught_files(work), TAUGHT_WORDS, chosen, _follows_guidelines)
    for sentence in taught.instances.sentences:
        sentence.morphology = None
    return taught


def _follows_guidelines(record: dict) -> bool:
    """The teacher's encoder learnt from GSD to make some Chinese prepositions verbs."""
    return not any(
        word in multilingual_data.CHINESE_PREPOSITIONS and (tag, relation) == ("VERB", "advcl")
        for word, tag, relation in zip(
            *map(record.get, ("words", "tags", "relations")), strict=True
        )
    )


def _with_fitted_features(model: pparc.Model, words: int, seed: int) -> pparc.Model:
    trees, sample = multilingual_data.all_trees(), multilingual_data.sample(words, seed)
    return with_morphology(model, trees, sample, sorted(multilingual_data.by_language()), epochs=3)


def _counted_on_all_trees(model: pparc.Model) -> pparc.Model:
    """Lemmas come from all the gold trees, and not only from the sample that the network saw."""
    trees = pparc.Instances.none_in(Batch(multilingual_data.all_trees()))
    labels = Labels.in_network(model.predictor.network)
    counted = counted_arrays(labels, TrainingSet(model.metadata, trees), {})
    model.predictor = model.predictor.with_arrays(counted)
    return model

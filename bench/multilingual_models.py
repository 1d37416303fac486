"""The recipes of the teacher `multilingual`, and of its student `multilingual-fast`."""

from itertools import takewhile
from pathlib import Path

import multilingual_data
import pparc
from common import cached_model, released_model
from output_layers import with_morphology
from pparc.analysers.labels import Labels
from pparc.analysers.model import counted_arrays
from pparc.corpus.batch import Batch
from pparc.models.training.supervision import TrainingSet
from teaching import most_instructive, taught_file
from teaching_text import foreign_shards

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MORPHOLOGY_WORDS = 800_000
GOLD_WORDS, TAUGHT_WORDS = 1_000_000, 2_600_000
SHARDS = 3  # of each language
# These have little gold data and no near relative, so they get more of the teacher's.
MORE_SHARDS = {"ar": 6, "zh": 5, "de": 5}
DEV_SENTENCES = 40  # of each treebank, to calibrate on


def multilingual(work: Path) -> pparc.Model:
    """The last release's, with features, lemmas and subtypes over its fixed states."""

    def build() -> pparc.Model:
        model = released_model("multilingual", work).set_params(threads=1)
        trees, sample = multilingual_data.all_trees(), multilingual_data.sample(MORPHOLOGY_WORDS, 0)
        return with_morphology(model, trees, sample, sorted(multilingual_data.by_language()), 3)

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
        chosen = work / f"taught-many-{TAUGHT_WORDS}.jsonl"
        return model.fit(
            multilingual_data.sample(GOLD_WORDS, 1),
            multilingual_data.dev_trees(DEV_SENTENCES),
            taught=most_instructive(taught_files(work), TAUGHT_WORDS, chosen, _follows_guidelines),
            checkpoint=work / "multilingual-fast.checkpoint",
            callback=print,
        )

    def build() -> pparc.Model:
        return _counted_on_all_trees(cached_model(work / "multilingual-student.pparc", student))

    return cached_model(work / "multilingual-fast.pparc", build)


def taught_files(work: Path) -> list[Path]:
    """`multilingual`'s decisions on the first shards of each language's text."""
    languages = sorted(multilingual_data.by_language())
    shards = takewhile(lambda own: own[1] < max(MORE_SHARDS.values()), foreign_shards(languages))
    return [
        taught_file(
            work / "taught-many" / f"{code}-{number:02}.jsonl",
            lambda: multilingual(work),
            text,
            code,
        )
        for code, number, text in shards
        if number < MORE_SHARDS.get(code, SHARDS)
    ]


def _follows_guidelines(record: dict) -> bool:
    """The teacher's encoder learnt from GSD to make some Chinese prepositions verbs."""
    return not any(
        word in multilingual_data.CHINESE_PREPOSITIONS and (tag, relation) == ("VERB", "advcl")
        for word, tag, relation in zip(
            *map(record.get, ("words", "tags", "relations")), strict=True
        )
    )


def _counted_on_all_trees(model: pparc.Model) -> pparc.Model:
    """Lemmas come from all the gold trees, and not only from the sample that the network saw."""
    trees = pparc.Instances.none_in(Batch(multilingual_data.all_trees()))
    labels = Labels.in_network(model.predictor.network)
    counted = counted_arrays(labels, TrainingSet(model.metadata, trees), {})
    model.predictor = model.predictor.with_arrays(counted)
    return model

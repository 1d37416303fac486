"""The recipes of the teacher `accurate` and of its student `balanced`.

Every stage is cached in a work folder. All of the data may be shipped inside weights.
"""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

import contrasts
import pparc
import supersenses
from common import ROOT, cached_model, must_build
from pparc.analysers.transformer.output_layers import OutputLayers
from pparc.analysers.transformer.refitting import with_calibrated_roles, with_role_layer
from pparc.corpus.batch import Batch, Indices
from pparc.corpus.roles import SUPERSENSE_NUMBERS, SUPERSENSES, gold_supersenses
from pparc.models.segments import Floats
from pparc.models.training.supervision import Supervision
from pparc.text.shown import without_markup
from streusle import ewt_with_supersenses
from teaching_text import shards

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
FIRST_BALANCED = "459854f:python/pparc/data/balanced.pparc"  # Its recipe is in that commit.
BALANCED_SHARDS, BALANCED_WORDS = 30, 2_500_000


def accurate(work: Path) -> pparc.TransformerRanker:
    """Its encoder learns syntax alone. The role layer is fitted afterwards, over fixed states."""

    def parser() -> pparc.Model:
        model = pparc.TransformerRanker(frozen_layers=2, epochs=4, storage="changes", threads=1)
        gold = _gold([sentence.replace(misc=None) for sentence in ewt_with_supersenses("train")])
        return model.fit(gold, ewt_with_supersenses("dev"), checkpoint=work / "accurate.checkpoint")

    def build() -> pparc.Model:
        return with_roles(cached_model(work / "accurate-parser.pparc", parser))

    return cached_model(work / "accurate.pparc", build)


def balanced(work: Path) -> pparc.TransformerRanker:
    """The first release's `balanced`, after one more pass over EWT and new taught text."""

    def student() -> pparc.Model:
        start = work / "balanced-0.1.0.pparc"
        start.write_bytes(subprocess.check_output(["git", "-C", ROOT, "show", FIRST_BALANCED]))
        model = pparc.TransformerRanker(
            pparc.load_model(start), epochs=1, learning_rate=2e-4, batch_size=1000, threads=1
        )
        train = ewt_with_supersenses("train")
        reviews = [sentence for sentence in train if dict(gold_supersenses(sentence))]
        taught = _most_instructive(list(taught_shards(work, BALANCED_SHARDS)), work)
        checkpoint = work / "balanced.checkpoint"
        dev = ewt_with_supersenses("dev")
        model.fit(_gold(train + reviews), dev, taught=taught, checkpoint=checkpoint)
        return model.set_params(encoder=MINILM)  # The file need not hold what it began as.

    def build() -> pparc.Model:
        model = cached_model(work / "balanced-student.pparc", student)
        return _calibrated(model, model.ranker.output_layers)

    return cached_model(work / "balanced.pparc", build)


def taught_shards(work: Path, count: int) -> Iterator[Path]:
    """The files of `accurate`'s decisions on the first shards of the teaching text."""
    for number, text in enumerate(islice(shards(), count)):
        if must_build(path := work / "taught" / f"{number:03}.jsonl"):
            sentences = map(without_markup, pparc.tokenize(text))
            pparc.teach(accurate(work), (s for s in sentences if 2 < len(s) <= 80), path)
        yield path


def with_roles(model: pparc.Model) -> pparc.Model:
    """The transformer with a role layer, fitted to English. People's labels count most."""
    by_people = _labelled_states(model, ewt_with_supersenses("train"))
    by_model = _labelled_states(model, supersenses.read("train", model))
    mixed = map(np.concatenate, zip(by_people, by_people, by_model, strict=True))
    layers, one_hot = model.ranker.output_layers, np.eye(len(SUPERSENSES), dtype=np.float32)
    for (states, labels), steps, rate in ((mixed, 2000, 1e-3), (by_people, 250, 3e-4)):
        random = np.random.default_rng(0)
        layers = with_role_layer(layers, states, one_hot[labels], random, steps, rate=rate)
    return _calibrated(model, layers)


def _labelled_states(model: pparc.Model, trees: list[pparc.Sentence]) -> tuple[Floats, Indices]:
    """For each labelled preposition, the states of its PP's three words; and its supersense."""
    batch = Batch(tree for tree in trees if dict(gold_supersenses(tree)))
    words, labels = [], []
    for tree, start in zip(batch, batch.starts.tolist(), strict=False):
        for preposition, name in gold_supersenses(tree):
            noun = tree.heads[preposition - 1] or preposition
            words.append(np.array([preposition, noun, tree.heads[noun - 1] or noun]) + start - 1)
            labels.append(SUPERSENSE_NUMBERS[name])
    return model.ranker.outputs(batch, 1).states[np.array(words)], np.array(labels, np.int32)


def _calibrated(model: pparc.Model, layers: OutputLayers) -> pparc.Model:
    """The model with these layers, whose roles are calibrated on reviews and on other genres."""
    dev = ewt_with_supersenses("dev") + supersenses.read("dev", model)
    layers = with_calibrated_roles(layers, *_labelled_states(model, dev))
    model.pipeline = replace(model.pipeline, ranker=replace(model.ranker, output_layers=layers))
    return model


def _gold(trees: list[pparc.Sentence]) -> pparc.Instances:
    marked = contrasts.instances(contrasts.read("train"))
    return pparc.Instances.concatenate([pparc.extract(trees), marked])


def _most_instructive(paths: list[Path], work: Path) -> Supervision:
    """The sentences with the most to teach about PPs for their length, up to `BALANCED_WORDS`."""

    def rated(line: str) -> tuple[float, int, str]:
        record = json.loads(line)
        worth = 0.5
        for pp in record["pps"]:
            is_of = record["words"][pp["preposition"] - 1].lower() == "of"
            worth += 0.4 if is_of else 1 + 2 * min(1 - max(pp["weights"]), 0.25)
        return worth / (len(record["words"]) + 8), len(record["words"]), line

    ranked = sorted((rated(line) for path in paths for line in path.open()), reverse=True)
    count = np.searchsorted(np.cumsum([size for _, size, _ in ranked]), BALANCED_WORDS)
    (work / "balanced.jsonl").write_text("".join(line for _, _, line in ranked[:count]))
    return pparc.read_taught(work / "balanced.jsonl")

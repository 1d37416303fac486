"""One training run of the reproduction: what names it, and what is measured."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import pparc
from common import data, vectors
from pparc.catalogue.kinds import new_model
from pparc.corpus.named.datasets import resolve
from pparc.experiment.running import run_experiment
from pparc.rankers.papers.model import PaperModel

Figures = dict[str, Any]
Locate = Callable[[str], Path]  # from the name of a set of vectors

GENRES = ("answers", "email", "newsgroup", "reviews", "weblog")
PARSER_EPOCHS = 5


@dataclass(frozen=True)
class Run:
    """A model trained on a data set with one thread, and scored on its dev and test parts.

    As in the papers' tables, vectors are enriched or relearned only if the settings say so.
    """

    data: str
    model: str
    vectors: str | None = None
    settings: tuple[tuple[str, Any], ...] = ()
    seed: int = 0

    def but(self, **changes: Any) -> Run:
        fields = {name: changes.pop(name) for name in vars(self) if name in changes}
        settings = tuple(sorted((dict(self.settings) | changes).items()))
        return replace(self, settings=settings, **fields)

    @property
    def key(self) -> str:
        settings = (f"{name}={value}" for name, value in self.settings)
        words = filter(None, [self.data, self.model, self.vectors, *settings])
        return f"{' '.join(words)}/{self.seed}"

    def untrained(self, locate: Locate) -> Any:
        settings = dict(self.settings, seed=self.seed, threads=1, tagger=False)
        if self.vectors:
            settings["vectors"] = vectors(locate(self.vectors))
        if "clusters" in settings:
            settings["clusters"] = resolve(settings["clusters"])
        model = new_model(self.model)
        return model.set_params(**self.unless_set(model) | settings)

    def unless_set(self, model: Any) -> dict[str, Any]:
        return {"enrich": False, "relearn": False} if isinstance(model, PaperModel) else {}

    def measure(self, locate: Locate) -> Figures:
        model, (train, dev, test) = self.untrained(locate), parts(self.data)
        start = time.process_time()
        model.fit(train, dev)
        seconds = time.process_time() - start
        right = model.predict(test) == test.labels
        is_of = np.array([test.words[place].lower() == "of" for place in test.prepositions])
        figures = {"test": 100 * right.mean(), "dev": model.score(dev), "cpu_seconds": seconds}
        if is_of.any():
            figures["without_of"] = 100 * right[~is_of].mean()
        if self.model == "tensor":
            figures |= {"strength": model.strength_, "rank": model.rank_}
        if self.data == "belinkov-en" and self.model in ("tensor", "closest"):
            web, genres = web_instances()
            right = model.predict(web) == web.labels
            figures["web"] = {"test": 100 * right.mean()}
            figures |= {genre: 100 * right[genres == genre].mean() for genre in GENRES}
        return figures


class DefaultRun(Run):
    """The model as the command trains it when it is given no other flags."""

    @property
    def key(self) -> str:
        return f"default {super().key}"

    def unless_set(self, model: Any) -> dict[str, Any]:
        return {}


class ParserRun(Run):
    """A first-order parser: alone, with the model's arcs as one feature, and with gold arcs."""

    @property
    def key(self) -> str:
        return f"parser {super().key}"

    def measure(self, locate: Locate) -> Figures:
        if self.data == "padt":  # which has no training file
            train, dev = data("padt:dev"), None
        else:
            train, dev = data(f"{self.data}:train"), data(f"{self.data}:dev")
        model = self.untrained(locate)
        parser = pparc.Parser(order=1, epochs=PARSER_EPOCHS, seed=self.seed, threads=1)
        start = time.process_time()
        result = run_experiment(
            train, dev, data(f"{self.data}:test"), model=model, parser=parser, mode="plain"
        )
        scores = {"alone": result.baseline, "predicted": result.predicted, "oracle": result.oracle}
        return {
            **{f"{name}_uas": score.uas for name, score in scores.items()},
            **{f"{name}_pp": score.pp_accuracy for name, score in scores.items()},
            "model_pp": result.model.accuracy,
            "uas_p_value": result.comparison.uas_p_value,
            "pp_p_value": result.p_value,
            "cpu_seconds": time.process_time() - start,
        }


class Census(Run):
    """The sizes of one part of a data set; `model` names the part."""

    def measure(self, locate: Locate) -> Figures:
        instances = data(f"{self.data}:{self.model}")
        heads, prepositions, children = (
            {instances.words[place] for place in places}
            for places in (instances.candidates, instances.prepositions, instances.objects)
        )
        return {
            "instances": len(instances),
            "candidates": float(instances.counts.mean()),
            "words": len(heads | prepositions | children),
            "heads": len(heads),
            "prepositions": len(prepositions),
            "children": len(children),
        }


@functools.cache
def parts(name: str) -> tuple[pparc.Instances, ...]:
    if name == "ewt":
        return tuple(as_in_the_paper(data(f"ewt:{part}")) for part in ("train", "dev", "test"))
    if name == "rrr":
        return tuple(data(f"rrr:{part}") for part in ("train", "dev", "test"))
    return *data(f"{name}:train").split(0.1), data(f"{name}:test")


def as_in_the_paper(sentences: list[pparc.Sentence]) -> pparc.Instances:
    """Only PPs with a choice of candidates, of which one is right."""
    instances = pparc.extract(sentences, candidates="paper")
    return instances.select(np.flatnonzero((instances.counts > 1) & (instances.labels >= 0)))


@functools.cache
def web_instances() -> tuple[pparc.Instances, np.ndarray]:
    """Those of EWT dev and test, which no newswire model or its vectors have seen; and genres."""
    instances = as_in_the_paper([*data("ewt:dev"), *data("ewt:test")])
    names = (instances.sentences[number].sent_id for number in instances.sentence_of)
    return instances, np.array([name.partition("-")[0] for name in names])

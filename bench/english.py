"""The recipe of the English models: the teacher `accurate`, and the students that it teaches.

Every stage is cached in a work folder. All of the data may be shipped inside weights: EWT, the CC0
vectors, WordNet, the open text of corpora.py, and the model-labelled sentences in bench/data.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import contrasts
import frames
import pparc
from common import cached_model, data, must_build, vectors
from pparc.corpus.batch import Batch
from pparc.models.training.distillation import tagger_data
from pparc.models.training.supervision import Supervision

TAUGHT_WORDS = 1_700_000
SENTENCES_PER_READING = 40  # of a frame; see frames.py


class English:
    def __init__(self, work: Path) -> None:
        self.work = work
        self.train, self.dev = data("ewt:train"), data("ewt:dev")

    def made_by(self, script: str, name: str) -> Path:
        if not (self.work / name).exists():
            raise SystemExit(f"{self.work / name} is missing; make it with bench/{script}")
        return self.work / name

    @property
    def vectors(self) -> pparc.Vectors:
        return vectors(self.made_by("build_vectors.py", "vectors/en.300.bin"))

    def accurate(self) -> pparc.TransformerRanker:
        model = pparc.TransformerRanker(
            "FacebookAI/roberta-base", frozen_layers=2, epochs=4, storage="changes"
        )
        return self._stage("accurate", lambda fit: fit(model, self._gold()))

    def balanced(self) -> pparc.TransformerRanker:
        model = pparc.TransformerRanker(
            "sentence-transformers/all-MiniLM-L6-v2", epochs=4, learning_rate=4e-4, dropout=0.05
        )
        return self._stage("balanced", lambda fit: fit(model, self._gold(), taught=self.taught))

    def fast(self) -> pparc.ContextRanker:
        def build(fit: Callable[..., pparc.Model]) -> pparc.Model:
            model = pparc.ContextRanker(
                self.vectors, enrich="supersense", vocabulary=50_000, units=128, hidden=128
            )
            model.set_params(tagger=self.tagger(), taught_epochs=3, epochs=6)
            made = contrasts.instances(frames.generate(SENTENCES_PER_READING), self.tagger())
            gold = pparc.Instances.concatenate([self._gold(self.tagger()), made])
            return fit(model, gold, taught=self._as_users_give_it())

        return self._stage("fast-ranker", build)

    def tagger(self) -> pparc.Tagger:
        """It leaves the second half of the taught text unseen, for `_as_users_give_it`."""

        def build() -> pparc.Tagger:
            taught = self.taught.instances.sentences
            half = list(map(_recased, taught[: len(taught) // 2], range(len(taught))))
            gold, dev = (
                [s.replace(morphology=None) for s in part] for part in (self.train, self.dev)
            )
            tagger = pparc.Tagger(self.vectors, epochs=4, threads=1)
            return tagger.fit(tagger_data(2 * gold, half), dev)

        return cached_model(self.work / "tagger.pparc", build)

    def parser(self) -> pparc.Parser:
        """For raw text, so it learns from predicted tags."""

        def build() -> pparc.Parser:
            ranker = self.fast().set_params(threads=1)
            hooks = [pparc.PPArcHook(ranker), pparc.StackHook(ranker)]
            parser = pparc.Parser(hooks, predicted_tags=True, threads=1)
            return parser.fit(self.train, self.dev, tagger=self.tagger())

        return cached_model(self.work / "parser.pparc", build)

    @functools.cached_property
    def taught(self) -> Supervision:
        return pparc.read_taught(self.taught_file())

    def taught_file(self) -> Path:
        path = self.work / "taught.jsonl"
        if must_build(path):
            pparc.teach(self.accurate().set_params(threads=1), self._teaching_text(), path)
        return path

    def _teaching_text(self) -> Iterator[pparc.Sentence]:
        count = 0
        with self.made_by("corpora.py", "corpora/teaching.txt").open() as text:
            for words in map(str.split, text):
                if (count := count + len(words)) > TAUGHT_WORDS:
                    return
                yield pparc.Sentence(words)

    def _as_users_give_it(self) -> Supervision:
        """The taught text, some of it in one case, and half of it with the tagger's mistakes."""
        taught = self.taught.instances
        sentences = list(map(_recased, taught.sentences, range(len(taught.sentences))))
        half = len(sentences) // 2
        retagged = self.tagger().tag(pparc.Sentence(s.words) for s in sentences[half:])
        sentences[half:] = (
            old.replace(tags=new.tags, fine_tags=new.fine_tags)
            for old, new in zip(sentences[half:], retagged, strict=True)
        )
        return replace(self.taught, instances=replace(taught, sentences=Batch(sentences)))

    def _gold(self, tagger: pparc.Tagger | None = None) -> pparc.Instances:
        marked = contrasts.instances(contrasts.read("train"), tagger)
        return pparc.Instances.concatenate([pparc.extract(self.train), marked])

    def _stage(self, name: str, build: Callable[[Callable[..., pparc.Model]], pparc.Model]) -> Any:
        def fit(model: pparc.Model, gold: pparc.Instances, **more: Any) -> pparc.Model:
            checkpoint = self.work / f"{name}.checkpoint"
            model.set_params(threads=1)
            return model.fit(gold, self.dev, checkpoint=checkpoint, callback=print, **more)

        return cached_model(self.work / f"{name}.pparc", lambda: build(fit))


def _recased(sentence: pparc.Sentence, number: int) -> pparc.Sentence:
    """Of fifty sentences, one is put in upper case and four in lower."""
    recase = str.upper if number % 50 == 0 else str.lower if number % 10 == 0 else str
    return sentence.replace(words=list(map(recase, sentence.words)))

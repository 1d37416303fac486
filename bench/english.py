"""The recipe of the English models: the teacher `accurate`, and the students that it teaches.

Every stage is cached in a work folder. All of the data may be shipped inside weights: EWT, the CC0
vectors, WordNet, the open text of corpora.py, and the model-labelled sentences in bench/data.
"""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import contrasts
import frames
import pparc
from common import cached_model, data, must_build, vectors
from pparc.corpus.batch import Batch
from pparc.models.training.distillation import tagger_data
from pparc.models.training.supervision import Supervision
from pparc.models.transformer.storage import WholeEncoder, parameters_of

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
FIRST_PART_WORDS = 1_700_000  # of the teaching text; the second part is the rest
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
        """The first round overfits. The second starts nearer to the pretrained weights, and is
        taught on new text."""

        def first(fit: Callable[..., pparc.Model]) -> pparc.Model:
            model = pparc.TransformerRanker(MINILM, epochs=6, taught_epochs=2, learning_rate=4e-4)
            return fit(model.set_params(dropout=0.0), self._gold(), taught=self.taught)

        def second(fit: Callable[..., pparc.Model]) -> pparc.Model:
            start = _interpolated(self._stage("balanced-1", first), 0.6)
            model = pparc.TransformerRanker(start, epochs=1, learning_rate=1e-4, seed=1)
            fit(model, self._gold(), taught=pparc.read_taught(self.taught_file(2)))
            return model.set_params(encoder=MINILM)  # The file need not hold the first round.

        return self._stage("balanced-2", second)

    def fast(self) -> pparc.ContextRanker:
        """It learns from tags with mistakes, as it will meet them: each text gets the tags of a
        tagger that has not seen it."""

        def build(fit: Callable[..., pparc.Model]) -> pparc.Model:
            model = pparc.ContextRanker(
                self.vectors, enrich="supersense", vocabulary=50_000, units=128, hidden=128
            )
            model.set_params(tagger=self.tagger(), taught_epochs=5, epochs=5, learning_rate=8e-4)
            marked = chain(contrasts.read("train"), frames.generate(SENTENCES_PER_READING))
            gold = pparc.extract(_retagged(self.train, self.tagger("taught")))
            gold = pparc.Instances.concatenate([gold, contrasts.instances(marked, self.tagger())])
            text = Batch(_retagged(self._recased_text, self.tagger("gold")))
            taught = replace(self.taught, instances=replace(self.taught.instances, sentences=text))
            fit(model, gold, _retagged(self.dev, self.tagger()), taught=taught)
            model.pp_threshold = 0.5
            return model

        return self._stage("fast-ranker", build)

    def tagger(self, source: str = "all") -> pparc.Tagger:
        """Trained on the "gold" tags, on the "taught" ones, or on "all"."""

        def build() -> pparc.Tagger:
            gold, dev = (
                [s.replace(morphology=None) for s in part] for part in (self.train, self.dev)
            )
            taught = tagger_data(gold, self._recased_text)[len(gold) :]
            train = {"gold": gold, "taught": taught, "all": 3 * gold + taught}[source]
            return pparc.Tagger(self.vectors, epochs=3, threads=1).fit(train, dev)

        return cached_model(self.work / f"tagger-{source}.pparc", build)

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
        return pparc.read_taught(self.taught_file(1))

    def taught_file(self, part: int) -> Path:
        path = self.work / f"taught-{part}.jsonl"
        if must_build(path):
            pparc.teach(self.accurate().set_params(threads=1), self._teaching_text(part), path)
        return path

    def _teaching_text(self, part: int) -> Iterator[pparc.Sentence]:
        size = 0
        with self.made_by("corpora.py", "corpora/teaching.txt").open() as text:
            for words in map(str.split, text):
                size += len(words)
                if part == (1 if size <= FIRST_PART_WORDS else 2):
                    yield pparc.Sentence(words)

    @functools.cached_property
    def _recased_text(self) -> list[pparc.Sentence]:
        return list(map(_recased, self.taught.instances.sentences, count()))

    def _gold(self) -> pparc.Instances:
        marked = contrasts.instances(contrasts.read("train"), None)
        return pparc.Instances.concatenate([pparc.extract(self.train), marked])

    def _stage(self, name: str, build: Callable[[Callable[..., pparc.Model]], pparc.Model]) -> Any:
        def fit(model: pparc.Model, gold: pparc.Instances, dev: Any = self.dev, **more: Any) -> Any:
            checkpoint = self.work / f"{name}.checkpoint"
            model.set_params(threads=1)
            return model.fit(gold, dev, checkpoint=checkpoint, callback=print, **more)

        return cached_model(self.work / f"{name}.pparc", lambda: build(fit))


def _interpolated(model: pparc.TransformerRanker, share: float) -> pparc.TransformerRanker:
    """Keep this share of what fine-tuning changed in MiniLM (Wortsman et al., 2022)."""
    stored = model.ranker.stored_encoder
    pretrained, tuned = parameters_of(MINILM, stored.architecture), stored.parameters()
    between = {name: old + share * (tuned[name] - old) for name, old in pretrained.items()}
    stored = WholeEncoder.of(between, stored.architecture, stored.tokenizer())
    model.pipeline = replace(model.pipeline, ranker=replace(model.ranker, stored_encoder=stored))
    return model


def _retagged(sentences: list[pparc.Sentence], tagger: pparc.Tagger) -> list[pparc.Sentence]:
    tagged = tagger.tag(pparc.Sentence(sentence.words) for sentence in sentences)
    return [
        old.replace(tags=new.tags, fine_tags=new.fine_tags)
        for old, new in zip(sentences, tagged, strict=True)
    ]


def _recased(sentence: pparc.Sentence, number: int) -> pparc.Sentence:
    """Of fifty sentences, one is put in upper case and four in lower."""
    recase = str.upper if number % 50 == 0 else str.lower if number % 10 == 0 else str
    return sentence.replace(words=list(map(recase, sentence.words)))

"""A treebank as a parser will meet it: with its own tags, or as bare words with predicted ones."""

from dataclasses import dataclass
from typing import NamedTuple

from pparc.corpus.sentence import Sentence
from pparc.parsing.encoding import Corpus, Encoding
from pparc.parsing.parser_training import Trees
from pparc.parsing.protocol import Hook, HookRows, Reading, hook_rows

_TAGGER_FOLDS = 3


class View(NamedTuple):
    given: list[Sentence]  # as a user would give them
    completed: list[Sentence]
    corpus: Corpus


class Development(NamedTuple):
    gold: list[Sentence]  # The trees are gold. With `predicted_tags`, the tags are predicted.
    reading: Reading | None
    views: dict[str, View]  # "bare", "tagged" or both; the first chooses the epoch


@dataclass(frozen=True)
class TreebankViews:
    encoding: Encoding
    hooks: list[Hook]
    relations: list[str]
    predicted_tags: bool | None  # as in `Parser`

    def split(
        self, sentences: list[Sentence], reading: Reading | None, size: int
    ) -> tuple[Trees, Development]:
        """The first `size` sentences to learn from, and the rest to choose on.

        The held-out sentences get out-of-fold features too, since a hook may have learnt from them.
        Their bare view has the same features, for which a hook may have read the treebank's tags.
        """
        opinions = reading and reading.opinions
        guessed = None if self.predicted_tags is False else self._guessed(sentences, reading, size)
        if guessed and self.predicted_tags:
            sentences = [
                s.replace(
                    tags=own.tags, fine_tags=own.fine_tags, morphology=own.morphology, lemmas=None
                )
                for s, own in zip(sentences, guessed, strict=True)
            ]
        rows = hook_rows(
            self.hooks, sentences, out_of_fold=True, known=reading and reading.features
        )
        corpus = self._encode(self.encoding.completed(sentences, opinions), rows, reading)
        train, guessed_analyses = corpus.cut(0, size), None
        if guessed and not self.predicted_tags:
            guessed_analyses = self.encoding.analyses(guessed[:size], train.forms)

        first = min(size, len(sentences) - 1)  # A single sentence has to serve as both.
        gold, held_out = sentences[first:], corpus.cut(first, len(sentences))
        reading = reading and reading._replace(opinions=reading.opinions[first:], features={})
        views = {}
        for kind, given in self._inputs(gold).items():
            completed = self.encoding.completed(given, reading and reading.opinions)
            analyses = self.encoding.analyses(completed, held_out.forms)
            views[kind] = View(given, completed, held_out._replace(analyses=analyses))
        trees = Trees.of(sentences[:size], train, guessed_analyses)
        return trees, Development(gold, reading, views)

    def of_dev(self, gold: list[Sentence], reading: Reading | None) -> Development:
        """For a development set of its own."""
        views = {}
        for kind, given in self._inputs(gold).items():
            completed = self.encoding.completed(given, reading and reading.opinions)
            rows = hook_rows(self.hooks, completed, known=reading and reading.features)
            views[kind] = View(given, completed, self._encode(completed, rows, reading))
        fullest = views.get("tagged") or views["bare"]
        self.encoding.check_input(fullest.completed, fullest.corpus)
        return Development(gold, reading, views)

    def _inputs(self, gold: list[Sentence]) -> dict[str, list[Sentence]]:
        inputs = {}
        if self.predicted_tags is not False:
            inputs["bare"] = [sentence.bare() for sentence in gold]
        if not self.predicted_tags:
            inputs["tagged"] = [sentence.blind() for sentence in gold]
        return inputs

    def _guessed(
        self, sentences: list[Sentence], reading: Reading | None, size: int
    ) -> list[Sentence]:
        """The bare sentences, completed by taggers that have not learnt from them."""
        tagger = self.encoding.tagger
        opinions = reading.opinions if reading and tagger.is_stacked else None
        learnt = size if size > 1 else 0  # One sentence makes no folds.
        rest = [sentence.bare() for sentence in sentences[learnt:]]
        guessed = tagger.complete(rest, opinions and opinions[learnt:])
        if not learnt:
            return guessed
        own = opinions and opinions[:size]
        return tagger.cross_complete(sentences[:size], _TAGGER_FOLDS, own) + guessed

    def _encode(self, completed: list[Sentence], rows: HookRows, reading: Reading | None) -> Corpus:
        return self.encoding.encode(completed, rows, reading and reading.opinions, self.relations)

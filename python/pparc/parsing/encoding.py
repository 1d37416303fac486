"""Sentences as the arrays of cpp/parser/features/hashed_corpus.hpp."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError
from pparc.corpus.batch import Batch, offsets_of
from pparc.corpus.sentence import BLANK, Sentence
from pparc.corpus.tags import WordClass, word_classes
from pparc.parsing.protocol import HookRows
from pparc.text.language import ENOUGH_WORDS, check_batch, languages_in
from pparc.text.tagging.hashing import Hashes, Integers, Lookup, flatten, hash_texts
from pparc.text.tagging.tagger import Tagger

OPTIONAL_COLUMNS = ("fine_tags", "lemmas", "morphology")

# The columns of `Analysis`, and the values of `Kind`.
_LEMMA, _TAG, _FINE_TAG, _MORPHOLOGY, _FUNCTION, _AGREEMENT, _KIND = range(7)
_KINDS = {
    WordClass.VERB: 1,
    WordClass.PUNCTUATION: 2,
    WordClass.CONJUNCTION: 3,
    WordClass.ADPOSITION: 4,
    WordClass.PARTICLE: 4,
    WordClass.NOUN: 5,
}
_KIND_OF_CLASS = np.array([_KINDS.get(word_class, 0) for word_class in WordClass], np.uint32)

# Universal names, and those of the CoNLL shared tasks, by their first three letters.
_AGREEING = ("cas", "num", "gen", "per")
_FUNCTIONAL = ("Case", "VerbForm", "Voice", "PronType", "Poss", "Definite", "cas")

_COMMON_WORDS = 200
_FEWEST_TAGS = 5
_SAMPLE = 1000  # words enough to tell another language or tag set


class Corpus(NamedTuple):
    starts: Integers
    forms: Hashes
    analyses: Hashes
    hook_starts: Integers
    hook_rows: Integers

    def cut(self, first: int, last: int) -> Corpus:
        """The sentences from `first` up to `last`."""
        starts, hook_starts = self.starts[first : last + 1], self.hook_starts[first : last + 1]
        words, rows = slice(starts[0], starts[-1]), slice(hook_starts[0], hook_starts[-1])
        return Corpus(
            starts - starts[0],
            self.forms[words],
            self.analyses[words],
            hook_starts - hook_starts[0],
            self.hook_rows[rows],
        )

    def hooked_only_in(self, kept: NDArray[np.bool_]) -> Corpus:
        """The same sentences, of which only the `kept` have their hooks' features."""
        counts = np.diff(self.hook_starts)
        rows = self.hook_rows[kept.repeat(counts)]
        return self._replace(hook_starts=offsets_of(counts * kept), hook_rows=rows)


@dataclass(frozen=True)
class Encoding:
    """Reads the columns that the training set had, and guesses those that a sentence lacks."""

    tagger: Tagger
    columns: tuple[str, ...]
    lemmas: Lookup  # by word and tag, where the lemma is not the word
    common_words: Hashes
    languages: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.tagger, Tagger):
            raise TypeError("the parser has no tagger")
        Lookup.restore(self.lemmas)

    @classmethod
    def fit(cls, train: Sequence[Sentence], tagger: Tagger) -> Self:
        columns = tuple(c for c in OPTIONAL_COLUMNS if any(getattr(s, c) for s in train))
        words, tags, lemmas = (
            hash_texts(_column(train, name), fold_case=name != "tags")
            for name in ("words", "tags", "lemmas")
        )
        inflected = (lemmas != words) & (lemmas != hash_texts([BLANK]))
        distinct, counts = np.unique(words, return_counts=True)
        common = distinct[np.argsort(-counts, kind="stable")[:_COMMON_WORDS]]
        lookup = Lookup.of((words ^ tags)[inflected], lemmas[inflected])
        return cls(tagger, columns, lookup, common, languages_in(train))

    def with_tags(self, sentences: list[Sentence]) -> list[Sentence]:
        """The sentences, those without tags or with only fine ones replaced by tagged copies."""
        if any(s.tags == s.fine_tags for s in sentences):
            sentences = list(self.tagger.fill_coarse_tags(sentences))
        tagged = iter(self.tagger.tag([s for s in sentences if s.tags is None]))
        return [next(tagged) if s.tags is None else s for s in sentences]

    def encode(self, sentences: list[Sentence], hook_rows: HookRows) -> Corpus:
        """The sentences must have tags. Their trees are not read."""
        sentences = self._completed(sentences)
        forms = self.tagger.clusters.forms(_column(sentences, "words"))
        tags = _column(sentences, "tags")
        analyses = np.zeros((len(tags), _KIND + 1), np.uint32)
        analyses[:, _TAG] = hash_texts(tags)
        analyses[:, _KIND] = _KIND_OF_CLASS[word_classes(tags)]
        analyses[:, _LEMMA] = self._lemmas(sentences, forms[:, 0], analyses[:, _TAG])
        if "fine_tags" in self.columns:
            analyses[:, _FINE_TAG] = hash_texts(_column(sentences, "fine_tags"))
        if "morphology" in self.columns:
            codes = b"".join(map(_morphology_code, _column(sentences, "morphology")))
            analyses[:, _MORPHOLOGY:_KIND] = np.frombuffer(codes, "<u4").reshape(-1, 3)
        return Corpus(Batch(sentences).starts, forms, analyses, *hook_rows)

    def check_input(self, sentences: list[Sentence], corpus: Corpus) -> None:
        words, tags = corpus.forms[:_SAMPLE, 0], corpus.analyses[:_SAMPLE, _TAG]
        if len(tags) >= _FEWEST_TAGS and np.isin(tags, hash_texts(self.tagger.tags)).mean() < 0.5:
            finding = f"most tags are not the parser's ({', '.join(self.tagger.tags[:4])}, ...)"
            raise InputError(finding, "remove them to use its own tagger")
        is_strange = len(words) >= ENOUGH_WORDS and np.isin(words, self.common_words).mean() < 0.03
        check_batch(self.languages, Batch.of(sentences), is_strange=bool(is_strange))

    def _completed(self, sentences: list[Sentence]) -> list[Sentence]:
        fine, morphology = "fine_tags" in self.columns, "morphology" in self.columns
        lacking = [
            i
            for i, s in enumerate(sentences)
            if (fine and s.fine_tags is None) or (morphology and s.morphology is None)
        ]
        completed = list(sentences)
        for i, sentence in zip(
            lacking, self.tagger.complete([sentences[i] for i in lacking]), strict=True
        ):
            completed[i] = sentence
        return completed

    def _lemmas(self, sentences: list[Sentence], words: Hashes, tags: Hashes) -> Hashes:
        if "lemmas" not in self.columns:
            return words
        lemmas = hash_texts(_column(sentences, "lemmas"), fold_case=True)
        blank = np.flatnonzero(lemmas == hash_texts([BLANK]))
        lemmas[blank] = self.lemmas.get(words[blank] ^ tags[blank], words[blank])
        return lemmas


def _column(sentences: Sequence[Sentence], name: str) -> list[str]:
    return flatten([getattr(s, name) or repeat(BLANK, len(s.words)) for s in sentences])


@functools.lru_cache(maxsize=1 << 14)
def _morphology_code(morphology: str) -> bytes:
    """`Analysis::morphology`, `function` and `agreement`, whatever the order of the features."""

    def code(items: list[str]) -> int:
        return zlib.crc32("|".join(items).encode("utf-8", "surrogatepass"))

    items = sorted(morphology.split("|"))
    functional = [item for item in items if item.partition("=")[0] in _FUNCTIONAL]
    marks = ([item for item in items if item[:3].lower() == name][:1] for name in _AGREEING)
    agreement = bytes(1 + code(mark) % 255 if mark else 0 for mark in marks)
    return code(items).to_bytes(4, "little") + code(functional).to_bytes(4, "little") + agreement

"""Sentences as the arrays of cpp/parser/features/hashed_corpus.hpp."""

from __future__ import annotations

import functools
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from pparc.base.errors import InputError
from pparc.corpus.batch import Batch, offsets_of
from pparc.corpus.sentence import BLANK, Sentence
from pparc.corpus.tags import WordClass, word_classes
from pparc.parsing.protocol import HookRows
from pparc.text.language import ENOUGH_WORDS, check_batch, languages_in
from pparc.text.tagging.hashing import Hashes, Integers, Lookup, column_of, flatten, hash_texts
from pparc.text.tagging.tagger import Opinions, Tagger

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
_NO_OPINIONS = np.zeros((0, 4), np.int32)


class Corpus(NamedTuple):
    starts: Integers
    forms: Hashes
    analyses: Hashes
    hook_starts: Integers
    hook_rows: Integers
    opinions: Integers = _NO_OPINIONS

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
            self.opinions[words],
        )

    def hooked_only_in(self, kept: NDArray[np.bool_]) -> Corpus:
        """The same sentences, of which only the `kept` have their hooks' features and opinions."""
        counts, opinions = np.diff(self.hook_starts), self.opinions.copy()
        if len(opinions):
            opinions[~kept.repeat(np.diff(self.starts)), 0] = -1
        starts, rows = offsets_of(counts * kept), self.hook_rows[kept.repeat(counts)]
        return self._replace(hook_starts=starts, hook_rows=rows, opinions=opinions)

    def mixed_with(self, analyses: Hashes, taken: NDArray[np.bool_]) -> Corpus:
        """The same sentences, of which the `taken` have these other analyses of their words."""
        is_taken = taken.repeat(np.diff(self.starts))[:, None]
        return self._replace(analyses=np.where(is_taken, analyses, self.analyses))


@dataclass(frozen=True)
class Encoding:
    """Reads the columns that the training set had, and guesses those that a sentence lacks."""

    tagger: Tagger
    columns: tuple[str, ...]
    lemmas: Lookup  # by word and tag, where the lemma is not the word
    common_words: Hashes
    languages: tuple[str, ...] = ()
    is_stacked: bool = False  # Whether it needs a model's opinions.

    def __post_init__(self) -> None:
        if not isinstance(self.tagger, Tagger):
            raise TypeError("the parser has no tagger")
        Lookup.restore(self.lemmas)

    @classmethod
    def fit(cls, train: Sequence[Sentence], tagger: Tagger, is_stacked: bool) -> Self:
        columns = tuple(c for c in OPTIONAL_COLUMNS if any(getattr(s, c) for s in train))
        tags = hash_texts(column_of(train, "tags"))
        words, lemmas = (_keys(tagger, train, name) for name in ("words", "lemmas"))
        inflected = (lemmas != words) & (lemmas != hash_texts([BLANK]))
        distinct, counts = np.unique(words, return_counts=True)
        common = distinct[np.argsort(-counts, kind="stable")[:_COMMON_WORDS]]
        lookup = Lookup.of((words ^ tags)[inflected], lemmas[inflected])
        return cls(tagger, columns, lookup, common, languages_in(train), is_stacked)

    def completed(self, sentences: list[Sentence], opinions: Opinions) -> list[Sentence]:
        """The sentences, with the tagger's guesses for the columns that they lack.

        Fine tags that stand in for coarse ones count as lacking.
        """
        are_fine = self.tagger.has_only_fine_tags(sentences)
        completed = [
            s.replace(tags=None) if is_fine else s
            for s, is_fine in zip(sentences, are_fine, strict=True)
        ]
        needed = [name for name in ("tags", *self.columns) if name != "lemmas"]
        lacking = [i for i, s in enumerate(completed) if None in [getattr(s, c) for c in needed]]
        their_opinions = opinions and [opinions[i] for i in lacking]
        guessed = self.tagger.complete([completed[i] for i in lacking], their_opinions)
        for i, sentence in zip(lacking, guessed, strict=True):
            completed[i] = sentence
        return completed

    def with_tags_of(self, sentence: Sentence, opinion: Sentence) -> Sentence:
        """An untagged sentence gets the model's tags, if they are of the parser's own set."""
        is_known = 2 * sum(tag in self.tagger.tags for tag in opinion.tags or ()) > len(sentence)
        return sentence.replace(tags=opinion.tags) if is_known and not sentence.tags else sentence

    def encode(
        self, completed: list[Sentence], rows: HookRows, opinions: Opinions, relations: list[str]
    ) -> Corpus:
        """No tree of `completed` is read. `relations` are the parser's."""
        forms = self.tagger.forms(column_of(completed, "words"))
        encoded = _encoded_opinions(opinions, relations) if opinions else _NO_OPINIONS
        return Corpus(
            Batch(completed).starts, forms, self.analyses(completed, forms), *rows, encoded
        )

    def analyses(self, sentences: list[Sentence], forms: Hashes) -> Hashes:
        tags = column_of(sentences, "tags")
        analyses = np.zeros((len(tags), _KIND + 1), np.uint32)
        analyses[:, _TAG] = hash_texts(tags)
        analyses[:, _KIND] = _KIND_OF_CLASS[word_classes(tags)]
        analyses[:, _LEMMA] = self._lemmas(sentences, forms[:, 0], analyses[:, _TAG])
        if "fine_tags" in self.columns:
            analyses[:, _FINE_TAG] = hash_texts(column_of(sentences, "fine_tags"))
        if "morphology" in self.columns:
            codes = b"".join(map(_morphology_code, column_of(sentences, "morphology")))
            analyses[:, _MORPHOLOGY:_KIND] = np.frombuffer(codes, "<u4").reshape(-1, 3)
        return analyses

    def check_input(self, sentences: list[Sentence], corpus: Corpus) -> None:
        words, tags = corpus.forms[:_SAMPLE, 0], corpus.analyses[:_SAMPLE, _TAG]
        if len(tags) >= _FEWEST_TAGS and np.isin(tags, hash_texts(self.tagger.tags)).mean() < 0.5:
            finding = f"most tags are not the parser's ({', '.join(self.tagger.tags[:4])}, ...)"
            raise InputError(finding, "remove them to use its own tagger")
        is_strange = len(words) >= ENOUGH_WORDS and np.isin(words, self.common_words).mean() < 0.03
        check_batch(self.languages, Batch.of(sentences), is_strange=bool(is_strange))

    def _lemmas(self, sentences: list[Sentence], words: Hashes, tags: Hashes) -> Hashes:
        if "lemmas" not in self.columns:
            return words
        lemmas = _keys(self.tagger, sentences, "lemmas")
        blank = np.flatnonzero(lemmas == hash_texts([BLANK]))
        lemmas[blank] = self.lemmas.get(words[blank] ^ tags[blank], words[blank])
        return lemmas


def _keys(tagger: Tagger, sentences: Sequence[Sentence], column: str) -> Hashes:
    return hash_texts(tagger.keys_of(column_of(sentences, column)), fold_case=True)


def _encoded_opinions(opinions: Sequence[Sentence], relations: list[str]) -> Integers:
    """Rows of `Opinion`. A subtype that the parser lacks stands for its universal relation."""
    theirs, numbers = column_of(opinions, "relations"), {r: i for i, r in enumerate(relations)}
    labels = {r: numbers.get(r, numbers.get(r.partition(":")[0], -1)) for r in set(theirs)}
    columns = (
        np.array(flatten(s.heads or () for s in opinions), np.int32),
        np.fromiter(map(labels.__getitem__, theirs), np.int32),
        hash_texts(theirs).view(np.int32),
        hash_texts(column_of(opinions, "tags")).view(np.int32),
    )
    return np.column_stack(columns)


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

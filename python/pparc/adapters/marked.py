"""A hook that serves the features which `pparc predict` wrote to files."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import cycle

import numpy as np

from pparc.adapters.rows import arc_rows
from pparc.base.errors import InputError
from pparc.base.files import StrPath
from pparc.corpus.formats.treebank import iter_treebank
from pparc.corpus.instances import Indices
from pparc.corpus.sentence import Sentence
from pparc.parsing.hook import PPArcHook, StackHook
from pparc.parsing.protocol import Hook, feature_names_of, is_in_sample

_Key = tuple[tuple[str, ...], ...]


class MarkedHook:
    """Features read back from MISC, so that many parsers share one out-of-fold computation.

    Args:
        train: What `pparc predict --out-of-fold` wrote for the parser's training set. Only
            `cross_fit` reads it.
        others: What `pparc predict` wrote for the sentences to be parsed.
        hook: Answers for sentences that are in none of `others`.
        mode: As given to `pparc predict`, if there is no `hook` to tell.
        stack: Serve the features of `StackHook`, which `--stack` wrote, and not the PP arcs'.
            Likewise only if there is no `hook` to tell.
    """

    def __init__(
        self,
        train: StrPath,
        *others: StrPath,
        hook: Hook | None = None,
        mode: str = "rich",
        stack: bool = False,
    ) -> None:
        self.hook = hook
        self.feature_names = feature_names_of(hook) if hook else PPArcHook.names_in(mode)
        if stack and hook is None:
            self.feature_names = StackHook.names_in("plain" if mode == "plain" else "labelled")
        stack = "stack_best" in self.feature_names
        self._misc_key = "StackFeatures" if stack else "PPFeatures"
        self._train_path = os.fspath(train)
        self._train: dict[_Key, list[Indices]] = defaultdict(list)
        for key, rows in self._read(train):
            self._train[key].append(rows)
        if not any(len(rows) for copies in self._train.values() for rows in copies):
            remedy = f"write it with `pparc predict --out-of-fold{' --stack' * stack}`"
            raise InputError(f"no word has {self._misc_key} in its MISC column", remedy, train)
        self._others = {key: rows for path in others for key, rows in self._read(path)}
        # A parser that tags for itself asks with other tags, and gets the rows for the same words.
        self._by_words = {} if hook else {key[0]: rows for key, rows in self._others.items()}

    def features(self, sentences: Iterable[Sentence]) -> list[Indices]:
        given = list(sentences)
        stored = [self._others.get(key, self._by_words.get(key[0])) for key in map(_key, given)]
        unknown = [s for s, rows in zip(given, stored, strict=True) if rows is None]
        if unknown and self.hook is None:
            raise _unmarked(unknown[0], "any marked file", "add its file, or pass hook=")
        fresh = iter(arc_rows(self.hook, unknown) if self.hook else ())
        return [next(fresh) if rows is None else rows for rows in stored]

    def cross_fit(self, train: Iterable[Sentence]) -> list[Indices]:
        """The stored rows of any part of the training set. Repeats get theirs in turn."""
        copies = {key: cycle(rows) for key, rows in self._train.items()}
        found = []
        for sentence in train:
            if (rows := copies.get(_key(sentence))) is None:
                raise _unmarked(sentence, self._train_path, "mark the parser's own training set")
            found.append(next(rows))
        return found

    def is_in_sample(self, train: list[Sentence]) -> bool:
        return is_in_sample(self.hook, train)

    def _read(self, path: StrPath) -> Iterator[tuple[_Key, Indices]]:
        numbers = {name: number for number, name in enumerate(self.feature_names)}
        for sentence in iter_treebank(path):
            rows = []
            for word, feature in _features_in_misc(sentence, self._misc_key):
                head, _, name = feature.partition(":")
                if not (head.isdecimal() and int(head) <= len(sentence) and name in numbers):
                    raise sentence.error(
                        f"{feature!r} is not a head in the sentence and a known feature",
                        "mark the file again, in the hook's mode",
                        word,
                    )
                rows.append((word, int(head), numbers[name]))
            yield _key(sentence), np.array(rows, np.int32).reshape(-1, 3)


def _features_in_misc(sentence: Sentence, key: str) -> Iterator[tuple[int, str]]:
    pattern = re.compile(rf"(?:^|\|){key}=([^|]+)")
    for word, misc in enumerate(sentence.misc or (), 1):
        if found := pattern.search(misc):
            yield from ((word, feature) for feature in found[1].split(","))


def _key(sentence: Sentence) -> _Key:
    """What a PP model reads. A hook is shown neither MISC nor a sentence's identifier."""
    return tuple(tuple(c or ()) for c in (sentence.words, sentence.tags, sentence.fine_tags))


def _unmarked(sentence: Sentence, where: str, remedy: str) -> InputError:
    return sentence.error(f"{sentence.text[:60]!r}, with these tags, is not in {where}", remedy)

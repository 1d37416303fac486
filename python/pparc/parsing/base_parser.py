"""The interface of everything that parses."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice, tee

import numpy as np

from pparc.base.errors import InputError
from pparc.corpus.enhanced import without_tree
from pparc.corpus.sentence import Sentence, batches
from pparc.parsing.constraints import FREE, ForcedArcs, forced_heads
from pparc.text.tagging.hashing import Integers, flatten
from pparc.text.tokenising.tokenizer import Tokenizer


class BaseParser(ABC):
    """What `load_parser` returns: the graph-based `Parser`, or a `ModelParser`."""

    tokenizers: dict[str, Tokenizer]  # as in `Model`

    @property
    @abstractmethod
    def languages(self) -> tuple[str, ...]:
        """As in `Model`."""

    def parse(
        self, sentences: Iterable[Sentence], pinned: Iterable[ForcedArcs] | None = None
    ) -> list[Sentence]:
        """Copies of the sentences with predicted heads and relations, and tags if they had none.

        Nothing of an old tree is read or kept, DEPS included. A parser of UD v2 obeys its rules.

        `pinned` has, for each sentence, the (head, dependent) pairs that its tree must contain.
        They hold even where that makes a projective parser's arcs cross.
        """
        return list(self.iter_parse(sentences, pinned))

    @abstractmethod
    def iter_parse(
        self, sentences: Iterable[Sentence], pinned: Iterable[ForcedArcs] | None = None
    ) -> Iterator[Sentence]:
        """`parse` for a stream of any length, in constant memory."""


def pinned_batches(
    sentences: Iterable[Sentence], pinned: Iterable[ForcedArcs] | None, words: int
) -> Iterator[tuple[list[Sentence], Integers]]:
    """Batches of sentences without their trees, and each word's pinned head or `FREE`."""
    sentences = only_sentences(sentences)
    if pinned is not None:
        for_sentences, for_pins = tee(forced_heads(sentences, pinned))
        sentences = (sentence for sentence, _ in for_sentences)
    for batch in batches(map(without_tree, sentences), words):
        pins = np.full(sum(map(len, batch)), FREE, np.int32)
        if pinned is not None:
            pins[:] = flatten(heads for _, heads in islice(for_pins, len(batch)))
        yield batch, pins


def only_sentences(items: Iterable[Sentence]) -> Iterator[Sentence]:
    for item in items if isinstance(items, Iterable) else [None]:
        if not isinstance(item, Sentence):
            raise InputError(
                "expected a list of sentences",
                "use pparc.read_treebank(path), pparc.tokenize(text) or [pparc.Sentence(words)]",
            )
        yield item

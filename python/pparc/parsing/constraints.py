"""Arcs that a parse must contain."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from operator import index

from pparc.base.errors import InputError
from pparc.corpus.sentence import Sentence, word_on_cycle

FREE = -1

# The (head, dependent) pairs of one sentence.
ForcedArcs = Iterable[tuple[int, int]] | None


def forced_heads(
    sentences: Iterable[Sentence], pinned: Iterable[ForcedArcs]
) -> Iterator[tuple[Sentence, list[int]]]:
    """Each sentence, with the pinned head of each word or `FREE`."""
    lists = (() if pins is None else pins for pins in pinned)
    for sentence, pins in zip_longest(sentences, lists):
        if sentence is None or pins is None:
            raise InputError(
                f"`pinned` has {'more' if sentence is None else 'fewer'} items than the sentences",
                "give a list of (head, dependent) pairs for each sentence, empty if need be",
            )
        yield sentence, _heads(sentence, pins)


def _heads(sentence: Sentence, pins: Iterable[tuple[int, int]]) -> list[int]:
    try:
        pairs = [(index(head), index(dependent)) for head, dependent in pins]
    except (TypeError, ValueError):
        raise sentence.error(
            f"cannot read the pins {pins!r}",
            "give a list of (head, dependent) pairs of integers for each sentence",
        ) from None

    heads = [FREE] * len(sentence)
    for head, dependent in pairs:
        if not (0 <= head <= len(heads) and 1 <= dependent <= len(heads)):
            raise sentence.error(
                f"the pin {head, dependent} lies outside a sentence of {len(heads)} words",
                "pins are (head, dependent); words count from 1, and 0 is the root",
            )
        if heads[dependent - 1] not in (FREE, head):
            finding = f"word {dependent} is pinned to both {heads[dependent - 1]} and {head}"
            raise sentence.error(finding, "a word has one head", dependent)
        heads[dependent - 1] = head
    if heads.count(0) > 1:
        raise sentence.error(
            f"{heads.count(0)} words are pinned to the root", "a tree has one root"
        )
    if pairs and (word := word_on_cycle([max(head, 0) for head in heads])):
        raise sentence.error(f"the pins form a cycle through word {word}", "remove one", word)
    return heads

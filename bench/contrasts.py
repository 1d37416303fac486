"""The model-labelled sentences in bench/data, whose PPs only the words' meanings can attach.

A line marks one PP: `He [opened] the crate {with} a <crowbar> .`
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

import pparc
from pparc.corpus.batch import offsets_of
from pparc.corpus.conventions import PP

Marked = tuple[list[str], PP]

_MARKS = ("[]", "{}", "<>")  # head, preposition, object


def read(split: str) -> Iterator[Marked]:
    for path in sorted((Path(__file__).parent / "data").glob(f"contrasts-{split}*.txt")):
        for line in path.read_text().splitlines():
            if line and not line.startswith("#"):
                tokens = line.split()
                marks = [token[0] + token[-1] for token in tokens]
                words = [t[1:-1] if m in _MARKS else t for t, m in zip(tokens, marks, strict=True)]
                yield words, PP(*(marks.index(mark) + 1 for mark in _MARKS))


def unlike_the_held_out(marked: Iterable[Marked]) -> Iterator[Marked]:
    """Leaves out any sentence with the head, preposition and object of a dev or test one."""

    def triple(words: list[str], pp: PP) -> tuple[str, ...]:
        return tuple(words[position - 1].lower() for position in pp)

    held_out = {triple(*line) for split in ("dev", "test") for line in read(split)}
    return (line for line in marked if triple(*line) not in held_out)


def instances(marked: Iterable[Marked]) -> pparc.Instances:
    """For a model that reads bare words. The head is the only candidate."""
    lines = list(marked)
    sentences = [pparc.Sentence(words) for words, _ in lines]
    starts = offsets_of([len(sentence) for sentence in sentences])[:-1, None]
    heads, prepositions, objects = (np.array([pp for _, pp in lines]) + starts - 1).T
    offsets, labels = np.arange(len(lines) + 1), np.zeros(len(lines))
    return pparc.Instances(sentences, prepositions, objects, offsets, heads, labels)


def accuracy(model: pparc.Model, split: str) -> float:
    """From raw text, as `pparc attach` reads it. A PP that is not reported is wrong."""
    right = []
    for words, pp in read(split):
        start = [len(" ".join(["", *words[:i]])) for i in range(len(words))]
        wanted = start[pp.preposition - 1], start[pp.head - 1]
        right.append(
            any(
                (found.preposition_offsets[0], found.head_offsets[0]) == wanted
                for found in pparc.attach(" ".join(words), model)
            )
        )
    return 100 * float(np.mean(right))

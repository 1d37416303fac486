"""Model-labelled supersenses for PPs of every genre in PPARC_DATA/text.

A row of bench/data/supersenses-SPLIT.tsv gives a file, a line from 1, and where in that line the
preposition starts. The training PPs were drawn where a role layer was unsure. The dev PPs were
drawn evenly, from other paragraphs, and from every genre but reviews. The file of other
languages has 60 PPs from each of five treebanks' test files, by sentence and word.
"""

import csv
import functools
import gzip
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pparc
from pparc.corpus.roles import with_supersenses
from pparc.text.shown import without_markup


def paragraphs(split: str) -> Iterator[tuple[str, dict[int, str]]]:
    """Each text that has labels, and those by the offset of their preposition."""
    labels: dict[tuple[str, int], dict[int, str]] = defaultdict(dict)
    for row in _rows(split):
        labels[row["genre"], int(row["line"])][int(row["offset"])] = row["supersense"]
    return ((_lines(genre)[line - 1], own) for (genre, line), own in labels.items())


def read(split: str, model: pparc.Model) -> list[pparc.Sentence]:
    """The labelled sentences, with the model's trees."""
    sentences, labels = [], []
    for text, by_offset in paragraphs(split):
        for sentence in map(without_markup, pparc.tokenize(text)):
            starts = enumerate((start for start, _ in sentence.spans), 1)
            if own := {word: by_offset[start] for word, start in starts if start in by_offset}:
                sentences.append(sentence)
                labels.append(own)
    return list(map(with_supersenses, model.decide(sentences, trees=True).trees, labels))


def in_other_languages() -> Iterator[pparc.Sentence]:
    labels: dict[str, dict[str, dict[int, str]]] = defaultdict(lambda: defaultdict(dict))
    for row in _rows("languages"):
        labels[row["treebank"]][row["sent_id"]][int(row["position"])] = row["supersense"]
    for name, own in labels.items():
        treebank = pparc.iter_treebank(Path(os.environ["PPARC_DATA"], name))
        yield from (with_supersenses(s, own[s.sent_id]) for s in treebank if s.sent_id in own)


def _rows(split: str) -> Iterator[dict[str, str]]:
    with (Path(__file__).parent / "data" / f"supersenses-{split}.tsv").open() as file:
        yield from csv.DictReader(file, delimiter="\t")


@functools.cache
def _lines(genre: str) -> list[str]:
    path = Path(os.environ["PPARC_DATA"], "text", f"{genre}.txt.gz")
    return gzip.decompress(path.read_bytes()).decode().split("\n")

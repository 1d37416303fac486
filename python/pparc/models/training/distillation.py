"""The file of a teacher's decisions: JSON Lines, one sentence a line, words counted from 1.

{"taught": 1, "words": [...], "tags": [...], "fine_tags": [...],
 "pps": [{"preposition": 4, "object": 6, "probability": 0.99,
          "candidates": [2, 3], "weights": [0.9, 0.1]}],
 "heads": [[2, 3, 0], ...], "head_weights": [[0.98, 0.01, 0.01], ...]}
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from pparc.base.errors import InputError
from pparc.base.files import StrPath, display_name, read_lines
from pparc.base.progress import progress
from pparc.corpus.batch import offsets_of
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.models.pipeline.decisions import Decisions
from pparc.models.pipeline.segments import TOP_K, TopK
from pparc.models.training.supervision import Supervision

VERSION = 1
Record = dict[str, Any]


def taught_records(decisions: Decisions) -> Iterator[Record]:
    found = decisions.instances
    if decisions.heads is not None:
        places, weights = decisions.heads
        is_root = places == found.places[:, None]
        heads = np.where(is_root, 0, places + 1).tolist()
        head_weights = weights.astype(np.float64).round(3).tolist()
    for start, sentence, attachments in zip(
        found.starts.tolist(), found.sentences, decisions.attachments(), strict=False
    ):
        record: Record = {
            "taught": VERSION,
            "words": sentence.words,
            "tags": sentence.tags or [],
            "fine_tags": sentence.fine_tags,
            "pps": [],
        }
        for pp in attachments:
            options = sorted([(pp.head, pp.probability), *pp.alternatives])
            record["pps"].append(
                {
                    "preposition": pp.preposition,
                    "object": pp.object,
                    "probability": round(pp.object_probability, 3),
                    "candidates": [head for head, _ in options],
                    "weights": [round(weight, 3) for _, weight in options],
                }
            )
        if decisions.heads is not None:
            own = slice(start, start + len(sentence))
            record |= {"heads": heads[own], "head_weights": head_weights[own]}
        yield record


def is_taught_line(line: str) -> bool:
    return line.lstrip().startswith('{"taught"')


def read_taught(path: StrPath, *, encoding: str = "utf-8") -> Supervision:
    """What `teach` wrote, for a model's `fit(..., taught=)`."""
    parsed = []
    for number, line in progress(read_lines(path, encoding), desc="reading", unit="sentence"):
        try:
            if line.strip():
                parsed.append(_Parsed(json.loads(line)))
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            finding = f"this is not a teacher's decision ({error})"
            remedy = "give a file written by `pparc teach`"
            raise InputError(finding, remedy, display_name(path), number) from None
    if not any(sentence.pps for sentence in parsed):
        raise InputError("the teacher found no PP", "teach on more text", display_name(path))
    return _supervision(parsed)


class _Parsed:
    """One line, checked."""

    def __init__(self, record: Record) -> None:
        if record["taught"] != VERSION:
            raise ValueError(f"it has format {record['taught']!r}; upgrade pparc")
        self.sentence = Sentence(record["words"], record["tags"], fine_tags=record.get("fine_tags"))
        size = len(self.sentence)
        "".join(chain(record["words"], record["tags"], record.get("fine_tags") or ()))  # strings?
        self.pps = [
            (int(pp["preposition"]), int(pp["object"]), float(pp["probability"]),
             list(map(int, pp["candidates"])), list(map(float, pp["weights"])))
            for pp in record["pps"]
        ]  # fmt: skip
        for preposition, child, probability, candidates, weights in self.pps:
            positions = [preposition, child, *candidates]
            if (
                not 0 < len(candidates) == len(weights)
                or min(positions) < 1
                or max(positions) > size
            ):
                raise ValueError("a PP does not fit its sentence")
            if not all(0 <= weight <= 1 for weight in [probability, *weights]):
                raise ValueError("a probability is not between 0 and 1")
        self.heads = TopK.unknown(size)
        if record.get("heads"):
            self.heads.places[:], self.heads.weights[:] = record["heads"], record["head_weights"]
            places, probabilities = self.heads
            if not (
                0 <= places.min() <= places.max() <= size
                and 0 <= probabilities.min() <= probabilities.max() <= 1
            ):
                raise ValueError(f"each word needs {TOP_K} heads and their probabilities")


def _supervision(parsed: list[_Parsed]) -> Supervision:
    sentences = [line.sentence for line in parsed]
    starts = offsets_of([len(sentence) for sentence in sentences])
    before = np.repeat(starts[:-1] - 1, [len(line.pps) for line in parsed])
    prepositions, objects, probabilities, candidates, weights = zip(
        *(pp for line in parsed for pp in line.pps), strict=True
    )
    counts = list(map(len, candidates))
    instances = Instances(
        sentences,
        before + prepositions,
        before + objects,
        offsets_of(counts),
        np.repeat(before, counts) + list(chain.from_iterable(candidates)),
        np.array([own.index(max(own)) for own in weights]),
    )
    supervision = Supervision.from_gold(instances)
    supervision.targets[:] = np.repeat(probabilities, counts) * list(chain.from_iterable(weights))

    # What doubt the teacher has about a PP goes to "no object".
    supervision.objects.places[instances.prepositions, 1] = instances.places[instances.prepositions]
    supervision.objects.weights[instances.prepositions, :2] = np.column_stack(
        [probabilities, np.subtract(1, probabilities)]
    )
    heads = np.concatenate([line.heads.places for line in parsed])
    supervision.heads.places[:] = np.where(heads == 0, instances.places[:, None], heads - 1)
    supervision.heads.weights[:] = np.concatenate([line.heads.weights for line in parsed])
    return supervision

"""The file of a teacher's decisions: JSON Lines, one sentence a line, words counted from 1.

{"taught": 1, "words": [...], "tags": [...], "fine_tags": [...],
 "pps": [{"preposition": 4, "object": 6, "probability": 0.99,
          "candidates": [2, 3], "weights": [0.9, 0.1],
          "supersenses": {"Locus": 0.9, "Goal": 0.08, "Time": 0.01}}],
 "heads": [[2, 3, 0], ...], "head_weights": [[0.98, 0.01, 0.01], ...],
 "relations": [...], "morphology": [...], "lemmas": [...],
 "states": "gH+B...", "state_scales": [0.05, ...]}

A teacher leaves out what it does not know or was not asked for: "supersenses", and any of the last
seven.
"""

from __future__ import annotations

import base64
import json
import sys
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np

from pparc.base.errors import InputError
from pparc.base.files import StrPath, display_name, read_lines
from pparc.base.progress import progress
from pparc.corpus.batch import offsets_of
from pparc.corpus.instances import Instances
from pparc.corpus.roles import SUPERSENSE_NUMBERS, SUPERSENSES
from pparc.corpus.sentence import BLANK, Sentence
from pparc.models.decisions import Decisions
from pparc.models.segments import TOP_K, Floats, TopK, best, spread
from pparc.models.training.supervision import Supervision, WordStates

VERSION = 1
Record = dict[str, Any]

_TREE_COLUMNS = ("relations", "morphology", "lemmas")


def taught_records(decisions: Decisions) -> Iterator[Record]:
    found = decisions.instances
    if decisions.heads is not None:
        places, weights = decisions.heads
        is_root = places == found.places[:, None]
        heads = np.where(is_root, 0, places + 1).tolist()
        head_weights = weights.astype(np.float64).round(3).tolist()
    supersenses = None if decisions.supersenses is None else map(_best_three, decisions.supersenses)
    for number, attachments in enumerate(decisions.attachments()):
        sentence, start = found.sentences[number], found.starts[number]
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
                | ({"supersenses": next(supersenses)} if supersenses else {})
            )
        if decisions.heads is not None:
            own = slice(start, start + len(sentence))
            record |= {"heads": heads[own], "head_weights": head_weights[own]}
        if decisions.trees is not None:
            columns = {name: getattr(decisions.trees[number], name) for name in _TREE_COLUMNS}
            record |= {name: column for name, column in columns.items() if column}
        if decisions.states is not None:
            codes, scales = WordStates.of(decisions.states[start : start + len(sentence)])
            record["states"] = base64.b64encode(codes.tobytes()).decode()
            record["state_scales"] = [float(f"{scale:.4g}") for scale in scales.tolist()]
        yield record


def _best_three(supersenses: Floats) -> dict[str, float]:
    likeliest = np.argsort(-supersenses)[:TOP_K]
    return {SUPERSENSES[i]: round(float(supersenses[i]), 3) for i in likeliest}


def is_taught_line(line: str) -> bool:
    return line.lstrip().startswith('{"taught"')


def read_taught(path: StrPath, *, encoding: str = "utf-8") -> Supervision:
    """What `teach` wrote, for a model's `fit(..., taught=)`.

    Args:
        path: The file of the decisions.
        encoding: That is UTF-8, unless another program has saved the file.

    Example:
        >>> student = pparc.ContextRanker(vectors).fit(train, taught=pparc.read_taught(path))
    """
    columns = _Columns()
    for number, line in progress(read_lines(path, encoding), desc="reading", unit="sentence"):
        try:
            if line.strip():
                columns.add(json.loads(line))
        except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            finding = f"this is not a teacher's decision ({error})"
            remedy = "give a file written by `pparc teach`"
            raise InputError(finding, remedy, display_name(path), number) from None
    if not columns.prepositions:
        raise InputError("the teacher found no PP", "teach on more text", display_name(path))
    return columns.supervision()


def tagger_data(gold: Sequence[Sentence], taught: Iterable[Sentence]) -> list[Sentence]:
    """Sentences to train a student's tagger on: the gold ones, and those that a teacher tagged.

    A teacher's features may be of another scheme, so each word takes those that are commonest in
    the gold data for its form and tags. A sentence with a tag that the gold data lacks is left out.
    """
    has_fine_tags = any(sentence.fine_tags for sentence in gold)

    def keys(s: Sentence) -> Iterator[tuple[str, str, str]]:
        fine_tags = (has_fine_tags and s.fine_tags) or repeat("")
        return zip(map(str.lower, s.words), s.tags or repeat(""), fine_tags, strict=False)

    seen = Counter(
        pair for s in gold for pair in zip(keys(s), s.morphology or repeat(BLANK), strict=False)
    )
    # A word that the gold data lacks is probably rare, so each form counts once here.
    by_tags = Counter((key[1:], morphology) for key, morphology in seen)
    commonest = dict(pair for pair, _ in reversed(seen.most_common() + by_tags.most_common()))
    sentences = list(gold)
    for s in taught:
        morphology = [commonest.get(key) or commonest.get(key[1:], "") for key in keys(s)]
        if all(morphology):
            fine_tags = s.fine_tags if has_fine_tags else None
            sentences.append(s.replace(fine_tags=fine_tags, morphology=morphology))
    return sentences


class _Columns:
    """The lines that have been read and checked, as flat arrays: there may be millions of words."""

    def __init__(self) -> None:
        self.sentences: list[Sentence] = []
        self.states: dict[int, WordStates] = {}
        self.n_words = 0
        self.prepositions, self.objects, self.counts = array("i"), array("i"), array("i")
        self.candidates, self.heads = array("i"), array("i")
        self.probabilities, self.weights, self.head_weights = array("f"), array("f"), array("f")
        self.supersenses, self.supersense_weights = array("i"), array("f")

    def add(self, record: Record) -> None:
        if record["taught"] != VERSION:
            raise ValueError(f"it has format {record['taught']!r}; upgrade pparc")
        words, tags = _strings(record["words"]), _strings(record["tags"])
        optional = {k: _strings(record[k]) for k in ("fine_tags", *_TREE_COLUMNS) if record.get(k)}
        self.sentences.append(Sentence(words, tags, **optional))  # type: ignore[arg-type]
        for pp in record["pps"]:
            self._add_pp(pp, len(words))
            self._add_supersenses(dict(pp.get("supersenses", ())))
        self._add_heads(record, len(words))
        if record.get("states"):
            self._add_states(record, len(words))
        self.n_words += len(words)

    def _add_pp(self, pp: Record, size: int) -> None:
        positions = list(map(int, [pp["preposition"], pp["object"], *pp["candidates"]]))
        weights = list(map(float, [pp["probability"], *pp["weights"]]))
        if not (
            2 < len(positions) == len(weights) + 1 and 1 <= min(positions) <= max(positions) <= size
        ):
            raise ValueError("a PP does not fit its sentence")
        _require_probabilities(weights)
        preposition, child, *candidates = (self.n_words - 1 + position for position in positions)
        self.prepositions.append(preposition)
        self.objects.append(child)
        self.counts.append(len(candidates))
        self.candidates.extend(candidates)
        self.probabilities.append(weights[0])
        self.weights.extend(weights[1:])

    def _add_supersenses(self, weights: dict[str, float]) -> None:
        _require_probabilities(list(weights.values()))
        names = sorted(weights, key=weights.__getitem__, reverse=True)[:TOP_K]
        padding = [0] * (TOP_K - len(names))
        self.supersenses.extend([SUPERSENSE_NUMBERS[name] for name in names] + padding)
        self.supersense_weights.extend([weights[name] for name in names] + padding)

    def _add_heads(self, record: Record, size: int) -> None:
        unknown = [[0] * TOP_K] * size
        tables = (
            (record["heads"], record["head_weights"]) if record.get("heads") else (unknown,) * 2
        )
        heads, weights = (list(chain.from_iterable(table)) for table in tables)
        if any(list(map(len, table)) != [TOP_K] * size for table in tables):
            raise ValueError(f"each word needs {TOP_K} heads and their probabilities")
        if heads and not 0 <= min(heads) <= max(heads) <= size:
            raise ValueError("a head does not fit its sentence")
        _require_probabilities(weights)
        self.heads.extend(map(int, heads))
        self.head_weights.extend(weights)

    def _add_states(self, record: Record, size: int) -> None:
        codes = np.frombuffer(base64.b64decode(record["states"]), np.uint8).reshape(size, -1)
        scales = np.array(record["state_scales"], np.float32).reshape(size)
        first = next(iter(self.states.values()), None)
        if first and first.codes.shape[1] != codes.shape[1]:
            raise ValueError("its states are not as wide as those of the lines above")
        if not np.isfinite(scales).all():
            raise ValueError("a scale of its states is no number")
        self.states[len(self.sentences) - 1] = WordStates(codes, scales)

    def supervision(self) -> Supervision:
        offsets, weights = offsets_of(self.counts), np.asarray(self.weights)
        prepositions, probabilities = np.asarray(self.prepositions), np.asarray(self.probabilities)
        words = prepositions, np.asarray(self.objects), offsets, np.asarray(self.candidates)
        instances = Instances(self.sentences, *words, best(weights, offsets))
        # The probability that the teacher does not give to a PP goes to "no object".
        objects = Supervision.from_gold(instances).objects
        objects.places[prepositions, 1] = instances.places[prepositions]
        objects.weights[prepositions, :2] = np.column_stack([probabilities, 1 - probabilities])
        positions = np.reshape(self.heads, (-1, TOP_K))
        places = np.where(positions == 0, instances.places[:, None], positions - 1)
        heads = TopK(places, np.reshape(self.head_weights, (-1, TOP_K)))
        supersenses = TopK.unknown(self.n_words)
        supersenses.places[prepositions] = np.reshape(self.supersenses, (-1, TOP_K))
        supersenses.weights[prepositions] = np.reshape(self.supersense_weights, (-1, TOP_K))
        targets = spread(probabilities, offsets) * weights
        return Supervision(instances, targets, objects, heads, supersenses, states=self.states)


def _strings(column: Iterable[str]) -> list[str]:
    """Intern the strings, so that equal ones share memory. Any other value raises `TypeError`."""
    return list(map(sys.intern, column))


def _require_probabilities(values: list[float]) -> None:
    # A NaN can slip past min and max, but not past a sum.
    if values and not (0 <= min(values) <= max(values) <= 1 and sum(values) >= 0):
        raise ValueError("a probability is not between 0 and 1")

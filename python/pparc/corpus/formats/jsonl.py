"""Instances as JSON Lines, one PP a line.

    {"preposition": "with", "object": "spoon", "candidates": ["ate", "soup"], "label": 0, ...}

A PP from a treebank also has `positions` and its `sentence`; any other has `tags` for its
candidates, and perhaps `next_tags`. docs/formats.md describes every key.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from pparc.base.errors import InputError
from pparc.base.files import StrPath, TextFile, atomic_write
from pparc.base.limits import MAX_CANDIDATES
from pparc.corpus.batch import offsets_of
from pparc.corpus.conventions import Convention
from pparc.corpus.extraction import CANDIDATE_RULES
from pparc.corpus.formats.records import is_damaged, json_records
from pparc.corpus.formats.skipping import Skipped
from pparc.corpus.formats.tuples import Fragment, from_fragments
from pparc.corpus.instances import Instance, Instances, WordTuples, iter_sets
from pparc.corpus.sentence import Sentence, Source, word_on_cycle

Record = dict[str, Any]

_SENTENCE_COLUMNS = {"words": str, "tags": str, "fine_tags": str, "heads": int, "relations": str}
_REMEDY = "write each line as `pparc extract` does"


def write_instances(instances: Instances | Iterable[Instances], path: StrPath) -> int:
    """Write a set of instances, or a stream of sets, and give the number of lines.

    Args:
        instances: From `extract` or `read_data`.
        path: Of the JSON Lines file, or "-" for standard output.

    Example:
        >>> pparc.write_instances(pparc.extract(sentences), "instances.jsonl")
    """
    count = 0
    with atomic_write(path) as stream:
        for part in iter_sets(instances):
            for record in records(part):
                stream.write(json.dumps(record, ensure_ascii=False) + "\n")
            count += len(part)
    return count


def records(instances: Instances) -> Iterator[Record]:
    """What `write_instances` writes for each instance."""
    for instance, index in zip(instances, instances.sentence_of.tolist(), strict=True):
        sentence, preposition, child, candidates, label = instance
        record: Record = {
            "preposition": sentence.words[preposition - 1],
            "object": sentence.words[child - 1],
            "candidates": [sentence.words[candidate - 1] for candidate in candidates],
        }
        if instances.labelled:
            record["label"] = label if label >= 0 else None
        if not isinstance(instances, WordTuples):
            columns = {name: getattr(sentence, name) for name in _SENTENCE_COLUMNS}
            record |= {
                "positions": {
                    "preposition": preposition,
                    "object": child,
                    "candidates": candidates,
                },
                "sentence": {k: v for k, v in {"id": sentence.sent_id, **columns}.items() if v},
                "convention": instances.convention and asdict(instances.convention),
                "candidate_rule": instances.candidate_rule,
            }
        else:
            record["tags"] = (sentence.tags or [])[: len(candidates)]
            if instances.given_next_tags:
                record["next_tags"] = instances.given_next_tags[index][: len(candidates)]
        yield record


def instances_in(file: TextFile, *, skip_invalid: bool = False) -> Instances:
    """The instances of a JSON Lines file that is already open."""
    reader, skipped = _Reader(), Skipped(skip_invalid, "lines")
    for number, record, fault in json_records(file):
        try:
            if fault:
                raise fault
            reader.add(record, Source(file.name, number, ""))
        except InputError as error:
            skipped.add(InputError(error.finding, error.remedy, file.name, number))
    skipped.report()
    return reader.instances()


class _Reader:
    def __init__(self) -> None:
        self._fragments: list[Fragment] = []
        self._sentences: list[Sentence] = []
        self._rows: list[tuple[int, Instance]] = []
        self._last_sentence: object = None
        self._seen: set[int] = set()  # prepositions of the last sentence
        self._shape: tuple[bool, bool, Convention | None, str | None] | None = None

    def add(self, record: Record, source: Source) -> None:
        has_sentences = "sentence" in record
        shape = (has_sentences, "label" in record, _convention(record), _rule(record))
        if shape != (self._shape or shape):
            raise InputError(
                "this line differs from the first in having a sentence or a label, "
                "or in its convention or candidate rule",
                "keep each sort of instance in a file of its own",
            )
        if has_sentences:
            self._add_in_sentence(record, source)
        else:
            self._fragments.append(_fragment(record))
        self._shape = shape

    def _add_in_sentence(self, record: Record, source: Source) -> None:
        given, positions = _field(record, "sentence", dict), _field(record, "positions", dict)
        preposition, child = (_field(positions, key, int) for key in ("preposition", "object"))
        candidates = _list(positions, "candidates", int)
        # A sentence may occur twice running; its first preposition then comes again.
        is_new = given != self._last_sentence or preposition in self._seen
        sentence = _sentence(given, source) if is_new else self._sentences[-1]
        used = [preposition, child, *candidates]
        if len(set(used)) < len(used) or min(used) < 1 or max(used) > len(sentence):
            raise InputError(f"positions must be distinct, from 1 to {len(sentence)}", _REMEDY)
        if candidates != sorted(candidates):
            raise InputError("the candidates' positions must ascend", _REMEDY)
        label = _label(record, len(candidates))
        if is_new:
            self._sentences.append(sentence)
            self._last_sentence, self._seen = given, set()
        self._seen.add(preposition)
        instance = Instance(sentence, preposition, child, tuple(candidates), label)
        self._rows.append((len(self._sentences) - 1, instance))

    def instances(self) -> Instances:
        has_sentences, labelled, convention, rule = self._shape or (False, True, None, None)
        if not has_sentences:
            return from_fragments(self._fragments, labelled=labelled)
        shifts = (offsets_of(list(map(len, self._sentences))) - 1).tolist()
        rows = [(shifts[index], instance) for index, instance in self._rows]
        return Instances(
            self._sentences,
            np.array([shift + i.preposition for shift, i in rows]),
            np.array([shift + i.object for shift, i in rows]),
            offsets_of([len(i.candidates) for _, i in rows]),
            np.array([shift + candidate for shift, i in rows for candidate in i.candidates]),
            np.array([i.label for _, i in rows]),
            labelled=labelled,
            convention=convention,
            candidate_rule=rule,
        )


def _fragment(record: Record) -> Fragment:
    candidates = _list(record, "candidates", str)
    size = len(candidates)
    return Fragment(
        candidates,
        _list(record, "tags", str, size) if "tags" in record else [""] * size,
        _field(record, "preposition", str),
        _field(record, "object", str),
        _label(record, size),
        _list(record, "next_tags", str, size) if "next_tags" in record else None,
    )


def _sentence(given: Record, source: Source) -> Sentence:
    columns = {
        name: _list(given, name, kind)
        for name, kind in _SENTENCE_COLUMNS.items()
        if name == "words" or given.get(name) is not None
    }
    heads = columns.get("heads")
    if heads and (min(heads) < 0 or max(heads) > len(heads) or word_on_cycle(heads)):
        raise InputError('"heads" is not a tree', _REMEDY)
    if name := " ".join(str(given.get("id") or "").split()):
        _require_text(name)
        source = source._replace(text=f"# sent_id = {name}")
    return Sentence(**columns, source=source)  # type: ignore[arg-type]


def _label(record: Record, size: int) -> int:
    if not 0 < size <= MAX_CANDIDATES:
        raise InputError(f"found {size} candidates", f"give from 1 to {MAX_CANDIDATES}")
    if record.get("label") is None:
        return -1
    label: int = _field(record, "label", int)
    if not 0 <= label < size:
        raise InputError(f'"label" is {label}', f"give a candidate's index, from 0 to {size - 1}")
    return label


def _convention(record: Record) -> Convention | None:
    if record.get("convention") is None:
        return None
    given = _field(record, "convention", dict)
    return Convention(_field(given, "heads", str), _field(given, "side", str))


def _rule(record: Record) -> str | None:
    rule: str | None = record.get("candidate_rule")
    if rule is not None and rule not in CANDIDATE_RULES:
        raise InputError('"candidate_rule" must be wide or paper', _REMEDY)
    return rule


_TYPE_NAMES = {str: "string", int: "whole number", dict: "object", list: "list"}


def _field(record: Record, key: str, kind: type) -> Any:
    if type(record.get(key)) is not kind:
        raise InputError(f'"{key}" is missing or is no {_TYPE_NAMES[kind]}', _REMEDY)
    _require_text(record[key])
    return record[key]


def _list(record: Record, key: str, kind: type, size: int | None = None) -> list[Any]:
    values: list[Any] = _field(record, key, list)
    if set(map(type, values)) - {kind}:
        raise InputError(f'each item of "{key}" must be a {_TYPE_NAMES[kind]}', _REMEDY)
    if size not in (None, len(values)):
        raise InputError(f'"{key}" has {len(values)} items for {size} candidates', _REMEDY)
    if kind is str:
        _require_text("".join(values))
    return values


def _require_text(value: object) -> None:
    if is_damaged(value):
        raise InputError("the text cannot be decoded", "name its encoding with --encoding")

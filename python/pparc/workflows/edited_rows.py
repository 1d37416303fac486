"""Reads the rows of `pparc attach` back, after a user has corrected their `head`."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from pparc.base.arguments import checked
from pparc.base.errors import InputError, warn
from pparc.base.files import StrPath, TextFile
from pparc.base.kinds import Kind
from pparc.corpus.conventions import PP
from pparc.corpus.extraction import instances_of
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence, Source
from pparc.corpus.skipping import Skipped
from pparc.models.model import Model
from pparc.models.stored import as_model
from pparc.text.shown import without_markup
from pparc.text.tokenizer import tokenize
from pparc.workflows.loading import able_to_tag

Row = dict[str, Any]

_PARTS = ("head", "preposition", "object")
_REMEDY = "give what `pparc attach` writes with --json, --jsonl or --tsv, with some heads edited"
_LINES_BEFORE_HEADING = 10
_GUARD = re.compile(r"^'(?=[-=+@＝＋－＠])")  # what kept a spreadsheet from running a cell


@checked
def read_corrections(
    path: StrPath, model: Model | StrPath, *, encoding: str = "utf-8", skip_invalid: bool = False
) -> Instances:
    """The rows of `attach`, as instances for a model's `fine_tune`. Each `head` counts as right.

    A row needs `preposition`, `object`, `head` and `sentence`. One with no head is passed over.

    Args:
        path: JSON, JSON Lines, or a table with tabs, commas or semicolons.
        model: The model to be corrected, which tags the sentences.
        encoding: The file's.
        skip_invalid: Pass over the rows that cannot be read, and count them.

    Example:
        >>> model.fine_tune(pparc.read_corrections("edited.tsv", model))
    """
    model, file = as_model(model), TextFile(path, encoding, "the rows of `pparc attach`")
    found: dict[tuple[str, ...], tuple[Sentence, dict[int, PP]]] = {}
    skipped = Skipped(skip_invalid, "rows")
    for number, row in _rows(file):
        try:
            if not isinstance(row, dict) or "head" not in row:
                raise InputError("this row has no `head`", _REMEDY)
            if row["head"] in (None, "") or row.get("relation") == "predicate":
                continue
            sentence = Sentence(_words(row, model), source=Source(file.name, number, ""))
            pp = _pp(row, sentence)
            pps = found.setdefault(tuple(sentence.words), (sentence, {}))[1]
            if pps.setdefault(pp.object, pp).head != pp.head:
                raise InputError("an earlier row gives this PP another head", "keep one of them")
        except InputError as error:
            skipped.add(InputError(error.finding, error.remedy, file.name, number))
    skipped.report()
    if not found:
        raise InputError("no row has a head", _REMEDY, file.name)
    return _instances(model, [s for s, _ in found.values()], [p for _, p in found.values()])


def holds_rows(path: StrPath, encoding: str = "utf-8") -> bool:
    """Whether a file has the rows of `attach`, and not a treebank or instances."""
    file = TextFile(path, encoding, "a treebank or PP instances")
    if file.kind in (Kind.JSON, Kind.INSTANCES):
        start = next(file.chunks())
        return bool(re.search(r'"head"\s*:', start)) and not re.search(r'"candidates"\s*:', start)
    return any(_heading(line) for _, line in islice(file.lines(), _LINES_BEFORE_HEADING))


def _instances(model: Model, sentences: list[Sentence], pps: list[dict[int, PP]]) -> Instances:
    model, _ = able_to_tag(model, sentences)
    in_order = [sorted(own.values(), key=lambda pp: pp.preposition) for own in pps]
    found = instances_of(model.tag(sentences), in_order, model.candidate_rule, model.convention)
    if len(beyond := np.flatnonzero(found.labels < 0)):
        path, line = found[beyond[0]].sentence.place()
        warn(
            f"{path}: {len(beyond):,} of the rows cannot be learnt, first in the sentence at line"
            f" {line}: the head is too far away, or the model takes it for a function word"
        )
    return replace(found, convention=model.convention)


def _rows(file: TextFile) -> Iterator[tuple[int, Any]]:
    if file.kind in (Kind.JSON, Kind.INSTANCES):
        return _json_rows("".join(file.chunks()), file.name)
    return _table_rows(file)


def _json_rows(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """The objects of a list or of JSON Lines, however they are laid out, with their lines."""
    between, decoder = re.compile(r"[\s\[\],\ufeff\x1a]*"), json.JSONDecoder()
    line, counted, end = 1, 0, 0
    while (start := between.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            row, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            reason, place = getattr(error, "msg", error), getattr(error, "lineno", line)
            raise InputError(f"not valid JSON ({reason})", _REMEDY, name, place) from None
        yield line, row


def _table_rows(file: TextFile) -> Iterator[tuple[int, Any]]:
    lines = file.lines()
    headings = ((n, _heading(line)) for n, line in islice(lines, _LINES_BEFORE_HEADING))
    first, heading = next(((n, found) for n, found in headings if found), (1, None))
    if heading is None:
        raise InputError(
            "this is neither JSON nor a table of preposition, object and head",
            _REMEDY,
            file.name,
            1,
        )
    delimiter, names = heading
    reader = csv.reader((line + "\n" for _, line in lines), delimiter=delimiter)
    try:
        for cells in reader:
            cells = [_GUARD.sub("", cell.strip("\ufeff\x1a").strip()) for cell in cells]
            if any(cells) and [cell.lower() for cell in cells] != names:
                yield first + reader.line_num, dict(zip(names, cells, strict=False))
    except csv.Error as error:
        finding = f"cannot read the table ({error})"
        raise InputError(finding, _REMEDY, file.name, first + reader.line_num) from None


def _heading(line: str) -> tuple[str, list[str]] | None:
    """If this line is the heading, the delimiter and the columns' names."""
    for delimiter in "\t,;":
        names = [name.strip(' "\ufeff').lower() for name in line.split(delimiter)]
        if set(_PARTS) <= set(names):
            return delimiter, names
    return None


def _words(row: Row, model: Model) -> list[str]:
    words, text = row.get("sentence_words"), row.get("sentence")
    if words and isinstance(words, str):
        return words.split()
    if words and isinstance(words, list) and all(isinstance(word, str) for word in words):
        return words
    if not (text and isinstance(text, str)):
        raise InputError(
            "this row has no sentence", "keep the column `sentence` or `sentence_words`"
        )
    sentences = tokenize(text, one_per_line=True, model=model)
    return list(chain.from_iterable(without_markup(sentence).words for sentence in sentences))


def _pp(row: Row, sentence: Sentence) -> PP:
    pairs = [
        (preposition, child)
        for preposition in _positions(row, "preposition", sentence)
        for child in _positions(row, "object", sentence)
    ]
    preposition, child = min(pairs, key=lambda pair: (pair[1] <= pair[0], abs(pair[1] - pair[0])))
    heads = [head for head in _positions(row, "head", sentence) if head not in (preposition, child)]
    if not heads or preposition == child:
        raise InputError("head, preposition and object must be three words", "correct the row")
    head = min(heads, key=lambda head: (head > preposition, abs(head - preposition)))
    if len(heads) > 1:
        path, line = sentence.place()
        warn(
            f"{path}:{line}: the sentence has {row['head']!r} {len(heads)} times, and word {head}"
            " is taken for the head; to choose another, set head_position too"
        )
    return PP(head, preposition, child)


def _positions(row: Row, part: str, sentence: Sentence) -> list[int]:
    """Where the sentence has this word of the row; if the row says which is meant, only there."""
    word = str(row.get(part) or "").strip()
    found = [i for i, other in enumerate(sentence.words, 1) if other == word] or [
        i for i, other in enumerate(sentence.words, 1) if other.casefold() == word.casefold()
    ]
    if not found:
        remedy = "give a single word, as `sentence_words` spells it"
        raise InputError(f"the {part} {word!r} is no word of the sentence", remedy)
    stated = [i for i in found if str(row.get(f"{part}_position")) in (str(i), f"{i}.0")]
    return stated or _at_offset(row, part, sentence, found) or found


def _at_offset(row: Row, part: str, sentence: Sentence, positions: list[int]) -> list[int]:
    """Those of the positions whose word begins where the row's offsets say."""
    try:
        start, origin = (
            int(float(row.get(f"{name}_start") or (row.get(f"{name}_offsets") or [0])[0]))
            for name in (part, "sentence")
        )
    except (ValueError, TypeError, LookupError, OverflowError):
        return []
    if not row.get(f"{part}_start") and not row.get(f"{part}_offsets"):
        return []
    before = "".join(str(row.get("sentence"))[: max(start - origin, 0)].split())
    return [i for i in positions if len("".join(sentence.words[: i - 1])) == len(before)]

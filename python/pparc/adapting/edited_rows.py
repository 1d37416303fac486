"""Reads the rows of `pparc attach` back, after a user has corrected heads or roles."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from pparc.attaching.columns import TABLE_COLUMNS
from pparc.base.errors import InputError
from pparc.base.files import StrPath, TextFile
from pparc.base.kinds import Kind
from pparc.catalogue.stored import as_model
from pparc.corpus.batch import Batch, offsets_of
from pparc.corpus.conventions import PP
from pparc.corpus.extraction import with_candidates
from pparc.corpus.formats.records import read_records
from pparc.corpus.formats.skipping import Skipped
from pparc.corpus.formats.tables import has_columns
from pparc.corpus.instances import Instances
from pparc.corpus.roles import ROLE_NUMBERS, ROLE_OF, ROLES, SUPERSENSES, with_supersenses
from pparc.corpus.sentence import Sentence, Source
from pparc.evaluation.tsv import unguarded
from pparc.loading.files import able_to_tag
from pparc.models.model import Model
from pparc.text.shown import without_markup
from pparc.text.tokenising.tokenizer import tokenize

Row = dict[str, Any]

_PARTS = ("head", "preposition", "object")
_REMEDY = "give what `pparc attach` writes with --json, --jsonl or --tsv, with some heads edited"


class _Correction(NamedTuple):
    pp: PP
    role: str | None
    supersense: str | None


def read_corrections(
    path: StrPath, model: Model | StrPath, *, encoding: str = "utf-8", skip_invalid: bool = False
) -> Instances:
    """The rows of `attach`, as instances for a model's `fine_tune`. Each row counts as right.

    A row needs `preposition`, `object`, `head` and `sentence`. One with no head is passed over.
    A head may be changed by editing `head`, `head_position` or both.
    Its `role` is learnt if it has one, and so is a `supersense` that belongs to that role.

    Args:
        path: JSON, JSON Lines, or a table with tabs, commas or semicolons.
        model: The model to be corrected, which tags the sentences.
        encoding: The file's.
        skip_invalid: Pass over the rows that cannot be read, and count them.

    Example:
        >>> model.fine_tune(pparc.read_corrections("edited.tsv", model))
    """
    model, file = as_model(model), TextFile(path, encoding, "the rows of `pparc attach`")
    found: dict[tuple[str, ...], tuple[Sentence, dict[int, _Correction]]] = {}
    skipped = Skipped(skip_invalid, "rows")
    for number, fields, fault in read_records(file, _PARTS, TABLE_COLUMNS, lambda *_: _REMEDY):
        try:
            if fault:
                raise fault
            row = {name: unguarded(cell) for name, cell in fields.items()}
            is_undecided = row["head"] in (None, "") and not _has_moved_best_head(row)
            if is_undecided or row.get("relation") == "predicate":
                continue
            sentence = Sentence(_words(row, model), source=Source(file.name, number, ""))
            new = _Correction(_pp(row, sentence, model), *_meaning(row))
            pps = found.setdefault(tuple(sentence.words), (sentence, {}))[1]
            old = pps.setdefault(new.pp.object, new)
            if old.pp.head != new.pp.head or old.role != new.role:
                finding = "an earlier row gives this PP another head or role"
                raise InputError(finding, "keep one of them")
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
        return bool(re.search(r'"head"\s*:', file.start, re.I)) and '"candidates"' not in file.start
    return has_columns(file, _PARTS)


def _instances(
    model: Model, sentences: list[Sentence], rows: list[dict[int, _Correction]]
) -> Instances:
    model, _ = able_to_tag(model, sentences)
    sentences = _with_roles(model, model.tag(sentences), rows)
    in_order = [sorted((c.pp for c in own.values()), key=lambda pp: pp.preposition) for own in rows]
    batch, rule = Batch(sentences), model.candidate_rule
    before = batch.starts[:-1].repeat(list(map(len, in_order))) - 1
    heads, prepositions, objects = (np.array(list(chain(*in_order))) + before[:, None]).T
    ruled = with_candidates(batch, prepositions, objects, rule, model.convention, stranded=True)
    # A model remembers a corrected head, so that need not be one that its rule would offer.
    offered = np.split(ruled.candidates, ruled.offsets[1:-1])
    candidates = [np.union1d(own, [head]) for own, head in zip(offered, heads, strict=True)]
    labels = [own.searchsorted(head) for own, head in zip(candidates, heads, strict=True)]
    arrays = offsets_of(list(map(len, candidates))), np.concatenate(candidates), np.array(labels)
    return Instances(
        batch, prepositions, objects, *arrays, convention=model.convention, candidate_rule=rule
    )


def _with_roles(
    model: Model, sentences: list[Sentence], rows: list[dict[int, _Correction]]
) -> list[Sentence]:
    """A model learns supersenses. For a bare role it is given the one that it likes best there."""
    decisions, likings = model.decide(sentences), {}
    if decisions.supersenses is not None:
        likings = dict(
            zip(decisions.instances.objects.tolist(), decisions.supersenses, strict=True)
        )

    def within(role: str, noun: int) -> str:
        is_allowed = ROLES.index(role) == ROLE_NUMBERS
        return SUPERSENSES[np.where(is_allowed, likings.get(noun, 0), -1).argmax()]

    labelled = []
    for sentence, start, own in zip(sentences, decisions.instances.starts, rows, strict=False):
        labels = {
            pp.preposition: supersense or within(role, start + pp.object - 1)
            for pp, role, supersense in own.values()
            if role
        }
        labelled.append(with_supersenses(sentence, labels))
    return labelled


def _meaning(row: Row) -> tuple[str | None, str | None]:
    """The row's role and supersense. Editing the role leaves a stale supersense behind."""
    role, supersense = str(row.get("role") or "").lower(), str(row.get("supersense") or "")
    if role and role not in ROLES:
        raise InputError(f"there is no role {role!r}", f"use one of {', '.join(ROLES)}")
    if supersense and supersense not in ROLE_OF:
        remedy = "give a scene role of SNACS, such as Locus, or leave the cell empty"
        raise InputError(f"there is no supersense {supersense!r}", remedy)
    if "role" not in row:
        return ROLE_OF.get(supersense), supersense or None
    return role or None, supersense if ROLE_OF.get(supersense) == role else None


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


def _pp(row: Row, sentence: Sentence, model: Model) -> PP:
    pairs = [
        (preposition, child)
        for preposition in _positions(row, "preposition", sentence)
        for child in _positions(row, "object", sentence)
    ]
    preposition, child = min(pairs, key=lambda pair: (pair[1] <= pair[0], abs(pair[1] - pair[0])))
    heads = [
        head for head in _heads(row, sentence, child, model) if head not in (preposition, child)
    ]
    if not heads or preposition == child:
        raise InputError("head, preposition and object must be three words", "correct the row")
    if len(heads) > 1:
        finding = f"the sentence has {row['head']!r} {len(heads)} times"
        raise InputError(finding, f"set head_position to {' or '.join(map(str, heads))}")
    return PP(heads[0], preposition, child)


def _heads(row: Row, sentence: Sentence, child: int, model: Model) -> list[int]:
    """The positions that the row may mean. Of `head` and `head_position`, the edited one counts."""
    if row.get("head_position") in (None, ""):
        return _positions(row, "head", sentence)
    everywhere = list(range(1, len(sentence) + 1))
    if not (stated := _stated(row, "head", everywhere)):
        finding = f"head_position is {row['head_position']!r}"
        raise InputError(finding, f"count the words of `sentence_words`, from 1 to {len(sentence)}")
    if row["head"] in (None, ""):
        return stated
    if (named := _positions(row, "head", sentence)) == stated:
        return stated
    for original in _original_heads(row, sentence, child, model):
        is_word_old = any(_is_same(sentence.words[i - 1], row["head"]) for i in original)
        if is_word_old != (stated[0] in original):
            return stated if is_word_old else named
    finding = (
        f"head is {row['head']!r}, but head_position is that of {sentence.words[stated[0] - 1]!r}"
    )
    raise InputError(finding, "make the two agree, or empty head_position")


def _original_heads(row: Row, sentence: Sentence, child: int, model: Model) -> Iterator[list[int]]:
    """Where the head may have been before any edit, by ever weaker evidence."""
    everywhere = list(range(1, len(sentence) + 1))
    if by_offset := _at_offset(row, "head", sentence, everywhere):
        yield by_offset
        return
    alternatives = _alternatives(row)
    yield [i for i in everywhere if sentence.words[i - 1] not in alternatives]
    model, _ = able_to_tag(model, [sentence])
    yield [pp.head for pp in model.attach(sentence) if pp.object == child]


def _alternatives(row: Row) -> list[str]:
    """The words in that column, which JSON has as objects, and a table as "soup 0.20, She 0.01"."""
    others = row.get("alternatives")
    if isinstance(others, list):
        return [str(other.get("head")) for other in others if isinstance(other, dict)]
    return re.findall(r"(\S+) \d\.\d\d", str(others or ""))


def _has_moved_best_head(row: Row) -> bool:
    """Whether `head_position` was edited in a row whose head `--threshold` had left out.

    Such a row has no `head_tag`, and its position was that of the first alternative.
    """
    words, best = row.get("sentence_words"), _alternatives(row)[:1]
    words = words.split() if isinstance(words, str) else words
    if row.get("head_tag", "_") or not (best and isinstance(words, list)):
        return False
    stated = _stated(row, "head", range(1, len(words) + 1))
    return bool(stated) and words[stated[0] - 1] != best[0]


def _is_same(word: str, cell: object) -> bool:
    return word.casefold() == str(cell or "").strip().casefold()


def _stated(row: Row, part: str, positions: Iterable[int]) -> list[int]:
    """Whichever of the positions the row gives for this word."""
    return [i for i in positions if str(row.get(f"{part}_position")) in (str(i), f"{i}.0")]


def _positions(row: Row, part: str, sentence: Sentence) -> list[int]:
    """Where the sentence has this word of the row; if the row says which is meant, only there."""
    word = str(row.get(part) or "").strip()
    found = [i for i, other in enumerate(sentence.words, 1) if other == word] or [
        i for i, other in enumerate(sentence.words, 1) if _is_same(other, word)
    ]
    if not found:
        remedy = "give a single word, as `sentence_words` spells it"
        raise InputError(f"the {part} {word!r} is no word of the sentence", remedy)
    return _stated(row, part, found) or _at_offset(row, part, sentence, found) or found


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

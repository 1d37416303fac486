"""The two classic data sets, which give words around each PP but no sentences."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pparc.base.errors import InputError
from pparc.base.files import COMPRESSED_SUFFIXES, StrPath, TextFile, read_lines
from pparc.base.limits import MAX_CANDIDATES
from pparc.corpus.batch import offsets_of, ranges
from pparc.corpus.formats.skipping import Skipped
from pparc.corpus.instances import Instance, Instances, WordTuples
from pparc.corpus.sentence import Sentence
from pparc.corpus.tags import WordClass, word_class

BELINKOV_PARTS = (
    *("preps.words", "children.words", "heads.words", "heads.pos"),
    *("heads.next.pos", "labels", "nheads"),
)

_BELINKOV_TAGS = {"1": "VERB", "-1": "NOUN"}
_FIELD = re.compile(r"[^ \t\ufeff\x1a]+")
_YEAR = re.compile(r"1[0-9]{3}|20[0-9]{2}")
_NUMBER = re.compile(r"[-+.]?[0-9][0-9.,:/\\-]*")


class Fragment(NamedTuple):
    """An instance without its sentence. The candidates run from farthest to nearest."""

    candidates: list[str]
    tags: list[str]
    preposition: str
    object: str
    label: int
    next_tags: list[str] | None = None


def from_fragments(fragments: Iterable[Fragment], *, labelled: bool = True) -> WordTuples:
    given = list(fragments)
    counts = np.array([len(fragment.candidates) for fragment in given], np.int32)
    offsets, ends = offsets_of(counts), offsets_of(counts + 2)[1:]
    next_tags = None
    if any(fragment.next_tags is not None for fragment in given):
        next_tags = [_padded(f.next_tags or [], len(f.candidates) + 2) for f in given]
    return WordTuples(
        [
            Sentence([*f.candidates, f.preposition, f.object], [*f.tags, "ADP", "NOUN"])
            for f in given
        ],
        prepositions=ends - 2,
        objects=ends - 1,
        offsets=offsets,
        candidates=ranges(ends - 2 - counts, offsets).astype(np.int32),
        labels=np.array([fragment.label for fragment in given], np.int32),
        labelled=labelled,
        given_next_tags=next_tags,
    )


def as_tuples(instances: Instances) -> WordTuples:
    """The PPs cut out of their sentences, for a model that learnt from word tuples."""
    if isinstance(instances, WordTuples):
        return instances
    return from_fragments(map(_cut_out, instances), labelled=instances.labelled)


def _cut_out(instance: Instance) -> Fragment:
    sentence = instance.sentence
    words = ["", *map(str.lower, sentence.words)]
    tags = ["", *(sentence.tags or [""] * len(sentence))]
    # Belinkov's files give the treebank's own tag of the next word, unless that is the preposition.
    following = [*(sentence.fine_tags or tags[1:]), ""]
    following[instance.preposition - 1] = ""
    return Fragment(
        [words[c] for c in instance.candidates],
        ["VERB" if word_class(tags[c]) == WordClass.VERB else "NOUN" for c in instance.candidates],
        words[instance.preposition],
        words[instance.object],
        instance.label,
        [following[c] for c in instance.candidates],
    )


def quadruples_in(file: TextFile, *, skip_invalid: bool = False) -> Instances:
    """Lines of `id verb noun preposition noun V|N` (Ratnaparkhi, Reynar and Roukos, 1994).

    Words are put in lower case, and numbers become YEAR or NUMBER.
    """
    fragments, errors = [], Skipped(skip_invalid, "lines")
    for number, line in file.lines():
        fields = _FIELD.findall(line)
        if len(fields) == 6 and fields[5].upper() in ("V", "N"):
            verb, noun, preposition, child = map(_normalised, fields[1:5])
            label = "VN".index(fields[5].upper())
            fragments.append(Fragment([verb, noun], ["VERB", "NOUN"], preposition, child, label))
        elif fields and not fields[0].startswith("#"):
            remedy = "write each line as: id verb noun preposition noun V|N"
            errors.add(InputError(f"cannot read {line[:60]!r}", remedy, file.name, number))
    errors.report()
    return from_fragments(fragments)


def belinkov_prefix(path: StrPath) -> str | None:
    """The prefix of a set of Belinkov files, given that prefix or any one of the files."""
    name = os.fspath(path)
    for suffix in COMPRESSED_SUFFIXES:
        name = name.removesuffix(suffix)
    if os.path.isfile(path):
        return next((name[: -len(p) - 1] for p in BELINKOV_PARTS if name.endswith(f".{p}")), None)
    name = name.removesuffix(".")
    return name if any(os.path.exists(_part_path(name, p)) for p in BELINKOV_PARTS) else None


def read_belinkov(
    prefix: StrPath, *, encoding: str = "utf-8", skip_invalid: bool = False
) -> Instances:
    """The parallel files of Belinkov et al. (2014), such as `PREFIX.preps.words`."""
    paths = {part: _part_path(os.fspath(prefix), part) for part in BELINKOV_PARTS}
    columns = {
        part: [_FIELD.findall(line) for _, line in read_lines(path, encoding)]
        for part, path in paths.items()
    }
    for rows in columns.values():
        while rows and not rows[-1]:
            rows.pop()
    total = len(columns["preps.words"])
    # A lone candidate just before its preposition has no next tag, so blank lines there are data.
    next_tags = columns["heads.next.pos"]
    next_tags += [[] for heads in columns["heads.words"][len(next_tags) :] if len(heads) == 1]
    for part, rows in columns.items():
        if len(rows) != total:
            raise InputError(
                f"it has {len(rows):,} lines, but {paths['preps.words']} has {total:,}",
                "the files must be parallel, with one instance a line",
                paths[part],
                min(len(rows), total) + 1,
            )

    fragments, errors = [], Skipped(skip_invalid, "lines")
    for number, row in enumerate(zip(*columns.values(), strict=True), 1):
        if not any(row):
            continue
        if fault := _belinkov_fault(*row):
            part, finding = fault
            errors.add(
                InputError(finding, "make the files agree on this line", paths[part], number)
            )
            continue
        (preposition,), (child,), heads, codes, following, (label,), _ = row
        tags = [_BELINKOV_TAGS[code] for code in codes]
        fragments.append(Fragment(heads, tags, preposition, child, int(label) - 1, following))
    errors.report()
    return from_fragments(fragments)


def _belinkov_fault(*row: list[str]) -> tuple[str, str] | None:
    """Which file is wrong about an instance, and how."""
    preposition, child, heads, codes, following, label, count = row
    n = len(heads)
    for part, words in (("preps.words", preposition), ("children.words", child)):
        if len(words) != 1:
            return part, f"expected one word, found {len(words)}"
    if not 0 < n <= MAX_CANDIDATES:
        return "heads.words", f"expected from 1 to {MAX_CANDIDATES} candidates, found {n}"
    if count != [str(n)]:
        return "nheads", f"expected {n}, the number of candidates, found {' '.join(count)!r}"
    if len(codes) != n or not _BELINKOV_TAGS.keys() >= set(codes):
        return "heads.pos", f"expected 1 (verb) or -1 (noun) for each of {n} candidates"
    if len(following) not in (n - 1, n):
        return "heads.next.pos", f"found {len(following)} tags for {n} candidates"
    if len(label) != 1 or label[0] not in map(str, range(1, n + 1)):
        return "labels", f"expected a number from 1 to {n}, found {' '.join(label)!r}"
    return None


def _part_path(prefix: str, part: str) -> str:
    plain = f"{prefix}.{part}"
    options = (plain + suffix for suffix in ("", *COMPRESSED_SUFFIXES))
    return next(filter(os.path.exists, options), plain)


def _padded(tags: list[str], length: int) -> list[str]:
    return tags + [""] * (length - len(tags))


def _normalised(word: str) -> str:
    if _NUMBER.fullmatch(word):
        return "YEAR" if _YEAR.fullmatch(word) else "NUMBER"
    return word.lower()

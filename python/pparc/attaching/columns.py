"""The columns of the rows in each format, and their cells in JSON and in tab-separated text."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from difflib import get_close_matches
from typing import Any

from pparc.attaching.phrases import ALTERNATIVES_SHOWN, POSITIONS, Alternative, Phrase
from pparc.base.errors import InputError, require_list
from pparc.models.rows import Columns


def _edges(*parts: str) -> list[str]:
    return [f"{part}_{edge}" for part in parts for edge in ("start", "end")]


# New columns go last, so that a program which reads a table by its places keeps working.
TABLE_COLUMNS = (
    *("preposition", "object", "head", "probability", *_edges("preposition", "object", "head")),
    *("alternatives", "sentence", "document", "sentence_index", *_edges("sentence")),
    *("phrase", *_edges("phrase"), "marker", "relation", "head_tag", "object_tag"),
    *("pp_probability", "sentence_words", *POSITIONS),
    *("language", "role", "role_probability", "supersense"),
    *("subject", "direct_object", "negated", "passive", "conjuncts"),
    *(*_edges("subject", "direct_object"), "conjunct_offsets"),
    *("head_lemma", "object_lemma", "subject_phrase", "direct_object_phrase"),
    *_edges("subject_phrase", "direct_object_phrase"),
)
JSON_COLUMNS = (
    *(field.name for field in fields(Phrase) if field.name not in ("attachment", "extent")),
    *("sentence_words", *POSITIONS),
)

_ALTERNATIVE_KEYS = [field.name for field in fields(Alternative)]
_AS_TEXT: dict[str, Callable[[Any], str]] = {
    "alternatives": lambda others: ", ".join(
        f"{head} {probability:.2f}" for head, probability, _ in others[:ALTERNATIVES_SHOWN]
    ),
    "conjuncts": lambda words: ", ".join(words or ()),
    "conjunct_offsets": lambda spans: ", ".join(f"{at[0]}:{at[1]}" for at in spans or () if at),
    "sentence_words": " ".join,
}


def chosen_columns(
    wanted: Iterable[str] | None, known: Sequence[str], keep: Sequence[str]
) -> tuple[str, ...]:
    """The columns that the user wants, or else all. None may have the name of one to keep."""
    require_list(wanted, "names of columns")
    names = tuple(dict.fromkeys(known if wanted is None else wanted))
    for name in names:
        if name not in known:
            close = get_close_matches(str(name), known, 3)
            remedy = f"did you mean {' or '.join(close)}?" if close else f"use {', '.join(known)}"
            raise InputError(f"the rows have no column {name!r}", remedy)
        if name in keep:
            remedy = "rename yours, or name the columns that you want of the rows"
            raise InputError(
                f"the rows have their own column {name!r}, so it cannot be kept", remedy
            )
    if not names:
        raise InputError("no column of the rows is wanted", "name at least one, such as phrase")
    return names


def json_rows(columns: Columns) -> Iterator[dict[str, Any]]:
    """For all of `JSON_COLUMNS`, each is what `Phrase.as_dict` gives."""
    if "alternatives" in columns:
        columns = columns | {
            "alternatives": [
                [dict(zip(_ALTERNATIVE_KEYS, other, strict=True)) for other in others]
                for others in columns["alternatives"]
            ]
        }
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def text_rows(columns: Columns) -> Iterator[tuple[object, ...]]:
    """Rows in which each of the model's lists is one piece of text."""
    cells = (map(_AS_TEXT[k], own) if k in _AS_TEXT else own for k, own in columns.items())
    return zip(*cells, strict=True)

"""The rows that `attach` lists as objects, and how they look on a terminal and on a page."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, field, fields
from itertools import starmap
from typing import Any, NamedTuple

from pparc.corpus.attachment import Attachment
from pparc.corpus.multiword import Offsets
from pparc.corpus.sentence import Sentence
from pparc.evaluation.diagrams import Arc, Diagrams
from pparc.evaluation.report import Page, Report
from pparc.models.rows import Rows

POSITIONS = {f"{part}_position": part for part in ("preposition", "object", "head")}
ALTERNATIVES_SHOWN, _ALTERNATIVES_DRAWN = 3, 2
_LEAST_PROBABILITY_DRAWN = 0.02


class Extent(NamedTuple):
    """The first and the last of a run of words, counted from 1."""

    first: int
    last: int


@dataclass(frozen=True)
class Alternative:
    """Another word to which a PP may attach."""

    head: str
    probability: float
    head_offsets: Offsets | None


@dataclass(frozen=True)
class Phrase:
    """A PP and its head. Offsets are (start, end) in the characters of the text as it was given.

    Attributes:
        preposition: The first word of the `marker`, which is the whole preposition.
        phrase: The whole PP, exactly as the text has it at `phrase_offsets`.
        head: None where its probability is below the threshold; the best candidate is then the
            first of the `alternatives`.
        head_lemma, object_lemma: Their dictionary forms. The head's has its particle: "give up".
        probability: That of the head, given that this is a PP.
        alternatives: The second likeliest head, and then any other of probability 0.001 or more.
        pp_probability: That this is a PP at all.
        relation: The label of the attaching arc, such as `obl` or `nmod`.
        role: What the PP means, such as "time" or "means". None if the model knows no roles.
        supersense: Within that role, the likeliest scene role of SNACS, such as "Duration".
        subject, direct_object: One word each, where the head is a predicate that has them. They
            are found through coordination, control and relative clauses, as in enhanced UD.
        subject_phrase, direct_object_phrase: Each of those with the words that depend on it.
        negated: Whether the sentence denies that predicate, or this PP of it.
        passive: Whether the predicate is passive, so that `subject` undergoes it.
        conjuncts: The further objects: "Rome" for "in Paris and in Rome".
        document: The id of the document, or else the path of its file.
        language: The code of the document's language, as it was given or detected.
        sentence_index: The place of the sentence in its document, from 0.
        sentence: A `Sentence` with the words that the model read, and its tags and tree for
            them. `attachment` and `extent` count these words from 1. `sentence.text` is the text.
    """

    preposition: str
    object: str
    head: str | None
    probability: float
    alternatives: tuple[Alternative, ...]
    preposition_offsets: Offsets | None
    object_offsets: Offsets | None
    head_offsets: Offsets | None
    sentence: Sentence = field(repr=False, compare=False)
    attachment: Attachment = field(repr=False, compare=False)
    _: KW_ONLY
    document: str | int | None = None
    sentence_index: int = 0
    sentence_offsets: Offsets | None = None
    phrase: str = ""
    phrase_offsets: Offsets | None = None
    marker: str = ""
    relation: str | None = None
    head_tag: str | None = None
    object_tag: str | None = None
    pp_probability: float = 1.0
    language: str | None = None
    role: str | None = None
    role_probability: float | None = None
    supersense: str | None = None
    subject: str | None = None
    subject_offsets: Offsets | None = None
    direct_object: str | None = None
    direct_object_offsets: Offsets | None = None
    negated: bool | None = None
    passive: bool | None = None
    conjuncts: tuple[str, ...] | None = None
    conjunct_offsets: tuple[Offsets | None, ...] | None = None
    head_lemma: str | None = None
    object_lemma: str | None = None
    subject_phrase: str | None = None
    subject_phrase_offsets: Offsets | None = None
    direct_object_phrase: str | None = None
    direct_object_phrase_offsets: Offsets | None = None
    extent: Extent | None = field(default=None, repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """The row that `pparc attach --jsonl` writes."""
        row = vars(self) | {
            "alternatives": [dict(vars(other)) for other in self.alternatives],
            "sentence": self.sentence.text,
            "sentence_words": self.sentence.words,
            **{name: getattr(self.attachment, part) for name, part in POSITIONS.items()},
        }
        del row["attachment"], row["extent"]
        return row


_FIELDS = [own.name for own in fields(Phrase)]
PHRASE_COLUMNS = tuple("tree" if name == "sentence" else name for name in _FIELDS)


def phrases_of(rows: Rows) -> list[Phrase]:
    """The rows must have `PHRASE_COLUMNS`."""
    if not rows:
        return []
    columns = rows.columns | {
        "alternatives": [tuple(starmap(Alternative, own)) for own in rows.columns["alternatives"]],
        "attachment": map(Attachment._make, rows.columns["attachment"]),
        "extent": map(Extent._make, rows.columns["extent"]),
    }
    phrases = []
    for row in zip(*map(columns.__getitem__, PHRASE_COLUMNS), strict=True):
        phrases.append(pp := object.__new__(Phrase))  # A frozen class's constructor is slow.
        object.__setattr__(pp, "__dict__", dict(zip(_FIELDS, row, strict=True)))
    return phrases


class Phrases(list[Phrase], Report):
    """A list of PPs that prints as a readable view, and draws itself in a notebook."""

    def page(self) -> Page:
        drawing = PhrasePage()
        for pp in self:
            drawing.add(pp)
        return drawing.page()

    def __str__(self) -> str:
        return "\n".join(readable_lines(self))


class PhrasePage(Report):
    """Draws the first PPs of a stream, and counts the rest."""

    def __init__(self) -> None:
        self._diagrams = Diagrams("Prepositional phrases")

    def add(self, pp: Phrase) -> None:
        found = pp.attachment
        arcs = [Arc("", found.head, None, found.probability)] + [
            Arc("", head, None, probability, minor=True)
            for head, probability in found.alternatives[:_ALTERNATIVES_DRAWN]
            if probability >= _LEAST_PROBABILITY_DRAWN
        ]
        role = pp.role and f"{pp.role} {pp.role_probability:.0%}"
        notes = [str(note) for note in (role, pp.document) if note is not None]
        self._diagrams.add(pp.sentence, found, arcs, extent=pp.extent, notes=notes)

    def page(self) -> Page:
        return Page("Where each PP attaches", diagrams=self._diagrams)


def readable_lines(phrases: Iterable[Phrase], *, unnamed: object = None) -> Iterator[str]:
    """Each sentence that has PPs, and under it a line for each of them.

    A heading names each document, unless the first is `unnamed`.
    """
    sentence, document = None, unnamed
    for pp in phrases:
        if pp.document not in (None, document):
            document = pp.document
            yield f"== {document}"
        if pp.sentence is not sentence:
            sentence = pp.sentence
            yield sentence.text
        likely = [o for o in pp.alternatives[:ALTERNATIVES_SHOWN] if o.probability >= 0.01]
        others = ", ".join(f"{other.head} {other.probability:.0%}" for other in likely)
        verdict = "?" if pp.head is None else f"{pp.head} {pp.probability:.0%}"
        verdict += others and f"  (or {others})"
        role = f"  [{pp.role} {pp.role_probability:.0%}]" if pp.role else ""
        yield f"  {' '.join(pp.phrase.split())} -> {verdict}{role}"

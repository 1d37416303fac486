"""What a user of `attach` gets: precision and recall of its rows on a treebank's raw text."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from pparc.attaching.phrases import Phrase
from pparc.attaching.texts import attach_many
from pparc.base.errors import InputError
from pparc.base.files import StrPath
from pparc.base.progress import progress
from pparc.catalogue.stored import as_model
from pparc.corpus.conventions import Convention, case_pps, is_preposition, settle_convention
from pparc.corpus.formats.sources import iter_named_treebank
from pparc.corpus.formats.treebank import require_tags, require_trees
from pparc.corpus.multiword import Offsets, offsets_in_text
from pparc.corpus.sentence import Sentence
from pparc.evaluation.accuracy import warn_if_trained_on
from pparc.evaluation.breakdown import format_table, percent
from pparc.evaluation.reliability import Bin, calibration_error, reliability
from pparc.evaluation.report import Figure, Page, Report
from pparc.models.model import Model
from pparc.models.rows import RowRequest, rows_of_trees
from pparc.text.language import check_language, document_language

_GENRE = re.compile(r"(?:GUM_)?([A-Za-z][A-Za-z.]*)(?:[-_.]|\d)")
_MOST_GENRES = 30

_Place = tuple[int, int]  # where a word starts, and its rank among the words that start there


class Retrieval(NamedTuple):
    """Counts of rows and of gold PPs, and the percentages that follow from them."""

    rows: int
    right_rows: int
    gold_pps: int
    found_pps: int

    @property
    def precision(self) -> float:
        return percent(self.right_rows, self.rows)

    @property
    def recall(self) -> float:
        return percent(self.found_pps, self.gold_pps)

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / ((self.precision + self.recall) or 1)

    def as_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **self._asdict()}


@dataclass(frozen=True)
class TextEvaluation(Report):
    """The results of `evaluate_from_text`, in percent."""

    precision: float
    recall: float
    f1: float
    rows: int
    gold_pps: int
    calibration_error: float  # of probability × pp_probability, over all rows
    head_calibration_error: float  # of probability alone, over all rows
    phrase_accuracy: float  # rows with a right object whose phrase has the gold subtree's span
    by_genre: dict[str, Retrieval] = field(repr=False)
    reliability: list[Bin] = field(repr=False)

    def as_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "by_genre": {genre: counts.as_dict() for genre, counts in self.by_genre.items()},
            "reliability": [b._asdict() for b in self.reliability],
        }

    def __str__(self) -> str:
        figures = "\n".join(f"{f.name:<18}{f.value:>7}  {f.note}".rstrip() for f in self._figures())
        return f"{figures}\n\n{format_table(self._table())}" if self.by_genre else figures

    def page(self) -> Page:
        table = self._table() if self.by_genre else []
        return Page(
            "PPs from raw text", figures=self._figures(), table=table, reliability=self.reliability
        )

    def _figures(self) -> list[Figure]:
        return [
            Figure("PP F1", f"{self.f1:.2f}"),
            Figure("Precision", f"{self.precision:.2f}", f"of {self.rows:,} rows"),
            Figure("Recall", f"{self.recall:.2f}", f"of {self.gold_pps:,} gold PPs"),
            Figure("Calibration error", f"{self.calibration_error:.2f}", "false PPs counted"),
            Figure("Whole phrases", f"{self.phrase_accuracy:.2f}", "where the object is right"),
        ]

    def _table(self) -> list[list[str]]:
        return [["By genre", "precision", "recall", "F1", "gold PPs"]] + [
            [genre, f"{c.precision:.1f}", f"{c.recall:.1f}", f"{c.f1:.1f}", f"{c.gold_pps:,}"]
            for genre, c in self.by_genre.items()
        ]


class _GoldObject(NamedTuple):
    """A word that has a preposition."""

    head: _Place | None
    phrase: Offsets | None  # None for one that recall does not count, such as a predicate
    genre: str


def evaluate_from_text(
    model: Model | StrPath,
    treebank: StrPath | Iterable[Sentence],
    *,
    language: str | None = None,
    convention: Convention | str | None = None,
    running_text: bool = False,
) -> TextEvaluation:
    """Run `attach` on each `# text` of a treebank, and match its rows to the trees by offsets.

    Recall is the share of `obl` and `nmod` words with a preposition that are listed with their
    gold head. Precision is the share of rows whose object has a preposition, and that head.
    Two words match if they start at the same character.

    Args:
        model: A model, its file, or a bundled model's name.
        treebank: Sentences with trees and `# text` lines, their file, or a name such as `ewt:dev`.
        language: By default, the treebank's is detected.
        convention: That of the treebank. By default it is detected.
        running_text: Give the model all the texts as one line, and not each as a paragraph.

    Example:
        >>> evaluate_from_text("fast", "ewt:dev").f1  # doctest: +SKIP
    """
    if isinstance(treebank, str | os.PathLike):
        treebank = iter_named_treebank(treebank)
    convention, stream = settle_convention(treebank, convention)
    sentences = list(stream)
    if not sentences:
        raise InputError("there are no sentences to measure on", "give a treebank")
    require_trees(sentences)
    require_tags(sentences)
    warn_if_trained_on(model := as_model(model), sentences)

    # Offsets count through all the texts, as if they were joined by spaces.
    texts = [sentence.text for sentence in sentences]
    starts = list(accumulate((len(text) + 1 for text in texts[:-1]), initial=0))
    gold: dict[_Place, _GoldObject] = {}
    for sentence, start in zip(sentences, starts, strict=True):
        gold |= _gold_objects(sentence, start, convention)
    genres = [_genre(sentence) for sentence in sentences]
    if running_text:
        texts, starts, genres = [" ".join(texts)], [0], [""]
    language, _ = document_language(sentences, language)
    check_language(model.languages, language, sentences[0].place()[0])
    listed = attach_many(progress(texts, desc="attaching", unit="text"), model, language=language)
    rows = zip(listed, starts, genres, strict=True)
    return _scored(gold, [(pp, start, genre) for pps, start, genre in rows for pp in pps])


def _scored(gold: dict[_Place, _GoldObject], rows: list[tuple[Phrase, int, str]]) -> TextEvaluation:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    found, right, whole = set(), [], []
    for pp, start, genre in rows:
        places = _places(pp.sentence.spans or (), start)
        noun, head = places[pp.attachment.object], places[pp.attachment.head]
        wanted = gold.get(noun)
        right.append(wanted is not None and wanted.head == head)
        counts[genre].update(rows=1, right_rows=int(right[-1]))
        if right[-1]:
            found.add(noun)
        if wanted and wanted.phrase and pp.phrase_offsets:
            whole.append(wanted.phrase == tuple(start + edge for edge in pp.phrase_offsets))
    for noun, wanted in gold.items():
        if wanted.phrase:
            counts[wanted.genre].update(gold_pps=1, found_pps=int(noun in found))

    def retrieval(tally: Counter[str]) -> Retrieval:
        return Retrieval(*(tally[name] for name in Retrieval._fields))

    total = retrieval(sum(counts.values(), Counter()))
    has_genres = "" not in counts and 1 < len(counts) <= _MOST_GENRES
    bins = reliability([pp.probability * pp.pp_probability for pp, _, _ in rows], right)
    return TextEvaluation(
        *(total.precision, total.recall, total.f1, total.rows, total.gold_pps),
        calibration_error(bins),
        calibration_error(reliability([pp.probability for pp, _, _ in rows], right)),
        percent(sum(whole), len(whole)),
        {genre: retrieval(counts[genre]) for genre in sorted(counts) if has_genres},
        bins,
    )


def _gold_objects(
    sentence: Sentence, start: int, convention: Convention
) -> dict[_Place, _GoldObject]:
    offsets = offsets_in_text(sentence)
    places = _places(offsets, start)
    heads, genre = [0, *(sentence.heads or ())], _genre(sentence)
    objects = {
        places[noun]: _GoldObject(places.get(heads[noun]), None, genre)
        for tag, noun, relation in zip(
            sentence.tags or (), heads[1:], sentence.relations or (), strict=False
        )
        if noun and is_preposition(tag, relation)
    }
    pps = case_pps(sentence, convention)
    wanted = RowRequest(("object_position", "extent"))
    rows = rows_of_trees([sentence], [[pp for pp in pps if pp.head]], wanted, convention)
    extents = dict(zip(*rows.columns.values(), strict=True))
    for pp in pps:
        first, last = extents.get(pp.object) or sorted((pp.preposition, pp.object))
        phrase = start + offsets[first - 1][0], start + offsets[last - 1][1]
        objects[places[pp.object]] = _GoldObject(places.get(pp.head), phrase, genre)
    return objects


def _places(offsets: Sequence[Offsets], shift: int) -> dict[int, _Place]:
    """The place of each word, by its position from 1."""
    places = [
        (start + shift, rank)
        for start, sharing in groupby(start for start, _ in offsets)
        for rank, _ in enumerate(sharing)
    ]
    return dict(enumerate(places, 1))


def _genre(sentence: Sentence) -> str:
    """The name that begins a sentence's id, as in `reviews-100592-0003` or `GUM_news_iodine-1`."""
    named = _GENRE.match(sentence.sent_id or "")
    return named[1].rstrip(".") if named else ""

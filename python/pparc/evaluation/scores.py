"""Scoring a parser's output against gold trees, and comparing two parsers, in constant memory."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from pparc.base.errors import warn
from pparc.corpus.agreement import right_words
from pparc.corpus.conventions import PP, Convention, gold_pps
from pparc.corpus.sentence import Sentence
from pparc.evaluation.alignment import Treebank, aligned
from pparc.evaluation.breakdown import (
    Breakdown,
    Counts,
    break_down,
    distance_band,
    format_p,
    format_table,
    percent,
)
from pparc.evaluation.diagrams import Arc, Diagrams
from pparc.evaluation.report import Figure, Page, Report, as_json, format_figures
from pparc.evaluation.significance import PairedTest

_CONVENTION_SAMPLE = 200  # sentences in which we check that a system follows the gold convention


@dataclass(frozen=True)
class Score(Report):
    """How well a parser did, in percent. UAS and LAS are those of the CoNLL 2018 scorer."""

    uas: float
    las: float
    pp_accuracy: float
    pps: int
    words: int
    sentences: int
    pp_interval: tuple[float, float] = field(repr=False)
    convention: Convention = field(repr=False, compare=False)
    by_preposition: Breakdown = field(repr=False)
    by_distance: Breakdown = field(repr=False)
    errors: Diagrams = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        return dict(as_json(self))

    def __str__(self) -> str:
        return format_figures(self._figures())

    def page(self) -> Page:
        return Page(
            "Parser score",
            f"{self.sentences:,} sentences; {self.convention}",
            figures=self._figures(),
            charts=score_charts({"Parser": self}),
            diagrams=self.errors,
        )

    def _figures(self) -> list[Figure]:
        low, high = self.pp_interval
        note = f"{self.pps:,} PPs; 95% interval {low:.1f} to {high:.1f}"
        pp_accuracy = (f"{self.pp_accuracy:.2f}", note) if self.pps else ("-", "no PPs")
        return [
            Figure("UAS", f"{self.uas:.2f}", f"{self.words:,} words"),
            Figure("LAS", f"{self.las:.2f}"),
            Figure("PP accuracy", *pp_accuracy),
        ]


@dataclass(frozen=True)
class Comparison(Report):
    """Two parses of the same sentences. The p-values are those of `PairedTest`."""

    before: Score
    after: Score
    fixed: int
    broken: int
    p_value: float  # for PP accuracy
    uas_p_value: float
    las_p_value: float
    gain_interval: tuple[float, float] = field(repr=False)
    changes: Diagrams = field(repr=False, compare=False)

    @property
    def errors_removed(self) -> float:
        """The percentage by which PP errors fell."""
        return percent(self.fixed - self.broken, self.before.errors.total)

    def as_dict(self) -> dict[str, Any]:
        return dict(as_json(self), errors_removed=self.errors_removed)

    def __str__(self) -> str:
        table = format_table(score_rows({"Before": self.before, "After": self.after}))
        return f"{table}\n{self.summary()}"

    def summary(self) -> str:
        return (
            f"Of {self.after.pps:,} PPs, {self.fixed:,} fixed and {self.broken:,} broken "
            f"({format_p(self.p_value)}); UAS {self.after.uas - self.before.uas:+.2f} "
            f"({format_p(self.uas_p_value)}); LAS {self.after.las - self.before.las:+.2f} "
            f"({format_p(self.las_p_value)})"
        )

    def page(self) -> Page:
        before, after = self.before, self.after
        scores = {"Before": before, "After": after}
        gain = after.pp_accuracy - before.pp_accuracy
        return Page(
            "Two parses compared",
            f"{after.sentences:,} sentences and {after.pps:,} PPs; {after.convention}",
            figures=[
                Figure("PP accuracy", f"{gain:+.2f}", format_p(self.p_value)),
                Figure("UAS", f"{after.uas - before.uas:+.2f}", format_p(self.uas_p_value)),
                Figure("LAS", f"{after.las - before.las:+.2f}", format_p(self.las_p_value)),
                Figure("PPs fixed", f"{self.fixed:,}", f"and {self.broken:,} broken"),
                Figure(
                    "PP errors", f"{0 - self.errors_removed:+.1f}%", f"from {before.errors.total:,}"
                ),
            ],
            table=score_rows(scores),
            charts=score_charts(scores),
            diagrams=self.changes,
        )


def score(
    gold: Treebank,
    system: Treebank,
    convention: Convention | str | None = None,
    *,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
    by_position: bool = False,
) -> Score:
    """Score a parser's trees against gold trees over the same words.

    Args:
        gold: A treebank's path, or its sentences.
        system: The parser's output, likewise.
        convention: "ud" or "preposition"; by default, that of the gold trees.
        encoding, skip_invalid: As for `read_treebank`.
        by_position: Do not compare the words, for a parser that rewrites some, such as numbers.
            Each sentence must still have as many.

    Example:
        >>> pparc.score("test.conllu", "parsed.conllu").las
    """
    convention, rows = aligned(gold, [system], convention, encoding, skip_invalid, by_position)
    scorer = _Scorer(convention)
    for truth, parse in rows:
        scorer.add(truth, gold_pps(truth, convention), parse)
    return scorer.result()


def compare(
    gold: Treebank,
    before: Treebank,
    after: Treebank,
    convention: Convention | str | None = None,
    *,
    encoding: str = "utf-8",
    skip_invalid: bool = False,
    by_position: bool = False,
) -> Comparison:
    """Score two parses, count the PPs that the second fixes and breaks, and test the difference.

    Args:
        gold: A treebank's path, or its sentences.
        before, after: The two parses, likewise.
        convention, encoding, skip_invalid, by_position: As for `score`.

    Example:
        >>> pparc.compare("test.conllu", "parsed.conllu", "repaired.conllu").p_value
    """
    convention, rows = aligned(
        gold, [before, after], convention, encoding, skip_invalid, by_position
    )
    first, second = _Scorer(convention), _Scorer(convention)
    pp_test, uas_test, las_test = PairedTest(), PairedTest(), PairedTest()
    changes = Diagrams("PPs that changed")
    for truth, old, new in rows:
        pps = gold_pps(truth, convention)
        old_words, old_heads = first.add(truth, pps, old)
        new_words, new_heads = second.add(truth, pps, new)
        for test, was_right, is_right in zip(
            (uas_test, las_test), old_words, new_words, strict=True
        ):
            test.add(is_right - was_right)
        gain = 0
        for pp, was, now in zip(pps, old_heads, new_heads, strict=True):
            if was != now and pp.head in (was, now):
                gain += 1 if now == pp.head else -1
                arcs = [Arc("before", was, was == pp.head), Arc("after", now, now == pp.head)]
                changes.add(truth, pp, arcs, "fixed" if now == pp.head else "broken")
        pp_test.add(gain)
    result = second.result()
    return Comparison(
        first.result(),
        result,
        fixed=changes.counts["fixed"],
        broken=changes.counts["broken"],
        p_value=pp_test.p_value,
        uas_p_value=uas_test.p_value,
        las_p_value=las_test.p_value,
        gain_interval=pp_test.interval(result.pps),
        changes=changes,
    )


def score_rows(scores: dict[str, Score]) -> list[list[str]]:
    """A heading and a row for each named score, for `format_table` or a page."""
    return [["", "UAS", "LAS", "PP accuracy"]] + [
        [name, f"{s.uas:.2f}", f"{s.las:.2f}", f"{s.pp_accuracy:.2f}" if s.pps else "-"]
        for name, s in scores.items()
    ]


def score_charts(scores: dict[str, Score]) -> dict[str, dict[str, Breakdown]]:
    return {
        "By preposition": {name: s.by_preposition for name, s in scores.items()},
        "By words to the head": {name: s.by_distance for name, s in scores.items()},
    }


class _Scorer:
    def __init__(self, convention: Convention) -> None:
        self._convention = convention
        self._sentences = self._words = self._attached = self._labelled = self._pps = 0
        self._by_preposition = Counter[tuple[str, bool]]()
        self._by_distance = Counter[tuple[str, bool]]()
        self._errors = Diagrams("PPs attached wrongly")
        self._styles: Counter[str] = Counter()

    def add(
        self, gold: Sentence, pps: list[PP], parse: Sentence
    ) -> tuple[tuple[int, int], list[int]]:
        """Count a sentence. Gives its `right_words`, and the head chosen for each PP."""
        heads = parse.heads or []
        attached, labelled = right_words(gold, parse)
        self._sentences += 1
        self._words += len(gold)
        self._attached += attached
        self._pps += len(pps)
        self._labelled += labelled

        chosen = [heads[self._convention.dependent(pp) - 1] for pp in pps]
        for pp, head in zip(pps, chosen, strict=True):
            self._by_preposition[gold.words[pp.preposition - 1].lower(), head == pp.head] += 1
            self._by_distance[distance_band(pp), head == pp.head] += 1
            if head != pp.head:
                arcs = [Arc("gold", pp.head, True), Arc("predicted", head, False)]
                self._errors.add(gold, pp, arcs, "wrong")
            if self._sentences <= _CONVENTION_SAMPLE:
                self._styles["ud"] += heads[pp.preposition - 1] == pp.object
                self._styles["preposition"] += heads[pp.object - 1] == pp.preposition
        return (attached, labelled), chosen

    def result(self) -> Score:
        own = self._styles[self._convention.heads]
        if self._styles.total() - own > 2 * own + 2:
            warn(
                "the gold trees and the parse disagree on whether a preposition or its object "
                "heads a PP, so these scores mean little; convert one to the other's convention"
            )
        pps = Counts(self._pps - self._errors.total, self._pps)
        return Score(
            uas=percent(self._attached, self._words),
            las=percent(self._labelled, self._words),
            pp_accuracy=pps.accuracy,
            pps=pps.total,
            words=self._words,
            sentences=self._sentences,
            pp_interval=pps.interval,
            convention=self._convention,
            by_preposition=break_down(self._by_preposition),
            by_distance=break_down(self._by_distance),
            errors=self._errors,
        )

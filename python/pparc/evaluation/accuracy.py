"""How accurate a PP model is, where it fails, and whether another is better."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pparc.base.errors import InputError, warn
from pparc.base.files import StrPath
from pparc.corpus.conventions import Convention
from pparc.corpus.formats.sources import read_data
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.evaluation.breakdown import (
    Breakdown,
    Counts,
    band,
    break_down,
    distance_band,
    format_p,
    format_table,
    percent,
)
from pparc.evaluation.diagrams import Arc, Diagrams
from pparc.evaluation.matching import MatchedPP, PPModel, match
from pparc.evaluation.reliability import Bin, calibration_error, reliability
from pparc.evaluation.report import Figure, Page, Report, as_json, format_figures
from pparc.evaluation.significance import PairedTest
from pparc.models.model import Model

Data = StrPath | Instances | Iterable[Sentence]

_ROWS_SHOWN = 12


@dataclass(frozen=True)
class Evaluation(Report):
    """A PP model's results, in percent. A gold PP that the model did not find counts as wrong."""

    accuracy: float
    instances: int
    interval: tuple[float, float]
    objects: str
    accuracy_without_of: float
    candidate_recall: float
    calibration_error: float
    found_recall: float | None  # gold PPs that the model found; None if it was handed them
    found_precision: float | None  # PPs that it found and that are real
    threshold: float
    coverage: float  # gold PPs answered with a probability of at least `threshold`
    confident_accuracy: float  # on those
    by_preposition: Breakdown = field(repr=False)
    by_distance: Breakdown = field(repr=False)  # in candidates, for data without sentences
    by_candidates: Breakdown = field(repr=False)
    reliability: list[Bin] = field(repr=False)
    decisions: list[MatchedPP] = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        return dict(as_json(self))

    def __str__(self) -> str:
        parts = [format_figures(self._figures())]
        for title, breakdown in self._breakdowns().items():
            rows = [[g, f"{t.accuracy:.1f}", f"{t.total:,}"] for g, t in breakdown.items()]
            if rows:
                parts.append(format_table([[title, "accuracy", "PPs"], *rows[:_ROWS_SHOWN]]))
        return "\n\n".join(parts)

    def page(self) -> Page:
        errors = Diagrams("PPs attached wrongly")
        for d in self.decisions:
            if not d.right:
                arcs = [Arc("gold", d.gold.head, True), d.arc("predicted")]
                errors.add(d.sentence, d.gold, arcs, "missed" if d.head is None else "wrong")
        return Page(
            "PP model evaluation",
            f"{self.instances:,} PPs, with {self.objects} objects",
            figures=self._figures(),
            charts={title: {"Model": rows} for title, rows in self._breakdowns().items()},
            reliability=self.reliability,
            diagrams=errors,
        )

    def _breakdowns(self) -> dict[str, Breakdown]:
        return {
            "By preposition": self.by_preposition,
            "By distance": self.by_distance,
            "By candidates": self.by_candidates,
        }

    def _figures(self) -> list[Figure]:
        if not self.instances:
            return [Figure("Accuracy", "-", "no PPs")]
        low, high = self.interval
        sample = f"{self.instances:,} PPs; 95% interval {low:.1f} to {high:.1f}"
        confident = f"{self.confident_accuracy:.2f}" if self.coverage else "-"
        sure = f"on the {self.coverage:.1f}% with a probability of {self.threshold:g} or more"
        figures = [
            Figure("Accuracy", f"{self.accuracy:.2f}", sample),
            Figure("Candidate recall", f"{self.candidate_recall:.2f}"),
            Figure("Calibration error", f"{self.calibration_error:.2f}"),
            Figure("When confident", confident, sure),
        ]
        if "of" in self.by_preposition and len(self.by_preposition) > 1:
            figures.insert(1, Figure('Without "of"', f"{self.accuracy_without_of:.2f}"))
        if self.found_recall is not None:
            real = f"{self.found_precision:.1f}% of those found are real"
            figures.append(Figure("PPs found", f"{self.found_recall:.2f}", real))
        return figures


@dataclass(frozen=True)
class ModelComparison(Report):
    """Two models on the same PPs. `fixed` are those that only the second gets right.

    `names` are what the table and the page call them.
    """

    first: Evaluation
    second: Evaluation
    fixed: int
    broken: int
    p_value: float
    gain_interval: tuple[float, float]
    names: tuple[str, str] = ("First", "Second")

    def as_dict(self) -> dict[str, Any]:
        return dict(as_json(self))

    def __str__(self) -> str:
        low, high = self.gain_interval
        return (
            f"{format_table(self._rows())}\nOf {self.first.instances:,} PPs, "
            f"{self.names[1]} fixes "
            f"{self.fixed:,} and breaks {self.broken:,} ({format_p(self.p_value)}); "
            f"95% interval of its gain {low:+.1f} to {high:+.1f}"
        )

    def page(self) -> Page:
        changes = Diagrams("PPs on which they differ")
        for a, b in zip(self.first.decisions, self.second.decisions, strict=True):
            if a.right != b.right:
                arcs = [a.arc(self.names[0]), b.arc(self.names[1])]
                changes.add(a.sentence, a.gold, arcs, "fixed" if b.right else "broken")
        gain = self.second.accuracy - self.first.accuracy
        return Page(
            "Two PP models compared",
            f"{self.first.instances:,} PPs, with {self.first.objects} objects",
            figures=[
                Figure("Accuracy", f"{gain:+.2f}", format_p(self.p_value)),
                Figure("PPs fixed", f"{self.fixed:,}", f"and {self.broken:,} broken"),
            ],
            table=self._rows(),
            charts={
                title: {self.names[0]: rows, self.names[1]: self.second._breakdowns()[title]}
                for title, rows in self.first._breakdowns().items()
            },
            diagrams=changes,
        )

    def _rows(self) -> list[list[str]]:
        return [["", "Accuracy", "Calibration error"]] + [
            [name, f"{e.accuracy:.2f}", f"{e.calibration_error:.2f}"]
            for name, e in zip(self.names, (self.first, self.second), strict=True)
        ]


def evaluate(
    model: PPModel,
    data: Data,
    objects: str | None = None,
    *,
    threshold: float = 0.9,
    convention: Convention | str | None = None,
) -> Evaluation:
    """Measure how often a model gives a PP its gold head.

    Args:
        model: A PP model.
        data: A treebank or instances, given as such, as a path or as a data set's name.
        objects: With "found", the default on a treebank, the model sees words and tags only and has
            to find the PPs. With "gold" it is handed each preposition and object, as it always is
            by instances that have no trees.
        threshold: An answer whose probability reaches this counts as confident.
        convention: "ud" or "preposition"; by default, that of the data.

    Example:
        >>> print(pparc.evaluate(pparc.load_model("fast"), "test.conllu"))
    """
    if not 0 <= threshold <= 1:
        raise InputError(f"the threshold is {threshold}", "give a probability, from 0 to 1")
    each, instances, proposed, real = match(model, _loaded(data), objects, convention)
    warn_if_trained_on(model, instances.sentences if instances.has_sentences else [])
    answered = [d for d in each if d.head is not None]
    overall = _counts(each)
    confident = _counts([d for d in answered if d.probability >= threshold])
    bins = reliability([d.probability for d in answered], [d.right for d in answered])
    distances = Counter((distance_band(d.gold), d.right) for d in each if d.gold.head >= 0)
    sizes = Counter((band(d.n_candidates), d.right) for d in each if d.n_candidates)
    return Evaluation(
        accuracy=overall.accuracy,
        instances=overall.total,
        interval=overall.interval,
        objects="gold" if proposed is None else "found",
        accuracy_without_of=_counts([d for d in each if d.preposition != "of"]).accuracy,
        candidate_recall=instances.candidate_recall,
        calibration_error=calibration_error(bins),
        found_recall=None if proposed is None else percent(len(answered), len(each)),
        found_precision=None if proposed is None else percent(real, proposed),
        threshold=threshold,
        coverage=percent(confident.total, len(each)),
        confident_accuracy=confident.accuracy,
        by_preposition=break_down(Counter((d.preposition, d.right) for d in each)),
        by_distance=break_down(distances),
        by_candidates=break_down(sizes),
        reliability=bins,
        decisions=each,
    )


def compare_models(
    first: PPModel,
    second: PPModel,
    data: Data,
    objects: str | None = None,
    *,
    threshold: float = 0.9,
    convention: Convention | str | None = None,
) -> ModelComparison:
    """Evaluate two models on the same data, and test the difference.

    Args:
        first, second: The PP models.
        data, objects, threshold, convention: As for `evaluate`.

    Example:
        >>> print(pparc.compare_models(old_model, new_model, "test.conllu"))
    """
    loaded = _loaded(data)
    a, b = (
        evaluate(model, loaded, objects, threshold=threshold, convention=convention)
        for model in (first, second)
    )
    gains = [y.right - x.right for x, y in zip(a.decisions, b.decisions, strict=True)]
    by_sentence: Counter[int] = Counter()
    for decision, gain in zip(a.decisions, gains, strict=True):
        by_sentence[decision.sentence_index] += gain
    test = PairedTest(by_sentence.values())
    return ModelComparison(
        a, b, gains.count(1), gains.count(-1), test.p_value, test.interval(len(gains))
    )


def warn_if_trained_on(model: object, sentences: Sequence[Sentence]) -> None:
    if isinstance(model, Model) and model.metadata.has_seen(sentences):
        warn("the model was trained on some of these sentences, so it will do worse on new text")


def _loaded(data: Data) -> Instances | list[Sentence]:
    if isinstance(data, str | os.PathLike):
        return read_data(data)
    return data if isinstance(data, Instances) else list(data)


def _counts(decisions: list[MatchedPP]) -> Counts:
    return Counts(sum(d.right for d in decisions), len(decisions))

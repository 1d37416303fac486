"""The result of an experiment: a parser alone, and what each other system gains on it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from pparc.evaluation.accuracy import Evaluation
from pparc.evaluation.breakdown import format_p, format_table
from pparc.evaluation.report import Page, Report
from pparc.evaluation.scores import Comparison, Score, score_charts, score_rows

TITLES = {
    "baseline": "Parser alone",
    "hpcd": "With HPCD's PP arcs",
    "predicted": "With PP arcs",
    "stacked": "With PP arcs and stacked heads",
    "oracle": "With oracle PP arcs",
    "model_alone": "The model alone",
    "bare": "The last parser, from bare words",
    "model_alone_bare": "The model alone, from bare words",
}
# The rows that are compared with the model alone, on the same input.
RIVALS = {"stacked": "model_alone", "bare": "model_alone_bare"}


@dataclass(frozen=True)
class Experiment(Report):
    """`gains` compares `baseline` with each other row. `model` is the PP model's own accuracy.

    `over_model` compares the model alone with the rows of `RIVALS`. If the model's trees were not
    scored because of the treebank's scheme, `other_scheme` says why.
    """

    gains: dict[str, Comparison]
    model: Evaluation
    over_model: dict[str, Comparison] = field(default_factory=dict)
    other_scheme: str | None = None

    @property
    def comparison(self) -> Comparison:
        """Of `baseline` with `predicted`."""
        return self.gains["predicted"]

    @property
    def scores(self) -> dict[str, Score]:
        """Each row of the table, by its name."""
        rows = {name: self.gains[name].after for name in TITLES if name in self.gains}
        return {"baseline": self.baseline} | rows

    @property
    def baseline(self) -> Score:
        return self.comparison.before

    @property
    def predicted(self) -> Score:
        return self.comparison.after

    @property
    def stacked(self) -> Score | None:
        return self.scores.get("stacked")

    @property
    def oracle(self) -> Score:
        return self.scores["oracle"]

    @property
    def model_alone(self) -> Score | None:
        return self.scores.get("model_alone")

    @property
    def p_value(self) -> float:
        """Of the change that PP arcs make to PP accuracy."""
        return self.comparison.p_value

    def as_dict(self) -> dict[str, Any]:
        rows = {name: score.as_dict() for name, score in self.scores.items()}
        gains, over_model = _without_scores(self.gains), _without_scores(self.over_model)
        rest = {"gains": gains, "over_model": over_model, "other_scheme": self.other_scheme}
        return rows | gains["predicted"] | rest | {"model": self.model.as_dict()}

    def page(self) -> Page:
        page = self.comparison.page()
        charted = {TITLES["baseline"]: self.baseline, TITLES["predicted"]: self.predicted}
        return replace(
            page,
            title="What PP arcs do for the parser",
            subtitle=" ".join([f"{page.subtitle}.", *self._remarks()]),
            table=self._table(),
            charts=score_charts(charted),
            reliability=self.model.reliability,
        )

    def __str__(self) -> str:
        gain = self.comparison
        summary = (
            f"Of {self.predicted.pps:,} PPs, PP arcs fixed {gain.fixed:,} and broke "
            f"{gain.broken:,}: PP errors {0 - gain.errors_removed:+.1f}%."
        )
        return "\n".join([format_table(self._table()), summary, *self._remarks(), *self._fixes()])

    def _table(self) -> list[list[str]]:
        heading, *rows = score_rows({TITLES[name]: score for name, score in self.scores.items()})
        table = [[*heading, "PP gain", "UAS gain", "LAS gain"]]
        for name, row in zip(self.scores, rows, strict=True):
            table.append(row + (_gain_cells(self.gains[name]) if name in self.gains else [""] * 3))
        if self.model_alone is None and not self.other_scheme:
            table.append([TITLES["model_alone"], "-", "-", f"{self.model.accuracy:.2f}", *[""] * 3])
        return table

    def _remarks(self) -> Iterator[str]:
        if self.other_scheme:
            yield f"The model alone is left out, because {self.other_scheme}."
        for name, gain in self.over_model.items():
            given = " from bare words" if name == "bare" else ""
            change = _change(gain.after.las - gain.before.las, gain.las_p_value)
            yield f"Against the model alone, the last parser's LAS{given} is {change}."

    def _fixes(self) -> Iterator[str]:
        """Two, from the sentences nearest to a dozen words, which read at a glance."""
        fixes = [example for example in self.comparison.changes.kept if example.outcome == "fixed"]
        for fix in sorted(fixes, key=lambda fix: abs(len(fix.sentence) - 12))[:2]:
            words = ["the root", *(f'"{word}"' for word in fix.sentence.words)]
            first, last = sorted([fix.preposition, fix.object])
            phrase = " ".join(fix.sentence.words[first - 1 : last])
            before, after = (words[arc.head or 0] for arc in fix.arcs)
            yield f"\nFixed by the hook: {fix.sentence.text}"
            yield f'  "{phrase}" moved from {before} to {after}'


def _gain_cells(gain: Comparison) -> list[str]:
    before, after = gain.before, gain.after
    return [
        _change(after.pp_accuracy - before.pp_accuracy, gain.p_value),
        _change(after.uas - before.uas, gain.uas_p_value),
        _change(after.las - before.las, gain.las_p_value),
    ]


def _change(points: float, p_value: float) -> str:
    return f"{points:+.2f} ({format_p(p_value)})"


def _without_scores(gains: dict[str, Comparison]) -> dict[str, dict[str, Any]]:
    return {
        name: {key: item for key, item in gain.as_dict().items() if key not in ("before", "after")}
        for name, gain in gains.items()
    }

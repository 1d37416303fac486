"""The result of an experiment: a parser alone, and what each other system gains on it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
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
}


@dataclass(frozen=True)
class Experiment(Report):
    """`gains` compares `baseline` with each other row. `model` is the PP model's own accuracy."""

    gains: dict[str, Comparison]
    model: Evaluation
    same_convention: bool = True  # whether the model's trees attach PPs as the treebank's do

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
        gains = {name: gain.as_dict() for name, gain in self.gains.items()}
        for gain in gains.values():
            del gain["before"], gain["after"]
        return rows | gains["predicted"] | {"gains": gains, "model": self.model.as_dict()}

    def page(self) -> Page:
        page = self.comparison.page()
        charted = {TITLES["baseline"]: self.baseline, TITLES["predicted"]: self.predicted}
        return replace(
            page,
            title="What PP arcs do for the parser",
            subtitle=". ".join([page.subtitle, *self._caveats()]),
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
        return "\n".join([format_table(self._table()), summary, *self._caveats(), *self._fixes()])

    def _table(self) -> list[list[str]]:
        heading, *rows = score_rows({TITLES[name]: score for name, score in self.scores.items()})
        table = [[*heading, "PP gain", "UAS gain"]]
        for name, row in zip(self.scores, rows, strict=True):
            table.append(row + (_gain_cells(self.gains[name]) if name in self.gains else ["", ""]))
        if self.model_alone is None:
            table.append([TITLES["model_alone"], "-", "-", f"{self.model.accuracy:.2f}", "", ""])
        return table

    def _caveats(self) -> Iterator[str]:
        if self.model_alone and not self.same_convention:
            yield "The model alone scores low because its trees follow another head convention."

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
        f"{after.pp_accuracy - before.pp_accuracy:+.2f} ({format_p(gain.p_value)})",
        f"{after.uas - before.uas:+.2f} ({format_p(gain.uas_p_value)})",
    ]

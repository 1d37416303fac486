"""Figures 3 and 4 of Belinkov et al., from the runs that have been made."""

from __future__ import annotations

import math
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from papers import belinkov
from papers.runs import Figures, Run

OURS, RELEARNED, PUBLISHED = "#2b6cb0", "#dd6b20", "#222222"


def draw(results: dict[str, Figures], folder: Path) -> None:
    def accuracy(run: Run | None) -> float:
        return results[run.key]["test"] if run and run.key in results else math.nan

    architectures, panels = _panels(3)
    for axes, (title, runs) in zip(panels, belinkov.ARCHITECTURE_RUNS.items(), strict=True):
        names = [name.upper() for name, run in runs.items() if run]
        axes.plot(names, [accuracy(run) for run in runs.values() if run], "o", color=OURS)
        if title in belinkov.LANGUAGES:
            _published(axes, "HPCD", belinkov.LANGUAGES[title].published["basic"])
        axes.set_title(title)
        axes.tick_params("x", labelrotation=45)
    panels[0].legend()
    _save(architectures, folder / "architectures.svg")

    relearning, panels = _panels(2)
    for axes, (title, language) in zip(panels, belinkov.LANGUAGES.items(), strict=True):
        for relearn, colour, row in ((False, OURS, "basic"), (True, RELEARNED, "relearning")):
            runs = [language.at_dimension(dim, relearn) for dim in belinkov.DIMENSIONS]
            label = "relearned" if relearn else "fixed"
            axes.plot(belinkov.DIMENSIONS, [*map(accuracy, runs)], "o-", color=colour, label=label)
            _published(axes, 100, language.published[row], colour, f"{label}, published")
        axes.set(title=title, xlabel="dimensions", xticks=belinkov.DIMENSIONS)
    panels[0].legend()
    _save(relearning, folder / "relearning.svg")


def _panels(count: int) -> tuple[Figure, list[Axes]]:
    figure = Figure((9, 3.2), layout="constrained")
    panels = list(figure.subplots(1, count))
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.3)
    panels[0].set_ylabel("test accuracy")
    return figure, panels


def _published(
    axes: Axes, x: str | int, y: float, colour: str = PUBLISHED, label: str = "published"
) -> None:
    axes.plot([x], [y], "x", color=colour, markersize=8, label=label)


def _save(figure: Figure, path: Path) -> None:
    with matplotlib.rc_context({"svg.hashsalt": "pparc", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})

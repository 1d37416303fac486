"""What a table can hold. A cell names the runs that it needs, and shows their figures."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import mean

from common import SEEDS
from papers.runs import Figures, Run

NOT_RUN = "not run"


@dataclass(frozen=True)
class Cell:
    runs: Sequence[Run]
    show: Callable[..., str]  # given each run's figures
    published: str = ""

    def text(self, results: dict[str, Figures]) -> str:
        figures = [results.get(run.key) for run in self.runs]
        ours = self.show(*figures) if all(figures) else NOT_RUN
        return f"{ours} ({self.published})" if self.published else ours


Table = list[list[Cell | str]]


def runs_of(table: Table) -> Iterator[Run]:
    return (run for row in table for cell in row if isinstance(cell, Cell) for run in cell.runs)


def rendered(table: Table, results: dict[str, Figures]) -> list[list[str]]:
    return [[c if isinstance(c, str) else c.text(results) for c in row] for row in table]


def figure(run: Run, published: float | None = None, name: str = "test", form: str = ".1f") -> Cell:
    theirs = "" if published is None else format(published, form)
    return Cell([run], lambda figures: format(figures[name], form), theirs)


def over_seeds(run: Run, name: str = "test", *, spread: bool = True) -> Cell:
    def show(*runs: Figures) -> str:
        values = [figures[name] for figures in runs]
        extremes = f" [{min(values):.1f}, {max(values):.1f}]"
        return f"{mean(values):.2f}{extremes if spread else ''}"

    return Cell([run.but(seed=seed) for seed in SEEDS], show)

"""The papers' main results beside ours, each over three seeds."""

from __future__ import annotations

from papers.belinkov import ARABIC, ENGLISH, RRR_HPCD
from papers.cells import Cell, Table, over_seeds
from papers.madhyastha import ARABIC_TENSOR, BACK_OFF, ENGLISH_TENSOR, RRR_TENSOR
from papers.runs import Run

TITLES = {ENGLISH.data: "English", ARABIC.data: "Arabic", "rrr": "RRR"}


def row(run: Run, published: str) -> list[Cell | str]:
    flags = [f"--vectors {run.vectors}"] if run.vectors else []
    flags += [f"--{name}" for name, _ in run.settings]
    return [
        TITLES[run.data],
        f"`{' '.join([run.model, *flags])}`",
        published,
        over_seeds(run),
        "–" if run.data == ARABIC.data else over_seeds(run, "without_of", spread=False),
    ]


TABLES: dict[str, Table] = {
    "summary": [
        ["Set", "Model", "Published", "Ours", 'Ours, without "of"'],
        row(ENGLISH.runs["basic"], "85.4"),
        row(ENGLISH.runs["full"], "88.7"),
        row(ENGLISH_TENSOR, "88.4"),
        row(ENGLISH.runs["svm"], "86.0"),
        row(ARABIC.runs["full"].but(vectors=None), "82.6"),
        row(ARABIC_TENSOR, "81.1"),
        row(BACK_OFF, "84.1"),
        row(RRR_HPCD, "85.6"),
        row(RRR_TENSOR, "85.0 to 86.1"),
    ],
}

"""The papers' main results beside ours, each over three seeds."""

from __future__ import annotations

from papers.belinkov import ARABIC, ENGLISH
from papers.cells import Cell, Table, over_seeds
from papers.madhyastha import BACK_OFF, RRR_HPCD, RRR_TENSOR
from papers.runs import DefaultRun, Run

TITLES = {ENGLISH.data: "English", ARABIC.data: "Arabic", "rrr": "RRR"}
TAGS_ALONE = "pos,next_pos"
ARABIC_VECTORS = "ar-counts.100+ar-text.50"


def row(run: Run, vectors: str, published: str) -> list[Cell | str]:
    flags = [f"--{name} {value}" for name, value in run.settings]
    return [
        TITLES[run.data],
        f"`{' '.join([run.model, *flags])}`",
        vectors,
        published,
        over_seeds(run),
        "–" if run.data == ARABIC.data else over_seeds(run, "without_of", spread=False),
    ]


TABLES: dict[str, Table] = {
    "summary": [
        ["Set", "Model", "Vectors", "Published", "Ours", 'Ours, without "of"'],
        row(DefaultRun(ENGLISH.data, "hpcd"), "`fast`", "88.7"),
        row(DefaultRun(ENGLISH.data, "hpcd").but(enrich=TAGS_ALONE), "`fast`", "–"),
        row(DefaultRun(ENGLISH.data, "tensor"), "`fast`", "88.4"),
        row(DefaultRun(ENGLISH.data, "tensor").but(enrich=TAGS_ALONE), "`fast`", "–"),
        row(ENGLISH.runs["svm"], "None", "86.0"),
        row(DefaultRun(ARABIC.data, "hpcd"), "From the data", "–"),
        row(DefaultRun(ARABIC.data, "hpcd", ARABIC_VECTORS), "From the data and text", "82.6"),
        row(DefaultRun(ARABIC.data, "tensor", ARABIC_VECTORS), "From the data and text", "81.1"),
        row(BACK_OFF, "None", "84.1"),
        row(RRR_HPCD, "`fast`", "85.6"),
        row(RRR_TENSOR, "`fast`", "85.0 to 86.1"),
    ],
}

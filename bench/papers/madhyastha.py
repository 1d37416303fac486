"""The tables of Madhyastha, Carreras and Quattoni (2017), with the figures of their slides."""

from __future__ import annotations

from papers.belinkov import ARABIC, ENGLISH, STANDARD
from papers.cells import Cell, Table, figure
from papers.runs import GENRES, DefaultRun, Run

PLAIN = Run("rrr", "tensor", STANDARD)
LINEAR, SYNTACTIC = PLAIN.but(vectors="skipgram.100"), PLAIN.but(vectors="bansal.100")
BACK_OFF = Run("rrr", "backoff")

RRR_TENSOR, RRR_HPCD = DefaultRun("rrr", "tensor"), DefaultRun("rrr", "hpcd")
ENRICHED = Run(ENGLISH.data, "tensor", STANDARD).but(enrich=True)
ENGLISH_TENSOR = ENRICHED.but(vectors=ENGLISH.syntactic, relearn=True)
ARABIC_TENSOR = Run(ARABIC.data, "tensor", ARABIC.syntactic).but(enrich=True, relearn=True)

NEWS = ENRICHED.but(vectors="skipgram-news.50")
NEWS_AND_WEB = ENRICHED.but(vectors="skipgram-news-web.50")


def on_dev(run: Run, published: float | None = None) -> Cell:
    return figure(run, published, "dev", ".2f")


def vector_types() -> Table:
    large = PLAIN.but(vectors="en.300")
    return [
        ["Vectors", "Published row", "n = 50", "n = 100", "n = 300"],
        [
            "`skipgram.100`",
            "Skip-gram, BLLIP",
            *(on_dev(LINEAR.but(dim=50), 83.23), on_dev(LINEAR, 83.77), "–"),
        ],
        [
            "`bansal.100`",
            "Skip-dep, BLLIP",
            on_dev(SYNTACTIC.but(dim=50), 85.52),
            *(on_dev(SYNTACTIC, 86.33), "–"),
        ],
        [
            "`skipgram.100+bansal.100`",
            "Skip-gram and Skip-dep, BLLIP",
            *("–", on_dev(PLAIN.but(vectors="skipgram.100+bansal.100", dim=100), 83.44), "–"),
        ],
        [
            "`en.100`; `en.300`",
            "Skip-gram, NYT",
            *(on_dev(PLAIN.but(dim=50), 84.76), on_dev(PLAIN, 85.06), on_dev(large, 85.15)),
        ],
    ]


def with_beta(beta: str) -> Run:
    run = SYNTACTIC.but(dim=50)
    return run if beta == "product" else run.but(beta=beta)


def compositions() -> Table:
    published = {"sum": 84.42, "concatenation": 84.94, "identity": 84.36, "product": 85.52}
    rows = ([beta, on_dev(with_beta(beta), value)] for beta, value in published.items())
    return [["β", "Dev accuracy"], *rows]


def rrr() -> Table:
    return [
        ["System", "Published row", "Test accuracy"],
        ["Tensor, `skipgram.100`", "Skip-gram, Wikipedia", figure(LINEAR, 84.96)],
        ["Tensor, `en.100`", "Skip-gram, NYT", figure(PLAIN, 85.11)],
        ["Tensor, `bansal.100`", "Skip-dep, BLLIP", figure(SYNTACTIC, 86.13)],
        ["Tensor, `fast`, enriched and relearned", "", figure(RRR_TENSOR)],
        ["HPCD full, `fast`", "Belinkov et al.", figure(RRR_HPCD, 85.6)],
        ["Back-off", "Collins and Brooks", figure(BACK_OFF, 84.1)],
    ]


def multiple_heads() -> Table:
    def cells(run: Run, published: float | None) -> list[Cell]:
        return [figure(run, published), Cell([run], "{rank}; {strength:g}".format_map)]

    table: Table = [["Tensor", "Arabic", "Rank; λ", "English", "Rank; λ"]]
    for title, changes, arabic, english in (
        ("n = 50, ℓ2", {"dim": 50, "penalty": "l2"}, None, 87.8),
        ("n = 50, nuclear norm", {"dim": 50}, None, 88.3),
        ("n = 100, nuclear norm", {}, 81.1, 88.4),
        ("n = 50, nuclear norm, no positions", {"dim": 50, "position": False}, None, None),
    ):
        runs = ARABIC_TENSOR.but(**changes), ENGLISH_TENSOR.but(**changes)
        table.append([title, *cells(runs[0], arabic), *cells(runs[1], english)])
    return table


def domains() -> Table:
    def row(title: str, run: Run, *published: float | None) -> list[Cell | str]:
        news, *genres, web = published or [None] * 7
        return [
            title,
            figure(run, news),
            *(figure(run, value, genre) for genre, value in zip(GENRES, genres, strict=True)),
            Cell([run], "{web[test]:.1f}".format_map, str(web or "")),
        ]

    return [
        ["Model", "Newswire", *map(str.capitalize, GENRES), "All web"],
        row("Tensor, newswire vectors", NEWS, 89.0, 82.7, 82.6, 87.4, 82.5, 86.3, 84.2),
        row("Tensor, with web text too", NEWS_AND_WEB, 88.9, 83.3, 85.2, 90.1, 85.9, 86.6, 86.1),
        row("Tensor, `en.100`", ENRICHED),
        row("Closest", ENGLISH.runs["closest"]),
    ]


TABLES = {
    "vector-types": vector_types(),
    "compositions": compositions(),
    "rrr": rrr(),
    "multiple-heads": multiple_heads(),
    "domains": domains(),
}

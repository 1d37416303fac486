"""The tables of Belinkov, Lei, Barzilay and Globerson (2014), with the figures they published."""

from __future__ import annotations

from dataclasses import dataclass

from papers.cells import Cell, Table, figure
from papers.runs import Census, ParserRun, Run

STANDARD = "en.100"
DIMENSIONS = (25, 50, 100)
ARCHITECTURES = ("hc", "hpc", "hpct", "hpcl", "hpcn", "hpcd", "hpcdn")
SVM_TEMPLATES = "treebank wordnet verbnet"

# Each row's title, and its published accuracy in Arabic and English.
ROWS = {
    "closest": ("Closest", 62.7, 81.7),
    "svm": ("SVM", 77.0, 86.0),
    "svm vectors": ("SVM with word vectors", 77.5, 85.9),
    "svm clusters": ("SVM with Brown clusters", 78.0, 85.7),
    "svm prefixes": ("SVM with clusters and prefixes", 77.0, 85.7),
    "basic": ("HPCD basic", 77.1, 85.4),
    "pos": ("HPCD with POS", 78.5, 86.4),
    "next pos": ("HPCD with POS and next POS", 79.7, 87.5),
    "enriching": ("HPCD with all enrichment", 80.4, 87.7),
    "syntactic": ("HPCD with syntactic vectors", 79.1, 87.1),
    "relearning": ("HPCD with relearning", 80.0, 86.6),
    "syntactic relearning": ("HPCD with syntactic vectors and relearning", 80.7, 87.7),
    "enriching relearning": ("HPCD with enrichment and relearning", 81.7, 88.1),
    "full": ("HPCD full", 82.6, 88.7),
}


@dataclass
class Language:
    """A data set, and the vectors that stand in for the paper's standard and syntactic ones."""

    data: str
    standard: str
    syntactic: str
    column: int  # in ROWS

    def __post_init__(self) -> None:
        self.published = {name: row[self.column] for name, row in ROWS.items()}
        basic = Run(self.data, "hpcd", self.standard)
        syntactic = basic.but(vectors=self.syntactic)
        svm = Run(self.data, "svm").but(templates="treebank")
        self.runs = {
            "closest": Run(self.data, "closest"),
            "svm": svm,
            "svm vectors": svm.but(vectors=self.standard, templates="treebank vectors"),
            "basic": basic,
            "pos": basic.but(enrich="pos"),
            "next pos": basic.but(enrich="pos,next_pos"),
            "enriching": basic.but(enrich=True),
            "syntactic": syntactic,
            "relearning": basic.but(relearn=True),
            "syntactic relearning": syntactic.but(relearn=True),
            "enriching relearning": basic.but(enrich=True, relearn=True),
            "full": syntactic.but(enrich=True, relearn=True),
        }
        if self.data == "belinkov-ar":  # with no lexicons or clusters, the tags are everything
            self.runs["next pos"] = self.runs["enriching"]
            return
        clustered = svm.but(clusters="rrr:clusters")
        self.runs |= {
            "svm": Run(self.data, "svm"),
            "svm vectors": Run(self.data, "svm", self.standard),
            "svm clusters": clustered.but(templates=f"{SVM_TEMPLATES} clusters"),
            "svm prefixes": clustered.but(templates=f"{SVM_TEMPLATES} clusters prefixes"),
        }

    def cell(self, row: str) -> Cell | str:
        return figure(self.runs[row], self.published[row]) if row in self.runs else "–"

    def at_dimension(self, dim: int, relearn: bool) -> Run:
        run = self.runs["relearning" if relearn else "basic"]
        return run if dim == 100 else run.but(dim=dim)


ARABIC = Language("belinkov-ar", "ar-skipgram.100", "ar-counts.100", 1)
ENGLISH = Language("belinkov-en", STANDARD, "mixed.100", 2)
LANGUAGES = {"Arabic": ARABIC, "English": ENGLISH}

ARCHITECTURE_RUNS: dict[str, dict[str, Run | None]] = {
    title: {
        name: None if name.endswith("n") else language.runs["basic"].but(model=name)
        for name in ARCHITECTURES
    }
    for title, language in LANGUAGES.items()
} | {"EWT": {name: Run("ewt", name, STANDARD) for name in ARCHITECTURES}}


def by_language(*rows: str) -> Table:
    body = ([ROWS[row][0], *(one.cell(row) for one in LANGUAGES.values())] for row in rows)
    return [["System", *LANGUAGES], *body]


def table_2() -> Table:
    published = {
        "instances": (42_387, 3_917, 35_359, 1_951),
        "candidates": (4.5, 4.3, 3.7, 3.6),
        "words": (8_230, 2_944, 11_429, 2_440),
        "heads": (8_225, 2_936, 10_395, 2_133),
        "prepositions": (13, 10, 72, 46),
        "children": (4_222, 1_424, 5_504, 983),
    }
    titles = {"instances": "Instances", "candidates": "Candidates per instance"}
    parts = {
        f"{title} {part}": Census(language.data, part)
        for title, language in LANGUAGES.items()
        for part in ("train", "test")
    }
    table: Table = [["", *parts]]
    for name, values in published.items():
        form = ".1f" if name == "candidates" else ","
        cells = (figure(*pair, name, form) for pair in zip(parts.values(), values, strict=True))
        table.append([titles.get(name, f"Distinct {name}"), *cells])
    return table


def table_6() -> Table:
    hpcd = ParserRun("ewt", "hpcd").but(enrich=True, relearn=True)
    treebanks = {
        "English EWT": hpcd.but(vectors=STANDARD),
        "Arabic PADT": hpcd.but(data="padt"),
        "French Sequoia, SUD": hpcd.but(data="sequoia-sud"),
    }
    systems = ("alone", "predicted", "oracle")
    table: Table = [
        ["UAS / PP accuracy", "Parser", "With HPCD's arcs", "With oracle arcs", "p of HPCD's gain"],
        ["Published: RBG, English", "93.96 / 88.4", "94.05 / 90.1", "94.42 / –", ""],
        ["Published: RBG, Arabic", "87.70 / 80.3", "87.95 / 82.7", "89.09 / –", ""],
    ]
    for title, run in treebanks.items():
        forms = [f"{{{system}_uas:.2f}} / {{{system}_pp:.1f}}" for system in systems]
        forms.append("{uas_p_value:.2g} / {pp_p_value:.2g}")
        table.append([title, *(Cell([run], form.format_map) for form in forms)])
    return table


def table_8() -> Table:
    linear = ENGLISH.runs["basic"].but(vectors="skipgram.100")
    syntactic = linear.but(vectors="bansal.100")
    same_text = [linear, syntactic, syntactic.but(relearn=True)]
    column = ["English, `nltk_data` alone", *map(figure, same_text)]
    table = by_language("basic", "syntactic", "syntactic relearning")
    return [[*row, cell] for row, cell in zip(table, column, strict=True)]


def figure_3() -> Table:
    rows = (
        [title, *(figure(run) if run else "–" for run in runs.values())]
        for title, runs in ARCHITECTURE_RUNS.items()
    )
    return [["", *map(str.upper, ARCHITECTURES)], *rows]


def figure_4() -> Table:
    table: Table = [["Dimensions", *map(str, DIMENSIONS)]]
    for title, language in LANGUAGES.items():
        for relearn, how in ((False, "fixed"), (True, "relearned")):
            cells = (figure(language.at_dimension(dim, relearn)) for dim in DIMENSIONS)
            table.append([f"{title}, {how}", *cells])
    return table


TABLES = {
    "table-2": table_2(),
    "table-5": by_language(
        *("closest", "svm", "svm vectors", "svm clusters", "svm prefixes"),
        *("basic", "enriching", "syntactic", "relearning", "full"),
    ),
    "table-6": table_6(),
    "table-7": by_language("basic", "pos", "next pos", "enriching", "enriching relearning", "full"),
    "table-8": table_8(),
    "figure-3": figure_3(),
    "figure-4": figure_4(),
}

"""Reproduce both papers' tables and plots, into docs/papers.md and bench/papers/README.md.

    PPARC_DATA=data NLTK_DATA=nltk_data python bench/reproduce.py --work work
    PPARC_DATA=data python bench/reproduce.py summary --again    # the main table alone

Each run is kept in bench/results/papers.json, and vectors in the work folder, so the command can be
stopped and started again. With --again, the runs of the named tables are measured afresh.
"""

import argparse
import functools
import logging
from pathlib import Path

from build_vectors import Builder
from common import ROOT, Results, publish
from papers import belinkov, madhyastha, plots, summary
from papers.cells import Table, rendered, runs_of
from papers.runs import Figures
from pparc.base.errors import PparcError

TABLES: dict[str, Table] = summary.TABLES | belinkov.TABLES | madhyastha.TABLES
IN_THE_MANUAL, DETAILS = ("summary", "table-6"), "../bench/papers/README.md"


def write_page(results: Results) -> None:
    figures = results.all()
    for name, table in TABLES.items():
        publish("papers.md" if name in IN_THE_MANUAL else DETAILS, name, rendered(table, figures))
    main_runs = {run.key for run in runs_of(TABLES["summary"])}
    other_runs = {run.key for table in TABLES.values() for run in runs_of(table)} - main_runs
    heading = ["Runs", "Made", "CPU minutes of training", "Hardware", "Commits"]
    rows = [
        ["Of the main table", *cost(main_runs, figures)],
        ["The rest", *cost(other_runs, figures)],
    ]
    publish(DETAILS, "cost", [heading, *rows])
    plots.draw(figures, ROOT / "bench" / "papers")


def cost(wanted: set[str], figures: dict[str, Figures]) -> list[str]:
    made = [figures[key] for key in wanted & figures.keys()]
    minutes = sum(run.get("cpu_seconds", 0) for run in made) / 60
    origins = ("; ".join(sorted({run[key] for run in made})) for key in ("hardware", "commit"))
    return [f"{len(made)} of {len(wanted)}", f"{minutes:.0f}", *origins]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", nargs="*", help=f"by default all of: {', '.join(TABLES)}")
    parser.add_argument("--work", type=Path, default=ROOT / "work", help="for corpora and vectors")
    parser.add_argument("--spacy-model", type=Path, help="en_core_web_lg, if it is not installed")
    parser.add_argument("--again", action="store_true", help="replace figures that are recorded")
    parser.add_argument("--page-only", action="store_true", help="train nothing")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - TABLES.keys():
        parser.error(f"there is no table {min(unknown)!r}")
    logging.basicConfig(format="%(message)s")
    builder, results = Builder(arguments.work, arguments.spacy_model), Results("papers")

    names = [] if arguments.page_only else arguments.tables or TABLES
    try:
        for key, run in {run.key: run for name in names for run in runs_of(TABLES[name])}.items():
            measure = functools.partial(run.measure, builder.build)
            results.measure(key, measure, again=arguments.again)
    except PparcError as error:
        raise SystemExit(str(error)) from None
    finally:
        write_page(results)


if __name__ == "__main__":
    main()

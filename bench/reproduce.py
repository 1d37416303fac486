"""Reproduce both papers' tables and plots, into docs/papers.md and bench/papers/README.md.

    PPARC_DATA=data NLTK_DATA=nltk_data python bench/reproduce.py --work work

Each run is kept in bench/results/papers.json, and vectors in the work folder, so the command can be
stopped and started again. Delete that file to measure everything afresh.
"""

import argparse
import functools
import logging
from pathlib import Path

from build_vectors import Builder
from common import ROOT, Results, publish
from papers import belinkov, madhyastha, plots, summary
from papers.cells import Table, rendered, runs_of
from pparc.base.errors import PparcError

TABLES: dict[str, Table] = summary.TABLES | belinkov.TABLES | madhyastha.TABLES
IN_THE_MANUAL, DETAILS = ("summary", "table-6"), "../bench/papers/README.md"


def write_page(results: Results) -> None:
    figures = results.all()
    for name, table in TABLES.items():
        publish("papers.md" if name in IN_THE_MANUAL else DETAILS, name, rendered(table, figures))
    wanted = {run.key for table in TABLES.values() for run in runs_of(table)}
    made = [figures[key] for key in wanted & figures.keys()]
    minutes = sum(run.get("cpu_seconds", 0) for run in made) / 60
    origins = ("; ".join(sorted({run[key] for run in made})) for key in ("hardware", "commit"))
    heading = ["Runs made", "CPU minutes of training", "Hardware", "Commits"]
    row = [f"{len(made)} of {len(wanted)}", f"{minutes:.0f}", *origins]
    publish(DETAILS, "cost", [heading, row])
    plots.draw(figures, ROOT / "bench" / "papers")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", nargs="*", help=f"by default all of: {', '.join(TABLES)}")
    parser.add_argument("--work", type=Path, default=ROOT / "work", help="for corpora and vectors")
    parser.add_argument("--spacy-model", type=Path, help="en_core_web_lg, if it is not installed")
    parser.add_argument("--page-only", action="store_true", help="train nothing")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - TABLES.keys():
        parser.error(f"there is no table {min(unknown)!r}")
    logging.basicConfig(format="%(message)s")
    builder, results = Builder(arguments.work, arguments.spacy_model), Results("papers")

    try:
        for name in [] if arguments.page_only else arguments.tables or TABLES:
            for run in runs_of(TABLES[name]):
                results.measure(run.key, functools.partial(run.measure, builder.build))
    except PparcError as error:
        raise SystemExit(str(error)) from None
    finally:
        write_page(results)


if __name__ == "__main__":
    main()

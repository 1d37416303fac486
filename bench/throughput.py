"""pparc's speed beside PyTorch, UDPipe and spaCy, and how it scales.

    python bench/throughput.py                  # 5 to 20 minutes
    python bench/throughput.py --ratios         # the rows of the summary; about five minutes
    PPARC_ISA=avx2 python bench/throughput.py --ratios    # the peers are held to AVX2 too
    python bench/throughput.py hpcd attach      # rows by the start of their names
    python bench/throughput.py --quick --json

A run records its figures in bench/results/speed.json and docs/speed.md, unless it is --quick or
counts --cpu-time. bench/README.md has the method.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from dataclasses import fields
from functools import partial
from pathlib import Path

from speed import instructions  # isort: skip (it must come before the libraries that it sets up)

import torch

from common import ROOT, commit, hardware
from pparc.base.resources import thread_count
from speed import calls, composition, context, parsing, report, scale, tensor, text
from speed.race import Absent, Race
from speed.setting import Setting

TABLES = {
    "models": {
        "hpcd-training": composition.training,
        "hpcd-scoring": composition.scoring,
        "tensor-training": tensor.training,
        "tensor-scoring": tensor.scoring,
        "hook-batch": context.alone_and_batched,
        "hook-balanced": partial(context.alone_and_batched, model="balanced"),
    },
    "raw-text": {
        "attach-text": text.english,
        "attach-german": text.german,
        "attach-german-documents": partial(text.german, together=25),
    },
    "gains": {"table-threads": text.threads, "table-dask": text.dask, "table-spark": text.spark},
    "pipelines": {
        "attach-encoder": parsing.with_encoder,
        "attach-plain": parsing.without_encoder,
        "parser-first-order": parsing.first_order,
        "parser-bundled": parsing.bundled,
        "parser-training": parsing.training,
    },
    "first-pass": {"first-pass": scale.first_pass},
    "streaming": {"scale-streaming": scale.streaming},
    "parquet": {"scale-parquet": text.to_parquet},
    "calls": {"calls": calls.documented_calls},
}
ROWS = {name: row for rows in TABLES.values() for name, row in rows.items()}


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("rows", nargs="*", help=f"by default all of: {', '.join(ROWS)}")
    add("--ratios", action="store_true", help="only the rows that the summary needs")
    add("--quick", action="store_true", help="little data and one run, to see that all works")
    add("--json", action="store_true", help="print JSON")
    add("--cpu-time", action="store_true", help="on one thread only, for a busy machine")
    add("--repeats", type=int, default=3)
    add("--work", type=Path, default=ROOT / "work", help="for the parsers that this trains")
    add("--vectors", dest="word_vectors", metavar="FILE", help="by default, 100 random dimensions")
    add("--parser", default="fast", metavar="FILE", help="a model that parses; by default, fast")
    add("--first-order", metavar="FILE", help="a parser; by default, one is trained on EWT")
    add("--accurate", default="accurate", metavar="FILE", help="a PP model with an encoder")
    add("--spacy-small", default="en_core_web_sm", metavar="NAME|FOLDER")
    add(
        "--spacy-python",
        default=os.environ.get("PPARC_SPACY_PYTHON"),
        metavar="PYTHON",
        help="of an environment with en_core_web_trf; by default, $PPARC_SPACY_PYTHON",
    )
    add("--stream-words", type=int, default=40_000, help="of the smaller stream")
    options = parser.parse_args()
    for start in options.rows:
        if not any(name.startswith(start) for name in ROWS):
            parser.error(f"no row starts with {start!r}")
    if options.repeats < 1 or options.stream_words < 100:
        parser.error("give at least one repeat, and a stream of at least 100 words")
    return options


def main() -> None:
    options = arguments()
    names = [name for name in ROWS if name.startswith(tuple(options.rows) or "")]
    if options.ratios:
        names = [name for name in names if name in {row for _, row, _ in report.RATIOS}]
    suffix = report.AVX2 if instructions.HELD_TO_AVX2 else ""
    threads = [1] if options.cpu_time or thread_count() == 1 else [1, 2]
    options.clock = time.process_time if options.cpu_time else time.perf_counter
    log = sys.stderr if options.json else sys.stdout
    print(hardware(), file=log)
    torch.set_num_threads(1)

    results, skipped = {}, {}
    with tempfile.TemporaryDirectory() as temporary:
        options.temporary = Path(temporary)
        setting = Setting(**{field.name: getattr(options, field.name) for field in fields(Setting)})
        for name in names:
            try:
                result = ROWS[name](setting)
            except Absent as reason:
                skipped[name] = {"skipped": str(reason)}
                print(f"\n{name}: skipped, as {reason}", file=log)
                continue
            if isinstance(result, Race):
                result = result.run(1 if options.quick else options.repeats, threads, options.clock)
            name += suffix
            result = results[name] = result | {"hardware": hardware(), "commit": commit()}
            print(f"\n{report.as_text(result)}", file=log, flush=True)
            if not (options.quick or options.cpu_time):
                report.record({name: results[name]}, {g: list(rows) for g, rows in TABLES.items()})
    if options.ratios:
        print("", *("  ".join(row) for row in report.ratios(results)[1:]), sep="\n", file=log)
    if options.json:
        print(json.dumps(results | skipped, indent=1))


if __name__ == "__main__":
    main()

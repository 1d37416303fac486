"""`pparc experiment` on several treebanks, for docs/accuracy.md. Resumable.

The stage `ewt` needs the vectors `en.300` of build_vectors.py. Stanza and supar are in
neural_parsers.py, which adds its rows to the same results.
"""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import pparc
from common import Results, arguments, change, data, p_values, publish

RESULTS = Results("parsers")
TREEBANKS = {
    "ewt": "English EWT",
    "sequoia": "French Sequoia",
    "sequoia-sud": "French Sequoia, in SUD",
    "padt": "Arabic PADT",
    "hindi-pud": "Hindi PUD",
}


def experiment(name: str, work: Path) -> dict[str, Any]:
    """`pparc experiment` as a user runs it."""
    if name == "hindi-pud":  # One file: the first 800 sentences train, the rest test.
        sentences = data("hindi-pud:test")
        for split, part in [("train", sentences[:800]), ("test", sentences[800:])]:
            pparc.write_treebank(part, work / f"hindi-{split}.conllu")
        flags = ["--train", work / "hindi-train.conllu", "--test", work / "hindi-test.conllu"]
    elif name == "padt":  # It has no training file.
        flags = ["--train", "padt:dev", "--test", "padt:test"]
    else:
        flags = [item for s in ("train", "dev", "test") for item in (f"--{s}", f"{name}:{s}")]
    if name == "ewt":
        flags += ["--vectors", work / "vectors" / "en.300.bin"]
    command = [sys.executable, "-m", "pparc", "experiment", *flags, "--json", "--threads", "1"]
    command += ["--html", work / f"{name}.html"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    result = json.loads(output)
    rows = {"before": "baseline", "after": "predicted", "oracle": "oracle"}
    return {
        **{
            key: {n: result[row][n] for n in ("uas", "las", "pp_accuracy")}
            for key, row in rows.items()
        },
        **{
            name: result[name]
            for name in ("fixed", "broken", "errors_removed", "p_value", "uas_p_value")
        },
        "model": result["model"]["accuracy"],
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_megabytes": usage.ru_maxrss / 1024,
    }


def write_table() -> None:
    table = [["Treebank", "PP accuracy", "UAS", "p, PP / UAS", "Oracle UAS", "CPU minutes"]]
    for name, title in TREEBANKS.items():
        if run := RESULTS.all().get(f"experiment/{name}"):
            changes = change(run, "pp_accuracy"), change(run, "uas")
            oracle, minutes = run["oracle"]["uas"], run["cpu_seconds"] / 60
            table.append([title, *changes, p_values(run), f"{oracle:.1f}", f"{minutes:.1f}"])
    publish("accuracy.md", "experiments", table)


def main() -> None:
    options = arguments(__doc__, TREEBANKS).parse_args()
    for name in options.stages or TREEBANKS:
        RESULTS.measure(f"experiment/{name}", partial(experiment, name, options.work))
        write_table()


if __name__ == "__main__":
    main()

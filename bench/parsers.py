"""What pparc does for parsers, for docs/accuracy.md. Resumable.

Repair is in treebanks.py. Stanza and supar are in neural_parsers.py, which adds its rows
to the same results.
"""

import functools
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pparc
from accuracy import averaged, on_ewt
from common import Results, arguments, data, figures, must_build, publish, shared_vectors
from english import English

RESULTS = Results("parsers")
MODELS: dict[str, Callable[[English, int], pparc.Model]] = {
    "en.100": on_ewt,
    "averaged": partial(averaged, "ewt/en.100"),
    "encoder": English.teacher,
}
HOOKS = {
    "rich": lambda model: [pparc.PPArcHook(model)],
    "plain": lambda model: [pparc.PPArcHook(model, mode="plain")],
    "stack": lambda model: [pparc.PPArcHook(model), pparc.StackHook(model)],
}
# The parser's order, the PP model, the hooks, and whether the parser predicts its own tags.
CONDITIONS = {
    "order 1, PP arcs": (1, "en.100", "rich", False),
    "order 1, the paper's one feature": (1, "en.100", "plain", False),
    "order 2, PP arcs": (2, "en.100", "rich", False),
    "order 3, PP arcs": (3, "en.100", "rich", False),
    "order 3, the paper's one feature": (3, "en.100", "plain", False),
    "order 3, PP arcs and stacked heads": (3, "en.100", "stack", False),
    "order 3, PP arcs of three rankers": (3, "averaged", "rich", False),
    "order 3, PP arcs with an encoder": (3, "encoder", "rich", False),
    "order 3, own tags, PP arcs": (3, "en.100", "rich", True),
}
TREEBANKS = ("sequoia", "sequoia-sud", "padt", "hindi-pud")


class Ours:
    def __init__(self, english: English) -> None:
        self.english = english
        self.model = functools.cache(lambda name, seed: MODELS[name](english, seed))

    def parses(
        self, seed: int, order: int, own_tags: bool, model: str = "", hooks: str = ""
    ) -> dict[str, Path]:
        """Dev and test as one of our parsers reads them."""
        name = f"{seed}-{order}-{own_tags:d}-{model}-{hooks}"
        paths = {s: self.english.work / "parses" / f"{name}.{s}.conllu" for s in ("dev", "test")}
        if must_build(paths["test"]):
            its_hooks = []
            if hooks:
                its_hooks = HOOKS[hooks](self.model(model, seed).set_params(threads=1))
            settings = {"order": order, "predicted_tags": own_tags, "seed": seed, "threads": 1}
            parser = pparc.Parser(its_hooks, vectors=shared_vectors(), **settings)
            parser.fit(self.english.train, self.english.dev)
            for split, path in paths.items():
                gold = data(f"ewt:{split}")
                words = [pparc.Sentence(s.words) for s in gold] if own_tags else gold
                pparc.write_treebank(parser.parse(words), path)
        return paths

    def measure(
        self, seed: int, order: int, model: str, hooks: str, own_tags: bool
    ) -> dict[str, Any]:
        alone, helped = (
            self.parses(seed, order, own_tags),
            self.parses(seed, order, own_tags, model, hooks),
        )
        return figures(pparc.compare(data("ewt:test"), alone["test"], helped["test"]))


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
        flags += ["--vectors", Path(os.environ["PPARC_DATA"], "vectors", "en.100.bin")]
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


def table_row(title: str, runs: list[dict[str, Any]]) -> list[str]:
    """Means over seeds, and the largest of their p-values."""

    def change(name: str) -> str:
        before, after = (statistics.mean(run[s][name] for run in runs) for s in ("before", "after"))
        return f"{before:.2f} → {after:.2f}"

    counts = " / ".join(
        f"{statistics.mean(run[n] for run in runs):.0f}" for n in ("fixed", "broken")
    )
    p_values = " / ".join(f"{max(run[n] for run in runs):.1g}" for n in ("p_value", "uas_p_value"))
    return [title, *map(change, ("uas", "las", "pp_accuracy")), counts, p_values, str(len(runs))]


def write_tables() -> None:
    heading = ["", "UAS", "LAS", "PP accuracy", "Fixed / broken", "p, PP / UAS", "Seeds"]
    everything = RESULTS.all()
    ours = [table_row(t, runs) for t in CONDITIONS if (runs := RESULTS.over_seeds(f"ours/{t}"))]
    publish("accuracy.md", "ours", [heading, *ours])
    experiments = [[*heading[:-1], "Oracle UAS", "CPU minutes", "Peak memory"]]
    for name in ("ewt", *TREEBANKS):
        if run := everything.get(f"experiment/{name}"):
            costs = f"{run['cpu_seconds'] / 60:.1f}", f"{run['peak_megabytes']:,.0f} MB"
            experiments.append(
                [*table_row(name, [run])[:-1], f"{run['oracle']['uas']:.2f}", *costs]
            )
    publish("accuracy.md", "experiments", experiments)


def main() -> None:
    stages = dict.fromkeys(["ewt", *TREEBANKS, *CONDITIONS])
    options = arguments(__doc__, stages).parse_args()
    ours = Ours(English(options.work))
    for stage in options.stages or stages:
        if stage in CONDITIONS:
            for seed in options.seeds:
                RESULTS.measure(
                    f"ours/{stage}/{seed}", partial(ours.measure, seed, *CONDITIONS[stage])
                )
        else:
            RESULTS.measure(f"experiment/{stage}", partial(experiment, stage, options.work))
        write_tables()


if __name__ == "__main__":
    main()

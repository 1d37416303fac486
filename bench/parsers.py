"""What the bundled models do for parsers, for docs/accuracy.md. Resumable.

The stages of treebanks give the rows of `pparc experiment` with its default flags. A model reads
each treebank once for all seeds. The stages `graph` and `transition` train the two example parsers
on EWT. Stanza and supar are in neural_parsers.py.
"""

import functools
import os
import runpy
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import numpy as np

import pparc
from common import ROOT, Results, arguments, data, figures, must_build, publish
from pparc.adapters.marked import MarkedHook
from pparc.adapters.rows import arc_rows
from pparc.experiment.hooking import pp_hooks
from pparc.experiment.running import Trial
from pparc.predicting.columns import annotate, annotate_out_of_fold

RESULTS = Results("parsers")
DECIDED: dict[pparc.Model, Any] = {}  # what all trials remember of the models' decisions
# Each has over 1,000 adpositions in its test file. They were chosen before any was measured.
TEN = [
    "cs_cac",
    "de_gsd",
    "es_gsd",
    "fa_seraji",
    "ga_idt",
    "hr_set",
    "ja_gsd",
    "no_bokmaal",
    "ro_rrt",
    "ru_taiga",
]


class Row(NamedTuple):
    title: str
    model: str
    treebanks: list[str]


ROWS = {
    "ewt": Row("English EWT", "balanced", ["ewt"]),
    "sequoia": Row("French Sequoia", "multilingual", ["sequoia"]),
    "sequoia-500": Row("Sequoia, 500 sentences", "multilingual", ["sequoia-500"]),
    "sequoia-sud": Row("French Sequoia, in SUD", "multilingual", ["sequoia-sud"]),
    "ten": Row("Ten languages", "multilingual", TEN),
    "ewt-fast": Row("English EWT", "fast", ["ewt"]),
}
OTHER_PARSERS = {
    "graph": "`graph_parser.py`",
    "transition-arcs": "`transition_parser.py`, without look-ahead",
    "transition": "`transition_parser.py`",
    "stanza": "Stanza",
    "supar": "supar",
}
EXAMPLES_EVERY = 4  # The examples are plain Python, so they learn from every fourth sentence.

Treebank = list[pparc.Sentence]


@functools.cache
def splits(name: str) -> dict[str, Treebank]:
    if name in TEN:
        test = data(Path(os.environ["PPARC_DATA"], "ud-many", f"{name}-ud-test.conllu.gz"))
        test = list(pparc.in_language(test, name.partition("_")[0]))
        return {"train": test[: len(test) // 2], "test": test[len(test) // 2 :]}
    if name == "sequoia-500":
        train = splits("sequoia")["train"]
        return splits("sequoia") | {"train": [train[i * len(train) // 500] for i in range(500)]}
    parts = {split: data(f"{name}:{split}") for split in ("train", "dev", "test")}
    language = "en" if name == "ewt" else "fr"
    return {split: list(pparc.in_language(part, language)) for split, part in parts.items()}


def cached_trees(path: Path, make: Callable[[], Treebank]) -> Path:
    if must_build(path):
        pparc.write_treebank(make(), path)
    return path


@functools.cache
def marked_hook(name: str, model: str, work: Path, stack: bool = False) -> MarkedHook:
    parts, paths = splits(name), []
    hooks = pp_hooks(bundled(model), parts["train"], None)
    for split, sentences in parts.items():
        mark = annotate_out_of_fold if split == "train" else annotate
        path = work / "parsers" / f"{name}.{model}.marked.{split}.conllu"
        paths.append(cached_trees(path, partial(mark, hooks[0], sentences, stack=True)))
    return MarkedHook(*paths, hook=hooks[stack])


@functools.cache
def bundled(model: str) -> pparc.Model:
    return pparc.load_model(model, threads=1)


def experiment(name: str, model: str, seed: int) -> dict[str, Any]:
    parts = splits(name)
    train, dev = parts["train"], parts.get("dev")
    trial = Trial(train, dev, parts["test"], pparc.Parser(seed=seed, threads=1))
    trial.decided = DECIDED
    trial.add_usual_rows(pp_hooks(bundled(model), train, dev))
    return {
        "seen": bundled(model).metadata.has_seen(train),
        "pps": sum(map(len, trial.gold_arcs())),
        **{row: figures(gain) for row, gain in trial.gains().items()},
        "over_model": {row: figures(gain) for row, gain in trial.over_model().items()},
    }


def example(name: str, seed: int, work: Path) -> dict[str, Any]:
    """An example parser, alone and with the default hook."""
    kind, _, variant = name.partition("-")
    code = runpy.run_path(str(ROOT / "examples" / f"{kind}_parser.py"))
    train, gold = splits("ewt")["train"][::EXAMPLES_EVERY], splits("ewt")["test"]
    unparsed = [sentence.blind() for sentence in gold]

    def alone() -> Treebank:
        rows = [np.zeros((0, 3), int)]
        parser = code["Perceptron"]().fit(train, rows * len(train), seed=seed)
        return parser.parse(unparsed, rows * len(gold))

    baseline = cached_trees(work / "parsers" / f"ewt.{kind}.{seed}.conllu", alone)
    hook = marked_hook("ewt", "balanced", work, False)
    if kind == "graph":
        parser = code["Perceptron"](len(hook.feature_names))
    else:
        title = "with the arcs' features" if variant else "with look-ahead too"
        parser = code["Perceptron"](hook.feature_names, code["VARIANTS"][title])
    parser.fit(train, hook.cross_fit(train), seed=seed)
    hooked = parser.parse(unparsed, arc_rows(hook, unparsed))
    return figures(pparc.compare(gold, baseline, hooked)) | {"sentences": len(train)}


def cell(gains: list[dict[str, Any]], side: str = "after") -> str:
    means = (mean(gain[side][measure] for gain in gains) for measure in ("uas", "pp_accuracy"))
    return "{:.1f} / {:.1f}".format(*means)


def largest(gains: list[dict[str, Any]], name: str) -> str:
    p_value = max(gain[name] for gain in gains)
    return "< 0.0001" if p_value < 0.0001 else f"{p_value:.1g}"


def removed(gains: list[dict[str, Any]]) -> str:
    return f"{mean(gain['errors_removed'] for gain in gains):.0f}%"


def las(gains: list[dict[str, Any]], side: str = "after") -> float:
    return mean(gain[side]["las"] for gain in gains)


def against_model(runs: list[dict[str, Any]], row: str) -> list[str]:
    """The cells for one kind of input: the model's LAS, and the stacked parser's."""
    gains = [run["over_model"][row] for run in runs if run["over_model"]]
    return [f"{las(gains, 'before'):.1f}" if gains else "-", f"{las([r[row] for r in runs]):.1f}"]


def write_tables() -> None:
    labels = ["Treebank", "Model", "Seeds"]
    scores = [[*labels, "Alone", "PP arcs", "Stacked", "Oracle", "PP errors removed", "p"]]
    stacked = [[*labels, "Alone, tagged", "Model, tagged", "Stacked, tagged"]]
    stacked[0] += ["Model, bare", "Stacked, bare", "Gain, bare", "p"]
    for title, model, names in ROWS.values():
        each = [RESULTS.over_seeds(f"experiment/{name}/{model}") for name in names]
        if not (seeds := min(map(len, each))):
            continue
        runs = [run for own in each for run in own[:seeds]]
        arcs, *others = ([run[row] for run in runs] for row in ("predicted", "stacked", "oracle"))
        labels = [title + " (seen)" * runs[0]["seen"], f"`{model}`", str(seeds)]
        cells = cell(arcs, "before"), *map(cell, (arcs, *others))
        scores.append([*labels, *cells, removed(arcs), largest(arcs, "p_value")])

        lead = ["-", "-"]
        if runs[0]["over_model"]:
            bare = [[run["over_model"]["bare"] for run in own[:seeds]] for own in each]
            gains = [las(own) - las(own, "before") for own in bare]
            lead = [f"{mean(gains):+.1f}", largest(bare[0], "las_p_value")]
            if len(gains) > 1:
                lead = [f"{lead[0]} ({min(gains):+.1f} to {max(gains):+.1f})", "-"]
        cells = *against_model(runs, "stacked"), *against_model(runs, "bare")
        stacked.append([*labels, f"{las(arcs, 'before'):.1f}", *cells, *lead])
    publish("accuracy.md", "experiments", scores)
    publish("accuracy.md", "stacked", stacked)

    table = [["Parser", "Sentences", "Seeds", "Alone", "PP arcs", "PP errors removed", "p"]]
    for name, title in OTHER_PARSERS.items():
        if runs := RESULTS.over_seeds(f"other/{name}"):
            cells = cell(runs, "before"), cell(runs), removed(runs), largest(runs, "p_value")
            table.append([title, f"{runs[0]['sentences']:,}", str(len(runs)), *cells])
    publish("accuracy.md", "other parsers", table)


def main() -> None:
    stages = ROWS | dict.fromkeys(["graph", "transition", "transition-arcs"])
    options = arguments(__doc__, stages).parse_args()
    for stage in options.stages or stages:
        row = stages[stage]
        for name, seed in product(row.treebanks if row else [stage], options.seeds):
            if row:
                run = partial(experiment, name, row.model, seed)
                RESULTS.measure(f"experiment/{name}/{row.model}/{seed}", run)
            else:
                RESULTS.measure(f"other/{name}/{seed}", partial(example, name, seed, options.work))
    write_tables()


if __name__ == "__main__":
    main()

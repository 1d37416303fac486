"""What the bundled models do for parsers, for docs/accuracy.md. Resumable.

The stages of treebanks give the rows of `pparc experiment` with its default flags. To save time, a
model marks each treebank once, as `pparc predict --stack` does, and all parsers and seeds read
those marks. The stages `graph` and `transition` train the two example parsers on EWT.
Stanza and supar are in neural_parsers.py.
"""

import functools
import os
import runpy
import warnings
from collections.abc import Callable
from functools import partial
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
    "ewt-fast": Row("English EWT", "fast", ["ewt"]),
    "ewt-accurate": Row("English EWT", "accurate", ["ewt"]),
    "sequoia": Row("French Sequoia", "multilingual", ["sequoia"]),
    "sequoia-sud": Row("French Sequoia, in SUD", "multilingual", ["sequoia-sud"]),
    "ten": Row("Ten languages", "multilingual", TEN),
    "afrikaans": Row("Afrikaans AfriBooms", "multilingual", ["af_afribooms"]),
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
    if "_" not in name:
        return {split: data(f"{name}:{split}") for split in ("train", "dev", "test")}
    folder = Path(os.environ["PPARC_DATA"], "ud-many")
    test = data(folder / f"{name}-ud-test.conllu.gz")
    if name in TEN:
        return {"train": test[: len(test) // 2], "test": test[len(test) // 2 :]}
    return {s: data(folder / f"{name}-ud-{s}.conllu.gz") for s in ("train", "dev")} | {"test": test}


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


def trial_of(name: str, seed: int) -> Trial:
    parts = splits(name)
    return Trial(
        parts["train"], parts.get("dev"), parts["test"], pparc.Parser(seed=seed, threads=1)
    )


def without_model(name: str, seed: int, work: Path) -> dict[str, Path]:
    """The parses of the parser alone and of the oracle."""
    trial = trial_of(name, seed)
    parser = functools.cache(lambda: trial.add_parser("baseline", []))
    return {
        row: cached_trees(
            work / "parsers" / f"{name}.{row}.{seed}.conllu",
            lambda pins=pins: parser().parse(trial.unparsed, pins),
        )
        for row, pins in [("baseline", None), ("oracle", trial.gold_arcs())]
    }


def experiment(name: str, model: str, seed: int, work: Path) -> dict[str, Any]:
    trial, parses = trial_of(name, seed), without_model(name, seed, work)

    def parse(*stacks: bool) -> Treebank:
        hooks = [marked_hook(name, model, work, stack) for stack in stacks]
        return trial.parser.with_hooks(hooks).fit(trial.train, trial.dev).parse(trial.unparsed)

    for row, tail, make in [
        ("predicted", seed, lambda: parse(False)),
        ("stacked", seed, lambda: parse(False, True)),
        ("model_alone", "all", lambda: pparc.load_parser(model, threads=1).parse(trial.unparsed)),
    ]:
        parses[row] = cached_trees(work / "parsers" / f"{name}.{model}.{row}.{tail}.conllu", make)
    baseline = pparc.read_treebank(parses.pop("baseline"))
    warnings.filterwarnings("ignore", "the gold trees and the parse disagree")  # the model, in SUD
    return {
        "seen": bundled(model).metadata.has_seen(trial.train),
        "pps": sum(map(len, trial.gold_arcs())),
        **{row: figures(pparc.compare(trial.gold, baseline, path)) for row, path in parses.items()},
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


def write_tables() -> None:
    scores = [["Treebank", "Model", "Alone", "PP arcs", "Stacked", "Oracle", "Model alone"]]
    gains = [["Treebank", "Model", "Seeds", "PP errors removed", "p", "UAS, stacked", "p"]]
    for title, model, names in ROWS.values():
        each = [RESULTS.over_seeds(f"experiment/{name}/{model}") for name in names]
        if not (seeds := min(map(len, each))):
            continue
        runs = [run for own in each for run in own[:seeds]]
        arcs, stacked, *others = (
            [run[row] for run in runs] for row in ("predicted", "stacked", "oracle", "model_alone")
        )
        labels = [title + " (seen)" * runs[0]["seen"], f"`{model}`"]
        scores.append([*labels, cell(arcs, "before"), *map(cell, (arcs, stacked, *others))])
        uas = mean(gain["after"]["uas"] - gain["before"]["uas"] for gain in stacked)
        pp_cells = removed(arcs), largest(arcs, "p_value")
        gains.append(
            [*labels, str(seeds), *pp_cells, f"{uas:+.1f}", largest(stacked, "uas_p_value")]
        )
    publish("accuracy.md", "experiments", scores)
    publish("accuracy.md", "gains", gains)

    table = [["Parser", "Sentences", "Seeds", "Alone", "PP arcs", "PP errors removed", "p"]]
    for name, title in OTHER_PARSERS.items():
        if runs := RESULTS.over_seeds(f"other/{name}"):
            cells = cell(runs, "before"), cell(runs), removed(runs), largest(runs, "p_value")
            table.append([title, f"{runs[0]['sentences']:,}", str(len(runs)), *cells])
    publish("accuracy.md", "other parsers", table)


def main() -> None:
    stages = ROWS | dict.fromkeys(["graph", "transition", "transition-arcs"])
    parser = arguments(__doc__, stages)
    parser.add_argument("--baselines", action="store_true", help="only parse without a model")
    options = parser.parse_args()
    for seed in options.seeds:
        for stage in options.stages or stages:
            if not (row := stages[stage]):
                if not options.baselines:
                    run = partial(example, stage, seed, options.work)
                    RESULTS.measure(f"other/{stage}/{seed}", run)
                continue
            for name in row.treebanks:
                without_model(name, seed, options.work)
                if not options.baselines:
                    run = partial(experiment, name, row.model, seed, options.work)
                    RESULTS.measure(f"experiment/{name}/{row.model}/{seed}", run)
    if not options.baselines:
        write_tables()


if __name__ == "__main__":
    main()

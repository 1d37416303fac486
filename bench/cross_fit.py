"""Which features should a parser train on: in sample, or out of fold?

    python bench/build_vectors.py work en.100
    python bench/cross_fit.py [--seeds 0 1 2]

Each seed trains a PP model on 2,062 sentences of EWT, and three parsers on each kind of features.
It takes about three minutes on one core, and rewrites the tables in docs/hook.md.
"""

import runpy
from functools import partial
from statistics import mean
from types import SimpleNamespace

import numpy as np

import pparc
from common import ROOT, Results, arguments, data, publish, vectors
from pparc.models.training.folds import FOLDS, across_folds, in_order, recalibrated

EXAMPLE = SimpleNamespace(**runpy.run_path(str(ROOT / "examples" / "graph_parser.py")))
MODELS = {
    "context": lambda work: pparc.ContextRanker(vectors(work / "vectors" / "en.100.bin")),
    "backoff": lambda _: pparc.BackOff(),
}


def perceptron(train, test, hook, rows, seed, scale=5, **training):
    parser = EXAMPLE.Perceptron(len(hook.feature_names), scale)
    return parser.fit(train, rows, seed=seed, **training).parse(test, hook.features(test))


def own_parser(train, test, hook, rows, seed):
    given = SimpleNamespace(
        feature_names=hook.feature_names, features=hook.features, cross_fit=lambda _: rows
    )
    return pparc.Parser([given], order=1, seed=seed, threads=1).fit(train).parse(test)


PARSERS = {
    "Plain perceptron": partial(perceptron, scale=1, margin=0, epochs=5),
    "The example": perceptron,
    "`Parser(order=1)`": own_parser,
}


def training_features(model, train):
    """The three kinds of out-of-fold features share their refits."""
    decider = {
        "Out of fold, the full model's calibration": lambda refitted, _: refitted,
        "Out of fold, recalibrated": partial(recalibrated, temperature=1),
        "The same at temperature 2 (`cross_fit`)": recalibrated,
    }

    def all_kinds(refitted, held_out):
        hooks = {kind: pparc.PPArcHook(make(refitted, held_out)) for kind, make in decider.items()}
        return {kind: hook.features(held_out.sentences) for kind, hook in hooks.items()}

    parts = across_folds(model, pparc.extract(train), FOLDS, all_kinds)
    return {
        "None": EXAMPLE.no_rows(train),
        "In sample": pparc.PPArcHook(model).features(train),
        **{kind: in_order((fold, rows[kind]) for fold, rows in parts) for kind in decider},
    }


def measure(kind, seed, work):
    # Runs of 50 from the whole file, so that every genre is there.
    train = [s for i, s in enumerate(data("ewt:train")) if i // 50 % 6 == 0][:2062]
    gold = data("ewt:test")
    test = [sentence.blind() for sentence in gold]
    model = MODELS[kind](work).set_params(seed=seed, tagger=False, threads=1).fit(train)
    hook = pparc.PPArcHook(model)
    figures = {"model": pparc.evaluate(model, gold).accuracy}
    for features, rows in training_features(model, train).items():
        for name, parse in PARSERS.items():
            score = pparc.score(gold, parse(train, test, hook, rows, seed))
            figures[f"{features}/{name}"] = [score.pp_accuracy, score.uas]
    return figures


def table(runs):
    def cell(key):
        return "{:.1f} / {:.1f}".format(*np.mean([run[key] for run in runs], axis=0))

    kinds = dict.fromkeys(key.partition("/")[0] for key in runs[0] if "/" in key)
    alone = f"The PP model alone: {mean(run['model'] for run in runs):.1f}"
    rows = [[kind, *(cell(f"{kind}/{parser}") for parser in PARSERS)] for kind in kinds]
    return [["Training features", *PARSERS], *rows, [alone, *[""] * len(PARSERS)]]


if __name__ == "__main__":
    options, results = arguments(__doc__, MODELS).parse_args(), Results("cross_fit")
    for kind in options.stages or MODELS:
        for seed in options.seeds:
            results.measure(f"{kind}/{seed}", partial(measure, kind, seed, options.work))
        publish("hook.md", f"cross fit, {kind}", table(results.over_seeds(kind)))

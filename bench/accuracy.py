"""The accuracy of the bundled English models, and of rankers on the papers' sets. Resumable.

It writes tables of docs/accuracy.md and bench/README.md.
The `context` rows need bench/build_vectors.py first.
"""

import functools
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import Any

import contrasts
import pparc
from common import (
    Results,
    arguments,
    cached_model,
    data,
    publish,
    vectors,
)
from whole_analysis import METRICS, invalid_percent, official_scores, parsed_from_text

RESULTS = Results("accuracy")
ENGLISH = ("fast", "balanced", "accurate")
ANALYSED_COLUMNS = ("lemmas", "tags", "fine_tags", "morphology", "heads", "relations")
DATA_TITLES = {"belinkov-en": "Belinkov English", "belinkov-ar": "Belinkov Arabic", "rrr": "RRR"}

Figures = dict[str, Any]


def context(source: str, work: Path, **settings: Any) -> pparc.Model:
    return pparc.ContextRanker(vectors(work / "vectors" / f"{source}.bin"), **settings)


def transformer(_: Path, epochs: int) -> pparc.Model:
    return pparc.TransformerRanker(frozen_layers=4, epochs=epochs, learning_rate=6e-5)


# By data set and name, a row's title and its untrained model.
TUPLE_ROWS: dict[str, tuple[str, Callable[[Path], pparc.Model]]] = {
    "belinkov-en/en.300": ("`context`, `en.300`", functools.partial(context, "en.300")),
    "belinkov-en/transformer": ("`transformer`", functools.partial(transformer, epochs=1)),
    "rrr/en.300": ("`context`, `en.300`", functools.partial(context, "en.300")),
    "rrr/transformer": ("`transformer`", functools.partial(transformer, epochs=2)),
    "belinkov-ar/ar-counts.100": (
        "`context`, no outside data",
        functools.partial(context, "ar-counts.100", enrich="next_pos"),
    ),
}


def on_tuples(key: str, work: Path, seed: int) -> Figures:
    name = key.partition("/")[0]

    def build() -> pparc.Model:
        model = TUPLE_ROWS[key][1](work).set_params(seed=seed, threads=1)
        dev = data("rrr:dev") if name == "rrr" else None
        return model.fit(data(f"{name}:train"), dev, callback=print)

    model = cached_model(work / f"{key.replace('/', '-')}-{seed}.pparc", build)
    result = pparc.evaluate(model.set_params(threads=1), data(f"{name}:test")).as_dict()
    return {k: result[k] for k in ("accuracy", "accuracy_without_of", "calibration_error")}


def bundled(name: str) -> Figures:
    model, gold = pparc.load_model(name, threads=1), data("ewt:test")
    from_text = pparc.evaluate_from_text(model, gold)
    parser = pparc.load_parser(name, threads=1)
    bare = [s.replace(**dict.fromkeys(ANALYSED_COLUMNS)) for s in gold]
    from_words = official_scores(gold, parser.parse(bare))
    parsed = parsed_from_text(name, gold, "en")
    return {
        **{k: getattr(from_text, k) for k in ("precision", "recall", "f1", "calibration_error")},
        "by_genre": {genre: counts.f1 for genre, counts in from_text.by_genre.items()},
        "pp_accuracy": pparc.evaluate(model, gold).accuracy,
        "contrasts": contrasts.accuracy(model, "test"),
        "from_words": from_words,
        "from_text": official_scores(gold, parsed) | {"Invalid, %": invalid_percent(parsed, "en")},
    }


def spacy_corrected(name: str, pipeline: str) -> Figures:
    """The contrast sentences as spaCy's small parser reads them, alone and with our component."""
    import spacy

    def accuracy() -> float:
        return 100 * statistics.mean(
            nlp(spacy.tokens.Doc(nlp.vocab, words))[pp.preposition - 1].head.i == pp.head - 1
            for words, pp in contrasts.read("test")
        )

    nlp = spacy.load(pipeline)
    alone = accuracy()
    nlp.add_pipe("pparc", config={"model": name, "correct": True})
    return {"alone": alone, "corrected": accuracy()}


def publish_by_model(table: str, stage: str, columns: dict[str, Callable[[Figures], Any]]) -> None:
    rows = [["Model", *columns]]
    for name in ENGLISH:
        if run := RESULTS.all().get(f"{stage}/{name}"):
            cells = (column(run) for column in columns.values())
            rows.append([f"`{name}`", *(c if isinstance(c, str) else f"{c:.1f}" for c in cells)])
    publish("accuracy.md", table, rows)


def write_tables() -> None:
    def plain(**keys: str) -> dict[str, Callable[[Figures], Any]]:
        return {title: lambda run, key=key: run[key] for key, title in keys.items()}

    def official(given: str, *metrics: str) -> dict[str, Callable[[Figures], Any]]:
        return {metric: lambda run, key=metric: run[given][key] for metric in metrics}

    def genres(run: Figures) -> str:
        return f"{min(run['by_genre'].values()):.1f} to {max(run['by_genre'].values()):.1f}"

    headline = plain(f1="PP F1", precision="Precision", recall="Recall")
    headline |= {"F1 by genre": genres} | plain(calibration_error="Calibration error")
    publish_by_model("from-text", "bundled", headline)
    others = plain(pp_accuracy="PP accuracy", contrasts="Contrasts")
    others |= official("from_words", "UPOS", "UFeats", "Lemmas", "UAS", "LAS")
    publish_by_model("from-words", "bundled", others)
    publish_by_model("parse", "bundled", official("from_text", *METRICS, "Invalid, %"))
    publish_by_model("spacy", "spacy", plain(alone="spaCy alone", corrected="Corrected"))

    table = [["Test set", "Model", "Accuracy", "Each seed", 'Without "of"']]
    for key, (title, _) in TUPLE_ROWS.items():
        if runs := RESULTS.over_seeds(key):
            means = (
                f"{statistics.mean(run[k] for run in runs):.1f}"
                for k in ("accuracy", "accuracy_without_of")
            )
            seeds = ", ".join(f"{run['accuracy']:.1f}" for run in runs)
            table.append([DATA_TITLES[key.partition("/")[0]], title, next(means), seeds, *means])
    publish("../bench/README.md", "tuples", table)


def main() -> None:
    stages = dict.fromkeys(["bundled", "spacy", *TUPLE_ROWS])
    parser = arguments(__doc__, stages)
    parser.add_argument("--models", nargs="+", default=ENGLISH, choices=ENGLISH)
    parser.add_argument("--spacy-small", default="en_core_web_sm", metavar="NAME|FOLDER")
    options = parser.parse_args()
    by_model = {
        "bundled": bundled,
        "spacy": functools.partial(spacy_corrected, pipeline=options.spacy_small),
    }
    for stage in options.stages or stages:
        if stage in by_model:
            for name in options.models:
                RESULTS.measure(f"{stage}/{name}", functools.partial(by_model[stage], name))
        else:
            for seed in options.seeds:
                run = functools.partial(on_tuples, stage, options.work, seed)
                RESULTS.measure(f"{stage}/{seed}", run)
        write_tables()


if __name__ == "__main__":
    main()

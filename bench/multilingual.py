"""The recipe of the bundled model `multilingual`, and its accuracy in each language. Resumable.

bundled    measures the bundled file, which bench/build_models.py builds
left-out   trains the same recipe without three languages, and measures it on those
hook       trains our parser on three treebanks, alone and with a fine-tuned hook

It learns from the treebanks of PPARC_DATA/ud whose licences allow weights to be shared. Six of them
have no training file there, so their dev files stand in.
"""

import functools
import os
from pathlib import Path
from typing import Any

import pparc
from common import Results, arguments, cached_model, change, data, figures, p_values, publish
from pparc.corpus.conventions import base_relation, detect_convention, gold_pps

RESULTS = Results("multilingual")
DEV_ONLY = {
    "he": "he_iahltwiki",
    "id": "id_gsd",
    "nl": "nl_alpino",
    "pt": "pt_bosque",
    "ru": "ru_gsd",
    "sv": "sv_talbanken",
}
NAMES = {
    "en": "English",
    "fr": "French",
    "he": "Hebrew",
    "hi": "Hindi",
    "id": "Indonesian",
    "nl": "Dutch",
    "pt": "Portuguese",
    "ru": "Russian",
    "sv": "Swedish",
    "ar": "Arabic",
}
LEFT_OUT = ("pt", "sv", "hi")  # all at once, to save two trainings
HINDI_TEST = 200  # sentences at the end of its one file
HELD_OUT = 30  # sentences of each language, to calibrate on
EVERY_NTH_ENGLISH = 5  # so that English does not drown the others

Treebank = list[pparc.Sentence]


def treebank(name: str) -> Treebank:
    return data(Path(os.environ["PPARC_DATA"], "ud", f"{name}.conllu"))


def training_sets() -> dict[str, Treebank]:
    return {code: treebank(f"{name}-ud-dev") for code, name in DEV_ONLY.items()} | {
        "en": treebank("en_ewt-ud-train")[::EVERY_NTH_ENGLISH],
        "fr": treebank("fr_sequoia-ud-train"),
        "hi": treebank("hi_pud-ud-test")[:-HINDI_TEST],
    }


def test_set(code: str) -> Treebank:
    if code == "hi":
        return treebank("hi_pud-ud-test")[-HINDI_TEST:]
    names = DEV_ONLY | {"en": "en_ewt", "fr": "fr_sequoia", "ar": "ar"}
    return treebank(f"{names[code]}-ud-test")


def universal(sentence: pparc.Sentence) -> pparc.Sentence:
    """Without what each treebank does in its own way. `nmod:poss` stays, as it marks no PP."""
    relations = [r if r == "nmod:poss" else base_relation(r) for r in sentence.relations]
    return pparc.Sentence(sentence.words, sentence.tags, sentence.heads, relations)


def ranker(start: Any = "FacebookAI/xlm-roberta-base") -> pparc.TransformerRanker:
    return pparc.TransformerRanker(
        start, layers=8, frozen_layers=2, epochs=3, learning_rate=2e-4, batch_size=600, threads=1
    )


def multilingual(work: Path, without: tuple[str, ...] = ()) -> pparc.TransformerRanker:
    name = "-without-".join(["multilingual", *without])

    def build() -> pparc.TransformerRanker:
        sets = {code: own for code, own in training_sets().items() if code not in without}
        train = [universal(s) for own in sets.values() for s in own[:-HELD_OUT]]
        dev = [universal(s) for own in sets.values() for s in own[-HELD_OUT:]]
        model = ranker().set_params(storage="changes")
        model.fit(train, dev, checkpoint=work / f"{name}.checkpoint", callback=print)
        model.metadata.common_share = 0.0  # No language is foreign to it.
        model.tokenizers = {
            code: pparc.Tokenizer.learn(own, code) for code, own in sets.items() if code != "en"
        }
        return model

    return cached_model(work / f"{name}.pparc", build)


def accuracy(model: pparc.Model, code: str) -> dict[str, Any]:
    """From bare words."""
    gold = test_set(code)
    convention = detect_convention(gold)
    bare = [pparc.Sentence(sentence.words) for sentence in gold]
    right = [
        (pp.head, pp.object) in {(found.head, found.object) for found in attachments}
        for sentence, attachments in zip(gold, model.attach(bare), strict=True)
        for pp in gold_pps(sentence, convention)
    ]
    return {"pps": len(right), "accuracy": 100 * sum(right) / len(right)}


def bundled(code: str, _: Path) -> dict[str, Any]:
    return accuracy(pparc.load_model("multilingual", threads=1), code)


def left_out(code: str, work: Path) -> dict[str, Any]:
    return accuracy(multilingual(work, LEFT_OUT).set_params(threads=1), code)


def as_hook(code: str, work: Path) -> dict[str, Any]:
    """The third-order parser, alone and with a hook that is fine-tuned on the parser's treebank.

    The hook and its folds start from a model that never saw that treebank.
    """
    train = treebank("ar-ud-dev") if code == "ar" else training_sets()[code]
    dev = treebank("fr_sequoia-ud-dev") if code == "fr" else None
    model = ranker() if code == "fr" else ranker(multilingual(work, LEFT_OUT))
    if code == "hi":
        model.set_params(epochs=8)  # Its treebank is the smallest.
    parser = pparc.Parser(threads=1)
    result = pparc.run_experiment(train, dev, test_set(code), model=model, parser=parser)
    return figures(result.comparison) | {"model": result.model.accuracy}


STAGES = {
    "bundled": (bundled, tuple(NAMES)),
    "left-out": (left_out, LEFT_OUT),
    "hook": (as_hook, ("hi", "ar", "fr")),
}


def write_tables() -> None:
    def cell(stage: str, code: str, key: str) -> str:
        value = RESULTS.all().get(f"{stage}/{code}", {}).get(key)
        return "" if value is None else f"{value:,}" if key == "pps" else f"{value:.1f}"

    words = {code: f"{sum(map(len, own)):,}" for code, own in training_sets().items()}
    columns = {
        "Test PPs": ("bundled", "pps"),
        "PP accuracy": ("bundled", "accuracy"),
        "If left out": ("left-out", "accuracy"),
    }
    rows = [
        [name, words.get(code, "none"), *(cell(s, code, key) for s, key in columns.values())]
        for code, name in NAMES.items()
    ]
    heading = ["Language", "Training words", *columns]
    publish("../python/pparc/data/MODEL_CARD.md", "multilingual", [heading, *rows])

    table = [["Treebank", "PP accuracy", "PP errors removed, %", "UAS", "p, PP / UAS"]]
    for code, name in NAMES.items():
        if run := RESULTS.all().get(f"hook/{code}"):
            pp, uas = change(run, "pp_accuracy"), change(run, "uas")
            table.append([name, pp, f"{run['errors_removed']:.1f}", uas, p_values(run)])
    publish("accuracy.md", "fine-tuned", table)


def main() -> None:
    options = arguments(__doc__, STAGES).parse_args()
    for stage in options.stages or STAGES:
        measure, languages = STAGES[stage]
        for code in languages:
            RESULTS.measure(f"{stage}/{code}", functools.partial(measure, code, options.work))
            write_tables()


if __name__ == "__main__":
    main()

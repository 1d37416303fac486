"""The recipe of the bundled model `multilingual`, and its accuracy in each language. Resumable.

    PPARC_DATA=data python bench/multilingual.py

That measures the bundled file, which bench/build_models.py builds.

It learns from the treebanks of PPARC_DATA/ud whose licences allow weights to be shared. Six of them
have no training file there, so their dev files stand in.
"""

import argparse
import functools
import os
from pathlib import Path
from typing import Any

import pparc
from common import Results, cached_model, data, publish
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


def multilingual(work: Path) -> pparc.TransformerRanker:
    def build() -> pparc.TransformerRanker:
        sets = training_sets()
        train = [universal(s) for own in sets.values() for s in own[:-HELD_OUT]]
        dev = [universal(s) for own in sets.values() for s in own[-HELD_OUT:]]
        model = pparc.TransformerRanker(
            "FacebookAI/xlm-roberta-base", layers=8, frozen_layers=2, epochs=3, learning_rate=2e-4
        )
        model.set_params(storage="changes", batch_size=600, threads=1)
        model.fit(train, dev, checkpoint=work / "multilingual.checkpoint", callback=print)
        model.metadata.common_share = 0.0  # No language is foreign to it.
        model.tokenizers = {
            code: pparc.Tokenizer.learn(own, code) for code, own in sets.items() if code != "en"
        }
        return model

    return cached_model(work / "multilingual.pparc", build)


def measure(code: str) -> dict[str, Any]:
    """From bare words, and for two languages from raw text too."""
    model, gold = pparc.load_model("multilingual"), test_set(code)
    convention = detect_convention(gold)
    bare = [pparc.Sentence(sentence.words) for sentence in gold]
    right = [
        (pp.head, pp.object) in {(found.head, found.object) for found in attachments}
        for sentence, attachments in zip(gold, model.attach(bare), strict=True)
        for pp in gold_pps(sentence, convention)
    ]
    figures = {"pps": len(right), "accuracy": 100 * sum(right) / len(right)}
    if code in ("fr", "pt"):
        figures["recall_from_text"] = pparc.evaluate_from_text(model, gold, language=code).recall
    return figures


def write_table() -> None:
    words = {code: f"{sum(map(len, own)):,}" for code, own in training_sets().items()}
    table = [["Language", "Training words", "Test PPs", "PP accuracy", "Recall from raw text"]]
    for code, name in NAMES.items():
        if run := RESULTS.all().get(code):
            from_text = f"{run['recall_from_text']:.1f}" if "recall_from_text" in run else ""
            figures = f"{run['pps']:,}", f"{run['accuracy']:.1f}", from_text
            table.append([name, words.get(code, "none"), *figures])
    publish("../python/pparc/data/MODEL_CARD.md", "multilingual", table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", default=NAMES)
    for code in parser.parse_args().languages:
        RESULTS.measure(code, functools.partial(measure, code))
    write_table()


if __name__ == "__main__":
    main()

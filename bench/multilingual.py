"""The recipe of `multilingual` and of the bundled tokenisers, and their figures. Resumable.

tokenizers   measures each of python/pparc/data/tokenizers, after learning any that is missing
words        measures the bundled model, which bench/build_models.py builds, from gold words
text         measures `attach` on raw text, with no model or language named
left-out     measures the model as it was before it saw three of the languages
weight       chooses the weight of `repair`, on sentences that the model did not learn from
repair       measures `repair` on a first-order parser's trees
"""

import functools
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from statistics import mean
from typing import Any
from unittest import mock

import numpy as np
import regex
from pparc.analysers.transformer.storage import EncoderChanges

import pparc
from common import Results, arguments, cached_model, data, publish
from pparc.analysers.transformer.pretrained import read_tokenizer
from pparc.attaching.evaluation import _gold_objects, _scored
from pparc.attaching.phrases import PHRASE_COLUMNS, phrases_of
from pparc.attaching.rows import model_rows
from pparc.catalogue.stored import REPAIR_WEIGHTS
from pparc.corpus.conventions import (
    Convention,
    base_relation,
    case_pps,
    detect_convention,
    gold_pps,
)
from pparc.corpus.multiword import SurfaceToken, offsets_in_text
from pparc.corpus.sentence import batches
from pparc.models.rows import RowRequest
from pparc.models.training.trainer import Epoch, Trainer
from pparc.text import language
from pparc.text.tokenising.learnt_rules import LearntRules
from pparc.text.tokenising.tokenizer import _has_text, _spaced_as_in_text

RESULTS = Results("multilingual")
BASE = "FacebookAI/xlm-roberta-base"
UNSHAREABLE = ("ar", "fr_sequoia")  # Their licences do not fit the weights', so they only test.
LEFT_OUT = ("pt", "sv", "hi")
HINDI_TEST = 200  # sentences at the end of its one file
HELD_OUT = 20  # sentences of each treebank, to calibrate and choose on

TRAINING_WORDS, FURTHER_WORDS = 1_050_000, 2_000_000
FIRST_STAGE = 0.75  # of the sentences of each language that is not left out
MOST_PASSES = 3
LONGEST_SENTENCE = 70
# A language's share of the words is 1, but for those that the encoder knows badly or that have no
# near relative here, and those that have many relatives or few adpositions.
SHARES = {
    **dict.fromkeys(["ar", "mt"], 2.0),
    **dict.fromkeys(["cy", "es", "ga", "hi", "it", "ja", "th", "vi", "wo", "zh"], 1.5),
    **dict.fromkeys(["cs", "en", "fi", "hr", "ko", "mr", "sk", "sl", "sr", "tr", "ug", "uk"], 0.65),
}
PLAINLY_SPACED = (
    "cs",
    "da",
    "de",
    "el",
    "es",
    "fi",
    "hi",
    "hr",
    "hy",
    "id",
    "lt",
    "sv",
    "ug",
    "uk",
)

FROM_TEXT = ("de_gsd", "es_gsd", "it_markit", "it_parlamint", "fr_gsd", "nl_alpino", "ru_gsd")
FROM_TEXT += ("tr_boun", "vi_vtb", "he_iahltwiki", "ja_gsd", "zh_gsdsimp", "th_tud")
REPAIRED, PARSER_SENTENCES = ("de_gsd", "fr_sequoia", "hi_pud", "ru_gsd"), 800
REPAIR_WEIGHTS_TRIED = (1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0)
MOST_MOVED = 3.5  # percent on average, so that the hardest treebanks stay near 6

Treebank = list[pparc.Sentence]


@functools.cache
def files() -> dict[str, dict[str, Path]]:
    """For each treebank, such as `de_gsd`, the file of each split that it has."""
    found: dict[str, dict[str, Path]] = defaultdict(dict)
    for path in sorted(Path(os.environ["PPARC_DATA"]).glob("ud*/*-ud-*.conllu*")):
        name, _, split = path.name.partition(".")[0].split("-")
        found[name][split] = path
    return dict(sorted(found.items()))


def language_of(name: str) -> str:
    return name.partition("_")[0]


def training_set(name: str) -> Treebank:
    """Most treebanks have no training file here, so dev files teach too. PUD has only one file."""
    splits = files()[name]
    if name.endswith("_pud"):
        return data(splits["test"])[: -HINDI_TEST if name == "hi_pud" else None]
    return [s for split in ("train", "dev") if split in splits for s in data(splits[split])]


def test_set(name: str) -> Treebank:
    return data(files()[name]["test"])[-HINDI_TEST if name == "hi_pud" else None :]


def trained_treebanks() -> list[str]:
    return [name for name in files() if name not in UNSHAREABLE]


@functools.cache
def by_language() -> dict[str, Treebank]:
    pools: dict[str, Treebank] = defaultdict(list)
    for name in trained_treebanks():
        pools[language_of(name)] += training_set(name)[:-HELD_OUT]
    return pools


def universal(sentence: pparc.Sentence) -> pparc.Sentence:
    """Without what each treebank does in its own way. `nmod:poss` stays, as it marks no PP."""
    relations = [r if r == "nmod:poss" else base_relation(r) for r in sentence.relations]
    return pparc.Sentence(sentence.words, sentence.tags, sentence.heads, relations)


def sample(pool: Treebank, words: float, random: np.random.Generator) -> Treebank:
    """About so many words. Sentences dense in PPs come first, and repeats only after all others."""
    pool = [s for s in pool if len(s) <= LONGEST_SENTENCE]
    density = np.array([(len(case_pps(s, Convention())) + 0.2) / (len(s) + 5) for s in pool])
    chances = density**2 / np.sum(density**2)
    passes = [random.choice(len(pool), len(pool), False, chances) for _ in range(MOST_PASSES)]
    drawn = [pool[i] for i in np.concatenate(passes)]
    return drawn[: np.searchsorted(np.cumsum(list(map(len, drawn))), words)]


def samples(words: int, random: np.random.Generator) -> Iterator[tuple[str, pparc.Sentence]]:
    """Each language's share of so many words, a sentence at a time."""
    unit = words / sum(SHARES.get(code, 1) for code in by_language())
    for code, pool in by_language().items():
        for sentence in sample(pool, unit * SHARES.get(code, 1), random):
            yield code, universal(sentence)


def held_out() -> Treebank:
    return [s for name in trained_treebanks() for s in training_set(name)[-HELD_OUT:]]


@functools.cache
def stages() -> tuple[Treebank, Treebank]:
    """The first lacks the languages of `LEFT_OUT`. The second has every language."""
    random, first, second = np.random.default_rng(0), [], []
    for code, sentence in samples(TRAINING_WORDS, random):
        is_early = code not in LEFT_OUT and random.random() < FIRST_STAGE
        (first if is_early else second).append(sentence)
    return first, second


def train(work: Path, n_stages: int) -> pparc.TransformerRanker:
    """The stages are the epochs of one run, so the second goes on from the first's checkpoint."""
    first, second = stages()
    dev = list(map(universal, held_out()))
    model = pparc.TransformerRanker(
        BASE, layers=8, frozen_layers=2, learning_rate=2e-4, dropout=0, batch_size=800, threads=1
    ).set_params(storage="changes")

    def epochs(_: object, gold: list, *__: object) -> list[list]:
        assert len(gold) == len(first) + len(second)
        return [gold[: len(first)], gold[len(first) :]]

    def is_last(epoch: Epoch) -> bool:
        print(epoch, flush=True)
        return epoch.number == n_stages

    keep_checkpoint = mock.patch.object(Trainer, "close")
    with mock.patch.object(pparc.TransformerRanker, "_epochs", epochs), keep_checkpoint:
        model.fit(
            first + second, dev, checkpoint=work / "multilingual.checkpoint", callback=is_last
        )
    return model


def train_further(start: pparc.TransformerRanker, work: Path) -> pparc.TransformerRanker:
    """One pass over a new sample. Its changes are counted from the pretrained encoder."""
    train = [sentence for _, sentence in samples(FURTHER_WORDS, np.random.default_rng(1))]
    model = start.clone(encoder=start, epochs=1, learning_rate=1.5e-4, dropout=0.1, threads=1)
    changes_from = EncoderChanges.of
    with mock.patch.object(EncoderChanges, "of", lambda *own: changes_from(*own[:2], own[2].base)):
        dev = list(map(universal, held_out()))
        model.fit(train, dev, checkpoint=work / "further.checkpoint", callback=print)
    return model.set_params(encoder=BASE)


def multilingual(work: Path, n_stages: int = 3) -> pparc.TransformerRanker:
    def build() -> pparc.TransformerRanker:
        # The stage before is saved first, as its checkpoint is about to be overwritten.
        before = multilingual(work, n_stages - 1) if n_stages > 1 else None
        if n_stages == 3:
            model = train_further(before, work)
        else:
            model = train(work, n_stages)
            assert len(model.history) == n_stages, "delete the checkpoint, which is past this stage"
        model.metadata.common_share = 0.0  # No language is foreign to it.
        model.tokenizers = {}  # The bundled ones serve it.
        return model

    return cached_model(work / f"multilingual-{n_stages}.pparc", build)


def written(code: str) -> list[list[SurfaceToken]]:
    return [_spaced_as_in_text(s) for s in by_language()[code] if _has_text(s)]


@functools.cache
def encoder_words() -> list[str]:
    """The encoder's subwords that are all letters, and not Latin ones. Many are whole words."""
    subwords = (
        subword.lstrip("▁") for subword, _ in json.loads(read_tokenizer(BASE))["model"]["vocab"]
    )
    return list(filter(regex.compile(r"(?V1)[[\p{L}\p{M}]--\p{Latin}]+").fullmatch, subwords))


def build_tokenizer(code: str) -> pparc.Tokenizer:
    """That of the untrained languages learns from many where tokens end, and splits none."""
    if code == language.UNTRAINED:
        mixture = [tokens for other in PLAINLY_SPACED for tokens in written(other)[:300]]
        rules = LearntRules.learn([[t._replace(words=[t.form]) for t in s] for s in mixture])
    else:
        sentences = written(code)
        letters = {letter for tokens in sentences for token in tokens for letter in token.form}
        rules = LearntRules.learn(
            sentences, [w for w in encoder_words() if w[0] in letters or w[-1] in letters]
        )
    tokenizer = pparc.Tokenizer(code, rules)
    tokenizer.save(language.TOKENIZERS / f"{code}.pparc")
    return tokenizer


class Answers:
    """Stands for a model in `repair`, so that the encoder reads a treebank only once."""

    convention = Convention()

    def __init__(self, gold: Treebank, attachments: list[list[pparc.Attachment]]) -> None:
        self._known = {tuple(s.words): own for s, own in zip(gold, attachments, strict=True)}

    def attach(self, sentences: Treebank) -> list[list[pparc.Attachment]]:
        return [self._known[tuple(sentence.words)] for sentence in sentences]

    def moved(self, gold: Treebank, weight: float) -> float:
        """The percentage of the gold PPs that `repair` changes."""
        convention = detect_convention(gold)
        list(repaired := pparc.repair(gold, self, weight=weight, convention=convention))
        return 100 * repaired.changed / sum(len(gold_pps(s, convention)) for s in gold)

    def errors_removed(self, gold: Treebank, parses: Treebank, weight: float) -> float:
        repaired = list(pparc.repair(parses, self, weight=weight))
        return pparc.compare(gold, parses, repaired).as_dict()["errors_removed"]


@functools.cache
def bundled() -> pparc.Model:
    return pparc.load_model("multilingual", threads=1)


def from_words(model: pparc.Model, gold: Treebank) -> dict[str, Any]:
    """PP accuracy, and the F1 of rows as `pparc eval --from-text` defines it."""
    convention, has_text = detect_convention(gold), all(map(_has_text, gold))
    bare = [pparc.Sentence(s.words, spans=offsets_in_text(s) if has_text else None) for s in gold]
    request = RowRequest(PHRASE_COLUMNS, decisions=True)
    answers = [model_rows(model, batch, request) for batch in batches(bare)]
    attachments = [own for each in answers for own in each.decisions.attachments()]
    right = [
        (pp.head, pp.object) in {(found.head, found.object) for found in own}
        for sentence, own in zip(gold, attachments, strict=True)
        for pp in gold_pps(sentence, convention)
    ]
    figures = {"pps": len(right), "accuracy": 100 * mean(right)}
    figures["moved"] = Answers(gold, attachments).moved(gold, model.repair_weights[0])
    if has_text:
        rows = (phrases_of(own) for each in answers for own in each.by_sentence())
        starts = accumulate((len(s.text) + 1 for s in gold), initial=0)
        wanted, found = {}, []
        for sentence, own, start in zip(gold, rows, starts, strict=False):
            wanted |= _gold_objects(sentence, start, convention)
            found += [(row, start, "") for row in own]
        figures["f1"] = _scored(wanted, found).f1
    return figures


def tokenizers(name: str, _: Path) -> dict[str, Any]:
    code = language_of(name)
    if not (language.TOKENIZERS / f"{code}.pparc").exists():
        build_tokenizer(code)
    tokenizer = pparc.load(language.TOKENIZERS / f"{code}.pparc")
    return {"word_f1": tokenizer.score(filter(_has_text, test_set(name)))}


def words(name: str, _: Path) -> dict[str, Any]:
    return from_words(bundled(), test_set(name))


def text(name: str, _: Path) -> dict[str, Any]:
    return {"f1": pparc.evaluate_from_text(bundled(), test_set(name)).f1}


def left_out(name: str, work: Path) -> dict[str, Any]:
    return from_words(multilingual(work, 1).set_params(threads=1), test_set(name))


def first_order(train: Treebank, gold: Treebank) -> Treebank:
    parser = pparc.Parser(order=1, epochs=5, threads=1).fit(train[:PARSER_SENTENCES])
    return parser.parse([sentence.blind() for sentence in gold])


def weight(*_: object) -> dict[str, Any]:
    """The least that moves few enough gold PPs in Sequoia's dev file and the held-out sentences."""
    moved = []
    for gold in data(files()["fr_sequoia"]["dev"]), held_out():
        answers = Answers(gold, bundled().attach([s.blind() for s in gold]))
        moved.append([answers.moved(gold, each) for each in REPAIR_WEIGHTS_TRIED])
    fitting = (
        w for w, *own in zip(REPAIR_WEIGHTS_TRIED, *moved, strict=True) if max(own) < MOST_MOVED
    )
    best = next(fitting, REPAIR_WEIGHTS_TRIED[-1])
    weights = json.loads(REPAIR_WEIGHTS.read_bytes()) | {"multilingual": [best, best]}
    REPAIR_WEIGHTS.write_text(json.dumps(weights, sort_keys=True) + "\n")
    bundled().repair_weights = best, best
    return {"weight": best, "tried": REPAIR_WEIGHTS_TRIED, "moved": moved}


def repair(name: str, _: Path) -> dict[str, Any]:
    gold = test_set(name)
    answers = Answers(gold, bundled().attach([s.blind() for s in gold]))
    parses = first_order(training_set(name), gold)
    return {"errors_removed": answers.errors_removed(gold, parses, bundled().repair_weights[0])}


def test_files() -> list[str]:
    """Arabic PUD's one file is all for training."""
    return [name for name in files() if name != "ar_pud"]


STAGES = {
    "tokenizers": (tokenizers, lambda: sorted({*test_files()} - {"ar", "en_ewt"})),
    "weight": (weight, lambda: ["dev"]),
    "words": (words, test_files),
    "text": (text, lambda: FROM_TEXT),
    "left-out": (left_out, lambda: [n for n in files() if language_of(n) in LEFT_OUT]),
    "repair": (repair, lambda: REPAIRED),
}
COLUMNS = {
    "PP accuracy": ("words", "accuracy"),
    "If left out": ("left-out", "accuracy"),
    "F1 from words": ("words", "f1"),
    "F1 from text": ("text", "f1"),
    "Word F1": ("tokenizers", "word_f1"),
    "Gold PPs moved, %": ("words", "moved"),
    "Errors removed, %": ("repair", "errors_removed"),
}


def write_table() -> None:
    results, rows, accuracies = RESULTS.all(), [], defaultdict(list)
    for name in test_files():
        if own := results.get(f"words/{name}"):
            values = (
                results.get(f"{stage}/{name}", {}).get(key) for stage, key in COLUMNS.values()
            )
            title = "ar_padt" if name == "ar" else name
            title = f"`{title}`" + "†" * (name in UNSHAREABLE)
            rows.append(
                [title, f"{own['pps']:,}", *("" if v is None else f"{v:.1f}" for v in values)]
            )
            accuracies[language_of(name)].append(own["accuracy"])
    if rows:
        overall = f"{mean(map(mean, accuracies.values())):.1f}"
        last = [f"Mean of {len(accuracies)} languages", "", overall, *[""] * (len(COLUMNS) - 1)]
        table = [["Treebank", "Test PPs", *COLUMNS], *rows, last]
        publish("../python/pparc/data/MODEL_CARD.md", "multilingual", table)


def main() -> None:
    options = arguments(__doc__, STAGES).parse_args()
    if not (language.TOKENIZERS / f"{language.UNTRAINED}.pparc").exists():
        build_tokenizer(language.UNTRAINED)
    for stage in options.stages or STAGES:
        measure, names = STAGES[stage]
        for name in names():
            RESULTS.measure(f"{stage}/{name}", functools.partial(measure, name, options.work))
        write_table()


if __name__ == "__main__":
    main()

"""The figures of `multilingual` and `multilingual-fast`, for the model card. Resumable.

weight   chooses the weight of `repair`, on dev sentences
words    measures every test set from gold words, with the other columns blank
text     measures `attach` on raw text
parse    scores `parse` on running text with UD's scorer, beside spaCy's French model
repair   measures `repair` on a first-order parser's trees
"""

import functools
import json
from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import mean
from typing import Any

import pparc
from common import Results, arguments, publish
from pparc.catalogue.stored import REPAIR_WEIGHTS
from pparc.corpus.conventions import Convention, detect_convention, gold_pps
from pparc.corpus.sentence import batches
from ud_treebanks import (
    UNSHAREABLE,
    Treebank,
    dev_set,
    language_of,
    test_set,
    tested_treebanks,
    trained_treebanks,
    training_set,
)
from whole_analysis import METRICS, invalid_percent, official_scores, parsed_from_text, running_text

RESULTS = Results("multilingual")
MODELS = ("multilingual", "multilingual-fast")
MODEL_CARD = "../python/pparc/data/MODEL_CARD.md"

FROM_TEXT = ("de_gsd", "es_gsd", "it_markit", "it_parlamint", "fr_gsd", "nl_alpino", "ru_gsd")
FROM_TEXT += ("tr_boun", "vi_vtb", "he_iahltwiki", "ja_gsd", "zh_gsdsimp", "th_tud")
PARSED = ("de_gsd", "fr_gsd", "ru_gsd", "ja_gsd")
SPACY_FRENCH = "fr_core_news_sm"

REPAIRED, PARSER_SENTENCES = ("de_gsd", "fr_sequoia", "hi_pud", "ru_gsd"), 800
WEIGHTS_TRIED, DEV_SENTENCES = (1.0, 1.5, 2.0, 2.5, 3.0, 3.5, 4.0), 20
MOST_MOVED = 3.5  # percent of the gold PPs on average, so that the hardest treebanks stay near 6

Figures = dict[str, Any]


class Answers:
    """Stands for a model in `repair`, so that the encoder reads a treebank only once."""

    convention = Convention()

    def __init__(self, gold: Treebank, attachments: Iterable[list[pparc.Attachment]]) -> None:
        self._known = {tuple(s.words): own for s, own in zip(gold, attachments, strict=True)}

    def attach(self, sentences: Treebank) -> list[list[pparc.Attachment]]:
        return [self._known[tuple(sentence.words)] for sentence in sentences]

    def moved(self, gold: Treebank, weight: float) -> float:
        """The percentage of the gold PPs that `repair` changes."""
        convention = detect_convention(gold)
        list(repaired := pparc.repair(gold, self, weight=weight, convention=convention))
        return 100 * repaired.changed / sum(len(gold_pps(s, convention)) for s in gold)


@functools.cache
def bundled(model: str) -> pparc.Model:
    return pparc.load_model(model, threads=1)


def bare(gold: Treebank, treebank: str) -> Treebank:
    return list(pparc.in_language([pparc.Sentence(s.words) for s in gold], language_of(treebank)))


def weight(model: str, _: str) -> Figures:
    """The least weight that moves few enough gold PPs, in Sequoia and in the other dev sets."""
    moved = []
    for treebanks, count in (["fr_sequoia"], 0), (trained_treebanks(), DEV_SENTENCES):
        parts = {name: dev_set(name)[-count:] for name in treebanks}
        gold = [sentence for part in parts.values() for sentence in part]
        words = [sentence for name, part in parts.items() for sentence in bare(part, name)]
        answers = Answers(gold, bundled(model).attach(words))
        moved.append([answers.moved(gold, each) for each in WEIGHTS_TRIED])
    fitting = (w for w, *own in zip(WEIGHTS_TRIED, *moved, strict=True) if max(own) < MOST_MOVED)
    best = next(fitting, WEIGHTS_TRIED[-1])
    weights = json.loads(REPAIR_WEIGHTS.read_bytes()) | {model: [best, best]}
    REPAIR_WEIGHTS.write_text(json.dumps(weights, sort_keys=True) + "\n")
    bundled(model).repair_weights = best, best
    return {"weight": best, "tried": WEIGHTS_TRIED, "moved": moved}


def words(model: str, treebank: str) -> Figures:
    gold = test_set(treebank)
    convention = detect_convention(gold)
    decided = [
        bundled(model).decide(batch, trees=True, morphology=True)
        for batch in batches(bare(gold, treebank))
    ]
    attachments = [own for each in decided for own in each.attachments()]
    right = [
        (pp.head, pp.object) in {(found.head, found.object) for found in own}
        for sentence, own in zip(gold, attachments, strict=True)
        for pp in gold_pps(sentence, convention)
    ]
    parsed = [tree for each in decided for tree in each.trees]
    scores = official_scores(list(map(without_tokens, gold)), parsed)
    figures = {"pps": len(right), "accuracy": 100 * mean(right), "las": scores["LAS"]}
    for column, metric in ("morphology", "UFeats"), ("lemmas", "Lemmas"):
        if any(value != "_" for s in gold for value in getattr(s, column) or ()):
            figures[metric] = scores[metric]
    return figures


def without_tokens(gold: pparc.Sentence) -> pparc.Sentence:
    """Only the words and their columns, as a parse of bare words has no contractions."""
    tree = pparc.Sentence(gold.words, gold.tags, gold.heads, gold.relations)
    return tree.replace(lemmas=gold.lemmas, morphology=gold.morphology)


def text(model: str, treebank: str) -> Figures:
    gold, language = test_set(treebank), language_of(treebank)
    return {"f1": pparc.evaluate_from_text(bundled(model), gold, language=language).f1}


def parse(model: str, treebank: str) -> Figures:
    gold, language = test_set(treebank), language_of(treebank)
    parsed = parsed_from_text(model, gold, language)
    return official_scores(gold, parsed) | {"invalid": invalid_percent(parsed, language)}


def parse_with_spacy() -> Figures:
    import spacy

    gold = test_set("fr_gsd")
    parsed = []
    for span in spacy.load(SPACY_FRENCH, exclude=["ner"])(running_text(gold, "fr")).sents:
        tree = pparc.Sentence(
            [token.text for token in span],
            [token.pos_ for token in span],
            [0 if token.head == token else token.head.i - span.start + 1 for token in span],
            [token.dep_.lower() for token in span],
        )
        lemmas, features = zip(*((t.lemma_, str(t.morph) or "_") for t in span), strict=True)
        parsed.append(tree.replace(lemmas=list(lemmas), morphology=list(features)))
    return official_scores(gold, parsed)


@functools.cache
def first_order_parses(treebank: str) -> Treebank:
    parser = pparc.Parser(order=1, epochs=5, threads=1)
    parser.fit(training_set(treebank)[:PARSER_SENTENCES])
    return parser.parse([sentence.blind() for sentence in test_set(treebank)])


def repair(model: str, treebank: str) -> Figures:
    gold, parses = test_set(treebank), first_order_parses(treebank)
    answers = Answers(gold, bundled(model).attach(bare(gold, treebank)))
    chosen = bundled(model).repair_weights[0]
    repaired = list(pparc.repair(parses, answers, weight=chosen))
    removed = pparc.compare(gold, parses, repaired).as_dict()["errors_removed"]
    return {"errors_removed": removed, "moved": answers.moved(gold, chosen)}


STAGES: dict[str, tuple[Callable[[str, str], Figures], Callable[[], Iterable[str]]]] = {
    "weight": (weight, lambda: ["dev"]),
    "words": (words, tested_treebanks),
    "text": (text, lambda: FROM_TEXT),
    "parse": (parse, lambda: PARSED),
    "repair": (repair, lambda: REPAIRED),
}


def figure(stage: str, model: str, treebank: str, key: str) -> float | None:
    return RESULTS.all().get(f"{stage}/{model}/{treebank}", {}).get(key)


def cell(values: Iterable[float | None]) -> str:
    return " / ".join(f"{value:.1f}" for value in values if value is not None)


def title(treebank: str) -> str:
    return f"`{'ar_padt' if treebank == 'ar' else treebank}`" + "†" * (treebank in UNSHAREABLE)


def mean_of(model: str, key: str) -> float | None:
    """PP accuracy and LAS give each language one vote, and the other columns each treebank."""
    groups = defaultdict(list)
    for treebank in tested_treebanks():
        if (value := figure("words", model, treebank, key)) is not None:
            groups[language_of(treebank) if key in ("accuracy", "las") else treebank].append(value)
    return mean(map(mean, groups.values())) if groups else None


def publish_words() -> None:
    columns = {"PP accuracy": "accuracy", "LAS": "las", "UFeats": "UFeats", "Lemmas": "Lemmas"}
    rows = [["Treebank", "Test PPs", *columns]]
    for treebank in tested_treebanks():
        if pps := figure("words", MODELS[0], treebank, "pps"):
            cells = (
                cell(figure("words", m, treebank, k) for m in MODELS) for k in columns.values()
            )
            rows.append([title(treebank), f"{pps:,}", *cells])
    means = (cell(mean_of(model, key) for model in MODELS) for key in columns.values())
    publish(MODEL_CARD, "multilingual", [*rows, ["Mean", "", *means]])


def publish_by_treebank(stage: str, columns: dict[str, str]) -> None:
    rows = [["Treebank", *columns]]
    for treebank in STAGES[stage][1]():
        cells = (cell(figure(stage, m, treebank, key) for m in MODELS) for key in columns.values())
        rows.append([title(treebank), *cells])
    publish(MODEL_CARD, stage, rows)


def publish_parses() -> None:
    rows = [["Treebank", "Model", *METRICS, "Invalid, %"]]
    for treebank in PARSED:
        for model in (*MODELS, SPACY_FRENCH):
            cells = [cell([figure("parse", model, treebank, k)]) for k in (*METRICS, "invalid")]
            if any(cells):
                rows.append([title(treebank), f"`{model}`", *cells])
    publish(MODEL_CARD, "parse", rows)


def main() -> None:
    parser = arguments(__doc__, STAGES)
    parser.add_argument("--models", nargs="+", default=MODELS, choices=MODELS)
    options = parser.parse_args()
    for stage in options.stages or STAGES:
        measure, treebanks = STAGES[stage]
        for model in options.models:
            for treebank in treebanks():
                run = functools.partial(measure, model, treebank)
                RESULTS.measure(f"{stage}/{model}/{treebank}", run)
        if stage == "parse":
            RESULTS.measure(f"parse/{SPACY_FRENCH}/fr_gsd", parse_with_spacy)
    publish_words()
    publish_by_treebank("text", {"PP F1": "f1"})
    publish_by_treebank(
        "repair", {"Errors removed, %": "errors_removed", "Gold PPs moved, %": "moved"}
    )
    publish_parses()


if __name__ == "__main__":
    main()

"""The recipe of the bundled tokenisers of languages other than English, and their figures.

lexicons   learns each file that python/pparc/data/sentence_lexicons lacks
build      learns each file that python/pparc/data/tokenizers lacks
dev        measures words and sentences on each treebank's dev set
test       measures them on its test set, and writes the table of docs/languages.md
speed      prints the cost of a word and of loading, and records nothing

It needs `text-many` under PPARC_DATA, and the multilingual encoder.
"""

import functools
import gzip
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path
from typing import Any

import pparc
import word_traits
from common import Results, arguments, publish
from homographs import HOMOGRAPHS, add_homographs
from pparc.base.modelfile import write_model_file
from pparc.text.language import ENGLISH, TOKENIZERS, UNTRAINED
from pparc.text.tokenising.learnt_rules import LearntRules
from pparc.text.tokenising.segmentation import SENTENCE_LEXICONS
from pparc.text.tokenising.tokenizer import _has_text, _spaced_as_in_text
from raw_examples import hebrew_acronyms, interleaved, miscut_names
from sentence_lexicons import Counts, learn_sentence_lexicon, listed_abbreviations
from ud_treebanks import (
    Treebank,
    dev_set,
    language_of,
    test_set,
    tested_treebanks,
    trained_treebanks,
    training_set,
)

RESULTS = Results("learnt_tokenizers")
# The tokeniser of untrained languages learns from these where tokens end, and splits none.
PLAINLY_SPACED = "cs da de el es fi hi hr hy id lt sv ug uk".split()  # noqa: SIM905
LEFT_OUT = ("pt_gsd",)  # It often leaves contractions such as "deste" whole, which hides PPs.
CLITIC_SCRIPTS = {"ar": "Arabic", "he": "Hebrew"}
UNSPACED_SCRIPTS = {"ja": ["Han", "Hiragana", "Katakana"], "th": ["Thai"], "zh": ["Han"]}
# These also learn from the words that a first tokeniser finds in their raw text.
LEARNT_TWICE = ("ja", "th", "vi", "zh")
WITHOUT_ABBREVIATIONS = ("ja", "ko", "th", "zh")
PREPOSITIONS = 5  # The commonest are seldom anything else.
SENTENCES_IN_PARAGRAPH = 10
TIMED = ("de", "fr", "ru", "ar", "he", "ja", "zh")


def raw_files(language: str = "*") -> list[Path]:
    return sorted(Path(os.environ["PPARC_DATA"]).glob(f"text-many/{language}[.-]*txt.gz"))


def raw_lines(language: str) -> Iterator[str]:
    for path in raw_files(language):
        with gzip.open(path, "rt", encoding="utf-8") as file:
            yield from map(str.strip, file)


@functools.cache
def treebank_of(language: str) -> Treebank:
    names = [name for name in trained_treebanks() if language_of(name) == language]
    sentences = [s for name in names if name not in LEFT_OUT for s in training_set(name)]
    sentences = list(filter(_has_text, sentences))
    if language == "zh":
        sentences = list(
            filter(cuts_words_like(training_set("zh_gsdsimp") + training_set("zh_gsd")), sentences)
        )
        # GSD has each sentence in two scripts. Training hides a fold's own words from it, so the
        # two must fall in the same fold.
        sentences.sort(key=lambda sentence: sentence.sent_id)
    return sentences


def cuts_words_like(treebank: Treebank) -> Callable[[pparc.Sentence], bool]:
    """A test of whether a sentence is cut as Chinese GSD is, which is finer than the others."""
    known = {word for sentence in treebank for word in sentence.words}
    parted = {a + b for sentence in treebank for a, b in pairwise(sentence.words)}
    never_parted = known - parted

    def agrees(sentence: pparc.Sentence) -> bool:
        new = set(sentence.words) - known
        pairs = (a + b for a, b in pairwise(sentence.words))
        return all(len(w) <= 2 and w not in parted for w in new) and never_parted.isdisjoint(pairs)

    return agrees


def all_text(language: str) -> Iterator[str]:
    return chain(raw_lines(language), (sentence.text for sentence in treebank_of(language)))


def prepositions(language: str) -> set[str]:
    """The commonest that are written alone."""
    tagged = (pair for s in treebank_of(language) for pair in zip(s.words, s.tags, strict=True))
    counts = Counter(word for word, tag in tagged if tag == "ADP" and len(word) > 1)
    return {word for word, _ in counts.most_common(PREPOSITIONS)}


def traits_of(language: str) -> dict[str, int]:
    """The treebank's own text is left out, or its words would all look well attested."""
    lines = raw_lines(language)
    if language in CLITIC_SCRIPTS:
        return word_traits.traits_of_stems(lines, CLITIC_SCRIPTS[language], prepositions(language))
    if language in UNSPACED_SCRIPTS:
        return word_traits.traits_of_letters(lines, UNSPACED_SCRIPTS[language])
    return word_traits.traits_of_syllables(lines) if language == "vi" else {}


def learn_rules(language: str) -> LearntRules:
    if language == UNTRAINED:
        mixture = (
            _spaced_as_in_text(s) for other in PLAINLY_SPACED for s in treebank_of(other)[:300]
        )
        rules = LearntRules.learn([[t._replace(words=[t.form]) for t in s] for s in mixture])
        return replace(rules, moves_stops=True)
    treebank = treebank_of(language)
    lexicon, tokens = traits_of(language), list(map(_spaced_as_in_text, treebank))
    if language == "he":
        tokens = interleaved(tokens, hebrew_acronyms(raw_lines(language)))
    rules = LearntRules.learn(tokens, lexicon)
    cut = pparc.Tokenizer(language, rules)
    if language == "ar":
        names = miscut_names(raw_lines(language), prepositions(language), cut)
        rules = LearntRules.learn(interleaved(tokens, names), lexicon)
    elif language in LEARNT_TWICE:
        words = (
            w for line in raw_lines(language) for s in cut(line, format="text") for w in s.words
        )
        ending = " " if rules.syllables else ""
        keys = (word_traits.fold(word) + ending for word in words if word[0].isalpha())
        rules = LearntRules.learn(tokens, word_traits.with_word_counts(lexicon, keys))
    elif language in HOMOGRAPHS:
        add_homographs(rules, language, treebank)
    return rules


def trained_languages() -> set[str]:
    return {*map(language_of, trained_treebanks())} - {ENGLISH}


def build_lexicons() -> None:
    listed, with_text = listed_abbreviations(), {path.name[:2] for path in raw_files()}
    for language in sorted({*trained_languages(), *with_text, *listed}):
        path = SENTENCE_LEXICONS / f"{language}.pparc"
        if not path.exists() and language not in WITHOUT_ABBREVIATIONS:
            abbreviations = listed[UNTRAINED] | listed.get(language, {})
            write_model_file(
                learn_sentence_lexicon(Counts(all_text(language)), abbreviations), path
            )
            print(path, flush=True)


def build_tokenizers() -> None:
    for language in sorted({*trained_languages(), UNTRAINED}):
        if not (path := TOKENIZERS / f"{language}.pparc").exists():
            pparc.Tokenizer(language, learn_rules(language)).save(path)
            print(path, flush=True)


def sentence_f1(tokenizer: pparc.Tokenizer, gold: Treebank) -> float | None:
    """The F1 of the ends of sentences that have a stop, when they are joined into paragraphs."""
    texts = [s.text for s in gold if s.tags[-1] == "PUNCT" and s.text[-1] not in ",;:"]
    right = total = 0
    for first in range(0, len(texts), SENTENCES_IN_PARAGRAPH):
        own = texts[first : first + SENTENCES_IN_PARAGRAPH]
        wanted = {end - 1 for end in accumulate(len(text) + 1 for text in own[:-1])}
        found = {sentence.spans[-1][1] for sentence in tokenizer(" ".join(own))[:-1]}
        right, total = right + len(wanted & found), total + len(wanted) + len(found)
    return 200 * right / total if total > 50 else None


def measure(name: str, split: str) -> dict[str, Any]:
    tokenizer = pparc.load(TOKENIZERS / f"{language_of(name)}.pparc")
    gold = list(filter(_has_text, {"dev": dev_set, "test": test_set}[split](name)))
    return {"word_f1": tokenizer.score(gold), "sentence_f1": sentence_f1(tokenizer, gold)}


def measured(split: str) -> dict[str, dict[str, Any]]:
    """Arabic PADT has no raw text."""
    names = trained_treebanks() if split == "dev" else sorted([*tested_treebanks(), "be_hse"])
    return {
        name: RESULTS.measure(f"{split}/{name}", functools.partial(measure, name, split))
        for name in names
        if name not in ("ar", "en_ewt")
    }


def test() -> None:
    rows = [
        [
            f"`{name}`",
            *(f"{own[key]:.1f}" if own[key] else "" for key in ("word_f1", "sentence_f1")),
        ]
        for name, own in measured("test").items()
    ]
    publish("languages.md", "tokenisers", [["Treebank", "Word F1", "Sentence F1"], *rows])


def speed() -> None:
    for language in TIMED:
        text = "\n\n".join(islice(raw_lines(language), 5000))
        start = time.process_time()
        tokenizer = pparc.load(TOKENIZERS / f"{language}.pparc")
        tokenizer(text[:50])
        loaded = time.process_time()
        n_words = sum(map(len, tokenizer(text)))
        cost = 1e6 * (time.process_time() - loaded) / n_words
        print(f"{language}: {cost:.2f} µs a word, after {1e3 * (loaded - start):.0f} ms to load")


STAGES = {
    "lexicons": build_lexicons,
    "build": build_tokenizers,
    "dev": lambda: measured("dev"),
    "test": test,
    "speed": speed,
}

if __name__ == "__main__":
    for stage in arguments(__doc__, STAGES).parse_args().stages or STAGES:
        STAGES[stage]()

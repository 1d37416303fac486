"""Build the English raw text for word vectors.

    micromamba create -p nltk -c conda-forge nltk_data
    NLTK_DATA=nltk/lib/nltk_data PPARC_DATA=data python bench/corpora.py work/corpora

Each file has one sentence a line, tokenised in the manner of EWT, and none of EWT's dev or
test sentences. None has Wall Street Journal text, which the other test sets come from.

raw.txt       MASC, WordNet's examples and glosses, presidential addresses, Project Gutenberg,
              Reuters, Brown, ABC news, Europarl and film reviews. For experiments only: not all
              of these may be passed on.
news.txt      Reuters alone.
"""

from __future__ import annotations

import argparse
import html
import os
import random
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from nltk.tokenize import NLTKWordTokenizer
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

from common import must_build

Words = list[str]
Source = Callable[[Path], Iterator[Words]]

LONGEST = 80
NOVELS = ("chesterton-*.txt", "bryant-*.txt", "burgess-*.txt", "carroll-*.txt", "austen-p*.txt")

_PUNCTUATION = str.maketrans(
    {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"', "\u2014": "--", "\u2013": "-"}
)
_BOUND_PREFIX = re.compile(r"(?i)(anti|co|counter|de|e|ex|mid|multi|non|post|pre|re|semi|sub|un)-")
_OPENS_CLAUSE = re.compile(r"[A-Z]|(the|he|she|it|we|they|you|his|her|my|our|this|these|there)\b")
_WORD_TOKENIZER = NLTKWordTokenizer()
_PUNKT = PunktParameters()
_PUNKT.abbrev_types = {"mr", "mrs", "ms", "dr", "st", "jr", "u.s", "u.n", "inc", "corp", "co", "no"}
_SENTENCE_TOKENIZER = PunktSentenceTokenizer(_PUNKT)


def like_ewt(tokens: Iterable[str]) -> Words:
    """Straighten quotes and split hyphenated words, but for those with a bound prefix."""
    words = []
    for raw in tokens:
        token = {"``": '"', "''": '"', "`": "'"}.get(raw, raw).translate(_PUNCTUATION)
        whole = _BOUND_PREFIX.match(token)
        words += [token] if whole else re.split(r"(?<=\w)(-)(?=[A-Za-z])", token)
    return words


def tokenize(sentence: str) -> Words:
    return like_ewt(_WORD_TOKENIZER.tokenize(sentence.translate(_PUNCTUATION)))


def read(folder: Path, *patterns: str, encoding: str = "latin-1") -> Iterator[str]:
    paths = sorted(path for pattern in patterns for path in folder.glob(pattern))
    if not paths:
        raise SystemExit(f"{folder}: no {patterns[0]} here; is NLTK_DATA right?")
    for path in paths:
        if not path.name.startswith("wsj_"):
            yield path.read_text(encoding, errors="replace")


def prose(texts: Iterable[str], paragraph_break: str) -> Iterator[Words]:
    for text in texts:
        for paragraph in re.split(paragraph_break, text):
            yield from map(tokenize, _SENTENCE_TOKENIZER.tokenize(" ".join(paragraph.split())))


def tokenized(texts: Iterable[str], tag_mark: str | None = None) -> Iterator[Words]:
    for text in texts:
        for line in text.splitlines():
            tokens = line.split()
            yield like_ewt([t.rpartition(tag_mark)[0] or t for t in tokens] if tag_mark else tokens)


def masc(corpora: Path) -> Iterator[Words]:
    return tokenized(read(corpora / "masc_tagged", "*/*.txt", encoding="utf-8"), "_")


def _glosses(corpora: Path) -> Iterator[str]:
    for text in read(corpora / "wordnet", "data.*"):
        yield from re.findall(r"(?m)^\d{8} .*? \| (.*)", text)


def wordnet_examples(corpora: Path) -> Iterator[Words]:
    """WordNet writes most without a capital or a full stop; the clauses are given both."""
    for gloss in _glosses(corpora):
        for example in re.findall(r'"([^"]+)"', gloss):
            if _OPENS_CLAUSE.match(example) and example[-1].isalnum():
                yield tokenize(example[0].upper() + example[1:] + ".")
            else:
                yield tokenize(example)


def wordnet_definitions(corpora: Path) -> Iterator[Words]:
    for gloss in _glosses(corpora):
        for definition in gloss.partition('"')[0].split(";"):
            yield tokenize(re.sub(r"^\s*\(.*?\)", "", definition))


def addresses(corpora: Path) -> Iterator[Words]:
    texts = read(corpora, "state_union/*.txt", "inaugural/19[3-9]*.txt", "inaugural/20*.txt")
    return prose((re.sub(r"[(\[](Applause|Laughter)\.?[)\]]", "", text) for text in texts), "\n")


def novels(corpora: Path) -> Iterator[Words]:
    return prose(read(corpora / "gutenberg", *NOVELS), r"\n\s*\n")


def reuters(corpora: Path) -> Iterator[Words]:
    stories = read(corpora / "reuters", "training/*", "test/*")
    return prose((html.unescape(story.partition("\n")[2]) for story in stories), r"\n {4,}")


def brown(corpora: Path) -> Iterator[Words]:
    return tokenized(read(corpora / "brown", "c[a-r][0-9][0-9]"), "/")


def abc_news(corpora: Path) -> Iterator[Words]:
    return prose(read(corpora / "abc", "*.txt"), "\n")


def europarl(corpora: Path) -> Iterator[Words]:
    return tokenized(read(corpora / "europarl_raw", "english/*.en", encoding="utf-8"))


def film_reviews(corpora: Path) -> Iterator[Words]:
    return prose(read(corpora / "movie_reviews", "*/*.txt"), "\n")


SOURCES: list[Source] = [
    *(masc, wordnet_examples, addresses, novels, wordnet_definitions),
    *(reuters, brown, abc_news, europarl, film_reviews),
]


def fingerprint(words: Words) -> str:
    """Equal for sentences that differ only in case, punctuation or tokenising."""
    return re.sub(r"\W", "", "".join(words).lower())


def held_out(data: Path) -> set[str]:
    texts = read(data / "ud", "en_ewt-ud-dev.conllu", "en_ewt-ud-test.conllu", encoding="utf-8")
    return {
        fingerprint(re.findall(r"(?m)^\d+\t([^\t]+)", block))
        for text in texts
        for block in text.split("\n\n")
    }


def unseen(sentences: Iterable[Words], seen: set[str]) -> Iterator[Words]:
    for words in sentences:
        if (key := fingerprint(words)) not in seen:
            seen.add(key)
            yield words


def raw(corpora: Path, seen: set[str]) -> list[Words]:
    sentences = [
        words
        for source in SOURCES
        for words in unseen(source(corpora), seen)
        if 3 <= len(words) <= LONGEST
    ]
    random.Random(0).shuffle(sentences)
    return sentences


def news(corpora: Path, seen: set[str]) -> list[Words]:
    return list(unseen(reuters(corpora), seen))


CORPORA = {"raw": raw, "news": news}


def build(name: str, folder: Path) -> Path:
    """The path of a corpus, which is made unless it is already there."""
    path = folder / f"{name}.txt"
    if must_build(path):
        corpora, data = named_folder("NLTK_DATA") / "corpora", named_folder("PPARC_DATA")
        sentences = CORPORA[name](corpora, held_out(data))
        folder.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        partial.write_text("".join(" ".join(words) + "\n" for words in sentences), "utf-8")
        partial.replace(path)
        print(f"{path}: {len(sentences):,} sentences, {sum(map(len, sentences)):,} words")
    return path


def named_folder(variable: str) -> Path:
    if variable not in os.environ:
        raise SystemExit(f"{variable} is not set; see the top of bench/corpora.py")
    return Path(os.environ[variable])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=CORPORA)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else CORPORA:
        build(name, arguments.folder)


if __name__ == "__main__":
    main()

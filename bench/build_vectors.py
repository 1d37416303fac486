"""Build named sets of word vectors from public data. What is already built is kept.

    python bench/build_vectors.py work en.300 bansal.100 en.100+bansal.100

en.N             The vectors of spaCy's en_core_web_lg (CC0) in lower case and at unit length: the
                 commonest words and those of the English training sets. Below 300 dimensions they
                 are reduced by PCA.
skipgram.N       Trained on the raw text of bench/corpora.py.
bansal.N, levy-goldberg.N
                 Trained on that text as parsed by a first-order parser that learns from EWT train.
mixed.N          en.100 and bansal.100 side by side, reduced by PCA: the 30,000 commonest words
                 and those of the English training sets.
METHOD-news.N, METHOD-news-web.N
                 For domain adaptation: trained on the Reuters newswire alone, and on that with
                 EWT train's text (not its trees).
ar-skipgram.N, ar-counts.N
                 Arabic, from the words of Belinkov's training instances. The second is what a
                 model makes when it is given no vectors. Neither reads a label.
ar-text.N        Arabic, by counting neighbours in the 1.2 million words of text-many/ar.*.txt.gz,
                 which bench/papers/arabic.py spells like that data.
A+B              Two sets side by side.

Each is written to FOLDER/vectors/NAME.bin. Needs PPARC_DATA; for en.N, spaCy and its model
(installed, or a folder named by --spacy-model); for other English sets, NLTK_DATA.
"""

from __future__ import annotations

import argparse
import importlib.util
import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import corpora
from common import must_build
from papers.arabic import lemmatised
from pparc.base.errors import PparcError
from pparc.base.files import read_lines
from pparc.corpus.formats.sources import read_data
from pparc.corpus.formats.treebank import iter_treebank, read_treebank, write_treebank
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.loading.vectors import load_vectors
from pparc.parsing.parser import Parser
from pparc.vectors.files.formats import save_vectors
from pparc.vectors.table import Vectors
from pparc.vectors.training.counting import count_vectors
from pparc.vectors.training.from_text import METHODS, train_vectors
from pparc.vectors.transforms import compact, concatenate, lower_case, normalise, reduce_dimensions

NAME = re.compile(
    rf"(?P<kind>en|mixed|ar-skipgram|ar-counts|ar-text|{'|'.join(METHODS)})(?P<sources>-news|-news-web)?"
    r"\.(?P<dim>[1-9]\d*)"
)
RAW_EPOCHS, NEWS_EPOCHS = 2, 3
COMMONEST_FULL, COMMONEST_REDUCED, COMMONEST_MIXED = 100_000, 60_000, 30_000


@dataclass
class Builder:
    folder: Path
    spacy_model: Path | None = None
    threads: int | None = 1

    def build(self, name: str) -> Path:
        """The path of a set, which is made unless it is already there."""
        path = self.folder / "vectors" / f"{name}.bin"
        if must_build(path):
            vectors = self._make(name)
            save_vectors(vectors, path)
            print(f"{path}: {len(vectors):,} words, {vectors.dim} dimensions")
        return path

    def _make(self, name: str) -> Vectors:
        if "+" in name:
            return concatenate(load_vectors(self.build(part)) for part in name.split("+"))
        recipe = NAME.fullmatch(name)
        if recipe is None:
            raise SystemExit(f"no recipe for {name!r}; see --help")
        method, dim = recipe["kind"], int(recipe["dim"])
        if method == "en":
            return self._from_spacy(dim)
        if method == "mixed":
            both = self._make("en.100+bansal.100")
            return reduce_dimensions(both.subset(training_words(), COMMONEST_MIXED), dim)
        if method == "ar-counts":
            return count_vectors(arabic(), dim)
        if method == "ar-text":
            paths = sorted((corpora.named_folder("PPARC_DATA") / "text-many").glob("ar.*.txt.gz"))
            lemmas = lemmatised(paths, arabic())
            return train_vectors(lemmas, dim, method="counts", min_count=3, lower=False)
        if method == "ar-skipgram":
            # In Buckwalter's transliteration, a capital is another letter.
            sentences = arabic().sentences
            return train_vectors(sentences, dim, epochs=10, lower=False, threads=self.threads)
        sources = (recipe["sources"] or "-raw").split("-")[1:]
        text = chain.from_iterable(
            self._text(source) if method == "skipgram" else iter_treebank(self._parsed(source))
            for source in sources
        )
        epochs = NEWS_EPOCHS if recipe["sources"] else RAW_EPOCHS
        return train_vectors(
            text, dim, method=method, epochs=epochs, min_count=3, threads=self.threads
        )

    def _from_spacy(self, dim: int) -> Vectors:
        installed = importlib.util.find_spec("en_core_web_lg")
        folder = self.spacy_model or (installed and Path(installed.origin).parent)
        if not folder:
            raise SystemExit("install en_core_web_lg, or name its folder with --spacy-model")
        vectors = lower_case(load_vectors(folder))
        vectors = vectors.subset(word for word in vectors.words if word.split() == [word])
        if dim == vectors.dim:
            return normalise(vectors.subset(training_words(), COMMONEST_FULL))
        return compact(vectors.subset(training_words(), COMMONEST_REDUCED), dim)

    def _text(self, source: str) -> Iterator[Sentence]:
        if source == "web":
            return (Sentence(sentence.words) for sentence in ewt("train"))
        path = corpora.build(source, self.folder / "corpora")
        return (Sentence(line.split(" ")) for _, line in read_lines(path))

    def _parsed(self, source: str) -> Path:
        path = self.folder / "corpora" / f"{source}.conllu"
        if must_build(path):
            parser = Parser(order=1, epochs=4, threads=self.threads).fit(ewt("train"), ewt("dev"))
            write_treebank(parser.iter_parse(self._text(source)), path)
        return path


def ewt(split: str) -> list[Sentence]:
    return read_treebank(corpora.named_folder("PPARC_DATA") / "ud" / f"en_ewt-ud-{split}.conllu")


def arabic() -> Instances:
    """Without the last tenth, which is dev: like test, it should be new to the vectors."""
    return read_data("belinkov-ar:train").split(0.1)[0]


def training_words() -> set[str]:
    """No dev or test file has a say in which words are kept, nor has Belinkov's held-out tenth."""
    sentences = chain(
        ewt("train"),
        read_data("rrr:train").sentences,
        read_data("belinkov-en:train").split(0.1)[0].sentences,
    )
    return {word for sentence in sentences for word in sentence.words}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--spacy-model", type=Path)
    parser.add_argument("--threads", type=int, default=1, help="above 1, results vary by run")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    builder = Builder(arguments.folder, arguments.spacy_model, arguments.threads)
    try:
        for name in arguments.names:
            builder.build(name)
    except PparcError as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()

"""The public data sets that can be asked for by name, and where they come from."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

UD_RELEASE = "r2.16"  # for treebanks that are not listed here

_RAW = "https://raw.githubusercontent.com"
_UD = f"{_RAW}/UniversalDependencies"
_NLTK = f"{_RAW}/nltk/nltk_data/gh-pages/packages/corpora"
_BELINKOV = f"{_RAW}/boknilev/pp-attachment/bfc8058cd75e882461a1d50f98c63effd81152fd/data"
_BELINKOV_TERMS = (
    "MIT; derived data, shared under the LDC's policy",
    "Belinkov, Lei, Barzilay and Globerson (2014), TACL 2",
)


@dataclass(frozen=True)
class DataSet:
    """A set's `parts` are paths under the data folder: files, folders or Belinkov prefixes.

    Upstream, `url` is a folder with files of the same names, a zip archive of them, a folder of
    SUD files to be regrouped into parts, or an archive of a whole UD repository.
    """

    name: str
    description: str
    licence: str
    credit: str
    url: str
    parts: dict[str, str]
    packaging: Literal["files", "zip", "sud", "ud"] = "files"


def _treebank_parts(prefix: str, splits: str = "train dev test") -> dict[str, str]:
    return {split: f"ud/{prefix}-{split}.conllu" for split in splits.split()}


CATALOGUE = {
    entry.name: entry
    for entry in [
        DataSet(
            "ewt",
            "UD English Web Treebank",
            "CC BY-SA 4.0",
            "Silveira et al. (2014), LREC",
            f"{_UD}/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb",
            _treebank_parts("en_ewt-ud"),
        ),
        DataSet(
            "sequoia",
            "UD French Sequoia",
            "LGPL-LR",
            "Candito and Seddah (2012), TALN",
            f"{_UD}/UD_French-Sequoia/f5b049600c89d2cf15ebbec860f75d703884d32b",
            _treebank_parts("fr_sequoia-ud"),
        ),
        DataSet(
            "sequoia-sud",
            "French Sequoia in SUD, where prepositions are heads",
            "LGPL-LR",
            "Candito and Seddah (2012); Gerdes, Guillaume, Kahane and Perrier (2018)",
            f"{_RAW}/surfacesyntacticud/SUD_French-Sequoia/68e0e05db080df5212599b62edea8deea7f301ee",
            _treebank_parts("fr_sequoia-sud"),
            "sud",
        ),
        DataSet(
            "padt",
            "UD v1 Arabic PADT, vocalised",
            "CC BY-NC-SA 3.0 (non-commercial)",
            "Hajič et al. (2009), Prague Arabic Dependency Treebank 1.0",
            f"{_UD}/UD_Arabic-PADT/c4a942c1c4c30fe1817771c64aecca134015efef",
            _treebank_parts("ar-ud", "dev test"),
        ),
        DataSet(
            "hindi-pud",
            "UD Hindi PUD, with postpositions",
            "CC BY-SA 3.0",
            "Zeman et al. (2017), CoNLL shared task",
            f"{_UD}/UD_Hindi-PUD/8bc630f73e0737ce5ed9eaa97abf11f172ecc9bd",
            _treebank_parts("hi_pud-ud", "test"),
        ),
        DataSet(
            "belinkov-en",
            "English PPs with several candidate heads",
            *_BELINKOV_TERMS,
            f"{_BELINKOV}/pp-data-english",
            {"train": "belinkov-en/wsj.2-21.txt.dep.pp", "test": "belinkov-en/wsj.23.txt.dep.pp"},
        ),
        DataSet(
            "belinkov-ar",
            "Arabic PPs with several candidate heads",
            *_BELINKOV_TERMS,
            f"{_BELINKOV}/pp-data-arabic",
            {
                "train": "belinkov-ar/spmrl.train.lab.all.pp",
                "test": "belinkov-ar/spmrl.test.lab.1.pp",
            },
        ),
        DataSet(
            "rrr",
            "English verb, noun, preposition, noun quadruples, and word clusters",
            "© 1994 Adwait Ratnaparkhi; distributed with NLTK by permission, with no open licence",
            "Ratnaparkhi, Reynar and Roukos (1994), HLT",
            f"{_NLTK}/ppattach.zip",
            {
                "train": "rrr/training",
                "dev": "rrr/devset",
                "test": "rrr/test",
                "clusters": "rrr/bitstrings",
            },
            "zip",
        ),
        DataSet(
            "wordnet",
            "WordNet 3.0",
            "WordNet 3.0 licence",
            "Princeton University",
            f"{_NLTK}/wordnet.zip",
            {"all": "wordnet"},
            "zip",
        ),
        DataSet(
            "verbnet",
            "VerbNet 3.3",
            "distributed with NLTK by permission, with no open licence",
            "Kipper, Korhonen, Ryant and Palmer (2008)",
            f"{_NLTK}/verbnet3.zip",
            {"all": "verbnet"},
            "zip",
        ),
        DataSet(
            "glove",
            "English GloVe vectors of 6 billion words, in lower case; a large download",
            "Public Domain Dedication and License 1.0",
            "Pennington, Socher and Manning (2014), EMNLP",
            "https://huggingface.co/stanfordnlp/glove/resolve/main/glove.6B.zip",
            {str(dim): f"vectors/glove.6B.{dim}d.txt" for dim in (50, 100, 200, 300)},
            "zip",
        ),
        DataSet(
            "fasttext-en",
            "English fastText vectors for a million words; a large download",
            "CC BY-SA 3.0",
            "Mikolov, Grave, Bojanowski, Puhrsch and Joulin (2018), LREC",
            "https://dl.fbaipublicfiles.com/fasttext/vectors-english/wiki-news-300d-1M.vec.zip",
            {"300": "vectors/wiki-news-300d-1M.vec"},
            "zip",
        ),
    ]
}


def ud_treebank(name: str) -> DataSet:
    """Any Universal Dependencies treebank, by the name of its repository: `UD_German-GSD`."""
    return DataSet(
        name,
        f"Universal Dependencies, release {UD_RELEASE.removeprefix('r')}",
        "see the LICENSE.txt that is saved beside it",
        "see the README.md that is saved beside it",
        f"https://github.com/UniversalDependencies/{name}/archive/refs/tags/{UD_RELEASE}.zip",
        {split: f"ud/{name}/{split}.conllu" for split in ("train", "dev", "test")},
        "ud",
    )


@cache
def checksums() -> dict[str, str]:
    """The SHA-256 of each file that has a known one, by its path under the data folder."""
    lines = files("pparc.corpus").joinpath("checksums.txt").read_text("utf-8").splitlines()
    return {path: digest for digest, path in map(str.split, lines)}

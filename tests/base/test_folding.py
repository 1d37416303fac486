"""Every trained part gives the same answers for all spellings of the same words."""

import random
import unicodedata

import numpy as np
import pytest

import planted
import pparc
from grammar import invented_treebank
from pparc.base import extension
from pparc.base.folding import fold_spelling, folding_table
from pparc.base.network_arrays import string_array
from pparc.text.lemmas import learn_lemmas, tagged_words

ARABIC = str.maketrans("abcdefghijklmnopqrstuvwxyz", "ابتثجحخدذرزسشصضطظعغفقكلمنه")
SPELLINGS = {
    "كتب": ["كَتَبَ", "كتـــب", "\ufedb\ufe98\ufe90"],
    "الأب": ["ٱلأَبُ", "الا\u064e\u0654ب", "ا\ufef7ب"],
    "שלום": ["שָׁלוֹם", "\ufb2aל\ufb4bם"],
    "việt": ["vie\u0323\u0302t"],
    "한국": ["\u1112\u1161\u11ab\u1100\u116e\u11a8"],
    "ガス": ["ｶﾞｽ", "カ\u3099ス"],
    "fin2": ["\ufb01ｎ２"],
    "m²，": [],
}


def native_keys(words):
    tables = string_array("key_folding", folding_table()) | {"lower_case": np.zeros(0, np.int32)}
    return [key.decode() for key in extension.models.spell(words, tables)[0]]


def in_arabic(sentences, pointed):
    """With a vowel point after each letter, or with none."""
    mark = "\u064e" * pointed

    def respelt(word):
        return "".join(c + mark * c.isalpha() for c in word.lower().translate(ARABIC))

    return [s.replace(words=list(map(respelt, s.words))) for s in sentences]


@pytest.mark.parametrize("plain", SPELLINGS)
def test_spellings_fold_to_the_plain_one(plain):
    words = [plain, *SPELLINGS[plain]]
    assert set(map(fold_spelling, words)) == {plain}
    assert set(native_keys(words)) == {plain.replace("2", "0")}


def test_the_core_folds_as_python_does():
    blocks = (
        (0xE0, 0x180),
        (0x590, 0x650),
        (0x900, 0x970),
        (0x1E00, 0x2000),
        (0xAC00, 0xAD00),
        (0xFB00, 0xFC40),
    )
    letters = [chr(c) for block in blocks for c in range(*block) if chr(c).isalpha()]
    rng = random.Random(0)
    words = ["".join(rng.choices(letters, k=3)) for _ in range(3000)]
    words += [unicodedata.normalize("NFD", word) for word in words]
    assert native_keys(words) == native_keys(list(map(fold_spelling, words)))


@pytest.mark.filterwarnings("ignore::pparc.PparcWarning")
@pytest.mark.parametrize("pointed", [True, False])
def test_a_parser_reads_either_spelling_whichever_it_learnt(pointed):
    parser = pparc.Parser(order=1, threads=1).fit(in_arabic(invented_treebank(150), pointed))
    gold = invented_treebank(30, seed=1)
    parses = [parser.parse(s.bare() for s in in_arabic(gold, marks)) for marks in (True, False)]
    assert [s.replace(words=t.words) for s, t in zip(*parses, strict=True)] == parses[1]
    assert [(s.tags, s.heads) for s in parses[1]] == [(s.tags, s.heads) for s in gold]


@pytest.mark.filterwarnings("ignore::pparc.PparcWarning")
@pytest.mark.parametrize("kind", ["analyser", "floats", "hpcd", "backoff"])
def test_a_model_reads_either_spelling(kind, tmp_path):
    base = planted.vectors()
    vectors = pparc.Vectors(in_arabic([pparc.Sentence(base.words)], True)[0].words, base.matrix)
    model = {
        "analyser": lambda: planted.small_ranker(vectors, epochs=3),
        "floats": lambda: planted.small_ranker(vectors, epochs=3, relearn=True),
        "hpcd": lambda: pparc.HPCD(vectors, epochs=2),
        "backoff": pparc.BackOff,
    }[kind]()
    model.fit(in_arabic(planted.sentences(), True)).save(tmp_path / "model")
    pointed, plain = (in_arabic(planted.sentences(20, 1), marks) for marks in (True, False))
    assert pparc.load(tmp_path / "model").attach(plain) == model.attach(pointed)


def test_an_older_table_of_lemmas_keeps_its_keys():
    def treebank(word, lemma):
        return [pparc.Sentence([word], ["VERB"], lemmas=[lemma])]

    def lemma_of(word, table):
        (found,) = extension.models.Lemmatiser(table).lemmas(tagged_words(treebank(word, "")[0]))
        return found

    table = learn_lemmas(treebank("كَتَبَ", "write"))
    assert lemma_of("كتب", table) == lemma_of("كَتَبَ", table) == "write"
    del table["lemma_folding"]
    extended = learn_lemmas(treebank("قَرَأَ", "read"), earlier=table)
    assert lemma_of("قَرَأَ", extended) == "read" != lemma_of("قرأ", extended)

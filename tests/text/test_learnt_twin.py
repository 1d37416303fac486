"""The core's learnt tokenisers, against their plain twin."""

import random
import unicodedata

import pytest

import pparc
from learnt_twin import Boundaries, Run, Twin, fold, lookup
from pparc.base import extension
from pparc.text.language import bundled_tokenizer
from pparc.text.tokenising.learnt_rules import LearntRules
from pparc.text.tokenising.word_boundaries import WordBoundaries

WORDS = {
    "fr": "Il des du aux l’ qu' aujourd'hui peut-être donne-lui a-t-il Jean-Luc 3,5 12 % ( )",
    "pt": "O Pelo nos deste disse-lhe vendê-lo entregou-se guarda-chuva do à se não R$ 1º , -",
    "tr": "güzeldi evdeki öğretmendir İzmir'e gitti büyükse olanlardır 3'te , ile kitaplı",
    "he": 'הוא בירושלים ולבית שבעיר צה״ל לארה"ב ספריו מהמלך ג׳ונס בָּעִיר 2010 - " והאוניברסיטאות',
    "ar": "وكتب بالقلم لبنان للمدرسة في بيتهم فسيكتبونها الطَّالِبُ ، 12 وبالاستراتيجيات",
    "zh": "他 在 北京 工作 中华人民共和国 的 学生们 2004 年 ， Google 亚历山大 “ 图书馆",
    "ja": "東京 の 大学 で 働い て いる コンピュータ を 使っ た 、 3 人 ありがとう IT",
    "th": "เขา ทำงาน ใน เมือง โรงเรียน ของ ประเทศไทย น้ำ 25 ที่",
}


def cut(rules, text):
    (sentence,) = pparc.Tokenizer("und", rules)(text, one_per_line=True, format="text")
    return sentence.words


@pytest.mark.parametrize("code", WORDS)
def test_each_bundled_tokeniser_cuts_as_its_twin_does(code):
    rules, rng, words = bundled_tokenizer(code).rules, random.Random(0), WORDS[code].split()
    twin, gaps = Twin(rules), ["", "", " "] if code in ("zh", "ja", "th") else ["", " ", " ", " "]
    for _ in range(25):
        text = words[0] + "".join(rng.choice(gaps) + word for word in rng.choices(words, k=7))
        assert list(map(fold, cut(rules, text))) == list(map(fold, twin(text))), text


def test_syllables_are_joined_as_the_twin_joins_them():
    rules, rng = bundled_tokenizer("vi").rules, random.Random(0)
    twin, words = (
        Boundaries(rules.syllables),
        ["học sinh", "đến", "thành phố", "Hà Nội", "của", "hợp tác xã"],
    )
    for _ in range(20):
        text = " ".join(rng.choices(words, k=5))
        units = [f"{syllable} " for syllable in text.split()]
        ends = twin.cuts(units, text, 0, len(text))
        wanted = ["".join(units[a:b]).strip() for a, b in zip([0, *ends], ends, strict=False)]
        assert cut(rules, text) == wanted


def test_weights_that_an_earlier_release_spelt_out_are_followed_greedily(tmp_path):
    rng, vocabulary, lexicon = random.Random(0), ["αβ", "γ", "βγδ"], ["δα", "αβγ"]
    texts = ["".join(rng.choices("αβγδ", k=rng.randint(2, 24))) for _ in range(20)]
    weights = {}
    for text in texts:
        run = Run(list(text), "\0", "\0", lookup(vocabulary), lookup(lexicon))
        for at in range(1, len(text)):
            features = [*run.junction(at), *run.joining(0, rng.randrange(at), at)]
            weights |= {f: rng.randint(-9, 9) for f in features if f[0].isdigit()}
    rules = LearntRules({}, {}, {}, [], [], WordBoundaries(weights, vocabulary, lexicon))
    pparc.Tokenizer("und", rules).save(tmp_path / "old")
    loaded, twin = pparc.load(tmp_path / "old").rules, Twin(rules)
    assert [cut(loaded, text) for text in texts] == list(map(twin, texts))


def test_folding_is_composing_and_lower_case():
    rng = random.Random(0)
    letters = "aZÉệÅİıßΟΔΣЙёΆ한글がア’´״אָبَٱ1-"
    for _ in range(300):
        text = "".join(rng.choices(letters, k=6))
        composed = unicodedata.normalize("NFC", text)
        if "Σ" not in text:  # Python looks past marks and apostrophes for the end of a word.
            for typed in text, unicodedata.normalize("NFD", text):
                assert extension.text.folded(typed, True) == fold(composed)
    assert extension.text.folded("ΟΔΟΣ ΣΟΣ’", False) == "οδος σος'"


def test_a_table_keeps_every_value():
    rng = random.Random(0)
    entries = {f"{n}é": rng.choice([-1, 1]) * rng.randint(1, 2**30) for n in range(3000)}
    grown = extension.text.pack_table(entries, extension.text.pack_table({"0é": 1}))
    assert [lookup(grown)(key) - (key == "0é") for key in entries] == list(entries.values())
    with pytest.raises(pparc.InputError, match="eight rows"):
        extension.text.pack_table({}, grown[:4])

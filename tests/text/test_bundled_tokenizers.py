"""The words and sentences of languages other than English."""

import json
import random
import unicodedata
import zlib

import pytest
import regex

import pparc
from pparc.text import language
from pparc.text.tokenising.segmentation import SENTENCE_LEXICONS


def words(text, code):
    return [word for sentence in pparc.tokenize(text, language=code) for word in sentence.words]


def written(text, sentence):
    return [text[start:end] for start, end in sentence.spans]


# "¶" marks where each sentence but the last ends.
SENTENCES = [
    ("de", "Das gilt z. B. für Kinder bzw. Eltern.¶ Es kostet 3 Mrd. Euro usw.¶ Wir zahlen."),
    ("de", "Der Preis gilt zuzügl. Porto und tägl. Reinigung."),  # in no list, and in no text
    ("de", "Er kam am 3. Okt. mit dem 2. Zug.¶ Wir sind in Raum 12.¶ Gäste warten."),
    ("de", "Er feiert seinen 50. Geburtstag.¶ Das war 1990.¶ Kinder gab es nicht."),
    ("de", "„Komm her!“¶ Er kam.¶ »Nein.«¶ Sie ging.¶ „Warum?“, fragte er."),
    ("da", "»Kom her.«¶ Han kom f.eks. til Odense."),
    ("fr", "Il vient le 3 févr. 2020 avec M. Roy.¶ Voir p. 12.¶ Il y en a.¶ Paul dort."),
    ("fr", "« Va ! » dit-il.¶ Elle cria : « Non ! »¶ « Pourquoi ? »"),
    ("es", "—¿Vienes? —dijo la Sra. Gómez.¶ ¡No!"),
    ("ru", "Он живёт на ул. Ленина.¶ Мы помогли им.¶ Они ушли в 1990 г.¶ Завод закрылся."),
    ("ru", "В 1961 г. Гагарин жил в г. Москве."),
    ("hi", "डॉ. शर्मा घर में हैं।¶ श्री ए. के. सिंह आए |¶ वह स्कूल से आया|¶वह सो गया."),
    ("he", 'הוא עובד באו"ם.¶ היא גרה בעיר.'),
    ("pl", "Mieszka przy ul. Długiej, np. w domu nr 5.¶ Idzie."),
    ("lv", "Atnāca Dr. Ozols.¶ Viņš sēž."),  # which has no lexicon of its own
    ("el", "Πού είναι;¶ Είναι στο σπίτι."),
    ("de", "Er kam; Eva ging: Kinder | Eltern blieben."),
    ("zh", "他说：“我们走吧。”¶她笑了。¶“好！”"),
    ("ja", "「行きます。」と彼は言った。¶「はい。」¶次の日に帰った。"),
    ("ka", "ის სახლშია.¶ ჩვენ ქალაქში ვართ."),
]


@pytest.mark.parametrize(("code", "marked"), SENTENCES)
def test_where_sentences_end(code, marked):
    found = pparc.tokenize(marked.replace("¶", ""), language=code)
    assert [s.source.excerpt.text for s in found] == [s.strip() for s in marked.split("¶")]


@pytest.mark.parametrize(
    ("code", "text", "wanted"),
    [
        ("de", "Es kostet ca. 5 Euro an Tisch 7.", "Es kostet ca. 5 Euro an Tisch 7 ."),
        ("fr", "Il vient d`Italie à l´aube", "Il vient d` Italie à l´ aube"),
        ("pt", "O pelo do gato caiu pelo chão", "O pelo de o gato caiu por o chão"),
        ("pt", "Não me deste a chave deste carro", "Não me deste a chave de este carro"),
        ("pt", "Um grupo de pelo menos dez", "Um grupo de por o menos dez"),
        ("pt", "DO LIVRO", "DE O LIVRO"),
        ("be", "Ён жыве ў Мінску, на вул. Купалы.", "Ён жыве ў Мінску , на вул. Купалы ."),
        ("he", "הוא שירת בצה״ל עם ד״ר כהן", "הוא שירת ב צה״ל עם ד״ר כהן"),
        ("zh", "请访问www.example.com/a获取信息", "请 访问 www.example.com/a 获取 信息"),
        ("zh", "妈妈把书放在桌子上", "妈妈 把 书 放 在 桌子 上"),
    ],
)
def test_words(code, text, wanted):
    assert words(text, code) == wanted.split()
    assert words(unicodedata.normalize("NFD", text), code) == wanted.split()


@pytest.mark.parametrize("code", ["en", "de", "ru", "he", "und"])
def test_addresses_are_one_token_in_every_language(code):
    addresses = [
        "https://a.org/b?c=1",
        "s3://bucket/a",
        "git+ssh://host/a",
        "jo@a.org",
        "/usr/bin/env",
        "docs/a-b.yml",
        "plan.pptx",
    ]
    assert words(" , ".join(addresses), code)[::2] == addresses


def test_arabic_names_keep_their_first_letter():
    for name in "لبنان لشبونة لندن ليبيا باريس بغداد بلجيكا كندا كينيا فرنسا واشنطن".split():  # noqa: SIM905
        assert words(f"زار الوزير {name} أمس", "ar")[2] == name
        assert words(f"سافر الوزير ل{name} أمس", "ar")[2:4] == ["ل", name]


@pytest.mark.parametrize(
    ("code", "text", "points"),
    [
        ("ar", "وكتب الطالب رسالتهم بالقلم، ثم سافر للمدرسة (في لبنان). فرح أبوه.", "َُِّْـ"),
        ("he", "הוא גר בירושלים, ושם כתב לו את ספריו. המלך שירת בצה״ל.", "ִֶַָּ"),
    ],
)
def test_vowel_marks_change_no_cut(code, text, points):
    rng = random.Random(0)
    for _ in range(20):
        pointed = regex.sub(r"\p{L}", lambda letter: letter[0] + rng.choice(["", *points]), text)
        bare = [regex.sub(f"[{points}]", "", word) for word in words(pointed, code)]
        assert bare == words(text, code)


@pytest.mark.parametrize("code", ["de", "pt", "ar", "he", "ja", "th", "vi", "und"])
def test_no_visible_character_is_lost(code):
    rng, tokenizer = random.Random(0), pparc.Tokenizer(code)
    parts = [
        *"..!?…|;:\"'»«„“)(。．-@/  ",
        "im",
        "Do",
        "z",
        "7",
        "XI",
        "\u0301",
        "ـ",
        "بِ",
        "לו",
        "の",
        "น้ำ",
    ]
    for _ in range(300):
        text = "a " + "".join(rng.choices(parts, k=14))
        spans = [span for sentence in tokenizer(text, format="text") for span in sentence.spans]
        covered = {i for start, end in spans for i in range(start, end)}
        assert spans == sorted(spans)
        assert covered >= {i for i, c in enumerate(text) if c != " "}, text


def test_the_cases_from_other_tools_bug_reports(inputs):
    """Each has its sentences, and a token for each word of each PP that a model should find."""
    lines = (inputs / "language_cases.jsonl").read_text("utf-8").splitlines()
    for case in map(json.loads, lines):
        sentences = pparc.tokenize(case["text"], language=case["language"])
        assert len(sentences) == case["sentences"], case["text"]
        tokens = [written(case["text"], sentence) for sentence in sentences]
        for pp in case["expect"]:
            assert any(set(pp) <= set(own) for own in tokens), pp
        for form in case["forbid"]:
            assert any(form in sentence.words for sentence in sentences)


def test_the_bundled_files_are_many_and_small():
    assert "be" in language.trained_languages() and len(language.trained_languages()) > 44
    paths = [*language.TOKENIZERS.iterdir(), *SENTENCE_LEXICONS.iterdir()]
    assert sum(len(zlib.compress(path.read_bytes())) for path in paths) < 5e6

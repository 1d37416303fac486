import random
import subprocess
import sys

import pytest

import pparc
from pparc.corpus.multiword import surface_tokens
from pparc.text import language
from pparc.text.reading import TextReader


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "en"),
        ("Go to bed.", "en"),
        ("Tacos al pastor for lunch", "en"),
        ("Deutsche Bank AG", "en"),
        ("Dinner at Café de Flore in Paris", "en"),
        ("Go to 東京 by train.", "en"),
        ("see https://www.bundesregierung.de/breg-de/themen und-so-weiter.pdf", "en"),
        ("Great pasta carbonara al dente", "en"),
        ("Ordered spaghetti aglio e olio", "en"),
        ("paneer tikka masala, garlic naan", "en"),
        ("Great ramen ラーメン", "en"),
        ("¯\\_(ツ)_/¯", "en"),
        ("ಠ_ಠ", "en"),
        ("Let α = 0.5, β = 2, γ = 3", "en"),
        ("我在Apple Store买了iPhone 15 Pro Max和MacBook Air。", "zh"),
        ("Я купил iPhone Pro Max в Apple Store", "ru"),
        ("Er wohnt in Berlin.", "de"),
        ("Le chat est sur la table.", "fr"),
        ("EL GATO ESTÁ DURMIENDO EN LA MESA DE LA COCINA.", "es"),
        ("Mieszkam w Warszawie od wielu lat.", "pl"),
        ("東京に行く。", "ja"),
        ("This is the abstract. " * 10 + "Die Katze schläft auf dem warmen Ofen. " * 200, "de"),
    ],
)
def test_text_is_english_unless_it_plainly_is_not(text, code):
    assert language.detect_language(text) == code


@pytest.mark.parametrize("odds", [0, 10, 2000])
def test_a_sure_favourite_is_the_language_that_ranking_would_give(odds):
    words = "die the der und with im de la el con di het van och på na je of in a soup".split()  # noqa: SIM905
    draw = random.Random(0)
    texts = [" ".join(draw.choices(draw.sample(words, 3), k=6)) for _ in range(300)]
    found = [language._identify(text, odds) for text in texts]
    assert found == [language._likeliest(text, odds) for text in texts]
    assert len(set(found)) > 3


def test_no_letter_of_another_script_escapes_the_quick_check():
    characters = "".join(map(chr, range(0x3000)))
    assert not language._OTHER_WORD.search(language._PAST_LATIN.sub("", characters))


def test_plain_english_does_not_load_the_identifier():
    script = "import sys, pparc; pparc.tokenize('We sat by the river.'); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert b"pparc.text.language" in done.stdout and b"py3langid" not in done.stdout


def test_a_tag_is_folded_and_a_name_is_refused():
    tags = ["DE", "pt-BR", "nb_NO", "heb", "iw", "deu", "ger", "cmn", "eng", "pl", "qaf"]
    codes = ["de", "pt", "no", "he", "he", "de", "de", "zh", "en", "pl", "qaf"]
    assert list(map(language.language_code, tags)) == codes
    for wrong in "german", "jp", "xx", "-", "d e":
        with pytest.raises(pparc.InputError, match="no language code"):
            pparc.tokenize("Hallo", language=wrong)


@pytest.mark.parametrize(
    ("declared", "text", "code"),
    [
        ("es-MX", "Vive en Madrid.", "es"),
        ("en", "Die Katze schläft auf dem warmen Ofen.", "de"),
        ("de", "The cat sleeps on the stove.", "en"),
        ("{{lang}}", "Go to bed.", "en"),
    ],
)
def test_a_page_declares_its_language_unless_the_prose_belies_it(declared, text, code):
    script = "<script>// this is the code that runs with the page</script>" * 9
    (sentence,) = TextReader().text(f'<html lang="{declared}">{script}<p>{text}</p>')
    assert language.language_of(sentence) == code


def test_a_long_files_language_is_not_that_of_its_preface(tmp_path):
    text = (
        "This licence applies to all copies.\n\n" * 8_000
        + "Die Katze schläft auf dem Ofen.\n\n" * 40_000
    )
    (tmp_path / "book.txt").write_text(text, "utf-8")
    assert language.language_of(next(TextReader().file(tmp_path / "book.txt"))) == "de"


@pytest.mark.parametrize(
    ("code", "text", "words"),
    [
        ("de", "Sie wohnt im Haus am See.", "Sie|wohnt|in|dem|Haus|an|dem|See|."),
        ("it", "Vado alla festa dell'amico.", "Vado|a|la|festa|di|l'|amico|."),
        ("es", "Viene del mercado.", "Viene|de|el|mercado|."),
        ("pl", "Idę do domu, dont im (tak).", "Idę|do|domu|,|dont|im|(|tak|)|."),
        ("zh", "他在北京工作。", "他|在|北京|工作|。"),
        ("ja", "東京の大学で働く。", "東京|の|大学|で|働く|。"),
        ("th", "เขาทำงานในเมือง", "เขา|ทำ|งาน|ใน|เมือง"),
        ("ar", "وكتب بالقلم.", "و|كتب|ب|القلم|."),
        ("vi", "Học sinh đến thành phố.", "Học sinh|đến|thành phố|."),
    ],
)
def test_each_language_is_cut_as_its_treebank_is(code, text, words):
    assert [s.words for s in pparc.tokenize(text, language=code)] == [words.split("|")]


def test_the_words_of_a_hebrew_token_stay_one_token():
    (sentence,) = pparc.tokenize("הוא גר בירושלים.")
    assert surface_tokens(sentence)[2][:2] == ("בירושלים", ["ב", "ירושלים"])


@pytest.mark.parametrize(("text", "code"), [("ຂ້ອຍໄປໂຮງຮຽນທຸກມື້", None), ("他在北京工作。", "en")])
def test_a_script_that_cannot_be_cut_is_refused(text, code):
    with pytest.raises(pparc.InputError, match=r"no spaces.*CoNLL-U"):
        pparc.tokenize(text, language=code)

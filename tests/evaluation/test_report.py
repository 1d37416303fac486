import csv
import html
import shutil

import pytest

import pparc
from pparc.attaching.phrases import Phrase, Phrases
from pparc.corpus.attachment import Attachment
from pparc.evaluation.accuracy import evaluate
from pparc.evaluation.experiment import Experiment
from pparc.evaluation.scores import compare, score
from pparc.evaluation.tsv import write_tsv
from trees import Prefers, Scripted, soup, tree


@pytest.fixture(scope="module")
def show():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if chromium is None:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        tab, events = driver.chromium.launch(executable_path=chromium, args=offline).new_page(), []
        tab.on("request", events.append)
        tab.on("pageerror", events.append)

        def load(text):
            tab.goto("about:blank")
            tab.set_content(text)
            return tab

        yield load
        assert events == []


def with_preposition(word, sentence):
    return sentence.replace(words=[*sentence.words[:3], word, *sentence.words[4:]])


def test_filters_choose_among_the_diagrams(show):
    gold = [soup(), soup(), with_preposition("in", soup())]
    before = [soup(3), soup(), with_preposition("in", soup(3))]
    comparison = compare(gold, before, [soup(), soup(3), gold[2]])
    model = evaluate(Scripted([[Attachment(2, 4, 6, 0.7)]]), [soup()])
    gains = {"predicted": comparison, "oracle": compare(gold, before, gold)}
    tab = show(Experiment(gains, model).to_html())
    oracle = tab.locator("tr", has_text="With oracle PP arcs").inner_text()
    assert oracle.split()[4:8] == ["100.00", "100.00", "100.00", "+66.67"]
    assert (tab.locator(".diagram:visible").count(), tab.locator("circle").count()) == (3, 1)
    tab.select_option("[name=preposition]", "with")
    assert tab.locator(".diagram:visible").count() == 2
    tab.select_option("[name=outcome]", "broken")
    assert (tab.locator(".diagram:visible").count(), tab.inner_text("#shown")) == (1, "1")


@pytest.mark.parametrize(
    ("words", "direction"), [("ate soup with spoons", 1), ("X أكل الحساء ب", -1)]
)
def test_an_arc_joins_the_middles_of_its_words(show, words, direction):
    sentence = tree("a/X/0/root b/X/1/x c/X/1/x d/X/1/x").replace(words=words.split())
    pp = Phrase("", "", "", 0.9, (), None, None, None, sentence, Attachment(1, 3, 4, 0.9))
    tab = show(Phrases([pp]).to_html())
    boxes = [tab.locator(".word").nth(i).bounding_box() for i in (0, 2)]
    head, preposition = (box["x"] + box["width"] / 2 for box in boxes)
    arc = tab.locator(".arc").bounding_box()
    assert (preposition - head) * direction > 0
    assert [arc["x"], arc["x"] + arc["width"]] == pytest.approx(sorted([head, preposition]), abs=2)


def test_markup_in_words_stays_text(show):
    word = '"><b id=made>&amp;</b></script>'
    gold, parse = with_preposition(word, soup()), with_preposition(word, soup(3))
    tab = show(score([gold], [parse]).to_html())
    assert (tab.locator("#made").count(), tab.locator(".word").nth(3).inner_text()) == (0, word)


def test_a_notebook_gets_the_same_page_as_a_file(tmp_path):
    result = evaluate(Scripted([[], [Attachment(3, 4, 6, 0.6)]]), [soup(), soup()])
    result.write_html(tmp_path / "page.html")
    text = (tmp_path / "page.html").read_text("utf-8")
    assert html.unescape(result._repr_html_().split('"')[1]) == text
    assert text.count('data-outcome="missed"') == text.count('data-outcome="wrong"') == 1


def test_a_page_holds_only_the_first_diagrams():
    text = score([soup()] * 501, [soup(3)] * 501).to_html()
    assert (text.count("<article"), "of 501 shown" in text) == (500, True)


def test_a_spreadsheet_reads_words_as_text(tmp_path):
    write_tsv(["a"] * 7, [["=1+1", " @x", "-", '"', "a\tb\nc", -2, 0.5]], tmp_path / "t")
    with (tmp_path / "t").open(newline="") as stream:
        rows = list(csv.reader(stream, csv.excel_tab))
    assert rows[1:] == [["'=1+1", "'@x", "'-", '"', "a b c", "-2", "0.5000"]]


def test_a_reviewer_judges_suspects_by_keyboard_and_saves_the_accepted(show, tmp_path):
    word = "</script>'\"<b id=made>"
    treebank = [soup(3), with_preposition(word, soup(3)), soup(3), soup(3), soup(3)]
    pparc.write_treebank(treebank, tmp_path / "treebank.conllu")
    treebank = pparc.read_treebank(tmp_path / "treebank.conllu")
    suspects = pparc.audit(treebank, Prefers(2))
    tab = show(suspects.to_html())

    def verdicts_after(*keys):
        for key in keys:
            tab.keyboard.press(key)
        return "".join(v[:1] or "-" for v in tab.locator(".verdict").all_text_contents())

    assert verdicts_after("r", "a", "a", "k", "u") == "ra---"
    assert verdicts_after("ArrowDown", "Control+a", "r", "Shift+A") == "raara"
    assert tab.inner_text("#verdicts") == "3 accepted, 2 rejected"
    assert tab.locator("#made").count() == 0
    with tab.expect_download() as download:
        tab.keyboard.press("s")
    download.value.save_as(tmp_path / "accepted.json")
    applied = pparc.apply_audit(treebank, tmp_path / "accepted.json")
    assert [s.heads[5] for s in applied.sentences] == [3, 2, 2, 3, 2]
    tab.select_option("[name=pattern]", suspects[1].pattern)
    assert tab.locator(".diagram:visible").count() == tab.locator(".current:visible").count() == 1


def test_a_review_keeps_chosen_heads_and_rejections(show, tmp_path):
    treebank, path = [with_preposition(word, soup(3)) for word in "abcd"], tmp_path / "review.json"
    pparc.write_treebank(treebank, tmp_path / "treebank")
    treebank = pparc.read_treebank(tmp_path / "treebank")
    page = pparc.audit(treebank, Prefers(2)).to_html()

    def save(tab):
        with tab.expect_download() as download:
            tab.keyboard.press("s")
        download.value.save_as(path)

    tab = show(page)
    assert tab.locator(".current .token[data-choice]").all_inner_texts() == ["She", "ate", "soup"]
    for key in "rha":
        tab.keyboard.press(key)
    tab.locator(".current .word", has_text="soup").click()
    verdicts = ["rejected", "accepted, under “She”", "rejected", ""]
    assert tab.locator(".verdict").all_text_contents() == verdicts
    save(tab)
    applied = pparc.apply_audit(treebank, path)
    assert ([s.heads[5] for s in applied.sentences], applied.skipped) == ([3, 1, 3, 3], {})

    tab = show(page)
    tab.set_input_files("#review", path)
    tab.wait_for_selector("[data-other-head]")
    assert tab.locator(".verdict").all_text_contents() == verdicts

    (last,) = again = pparc.audit(applied.sentences, Prefers(2), reviewed=path)
    assert last.sentence is treebank[3]
    (tab := show(again.to_html())).keyboard.press("r")
    save(tab)
    assert pparc.audit(applied.sentences, Prefers(2), reviewed=path) == []


@pytest.mark.parametrize("width", [1280, 800])
def test_a_long_sentence_needs_no_scrolling_sideways(show, width):
    filler = " ".join(["WWimmensely/ADV/1/advmod"] * 8)
    text = f"ate/VERB/0/root {filler} soup/NOUN/1/obj {filler} with/ADP/28/case {filler}"
    suspects = pparc.audit([tree(f"{text} {'spoon' * 40}/NOUN/10/nmod")], Prefers(1, 0.9999))
    tab = show(suspects.to_html())
    tab.set_viewport_size({"width": width, "height": 720})
    fits = (
        "[...document.querySelectorAll('html, .scroll')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    tab.wait_for_function(f"() => {fits}")
    assert [word[:5] for word in tab.locator(".word.key").all_inner_texts()] == [
        "ate",
        "soup",
        "with",
        "spoon",
    ]

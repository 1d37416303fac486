"""What a model is shown of awkward text: where sentences end, and what is markup."""

import json
import re

import pytest

import pparc
from pparc.base import extension
from pparc.predicting.columns import annotate
from pparc.text.shown import shown_positions, without_markup
from pparc.text.tokenising.tokenizer import Origin, Tokenizer, tokenize


def shown(text, language="en"):
    return " / ".join(" ".join(without_markup(s).words) for s in tokenize(text, language=language))


PLAIN = [
    ("Add 5 lbs. of flour and 2 qts. water.", "Add 5 lbs. of flour and 2 qts. water ."),
    ("Cut 3 in. from it. Let me in. Go.", "Cut 3 in. from it . / Let me in . / Go ."),
    ("Use 2 Tbsp. Worcestershire sauce.", "Use 2 Tbsp. Worcestershire sauce ."),
    ("It weighs 9 oz. We sent it.", "It weighs 9 oz . / We sent it ."),
    ("He said no. Ann saw no. 5 too.", "He said no . / Ann saw no. 5 too ."),
    ("Ask a rep. Rep. Li knows.", "Ask a rep . / Rep. Li knows ."),
    ("We met John C. Baker on Elm St. He left.", "We met John C. Baker on Elm St . / He left ."),
    ("We chose plan B. Tom agreed.", "We chose plan B . / Tom agreed ."),
    ("He is older than I. Tom is not.", "He is older than I . / Tom is not ."),
    ("She joined the U.S. Army in May.", "She joined the U.S. Army in May ."),
    ("At 5 p.m. Tom left.", "At 5 p.m. Tom left ."),
    ("We open at 9 a.m. Monday, e.g. In May.", "We open at 9 a.m. Monday , e.g. In May ."),
    ("Is it in the U.S.? Yes.", "Is it in the U.S. ? / Yes ."),
    ("we left. then it rained. iPhones broke.", "we left . / then it rained . / iPhones broke ."),
    ("It shut.Visitors left in 1990.They came", "It shut . / Visitors left in 1990 . / They came"),
    ("Use typing.List or threading.Thread", "Use typing.List or threading.Thread"),
    (
        '"Run!" Mr. Li shouted. "Why?" He left.',
        '" Run ! " Mr. Li shouted . / " Why ? " / He left .',
    ),
    ("We gave it (why not?) Tom's name.", "We gave it ( why not ? ) Tom 's name ."),
    ("I read Yahoo! News at work.", "I read Yahoo ! News at work ."),
    ("We went to . . . Paris... It rained.", "We went to . . . Paris ... / It rained ."),
    ("It crosses the membrane.12 It binds.3–5", "It crosses the membrane . / It binds ."),
    ("It is old[a] and tall.[citation needed] Go.", "It is old and tall . / Go ."),
    ("It is in the liver [4, 5], as in [6].", "It is in the liver , as in [ 6 ] ."),
    ("See Fig.3 for 20 m² of soil¹˒².", "See Fig. 3 for 20 m² of soil ."),
    ("Pay by (i) card or (ii) cash.", "Pay by card or cash ."),
    ("Go under (a) or (b) of it.", "Go under ( a ) or ( b ) of it ."),
    ("Steps: 1. Go to bed 2. Sleep", "Steps : / Go to bed / Sleep"),
    ("She scored 1. He scored 2. We won.", "She scored 1 . / He scored 2 . / We won ."),
    ("Steps: 1) Go to bed 2) Sleep", "Steps : / Go to bed / Sleep"),
    ("First: i. go to bed, ii. sleep.", "First : go to bed , sleep ."),
    ("It is in... the taxi... or not", "It is in the taxi ... or not"),
    ("we sat at the gate.after lunch we left", "we sat at the gate . / after lunch we left"),
    ("Cut a 6-in. piece in culture4,5 now", "Cut a 6 - in. piece in culture now"),
    ("He beat Henry V. After that he left", "He beat Henry V . / After that he left"),
    ('He said "[in the hall] it rang".', 'He said " [ in the hall ] it rang " .'),
    ("Feed the hens\tBefore dusk, go", "Feed the hens / Before dusk , go"),
]


@pytest.mark.parametrize(("text", "wanted"), PLAIN)
def test_what_a_model_is_shown(text, wanted):
    assert shown(text) == wanted


def test_callers_in_cpp_get_the_same_words_and_spans():
    text = "\n\n".join(text for text, _ in PLAIN) + " 😀 Un café &euro;𐐀."
    sentences = map(without_markup, tokenize(text, language="en"))
    assert extension.text.tokenize_utf8(text.encode()) == [(s.words, s.spans) for s in sentences]
    for damaged in b"a\xff", b"a\xc3", b"a\xc0\x80", b"a\xed\xa0\x80", b"a\xf4\x90\x80\x80":
        with pytest.raises(ValueError, match="byte 1 "):
            extension.text.tokenize_utf8(damaged)


def test_a_text_with_no_blank_line_is_streamed_too(monkeypatch):
    text = "We met Dr. Li at 5 p.m. It was\nlate. " * 40
    whole = [(s, s.spans, s.source) for s in Tokenizer()(text)]
    monkeypatch.setattr("pparc.text.tokenising.assembly.PIECE", 100)
    assert [(s, s.spans, s.source) for s in Tokenizer().stream(text, False, Origin())] == whole


def test_no_english_rule_reaches_another_language():
    assert shown("Han kom till oss. Vi såg en co. Det var bra.", "sv").count("/") == 2
    assert shown("Jag vill ha o\nDont cannot", "sv") == "Jag vill ha o Dont cannot"
    text = "Il vient av. Jésus. Il part."
    assert shown(text, "FR") == shown(text, "fr-CA") == shown(text, "fr")


def test_predictions_are_those_of_the_words_without_markup():
    hook = pparc.PPArcHook(pparc.load_model("fast"))
    (plain,), (marked,) = (
        annotate(hook, tokenize(text, format="markdown"), stack=True)
        for text in ("Copy it to the server .", "- **Copy** it to [the server](to/it) .")
    )
    positions = [0, *shown_positions(marked)]

    def renumbered(misc):
        numbers = r"(?:(?<=Head=)|(?<=Preposition=)|(?<=Object=))\d+|\d+(?=:)"
        return re.sub(numbers, lambda number: str(positions[int(number[0])]), misc)

    assert "PPHead=3|" in marked.misc[positions[5] - 1]
    found = [marked.misc[i - 1].removeprefix("SpaceAfter=No|") for i in positions[1:]]
    assert found == list(map(renumbered, plain.misc))


FORMAT_OF_KIND = {"markdown": "markdown", "latex": "latex"}


def test_the_awkward_texts(data):
    lines = (data.parent / "inputs/text_cases.jsonl").read_text("utf-8").splitlines()
    cases, failed = list(map(json.loads, lines)), []
    for case in cases:
        text = case["text"]
        format = FORMAT_OF_KIND.get("markdown" if "|" in case["forbid"] else case["kind"])
        pps = pparc.attach(text, format=format)
        offsets = ((pp.preposition_offsets, pp.object_offsets, pp.head_offsets) for pp in pps)
        found = [[text[start:end] for start, end in triple] for triple in offsets]
        assert case["sentences"] in (None, len(tokenize(text, format=format))), text
        is_invented = any(preposition in case["forbid"] for preposition, _, _ in found)
        if is_invented or not all(pp in found for pp in case["expect"]):
            failed.append((text, found))
    assert len(failed) <= 0.05 * len(cases), failed

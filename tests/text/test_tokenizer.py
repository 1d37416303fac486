import random
import textwrap
import unicodedata

import pytest
import regex

from pparc.base.errors import InputError, PparcWarning
from pparc.corpus.formats.sources import read_data
from pparc.corpus.formats.treebank import read_treebank, write_treebank
from pparc.corpus.multiword import offsets_in_text
from pparc.text.reading import TextReader
from pparc.text.shown import as_written, without_markup
from pparc.text.tokenising.tokenizer import Tokenizer

tokenize = Tokenizer()

TEXT = "Dr. Lee ate soup\nwith a spoon. It wasn't hot!\n \nA café title\n\nWe left 😀 at 5.\n"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I can't, won’t and cannot.", "I ca n't , wo n’t and can not ."),
        ("Jo's well-known e-mail (O'Neil's)", "Jo 's well - known e-mail ( O'Neil 's )"),
        ('"Pay $3,500.25 by 5:30pm..."', '" Pay $ 3,500.25 by 5:30 pm ... "'),
        (
            "See https://example.org/a?b=1, or a@example.org.",
            "See https://example.org/a?b=1 , or a@example.org .",
        ),
        ("Mr. Li of AT&T left the U.S. today", "Mr. Li of AT&T left the U.S. today"),
        (
            "Edit a/b.py, os.path or .env, then x.run().",
            "Edit a/b.py , os.path or .env , then x.run() .",
        ),
        (
            "Read (http://a.org/x_(y)) and __init__.py",
            "Read ( http://a.org/x_(y) ) and __init__.py",
        ),
        ("He'd've gone on 9/11", "He 'd 've gone on 9/11"),
        ("हिन्दी में", "हिन्दी में"),
    ],
)
def test_words_follow_the_treebank(text, words):
    assert [s.words for s in tokenize(text)] == [words.split()]


def test_sentences_end_at_stops_and_blank_lines():
    expected = [
        "Dr. Lee ate soup with a spoon.",
        "It wasn't hot!",
        "A café title",
        "We left 😀 at 5.",
    ]
    for text in (TEXT, TEXT.replace("\n", "\r\n"), unicodedata.normalize("NFD", TEXT)):
        assert [s.text for s in tokenize(text)] == expected
    assert tokenize(TEXT, one_per_line=True)[1].text == "with a spoon. It wasn't hot!"
    assert tokenize("") == tokenize(" \n\ufeff") == []


def test_spans_cover_every_visible_character():
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(
            rng.choices([*"aB1é😀.,'\"-(@ \t\n\u00a0\u2028\u3000。“”…", "n't", "\n\n", ". "], k=40)
        )
        text = regex.sub(r"-(?=\s)", "+", text)  # No word is broken at a line end.
        found = [pair for s in tokenize(text) for pair in zip(s.words, s.spans, strict=True)]
        assert all(word == text[start:end] for word, (start, end) in found), repr(text)
        assert "".join(word for word, _ in found) == "".join(text.split())


def test_a_streamed_file_splits_as_the_whole_text(tmp_path, monkeypatch):
    monkeypatch.setattr("pparc.base.files._CHUNK_BYTES", 23)
    (tmp_path / "t").write_text(TEXT * 5, "utf-8")
    streamed, whole = list(TextReader().file(tmp_path / "t")), tokenize(TEXT * 5)
    assert [(s, s.spans) for s in streamed] == [(s, s.spans) for s in whole]
    assert [s.place()[1] for s in streamed[:5]] == [1, 2, 4, 6, 7]
    assert streamed[-1].place()[1] == 30


def test_sentences_write_as_a_treebank_which_is_recognised(tmp_path):
    write_treebank(tokenize(TEXT), tmp_path / "t")
    assert list(TextReader().file(tmp_path / "t")) == tokenize(TEXT)
    second = read_treebank(tmp_path / "t")[1]
    assert (second.sent_id, second.text, second.misc[3]) == ("2", "It wasn't hot!", "SpaceAfter=No")
    assert "\n2-3\twasn't\t" in second.source.text
    starts = ["# newpar" in s.source.text for s in read_treebank(tmp_path / "t")]
    assert starts == [True, False, True, True]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('A 27" screen. It is big. Mine is 13".', 'A 27 " screen . / It is big . / Mine is 13 " .'),
        ("(We left. It rained.) So what?", "( We left . / It rained . ) / So what ?"),
        ('"Stop!" she said. "Why?"', '" Stop ! " she said . / " Why ? "'),
        ("I lost :( Tom won. :) Good", "I lost :( / Tom won . :) / Good"),
        ("It sank 😭 We swam to 🇫🇷 France", "It sank / We swam to France"),
        (
            "## Use it\nTo start:\n1. Open it\n2) Shut it\nDone",
            "Use it / To start : / Open it / Shut it / Done",
        ),
        ("* a long item that\n  goes on\n* [x] more", "a long item that goes on / more"),
        (
            "They were married in Leeds on May\n14. Ann came.",
            "They were married in Leeds on May 14 . / Ann came .",
        ),
        ("> We wrote\n> to you\n>\n> Bye", "We wrote to you / > / Bye"),
        ("A well-\nknown, un-\r\n  happy gym\xad\nnast", "A well - known , unhappy gymnast"),
        ("Of\u200bfice &amp; caf&eacute;&nbsp;isn&#39;t &c;", "Office & café is n't & c ;"),
        ("We went home.The end", "We went home . / The end"),
        ("\x1b[1;32mGreen\x1b[0m light", "Green light"),
        ("🎉", "🎉"),
    ],
)
def test_what_a_model_is_shown(text, shown):
    assert " / ".join(" ".join(without_markup(s).words) for s in tokenize(text)) == shown


AWKWARD = [
    *"ab B1.,'\"-(*_`#>é😀\n\r\t\xad\u200b\u200d\ufb01\u0301\xa0\0",
    *("n't", "\n\n", ". ", "-\n", "&amp;", "&shy;", "&#10;", "\n- ", "[a](b)", "**", " the ", "🇫"),
]


def test_offsets_and_written_text_are_true_whatever_was_normalised(tmp_path):
    rng = random.Random(0)
    for _ in range(300):
        text = "".join(rng.choices(AWKWARD, k=30))
        sentences = tokenize(text)
        spans = [span for s in sentences for span in s.spans]
        assert all(a < b for a, b in spans) and spans == sorted(spans)
        covered = {place for span in spans for place in range(*span)}
        assert all(word.start() in covered for word in regex.finditer("the|B|é", text))
        write_treebank(map(as_written, sentences), tmp_path / "t")
        for sentence, read in zip(sentences, read_treebank(tmp_path / "t"), strict=True):
            excerpt = sentence.source.excerpt
            assert text[excerpt.start :].startswith(excerpt.text)
            assert offsets_in_text(read)[-1][1] == len(read.text), repr(text)


def test_mended_words_point_at_their_own_characters():
    text = "\ufeffThe \ufb01eld&#39;s well-\nknown trans-\nport\u200b."
    (sentence,) = tokenize(text)
    written = ["The", "\ufb01eld", "&#39;s", "well", "-", "known", "trans-\nport", "."]
    assert [text[start:end] for start, end in sentence.spans] == written
    assert as_written(sentence).misc[-2] == "SpaceAfter=No|CorrectForm=transport"
    assert as_written(sentence).words[-2] == "trans-port"
    assert sentence.text == "The \ufb01eld&#39;s well-known trans-port."


def test_wrapping_lines_changes_nothing(sample):
    text = " ".join(sentence.text for sentence in sample)
    wrapped = textwrap.fill(text, 72, break_on_hyphens=False, break_long_words=False)
    assert [s.words for s in tokenize(wrapped)] == [s.words for s in tokenize(text)]


@pytest.mark.filterwarnings("ignore::pparc.PparcWarning")
@pytest.mark.parametrize(
    "unit", ["🇫🇷", "*a ", "[a", "a.", "a-", "a/", "<a ", "&", "1,", "www.", "\n", "_"]
)
def test_long_runs_of_one_thing_finish_and_lose_nothing(unit):
    words = [word for sentence in tokenize(unit * 5_000) for word in sentence.words]
    assert "".join(words) == "".join(unit.split()) * 5_000


def test_a_model_is_shown_only_thirty_marks_of_a_run():
    text = "Go to q" + "\u0301\u0316" * 500 + " now"
    (sentence,) = tokenize(text)
    assert (len(sentence.words[2]), sentence.spans[2]) == (31, (6, 1007))
    assert " ".join(as_written(sentence).words) == sentence.text


def test_an_endless_sentence_is_cut_at_its_commas():
    with pytest.warns(PparcWarning, match="more than 500 words"):
        sentences = tokenize("we went on and on, " * 400)
    assert sum(map(len, sentences)) == 2_400
    assert all(len(s) <= 500 and s.words[-1] == "," for s in sentences)


def test_an_endless_line_that_must_be_one_sentence_is_refused_or_skipped(tmp_path):
    (tmp_path / "t").write_text("Hi.\n\n" + "word " * 2001)
    with pytest.raises(InputError, match="t:3: the sentence has 2,001 words"):
        list(TextReader(one_per_line=True).file(tmp_path / "t"))
    with pytest.warns(PparcWarning, match="skipped 1 "):
        assert len(list(TextReader(one_per_line=True, skip_invalid=True).file(tmp_path / "t"))) == 1


def test_words_agree_with_ewt(data):
    assert Tokenizer().score(read_data("ewt:dev")) > 99.3

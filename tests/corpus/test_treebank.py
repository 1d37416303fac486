import csv
import io
import random

import conllu
import pytest

from pparc.base.errors import InputError, PparcWarning
from pparc.base.limits import MAX_SENTENCE_WORDS
from pparc.corpus.formats.treebank import (
    format_treebank,
    iter_treebank,
    read_treebank,
    require_tags,
    require_trees,
    write_treebank,
)
from pparc.corpus.sentence import Sentence
from trees import random_tree, soup

TEXT = """\
# sent_id = a
# a free comment, "quoted"
1-2 Don't _ _ _ _ _ _ _ _
1 Do do AUX VB Odd 3 aux 3:aux Cxn=a=b|K=1|K=2
2 n't not PART RB _ 3 advmod 3:advmod _
3 go go VERB VB _ 0 root 0:root _
3.1 go go VERB VB _ _ _ 3:conj _

1 # # SYM NN _ 0 root _ _
2 " " PUNCT '' _ 1 punct _ _
3 , , PUNCT , _ 1 punct _ _

"""
TEXT = "\n".join(s if s[:1] == "#" else s.replace(" ", "\t") for s in TEXT.split("\n"))


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        (tmp_path / "t").write_bytes(text.encode())
        return read_treebank(tmp_path / "t", **options)

    return from_text


def written(sentences):
    return "".join(format_treebank(sentences))


def through_spreadsheet(text):
    out = io.StringIO()
    rows = [line.split("\t") for line in text.splitlines()]
    csv.writer(out, csv.excel_tab).writerows(row + [""] * (10 - len(row)) for row in rows)
    return out.getvalue()


def test_reading_then_writing_changes_nothing(read):
    text = f"# newdoc\n\n{TEXT}# the end\n\n"
    first, second = read(text)
    assert (first.words, first.heads, first.sent_id) == (["Do", "n't", "go"], [3, 3, 0], "a")
    assert (first.place(3)[1], second.place(2)[1]) == (8, 12)
    assert written([first, second]) == text


def test_only_replaced_columns_change(read):
    first, second = read(TEXT)
    first = first.replace(heads=[3, 1, 0]).with_misc({1: {"K": 3}, 3: {"P": "x"}})
    expected = TEXT.replace("3\tadvmod", "1\tadvmod").replace("K=1|K=2", "K=3")
    assert written([first, second]) == expected.replace("0:root\t_", "0:root\tP=x")
    assert first.with_misc({}, drop=["P", "Cxn"]).misc == ["K=3", "_", "_"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\t", " "),
        lambda text: text.replace("\t", "   "),
        lambda text: text.replace("\t", " \t"),
        lambda text: text.replace("\n", "\t\n"),
        lambda text: text.replace("\t_\t", "\t\t"),
        lambda text: "\n\n" + text.replace("\n\n", "\n \n\n"),
        lambda text: text.replace("\n\n1", "\n\n\ufeff1"),
        lambda text: text.rstrip(),
        lambda text: text + "\x1a",
        through_spreadsheet,
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(read, save):
    assert written(read(save(TEXT))) == TEXT


@pytest.mark.parametrize("chunk", [30, 31, 37, 64])
def test_line_numbers_hold_across_chunks(read, monkeypatch, chunk):
    monkeypatch.setattr("pparc.base.files._CHUNK_BYTES", chunk)
    sentences = read("\n" + (TEXT + "\n" * 40) * 3)
    assert [s.place()[1] for s in sentences] == [2, 10, 54, 62, 106, 114]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\t3\taux", "\t3aux", ":4: expected 10 columns, found 9"),
        ("aux\t3:aux\tCxn=a=b|K=1|K=2", "aux", ":4: expected 10 columns, found 8"),
        ("\t3\taux", "\t4\taux", ":4: HEAD is '4'"),
        ("\t3\taux", "\t-1\taux", ":4: HEAD is '-1'"),
        ("\t3\tadvmod", "\t_\tadvmod", ":5: HEAD is '_'"),
        ("\t0\troot\t0", "\t2\troot\t0", ":5: word 2 is its own ancestor"),
        ("\n\n1", "\n1", ":8: expected word 4"),
        ("3:conj\t_", "3:conj", ":7: expected 10 columns"),
    ],
)
def test_a_fault_is_reported_at_its_line_or_passed_through(read, old, new, message):
    broken = TEXT.replace(old, new)
    with pytest.raises(InputError, match=message):
        read(broken)
    text = broken + TEXT + broken
    with pytest.warns(PparcWarning, match="skipped 2 "):
        assert written(read(text, skip_invalid=True)) == text


def test_a_file_with_no_valid_sentence_is_refused_even_when_skipping(read):
    with pytest.raises(InputError):
        read("Just some text.\n", skip_invalid=True)
    with pytest.raises(InputError, match="seems to be plain text"):
        read("Just some text.\n")
    assert read("") == read("\n\n") == read("# newdoc\n") == []


def test_conllu_plus_keeps_its_columns_and_gains_those_it_needs(read):
    header = "# global.columns = FORM ID UPOS PARSEME:MWE"
    text = f"{header}\n#\t1\tSYM\t*\ngo\t2\tVERB\t1:VID\n\nHi\t1\tINTJ\t*\n\n"
    first, second = read(text)
    assert (first.words, second.tags, written([first, second])) == (["#", "go"], ["INTJ"], text)
    parsed = [first.replace(heads=[2, 0]), second.replace(heads=[0])]
    assert written(parsed).startswith(f"{header} HEAD\n#\t1\tSYM\t*\t2\n")
    assert read(written(parsed)) == parsed


def test_tags_borrowed_from_xpos_are_not_written_back(read):
    text = "1\tHi\t_\t_\tUH\t_\t_\t_\t_\t_\n\n"
    (sentence,) = read(text)
    assert (sentence.tags, sentence.heads, written([sentence])) == (["UH"], None, text)
    assert "\tINTJ\tUH" in written([sentence.replace(tags=["INTJ"])])
    with pytest.raises(InputError, match="t:1: the sentence has no heads"):
        require_trees([sentence])
    with pytest.raises(InputError, match="no tags"):
        require_tags([Sentence(["Hi"])])


def test_random_sentences_survive_being_rewritten_in_place(tmp_path):
    rng, path = random.Random(0), tmp_path / "t.gz"
    sentences = [random_tree(rng) for _ in range(200)]
    write_treebank(sentences, path)
    write_treebank(iter_treebank(path), path)
    assert read_treebank(path) == sentences


def test_damaged_files_give_input_errors_or_round_trip(read):
    rng, accepted = random.Random(0), 0
    for _ in range(600):
        text = list(TEXT)
        for _ in range(rng.randint(1, 3)):
            text[rng.randrange(len(text))] = rng.choice(["", *'\t\n #_"019-.²\ufeff'])
        try:
            sentences = read("".join(text))
        except InputError:
            continue
        accepted += 1
        assert read(written(sentences)) == sentences
    assert 50 < accepted < 550


def test_sentences_are_limited_in_length(read):
    def text(length):
        return "".join(f"{i + 1}\ta\t_\t_\t_\t_\t{i}\t_\t_\t_\n" for i in range(length))

    assert len(read(text(MAX_SENTENCE_WORDS))[0]) == MAX_SENTENCE_WORDS
    with pytest.raises(InputError, match="2,001 words"):
        read(text(MAX_SENTENCE_WORDS + 1))
    with pytest.raises(InputError, match="limit of 8 MiB"):
        read(text(400_000))


@pytest.mark.parametrize("word", ["a\tb", "a\nb", ""])
def test_a_word_that_conllu_cannot_hold_is_refused(word):
    with pytest.raises(InputError, match="cannot store"):
        written([Sentence(["a", word])])


@pytest.mark.parametrize(
    ("heads", "message"),
    [
        ([2, 3, 2, 5, 3], "word 2 is its own ancestor"),
        ([0, 2, 1, 1, 1], "word 2 is its own ancestor"),
        *(([0, 1, 1, 1, bad], f"HEAD is '{bad}'") for bad in (99, -1, 1.0, "1", None, True)),
    ],
)
def test_heads_that_form_no_tree_are_not_written(tmp_path, heads, message):
    with pytest.raises(InputError, match=message):
        write_treebank([soup(), Sentence(list("abcde"), heads=heads)], tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_columns_must_be_parallel():
    with pytest.raises(InputError, match="7 words but 1 heads"):
        soup().replace(heads=[0])
    with pytest.raises(InputError, match="list of words"):
        Sentence("She ate")


@pytest.mark.parametrize("name", ["en_ewt-ud-dev", "fr_sequoia-ud-dev"])
def test_real_treebanks_read_as_the_conllu_package_reads_them(data, name):
    path = data / "ud" / f"{name}.conllu"
    text, ours = path.read_text("utf-8"), read_treebank(path)
    assert written(ours) == text
    with path.open(encoding="utf-8") as stream:
        for sentence, tokens in zip(ours[:400], conllu.parse_incr(stream), strict=False):
            words = [t for t in tokens if isinstance(t["id"], int)]
            theirs = [[t[key] for t in words] for key in ("form", "upos", "head", "deprel")]
            assert [sentence.words, sentence.tags, sentence.heads, sentence.relations] == theirs
            assert sentence.sent_id == tokens.metadata["sent_id"]


def test_awkward_inputs_give_the_listed_results(inputs):
    rows = [line.split("\t") for line in (inputs / "cases.tsv").read_text("utf-8").splitlines()[1:]]
    for name, kind, expected, _ in rows:
        try:
            sentences = read_treebank(inputs / name)
            result = f"ok sentences={len(sentences)} words={sum(map(len, sentences))}"
        except InputError as error:
            result = f"error line={error.line}" if kind == "conllu" else error.finding
        assert result.endswith(expected if kind == "conllu" else "word vectors"), name


def test_an_empty_label_is_written_as_a_blank(tmp_path):
    write_treebank([Sentence(["Go"], [""], lemmas=[""], misc=[""])], tmp_path / "t")
    assert (tmp_path / "t").read_text() == "1\tGo" + "\t_" * 8 + "\n\n"


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("1 Go go go VB VB _ _ 0 0 root root Y go.01", "CoNLL-2009, which `cut -f1-3,5-7,9,11`"),
        ("1 Go go VERB VB _ 0 root _ _ go.01 _", "proposition bank's predicates"),
    ],
)
def test_a_wider_format_is_named(tmp_path, line, advice):
    (tmp_path / "t").write_text(line.replace(" ", "\t"))
    with pytest.raises(InputError, match=f"t:1: .*{advice}"):
        read_treebank(tmp_path / "t")

import csv
import io
import json
import random
import re

import pytest

from pparc import InputError
from pparc.base import files, limits
from pparc.base.files import TextFile
from pparc.text.documents import iter_documents

TEXTS = ['"Superb" I wrote.', '"Wait, she said.', "A cat.", 'Stop."', '"Go."', '5" of it', ""]
ROWS = [(f"r{i}", text) for i, text in enumerate(TEXTS)]


@pytest.fixture
def read(tmp_path):
    """Each document's id and text, or the line and the message of its fault."""

    def read(content, name="c.tsv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        documents = iter_documents(TextFile(tmp_path / name), None, None)
        return [
            (text.line, text.finding) if isinstance(text, InputError) else (identity, text)
            for identity, _, text, *_ in documents
        ]

    return read


def unquoted(rows):
    return "".join("\t".join(row) + "\n" for row in [("id", "text"), *rows])


def quoted(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([("id", "text"), *rows])
    return text.getvalue()


def test_quotes_are_plain_text_in_a_table_from_cut(read):
    for seed in range(50):
        rows = random.Random(seed).sample(ROWS, len(ROWS))
        assert read(unquoted(rows)) == rows


def test_a_quote_that_never_closes_swallows_no_row(read):
    assert read(unquoted(ROWS[1:3])) == ROWS[1:3]


def test_lines_that_may_be_one_row_or_several_are_named(read):
    fault = "this line and those up to 5 may be one quoted row or several"
    assert read(unquoted([ROWS[2], *ROWS[1:4], ROWS[2]])) == [ROWS[2], (3, fault), ROWS[2]]


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("delimiter", "\t,;|")
def test_a_spreadsheets_quotes_are_undone(read, delimiter, quoting, monkeypatch):
    monkeypatch.setattr(files, "_CHUNK_BYTES", 61)
    rows = [*ROWS, ("a", "two\r\nlines"), ("b", "a list\nof\tthings\n\n"), ("c", "a, b; c")] * 20
    assert read(quoted(rows, delimiter=delimiter, quoting=quoting)) == rows


def test_a_cell_of_several_lines_needs_no_other_quotes(read):
    rows = [("a", "two\nlines"), ("b", "one")]
    assert read(quoted(rows, delimiter="\t")) == rows


def test_a_line_break_that_a_database_left_unquoted_is_named(read):
    assert read("id\ttext\na\tOne\nand two\n")[1:] == [(3, "expected 2 cells, found 1")]
    found = read("id\ttext\tstars\na\tOne\nand two\t5\nb\tNo stars\nc\tNone\n")
    assert found[1:] == [(3, "expected 3 cells, found 2"), ("b", "No stars"), ("c", "None")]


def test_every_sentence_of_a_treebank_is_a_row(read, data):
    texts = re.findall("^# text = (.*)", (data / "ud/en_ewt-ud-train.conllu").read_text(), re.M)
    rows = [(str(number), text) for number, text in enumerate(texts)]
    assert read(unquoted(rows)) == read(quoted(rows, delimiter="\t")) == rows


def test_the_stray_quote_of_the_awkward_inputs(read, inputs):
    text = (inputs / "tsv_stray_quote.tsv").read_text()
    assert read(text) == [tuple(line.split("\t")) for line in text.splitlines()[1:]]


def test_an_open_quote_in_csv_costs_its_own_row_alone(read):
    found = read('id,text\na,One\nb,"Two\nc,Three\nd,"Four, five"\n', "c.csv")
    assert found == [
        ("a", "One"),
        (3, "the quotes do not pair up"),
        ("c", "Three"),
        ("d", "Four, five"),
    ]


@pytest.mark.parametrize("cell", ["x" * 400, 'x"\n' * 200, "x," * 200 + "\nb,c"])
@pytest.mark.parametrize("name", ["c.csv", "c.jsonl", "c.json"])
def test_a_document_past_the_limit_costs_only_itself(read, monkeypatch, cell, name):
    monkeypatch.setattr(limits, "MAX_DOCUMENT_CHARACTERS", 100)
    monkeypatch.setattr(files, "_CHUNK_BYTES", 61)
    rows = [("a", "One"), ("b", cell), ("c", "Three")]
    lines = [json.dumps({"id": key, "text": text}) for key, text in rows]
    contents = {
        "c.csv": quoted(rows),
        "c.jsonl": "\n".join(lines),
        "c.json": f"[{','.join(lines)}]",
    }
    first, (_, finding), last = read(contents[name], name)
    assert (first, last) == (rows[0], rows[2]) and "longer than 100" in finding


def test_a_long_cell_is_read_and_the_limit_of_the_csv_module_stays(read):
    limit = csv.field_size_limit()
    assert read(quoted([("a", "x" * (limit + 1))]), "c.csv") == [("a", "x" * (limit + 1))]
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("name", ["c.csv", "c.tsv"])
@pytest.mark.parametrize("title", ["", "Reviews by phone, text, or email\n", "Reviews, 2024\n"])
def test_no_row_and_no_title_is_taken_for_the_heading(read, delimiter, name, title):
    texts = ["By phone, text, or email", "Call;text;or write", "a|text|id|b", "text", "x,id,text,y"]
    rows = list(zip("abcde", texts, strict=True))
    content = title + quoted(rows, delimiter=delimiter)
    assert read(content, name) == rows
    with pytest.raises(InputError, match="give --text-field one of key, body"):
        read(content.replace(f"id{delimiter}text", f"key{delimiter}body", 1), name)


def test_a_table_may_have_one_column(read):
    texts = ["By phone, text, or email", "Call;text;or write"]
    assert [text for _, text in read("\n".join(["text", *texts]))] == texts


@pytest.mark.parametrize(
    ("value", "layout"),
    [
        (["Go.", "Sit."], "a list of strings"),
        ([["a", "Go."]], "a list of lists"),
        ({"version": "1", "data": [{"text": "Go."}]}, "holds its records under 'data'"),
        ({"id": {"0": "a"}, "text": {"0": "Go."}}, "an object of columns"),
        ({"text": ["Go.", "Sit."]}, "an object of columns"),
    ],
)
def test_any_other_layout_of_json_is_named(read, value, layout):
    with pytest.raises(InputError, match=layout):
        read(json.dumps(value), "c.json")
    with pytest.raises(InputError, match="a list of objects, or one object on each line"):
        read(json.dumps(value, indent=1), "c.json")


@pytest.mark.parametrize(
    "above", ["Reviews, 2024\n\n", "Text\n", "Reviews,\n,\n", "sep=,\n", "\ufeff", "# a\n# b\n"]
)
def test_what_stands_above_the_heading_is_passed_over(read, above):
    assert read(f"{above}ID, Text \na,One\n,\nID, Text \n", "c.csv") == [("a", "One")]


def test_a_wide_heading_is_read(read):
    names = ",".join(f"c{i}" for i in range(50_000))
    assert read(f"id,text,{names}\na,One\n", "c.csv") == [("a", "One")]


@pytest.mark.parametrize(
    "write",
    [
        json.dumps,
        lambda objects: json.dumps(objects, indent=2),
        lambda objects: "\n".join(map(json.dumps, objects)),
        lambda objects: "\n".join(json.dumps(one, indent=1) for one in objects),
        lambda objects: ",\n".join(map(json.dumps, objects)) + "\n]",
    ],
)
def test_a_list_or_lines_of_objects_are_read_in_any_case(read, write, monkeypatch):
    monkeypatch.setattr(files, "_CHUNK_BYTES", 61)
    assert read(write([{"ID": i, "Text": text} for i, text in ROWS]), "c.json") == ROWS


def test_an_exact_name_wins(read):
    assert read('{"id": 1, "text": "a", "Text": "b"}', "c.json") == [(1, "a")]


def test_a_broken_list_is_refused_at_its_line(read):
    with pytest.raises(InputError, match=r"c.json:4: not valid JSON"):
        read('[\n{"text": "a"},\n{"text":\n b}\n]', "c.json")


@pytest.mark.parametrize(
    "content",
    [b"id,text\na,One\nJos\xe9,Two\n", b'\n{"id":"a","text":"One"}\n{"id":"\xe9","text":""}'],
)
def test_an_id_in_another_encoding_is_a_fault(read, content):
    assert read(content, "c") == [("a", "One"), (3, "the text is not valid utf-8")]

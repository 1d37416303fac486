import csv
import gzip
import io
import json
from pathlib import Path

import pytest

TEXTS = {"a": 'She said, "Go to bed."\r\nHe sat on the mat.', "b": "Nothing.", "c": "=Run to it."}
PHRASES = [("a", 0, "to bed"), ("a", 1, "on the mat"), ("c", 0, "to it")]
JSONL = "".join(json.dumps({"key": key, "body": text}) + "\n" for key, text in TEXTS.items())
FIELDS = "--text-field body --id-field key"


def table(delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("Key", "Body "), *TEXTS.items()])
    return text.getvalue()


@pytest.fixture
def attach(run):
    def attach(line):
        result = run(f"attach --model fast --jsonl {line}")
        return list(map(json.loads, result.out.splitlines())), result

    return attach


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.jsonl", JSONL.encode()),
        ("c.jsonl.gz", gzip.compress(JSONL.encode())),
        ("c.csv", table(",").encode("utf-8-sig")),
        ("c.txt", table(";").encode()),
        ("c.tsv", table("\t").encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_records_give_rows_with_ids_and_true_offsets(attach, name, content):
    Path(name).write_bytes(content)
    rows, result = attach(f"--file {name} {FIELDS}")
    assert [(r["document"], r["sentence_index"], r["phrase"]) for r in rows] == PHRASES
    assert all(TEXTS[r["document"]][slice(*r["phrase_offsets"])] == r["phrase"] for r in rows)
    assert not result.err


def test_files_and_folders_are_all_read_and_a_bad_one_is_named(attach, run):
    Path("f/inner").mkdir(parents=True)
    for name in "f/b.txt", "f/inner/a.md", "f/.hidden", "z.txt":
        Path(name).write_text("Go to bed.")
    Path("f/a.png").write_bytes(b"\x89PNG\0\0")
    rows, result = attach("--file z.txt --file f")
    assert [row["document"] for row in rows] == ["z.txt", "f/b.txt", "f/inner/a.md"]
    assert (result.status, "f/a.png" in result.err) == (0, True)
    assert "== f/b.txt\nGo to bed.\n  to bed -> Go" in run("attach --model fast --file f").out
    assert attach("--file z.txt --file missing")[1][:2] == (2, "")


def test_a_bad_record_is_reported_by_id_and_the_run_goes_on(attach):
    lines = [b'{"id": "n1", "text": null}', b'{"id": "n2", "text": "Go', b'{"id": "n3"}']
    lines += [b'{"id": "n4", "text": "caf\xe9"}', b"[1]", b'{"id": 7, "text": "Go to bed."}']
    Path("c.jsonl").write_bytes(b"\n".join(lines))
    rows, result = attach("--file c.jsonl")
    assert [row["document"] for row in rows] == [7]
    assert all(f"document {name}: " in result.err for name in ("n1", "n2", "n3", "n4", "c.jsonl:5"))


@pytest.mark.parametrize(
    ("name", "content", "line", "message"),
    [
        ("c.csv", table(","), "attach", "give --text-field one of Key, Body"),
        ("c.jsonl", JSONL, "attach", "give --text-field one of key, body"),
        ("c.json", '[\n{"text": "a"}\n]', "attach", "not JSON Lines"),
        ("c.txt", "id,text\n1,Go to bed.\n", "attach", "seems to be a table"),
        ("c.csv", table(","), "parse", "seems to be a table"),
        ("c.txt", "She\nate\nwith\na\nspoon\n.\n", "attach", "one token on each line"),
        ("c.txt", "She PRP\nate VBD\nwith IN\na DT\nfork NN\n", "parse", "one token on each line"),
    ],
)
def test_what_is_not_prose_is_not_read_as_prose(run, name, content, line, message):
    Path(name).write_text(content)
    line = f"attach --model fast --file {name}" if line == "attach" else f"parse {name}"
    result = run(line)
    assert (result.status, message in result.err) == (2, True), result.err


def test_a_text_that_names_a_file_gets_a_hint(run):
    assert "--file sample.conllu" in run("attach --model fast sample.conllu").err


def test_eval_from_text_has_its_keys(run):
    assert run("eval fast sample.conllu --from-text --json").json.keys() > {
        "precision",
        "recall",
        "f1",
    }

import csv
import gzip
import io
import json
import re
from contextlib import redirect_stdout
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
    assert (result.status, "f/a.png" in result.err) == (3, True)
    assert "== f/b.txt\nGo to bed.\n  to bed -> Go" in run("attach --model fast --file f").out
    assert attach("--file z.txt --file missing")[1][:2] == (2, "")


def test_a_bad_record_is_reported_by_id_and_the_run_goes_on(attach):
    lines = [b'{"id": "n1", "text": null}', b'{"id": "n2", "text": "Go', b'{"id": "n3"}']
    lines += [b'{"id": "n4", "text": "caf\xe9"}', b"[1]", b'{"id": 7, "text": "Go to bed."}']
    Path("c.jsonl").write_bytes(b"\n".join(lines))
    rows, result = attach("--file c.jsonl")
    assert [row["document"] for row in rows] == [7]
    assert all(f"document {name}: " in result.err for name in ("n1", "n2", "n3", "n4", "c.jsonl:5"))
    assert (result.status, "skipped 5 documents;" in result.err) == (3, True)
    assert attach("--file c.jsonl --skip-invalid")[1][:2] == (0, result.out)


@pytest.mark.parametrize(
    ("name", "content", "line", "message"),
    [
        ("c.csv", table(","), "attach", "give --text-field one of Key, Body"),
        ("c.jsonl", JSONL, "attach", "give --text-field one of key, body"),
        ("c.txt", table("\t").replace("\r\nHe", ""), "attach", "--text-field one of Key, Body"),
        ("c.csv", "Our corpus\n\n" + table(","), "parse", "--text-field one of Key, Body"),
        ("c.txt", "{\\rtf1\\ansi Go to bed.}", "attach", "seems to be RTF; save it"),
        ("c.txt", "%PDF-1.7\n", "attach", "seems to be a PDF; extract its text"),
        ("c.txt", '<?xml version="1.0"?>\n<corpus/>', "attach", "seems to be XML"),
        ("c.txt", "She\tPRP\nate\tVBD\nwith\tIN\na\tDT\nfork\tNN\n", "parse", "one token on each"),
        ("c.txt", "She\nate\nwith\na\nspoon\n.\n", "attach", "one token on each line"),
        ("c.txt", "She PRP\nate VBD\nwith IN\na DT\nfork NN\n", "parse", "one token on each line"),
    ],
)
def test_what_is_not_prose_is_not_read_as_prose(run, name, content, line, message):
    Path(name).write_text(content)
    line = f"attach --model fast --file {name}" if line == "attach" else f"parse {name}"
    result = run(line)
    assert (result.status, message in result.err) == (2, True), result.err


@pytest.mark.parametrize("name", ["sample.conllu", "missing.txt", "data/reviews", "./my notes.txt"])
def test_a_files_name_is_not_taken_for_the_text(run, name):
    result = run("attach --model fast", name)
    assert (result.status, result.out, "--file" in result.err) == (2, "", True)


def test_a_text_may_mention_a_file(run):
    assert "at notes.txt" in run("attach --model fast", "Look at notes.txt").out


def test_links_in_a_folder_are_followed_once_or_else_counted(attach):
    for folder in "f", "elsewhere":
        Path(folder).mkdir()
    Path("elsewhere/a.txt").write_text("Go to bed.")
    Path("f/link").symlink_to("../elsewhere")
    Path("elsewhere/back").symlink_to("../f")
    Path("f/broken.txt").symlink_to("nowhere")
    rows, result = attach("--file f")
    assert [row["document"] for row in rows] == ["f/link/a.txt"]
    assert (result.status, "skipped 1 file;" in result.err) == (3, True)


def test_redirected_output_is_not_read(run):
    Path("f").mkdir()
    Path("f/a.txt").write_text("Go to bed.")
    Path("f/out.txt").write_text("Sit on it.\n")
    with open("f/out.txt", "a") as output, redirect_stdout(output):
        assert run("attach --model fast --jsonl --file f").status == 0
        assert run("attach --model fast --jsonl --file f/out.txt").status == 2
    _, row = Path("f/out.txt").read_text().splitlines()
    assert json.loads(row)["phrase"] == "to bed"


def test_a_table_is_parsed_into_one_treebank(run):
    Path("c.txt").write_text(
        "id\ttext\tstars\tyear\n1\tGo to bed.\t5\t1999\n2\tSit on it.\t4\t2001\n"
    )
    comments = re.findall("# (?:newdoc|sent_id).*", run("parse c.txt --parser fast").out)
    assert comments == ["# newdoc id = 1", "# sent_id = 1", "# newdoc id = 2", "# sent_id = 2"]


def test_eval_from_text_has_its_keys(run):
    assert run("eval fast sample.conllu --from-text --json").json.keys() > {
        "precision",
        "recall",
        "f1",
    }

"""`attach` with Parquet, --keep, --columns and -o, and resuming in a folder."""

import csv
import datetime
import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

import pparc

pa, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")

TEXTS = ["We met in Paris on Monday.", "Thanks!", "Go to bed."]
ATTACH = "attach --model fast --file"


def write_records(path, texts=TEXTS):
    Path(path).parent.mkdir(exist_ok=True, parents=True)
    records = ({"id": n, "text": text, "stars": n + 1} for n, text in enumerate(texts))
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_parquet_is_read_and_written_with_the_types_of_kept_columns(run):
    days = [datetime.date(2024, 1, day) for day in (1, 2, 3)]
    table = pa.table({"Text": TEXTS, "day": days, "id": [7, 8, 9]})
    parquet.write_table(table, "in.parquet")
    assert run(f"{ATTACH} in.parquet --keep day,id -o out.parquet").status == 0
    found = parquet.read_table("out.parquet")
    wanted = pparc.attach_table(table, "fast", text="Text", keep=["day", "id"])
    assert found["document"].to_pylist() == ["7", "7", "9"]
    assert found.drop_columns("document") == wanted.drop_columns("document")
    assert run(f"{ATTACH} in.parquet --keep day --columns head --json").json[-1] == {
        "day": "2024-01-03",
        "head": "Go",
    }


def test_the_extension_picks_the_format(run):
    write_records("in.jsonl")
    for name in "a.jsonl.gz", "a.json", "a.csv", "a.tsv", "a.parquet":
        assert (
            run(f"{ATTACH} in.jsonl --keep stars --columns phrase,head_start -o {name}").status == 0
        )
    lines = list(map(json.loads, gzip.decompress(Path("a.jsonl.gz").read_bytes()).splitlines()))
    assert lines == json.loads(Path("a.json").read_text())
    assert lines[-1] == {"stars": 3, "phrase": "to bed", "head_start": 0}
    assert list(csv.reader(Path("a.csv").read_text().splitlines()))[-1] == ["3", "to bed", "0"]
    assert Path("a.tsv").read_text().startswith("stars\tphrase\thead_start\n")
    assert parquet.read_table("a.parquet")["stars"].to_pylist() == ["1", "1", "3"]


def test_json_holds_what_a_phrase_does(run):
    wanted = json.dumps([pp.as_dict() for pp in pparc.attach(TEXTS[0], "fast")])
    assert json.dumps(run("attach --model fast --json", TEXTS[0]).json) == wanted


def test_a_page_shows_each_rows_role_and_document(run):
    Path("in.jsonl").write_text(json.dumps({"id": "<one>", "text": TEXTS[0]}))
    assert run(f"{ATTACH} in.jsonl --html page.html -o rows.tsv").status == 0
    page = Path("page.html").read_text()
    assert page.count('class="note">&lt;one&gt;') == 2 and 'class="note">time ' in page


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("in.jsonl --keep star -o a.tsv", "no field 'star' to keep"),
        ("in.jsonl --columns phrse", "did you mean phrase"),
        ("in.jsonl -o a.xlsx", "does not say the format"),
        ("in.jsonl --jsonl -o a.tsv", "the name says tsv"),
        ("in.jsonl -o in.jsonl", "also an input"),
        ("cut.parquet -o a.tsv", "cannot read it as Parquet"),
        (". -o a", "inside the input"),
        ("- -o a", "not a pipe"),
        ("in.jsonl --file b/in.jsonl -o a", "would both be written"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(run, flags, message):
    write_records("in.jsonl"), write_records("b/in.jsonl")
    Path("cut.parquet").write_bytes(b"PAR1\0")
    done = run(f"{ATTACH} {flags}")
    assert (done.status, message in done.err, list(Path().glob("a*"))) == (2, True, []), done.err


def test_a_folder_is_filled_again_only_where_something_changed(run):
    def remade(flags=""):
        before = {path: path.stat().st_mtime_ns for path in Path("out").rglob("*.*")}
        assert run(f"{ATTACH} in -o out {flags}").status == 0
        files = (p for p in Path("out").rglob("?.jsonl.*") if ".pparc" not in p.parts)
        return sorted(p.name for p in files if before.get(p) != p.stat().st_mtime_ns)

    write_records("in/a.jsonl"), write_records("in/deep/b.jsonl", ["Thanks!"])
    assert remade() == ["a.jsonl.parquet", "b.jsonl.parquet"]
    assert len(parquet.read_table("out")) == 3 and remade("--threads 1 -q") == []
    write_records("in/a.jsonl", [text.replace("Paris", "Milan") for text in TEXTS])
    assert remade() == ["a.jsonl.parquet"]
    Path("out/deep/b.jsonl.parquet").write_bytes(b"")
    assert remade() == ["b.jsonl.parquet"]
    assert len(remade("--threshold 0.5")) == len(remade("--threshold 0.5 --model balanced")) == 2
    assert remade("--tsv") == ["a.jsonl.tsv", "b.jsonl.tsv"] and not list(
        Path("out").rglob("*.parquet")
    )


def test_what_was_skipped_is_told_again_on_resuming(run):
    write_records("in/a.jsonl", [TEXTS[0], None])
    Path("in/b.txt").write_bytes(b"Go to \xff bed.")
    for _ in range(2):
        done = run(f"{ATTACH} in -o out")
        assert (done.status, "a.jsonl" in done.err, "b.txt" in done.err) == (3, True, True)
        assert [path.name for path in Path("out").glob("*.parquet")] == ["a.jsonl.parquet"]


# Dies with no cleaning up, at the given call of the function that puts a finished file in place.
KILLED = """
import os, pathlib, sys
from pparc.cli.main import main
calls, replace = iter(range(int(sys.argv[1]))), pathlib.Path.replace
pathlib.Path.replace = lambda *paths: os._exit(9) if next(calls, None) is None else replace(*paths)
main(sys.argv[2:])
"""


def test_a_run_that_is_killed_three_times_gives_the_same_files(run):
    for name in "abc":
        write_records(f"in/{name}.jsonl")
    assert run(f"{ATTACH} in -o whole").status == 0
    for calls in "1", "2", "3":
        command = [sys.executable, "-c", KILLED, calls, *f"{ATTACH} in -o broken".split()]
        assert subprocess.run(command).returncode == 9
    assert run(f"{ATTACH} in -o broken").status == 0
    assert contents("broken") == contents("whole")

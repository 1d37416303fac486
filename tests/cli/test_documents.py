"""A file's name, or a flag, says what it is."""

import gzip
import json
from pathlib import Path

import pytest

CODE = "Go to bed.\n\n```\nwait for it\n```\n"
PAGE = "<!doctype html><script>wait for it</script>\n\nGo to bed."


def test_the_awkward_documents(run, inputs):
    """Foreign documents are read by `multilingual-fast`, since the default is a download."""
    for case in map(json.loads, (inputs / "documents.jsonl").read_text("utf-8").splitlines()):
        Path(case["name"]).write_text(case["content"], "utf-8")
        model = "multilingual-fast" if "language" in case else "balanced"
        result = run(f"attach --jsonl --file {case['name']} --model {model}")
        if "refused" in case:
            assert result.status == 2 and case["refused"] in result.err, case
            continue
        rows = list(map(json.loads, result.out.splitlines()))
        objects = {row["object"] for row in rows}
        assert result.status == 0 and objects >= set(case["objects"]), case
        assert {row["language"] for row in rows} <= {case.get("language", "en")}, case
        assert not case.get("only") or objects == set(case["objects"]), case
        assert {row["document"] for row in rows} == set(case.get("documents", [])) or (
            "documents" not in case
        ), case


@pytest.mark.parametrize(
    ("name", "content", "flags", "is_code_read"),
    [
        ("a.txt", CODE, "", True),
        ("README", CODE, "", True),
        ("a.MD", CODE, "", False),
        ("a.md.gz", CODE, "", False),
        ("a.md", CODE, "--raw", True),
        ("a.md", CODE, "--format text", True),
        ("a.txt", CODE, "--format markdown", False),
        ("a.md", '{"a": 1}\n\n' + CODE, "", False),
        ("a.txt", PAGE, "", False),
        ("a.csv", PAGE, "", False),
        ("a.html", PAGE, "--raw", True),
        ("a.tex", "Go to bed. % wait for it", "", False),
        ("a.jsonl", json.dumps({"text": CODE}), "", False),
        ("a.jsonl", json.dumps({"text": CODE}), "--format text", True),
    ],
)
def test_code_is_left_out_by_the_format_and_counted(run, name, content, flags, is_code_read):
    data = content.encode()
    Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    result = run(f"parse {name} --parser fast {flags}")
    words = [line.split("\t") for line in result.out.splitlines() if "\t" in line]
    assert is_code_read == any(word[1] == "for" and "Markup" not in word[9] for word in words)
    assert is_code_read != (" words as code" in result.err) and "\tbed\t" in result.out


def test_the_note_counts_the_words_of_every_file(run):
    for name in "a.md", "b.md":
        Path(name).write_text(CODE)
    assert "left out 6 words as code" in run("attach --model fast --file a.md --file b.md").err


@pytest.mark.parametrize("flag", ["--raw", "--one-per-line", "--format text"])
@pytest.mark.parametrize("command", ["parse", "predict"])
def test_a_treebank_that_is_read_as_text_is_not_replaced(run, command, flag):
    before = Path("sample.conllu").read_bytes()
    result = run(f"{command} sample.conllu {flag} -o sample.conllu")
    assert (result.status, Path("sample.conllu").read_bytes()) == (2, before)

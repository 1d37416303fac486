import os
import re
from pathlib import Path

import pytest

import pparc
from pparc.cli.main import argument_parser
from pparc.cli.outputs import check_outputs

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@pytest.fixture
def folder(run, monkeypatch):
    pparc.Vectors(["a"], [[1]]).save("model")  # Only its kind matters.
    assert run("extract sample.conllu -o pps.jsonl").status == 0
    Path("text").write_text("She ate soup with a spoon.")
    Path("vectors").write_text("the 0.1 0.2\n")
    for part in ("labels", "nheads"):
        Path(f"set.{part}").write_text("1\n")
    os.symlink("sample.conllu", "link")
    Path("ud").mkdir()
    Path("ud/en_ewt-ud-dev.conllu").write_bytes(Path("sample.conllu").read_bytes())
    monkeypatch.setenv("PPARC_DATA", ".")


@pytest.mark.parametrize(
    "line",
    [
        "train sample.conllu -o sample.conllu",
        "train sample.conllu -o ./link",
        "train pps.jsonl --dev link -o sample.conllu",
        "train pps.jsonl --vectors vectors -o vectors",
        "train pps.jsonl -o new --checkpoint pps.jsonl",
        "train pps.jsonl -o new --relearn --export-vectors pps.jsonl",
        "train set -o set.labels",
        "train set.nheads -o set.labels",
        "train ewt:dev -o ud/en_ewt-ud-dev.conllu",
        "train-parser sample.conllu --pp model -o model",
        "extract sample.conllu -o sample.conllu",
        "extract - -o sample.conllu",
        "score sample.conllu sample.conllu --html sample.conllu",
        "teach model text -o text",
        "parse text -o text",
        "repair sample.conllu --model model -o model",
        "vectors train text -o text",
        "repair ewt:dev --tune sample.conllu ewt:dev -o sample.conllu",
    ],
)
def test_an_output_of_another_kind_replaces_no_input(run, folder, line, monkeypatch):
    path = Path(line.split()[-1])
    before = path.read_bytes()
    with open("sample.conllu") as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        done = run(line)
    assert (done.status, path.read_bytes()) == (2, before)
    assert "also an input" in done.err


def test_an_output_may_replace_its_own_kind_or_what_is_no_input(folder):
    for line in [
        "parse sample.conllu -o sample.conllu",
        "repair sample.conllu -o link",
        "predict sample.conllu -o sample.conllu",
        "extract pps.jsonl -o pps.jsonl",
        "train pps.jsonl --from model -o model",
        "train pps.jsonl -o new --vectors vectors --export-vectors vectors",
        "train pps.jsonl -o sample.conllu",
        "vectors convert vectors -o vectors",
        "vectors concat vectors vectors -o vectors",
    ]:
        assert check_outputs(argument_parser().parse_args(line.split())) is None


@pytest.mark.parametrize(
    ("outputs", "message"),
    [("-o new/", "a folder's name"), ("-o new --export-vectors ./new", "the same name")],
)
def test_outputs_that_cannot_be_meant_are_refused(run, outputs, message):
    done = run(f"train sample.conllu --model closest {outputs}")
    assert (done.status, message in done.err, os.listdir()) == (2, True, ["sample.conllu"])


@pytest.mark.parametrize(
    "line",
    [
        "attach --model fast --file odd.conllu",
        "attach --model fast --file odd.conllu --tsv",
        "attach --model fast --file odd.conllu --json",
        "eval fast odd.conllu",
        "info odd\x1b[2J",
    ],
)
def test_terminal_escapes_in_words_are_shown_and_not_sent(run, line):
    text = Path("sample.conllu").read_text("utf-8")
    odd = re.sub(r"(?m)^(\d+\t[^\t]+)(?=\t[^\t]+\t(?:NOUN|ADP))", "\\1\x1b[2J\x9b", text)
    Path("odd.conllu").write_text(odd, "utf-8")
    _, out, err = run(line)
    assert "\\u001b[2" in out + err
    assert not CONTROL.search(out + err)


@pytest.mark.parametrize(
    "line",
    [
        "repair empty --model fast",
        "parse empty --parser fast",
        "predict empty --model fast",
        "predict empty --model fast --stream",
        "audit empty --apply empty",
        "extract empty",
        "teach fast empty",
    ],
)
def test_an_empty_input_erases_nothing(run, line):
    before = Path("sample.conllu").read_bytes()
    Path("empty").touch()
    done = run(f"{line} -o sample.conllu")
    assert (done.status, Path("sample.conllu").read_bytes()) == (2, before)
    assert "empty: there is no sentence" in done.err

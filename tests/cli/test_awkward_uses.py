import gzip
import io
from pathlib import Path

import pytest

import planted
import pparc

QUICK = "--epochs 1 --threads 1 --set units=16 --set hidden=16"


@pytest.fixture
def files(run, ranker, sample):
    ranker.save("model")
    pparc.save_vectors(planted.vectors(), "v.vec")
    pparc.write_treebank(sample[:20], "small.conllu")
    pparc.teach(ranker, sample[:20], "taught")


@pytest.fixture
def pipe(monkeypatch):
    return lambda data: monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.mark.parametrize("name", ["model", "v.vec", "small.conllu", "taught"])
def test_every_kind_of_file_may_be_piped_or_compressed(run, files, pipe, name, monkeypatch):
    monkeypatch.setenv("PPARC_CACHE", "cache")
    facts, data = run("info --json", name).json, Path(name).read_bytes()
    pipe(data)
    Path(f"{name}.gz").write_bytes(gzip.compress(data))
    for found in (run("info - --json").json, run("info --json", f"{name}.gz").json):
        assert Path(found.get("path", name)).read_bytes() == data
        assert found | {"path": None} == facts | {"path": None}


def test_messages_name_the_pipe_and_not_its_copy(run, files, pipe):
    pipe(Path("model").read_bytes()[:-9])
    assert run("eval - small.conllu").err.startswith("<stdin>: not a pparc model")
    pipe(Path("small.conllu").read_bytes() + b"1\tGo\n")
    assert "the first: <stdin>:" in run("info - --skip-invalid").err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_files_that_come_with_the_input_as_windows_saves_them(run, files, encoding):
    line = f"train small.conllu --vectors v.vec --taught taught {QUICK} -o"
    assert run(line, "clean").status == 0
    for path in map(Path, ("small.conllu", "v.vec", "taught")):
        path.write_text(path.read_text("utf-8"), encoding, newline="\r\n")
    assert run(line, "saved", "--encoding", encoding).status == 0
    assert Path("clean").read_bytes() == Path("saved").read_bytes()
    assert run("info taught --json --encoding", encoding).json["kind"] == "taught"


def test_a_parsers_pp_model_takes_raw_text_with_the_parsers_tagger(run):
    pparc.write_treebank(planted.sentences(), "train.conllu")
    assert run("train-parser train.conllu --pp closest --order 1 --epochs 2 -o parser").status == 0
    result = run("attach --model parser --json", "she ate soup with the salt")
    assert [(pp["head"], pp["object"]) for pp in result.json] == [("soup", "salt")]
    assert not result.err


@pytest.mark.parametrize("line", ["attach --file text", "predict text", "teach"])
def test_a_model_of_tuples_borrows_a_tagger_for_raw_text(run, line):
    pparc.Closest().fit(planted.tuples()).save("m")
    Path("text").write_text("She ate the soup with a spoon.")
    result = run("teach m text" if line == "teach" else f"{line} --model m")
    assert (result.status, "spoon" in result.out) == (0, True)
    assert "the English `fast` tags it" in result.err


def test_attach_reads_a_treebank_as_one_and_refuses_other_data(run, files):
    sentences = {
        pp["sentence"] for pp in run("attach --file small.conllu --model model --json").json
    }
    assert set() < sentences <= {s.text for s in pparc.read_treebank("small.conllu")}
    assert "seems to be word vectors" in run("attach --file v.vec --model model").err


def test_enrich_does_not_swallow_the_data(run, files):
    assert "pos" in run(f"train --enrich small.conllu {QUICK} -o m --json").json["enrichment"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train small.conllu --model closest --enrich", "--enrich has no effect"),
        ("train small.conllu --from model --taught taught", "--taught has no effect"),
        ("train-parser small.conllu --pp none --relearn", "--relearn has no effect"),
        ("train small.conllu --model closest --dev empty", "not calibrated"),
    ],
)
def test_what_would_be_ignored_is_said(run, files, line, message):
    Path("empty").touch()
    result = run(f"{line} --epochs 1 -o out")
    assert (result.status, message in result.err) == (0, True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("info wide --encoding nope", "no encoding 'nope'"),
        ("info small.conllu --encoding undefined", "no encoding"),
        ("info empty.vec.gz", "holds no vectors"),
        ("info -", "<stdin>: it is closed"),
        ("train small.conllu --set enrich=3 -o m", "enrich is 3"),
        ("train-parser small.conllu --pp hpcd --stack -o p", "heads of PPs only"),
        ("eval pointer small.conllu", "git lfs pull"),
    ],
)
def test_refusals(run, files, monkeypatch, line, message):
    monkeypatch.setattr("sys.stdin", None)
    Path("wide").write_text("Hello", "utf-16")
    Path("empty.vec.gz").write_bytes(gzip.compress(b""))
    Path("pointer").write_text("version https://git-lfs.github.com/spec/v1\n")
    result = run(f"{line} --quiet")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert message in result.err


@pytest.mark.parametrize(
    ("error", "status"), [(OSError(5, "Input/output error"), 2), (KeyError(), 1)]
)
def test_the_unforeseen_is_one_line_too(run, monkeypatch, error, status):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr("pparc.cli.data.describe", fail)
    result = run("info sample.conllu")
    assert (result.status, result.err.count("\n")) == (status, 1)


def test_a_wrong_instruction_set_is_not_blamed_on_the_model(run, files, monkeypatch):
    monkeypatch.setenv("PPARC_ISA", "avx9")
    assert run("eval model small.conllu").err.startswith("PPARC_ISA is 'avx9'")


def test_parse_predicts_upos_where_only_xpos_is_given(run):
    penn = ["PRP", "VBD", "NN", "IN", "DT", "NN"]
    train = [s.replace(fine_tags=penn) for s in planted.sentences(30)]
    pparc.Parser(order=1, epochs=2, threads=1).fit(train).save("parser")
    given = [*penn[:-1], "NNS"]
    rows = enumerate(zip(train[0].words, given, strict=True), 1)
    Path("xpos").write_text("".join(f"{i}\t{w}\t_\t_\t{t}\t_\t_\t_\t_\t_\n" for i, (w, t) in rows))
    assert run("parse xpos --parser parser -o out") == (0, "", "")
    (parsed,) = pparc.read_treebank("out")
    assert (parsed.tags, parsed.fine_tags) == (train[0].tags, given)

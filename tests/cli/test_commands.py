import csv
import io
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import planted
import pparc
import released

QUICK = "--epochs 3 --threads 1 --set units=16 --set hidden=16"


@pytest.fixture
def files(run):
    pparc.write_treebank(planted.sentences(), "train.conllu")
    pparc.write_treebank(planted.sentences(40, 1), "test.conllu")
    pparc.save_vectors(planted.vectors(), "v.bin")


@pytest.fixture
def model(run, ranker):
    ranker.save("model")


def test_extract_train_and_eval(run, files):
    assert run("extract train.conllu -o train.jsonl --json").json == {
        "instances": 300,
        "candidate_recall": 100,
    }
    assert run("info train.jsonl --json").json["instances"] == 300
    trained = run(
        "train train.jsonl --model hpcd --vectors v.bin --enrich pos --relearn"
        " --export-vectors new.vec -o m --json"
    )
    assert trained.json["enrichment"] == ["pos"]
    assert run("info new.vec --json").json == {"kind": "vectors", "words": 20, "dim": 12}
    assert run("info m --json").json["model"] == "hpcd"
    for objects in ("found", "gold"):
        result = run(f"eval m test.conllu --objects {objects} --json").json
        assert (result["accuracy"], result["instances"]) == (100, 40)
    run("train train.conllu --model closest -o closest")
    paired = run("eval m test.conllu --against closest --json").json
    assert paired["fixed"] > 10
    assert paired["p_value"] < 0.01
    table = run("eval m test.conllu --against closest").out
    assert "closest (baseline)" in table and "m fixes" in table and "First" not in table


def test_training_without_vectors_says_so(run, files):
    command = "train train.conllu --model tensor --no-bundled-vectors --epochs 1 -o m"
    assert "no vectors given" in run(command).err


def test_teach_then_train_then_correct(run, model):
    Path("text.txt").write_text(" ".join(s.text for s in pparc.read_treebank("sample.conllu")))
    count = run("teach model text.txt -o taught --json").json["instances"]
    assert run("info taught --json").json["instances"] == count > 100
    assert run(f"train sample.conllu --taught taught {QUICK} -o student").status == 0
    assert run("train sample.conllu --from student --epochs 1 -o corrected").status == 0
    assert Path("student").read_bytes() != Path("corrected").read_bytes()


@pytest.mark.parametrize("flag", ["", "--out-of-fold"])
def test_predict_gives_the_hooks_features_and_changes_only_misc(run, model, flag):
    assert run(f"predict sample.conllu --model model {flag} -o marked.conllu").status == 0
    before, after = (
        Path(name).read_text().splitlines() for name in ("sample.conllu", "marked.conllu")
    )
    assert [line.split("\t")[:9] for line in before] == [line.split("\t")[:9] for line in after]
    hook, marked = pparc.PPArcHook(pparc.load("model")), pparc.read_treebank("marked.conllu")
    for sentence, rows in zip(
        marked, (hook.cross_fit if flag else hook.features)(marked), strict=True
    ):
        written = [
            f"{word} {feature}"
            for word, misc in enumerate(sentence.misc or [], 1)
            for item in misc.split("|")
            if item.startswith("PPFeatures=")
            for feature in item.partition("=")[2].split(",")
        ]
        assert sorted(written) == sorted(f"{d} {h}:{hook.feature_names[f]}" for d, h, f in rows)


@pytest.mark.parametrize("pp", ["none", "model --stack", "hpcd"])
def test_blanking_the_gold_columns_changes_no_parse(run, model, pp):
    assert run(f"train-parser sample.conllu --pp {pp} --order 1 --epochs 3 -o parser").status == 0
    rows = [line.split("\t") for line in Path("sample.conllu").read_text().splitlines()]
    blank = ("\t".join(row[:6] + ["_"] * 4 if len(row) > 1 else row) for row in rows)
    Path("blank.conllu").write_text("\n".join(blank) + "\n")
    for name in ("sample", "blank"):
        assert run(f"parse {name}.conllu --parser parser -o {name}.out").status == 0
    assert run("score sample.out blank.out --json").json["las"] == 100
    assert run("score sample.conllu blank.out --json").json["uas"] > 85


def test_repair_in_place(run, files):
    gold = pparc.read_treebank("test.conllu")
    low = [planted.sentence(*np.array(s.words)[[1, 2, 5]].tolist(), False) for s in gold]
    pparc.write_treebank(low, "parsed.conllu")
    run("train train.conllu --model hpcd --vectors v.bin -o m")
    changed = run("repair parsed.conllu --model m -o parsed.conllu --json").json["changed"]
    assert changed == sum(s.heads[5] == 2 for s in gold)
    assert run("score test.conllu parsed.conllu --json").json["las"] == 100


def test_attach_as_json_table_and_text(run):
    text = "Café first.\n=SUM(1) She cut the bread with a knife."
    (pp,) = run("attach --json", text).json
    assert (pp["preposition"], pp["object"], pp["head"]) == ("with", "knife", "cut")
    assert [text[slice(*pp[f"{part}_offsets"])] for part in ("object", "head")] == ["knife", "cut"]
    listed = pp["probability"] + sum(a["probability"] for a in pp["alternatives"])
    found = pparc.load_model("balanced").attach(pparc.tokenize(text))[-1]
    (whole,) = (each for each in found if each.object == pp["object_position"])
    left_out = [probability for _, probability in whole.alternatives[len(pp["alternatives"]) :]]
    assert all(probability < 0.001 for probability in left_out)
    assert listed + sum(left_out) == pytest.approx(1)
    Path("text").write_text(text, "utf-8-sig")
    assert run("attach --file text --json").json == [pp | {"document": "text"}]
    (row,) = csv.DictReader(io.StringIO(run("attach --tsv", text).out), dialect="excel-tab")
    assert row["head"] == "cut"
    assert not row["sentence"].startswith("=")
    assert "with a knife -> cut" in run("attach --html page.html", text).out
    assert run("attach --json --threshold 1.1", text).json[0]["head"] is None
    assert run("attach --json", "").json == []


def test_audit_puts_planted_errors_first(run, files):
    sentences = planted.sentences()
    for i in (7, 100, 222):
        words, heads = sentences[i].words, sentences[i].heads
        sentences[i] = planted.sentence(words[1], words[2], words[5], heads[5] != 2)
    pparc.write_treebank(sentences, "noisy.conllu")
    found = run("audit noisy.conllu --vectors v.bin --model hpcd --json --html audit.html").json
    read = pparc.read_treebank("noisy.conllu")
    expected = {
        (read[i].place(6)[1], read[i].heads[5], 5 - read[i].heads[5]) for i in (7, 100, 222)
    }
    assert {(s["line"], s["head"], s["proposed"]) for s in found[:3]} == expected


def test_vectors_commands(run):
    assert run("vectors train sample.conllu --dim 8 --epochs 1 -o a.bin --json").json["dim"] == 8
    assert (
        run("vectors train sample.conllu --method bansal --dim 6 --epochs 1 -o b.vec").status == 0
    )
    assert run("vectors concat a.bin b.vec -o c.bin --json").json["dim"] == 14
    assert run("vectors convert c.bin --dim 3 --limit 50 --unit -o d.txt --json").json == {
        "words": 50,
        "dim": 3,
    }
    assert np.allclose(np.linalg.norm(pparc.load_vectors("d.txt").matrix, axis=1), 1, atol=1e-4)


def test_data_list_and_fetch_use_what_is_here(run, data):
    sets = {entry["name"]: entry for entry in run("data list --json").json}
    assert sets["ewt"]["present"] == ["train", "dev", "test"]
    assert Path(run("data fetch ewt:dev --json").json["ewt:dev"]).is_relative_to(data)
    facts = run("info ewt:test --json").json
    assert (facts["sentences"], facts["words"], facts["pps"]) == (2077, 25094, 1736)


def test_every_awkward_file(run, inputs):
    with (inputs / "cases.tsv").open() as cases:
        for case in csv.DictReader(cases, dialect="excel-tab"):
            result, path = run("info --json", inputs / case["file"]), inputs / case["file"]
            verdict, *facts = case["expect"].split()
            expected = {key: int(value) for key, value in (fact.split("=") for fact in facts)}
            if verdict == "ok":
                assert expected.items() <= result.json.items(), path
            else:
                assert result.status == 2
                assert result.err.startswith(f"{path}:{expected['line']}: ")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("info broken.conllu", "broken.conllu:2: "),
        ("train broken.conllu -o m", "broken.conllu:2: "),
        ("score sample.conllu broken.conllu", "broken.conllu:2: "),
        ("info absent", "absent: cannot read"),
        ("train sample.conllu -o no/folder/m", "no/folder/m: cannot write"),
        ("train sample.conllu --vectors sample.conllu -o m", "seems to be a treebank"),
        ("train sample.conllu --model hpcd --beta sum -o m", "no setting 'beta'"),
        ("train sample.conllu --set units=17 -o m", "multiple of 16"),
        ("train sample.conllu --set units=many -o m", "units"),
        ("train sample.conllu --set dropout=1.5 -o m", "dropout"),
        ("eval sample.conllu model", "seems to be a treebank"),
        ("parse sample.conllu --parser closest.pparc", "not a parser"),
        ("train-parser sample.conllu --pp hcpd -o p", "no model 'hcpd'"),
        ("attach", "needs one text"),
    ],
)
def test_bad_input_gives_status_2_and_one_line(run, model, line, message):
    Path("broken.conllu").write_text(
        "1\tGo\t_\tVERB\t_\t_\t0\troot\t_\t_\n2\ton\t_\tADP\t_\t_\t9\tx\t_\t_\n"
    )
    shutil.copy(released.FOLDER / "closest.pparc", ".")
    result = run(f"{line} --quiet")
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


def test_pipes_in_and_a_closed_pipe_out(run):
    thrice = "sample.conllu " * 3
    command = f"cat {thrice} | {sys.executable} -m pparc parse - | head -1"
    done = subprocess.run(command, shell=True, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("#")
    assert done.stderr == ""


def test_audit_has_the_same_default_as_in_python(run, sample):
    pparc.write_treebank(sample[:60], "sample.conllu")
    suspects = pparc.audit(pparc.read_treebank("sample.conllu"), pretrained=False)
    listed = run("audit sample.conllu --pretrained none --json").json
    assert listed
    assert [row["probability"] for row in listed] == [suspect.probability for suspect in suspects]

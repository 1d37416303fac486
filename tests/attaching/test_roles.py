"""Roles in rows, the doubtful rows, and correcting the default model with them."""

import csv
import json
import subprocess
import sys

import numpy as np
import pytest

import planted
import pparc
from pparc.adapting import correcting
from pparc.cli.main import main
from pparc.corpus.roles import SUPERSENSE_NUMBERS, best_roles, gold_supersenses

TEXT = "Police arrested him in Paris on Monday. She ate the soup with a spoon."


@pytest.fixture(scope="module")
def balanced():
    return pparc.load_model("balanced", threads=1)


def read_rows(rows, model, folder):
    (folder / "rows").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return pparc.read_corrections(folder / "rows", model)


def test_a_role_sums_its_supersenses_and_names_the_best_of_them():
    probabilities = np.zeros((1, len(SUPERSENSE_NUMBERS)))
    for name, probability in {"Locus": 0.4, "Time": 0.25, "Duration": 0.35}.items():
        probabilities[0, SUPERSENSE_NUMBERS[name]] = probability
    assert list(best_roles(probabilities)) == [("time", pytest.approx(0.6), "Duration")]
    assert list(best_roles(probabilities[:0])) == []


def test_gold_labels_are_read_from_misc_and_checked():
    sentence = pparc.Sentence(["in", "it"], misc=["A=b|Supersense=Locus|C=d", "NoSupersense=x"])
    assert list(gold_supersenses(sentence)) == [(1, "Locus")]
    with pytest.raises(pparc.InputError, match="no supersense 'Place'"):
        list(gold_supersenses(sentence.with_misc({2: {"Supersense": "Place"}})))


@pytest.mark.parametrize(
    ("cells", "label"),
    [
        ({"role": "Time", "supersense": "Duration"}, "Duration"),
        ({"role": "place", "supersense": "Duration"}, "Locus"),
        ({"role": "", "supersense": "Duration"}, None),
        ({"supersense": "Duration"}, "Duration"),
        ({}, None),
    ],
)
def test_an_edited_role_overrules_the_supersense(cells, label, balanced, tmp_path):
    row = {"sentence": "Go in peace", "head": "Go", "preposition": "in", "object": "peace"}
    (sentence,) = read_rows([row | cells], balanced, tmp_path).sentences
    assert dict(gold_supersenses(sentence)).get(2) == label


def test_doubtful_rows_are_the_least_likely_and_can_be_read_back(balanced, tmp_path, capsys):
    text = " ".join(sentence.text for sentence in pparc.read_treebank(planted.SAMPLE)[:20])
    least = sorted(pparc.attach(text, balanced), key=lambda pp: pp.probability)[:3]
    assert main(["attach", text, "--doubtful", "3"]) == 0
    (tmp_path / "rows").write_text(table := capsys.readouterr().out)
    rows = list(csv.DictReader(table.splitlines(), dialect="excel-tab"))
    assert [row["phrase"] for row in rows] == [pp.phrase for pp in least]
    assert rows[0]["alternatives"].startswith(least[0].alternatives[0].head)
    assert len(pparc.read_corrections(tmp_path / "rows", balanced)) == 3


def test_the_default_model_learns_a_head_and_a_role_without_pytorch(balanced, tmp_path):
    rows = [pp.as_dict() for pp in pparc.attach(TEXT, balanced)]
    rows[0]["role"], rows[2]["head"] = "reason", "soup"
    corrections = read_rows(rows, balanced, tmp_path)
    code = "import sys; sys.modules['torch'] = None; from pparc.cli.main import main; main()"
    arguments = [
        "train",
        "rows",
        "--from",
        "balanced",
        "--epochs",
        "2",
        "-o",
        "mine.pparc",
        "--json",
    ]
    done = subprocess.run(
        [sys.executable, "-c", code, *arguments], cwd=tmp_path, capture_output=True
    )
    facts = json.loads(done.stdout)
    assert (facts["not_learnt"], facts["accuracy_after"]) == ([], None)
    assert (tmp_path / "mine.pparc").stat().st_size < 3e6
    found = pparc.attach(TEXT, tmp_path / "mine.pparc")
    assert [pp.head for pp in found] == ["arrested", "arrested", "soup"]
    assert found[0].role == "reason"
    assert dict(gold_supersenses(corrections.sentences[0]))[4] in ("Explanation", "Purpose")


def test_what_was_not_learnt_is_named(balanced, tmp_path):
    rows = [pp.as_dict() for pp in pparc.attach(TEXT, balanced)]
    rows[0]["role"], rows[2]["head"] = "reason", "soup"
    paris, spoon = correcting._not_learnt(balanced, read_rows(rows, balanced, tmp_path))
    assert paris.startswith("'in Paris' in the sentence at line 1 has")
    assert spoon == "'with spoon' in the sentence at line 3 attaches to 'ate'"

import copy
import json
from dataclasses import replace

import numpy as np
import pytest

import planted
import pparc
from pparc.adapting import teaching
from pparc.models.training.distillation import tagger_data
from pparc.models.training.supervision import TrainingSet


@pytest.fixture(scope="module")
def teacher():
    return planted.small_ranker(planted.vectors()).fit(planted.sentences())


@pytest.fixture(scope="module")
def text():
    return [pparc.Sentence(s.words) for s in planted.sentences(400, 3)]


def test_the_file_holds_the_teachers_probabilities(teacher, text, tmp_path):
    assert pparc.teach(teacher, text, tmp_path / "taught.jsonl.gz") == len(text)
    lessons, decisions = (
        pparc.read_taught(tmp_path / "taught.jsonl.gz"),
        teacher.decide(text, heads=True),
    )
    assert np.array_equal(lessons.instances.candidates, decisions.instances.candidates)
    weighted = decisions.probabilities * decisions.object_probabilities.repeat(
        decisions.instances.counts
    )
    assert np.allclose(lessons.targets, weighted, atol=2e-3)
    assert np.array_equal(lessons.heads.places, decisions.heads.places)
    assert np.allclose(lessons.objects.weights[lessons.instances.prepositions].sum(axis=1), 1)


@pytest.mark.parametrize("make", [planted.small_ranker, pparc.HPCD, pparc.TensorProduct])
def test_a_student_learns_words_that_its_gold_data_lacks(make, teacher, text, tmp_path):
    """Its vectors are noise, so it can know "tongs" and "sauce" only from the teacher."""
    words = planted.vectors().words
    noise = pparc.Vectors(words, np.eye(len(words)))
    unseen = ("tongs", "knife", "sauce", "garlic")
    gold = [s for s in planted.sentences(120) if s.words[5] not in unseen]
    test = [s for s in planted.sentences(200, 1) if s.words[5] in unseen]
    pparc.teach(teacher, text, tmp_path / "taught")
    student = make(noise).fit(gold, taught=pparc.read_taught(tmp_path / "taught"))
    assert pparc.evaluate(student, test).accuracy > 90
    assert pparc.evaluate(make(noise).fit(gold), test).accuracy < 85


def test_folds_start_from_what_was_taught(teacher, text, tmp_path):
    pparc.teach(teacher, text * 3, tmp_path / "taught")
    gold = planted.sentences(40)
    student = planted.small_ranker(planted.vectors(), epochs=1, learning_rate=1e-6)
    student.fit(gold, taught=pparc.read_taught(tmp_path / "taught")).save(tmp_path / "student")
    rows = pparc.PPArcHook(pparc.load(tmp_path / "student"), mode="plain").cross_fit(gold)
    assert [own.tolist() for own in rows] == [[[6, s.heads[5], 0]] for s in gold]


def interrupted(teacher, text, path, monkeypatch):
    def stream():
        yield from text[:250]
        raise KeyboardInterrupt

    monkeypatch.setattr(teaching, "_BATCH_WORDS", 600)
    with pytest.raises(KeyboardInterrupt):
        pparc.teach(teacher, stream(), path)
    return path.with_name(path.name + ".partial")


def test_teaching_resumes_after_a_cut_line(teacher, text, tmp_path, monkeypatch):
    partial = interrupted(teacher, text, tmp_path / "resumed", monkeypatch)
    assert not (tmp_path / "resumed").exists()
    partial.write_bytes(partial.read_bytes()[:-30])
    assert pparc.teach(teacher, text, tmp_path / "resumed") == len(text)
    pparc.teach(teacher, text, tmp_path / "whole")
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "whole").read_bytes()
    assert not partial.exists()


def test_another_text_or_teacher_is_not_resumed(teacher, text, tmp_path, monkeypatch):
    interrupted(teacher, text, tmp_path / "out", monkeypatch)
    with pytest.raises(pparc.InputError, match=r"partial:2: .* of another text"):
        pparc.teach(teacher, text[7:], tmp_path / "out")
    alike = copy.copy(teacher)  # Its answers differ by less than the file's rounding.
    alike.predictor = replace(teacher.predictor, calibration=teacher.predictor.calibration * 1.0001)
    with pytest.raises(pparc.InputError, match=r"partial:1: .* by another model"):
        pparc.teach(alike, text, tmp_path / "out")


@pytest.mark.parametrize(
    "change",
    [
        {"relations": ["obj"]},
        {"head_weights": [[0.5, float("nan"), 0]] * 6},
        {"taught": 2},
        {"words": [1] * 6},
        {"tags": []},
        {"heads": [[9, 0, 0]] * 6},
        {"pps": [{}]},
    ],
)
def test_a_bad_line_is_named(change, teacher, text, tmp_path):
    path = tmp_path / "taught"
    pparc.teach(teacher, text[:1], path)
    path.write_text(path.read_text() + json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(pparc.InputError, match="taught:2: "):
        pparc.read_taught(path)


@pytest.fixture(scope="module")
def taught(teacher, text, tmp_path_factory):
    path = tmp_path_factory.mktemp("taught") / "taught.jsonl"
    pparc.teach(teacher, text, path)
    return pparc.read_taught(path)


def test_the_file_holds_the_teachers_relations(taught):
    gold = planted.sentences(400, 3)
    assert [s.relations for s in taught.instances.sentences] == [s.relations for s in gold]


def test_a_teacher_in_the_other_convention_is_converted(taught):
    def under_preposition(s):
        relations = ["nsubj", "root", "obj", "prep", "det", "pobj"]
        return s.replace(heads=[2, 0, 2, s.heads[5], 6, 4], relations=relations)

    train = pparc.extract(map(under_preposition, planted.sentences(20)))
    converted = TrainingSet.of(train, train, taught).taught
    places, weights = (column[:, 0].reshape(-1, 6) for column in converted.heads)
    assert places[:, 3].tolist() == [s.heads[5] - 1 for s in planted.sentences(400, 3)]
    assert (places[:, 5] == 3).all()
    assert ((weights > 0) == [0, 0, 0, 1, 0, 1]).all()
    assert not any(s.relations for s in converted.instances.sentences)
    assert taught.heads_convention == "ud"


def test_a_student_ranks_its_own_candidates_with_the_teachers_weights(tmp_path):
    sentence = planted.sentences(1)[0]
    pp = {
        "preposition": 4,
        "object": 6,
        "probability": 1,
        "candidates": [3, 5],
        "weights": [0.75, 0.25],
    }
    line = {"taught": 1, "words": sentence.words, "tags": sentence.tags, "pps": [pp]}
    (tmp_path / "taught").write_text(json.dumps(line))
    found = pparc.read_taught(tmp_path / "taught").with_rule("wide", pparc.Convention())
    assert found.instances[0].candidates == (1, 2, 3)
    assert found.targets.tolist() == [0, 0, 0.75]


def test_a_students_tagger_learns_from_the_teachers_tags(taught):
    gold = [s for s in planted.sentences(60) if s.words[5] != "tongs"]
    gold += [pparc.Sentence(["tongs"], ["VERB"], [0], ["root"])]
    student = planted.small_ranker(planted.vectors(), epochs=1, taught_epochs=1)
    assert (
        student.fit(gold, gold[:5], taught=taught)
        .tag([pparc.Sentence(["with", "the", "tongs"])])[0]
        .tags[2]
        == "NOUN"
    )
    dogs = pparc.Sentence(["dogs"], ["NOUN"], morphology=["Number=Plur"])
    more = [pparc.Sentence(["cats"], [tag], fine_tags=["NNS"]) for tag in ("NOUN", "N")]
    assert tagger_data([dogs], more) == [dogs, dogs.replace(words=["cats"])]

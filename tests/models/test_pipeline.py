"""The stages of a model, with toy rankers in place of networks."""

import copy
import pickle
from dataclasses import dataclass

import numpy as np
import pytest

import planted
import pparc
from pparc.corpus.instances import WordTuples
from pparc.rankers.model import RankerModel
from pparc.rankers.scoring import Ranker


@dataclass(eq=False)
class SecondWord(Ranker):
    def logits(self, instances, threads):
        return np.float32(instances.places[instances.candidates] == 1)[:, None]


@dataclass(eq=False, repr=False)
class SecondWordModel(RankerModel):
    kind = "test-second-word"
    ranker_class = SecondWord

    def _fit(self, data, trainer):
        return SecondWord()


def test_a_ranker_gets_a_tagger_and_a_finder_beside_it(tmp_path):
    SecondWordModel().fit(planted.sentences(60)).save(tmp_path / "model")
    model, gold = pparc.load(tmp_path / "model"), planted.sentence("cut", "fish", "knife", True)
    assert model.tag(pparc.Sentence(gold.words)).tags == gold.tags
    assert [pp[:3] for pp in model.attach(pparc.Sentence(gold.words))] == [(2, 4, 6)]
    assert len(pparc.PPArcHook(model).cross_fit(planted.sentences(20))) == 20


def test_the_context_ranker_says_which_family_it_chose(ranker, tagged_ranker, caplog):
    assert [m.describe()["family"] for m in (ranker, tagged_ranker)] == ["analyser", "ranker"]
    with caplog.at_level("INFO", "pparc"):
        planted.small_ranker(enrich="pos", epochs=1, tagger=False).fit(planted.sentences(20))
    assert "the vectors are enriched, so this is a ranker" in caplog.text


@pytest.mark.parametrize("name", ["ranker", "tagged_ranker"])
def test_trees_agree_with_the_pps(name, request, sample):
    ranker = request.getfixturevalue(name)
    text = [pparc.Sentence([]), pparc.Sentence(["Go"]), *(s.blind() for s in sample)]
    decisions = ranker.decide(text, heads=True, trees=True)
    pairs = zip(decisions.trees, decisions.attachments(), strict=True)
    listed = [(s, pp) for s, pps in pairs for pp in pps if pp.object_probability >= 0.5]
    assert len(listed) > 100
    for tree, pp in listed:
        assert [tree.heads[word - 1] for word in pp[1:3]] == [pp.object, pp.head]
        assert tree.relations[pp.preposition - 1] == "case"
    assert [tree.heads.count(0) for tree in decisions.trees] == [0] + [1] * (len(text) - 1)


def test_word_tuples_keep_their_type_however_they_are_made():
    tuples = planted.tuples(5)
    for made in (tuples[1:], pickle.loads(pickle.dumps(tuples))):
        assert (type(made), made.has_sentences) == (WordTuples, False)


def test_a_single_sentence_gets_a_single_answer(ranker, sample):
    hook, sentence = pparc.PPArcHook(ranker), next(s for s in sample if "ADP" in s.tags)
    assert ranker.attach(sentence) == ranker.attach([sentence])[0]
    assert np.array_equal(hook.features(sentence), hook.features([sentence])[0])
    arc, pp = hook.arcs(sentence)[0], ranker.attach(sentence)[0]
    assert (arc.head, arc.dependent) == arc[:2] == (pp.head, pp.object)


def test_a_hook_takes_a_bundled_name():
    arcs = pparc.PPArcHook("fast").arcs(pparc.Sentence(["Put", "it", "on", "the", "shelf"]))
    assert [arc[:2] for arc in arcs] == [(1, 5)]


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copied_scorer_still_learns_and_leaves_the_original(duplicate):
    original, inputs = pparc.Scorer("hpcd", 3), (np.eye(3), np.ones((1, 3)), np.ones((1, 3)), [3])
    before, copied = original.scores(*inputs), duplicate(original)
    copied.parameters["output"] *= 2
    assert np.allclose(copied.scores(*inputs), 2 * before)
    assert np.array_equal(original.scores(*inputs), before)


WRONG = [None, 3, 2.5, "no such thing", ["She", "ate"], [["She"]], [3], {"a": 1}, object()]
CALLS = {
    "attach": lambda m, x: m.attach(x),
    "decide": lambda m, x: m.decide(x),
    "tag": lambda m, x: m.tag(x),
    "predict": lambda m, x: m.predict(x),
    "score": lambda m, x: m.score(x),
    "fit": lambda m, x: m.clone().fit(x),
    "fit dev": lambda m, x: m.clone().fit(planted.tuples(9), x or 3),
    "fine_tune": lambda m, x: m.fine_tune(x),
    "needs_refit": lambda m, x: m.needs_refit(x),
    "hook": lambda m, x: pparc.PPArcHook(x),
    "features": lambda m, x: pparc.PPArcHook(m).features(x),
    "arcs": lambda m, x: pparc.PPArcHook(m).arcs(x),
    "matrix": lambda m, x: pparc.PPArcHook(m).matrix(x),
    "cross_fit": lambda m, x: pparc.PPArcHook(m).cross_fit(x),
    "extract": lambda m, x: pparc.extract(x),
    "extract convention": lambda m, x: pparc.extract(planted.sentences(2), convention=x or 3),
    "concatenate": lambda m, x: pparc.Instances.concatenate(x),
    "write_instances": lambda m, x: pparc.write_instances(x, "out"),
    "teach": lambda m, x: pparc.teach(m, x, "out"),
    "teacher": lambda m, x: pparc.teach(x, planted.sentences(2), "out"),
    "load": lambda m, x: pparc.load(x),
    "load_model": lambda m, x: pparc.load_model(x),
    "scorer": lambda m, x: pparc.Scorer("hpcd", 2).scores(x, x, x, x),
    "scorer counts": lambda m, x: pparc.Scorer("hpcd", 2).scores(*np.ones((3, 1, 2)), x),
}


@pytest.mark.parametrize("name", CALLS)
def test_misuse_is_an_input_error(name, ranker, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for wrong in WRONG:
        with pytest.raises(pparc.InputError):
            CALLS[name](ranker, wrong)

import copy
from types import SimpleNamespace

import numpy as np
import pytest

import planted
import pparc
from pparc.models.training.folds import out_of_fold
from pparc.parsing.encoding import Corpus
from pparc.parsing.protocol import hook_rows


def same(first, second):
    return len(first) == len(second) and all(map(np.array_equal, first, second))


@pytest.fixture(scope="module")
def model():
    return planted.small_ranker(planted.vectors()).fit(planted.sentences())


def test_plain_mode_fires_once_on_each_predicted_arc(model):
    test = planted.sentences(20, 1)
    for convention, dependent in [(None, 6), ("ud", 6), ("preposition", 4)]:
        hook = pparc.PPArcHook(model, convention, mode="plain")
        assert hook.feature_names == ["pp_best"]
        assert [r.tolist() for r in hook.features(test)] == [
            [[dependent, s.heads[5], 0]] for s in test
        ]


def test_rich_features_against_a_plain_loop(ranker, sample):
    hook = pparc.PPArcHook(ranker)
    for sentence, rows, attachments in zip(
        sample, hook.features(sample), ranker.attach(sample), strict=True
    ):
        expected = set()
        for pp in attachments:
            for rank, (head, chance) in enumerate([(pp.head, pp.probability), *pp.alternatives]):
                chance *= pp.object_probability
                names = [f"above_{n}" for n in (2, 10, 25, 50, 75, 90, 97) if 100 * chance >= n]
                kind = {"NOUN": "noun", "PROPN": "noun", "VERB": "verb", "ADJ": "adjective"}
                if rank == 0:
                    names += ["best", f"best_{kind.get(sentence.tags[head - 1])}"]
                if rank == 1 and names:
                    names.append("runner_up")
                expected |= {(pp.object, head, f"pp_{n}") for n in names if n != "best_None"}
        assert {(d, h, hook.feature_names[f]) for d, h, f in rows.tolist()} == expected


def test_arcs_and_matrix_agree(ranker, sample):
    hook = pparc.PPArcHook(ranker)
    found = hook.arcs(sample[:30])
    assert any(found)
    for sentence, arcs in zip(sample[:30], found, strict=True):
        matrix = hook.matrix(sentence)
        assert matrix.shape == (len(sentence) + 1,) * 2
        assert np.count_nonzero(matrix.any(axis=1)) == len(arcs)
        for head, dependent, probability in arcs:
            assert matrix[dependent].argmax() == head
            assert matrix[dependent, head] == pytest.approx(probability, abs=1e-5)


@pytest.mark.parametrize("kind", [pparc.PPArcHook, pparc.StackHook])
def test_hooks_read_no_tree_and_tag_bare_words(kind, ranker, sample):
    hook = kind(ranker)
    assert same(hook.features(sample), hook.features([s.blind() for s in sample]))
    assert sum(map(len, hook.features([pparc.Sentence(s.words) for s in sample]))) > len(sample)


def test_stacking_proposes_a_head_for_every_word(model):
    test = planted.sentences(20, 1)
    for sentence, arcs in zip(test, pparc.StackHook(model).arcs(test), strict=True):
        assert [(head, word) for head, word, _ in arcs] == list(
            zip(sentence.heads, range(1, 7), strict=True)
        )
    tuples = pparc.Closest().fit(planted.tuples())
    with pytest.raises(pparc.InputError, match="heads of PPs only"):
        pparc.StackHook(tuples).features(test)


def random_labels(count):
    """Each object is new and its head a coin's toss, so only memory can get them right."""
    tosses = np.random.default_rng(0).random(count) < 0.5
    words = [f"thing{chr(0x4E00 + i)}" for i in range(count)]
    base = planted.vectors(48)
    rows = np.random.default_rng(1).normal(size=(count, 48))
    vectors = pparc.Vectors(base.words + words, np.vstack([base.matrix, rows]))
    return [
        planted.sentence("ate", "soup", *pair) for pair in zip(words, tosses, strict=True)
    ], vectors


def share_right(rows, sentences):
    return np.mean(
        [[6, s.heads[5], 0] in own.tolist() for own, s in zip(rows, sentences, strict=True)]
    )


def test_cross_fit_has_not_seen_the_answers(tmp_path):
    train, vectors = random_labels(120)
    model = planted.small_ranker(vectors, epochs=60, dropout=0.0, hidden=32).fit(train, train)
    model.save(tmp_path / "model")
    hook = pparc.PPArcHook(model)
    assert share_right(hook.features(train), train) > 0.95
    assert share_right(hook.cross_fit(train), train) < 0.7
    # The labels are random, so an honest model is seldom sure of a head.
    is_sure = np.concatenate(hook.cross_fit(train))[:, 2] == hook.feature_names.index("pp_above_90")
    assert is_sure.sum() < 0.1 * len(train)
    loaded = pparc.load(tmp_path / "model").set_params(threads=2)
    assert same(pparc.PPArcHook(loaded).cross_fit(train), hook.cross_fit(train))


@pytest.mark.parametrize("make", [planted.small_ranker, pparc.HPCD])
def test_cross_fit_keeps_the_order_and_trains_an_untrained_model(make):
    train = planted.sentences()
    hook = pparc.PPArcHook(make(planted.vectors()), folds=3)
    assert share_right(hook.cross_fit(train), train) > 0.95
    assert hook.model.is_fitted


def test_a_model_of_other_data_is_not_refitted(ranker):
    hook, train = pparc.PPArcHook(ranker), planted.sentences(20)
    assert same(hook.cross_fit(train), hook.features(train))


@pytest.mark.filterwarnings("error")
def test_a_model_that_cannot_be_refitted_is_used_as_it_is():
    train = planted.sentences(50)
    model = planted.small_ranker(planted.vectors(), epochs=1).fit(train).forget_prior()
    hook = pparc.PPArcHook(model)
    assert same(hook.cross_fit(train), hook.features(train))
    assert hook.is_in_sample(train) and not hook.is_in_sample([pparc.Sentence(list("abcdef"))])
    with pytest.warns(pparc.PparcWarning, match="cannot be refitted"):
        pparc.audit(train, model)


def test_a_parser_learns_to_do_without_a_hook_that_knows_its_training_set(sample):
    gold = {tuple(s.words): [(d, h, 0) for d, h in enumerate(s.heads, 1)] for s in sample[:100]}

    def uas(in_sample):
        hook = SimpleNamespace(
            feature_names=["by_heart"],
            features=lambda sentences: [gold.get(tuple(s.words), []) for s in sentences],
            is_in_sample=lambda _: in_sample,
        )
        parser = pparc.Parser([hook], order=1).fit(sample[:100])
        return pparc.score(sample[100:], parser.parse(sample[100:])).uas

    assert uas(True) > uas(False)


def test_hiding_a_hook_keeps_the_other_sentences_rows():
    rows = np.arange(18, dtype=np.int32).reshape(6, 3)
    corpus = Corpus(None, None, None, np.array([0, 2, 2, 5, 6], np.int32), rows)
    hidden = corpus.hooked_only_in(np.array([True, True, False, True]))
    assert hidden.hook_starts.tolist() == [0, 2, 2, 2, 3]
    assert hidden.hook_rows.tolist() == rows[[0, 1, 5]].tolist()


def test_a_parser_gains_what_only_the_hook_knows(tmp_path):
    """The test objects are new to the parser; the hook knows them by their vectors."""
    base, sentences = planted.vectors(), planted.sentences(260)
    names = [chr(0x4E00 + i) for i in range(len(sentences))]
    rows = np.vstack([base.matrix, base.lookup(s.words[5] for s in sentences)])
    renamed = [s.replace(words=[*s.words[:5], n]) for s, n in zip(sentences, names, strict=True)]
    train, test = renamed[:200], renamed[200:]
    hook = pparc.PPArcHook(pparc.HPCD(pparc.Vectors(base.words + names, rows), threads=1))
    pparc.Parser([hook], order=1).fit(train).save(tmp_path / "parser")
    hooked, alone = pparc.load(tmp_path / "parser"), pparc.Parser(order=1).fit(train)
    assert pparc.score(test, alone.parse(test)).pp_accuracy < 75
    assert pparc.score(test, hooked.parse(test)).pp_accuracy > 90


def preposition_headed(sentences):
    relations = ["nsubj", "root", "obj", "prep", "det", "pobj"]
    return [s.replace(heads=[2, 0, 2, s.heads[5], 6, 4], relations=relations) for s in sentences]


def test_cross_fit_on_the_training_sentences_in_the_other_convention(model):
    train = preposition_headed(planted.sentences())
    hook = pparc.PPArcHook(model, pparc.Convention("preposition"), mode="plain")
    assert [r.tolist() for r in hook.cross_fit(train)] == [[[4, s.heads[3], 0]] for s in train]
    for _, decisions in out_of_fold(model, train, hook.folds):
        assert decisions.instances.convention.heads == "preposition"
    assert model.convention.heads == "ud"


def test_corrections_in_the_other_convention_are_refused(model):
    other = preposition_headed(planted.sentences(20))
    with pytest.raises(pparc.InputError, match="convention 'preposition'"):
        copy.copy(model).fine_tune(other)


def test_cross_fit_heeds_new_token_states():
    random = np.random.default_rng(0)
    first, second = (
        [s.replace(states=random.normal(size=(6, 4))) for s in planted.sentences(40)]
        for _ in range(2)
    )
    hook = pparc.PPArcHook(planted.small_ranker(pparc.TokenStates(4)))
    assert not same(hook.cross_fit(first), hook.cross_fit(second))


@pytest.mark.parametrize("wrong", ["train.conllu", ["She ate."], [["She", "ate"]]])
def test_paths_and_texts_are_not_taken_for_sentences(model, wrong):
    for call in (pparc.PPArcHook(model).features, model.attach, model.clone().fit, pparc.extract):
        with pytest.raises(pparc.InputError, match="read_treebank"):
            call(wrong)


def test_hooks_on_one_model_share_a_reading_and_give_the_same_rows(ranker, sample, monkeypatch):
    def rows(stacked):
        return hook_rows([pparc.PPArcHook(ranker), pparc.StackHook(stacked)], sample).rows

    apart, read, readings = rows(copy.copy(ranker)), ranker.predictor.__class__.decide, []
    monkeypatch.setattr(
        ranker.predictor.__class__, "decide", lambda *given: readings.append(1) or read(*given)
    )
    assert np.array_equal(rows(ranker), apart)
    assert len(readings) == 1

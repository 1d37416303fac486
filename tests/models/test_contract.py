"""What every model promises."""

import functools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

import planted
import pparc
from pparc.base import extension
from pparc.catalogue.kinds import MODELS, new_model
from pparc.corpus.formats.tuples import Fragment, from_fragments

# The transformer needs an encoder, and makes these promises in test_transformer.py.
VARIANTS = {name: (name, {}) for name in MODELS if name != "transformer"} | {
    "hpcd-full": ("hpcd", {"enrich": "pos,next_pos", "relearn": True}),
    "hpcd-paper": ("hpcd", {"paper": True, "batch_size": 20}),
    "tensor-l2": ("tensor", {"penalty": "l2", "relearn": True}),
    "tensor-fobos": ("tensor", {"optimiser": "fobos", "prox_every": 1}),
    "tensor-flat": ("tensor", {"position": False}),
    "context-pair": ("context", {"members": 2, "relearn": True}),
    **{f"tensor-{b}": ("tensor", {"beta": b}) for b in ("sum", "concatenation", "identity")},
}
ON_TUPLES = [name for name in VARIANTS if name not in ("hpcn", "hpcdn")]
ON_SENTENCES = ["context", "hpcd", "hpcn", "hpcdn", "tensor", "svm", "closest"]
CASES = [(name, False) for name in ON_TUPLES] + [(name, True) for name in ON_SENTENCES]


def untrained(variant, **more):
    name, settings = VARIANTS[variant]
    if name == "context":
        return planted.small_ranker(planted.vectors(), **settings | more)
    model = new_model(name, **settings).set_params(**{"threads": 1} | more)
    return model.set_params(vectors=planted.vectors()) if "vectors" in model.get_params() else model


def instances(has_sentences, count=300, seed=0):
    return (
        pparc.extract(planted.sentences(count, seed))
        if has_sentences
        else planted.tuples(count, seed)
    )


@functools.cache
def trained(variant, has_sentences):
    return untrained(variant).fit(instances(has_sentences))


@pytest.fixture(params=CASES, ids=lambda case: f"{case[0]}-{'sentences' if case[1] else 'tuples'}")
def case(request):
    variant, has_sentences = request.param
    return trained(variant, has_sentences), instances(has_sentences, 60, seed=1)


def flat(model, test):
    return np.concatenate(model.predict_proba(test))


def test_learns_the_planted_pattern(case):
    model, test = case
    if model.kind == "closest":
        assert np.array_equal(model.predict(test), test.counts - 1)
    else:
        assert model.score(test) >= 95


def test_probabilities_sum_to_one_and_agree_with_predict(case):
    model, test = case
    chances = model.predict_proba(test)
    assert list(map(len, chances)) == test.counts.tolist()
    assert_allclose([p.sum() for p in chances], 1)
    assert all(p[i] == p.max() for p, i in zip(chances, model.predict(test), strict=True))
    threshold = np.median([p.max() for p in chances])
    abstained = model.predict(test, threshold) == -1
    assert abstained.tolist() == [p.max() < threshold for p in chances]


def test_survives_saving_and_pickling(case, tmp_path):
    model, test = case
    model.save(tmp_path / "first")
    loaded = pparc.load(tmp_path / "first")
    assert type(loaded) is type(model)
    assert np.array_equal(flat(loaded, test), flat(model, test))
    assert np.array_equal(flat(pickle.loads(pickle.dumps(loaded)), test), flat(model, test))
    loaded.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_takes_empty_input(case):
    model, test = case
    assert len(model.predict(test[:0])) == 0
    assert model.predict_proba(test[:0]) == []
    assert model.attach([]) == []
    assert model.attach([pparc.Sentence([]), pparc.Sentence(["Go"], ["VERB"])]) == [[], []]


def test_takes_unknown_words(case):
    model, test = case
    strange = from_fragments([Fragment(["blicked", "wug"], ["VERB", "NOUN"], "anent", "toma", 0)])
    if test.has_sentences:
        strange = pparc.extract([planted.sentence("blicked", "wug", "toma", True)])
    (chances,) = model.predict_proba(strange)
    assert np.isfinite(chances).all()
    assert chances.sum() == pytest.approx(1)


def test_predictions_ignore_batch_order_and_threads(case):
    model, test = case
    together = model.predict_proba(test)
    backwards = model.predict_proba(test[::-1])[::-1]
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda i: model.predict_proba(test[i : i + 1])[0], range(len(test))))
    threaded = pickle.loads(pickle.dumps(model)).set_params(threads=3).predict_proba(test)
    for other in (backwards, alone, threaded):
        assert_allclose(np.concatenate(other), np.concatenate(together), atol=1e-5)


def test_instruction_sets_agree(case, monkeypatch):
    model, test = case
    expected = flat(model, test)
    for isa in extension.available():
        monkeypatch.setenv("PPARC_ISA", isa)
        assert_allclose(flat(model, test), expected, atol=1e-3)


def test_attaches_from_words_and_tags(case):
    model, _ = case
    gold = planted.sentences(40, seed=2)
    found = model.attach(pparc.Sentence(s.words, s.tags) for s in gold)
    assert found == model.attach(gold)
    assert [[(pp.preposition, pp.object) for pp in pps] for pps in found] == [[(4, 6)]] * len(gold)
    if model.kind != "closest":
        assert np.mean([pp.head == s.heads[5] for (pp,), s in zip(found, gold, strict=True)]) >= 0.9


@pytest.mark.parametrize("variant", ["hpcd-full", "tensor", "context"])
@pytest.mark.parametrize("threads", [1, 2])
def test_a_seed_fixes_every_byte(variant, threads, tmp_path):
    files = []
    for seed in (4, 4, 5):
        model = untrained(variant, seed=seed, threads=threads, epochs=2).fit(instances(True, 80))
        model.save(tmp_path / "model")
        files.append(((tmp_path / "model").read_bytes(), flat(model, instances(True, 5, 1))))
    assert files[0][0] == files[1][0]
    assert not np.array_equal(files[0][1], files[2][1])


@pytest.mark.parametrize("variant", ["hpcd", "tensor", "context"])
def test_the_scale_of_the_vectors_does_not_matter(variant):
    vectors, test = planted.vectors(), instances(False, 60, 1)
    tiny = pparc.Vectors(vectors.words, vectors.matrix / 1024)
    model = untrained(variant).set_params(vectors=tiny).fit(instances(False))
    assert_allclose(flat(model, test), flat(trained(variant, False), test), atol=0.02)


@pytest.mark.parametrize("variant", ["hpcd", "tensor", "context"])
def test_learns_from_a_users_token_states(variant, tmp_path):
    """The words say nothing; only each token's own state tells a tool from a food."""
    vectors = planted.vectors()

    def masked(sentences):
        return [s.replace(words=["x"] * 6, states=vectors.lookup(s.words)) for s in sentences]

    model = untrained(variant).set_params(vectors=pparc.TokenStates(vectors.dim))
    model.fit(masked(planted.sentences())).save(tmp_path / "model")
    test = masked(planted.sentences(60, 1))
    assert pparc.evaluate(pparc.load(tmp_path / "model"), test).accuracy >= 95


def test_an_untrained_model_says_so():
    for call in (lambda m: m.predict(planted.tuples(3)), lambda m: m.attach(planted.sentences(1))):
        with pytest.raises(pparc.InputError, match="not trained"):
            call(pparc.HPCD())


def test_scikit_learn_can_clone_and_search():
    from sklearn.base import clone
    from sklearn.model_selection import GridSearchCV

    model = clone(trained("hpcd", False))
    assert not model.is_fitted
    search = GridSearchCV(model, {"learning_rate": [1e-9, 0.02]}, cv=2).fit(planted.tuples())
    assert search.best_params_ == {"learning_rate": 0.02}
    with pytest.raises(pparc.InputError, match="no setting 'depth'"):
        model.set_params(depth=3)

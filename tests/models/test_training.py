import logging
import os
import signal
import sys
import threading
import time

import numpy as np
import pytest

import planted
import pparc
from pparc.models import calibration, segments
from pparc.models.neural.weights import Weights


def hpcd(**settings):
    return pparc.HPCD(planted.vectors(), **{"threads": 1} | settings)


def probabilities(model):
    return np.concatenate(model.predict_proba(planted.tuples(30, 9)))


def test_a_callback_hears_each_epoch_and_can_stop():
    heard = []
    model = hpcd(epochs=9).fit(
        planted.tuples(), callback=lambda e: heard.append(e) or e.number == 3
    )
    assert [epoch.number for epoch in heard] == [1, 2, 3]
    assert model.history == heard
    assert heard[-1].loss < heard[0].loss


def test_stops_early_and_keeps_the_best_epoch():
    contrary = planted.tuples(60, 1)
    contrary.labels[:] = 1 - contrary.labels
    model = hpcd(epochs=200, patience=3, learning_rate=0.003).fit(planted.tuples(), contrary)
    accuracies = [epoch.dev_accuracy for epoch in model.history]
    assert len(accuracies) < 200
    assert model.score(contrary) == pytest.approx(max(accuracies))
    assert accuracies[-1] < max(accuracies)


@pytest.mark.parametrize(
    "make",
    [
        lambda: hpcd(epochs=6),
        lambda: pparc.TensorProduct(planted.vectors(), epochs=3, threads=2),
        lambda: planted.small_ranker(planted.vectors(), epochs=3, members=2),
    ],
)
def test_resumes_from_a_checkpoint_to_the_same_result(make, tmp_path):
    checkpoint, before, after = tmp_path / "checkpoint", [], []

    def interrupt(epoch):
        before.append(epoch)
        if len(before) == 4:
            raise KeyboardInterrupt

    model = make()
    with pytest.raises(KeyboardInterrupt):
        model.fit(planted.tuples(), checkpoint=checkpoint, callback=interrupt)
    assert not model.is_fitted
    model.fit(planted.tuples(), checkpoint=checkpoint, callback=after.append)
    unbroken = make().fit(planted.tuples())
    assert before + after == unbroken.history
    assert np.array_equal(probabilities(model), probabilities(unbroken))
    assert not checkpoint.exists()


def test_a_checkpoint_of_other_data_is_not_resumed(tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hpcd(epochs=3).fit(planted.tuples(seed=5), checkpoint=tmp_path / "c", callback=interrupt)
    model = hpcd(epochs=3).fit(planted.tuples(), checkpoint=tmp_path / "c")
    assert model.history == hpcd(epochs=3).fit(planted.tuples()).history


@pytest.mark.parametrize("part", [0, 1])
def test_a_checkpoint_is_not_resumed_after_one_label_has_changed(part, tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    data, heard = [planted.tuples(900), planted.tuples(30, 1)], []
    with pytest.raises(KeyboardInterrupt):
        hpcd(epochs=2).fit(*data, checkpoint=tmp_path / "c", callback=interrupt)
    data[part].labels[1] ^= 1
    hpcd(epochs=2).fit(*data, checkpoint=tmp_path / "c", callback=heard.append)
    assert [epoch.number for epoch in heard] == [1, 2]


def test_a_checkpoint_never_replaces_a_model(tmp_path):
    hpcd(epochs=1).fit(planted.tuples()).save(tmp_path / "model")
    with pytest.raises(pparc.InputError, match="no checkpoint"):
        hpcd().fit(planted.tuples(), checkpoint=tmp_path / "model")


def test_divergence_is_reported_and_the_best_epoch_kept(monkeypatch):
    from pparc.models.training.config import TrainingConfig

    rates = TrainingConfig.rates
    monkeypatch.setattr(
        TrainingConfig,
        "rates",
        lambda plan, before, n: rates(plan, before, n) * np.float32(1e37 if before else 1),
    )
    model = pparc.TensorProduct(planted.vectors(), optimiser="fobos", penalty="l2", strength=0.0)
    with pytest.warns(pparc.PparcWarning, match="diverged in epoch . *; keeping epoch"):
        model.set_params(relearn=True).fit(planted.tuples())
    assert np.isfinite(probabilities(model)).all()


def test_ctrl_c_reaches_the_middle_of_an_epoch():
    """One epoch of this would take minutes; the test only waits for the exception."""
    model = planted.small_ranker(planted.vectors(), units=1024, epochs=1, batch_size=1, threads=2)
    main, data = threading.main_thread().ident, planted.tuples(20_000)

    def interrupt():
        while sys._current_frames()[main].f_code.co_name != "_epoch":
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    # A shell's background job begins with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(data)
    assert not model.is_fitted


def test_without_vectors_it_trains_some_and_says_so(caplog):
    with caplog.at_level(logging.INFO, "pparc"):
        model = pparc.HPCD(threads=1, bundled_vectors=False).fit(planted.tuples())
    assert "no vectors given" in caplog.text
    assert model.score(planted.tuples(60, 1)) >= 95


def test_relearning_moves_only_the_training_words():
    vectors = planted.vectors()
    learnt = hpcd(relearn=True).fit(planted.tuples()).relearned_vectors()
    assert np.allclose(learnt["she"], vectors["she"], atol=1e-5)
    assert not np.allclose(learnt["fork"], vectors["fork"], atol=1e-3)


def test_a_model_keeps_the_commonest_words_and_its_own(tmp_path):
    own = planted.vectors()
    others = [f"word{i}" for i in range(50)]
    vectors = pparc.Vectors(others + own.words, np.vstack([np.ones((50, own.dim)), own.matrix]))
    pparc.HPCD(vectors, vocabulary=10, epochs=1).fit(planted.tuples()).save(tmp_path / "model")
    kept = pparc.load(tmp_path / "model").vectors
    assert ["word9" in kept, "word10" in kept, "fork" in kept, "she" in kept] == [1, 0, 1, 0]


@pytest.mark.parametrize(
    "make",
    [
        hpcd,
        lambda: pparc.TensorProduct(planted.vectors()),
        lambda: planted.small_ranker(planted.vectors()),
    ],
)
def test_a_few_corrections_are_learnt_and_the_rest_stays(make, tmp_path):
    make().fit(planted.sentences()).save(tmp_path / "model")
    model = pparc.load(tmp_path / "model")
    corrections = pparc.extract([planted.sentence("ate", "soup", "fork", False)] * 4)
    before = model.predict_proba(corrections)[0][corrections.labels[0]]
    assert (
        model.fine_tune(corrections).predict_proba(corrections)[0][corrections.labels[0]] > before
    )
    assert model.score(pparc.extract(planted.sentences(60, 1))) >= 80


def test_a_strong_nuclear_penalty_gives_a_factored_model(tmp_path):
    model = pparc.TensorProduct(planted.vectors(40), strength=0.05).fit(planted.tuples())
    full = pparc.TensorProduct(planted.vectors(40), strength=1e-5, penalty="l2").fit(
        planted.tuples()
    )
    assert 1 <= model.rank_ < full.rank_
    assert model.describe()["parameters"] < 0.5 * 82 * 41
    assert model.score(planted.tuples(60, 1)) >= 95


def test_a_tensor_too_large_for_memory_is_refused_with_its_size():
    widths = dict.fromkeys(("head_width", "preposition_width", "object_width"), 4097)
    with pytest.raises(pparc.InputError, match=r"343,849,103,365 parameters.*--dim"):
        Weights("Tensor", widths | {"dim": 4096, "n_positions": 5, "n_relearned": 0, "rank": 0})


def test_calibration_recovers_the_true_weights():
    random, instances = np.random.default_rng(0), planted.tuples(8000)
    evidence = random.normal(size=(len(instances.candidates), 2)).astype(np.float32)
    truth = segments.softmax(evidence @ [2.5, 0.4], instances.offsets)
    instances.labels[:] = random.random(len(instances)) < truth[1::2]
    assert calibration.fit_weights(evidence, instances) == pytest.approx([2.5, 0.4], abs=0.12)


def test_runs_against_plain_loops():
    random = np.random.default_rng(1)
    runs = [random.random(n, np.float32) for n in random.integers(1, 7, 50)]
    offsets, scores = np.cumsum([0, *map(len, runs)], dtype=np.int32), np.concatenate(runs)
    assert segments.best(scores, offsets).tolist() == [run.argmax() for run in runs]
    _, chances = segments.TopK.of(scores, offsets)
    assert chances.tolist() == [[*sorted(run, reverse=True), 0, 0][:3] for run in runs]


def test_tags_of_another_set_give_way_to_the_models_own(sample):
    model, words = pparc.Closest().fit(sample[:30]), sample[0].words
    foreign = pparc.Sentence(words, ["Ncms"] * len(words))
    assert model.attach(foreign) == model.attach(pparc.Sentence(words)) != []


def test_tags_of_another_set_are_refused_without_a_tagger(sample):
    without_tagger = pparc.Closest(tagger=False).fit(sample)
    with pytest.raises(pparc.InputError, match="tags such as"):
        without_tagger.attach([s.replace(tags=s.fine_tags) for s in sample])
    with pytest.raises(pparc.InputError, match="tags such as"):
        without_tagger.predict(pparc.extract([s.replace(tags=s.fine_tags) for s in sample]))


def test_mismatches_are_warned_of(ranker, sample):
    with pytest.warns(pparc.PparcWarning, match="another language"):
        ranker.attach([s.replace(words=[w[::-1] + "x" for w in s.words]) for s in sample])
    with pytest.warns(pparc.PparcWarning, match="of the training words"):
        hpcd(epochs=1, tagger=False).fit(sample)


def test_data_without_pps_is_refused():
    with pytest.raises(pparc.InputError, match="no PP"):
        hpcd().fit([pparc.Sentence(["Go"], ["VERB"], [0], ["root"])])

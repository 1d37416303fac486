"""The C++ core against plain NumPy, on every instruction set."""

import contextlib
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

import twins
from pparc import InputError
from pparc.base import extension

pytestmark = pytest.mark.usefixtures("isa")

ARCHITECTURES = [
    {"form": "object", "positions": 1},
    {"form": "pair", "positions": 1},
    {"form": "tied", "positions": 1},
    {"form": "composed"},
    {"form": "composed", "relearned": 0},
    {"form": "composed", "next_word": True},
]


@pytest.fixture
def random():
    return np.random.default_rng(7)


def everything(objective):
    return np.arange(len(objective), dtype=np.int32)


def test_products_of_every_awkward_shape(random):
    sizes = [0, 1, 2, 5, 6, 7, 16, 19, 33, 67, 250, 300]
    for _ in range(150):
        m, k, n = random.choice(sizes, 3)
        flip_left, flip_right = (random.random(2) < 0.5).tolist()
        left, right = twins.floats(random, m, k), twins.floats(random, k, n)
        found = extension.models.product(
            left.T.copy() if flip_left else left,
            right.T.copy() if flip_right else right,
            flip_left,
            flip_right,
        )
        assert_allclose(found, left.astype(float) @ right, atol=2e-4)


@pytest.mark.parametrize("shape", [(300, 20), (20, 300), (9, 9), (1, 5), (700, 130)])
@pytest.mark.parametrize("threshold", [0.0, 0.01, 2.0, 100.0])
def test_prox_thresholds_singular_values(random, shape, threshold):
    u, _, v = np.linalg.svd(random.normal(size=shape), full_matrices=False)
    singular = np.geomspace(10, 1e-4, len(v))
    found, rank = extension.models.nuclear_prox((u * singular @ v).astype(np.float32), threshold)
    assert_allclose(found, u * np.maximum(singular - threshold, 0) @ v, atol=2e-5)
    assert rank == np.count_nonzero(singular > threshold)


@pytest.mark.parametrize("settings", ARCHITECTURES)
def test_composition_scores(random, settings):
    weights, data, core = twins.composition_case(random, **settings, count=300)
    scores = weights.scorer.score(*core, 2)
    assert_allclose(scores, twins.composition_scores(weights, data), atol=1e-4)


@pytest.mark.parametrize("settings", ARCHITECTURES)
@pytest.mark.parametrize(("loss", "dropout"), [("hinge", 0.0), ("hinge", 0.3), ("logistic", 0.3)])
def test_composition_gradients(random, settings, loss, dropout):
    weights, _, core = twins.composition_case(random, **settings)
    twins.check_gradient(weights, weights.network.objective(*core, loss, dropout), random)


def test_losses_are_the_papers(random):
    weights, data, core = twins.composition_case(random, "composed")
    scores, hinge, logistic = twins.composition_scores(weights, data), 0, 0
    for first, end in pairwise(data["offsets"]):
        own, targets = scores[first:end], data["targets"][first:end]
        hinge += max(own + 1 - targets) - own @ targets
        logistic += np.log(np.exp(own).sum()) - own @ targets
    for name, expected in [("hinge", hinge), ("logistic", logistic)]:
        objective = weights.network.objective(*core, name, 0.0)
        assert objective.gradient(weights.values, everything(objective))[0] == pytest.approx(
            expected, 1e-4
        )


def test_dropout_keeps_its_share_and_the_mean(random):
    weights, data, _ = twins.tensor_case(random, count=4000)
    data |= {"targets": np.ones_like(data["targets"])}
    types = extension.models.PrepositionTypes(*data.pop("types"))
    phrases = extension.models.PPBatch(**data)
    plain, dropped = (weights.network.objective(phrases, types, "linear", r) for r in (0.0, 0.3))
    exact = plain.gradient(weights.values, everything(plain))[1]
    noisy = [dropped.gradient(weights.values, everything(plain), seed)[1] for seed in range(20)]
    errors = [np.linalg.norm(found - exact) for found in (noisy[0], np.mean(noisy, axis=0))]
    assert 0 < errors[1] < 0.4 * errors[0]


@pytest.mark.parametrize("rank", [0, 5])
def test_tensor_scores(random, rank):
    weights, data, core = twins.tensor_case(random, rank, count=900)
    assert_allclose(weights.scorer.score(*core, 2), twins.tensor_scores(weights, data), atol=2e-4)


@pytest.mark.parametrize(("dropout", "relearned"), [(0.0, 0), (0.3, twins.SLOTS)])
def test_tensor_gradients(random, dropout, relearned):
    weights, _, core = twins.tensor_case(random, relearned=relearned)
    twins.check_gradient(weights, weights.network.objective(*core, "logistic", dropout), random)


def test_a_tensor_with_many_prepositions_and_axes(random):
    weights, data, core = twins.tensor_case(random, relearned=0, count=90, n_types=29, axes=14)
    assert_allclose(weights.scorer.score(*core, 2), twins.tensor_scores(weights, data), atol=2e-4)
    objective = weights.network.objective(*core, "logistic", 0.0)
    twins.check_gradient(weights, objective, random)
    found = train(weights, objective, "adagrad_norm", 2)
    assert_allclose(found, plain_training(weights, objective, "adagrad_norm"), atol=1e-4)


def test_context_scores(random):
    weights, text, queries, _ = twins.context_case(random, [5, 1, 40, 0, 7, *[6, 9] * 30])
    states = weights.scorer.encode(extension.models.EncodedSentences(**text), 2)
    assert_allclose(states, twins.context_states(weights, text), atol=1e-4)
    scores = weights.scorer.rank(states, **queries, threads=2)
    assert_allclose(scores, twins.rank_scores(weights, states, queries), atol=1e-4)
    words = np.arange(0, len(states), 3, dtype=np.int32)
    for name in ("object", "head"):
        found = getattr(weights.scorer, f"{name}s")(states, text["starts"], words, 2)
        expected = [
            twins.pointer_probabilities(weights, name, states, text["starts"], w) for w in words
        ]
        assert_allclose(found, np.concatenate(expected), atol=1e-5)
    found = weights.scorer.relations(states, words, 2)
    assert_allclose(found, twins.relation_probabilities(weights, states[words]), atol=1e-5)


def context_objective(weights, text, lessons, dropout):
    hidden = [np.full(size, dropout, np.float32) for size, _ in weights.shape["channels"]]
    noise = {"dropout": dropout, "input_dropout": dropout, "symbol_dropout": hidden}
    return weights.network.objective(extension.models.EncodedSentences(**text), **lessons, **noise)


@pytest.mark.parametrize("dropout", [0.0, 0.2])
def test_context_gradients(random, dropout):
    weights, text, _, lessons = twins.context_case(random)
    twins.check_gradient(weights, context_objective(weights, text, lessons, dropout), random)


def train(weights, objective, rule, threads, **penalty):
    size, values = len(weights.values), weights.values.copy()
    means = np.zeros(size if rule == "adamw" else 0, np.float32)
    squares = np.full({"sgd": 0, "adagrad_norm": 1}.get(rule, size), 0.1, np.float32)
    objective.train_epoch(
        *(values, means, squares),
        order=everything(objective),
        batch_size=4,
        rates=np.full(-(-len(objective) // 4), 0.05, np.float32),
        block_rates=np.ones(len(weights.network.blocks), np.float32),
        optimiser=rule,
        **{"l2": 0.0, "nuclear": 0.0, "prox_every": 1} | penalty,
        steps_before=0,
        seed=1,
        threads=threads,
    )
    return values


def plain_training(weights, objective, rule, l2=0.0, nuclear=0.0):
    w, means, squares = weights.values.astype(float), 0, 0.1
    for step, first in enumerate(range(0, len(objective), 4), 1):
        batch = everything(objective)[first : first + 4]
        g, rate = objective.gradient(w.astype(np.float32), batch)[1] / len(batch), 0.05
        if rule == "adamw":
            means, squares = 0.9 * means + 0.1 * g, 0.98 * squares + 0.02 * g**2
            w = w / (1 + rate * l2) - rate * means / (1 - 0.9**step) / np.sqrt(
                squares / (1 - 0.98**step)
            )
            continue
        if rule != "sgd":
            squares = squares + (g**2 if rule == "adagrad" else g @ g)
            rate = rate / np.sqrt(squares)
        w = (w - rate * g) / (1 + rate * l2)
        if nuclear:
            u, singular, v = np.linalg.svd(w.reshape(weights["weights"].shape), full_matrices=False)
            w = (u * np.maximum(singular - rate * nuclear, 0) @ v).ravel()
    return w


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    ("rule", "penalty"),
    [
        *((rule, {"l2": 0.5}) for rule in ("sgd", "adagrad", "adagrad_norm", "adamw")),
        *((rule, {"nuclear": 3.0}) for rule in ("sgd", "adagrad_norm")),
    ],
)
def test_the_loop_follows_each_rule(random, rule, penalty, threads):
    weights, _, core = twins.tensor_case(random, relearned=0)
    objective = weights.network.objective(*core, "logistic", 0.0)
    found = train(weights, objective, rule, threads, **penalty)
    assert_allclose(found, plain_training(weights, objective, rule, **penalty), atol=1e-4)


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_rows_of_tables_are_updated_whichever_thread_read_them(random, threads):
    weights, text, _, lessons = twins.context_case(random, [5, 1, 9, 0, 7, 6, 8])
    objective = context_objective(weights, text, lessons, 0.0)
    found = train(weights, objective, "adagrad", threads)
    assert_allclose(found, plain_training(weights, objective, "adagrad"), atol=2e-4)


@pytest.mark.parametrize("threads", [2, 5, 40])
def test_threads_that_share_a_tensor_learn_what_one_does(random, threads):
    weights, _, core = twins.tensor_case(random)
    objective = weights.network.objective(*core, "logistic", 0.0)
    found = train(weights, objective, "adagrad", threads)
    assert_allclose(found, plain_training(weights, objective, "adagrad"), atol=2e-4)


def test_a_wide_tensor_is_trained_in_parts(random, monkeypatch):
    monkeypatch.setattr(twins, "DIM", 90)
    weights, _, core = twins.tensor_case(random)
    objective = weights.network.objective(*core, "logistic", 0.2)
    twins.check_gradient(weights, objective, random)


@pytest.mark.parametrize("threads", [1, 3])
def test_the_prox_of_a_large_matrix(random, threads):
    matrix = random.normal(size=(400, 131)).astype(np.float32)
    u, singular, v = np.linalg.svd(matrix.astype(float), full_matrices=False)
    for threshold in (1.0, 22.0):
        found, rank = extension.models.nuclear_prox(matrix, threshold, threads)
        assert rank == np.count_nonzero(singular > threshold)
        assert_allclose(found, u * np.maximum(singular - threshold, 0) @ v, atol=1e-4)


def test_thresholding_under_a_step_for_each_coordinate_is_refused(random):
    weights, _, core = twins.tensor_case(random)
    with pytest.raises(InputError, match="one step size"):
        train(weights, weights.network.objective(*core, "logistic", 0.0), "adagrad", 1, nuclear=1.0)


def spoilt(random, value):
    """An array with one fault: a wild value, a wrong length, shape or type."""
    if isinstance(value, list | tuple):
        return type(value)([spoilt(random, value[0]), *value[1:]])
    fault, value = random.integers(5), value.copy()
    if fault < 2:
        wild = {"i": [-2, 10**6, 2**31 - 1, -(2**31)], "f": [np.nan, np.inf], "u": [255]}
        value.flat[random.integers(value.size)] = random.choice(wild[value.dtype.kind])
        return value
    return [value[:-1], value[..., None], value.astype(np.complex64)][fault - 2]


def test_spoilt_arrays_are_refused_or_harmless(random):
    """The sanitizers watch this test for reads out of bounds."""
    refusals = 0
    for _ in range(300):
        weights, data, _ = twins.composition_case(random, "composed", next_word=True, count=3)
        context, text, _, lessons = twins.context_case(random, [5, 6])
        for arrays in (data, text if random.random() < 0.5 else lessons):
            name = random.choice(list(arrays))
            arrays[name] = spoilt(random, arrays[name])
        refusals += 2
        with contextlib.suppress(InputError, TypeError):
            weights.scorer.score(extension.models.PPBatch(**data), 1)
            refusals -= 1
        with contextlib.suppress(InputError, TypeError):
            objective = context_objective(context, text, lessons, 0.1)
            objective.gradient(context.values, everything(objective))
            refusals -= 1
    assert refusals > 450


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("heads", 20, "heads has a value outside"),
        ("rows", 9, "rows has a value outside"),
        ("positions", twins.POSITIONS, "position is beyond"),
        ("table", np.nan, "not finite"),
        ("offsets", 0, "offsets must rise"),
    ],
)
def test_faults_are_named(random, name, value, message):
    weights, data, _ = twins.composition_case(random, "composed")
    data[name][:] = value
    with pytest.raises(InputError, match=message):
        weights.scorer.score(extension.models.PPBatch(**data), 1)


def test_strided_arrays_are_read_rightly(random):
    weights, data, core = twins.composition_case(random, "composed")
    strided = {name: np.asfortranarray(np.repeat(a, 2, axis=0))[::2] for name, a in data.items()}
    found = weights.scorer.score(extension.models.PPBatch(**strided), 1)
    assert np.array_equal(found, weights.scorer.score(*core, 1))


def test_each_build_keeps_its_classes_to_itself():
    """Or else, under Clang, the second build that is imported clashes with the first."""
    parts = extension.models, extension.parser, extension.text
    bound = [v for part in parts for v in vars(part).values() if "pybind11" in str(type(v))]
    classes = [value for value in bound if isinstance(value, type)]
    assert len(classes) > 10
    assert [own for own in classes if not any("module_local" in name for name in dir(own))] == []

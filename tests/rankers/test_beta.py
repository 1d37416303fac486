import numpy as np
import pytest

import planted
import pparc
from pparc.corpus.formats.tuples import Fragment, from_fragments
from pparc.models.neural.inputs import Table
from pparc.rankers.papers.beta import Beta

PREPOSITIONS = ["at", "by", "in", "of", "on", "to"]


def fitted(dim, scale=1.0):
    """A product's β, and its p for each training instance."""
    random = np.random.default_rng(0)
    drawn = random.choice(PREPOSITIONS, 200, p=[0.5, 0.2, 0.1, 0.1, 0.05, 0.05]).tolist()
    train = from_fragments(Fragment(["v", "n"], ["VERB", "NOUN"], word, "o", 0) for word in drawn)
    vectors = pparc.Vectors(PREPOSITIONS, scale * (3 + random.normal(size=(6, 10))))
    rows = vectors.rows(train.words)
    beta = Beta.fit("product", train, Table(vectors.matrix, rows, rows), dim)
    with_one = np.hstack([vectors.lookup(drawn), np.ones((len(drawn), 1))])
    return beta, with_one, with_one @ beta.basis


def test_the_whole_span_keeps_every_inner_product():
    beta, whole, p = fitted(None)
    assert beta.preposition_width == len(PREPOSITIONS)
    np.testing.assert_allclose(p @ p.T, whole @ whole.T, rtol=1e-4)


@pytest.mark.parametrize(("dim", "axes"), [(2, 2), (15, 5)])
def test_contrasts_keep_the_one_and_ignore_the_scale(dim, axes):
    _, _, p = fitted(dim)
    _, _, scaled = fitted(dim, scale=1e-3)
    assert p.shape[1] == axes + 1
    np.testing.assert_allclose(p @ np.linalg.lstsq(p, np.ones(len(p)))[0], 1, rtol=1e-4)
    np.testing.assert_allclose(scaled @ scaled.T, p @ p.T, atol=1e-3)


def test_the_commonest_prepositions_use_the_fewest_axes():
    beta, _, p = fitted(3)
    distinct, counts = np.unique(p.round(4), axis=0, return_counts=True)
    assert [beta.prepositions[row] for row in beta.commonest[:2]] == ["at", "by"]
    assert np.count_nonzero(distinct[np.argsort(-counts)][:2], axis=1).tolist() == [1, 2]


@pytest.mark.parametrize(
    ("model", "setting"),
    [
        (pparc.TensorProduct, {"preposition_dim": 0}),
        (pparc.TensorProduct, {"strength": []}),
        (pparc.TensorProduct, {"strength": -1}),
        (pparc.HPCD, {"bit_size": 0.5}),
        (pparc.HPCD, {"loss": "linear"}),
        (pparc.HPCD, {"optimiser": "fobos"}),
    ],
)
def test_impossible_settings_are_refused_by_name(model, setting):
    with pytest.raises(pparc.InputError, match=next(iter(setting))):
        model(planted.vectors(), **setting).fit(planted.tuples(20))

import numpy as np
import pytest

from pparc.base.errors import InputError
from pparc.vectors.table import Vectors
from pparc.vectors.transforms import compact, concatenate, lower_case, normalise, reduce_dimensions


def test_reduction_agrees_with_the_svd():
    matrix = np.random.default_rng(0).normal(3, [5, 1, 3, 0.1], size=(200, 4))
    vectors = Vectors(map(str, range(200)), matrix)
    left, values, _ = np.linalg.svd(matrix - matrix.mean(axis=0), full_matrices=False)
    reduced = reduce_dimensions(vectors, 2).matrix
    assert np.allclose(abs(reduced), abs(left * values)[:, :2], atol=1e-4)
    assert np.allclose(np.linalg.norm(compact(vectors, 2).matrix, axis=1), 1)
    with pytest.raises(InputError, match="1 to 4"):
        reduce_dimensions(vectors, 5)


def test_normalising_leaves_zero_alone():
    assert np.allclose(
        normalise(Vectors(["a", "b"], [[3, 4], [0, 0]])).matrix, [[0.6, 0.8], [0, 0]]
    )


def test_lower_case_prefers_the_lower_case_row():
    vectors = lower_case(Vectors(["Apple", "Paris", "apple"], [[1], [2], [3]]))
    assert (vectors.words, vectors.matrix.tolist()) == (["apple", "paris"], [[3], [2]])


def test_concatenation_balances_and_fills_with_zeros():
    sets = Vectors(["a", "b"], [[10], [30]]), Vectors(["b", "c"], [[0, 1], [1, 0]])
    joined = concatenate(sets)
    assert joined.words == ["a", "b", "c"]
    assert joined.matrix.tolist() == [[0.5, 0, 0], [1.5, 0, 1], [0, 1, 0]]
    assert concatenate(sets, balance=False)["a"].tolist() == [10, 0, 0]

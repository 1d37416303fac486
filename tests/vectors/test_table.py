import copy
import pickle
import unicodedata

import numpy as np
import pytest

from pparc.base.errors import InputError
from pparc.base.modelfile import read_model_file
from pparc.vectors import lookup
from pparc.vectors.table import Vectors

NFD_CAFE = unicodedata.normalize("NFD", "café")


def table(*words):
    return Vectors(words, np.arange(2 * len(words)).reshape(-1, 2))


@pytest.mark.parametrize(
    ("words", "sought", "row"),
    [
        (["us", "US"], "US", 1),
        (["US", "us"], "Us", 1),
        (["PARIS", "Paris"], "paris", 0),
        (["café", "Café"], "C" + NFD_CAFE[1:], 1),
        (["x", NFD_CAFE], "café", 1),
        (["x", NFD_CAFE], "CAFÉ", 1),
        (["n't"], "n’t", 0),
        (["-LRB-"], "(", 0),
        (["NUMBER", "YEAR"], "1987", 1),
        (["NUMBER", "YEAR"], "3,400", 0),
        (["2", "00.0"], "12.5", 1),
        (["2", "1990"], "1871", 1),
        (["2"], "B52", -1),
        (["a"], "", -1),
    ],
)
def test_spellings(words, sought, row):
    assert table(*words).rows([sought, sought]).tolist() == [row, row]


def test_unknown_words_have_zero_vectors():
    vectors = table("a", "b")
    assert vectors.lookup(["B", "z"]).tolist() == [[2, 3], [0, 0]]
    assert vectors.coverage(["B", "z"]) == 50
    assert vectors.rows([]).dtype == np.int32
    with pytest.raises(KeyError):
        vectors["z"]


def test_subset_answers_as_the_whole_did():
    vectors = table("the", "of", "Paris", "rare", "2", "rarer")
    sought = ["paris", "77", "RARER", "absent"]
    subset = vectors.subset(sought, commonest=1)
    assert subset.words == ["the", "Paris", "2", "rarer"]
    assert np.array_equal(subset.lookup(sought), vectors.lookup(sought))


def test_remembered_answers_are_bounded(monkeypatch):
    monkeypatch.setattr(lookup, "_REMEMBERED", 10)
    index = lookup.WordIndex(["a"])
    assert index.rows([*map("w{}".format, range(99)), "A"]).tolist() == [-1] * 99 + [0]
    assert len(index._answers) <= 10


def test_survives_saving_and_pickling(tmp_path):
    vectors = table("a", "b\nc", "é")
    vectors.rows(["A"])
    vectors.save(tmp_path / "v")
    for again in read_model_file(tmp_path / "v"), pickle.loads(pickle.dumps(vectors)):
        assert again.rows(["É", "b\nc"]).tolist() == [2, 1]
        assert np.array_equal(again.matrix, vectors.matrix)
    assert copy.deepcopy(vectors) is vectors


@pytest.mark.parametrize(
    ("words", "matrix", "finding"),
    [
        (["a"], [[1], [2]], "shape"),
        (["a"], [[]], "0 dimensions"),
        (["a", "a"], [[1], [2]], "several"),
        (["a", "b"], [[1], [np.nan]], "'b' holds NaN"),
        (["a"], [[1e60]], "infinity"),
        (["a", 1], [[1], [2]], "not strings"),
    ],
)
def test_refuses(words, matrix, finding):
    with pytest.raises(InputError, match=finding):
        Vectors(words, matrix)

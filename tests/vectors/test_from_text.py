import numpy as np
import pytest

from pparc.base.errors import InputError
from pparc.corpus.sentence import Sentence
from pparc.vectors.training.contexts import MARK, bansal_tuples, levy_goldberg_pairs
from pparc.vectors.training.from_text import METHODS, train_vectors
from pparc.vectors.transforms import normalise

TAGS = ["VERB", "ADP", "NOUN"]
UD = Sentence(["ate", "with", "forks"], TAGS, [0, 3, 1], ["root", "case", "obl"])
SUD = Sentence(UD.words, TAGS, [0, 1, 2], ["root", "obl", "comp:obj"])


def planted(count=400):
    """Foods go with one verb and preposition, and places with another."""
    generator = np.random.default_rng(0)
    for _ in range(count):
        verb, preposition, noun = [("Ate", "with", "food"), ("Sat", "in", "place")][
            generator.integers(2)
        ]
        yield UD.replace(words=[verb, preposition, f"{noun}{generator.integers(4)}"])


def shown(sequences):
    return {" ".join(sequence).replace(MARK, "*") for sequence in sequences}


@pytest.mark.parametrize("method", METHODS)
def test_recovers_planted_classes(method):
    vectors = normalise(train_vectors(planted(1500), 10, method=method))
    nouns = [f"{noun}{i}" for noun in ("food", "place") for i in range(4)]
    assert set(vectors.words) == {"ate", "with", "sat", "in", *nouns}
    cosines = vectors.lookup(nouns) @ vectors.lookup(nouns).T
    assert min(cosines[:4, :4].min(), cosines[4:, 4:].min()) > cosines[:4, 4:].max()


def test_the_seed_decides_the_result():
    text = [sentence.words for sentence in planted()]
    first, again, other = (train_vectors(text, 5, seed=s, threads=2).matrix for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_commonest_first_and_rare_words_dropped():
    vectors = train_vectors([["c", "B", "a", "B", "a", "a"]], 2, min_count=2, lower=False)
    assert vectors.words == ["a", "B"]


def test_bansal_tuples_chain_head_preposition_and_object():
    assert shown(bansal_tuples(UD)) == {
        "*root *root *root ate *root",
        "*obl *root ate with *obl",
        "*pobj ate with forks *pobj",
    }


@pytest.mark.parametrize("sentence", [UD, SUD])
def test_levy_goldberg_collapses_prepositions(sentence):
    pairs = shown(levy_goldberg_pairs(sentence))
    assert pairs > {"ate *forks/prep:with", "forks *ate/prep:with^", "ate *with/obl"}
    assert len(pairs) == 6


@pytest.mark.parametrize(
    ("text", "options", "finding"),
    [
        ([], {}, "fewer than two words"),
        ([["a", "a"]], {}, "fewer than two words"),
        (iter(["a sentence"]), {}, "lists of words"),
        ([["a", "b"]], {"method": "bansal"}, "need trees"),
        ([["a", "b"]], {"method": "cbow"}, "no method"),
        ([["a", "b"]], {"epochs": 0}, "epochs"),
        ([["a", "b"]], {"dim": 0}, "dimensions"),
    ],
)
def test_refuses(text, options, finding):
    with pytest.raises(InputError, match=finding):
        train_vectors(text, **options)

"""A stored transformer in the core. These tests need no PyTorch, so the sanitizers run them too."""

import copy
import multiprocessing
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

import planted
import pparc
from planted import random_sentences
from pparc.base import extension
from pparc.corpus.sentence import check_tree
from pparc.corpus.tags import WORD_CLASSES


@pytest.fixture(scope="module")
def model():
    return pparc.load_model(Path(__file__).parents[1] / "formats" / "2" / "transformer.pparc")


@pytest.mark.parametrize("kernels", extension.models.kernel_names()[1:])
def test_every_instruction_set_gives_the_states_of_the_plain_code(model, kernels):
    sentences = tuple(random_sentences(12, 70))
    plain, fast = (
        extension.models.Runtime(model.predictor.network, WORD_CLASSES, name)
        for name in ("plain", kernels)
    )
    assert np.array_equal(fast.states(sentences, 2), plain.states(sentences, 1))


def test_answers_ignore_the_batch_and_the_threads(model):
    sentences = random_sentences(40, 70)
    together = model.attach(sentences)
    assert sum(map(len, together)) > 10
    assert [model.attach([sentence])[0] for sentence in sentences] == together
    threaded = pickle.loads(pickle.dumps(model)).set_params(threads=3)
    assert threaded.attach(sentences[::-1])[::-1] == together


def test_any_words_give_a_tree(model):
    sentences = [pparc.Sentence([]), *random_sentences(20, 9), *random_sentences(2, 600)]
    for sentence, tree in zip(sentences, model.decide(sentences, trees=True).trees, strict=True):
        check_tree(tree)
        assert tree.heads.count(0) == bool(sentence.words)
    assert model.attach([]) == []
    assert model.attach([pparc.Sentence([])]) == [[]]


def test_works_in_a_forked_child(model):
    sentences = [sentence.bare() for sentence in planted.sentences(200, 2)]
    threaded = pickle.loads(pickle.dumps(model)).set_params(threads=2)
    expected = threaded.attach(sentences)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(threaded.attach(sentences) != expected), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_damaged_arrays_are_refused_or_harmless(model):
    network, random, refused = model.predictor.network, np.random.default_rng(0), 0
    text = [sentence.bare() for sentence in planted.sentences(2)]
    for name, array in network.items():
        noise = np.frombuffer(random.bytes(array.nbytes), array.dtype).reshape(array.shape)
        huge = np.full_like(array, 1e4 if array.dtype == np.float32 else 1)
        for damaged in (array[:-1], array[..., :-1], array.astype(float), noise, huge):
            changed = copy.copy(model)
            changed.predictor = model.predictor.with_arrays({name: damaged})
            try:
                trees = changed.decide(text, trees=True, morphology=True).trees
            except (pparc.InputError, UnicodeDecodeError):
                refused += 1
            else:
                assert all(tree.heads.count(0) == 1 for tree in trees)
    assert refused > 2 * len(network)

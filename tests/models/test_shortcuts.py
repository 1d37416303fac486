"""Work that bulk scoring leaves out must change no answer."""

from collections import defaultdict

import numpy as np
import pytest

import pparc
from pparc.base import extension
from pparc.corpus.tags import word_class


@pytest.mark.parametrize("n_types", [3, 30_000])  # the second overflows what a thread remembers
def test_repeated_words_are_read_as_if_new(isa, n_types):
    random = np.random.default_rng(0)
    sizes = {"projection": 5, "units": 16, "layers": 2, "hidden": 4, "n_relations": 0}
    network = extension.models.ContextArchitecture(
        dim=3, n_bits=1, n_relearned=2, channels=[(2, 3)], **sizes
    )
    scorer = network.scorer(random.normal(0, 0.3, network.size).astype(np.float32))
    n_sentences, length = 500, 25
    table = random.normal(size=(n_types, 3)).astype(np.float32)
    rows, slots, symbols, bits = (
        random.integers(low, high, (n_sentences, length), np.int32)
        for low, high in [(-1, n_types), (-1, 2), (0, 2), (0, 2)]
    )

    def read(part):
        text = extension.models.EncodedSentences(
            starts=np.arange(0, rows[part].size + 1, length, np.int32),
            table=table,
            rows=rows[part].ravel(),
            slots=slots[part].ravel(),
            bits=bits[part].reshape(-1, 1).astype(np.uint8),
            symbols=[symbols[part].ravel()],
        )
        return scorer.encode(text, 1)

    alone = np.vstack([read(slice(i, i + 1)) for i in range(n_sentences)])
    np.testing.assert_array_equal(read(slice(None)), alone)


@pytest.mark.parametrize(
    "values",
    [[1.0] * 70, [3.0] * 20 + [0.0] * 50, np.logspace(2, -6, 70), np.linspace(0, 1e-12, 70)],
)
def test_the_prox_copes_with_hard_spectra(isa, values):
    random = np.random.default_rng(0)
    left, right = (np.linalg.qr(random.normal(size=(rows, 70)))[0] for rows in (90, 70))
    threshold = max(values) / 50
    found, rank = extension.models.nuclear_prox((left * values @ right).astype("f"), threshold)
    shrunk = np.maximum(np.array(values) - threshold, 0)
    assert rank == np.count_nonzero(shrunk)
    np.testing.assert_allclose(found, left * shrunk @ right, atol=2e-6 * max(values))


@pytest.mark.parametrize("hook_class", [pparc.PPArcHook, pparc.StackHook])
def test_feature_rows_are_the_same_alone_and_follow_their_definition(ranker, sample, hook_class):
    hook, text = hook_class(ranker, mode="rich"), [sentence.blind() for sentence in sample[:40]]
    for sentence, rows in zip(text, hook.features(text), strict=True):
        assert np.array_equal(rows, hook.features(sentence))
        named = {(word, head, hook.feature_names[f].split("_", 1)[1]) for word, head, f in rows}
        assert named == set(defined_features(hook.matrix(sentence), sentence))


def defined_features(matrix, sentence):
    for word in np.flatnonzero(matrix.any(axis=1)):
        best, second = np.argsort(-matrix[word])[:2]
        yield word, best, "best"
        if matrix[word, second] >= 0.02:
            yield word, second, "runner_up"
        for level in (2, 10, 25, 50, 75, 90, 97):
            yield from (
                (word, h, f"above_{level}") for h in np.where(matrix[word] >= level / 100)[0]
            )
        kind = word_class(sentence.tags[best - 1]).name.lower()
        if best and kind in ("noun", "verb", "adjective"):
            yield word, best, f"best_{kind}"


def test_look_up_is_a_dictionary_look_up():
    numbers = defaultdict(lambda: 7, a=1, b=-1)
    assert extension.models.look_up(["b", "c", "a"] * 9, numbers, 0).tolist() == [-1, 0, 1] * 9
    assert extension.models.look_up(["b", "c", "a"], numbers).tolist() == [-1, 7, 1]
    with pytest.raises(KeyError):
        extension.models.look_up(["c"], {})

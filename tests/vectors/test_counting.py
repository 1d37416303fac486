import sys
from collections import Counter

import numpy as np
import pytest

import pparc
from pparc.vectors.training import counting
from pparc.vectors.training.counting import count_vectors


def tuples(folder, rows):
    lines = (
        f'{{"candidates": ["{a}", "{b}"], "preposition": "{p}", "object": "{o}", "label": 0}}\n'
        for a, b, p, o in rows
    )
    (folder / "pps").write_text("".join(lines))
    return pparc.read_data(folder / "pps")


def test_agrees_with_a_dense_svd(sample, monkeypatch):
    instances, seen, sparse = pparc.extract(sample[:30]), [], counting._sparse
    monkeypatch.setattr(counting, "_sparse", lambda kinds: seen.extend(kinds) or sparse(kinds))
    monkeypatch.setattr(counting, "_OVERSAMPLING", 500)
    vectors = count_vectors(instances, 6)
    blocks = [np.zeros((len(vectors), kind.values.max() + 1)) for kind in seen]
    for block, (words, values, weights) in zip(blocks, seen, strict=True):
        np.add.at(block, (words, values), weights)
    counts = np.hstack(blocks)
    roots = np.sqrt(counts / (counts.sum(axis=1, keepdims=True) + 3))
    frequencies = np.bincount(vectors.rows(instances.words))
    _, singular, axes = np.linalg.svd(roots * frequencies[:, None] ** 0.25, full_matrices=False)
    expected = roots @ axes[:6].T / np.sqrt(singular[:6])
    assert np.allclose(vectors.matrix, expected * np.sign(expected[0]), atol=1e-5)
    assert list(frequencies) == sorted(frequencies, reverse=True)


def test_neighbours_are_counted_within_sentences_and_across_batches(sample, monkeypatch):
    text, seen = [sentence.words for sentence in sample[:30]], []
    monkeypatch.setattr(counting, "_SENTENCES_AT_ONCE", 7)
    monkeypatch.setattr(counting, "_NEIGHBOURS", 5)
    monkeypatch.setattr(counting, "_reduced", lambda kinds, words, *_: seen.extend([kinds, words]))
    pparc.train_vectors(text, method="counts", lower=False, min_count=2)
    kinds, words = seen[0], list(seen[1])
    for distance, kind in zip((-2, -1, 1, 2), kinds, strict=True):
        expected = Counter()
        for sentence in text:
            for place, word in enumerate(sentence):
                other = dict(enumerate(sentence)).get(place + distance)
                context = words.index(other) + 1 if other in words[:5] else 0
                if word in words:
                    expected[words.index(word), context] += 1 / abs(distance)
        assert {(word, context): n for word, context, n in zip(*kind, strict=True)} == expected


def test_no_tree_or_label_is_read(sample):
    instances = pparc.extract(sample[:30])
    before = count_vectors(instances, 6).matrix
    instances = pparc.Instances(
        [sentence.blind() for sentence in instances.sentences],
        *(instances.prepositions, instances.objects, instances.offsets, instances.candidates),
        np.full(len(instances), -1),
    )
    assert np.array_equal(count_vectors(instances, 6).matrix, before)


def test_capitals_stay_apart_only_where_they_are_letters(tmp_path):
    buckwalter = tuples(tmp_path, [("Hml", "ktAb", "l", "hml"), ("qAl", "r}ys", "fy", "byAn")])
    assert {"Hml", "hml"} < set(count_vectors(buckwalter).words)
    english = tuples(tmp_path, [("Ate", "soup", "in", "NATO"), ("ate", "tea", "at", "Rome")])
    vectors = count_vectors(english)
    assert (vectors.words[0], vectors.words[3], vectors.dim) == ("ate", "nato", 100)


def test_without_gensim_models_train_and_other_calls_say_so(sample, tmp_path, monkeypatch):
    for name in ("", ".utils", ".models", ".models.word2vec", ".models.fasttext"):
        monkeypatch.setitem(sys.modules, f"gensim{name}", None)
    model = pparc.HPCD(tagger=False, threads=1).fit(sample, sample)
    assert model.score(pparc.extract(sample)) > 70
    with pytest.raises(pparc.MissingExtra, match="needs gensim"):
        pparc.train_vectors([["a", "b"]])
    assert pparc.train_vectors([["a", "b"]], 3, method="counts").dim == 3
    for start in (b"\x80\x04", b"\xba\x16\x4f\x2f"):
        (tmp_path / "vectors").write_bytes(start)
        with pytest.raises(pparc.MissingExtra, match="needs gensim"):
            pparc.load_vectors(tmp_path / "vectors", trust_pickle=True)

from types import SimpleNamespace

import numpy as np
import pytest

from grammar import invented_treebank
from pparc.base.errors import PparcError
from pparc.base.modelfile import read_model_file
from pparc.corpus.formats.treebank import read_treebank
from pparc.corpus.sentence import Sentence
from pparc.text.tagging.tagger import Tagger

TRAIN, TEST = invented_treebank(200), invented_treebank(40, seed=1)


def test_tells_ambiguous_words_apart_after_a_round_trip(isa, tmp_path):
    Tagger(threads=2).fit(TRAIN, TEST[:5]).save(tmp_path / "tagger")
    tagged = read_model_file(tmp_path / "tagger").tag(s.replace(tags=["X"] * len(s)) for s in TEST)
    assert tagged == TEST


def test_completing_keeps_what_is_given():
    tagger = Tagger(threads=1).fit(TRAIN)
    words = ["the", "saw"]
    given = [
        Sentence(words),
        Sentence(words, ["NEW", "VERB"]),
        Sentence(words, fine_tags=["a", "b"]),
    ]
    assert [(s.tags, s.fine_tags, s.morphology) for s in tagger.complete(given)] == [
        (["DET", "NOUN"], ["DT", "NN"], ["_", "Number=Sing"]),
        (["NEW", "VERB"], ["_", "VB"], ["_", "_"]),
        (["DET", "NOUN"], ["a", "b"], ["_", "Number=Sing"]),
    ]


def test_invents_no_fine_tags():
    tagger = Tagger(threads=1).fit(Sentence(s.words, s.tags) for s in TRAIN)
    assert tagger.tag([Sentence(TEST[0].words)]) == [Sentence(TEST[0].words, TEST[0].tags)]


def test_out_of_fold_tags_cannot_be_remembered():
    train = [*TRAIN, *[Sentence(["hello"], ["INTJ"])] * 20]
    tagger = Tagger(threads=1).fit(train)
    tagged = tagger.cross_fit(train)
    assert tagged[:50] == train[:50]
    assert tagged[-1].tags != ["INTJ"] == tagger.tag(train)[-1].tags


def test_vectors_reach_unseen_words():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefgh"), 9)) for _ in range(3000)]
    kinds = rng.integers(2, size=len(words))
    matrix = np.eye(8, dtype=np.float32)[kinds] + rng.normal(0, 0.05, (len(words), 8))
    sentences = [Sentence([w], ["AB"[k]]) for w, k in zip(words, kinds, strict=True)]
    without, with_vectors = (
        Tagger(vectors, threads=1).fit(sentences[:2700]).score(sentences[2700:])
        for vectors in (None, SimpleNamespace(words=words, matrix=matrix))
    )
    assert without < 65
    assert with_vectors > 95


def test_refuses_misuse():
    with pytest.raises(PparcError, match="not trained"):
        Tagger().tag(TEST)
    with pytest.raises(PparcError, match="no tags"):
        Tagger().fit([Sentence(["a"])])
    with pytest.raises(PparcError, match="found 0 tags"):
        Tagger().fit([])


def test_real_french(data):
    train, dev = (read_treebank(data / f"ud/fr_sequoia-ud-{x}.conllu") for x in ("train", "dev"))
    assert Tagger(epochs=5, threads=1).fit(train).score(dev) > 96

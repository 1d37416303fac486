"""The papers' models are whole with no settings, and each part can be taken off."""

import json

import numpy as np
import pytest

import pparc
from pparc.cli.main import main
from pparc.corpus.formats.tuples import Fragment, from_fragments

QUICK = {"epochs": 1, "dim": 8, "vocabulary": 0, "tagger": False, "threads": 1}


@pytest.fixture(scope="module")
def fast():
    return pparc.load_vectors("fast")


@pytest.fixture(autouse=True)
def no_lexicons(monkeypatch):
    monkeypatch.setattr("pparc.vectors.enrichment.english_lexicon", lambda _: None)


def takes_vectors_from(fast, model):
    source = model.ranker.inputs.source
    return source.dim == fast.dim and np.array_equal(source["with"], fast["with"])


@pytest.mark.parametrize("kind", [pparc.HPCD, pparc.TensorProduct])
def test_english_gets_the_full_model(kind, sample, fast):
    model = kind(**QUICK).fit(sample[:40])
    assert takes_vectors_from(fast, model)
    assert model.describe()["enrichment"] == ["pos", "next_pos"]
    assert model.ranker.members[0]["shifts"].any()


def test_another_language_gets_vectors_of_its_own(sample):
    backwards = [s.replace(words=[word[::-1] for word in s.words]) for s in sample[:40]]
    assert pparc.HPCD(**QUICK).fit(backwards).ranker.inputs.source.dim == QUICK["dim"]


def test_token_states_are_not_relearned_by_default(sample):
    given = [s.replace(states=np.ones((len(s), 3), np.float32)) for s in sample[:20]]
    assert not len(pparc.HPCD(pparc.TokenStates(3), **QUICK).fit(given).ranker.inputs.relearned)


def test_placeholders_of_numbers_get_the_vectors_of_numbers(fast):
    rows = (Fragment(["rose", "NUMBER"], ["VERB", "NOUN"], "in", "YEAR", n % 2) for n in range(20))
    source = pparc.HPCD(fast, **QUICK).fit(from_fragments(rows)).ranker.inputs.source
    assert np.array_equal(source.lookup(["YEAR", "NUMBER"]), fast.lookup(["1990", "25"]))


@pytest.fixture
def train(sample, tmp_path, capsys):
    pparc.write_treebank(sample[:30], tmp_path / "train.conllu")

    def trained(*flags):
        quick = ["--epochs", "1", "--dim", "8", "--set", "vocabulary=0", "--set", "tagger=false"]
        paths = [str(tmp_path / "train.conllu"), "-o", str(tmp_path / "model")]
        assert main(["train", *paths, "--model", "hpcd", "--json", *quick, *flags]) == 0
        return json.loads(capsys.readouterr().out), pparc.load_model(tmp_path / "model")

    return trained


@pytest.mark.parametrize("flag", ["--no-enrich", "--no-relearn", "--no-bundled-vectors"])
def test_each_flag_takes_off_one_part(train, fast, flag):
    facts, model = train(flag)
    assert bool(facts["enrichment"]) == (flag != "--no-enrich")
    assert bool(len(model.ranker.inputs.relearned)) == (flag != "--no-relearn")
    assert takes_vectors_from(fast, model) == (flag != "--no-bundled-vectors")


def test_a_bundled_model_serves_as_vectors(train, fast, tmp_path):
    _, model = train("--vectors", "fast", "--export-vectors", str(tmp_path / "relearned.bin"))
    assert takes_vectors_from(fast, model)
    assert "with" in pparc.load_vectors(tmp_path / "relearned.bin")
    _, model = train("--vectors", "balanced")
    assert (model.ranker.inputs.source.dim, "with" in model.ranker.inputs.source) == (8, True)


def test_loading_a_bundled_model_s_vectors(fast):
    assert pparc.load_vectors("fast", words=["Spoon"], limit=2).words == [*fast.words[:2], "spoon"]
    assert pparc.load_vectors("balanced", words=["unspoonlike"]).matrix.any()
    with pytest.raises(pparc.InputError, match="no list of words"):
        pparc.load_vectors("balanced")

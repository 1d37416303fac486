"""Files as each release wrote them must still open, and say what they said then."""

import json

import pytest

import planted
import pparc
import released
from pparc.base.modelfile import read_model_file
from pparc.catalogue import stored

pytestmark = pytest.mark.filterwarnings("ignore::pparc.PparcWarning")

FOLDER = released.FOLDER
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
DECISIONS = json.loads((FOLDER / "decisions.json").read_text())
DECISIONS |= json.loads((FOLDER.with_name("2") / "decisions.json").read_text())
del DECISIONS["corrected"]  # They were those of a patch to a base that no release has any more.
SENTENCES = [
    planted.sentence("cut", "fish", "knife", True),
    planted.sentence("ate", "rice", "cream", False),
]


def versions(*names):
    """A test for each stored file that has one of these names."""
    paths = [path for name in names for path in sorted(FOLDER.parent.glob(f"*/{name}.pparc"))]
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}/{p.stem}")


def assert_decides(path, expected):
    assert released.decisions(pparc.load(path)) == [pytest.approx(r, abs=1e-3) for r in expected]


@versions(*EXPECTED)
def test_models(path):
    found = pparc.load(path).attach(SENTENCES)
    heads = [[pp.head, pytest.approx(pp.probability, abs=1e-3)] for (pp,) in found]
    assert heads == EXPECTED[path.stem]


@versions(*DECISIONS)
def test_decisions_on_real_sentences(path, tmp_path):
    assert_decides(path, DECISIONS[path.stem])
    pparc.load(path).save(tmp_path / "again")
    assert_decides(tmp_path / "again", DECISIONS[path.stem])


@versions("*")
def test_saving_loses_nothing_that_loading_found(path, tmp_path):
    read_model_file(path).save(tmp_path / "once")
    read_model_file(tmp_path / "once").save(tmp_path / "twice")
    assert (tmp_path / "once").read_bytes() == (tmp_path / "twice").read_bytes()


@versions("parser", "transformer")
def test_parsers(path, tmp_path, monkeypatch):
    """The first has hooks and a tagger. The second has an encoder whole, and changes to it."""
    monkeypatch.setenv("PPARC_CACHE", str(tmp_path))
    assert pparc.load_parser(path).parse(pparc.Sentence(s.words) for s in SENTENCES) == SENTENCES


@versions("context-tokenizer")
def test_a_learnt_tokenizer(path):
    model = pparc.load(path)
    assert pparc.tokenize("Il rit du chat", model=model)[0].words[2:4] == ["de", "le"]
    assert model.pp_threshold == 0.4


@versions("transformer-tuples")
def test_a_transformer_that_saw_no_trees_still_ranks(path):
    assert [pp.head for (pp,) in pparc.load(path).attach(SENTENCES)] == [2, 3]


@versions("corrected", "corrected-transformer")
def test_corrections_hold_on_todays_base_and_keep_no_sentence(path, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(stored.Changes, "_restore", classmethod(lambda _, state: state))
        (corrections,) = read_model_file(path)["corrections"]
    sentences, pps, *_ = corrections.values() if isinstance(corrections, dict) else corrections
    found = pparc.load(path).attach(list(map(pparc.Sentence, sentences)))
    for own, wanted in zip(found, pps, strict=True):
        assert set(map(tuple, wanted)) <= {pp[:3] for pp in own}
    read_model_file(path).save(tmp_path / "again")
    longest = max(sentences[0], key=len).encode()
    assert longest in path.read_bytes() and longest not in (tmp_path / "again").read_bytes()


def test_an_early_encoder_keeps_the_final_norm():
    assert not pparc.load(FOLDER / "encoder.pparc").skip_final_norm


def test_instances_and_a_teachers_decisions():
    for instances in (
        pparc.read_data(FOLDER / "instances.jsonl"),
        pparc.read_taught(FOLDER / "taught.jsonl").instances,
    ):
        assert [(pp.head, pp.preposition, pp.object) for pp in instances] == [(2, 4, 6), (3, 4, 6)]

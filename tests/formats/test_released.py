"""Files as each release wrote them must still open, and say what they said then."""

import json

import pytest

import planted
import pparc
import released

FOLDER = released.FOLDER
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
DECISIONS = json.loads((FOLDER / "decisions.json").read_text())
SENTENCES = [
    planted.sentence("cut", "fish", "knife", True),
    planted.sentence("ate", "rice", "cream", False),
]


@pytest.mark.parametrize("name", EXPECTED)
def test_models(name):
    found = pparc.load(FOLDER / f"{name}.pparc").attach(SENTENCES)
    assert [[pp.head, pytest.approx(pp.probability, abs=1e-3)] for (pp,) in found] == EXPECTED[name]


@pytest.mark.filterwarnings("ignore::pparc.PparcWarning")
@pytest.mark.parametrize("name", DECISIONS)
def test_decisions_on_real_sentences(name):
    found = released.decisions(pparc.load(FOLDER / f"{name}.pparc"))
    assert found == [pytest.approx(row, abs=1e-3) for row in DECISIONS[name]]


def test_a_parser_with_its_hooks_and_tagger():
    parsed = pparc.load(FOLDER / "parser.pparc").parse(pparc.Sentence(s.words) for s in SENTENCES)
    assert parsed == SENTENCES


def test_a_transformer_that_was_adapted(tmp_path, monkeypatch):
    """The file holds an encoder whole, and changes to it."""
    monkeypatch.setenv("PPARC_CACHE", str(tmp_path))
    parser = pparc.load_parser(FOLDER / "transformer.pparc")
    assert parser.parse(pparc.Sentence(s.words) for s in SENTENCES) == SENTENCES


def test_instances_and_a_teachers_decisions():
    for instances in (
        pparc.read_data(FOLDER / "instances.jsonl"),
        pparc.read_taught(FOLDER / "taught.jsonl").instances,
    ):
        assert [(pp.head, pp.preposition, pp.object) for pp in instances] == [(2, 4, 6), (3, 4, 6)]

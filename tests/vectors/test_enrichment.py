import numpy as np
import pytest

from pparc.base.errors import InputError, PparcWarning
from pparc.base.modelfile import read_model_file
from pparc.corpus.formats.tuples import Fragment, from_fragments
from pparc.vectors.english.lexicons import english_lexicon, inflections
from pparc.vectors.enrichment import Enrichment
from pparc.vectors.lexicon import Lexicon, read_lexicon

CLASSES = Lexicon(
    "classes", {"fish": ["noun.food", "verb.hunt"], "Rod": "tool", "net": "tool", "oar": "tool"}
)
FRAMES = Lexicon("frames", {"fish": ["with", "for"]}, frames=True)


def pps(*texts):
    rows = [text.split() for text in texts]
    return from_fragments(Fragment(r[:2], ["VERB", "NOUN"], *r[2:], 0, ["DT"]) for r in rows)


def named(enrichment, bits):
    return [[enrichment.columns[column] for column in np.flatnonzero(row)] for row in bits]


@pytest.fixture
def nothing_installed(tmp_path, monkeypatch):
    monkeypatch.delenv("PPARC_DATA", raising=False)
    monkeypatch.setenv("PPARC_CACHE", str(tmp_path))


def test_every_kind_of_bit():
    instances = pps("fish fish With rod", "fish lakes near town")
    enrichment = Enrichment("pos,next-pos", [FRAMES, CLASSES]).fit(instances)
    assert enrichment.parts == ("pos", "next_pos", "classes", "frames")
    assert named(enrichment, enrichment.candidates(instances)) == [
        ["pos=VERB", "next_pos=DT", "classes=verb.hunt", "frames"],
        ["pos=NOUN", "next_pos=", "classes=noun.food"],
        ["pos=VERB", "next_pos=DT", "classes=verb.hunt"],
        ["pos=NOUN", "next_pos="],
    ]
    words = enrichment.words(instances)
    assert named(enrichment, words)[3] == ["pos=NOUN", "next_pos=", "classes=tool"]
    assert np.array_equal(
        words[instances.candidates, :-1], enrichment.candidates(instances)[:, :-1]
    )


def test_keeps_the_vocabulary_and_survives_saving(tmp_path):
    Enrichment(False, [CLASSES, FRAMES]).fit(pps("fish x y z"), ["NET"]).save(tmp_path / "e")
    enrichment = read_model_file(tmp_path / "e")
    bits = enrichment.words(pps("fish net with oar"))
    assert named(enrichment, bits) == [["classes=verb.hunt"], ["classes=tool"], [], []]


def test_sentences_without_pps():
    instances = pps("fish fish with rod")
    enrichment = Enrichment(["pos"], [CLASSES, FRAMES]).fit(instances)
    assert enrichment.candidates(instances[:0]).shape == (0, enrichment.width)
    assert enrichment.words(instances[:0]).shape == (0, enrichment.width)


def test_a_plain_install_uses_tags_and_says_so(nothing_installed, caplog):
    caplog.set_level("INFO", "pparc")
    instances = pps("ate soup with spoons")
    assert Enrichment().fit(instances).parts == ("pos", "next_pos")
    assert "pparc data fetch wordnet" in caplog.text
    with pytest.raises(InputError, match="pparc data fetch verbnet"):
        Enrichment("verbnet").fit(instances)


def test_says_when_a_part_is_of_no_use():
    quadruples = from_fragments([Fragment(["a", "b"], ["VERB", "NOUN"], "c", "d", 0)])
    with pytest.warns(PparcWarning, match="without next_pos"):
        assert Enrichment("pos,next_pos").fit(quadruples).parts == ("pos",)
    with pytest.warns(PparcWarning, match="none of the data's"):
        Enrichment(False, CLASSES).fit(quadruples)
    with pytest.raises(InputError, match="no enrichment 'lemma'"):
        Enrichment("lemma")


def test_a_lexicon_file_replaces_the_english_one(tmp_path, nothing_installed):
    path = tmp_path / "verbnet.tsv"
    path.write_bytes("mange\tavec\t\r\n\r\nmange\tà\r\n".encode("utf-8-sig"))
    instances = pps("Mange soupe à table", "mange soupe de poisson")
    enrichment = Enrichment("verbnet", [path]).fit(instances)
    assert enrichment.candidates(instances).tolist() == [[1], [0], [0], [0]]
    path.write_text("mange\tavec\nmange,avec\n")
    with pytest.raises(InputError, match=r"verbnet\.tsv:2: "):
        read_lexicon(path)


@pytest.mark.parametrize(
    "forms",
    ["carry carries carried carrying", "bake bakes baked baking", "agree agrees agreed agreeing"],
)
def test_regular_inflections(forms):
    assert inflections(forms.split()[0], "verb") == forms.split()


def test_the_english_lexicons(data):
    assert "noun.person.01" in english_lexicon("wordnet")["children"]
    assert english_lexicon("supersense")["chopsticks"] == ["noun.artifact"]
    assert "verb.consumption" in english_lexicon("supersense")["ate"]
    assert "on" in english_lexicon("verbnet")["relied"]
    assert "under" in english_lexicon("verbnet")["putting"]  # by its class of prepositions


def test_english_lexicons_are_used_only_for_english(data):
    assert Enrichment().fit(pps("ate soup with spoons")).parts[2:] == ("wordnet", "verbnet")
    assert Enrichment().fit(pps("mange soupe avec cuillère")).parts[2:] == ()

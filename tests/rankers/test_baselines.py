import sys
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from pparc.base.errors import InputError, MissingExtra
from pparc.base.modelfile import read_model_file
from pparc.corpus.conventions import Convention
from pparc.corpus.formats.sources import read_data
from pparc.corpus.formats.tuples import Fragment, from_fragments
from pparc.corpus.instances import Instances
from pparc.corpus.sentence import Sentence
from pparc.rankers.baselines.backoff import BackOff
from pparc.rankers.baselines.closest import Closest, nearness
from pparc.rankers.baselines.svm import SVMRanker
from pparc.rankers.baselines.templates import TemplateFeaturiser
from pparc.vectors.clusters import Clusters
from pparc.vectors.enrichment import Enrichment
from pparc.vectors.lexicon import Lexicon
from pparc.vectors.table import Vectors

pytestmark = pytest.mark.filterwarnings("ignore:the model's commonest words")


def quadruples(rows):
    return from_fragments(Fragment([v, n], ["VERB", "NOUN"], p, o, y) for v, n, p, o, y in rows)


def random_rows(seed, count):
    generator = np.random.default_rng(seed)
    words = [[f"w{i}" for i in row] for row in generator.geometric(0.3, (count, 4))]
    return [(*row, int(generator.integers(2))) for row in words]


def matching(words, seed):
    """The head is the one of the object's kind; a word's kind is its first letter."""
    generator = np.random.default_rng(seed)
    fragments = []
    for _ in range(200):
        heads = [f"{kind}{generator.choice(words)}" for kind in generator.permutation(["a", "b"])]
        label = int(generator.integers(2))
        child = f"{heads[label][0]}{generator.choice(words)}"
        fragments.append(Fragment(heads, ["VERB", "VERB"], f"{child[0]}p", child, label))
    return from_fragments(fragments)


KINDS = {f"{kind}{i}": kind for kind in "ab" for i in range(6)}
PATHS = Clusters({word: {"a": "01011", "b": "11011"}[kind] for word, kind in KINDS.items()})
SOURCES = {
    "sim": {"vectors": Vectors(KINDS, [[kind == "a", kind == "b"] for kind in KINDS.values()])},
    "clusters": {"clusters": PATHS},
    "prefixes": {"clusters": PATHS},
    "hh-ch": {"lexicons": [Lexicon("wordnet", KINDS)]},
    "hpvf": {"lexicons": [Lexicon("verbnet", {w: f"{k}p" for w, k in KINDS.items()}, frames=True)]},
}


def test_nearness_counts_the_usual_side_first():
    instances = Instances([Sentence(list("abcdef"))], [2], [3], [0, 4], [0, 1, 4, 5], [0])
    assert nearness(instances, Convention()).tolist() == [2, 1, 3, 4]
    assert nearness(instances, Convention(side="post")).tolist() == [4, 3, 1, 2]


def test_closest_learns_only_its_confidence():
    instances = quadruples([("v", "n", "p", "o", int(i % 4 > 0)) for i in range(400)])
    model = Closest().fit(instances)
    assert model.score(instances) == 75
    assert model.predict_proba(instances)[0][1] == pytest.approx(0.75, abs=0.03)


def plain_back_off(train, row):
    for size in 3, 2, 1, 0:
        counts = Counter(
            seen[4]
            for slots in combinations((0, 1, 3), size)
            for seen in train
            if all(seen[slot] == row[slot] for slot in (2, *slots))
        )
        if counts:
            return int(counts[1] >= counts[0])
    return 1


def test_back_off_agrees_with_plain_counting():
    train, test = random_rows(0, 300), random_rows(1, 200)
    model = BackOff().fit(quadruples(train), quadruples(random_rows(2, 50)))
    assert model.predict(quadruples(test)).tolist() == [plain_back_off(train, r) for r in test]


def test_back_off_chooses_between_the_nearest_verb_and_noun():
    train = quadruples([("v", "n", "to", "o", 0), ("v", "n", "of", "o", 1)] * 5)
    four, two = ["VERB", "VERB", "NOUN", "NOUN"], ["VERB", "VERB"]
    cases = [(four, "to"), (four, "of"), (two, "of"), (["NOUN"], "to")]
    test = from_fragments(Fragment(["x"] * len(tags), tags, p, "y", 0) for tags, p in cases)
    assert BackOff().fit(train).predict(test).tolist() == [1, 3, 1, 0]


def test_svm_learns_word_pairs_only_by_their_template():
    train, test = matching([0, 1], 0), matching([0, 1], 1)
    assert SVMRanker(templates="treebank").fit(train).score(test) == 100
    assert SVMRanker(templates="hw,cw,pw").fit(train).score(test) < 70


@pytest.mark.parametrize("template", SOURCES)
def test_svm_reaches_unseen_words_through_each_source(template, tmp_path, monkeypatch):
    train, test = matching([0, 1, 2], 0), matching([3, 4, 5], 1)
    model = SVMRanker(templates=template, **SOURCES[template]).fit(train)
    model.save(tmp_path / "svm")
    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert model.score(test) == read_model_file(tmp_path / "svm").score(test) == 100
    with pytest.raises(MissingExtra, match="svm"):
        model.fit(train)


def test_svm_defaults_to_the_templates_at_hand(tmp_path, monkeypatch):
    monkeypatch.setenv("PPARC_CACHE", str(tmp_path))
    monkeypatch.delenv("PPARC_DATA", raising=False)
    model = SVMRanker(**SOURCES["sim"], **SOURCES["hpvf"]).fit(matching([0], 0))
    assert " ".join(model.describe()["templates"]) == "hw pw cw hw-cw ht nt hpd hpvf sim"


def test_a_conjunction_has_every_pair_of_its_atoms():
    instances = quadruples([("x", "y", "p", "z", 0), ("z", "none", "p", "x", 0)])
    lexicon = Lexicon("wordnet", {"x": ["a", "b"], "y": ["a"], "z": ["a", "b", "c"]})
    featuriser = TemplateFeaturiser(
        instances, Enrichment(False, lexicon).fit(instances), None, None
    )
    features = featuriser.features("hh-ch")
    assert features.rows.tolist() == [0] * 6 + [1] * 3 + [2] * 6
    assert len(set(features.keys)) == 8  # all pairs of a, b and c but (c, c)


@pytest.mark.parametrize(
    ("settings", "finding"),
    [
        ({"templates": "hw-zz"}, "no template 'hw-zz'"),
        ({"templates": "sim"}, "need vectors"),
        ({"templates": "hc4"}, "need Brown clusters"),
        ({"cost": 0}, "cost"),
    ],
)
def test_svm_refuses(settings, finding):
    with pytest.raises(InputError, match=finding):
        SVMRanker(**settings).fit(matching([0], 0))


@pytest.mark.parametrize("model", [Closest(), BackOff(), SVMRanker(templates="treebank")])
@pytest.mark.parametrize("count", [1, 50])
def test_survives_saving_and_takes_empty_input(model, count, tmp_path):
    test = quadruples(random_rows(1, 20))
    model.fit(quadruples(random_rows(0, count))).save(tmp_path / "model")
    again = read_model_file(tmp_path / "model")
    assert np.array_equal(again.predict_proba(test), model.predict_proba(test))
    assert len(again.predict(test[:0])) == 0


def test_back_off_reproduces_its_published_accuracy(data):
    model = BackOff().fit(read_data("rrr:train"), read_data("rrr:dev"))
    assert 84.1 <= model.score(read_data("rrr:test")) <= 84.5

"""A parser that is stacked on a model: what it learns from it, and when it defers."""

import pytest

import pparc
from pparc.corpus.sentence import Sentence
from pparc.parsing.deferring import DevScore
from pparc.parsing.morphology import Morphology
from pparc.text.shown import parse_as_written
from validator import errors


def columns(sentences, *names):
    return [[getattr(s, name) for name in names or ("heads", "relations")] for s in sentences]


def stacked(model, **settings):
    return pparc.Parser(
        [pparc.PPArcHook(model), pparc.StackHook(model)], order=1, threads=1, **settings
    )


@pytest.fixture(scope="module")
def model():
    return pparc.load_model("fast", threads=1)


@pytest.fixture(scope="module")
def own_trees(model, sample):
    """The model's parses, which no parser can beat."""
    decided = model.decide([s.bare() for s in sample], trees=True)
    return [s.replace(lemmas=[w.lower() for w in s.words]) for s in decided.trees]


@pytest.fixture(scope="module")
def renamed(own_trees):
    """The same in another scheme, whose labels follow from the model's."""
    return [
        Sentence(
            s.words,
            [f"t{tag[::-1]}" for tag in s.tags],
            s.heads,
            [f"r{relation[::-1]}".replace(":", "") for relation in s.relations],
            lemmas=s.lemmas,
            morphology=[f"Tag={tag}" for tag in s.tags],
        )
        for s in own_trees
    ]


@pytest.fixture(scope="module")
def mapping(model, renamed):
    return stacked(model).fit(renamed[:100])


@pytest.fixture(scope="module")
def deferring(model, own_trees):
    return stacked(model, epochs=1).fit(own_trees[:20], own_trees[20:60])


def test_the_tagger_and_labeller_learn_to_map_the_models_labels(mapping, renamed):
    test = renamed[100:]
    alone = mapping.with_hooks([]).fit(renamed[:100])
    bare = [s.bare() for s in test]

    def tagging(parser):
        pairs = zip(test, parser.parse(bare), strict=True)
        return sum(a == b for s, t in pairs for a, b in zip(s.tags, t.tags, strict=True)) / sum(
            map(len, test)
        )

    assert (
        pparc.score(test, mapping.parse(bare)).las
        > 92
        > 80
        > pparc.score(test, alone.parse(bare)).las
    )
    assert tagging(mapping) > 0.97 > tagging(alone)
    assert not mapping.dev_scores["bare"].defers and mapping.dev_scores["bare"].model_las == 0


def test_dev_scores_are_those_of_parse(model, renamed):
    dev = renamed[60:100]
    parser = stacked(model, epochs=2).fit(renamed[:60], dev)
    for kind, given in ("bare", Sentence.bare), ("tagged", Sentence.blind):
        found = pparc.score(dev, parser.parse(map(given, dev)))
        assert parser.dev_scores[kind][:2] == pytest.approx((found.uas, found.las))


def test_a_parser_that_does_not_beat_its_model_gives_the_models_trees(deferring, model, sample):
    assert deferring.dev_scores["bare"] == DevScore(100, 100, 100, 100, defers=True)
    bare, alone = [s.bare() for s in sample[60:]], pparc.load_parser("fast", threads=1)
    parsed, names = deferring.parse(bare), ("tags", "heads", "relations")
    assert columns(parsed, *names) == columns(alone.parse(bare), *names)
    assert all(s.lemmas and not errors(s) for s in parsed)
    pins = [[(0, 1)]] * len(bare)
    assert columns(deferring.parse(bare, pins)) == columns(alone.parse(bare, pins))
    assert columns(deferring.parse([Sentence([])])) == [[[], []]]


@pytest.mark.parametrize("threads", [1, 2])
def test_it_defers_for_each_kind_of_input_by_itself(deferring, sample, threads, monkeypatch):
    scores = {"bare": DevScore(0, 0), "tagged": DevScore(0, 0, defers=True)}
    monkeypatch.setattr(deferring, "dev_scores", scores)
    monkeypatch.setattr(deferring, "threads", threads)
    mixed = [s.blind() if i % 3 else s.bare() for i, s in enumerate(sample[60:90])]
    parsed = deferring.parse(mixed)
    assert columns(parsed) == columns(deferring.parse([s])[0] for s in mixed)
    assert columns(parsed[1::3]) == columns(pparc.load_parser("fast").parse(mixed[1::3]))


def test_a_small_lead_on_dev_is_not_enough():
    right, wrong = (Sentence(["a", "b"], None, heads, ["x", "x"]) for heads in ([0, 1], [2, 0]))
    gold, model = [right] * 40, [right] * 20 + [wrong] * 20
    assert DevScore.of(gold, [wrong] * 19 + [right] * 21, model) == DevScore(50, 50, 50, 50, True)
    assert DevScore.of(gold, [wrong] * 10 + [right] * 30, model) == DevScore(75, 75, 50, 50, False)


@pytest.mark.parametrize("name", ["mapping", "deferring"])
def test_a_saved_parser_gives_every_column_as_before(name, request, sample, tmp_path):
    parser, bare = request.getfixturevalue(name), [s.bare() for s in sample[100:130]]
    parser.save(tmp_path / "parser")
    loaded = pparc.load(tmp_path / "parser")
    assert loaded.parse(bare) == parser.parse(bare) and loaded.dev_scores == parser.dev_scores


def test_each_column_comes_from_the_better_source_and_suits_the_tag():
    def sentence(tags, features, lemmas=None):
        return Sentence(["a", "b", "c"], list(tags), morphology=list(features), lemmas=lemmas)

    own, opinion = sentence("NNN", "111"), sentence("NNV", "222", ["x", "y", "z"])
    chosen = Morphology().choosing([sentence("NNN", "221")], [own], [opinion])
    assert chosen.predict([own], [opinion]) == ([[]], [["2", "2", "1"]], [["x", "y", "z"]])
    chosen = Morphology().choosing([sentence("NNN", "111")], [own], [opinion])
    assert chosen.predict([own], [opinion])[1] == [["1", "1", "1"]]


def test_markup_keeps_the_lemmas_and_features_of_the_words_around_it(mapping):
    (text,) = pparc.tokenize("She ate **Soup** with a spoon.", format="markdown")
    (tree,) = parse_as_written(mapping.iter_parse, [text])
    (plain,) = mapping.parse([Sentence([word for word in text.words if word != "**"])])
    kept = [i for i, word in enumerate(tree.words) if word != "**"]
    assert len(kept) == len(tree) - 2 and tree.lemmas.count("**") == 2
    assert [tree.lemmas[i] for i in kept] == plain.lemmas
    assert [tree.morphology[i] for i in kept] == plain.morphology


def test_the_stack_names_the_models_own_tags_and_relations(own_trees, model):
    hook, agreed, words = pparc.StackHook(model), 0, 0
    for tree, rows in zip(own_trees, hook.features([s.bare() for s in own_trees]), strict=True):
        named = [(word, head, hook.feature_names[f]) for word, head, f in rows.tolist()]
        best = {word: head for word, head, name in named if name == "stack_best"}
        assert [row for row in named if "_tag_" in row[2]] == [
            (word, best[word], f"stack_tag_{tag}") for word, tag in enumerate(tree.tags, 1)
        ]
        labelled = [row[:2] for row in named if "_relation_" in row[2]]
        assert sorted(labelled) == sorted({row[:2] for row in named})
        for word, (head, relation) in enumerate(zip(tree.heads, tree.relations, strict=True), 1):
            agreed += (word, head, f"stack_relation_{relation.partition(':')[0]}") in named
            words += 1
    assert agreed > 0.97 * words  # The tree's rules change a few.
    heads_only = pparc.StackHook(model, mode="rich")
    assert heads_only.feature_names == hook.feature_names[:12]
    assert heads_only.features(own_trees[0])[:, 2].max() < 12

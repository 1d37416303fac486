import itertools
import random

import numpy as np
import pytest

from pparc.base import extension
from pparc.corpus.formats.treebank import read_treebank
from pparc.corpus.tree import DependencyTree
from trees import tree
from validator import RELATIONS, errors, random_ud_tree


def broken_rules(sentence):
    parse = DependencyTree(sentence)
    return {rule for rule, _ in parse.relation_violations() | parse.punctuation_violations()}


def relabelled(sentences, scores=None, relations=RELATIONS, forced=None):
    """By default, each word prefers the relation that it has."""
    if scores is None:
        own = np.array([r for s in sentences for r in s.relations])
        scores = (own[:, None] == np.array(relations)).astype(float)
        scores[:, relations.index("dep")] += 0.5
    heads = np.array([head for s in sentences for head in s.heads], np.int32)
    pinned = np.zeros(len(heads), bool) if forced is None else forced
    scores = scores.astype(np.float32)
    none = [[[]] * len(sentences)] * 2  # predicted features and lemmas
    return extension.models.label_trees(tuple(sentences), heads, scores, relations, pinned, *none)


def test_our_rules_are_the_validators():
    rng, seen = random.Random(0), set()

    def kinds(rules):
        return {next((k for k in ("goeswith", "leaf", "upos") if k in r), r) for r in rules}

    for sentence in (random_ud_tree(rng) for _ in range(600)):
        ours, theirs = broken_rules(sentence), set(errors(sentence))
        assert bool(ours) == bool(theirs)
        assert "goeswith" in sentence.relations or kinds(ours) == kinds(theirs), sentence
        seen |= ours
    assert len(seen) > 30


def test_a_real_treebank_is_left_as_it_is(data):
    gold = read_treebank(data / "ud" / "en_ewt-ud-dev.conllu")
    assert (
        relabelled(gold, relations=sorted({r for s in gold for r in s.relations} | {"dep"})) == gold
    )


@pytest.mark.parametrize("noise", [0.3, 100])
def test_any_tree_with_any_scores_comes_out_valid(noise):
    rng = random.Random(1)
    sentences = [random_ud_tree(rng) for _ in range(250)]
    scores = noise * np.random.default_rng(0).normal(
        size=(sum(map(len, sentences)), len(RELATIONS))
    )
    scores[:, RELATIONS.index("dep")] += 1
    for old, new in zip(sentences, relabelled(sentences, scores), strict=True):
        features = old.morphology or ["_"] * len(old)
        if ("PUNCT", "Ext") not in {(t, f[:3]) for t, f in zip(old.tags, features, strict=True)}:
            assert not errors(new), new
        assert (new.tags, new.heads.index(0)) == (old.tags, old.heads.index(0))


def test_the_relations_are_the_best_that_enumeration_finds():
    rng, relations = random.Random(2), ["root", "nsubj", "obj", "case", "obl", "flat"]
    for seed in range(40):
        sentence = random_ud_tree(rng, 4)
        sentence = sentence.replace(tags=rng.choices(["ADP", "VERB"], k=len(sentence)))
        sentence.morphology = None
        scores = np.random.default_rng(seed).normal(size=(len(sentence), len(relations)))
        valid = (
            names
            for names in itertools.product(relations, repeat=len(sentence))
            if not broken_rules(sentence.replace(relations=names))
        )
        best = max(valid, key=lambda names: np.trace(scores[:, [*map(relations.index, names)]]))
        assert relabelled([sentence], scores, relations)[0].relations == list(best)


def test_a_fixed_expression_gains_the_feature_that_makes_it_valid():
    due_to = tree("late/ADJ/0/root due/ADJ/4/case to/ADP/2/fixed rain/NOUN/1/obl")
    (new,) = relabelled([due_to])
    assert (new.relations, new.morphology) == (due_to.relations, ["_", "ExtPos=ADP", "_", "_"])


def test_a_forced_head_stays_even_under_punctuation():
    sentence = tree("go/VERB/0/root ,/PUNCT/1/punct now/ADV/2/advmod")
    assert relabelled([sentence])[0].heads == [0, 1, 1]
    assert relabelled([sentence], forced=np.array([False, False, True]))[0].heads == [0, 1, 2]


@pytest.mark.parametrize(
    "arcs", [{1: (2, "dep")}, {2: (9, "dep")}, {9: (1, "dep")}, {0: (1, "dep")}]
)
def test_arcs_that_make_no_tree_are_refused(arcs):
    with pytest.raises(ValueError, match=r"no tree|outside|no arc"):
        DependencyTree(tree("go/VERB/0/root now/ADV/1/advmod")).with_arcs(arcs)


def test_other_schemes_are_not_constrained():
    sentence = tree("a/NOUN/2/flat b/VERB/0/root c/NOUN/2/dobj")
    assert relabelled([sentence], relations=["root", "flat", "dobj", "dep"]) == [sentence]

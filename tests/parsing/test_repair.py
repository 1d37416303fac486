import copy
import itertools
import random

import pytest

import pparc
from pparc.base.errors import InputError
from pparc.corpus.attachment import Attachment
from pparc.corpus.conventions import Convention, gold_pps
from pparc.corpus.formats.treebank import format_treebank
from pparc.corpus.sentence import word_on_cycle
from pparc.parsing.repair import repair, tune_repair_weight
from trees import Scripted, random_tree, soup, tree


def prefers(head, other, probability, preposition=4, child=6):
    return [Attachment(head, preposition, child, probability, ((other, 1 - probability),))]


def arcs_changed(parse, attachments, model_heads="ud", **options):
    (new,) = repair([parse], Scripted([attachments], model_heads), **options)
    arcs = [zip(s.heads, s.relations, strict=True) for s in (parse, new)]
    return {i: b for i, (a, b) in enumerate(zip(*arcs, strict=True), 1) if a != b}


def test_the_model_must_outweigh_the_parser():
    assert arcs_changed(soup(3), prefers(2, 3, 0.74)) == {6: (2, "obl")}
    assert arcs_changed(soup(3), prefers(2, 3, 0.72)) == {}
    assert arcs_changed(soup(2), prefers(3, 2, 0.51), weight=0) == {6: (3, "nmod")}
    with pytest.raises(InputError, match="weight"):
        repair([], Scripted([]), weight=float("nan"))


@pytest.mark.parametrize(
    ("text", "model_heads", "answer", "expected"),
    [
        (  # UD v1 has no obl
            "ate/VERB/0/root soup/NOUN/1/dobj with/ADP/4/case spoons/NOUN/2/nmod",
            "ud", prefers(1, 2, 0.9, 3, 4), {4: (1, "nmod")},
        ),
        (  # spaCy
            "ate/VERB/0/ROOT soup/NOUN/1/dobj with/ADP/2/prep spoons/NOUN/3/pobj",
            "ud", prefers(1, 2, 0.9, 3, 4), {3: (1, "prep")},
        ),
        (  # CoNLL 2008
            "ate/VBD/0/ROOT soup/NN/1/OBJ with/IN/2/NMOD spoons/NNS/3/PMOD",
            "ud", prefers(1, 2, 0.9, 3, 4), {3: (1, "ADV")},
        ),
        (  # SUD's auxiliary and its verb are one head
            "a/AUX/0/root vu/VERB/1/comp:aux ça/PRON/2/comp:obj à/ADP/1/mod midi/NOUN/4/comp:obj",
            "ud", prefers(2, 3, 0.99, 4, 5), {},
        ),
        (  # and a fronted PP hangs from the auxiliary
            "à/ADP/3/udep midi/NOUN/1/comp:obj il/PRON/4/subj a/AUX/0/root mangé/VERB/4/comp:aux",
            "ud", prefers(5, 3, 0.99, 1, 2), {1: (4, "udep")},
        ),
        (  # a predicate is no attachment
            "she/PRON/2/nsubj is/AUX/0/ROOT in/ADP/2/prep Paris/PROPN/3/pobj",
            "ud", [Attachment(1, 3, 4, 1.0)], {},
        ),
        (  # nor is a conjunct
            "go/VERB/0/ROOT by/ADP/1/prep bus/NOUN/2/pobj on/ADP/2/conj foot/NOUN/4/pobj",
            "ud", [Attachment(1, 4, 5, 1.0)], {},
        ),
        (  # in UD a copula heads nothing, and a PP before it modifies the clause
            "in/ADP/2/case May/PROPN/3/nmod he/PRON/5/nsubj was/AUX/5/cop king/NOUN/0/root",
            "preposition", prefers(4, 3, 0.9, 1, 2), {2: (5, "obl")},
        ),
    ],
)  # fmt: skip
def test_repair_speaks_the_parsers_scheme(text, model_heads, answer, expected):
    assert arcs_changed(tree(text), answer, model_heads) == expected


def test_a_move_waits_for_the_one_that_undoes_its_cycle():
    parse = tree("go/VERB/0/root to/ADP/3/case A/NOUN/1/obl in/ADP/5/case B/NOUN/3/nmod")
    first, second = prefers(5, 1, 0.99, 2, 3), prefers(1, 3, 0.9, 4, 5)
    assert arcs_changed(parse, first) == {}
    assert arcs_changed(parse, first + second) == {3: (5, "nmod"), 5: (1, "obl")}


def test_a_misread_pp_is_rebuilt_only_on_request_and_when_likely():
    parse = tree("gave/VERB/0/root cups/NOUN/1/obj of/ADP/1/compound:prt tea/NOUN/1/obj")
    sure, unsure = ([Attachment(2, 3, 4, 1.0, (), chance)] for chance in (0.95, 0.6))
    assert arcs_changed(parse, sure) == arcs_changed(parse, unsure, rebuild=True) == {}
    assert arcs_changed(parse, sure, rebuild=True) == {3: (4, "case"), 4: (2, "nmod")}


@pytest.mark.parametrize("relation", ["orphan", "conj", "appos", "xcomp", "obj", "reparandum"])
@pytest.mark.parametrize("child", [5, 3])
def test_a_pp_that_is_no_attachment_is_not_rebuilt(relation, child):
    parse = tree(
        f"go/VERB/0/root Ben/PROPN/1/conj Li/PROPN/2/flat to/ADP/5/case Oslo/PROPN/2/{relation}"
    )
    assert arcs_changed(parse, [Attachment(1, 4, child, 1.0, (), 0.99)], rebuild=True) == {}


def test_gapping_comes_out_unchanged(inputs):
    parses = pparc.read_treebank(inputs / "gapping.conllu")
    repaired = repair(parses, pparc.load_model("fast"), rebuild=True, weight=0)
    assert "".join(format_treebank(repaired)) == (inputs / "gapping.conllu").read_text()


@pytest.mark.parametrize("rebuild", [False, True])
@pytest.mark.parametrize(
    ("label", "root"), [("_", "_"), ("dep", "dep"), ("dep", "root"), ("_", "ROOT")]
)
def test_an_unlabelled_tree_is_repaired_and_stays_unlabelled(label, root, rebuild):
    parse = soup(3).replace(relations=[label, root, *[label] * 5])
    assert arcs_changed(parse, prefers(2, 3, 0.9), rebuild=rebuild) == {6: (2, label)}


def test_an_unlabelled_conjunct_is_no_attachment():
    parse = tree(
        "go/VERB/0/dep by/ADP/3/dep bus/NOUN/1/dep or/CCONJ/6/dep on/ADP/6/dep foot/NOUN/3/dep"
    )
    assert arcs_changed(parse, prefers(1, 3, 0.99, 5, 6)) == {}


def at_random(rng, sentence):
    words = range(1, len(sentence) + 1)
    return [
        Attachment(rng.choice(words), word, rng.choice(words), 0.7, ((rng.choice(words), 0.3),))
        for word in words
        if sentence.tags[word - 1] == "ADP"
    ]


@pytest.mark.parametrize("rebuild", [False, True])
@pytest.mark.parametrize("heads", ["ud", "preposition"])
def test_a_tree_stays_a_tree_with_its_root(heads, rebuild):
    rng, convention = random.Random(0), Convention(heads)
    labels = ["case", "case", "obl", "nmod", "prep", "pobj", "aux", "cop", "comp:aux"]
    parses = [random_tree(rng, 30, labels) for _ in range(1200)]
    model = Scripted([at_random(rng, parse) for parse in parses])
    stream, count = repair(parses, model, convention=convention, rebuild=rebuild), 0
    for old, new in zip(parses, stream, strict=True):
        assert word_on_cycle(new.heads) is None
        assert [head == 0 for head in new.heads] == [head == 0 for head in old.heads]
        moved = {i + 1 for i in range(len(old)) if old.heads[i] != new.heads[i]}
        assert rebuild or moved <= set(map(convention.dependent, gold_pps(old, convention)))
        count += len(moved)
    assert stream.changed > 20
    assert rebuild or stream.changed == count


def test_repair_streams():
    endless = repair(itertools.repeat(soup(3)), Scripted(itertools.repeat(prefers(2, 3, 0.9))))
    assert (next(endless), endless.changed) == (soup(), 1)


def test_tuning_finds_the_weight_that_parts_good_advice_from_bad():
    model = Scripted([prefers(2, 3, 0.9), prefers(3, 2, 0.8)])
    assert tune_repair_weight([soup(), soup()], [soup(3), soup()], model) == 2.0


@pytest.mark.parametrize("heads", [[2, 3, 2, 5, 3], [2, 0, 2, 5, 99], [2, 0, 2, 5, -1]])
def test_heads_that_form_no_tree_are_refused(heads):
    parse = tree("a/PRON/2/nsubj b/VERB/0/root c/NOUN/2/obj in/ADP/5/case d/NOUN/3/nmod")
    parse.heads, model = heads, Scripted(itertools.repeat(prefers(2, 3, 0.9, 4, 5)))
    for call in (
        lambda: list(repair([parse], model)),
        lambda: tune_repair_weight([parse], [parse], model),
        lambda: pparc.audit([parse] * 9, pparc.Closest()),
        lambda: pparc.apply_audit([parse], []),
    ):
        with pytest.raises(InputError, match=r"own ancestor|HEAD is"):
            call()


def test_a_crossing_must_pay_for_itself():
    parse = tree(
        "ate/VERB/0/root soup/NOUN/1/obj with/ADP/4/case spoons/NOUN/2/nmod hot/ADJ/2/amod"
    )
    likely, sure = prefers(1, 2, 0.9, 3, 4), prefers(1, 2, 0.99, 3, 4)
    assert arcs_changed(parse, likely) == arcs_changed(parse, sure, projective=True) == {}
    assert arcs_changed(parse, sure) == {4: (1, "obl")}


def test_a_misread_pp_is_rebuilt_under_the_head_that_it_has():
    parse = tree("sat/VERB/0/root on/ADP/1/compound:prt mats/NOUN/1/obj")
    answer = [Attachment(1, 2, 3, 1.0, (), 0.95)]
    assert arcs_changed(parse, answer, rebuild=True) == {2: (3, "case"), 3: (1, "obl")}


def test_the_count_of_what_rebuilding_would_add_is_exact(sample, ranker):
    def misread(sentence):
        """Its first preposition becomes a modifier."""
        relations = " ".join(sentence.relations).replace("case", "dep", 1).split()
        return sentence.replace(relations=relations)

    parses = [*map(misread, sample)]
    narrow, wide = (repair(parses, ranker, rebuild=r, convention="ud") for r in (False, True))
    assert len(list(narrow)) == len(list(wide))
    assert narrow.rebuildable == wide.changed - narrow.changed > 20
    assert wide.rebuildable == 0


def test_the_default_weight_is_the_models_for_each_mode(sample, ranker):
    model = copy.copy(ranker)
    parses = [s.replace(relations=[r.replace("case", "dep") for r in s.relations]) for s in sample]
    for weights, rebuilds in ((1000, 0), True), ((0, 1000), False):
        model.repair_weights = weights
        assert (list(repair(parses, model, rebuild=True, convention="ud")) != parses) == rebuilds

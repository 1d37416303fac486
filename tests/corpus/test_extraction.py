import random

import numpy as np
import pytest

from pparc.base.errors import InputError
from pparc.corpus.conventions import PP, Convention, detect_convention, gold_pps
from pparc.corpus.extraction import extract, with_candidates
from pparc.corpus.formats.sources import read_data
from pparc.corpus.instances import Instances
from pparc.corpus.tags import tag_set
from trees import random_tree, soup, tree

UD, PREPOSITION = Convention("ud"), Convention("preposition")


@pytest.mark.parametrize(
    ("text", "convention", "pp"),
    [
        ("ran/VERB/0/root out/ADP/4/case of/ADP/4/case town/NOUN/1/obl", UD, (1, 2, 4)),
        ("ran/VB/0/root to/TO/3/case town/NN/1/nmod", UD, (1, 2, 3)),
        ("ran/VERB/0/ROOT out/ADP/1/prep of/ADP/2/prep town/NOUN/3/pobj", PREPOSITION, (1, 2, 4)),
        ("ran/VBD/0/ROOT to/TO/1/ADV town/NN/2/PMOD", PREPOSITION, (1, 2, 3)),
        ("ktb/VRB/0/--- fy/PRT/1/MOD byt/NOM/2/OBJ", PREPOSITION, (1, 2, 3)),
        ("ghar/NOUN/3/obl me/ADP/1/case gaya/VERB/0/root", Convention("ud", "post"), (3, 2, 1)),
    ],
)
def test_each_scheme_is_recognised(text, convention, pp):
    assert detect_convention([tree(text)]) == convention
    assert gold_pps(tree(text), convention) == [PP(*pp)]


@pytest.mark.parametrize(
    "text",
    [
        "gave/VERB/0/root up/ADP/1/compound:prt",
        "is/AUX/3/cop in/ADP/3/case town/NOUN/0/root",
        "of/ADP/2/case his/PRON/3/nmod:poss hat/NOUN/0/root",
        "left/VERB/0/ROOT after/ADP/1/prep eating/VERB/2/pcomp",
    ],
)
def test_not_every_adposition_makes_a_pp(text):
    assert gold_pps(tree(text), UD) == gold_pps(tree(text), PREPOSITION) == []


def test_tag_sets_are_named():
    names = [
        tag_set(tags.split()) for tags in ("NOUN ADP X", "NN IN SYM", "NOM PRT", "Ncms Sp", "")
    ]
    assert names == ["universal", "Penn", "CATiB", "unknown", "unknown"]


def test_unknown_tags_are_refused():
    with pytest.raises(InputError, match="fill in UPOS"):
        extract([tree("ging/VVFIN/0/root nach/APPR/3/case Hause/NE/1/obl")])


def plain_candidates(tags, pp, rule, convention):
    first, last = sorted(pp[1:])
    if rule == "paper":
        near = range(first - 10, first) if convention.side == "pre" else range(last + 1, last + 11)
        allowed = {"NOUN", "VERB"} if tags[pp.object - 1] == "NOUN" else set()
    else:
        near = [*range(first - 20, first), *range(last + 1, last + 21)]
        allowed = {"NOUN", "VERB", "ADJ", "DET"}
        allowed |= {"AUX", "ADP"} if convention.heads == "preposition" else set()
    return tuple(
        word
        for word in near
        if 0 < word <= len(tags)
        and tags[word - 1] in allowed
        and tags[word - 1 : word + 1] not in (["DET", "NOUN"], ["DET", "ADJ"])
    )


@pytest.mark.parametrize("rule", ["wide", "paper"])
@pytest.mark.parametrize("convention", [UD, PREPOSITION, Convention("ud", "post")])
def test_candidates_agree_with_a_plain_loop(rule, convention):
    rng = random.Random(0)
    sentences = [random_tree(rng, 60) for _ in range(600)]
    gold = [
        (s, pp, plain_candidates(s.tags, pp, rule, convention))
        for s in sentences
        for pp in gold_pps(s, convention)
    ]
    instances = extract(sentences, candidates=rule, convention=convention)
    assert len(instances) > 10
    assert list(instances) == [
        (s, *pp[1:], found, found.index(pp.head) if pp.head in found else -1)
        for s, pp, found in gold
        if found
    ]
    recall = np.mean([pp.head in found for _, pp, found in gold])
    assert instances.candidate_recall == pytest.approx(100 * recall)


def test_columns_index_all_the_words():
    fronted = tree("In/ADP/2/case May/PROPN/4/obl we/PRON/4/nsubj left/VERB/0/root")
    instances = extract([soup(), tree("Hi/INTJ/0/root"), fronted])
    assert instances.starts.tolist() == [0, 7, 8, 12]
    assert instances.candidates.tolist() == [0, 1, 2, 10, 11]
    assert instances.ranks.tolist() == [-3, -2, -1, 1, 2]
    assert instances.sentence_of.tolist() == [0, 2]
    assert instances.next_tags[5:9] == ["PUNCT", "", "", "PROPN"]
    assert repr(instances[-1]) == "<Instance we [left] | In May>"


def test_found_pairs_are_all_kept_and_need_no_tree():
    sentences = [tree("To/ADP/2/case sea/NOUN/0/root").blind(), soup().blind()]
    instances = with_candidates(sentences, [0, 5], [1, 7])
    assert [i.candidates for i in instances] == [(), (1, 2, 3)]
    assert not instances.labelled


def test_parts_hold_the_same_instances_as_the_whole():
    rng = random.Random(1)
    whole = extract([random_tree(rng) for _ in range(100)], convention=PREPOSITION)
    each, order = list(whole), rng.sample(range(len(whole)), 20)
    assert list(whole.select(order)) == [each[i] for i in order]
    assert list(whole[3:9]) == each[3:9]
    assert list(whole.select(whole.labels >= 0)) == [i for i in each if i.head]
    train, dev = whole.split(0.1)
    assert (len(train.sentences), len(dev.sentences)) == (90, 10)
    assert list(Instances.concatenate([train, whole[:0], dev])) == each


@pytest.mark.parametrize("sentences", [[], [tree("Hi/INTJ/0/root")]])
def test_no_pps_give_empty_instances(sentences):
    instances = extract(sentences)
    assert (len(instances), len(instances.ranks), instances.candidate_recall) == (0, 0, 0)
    assert [len(part) for part in instances.split()] == [0, 0]


@pytest.mark.parametrize(
    ("name", "convention", "count", "recall"),
    [
        ("ewt:test", UD, 1736, 99.7),
        ("sequoia:test", UD, 1399, 98.9),
        ("sequoia-sud:test", PREPOSITION, 1463, 98.9),
        ("padt:test", UD, 2567, 98.3),
        ("hindi-pud:test", Convention("ud", "post"), 1851, 96.9),
    ],
)
def test_real_treebanks(data, name, convention, count, recall):
    instances = extract(read_data(name))
    assert (instances.convention, len(instances)) == (convention, count)
    assert instances.candidate_recall > recall

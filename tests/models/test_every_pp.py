"""Prepositions that are no adpositions, and stranded ones."""

import pytest

import planted
import pparc


def including(sentence):
    words, tags = list(sentence.words), list(sentence.tags)
    words[3], tags[3] = "including", "VERB"
    return sentence.replace(words=words, tags=tags)


def stranded(verb):
    tags, relations = ["PRON", "PRON", "VERB", "ADP"], ["obl", "nsubj", "root", "case"]
    return pparc.Sentence(["what", "she", verb, "with"], tags, [3, 3, 0, 1], relations)


def as_a_verb(dish):
    return pparc.Sentence(["including", dish], ["VERB", "NOUN"], [0, 1], ["root", "obj"])


@pytest.fixture(scope="module")
def train():
    more = zip(
        map(including, planted.sentences(40, 5)),
        map(stranded, planted.VERBS * 10),
        map(as_a_verb, planted.DISHES * 10),
        planted.sentences(40),
        strict=True,
    )
    return planted.sentences(100, 1) + [sentence for group in more for sentence in group]


@pytest.mark.parametrize("make", [planted.small_ranker, pparc.HPCD])
def test_every_case_word_is_learnt(make, train, tmp_path):
    make(planted.vectors(), tagger=False, threads=1).fit(train).save(tmp_path / "model")
    test = [
        including(planted.sentence("ate", "soup", "fork", True)),
        stranded("cut"),
        as_a_verb("fish"),
    ]
    found = pparc.load(tmp_path / "model").attach(test)
    assert [[pp[1:3] for pp in pps] for pps in found] == [[(4, 6)], [(4, 1)], []]
    assert {found[1][0].head, *dict(found[1][0].alternatives)} == {2, 3}
    if make is planted.small_ranker:
        assert [pps[0].head for pps in found[:2]] == [2, 3]


def test_pp_accuracy_still_counts_adpositions_before_their_objects(train):
    assert len(pparc.extract(train)) == 140

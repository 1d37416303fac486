import pytest

from pparc import Attachment, Convention
from pparc.corpus.conventions import PP, case_pps
from pparc.text.constituents import constituents, predicates
from trees import tree

UD = Convention()


def words(sentence, extent):
    return " ".join(sentence.words[extent.first - 1 : extent.last])


@pytest.mark.parametrize(
    ("parse", "marker", "phrase"),
    [
        (
            "According/VERB/3/case to/ADP/1/fixed Al/PROPN/6/obl Roy/PROPN/3/flat ,/PUNCT/3/punct "
            "go/VERB/0/root",
            "According to",
            "According to Al Roy",
        ),
        ("go/VERB/0/root out/ADP/4/case of/ADP/4/case it/PRON/1/obl", "out of", "out of it"),
        ("What/PRON/2/obl argue/VERB/0/root about/ADP/1/case", "about", "What argue about"),
    ],
)
def test_the_marker_and_the_phrase_come_from_the_tree(parse, marker, phrase):
    sentence = tree(parse)
    (found,) = constituents([sentence], [case_pps(sentence, UD)], UD)
    assert (words(sentence, found.marker), words(sentence, found.phrase)) == (
        marker,
        phrase,
    )


def test_the_preposition_may_head_the_phrase():
    sentence = tree("go/VERB/0/root to/ADP/1/prep Bank/PROPN/2/pobj X/PROPN/3/flat now/ADV/1/mod")
    (found,) = constituents([sentence], [[PP(1, 2, 3)]], Convention("preposition"))
    assert words(sentence, found.phrase) == "to Bank X"
    assert found.relation == "prep"


def test_a_predicate_leaves_its_clause_behind():
    sentence = tree(
        "She/PRON/4/nsubj is/AUX/4/cop in/ADP/4/case Rome/PROPN/0/root today/NOUN/4/obl "
        "and/CCONJ/7/cc sings/VERB/4/conj"
    )
    (pp,) = predicates(sentence)
    (found,) = constituents([sentence], [[pp]], UD)
    assert (pp, found.relation) == ((1, 3, 4), "predicate")
    assert words(sentence, found.phrase) == "in Rome"


def test_without_a_tree_the_phrase_takes_in_amounts_and_inner_pps():
    tagged = tree(
        "sold/VERB/0/_ for/ADP/1/_ $/SYM/1/_ 2/NUM/1/_ in/ADP/1/_ cash/NOUN/1/_ "
        "on/ADP/1/_ it/PRON/1/_"
    ).replace(heads=None, relations=None)
    pps = [Attachment(1, 2, 3, 1), Attachment(3, 5, 6, 1), Attachment(1, 7, 8, 1)]
    parts = list(constituents([tagged], [pps], UD))
    assert [words(tagged, found.phrase) for found in parts] == [
        "for $ 2 in cash",
        "in cash",
        "on it",
    ]
    assert [found.relation for found in parts] == ["obl", "nmod", "obl"]

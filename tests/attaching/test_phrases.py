import pytest

from gold_rows import phrases_in, predicates_in
from pparc import Convention, in_language
from pparc.corpus.conventions import PP
from trees import tree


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
    (found,) = phrases_in(tree(parse))
    assert (found.marker, found.phrase) == (marker, phrase)


@pytest.mark.parametrize(
    ("rest", "phrase"),
    [
        ("(/PUNCT/5/punct WHO/PROPN/3/appos )/PUNCT/5/punct ./PUNCT/1/punct", "( WHO )"),
        ("(/PUNCT/5/punct yes/X/3/appos !/PUNCT/1/punct )/PUNCT/1/punct", "( yes ! )"),
        ("[/PUNCT/6/punct (/PUNCT/6/punct a/X/3/dep )/PUNCT/6/punct ]/PUNCT/6/punct", "[ ( a ) ]"),
        ("(/PUNCT/5/punct a/X/3/dep b/X/1/dep )/PUNCT/1/punct", "( a b )"),
        ('"/PUNCT/5/punct Jaws/X/3/appos "/PUNCT/5/punct "/PUNCT/1/punct', '" Jaws "'),
        ("„/PUNCT/5/punct a/X/3/dep b/X/1/dep “/PUNCT/1/punct", "„ a"),
        ("(/PUNCT/5/punct a/X/3/dep ./PUNCT/1/punct", "( a"),
    ],
)
def test_a_phrase_closes_the_brackets_that_it_opens(rest, phrase):
    (found,) = phrases_in(tree(f"work/VERB/0/root for/ADP/3/case it/PRON/1/obl {rest}"))
    assert found.phrase == f"for it {phrase}"


def test_brackets_around_a_phrase_are_no_part_of_it():
    parse = "go/VERB/0/root (/PUNCT/4/punct to/ADP/4/case it/PRON/1/obl )/PUNCT/4/punct"
    assert phrases_in(tree(parse))[0].phrase == "to it"


@pytest.mark.parametrize(
    ("start", "subject"),
    [
        (
            "Al/PROPN/6/nsubj Li/PROPN/1/flat and/CCONJ/4/cc Bo/PROPN/1/conj then/ADV/6/advmod",
            "Al Li and Bo",
        ),
        (
            '"/PUNCT/2/punct Jaws/PROPN/6/nsubj "/PUNCT/2/punct 2/NUM/2/dep ,/PUNCT/2/punct',
            '" Jaws " 2',
        ),
    ],
)
def test_the_phrases_of_subject_and_direct_object(start, subject):
    end = "met/VERB/0/root the/DET/8/det man/NOUN/6/obj in/ADP/10/case Rome/PROPN/6/obl"
    end += " you/PRON/12/nsubj saw/VERB/8/acl:relcl"
    (found,) = phrases_in(tree(f"{start} {end}"))
    assert (found.subject_phrase, found.direct_object_phrase) == (subject, "the man")


def test_an_antecedent_leaves_both_its_clauses_behind():
    (found,) = phrases_in(
        tree(
            "He/PRON/4/nsubj is/AUX/4/cop a/DET/4/det man/NOUN/0/root who/PRON/6/nsubj "
            "slept/VERB/4/acl:relcl in/ADP/8/case Rome/PROPN/6/obl"
        )
    )
    assert (found.subject_phrase, found.direct_object_phrase) == ("a man", None)


@pytest.mark.parametrize(
    ("language", "verb", "particle", "lemma"),
    [
        ("en", "give", "up", "give up"),
        ("de", "rufen", "an", "anrufen"),
        ("nl", "opbellen", "op", "opbellen"),
        ("en", "_", "up", None),
    ],
)
def test_the_lemma_of_the_head_has_its_particle(language, verb, particle, lemma):
    sentence = tree("x/VERB/0/root in/ADP/3/case days/NOUN/1/obl y/ADP/1/compound:prt")
    (sentence,) = in_language([sentence.replace(lemmas=[verb, "in", "day", particle])], language)
    (found,) = phrases_in(sentence)
    assert (found.head_lemma, found.object_lemma) == (lemma, "day")


def test_the_preposition_may_head_the_phrase():
    sentence = tree("go/VERB/0/root to/ADP/1/prep Bank/PROPN/2/pobj X/PROPN/3/flat now/ADV/1/mod")
    (found,) = phrases_in(sentence, [PP(1, 2, 3)], Convention("preposition"))
    assert (found.phrase, found.relation, found.head_lemma) == ("to Bank X", "prep", None)


def test_a_predicate_leaves_its_clause_behind():
    sentence = tree(
        "She/PRON/4/nsubj is/AUX/4/cop in/ADP/4/case Rome/PROPN/0/root today/NOUN/4/obl "
        "and/CCONJ/7/cc sings/VERB/4/conj"
    )
    (found,) = predicates_in(sentence)
    assert (found.attachment[:4], found.relation) == ((1, 3, 4, 0.5), "predicate")
    assert found.phrase == "in Rome"


def test_without_a_tree_the_phrase_takes_in_amounts_and_inner_pps():
    tagged = tree(
        "sold/VERB/0/_ for/ADP/1/_ $/SYM/1/_ 2/NUM/1/_ in/ADP/1/_ cash/NOUN/1/_ "
        "on/ADP/1/_ it/PRON/1/_"
    ).replace(heads=None, relations=None)
    rows = phrases_in(tagged, [PP(1, 2, 3), PP(3, 5, 6), PP(1, 7, 8)])
    assert [found.phrase for found in rows] == ["for $ 2 in cash", "in cash", "on it"]
    assert [found.relation for found in rows] == ["obl", "nmod", "obl"]

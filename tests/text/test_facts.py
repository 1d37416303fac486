import random

import pytest

import pparc
from plain_facts import PlainClauses
from pparc import Convention
from pparc.attaching.phrases import TABLE_COLUMNS, table_row
from pparc.corpus.conventions import PP, case_pps
from pparc.corpus.sentence import Source
from pparc.text.constituents import constituents, predicates
from trees import random_tree, tree

UD = Convention()
TAGS = {"nsubj": "NOUN", "obj": "NOUN", "iobj": "NOUN", "obl": "NOUN", "case": "ADP", "aux": "AUX"}
TAGS |= dict.fromkeys(["root", "xcomp", "ccomp", "conj", "acl", "advcl", "csubj"], "VERB")


def parsed(text):
    """From `word/head/relation` items, which name their head. Capitals and "VBN" settle tags."""
    items = [item.split("/") for item in text.split()]
    words = [item[0] for item in items]
    tags = [
        "NOUN" if word.istitle() else TAGS.get(relation.partition(":")[0], "ADV")
        for word, _, relation, *_ in items
    ]
    heads = [words.index(item[1]) + 1 if item[1] else 0 for item in items]
    fine_tags = [item[3] if item[3:] else "_" for item in items]
    return pparc.Sentence(words, tags, heads, [item[2] for item in items], fine_tags=fine_tags)


def fact_of(text):
    """Of "in Rome", which is added under the word "go"."""
    sentence = parsed(f"{text} in/Rome/case Rome/go/obl")
    (found,) = constituents([sentence], [case_pps(sentence, UD)[-1:]], UD)
    return found, [None, *sentence.words]


@pytest.mark.parametrize(
    ("text", "subject", "direct_object"),
    [
        ("Al/go/nsubj go//root Bo/go/obj", "Al", "Bo"),
        ("go//root", None, None),
        ("Al/eat/nsubj eat//root Bo/eat/obj and/go/cc go/eat/conj", "Al", None),
        ("Al/eat/nsubj eat//root and/go/cc go/eat/conj Bo/eat/obj", "Al", "Bo"),
        ("Al/try/nsubj try//root go/try/xcomp", "Al", None),
        ("Al/ask/nsubj ask//root Bo/ask/iobj go/ask/xcomp", "Bo", None),
        ("Al/promise/nsubj promise//root Bo/promise/iobj go/promise/xcomp", "Al", None),
        ("Al//root who/try/nsubj try/Al/acl:relcl go/try/xcomp", "Al", None),
        ("Al//root that/go/obj Bo/go/nsubj go/Al/acl:relcl", "Bo", "Al"),
        ("Al//root Bo/go/nsubj go/Al/acl:relcl", "Bo", "Al"),
        ("Day//root Bo/go/nsubj go/Day/acl:relcl", "Bo", None),
        ("Al//root who/say/nsubj say/Al/acl:relcl that/go/nsubj go/say/ccomp", "that", None),
        ("Plan/go/nsubj:outer is/go/cop to/go/mark go//root", None, None),
    ],
)
def test_arguments_are_shared_as_in_enhanced_ud(text, subject, direct_object):
    found, words = fact_of(text)
    assert (words[found.subject], words[found.direct_object]) == (subject, direct_object)


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("Al/go/nsubj go//root", False),
        ("did/go/aux n’t/go/advmod go//root", True),
        ("did/go/aux not/did/advmod go//root", True),
        ("no/longer/advmod longer/go/advmod go//root", True),
        ("no/Al/det Al/go/nsubj go//root", True),
        ("Nobody/go/nsubj go//root Nothing/go/obj", True),
        ("neither/Al/cc:preconj Al/go/nsubj nor/Bo/cc Bo/Al/conj go//root", True),
        ("not/go/advmod only/go/advmod go//root", False),
        ("no/go/discourse go//root", False),
        ("go//root not/Rome/advmod", True),
        ("go//root not/Rome/advmod only/Rome/advmod", False),
        ("never/try/advmod try//root go/try/xcomp", True),
        ("failed//root go/failed/xcomp", True),
        ("never/failed/advmod failed//root go/failed/xcomp", False),
        ("never/stop/advmod stop//root go/stop/xcomp", False),
        ("not/say/advmod say//root Al/go/nsubj go/say/ccomp", False),
        ("not/eat/advmod eat//root or/go/cc go/eat/conj", True),
        ("not/eat/advmod eat//root but/go/cc go/eat/conj", False),
        ("eat//root without/go/mark go/eat/advcl", True),
    ],
)
def test_negation(text, negated):
    assert fact_of(text)[0].negated is negated


@pytest.mark.parametrize(
    ("text", "passive"),
    [
        ("Al/go/nsubj:pass was/go/aux:pass go//root/VBN", True),
        ("was/born/aux:pass born//root/VBN go/born/conj/VBN", True),
        ("was/born/aux:pass born//root/VBN go/born/conj/VBD", False),
        ("has/come/aux come//root/VBN go/come/conj/VBN", False),
        ("Al//root go/Al/acl/VBN", True),
    ],
)
def test_voice(text, passive):
    assert fact_of(text)[0].passive is passive


@pytest.mark.parametrize(
    ("before", "after", "conjuncts"),
    [
        ("", "Bonn/Rome/conj and/Oslo/cc at/Oslo/case Oslo/Rome/conj", ["Bonn", "Oslo"]),
        ("", "but/Oslo/cc not/Oslo/advmod Oslo/Rome/conj", []),
        ("not/Rome/advmod", "but/Oslo/cc Oslo/Rome/conj", []),
        ("neither/Rome/cc:preconj", "nor/Oslo/cc Oslo/Rome/conj", ["Oslo"]),
    ],
)
def test_conjuncts_share_the_fact(before, after, conjuncts):
    sentence = parsed(f"go//root {before} in/Rome/case Rome/go/obl {after}")
    (found,) = constituents([sentence], [case_pps(sentence, UD)[:1]], UD)
    assert [sentence.words[word - 1] for word in found.conjuncts] == conjuncts


def test_a_pp_that_is_the_predicate_has_its_own_subject_and_negation():
    sentence = parsed("Al/Rome/nsubj is/Rome/cop not/Rome/advmod in/Rome/case Rome//root")
    (found,) = constituents([sentence], [list(predicates(sentence))], UD)
    assert (found.subject, found.negated) == (1, True)


def test_what_is_not_known_is_none():
    under_noun = parsed("no/Al/det Al//root in/Rome/case Rome/Al/nmod")
    french = parsed("Al/va/nsubj va//root pas/va/advmod à/Rome/case Rome/va/obl")
    french.source = Source(None, 1, "", language="fr")
    found = constituents([under_noun, french], [[PP(2, 3, 4)], [PP(2, 4, 5)]], UD)
    assert [part[3:] for part in found] == [(0, 0, None, None, ()), (1, 0, None, None, ())]
    other_scheme = tree("go/VERB/0/root to/ADP/1/prep Rome/PROPN/2/pobj")
    (found,) = constituents([other_scheme], [[PP(1, 2, 3)]], Convention("preposition"))
    assert found[3:] == (0, 0, None, None, None)


def test_the_native_rules_equal_their_plain_twin(sample):
    rng, sentences = random.Random(0), list(sample)
    relations = "nsubj nsubj:pass obj iobj xcomp xcomp conj conj cc acl:relcl advmod aux case obl"
    words = "not no only that who failed stop promise or but neither longer day nothing a b c d"
    for _ in range(300):
        shape = random_tree(rng, 12, relations.split())
        columns = (rng.choices(x.split(), k=len(shape)) for x in (words, "VBN VB"))
        sentences.append(shape.replace(words=next(columns), fine_tags=next(columns)))
    for sentence in sentences:
        pps = [PP(head, word, word) for word, head in enumerate(sentence.heads, 1) if head]
        plain = PlainClauses(sentence)
        for pp, found in zip(pps, constituents([sentence], [pps], UD), strict=True):
            assert (*found[3:-1], list(found.conjuncts)) == plain.fact(pp.head, pp.object)


def test_rows_carry_the_fact_with_offsets():
    text = "The police did not send the thief to Paris or Rome."
    (pp,) = pparc.attach(text, "fast")
    assert (pp.subject, pp.direct_object, pp.conjuncts) == ("police", "thief", ("Rome",))
    assert (pp.negated, pp.passive) == (True, False)
    offsets = pp.subject_offsets, pp.direct_object_offsets, *pp.conjunct_offsets
    assert [text[start:end] for start, end in offsets] == ["police", "thief", "Rome"]
    cells = dict(zip(TABLE_COLUMNS, table_row(pp), strict=True))
    assert (cells["subject_start"], cells["conjunct_offsets"]) == (4, "46:50")
    (unsure,) = pparc.attach(text, "fast", threshold=1.0)
    assert (unsure.subject, unsure.negated, unsure.conjuncts) == (None, None, ("Rome",))

import random

import pytest

import pparc
from gold_rows import phrases_in, predicates_in, table_rows
from plain_facts import PlainClauses
from pparc import Convention
from pparc.attaching.columns import TABLE_COLUMNS
from pparc.corpus.conventions import PP
from trees import random_tree, tree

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
    return phrases_in(sentence)[-1]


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
    found = fact_of(text)
    assert (found.subject, found.direct_object) == (subject, direct_object)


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
    assert fact_of(text).negated is negated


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
    assert fact_of(text).passive is passive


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
    assert list(phrases_in(sentence)[0].conjuncts) == conjuncts


def test_a_pp_that_is_the_predicate_has_its_own_subject_and_negation():
    sentence = parsed("Al/Rome/nsubj is/Rome/cop not/Rome/advmod in/Rome/case Rome//root")
    (found,) = predicates_in(sentence)
    assert (found.subject, found.negated) == ("Al", True)


def abroad(language, text):
    """The last row of a sentence whose items have their features in place of a fine tag."""
    sentence = parsed(f"{text} in/Rome/case Rome/go/obl")
    marked = sentence.replace(morphology=sentence.fine_tags, fine_tags=None)
    return phrases_in(next(pparc.in_language([marked], language)))[-1]


@pytest.mark.parametrize(
    ("language", "text", "negated", "passive"),
    [
        ("de", "go//root not/go/advmod", False, False),
        ("de", "go//root nicht/go/advmod/Polarity=Neg", True, False),
        ("de", "go//root nicht/go/advmod/Polarity=Neg nur/go/advmod", False, False),
        ("de", "kein/Zug/det/PronType=Neg Zug/go/nsubj go//root", True, False),
        ("de", "wurde/bau/aux:pass bau//root go/bau/conj/VerbForm=Part", False, True),
        ("de", "hat/bau/aux bau//root go/bau/conj/VerbForm=Part", False, False),
        ("fr", "ne/go/advmod/Polarity=Neg go//root pas/go/advmod/Polarity=Neg", True, False),
        ("fr", "ne/go/advmod/Polarity=Neg go//root qu'/Rome/advmod", False, False),
        ("fr", "ne/peut/advmod/Polarity=Neg peut//root go/peut/xcomp", True, False),
        ("fr", "Pont//root go/Pont/acl/Tense=Past|VerbForm=Part", False, True),
        ("ru", "Most//root go/Most/acl/Tense=Past|VerbForm=Part|Voice=Act", False, False),
        ("cs", "go//root/Polarity=Neg|Voice=Pass", True, True),
        ("cs", "Nemoc/go/nsubj/Polarity=Neg se/go/expl:pass go//root", False, True),
        ("fi", "ei/go/aux/Polarity=Neg go//root", True, False),
    ],
)
def test_other_languages_are_read_by_their_features(language, text, negated, passive):
    found = abroad(language, text)
    assert (found.negated, found.passive) == (negated, passive)


def test_a_feature_marks_a_relative_pronoun():
    assert abroad("de", "Mann//root der/go/nsubj/PronType=Dem,Rel go/Mann/acl").subject == "Mann"
    assert abroad("de", "Mann//root der/go/nsubj/PronType=Dem go/Mann/acl").subject == "der"


def test_what_is_not_known_is_none():
    def fact(sentence, *more):
        (pp,) = phrases_in(sentence, *more)
        return pp.subject, pp.direct_object, pp.negated, pp.passive, pp.conjuncts

    under_noun = parsed("no/Al/det Al//root in/Rome/case Rome/Al/nmod")
    assert fact(under_noun) == (None, None, None, None, ())
    without_features = parsed("Al/va/nsubj va//root pas/va/advmod à/Rome/case Rome/va/obl")
    assert fact(next(pparc.in_language([without_features], "fr"))) == ("Al", None, None, None, ())
    other_scheme = tree("go/VERB/0/root to/ADP/1/prep Rome/PROPN/2/pobj")
    assert fact(other_scheme, [PP(1, 2, 3)], Convention("preposition")) == (None,) * 5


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
        spans = [(position, position) for position in range(1, len(sentence) + 1)]
        for pp in phrases_in(sentence.replace(spans=spans), pps):
            words = pp.subject_offsets, pp.direct_object_offsets, *pp.conjunct_offsets
            subject, direct_object, *conjuncts = (at[0] if at else 0 for at in words)
            found = subject, direct_object, pp.negated, pp.passive, conjuncts
            assert found == plain.fact(pp.attachment.head, pp.attachment.object)


def test_rows_carry_the_fact_with_offsets():
    text = "The police did not send the thief to Paris or Rome."
    (pp,) = pparc.attach(text, "fast")
    assert (pp.subject, pp.direct_object, pp.conjuncts) == ("police", "thief", ("Rome",))
    assert (pp.negated, pp.passive) == (True, False)
    offsets = pp.subject_offsets, pp.direct_object_offsets, *pp.conjunct_offsets
    assert [text[start:end] for start, end in offsets] == ["police", "thief", "Rome"]
    cells = dict(zip(TABLE_COLUMNS, table_rows(text, "fast")[0], strict=True))
    assert (cells["subject_start"], cells["conjunct_offsets"]) == (4, "46:50")
    assert (pp.subject_phrase, text[slice(*pp.direct_object_phrase_offsets)]) == (
        "The police",
        "the thief",
    )
    (unsure,) = pparc.attach(text, "fast", threshold=1.0)
    assert (unsure.subject_phrase, unsure.negated, unsure.conjuncts) == (None, None, ("Rome",))

import json
import pickle
import random
import tomllib
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

pytest.importorskip("spacy")

import spacy
from spacy.tokens import Doc, DocBin

import pparc
from pparc import Attachment
from pparc.adapters.spacy import PPAttacher, make_component
from pparc.corpus.sentence import word_on_cycle
from trees import Scripted, random_tree, soup, tree

TEXT = "She ate the soup with a spoon. We met the owner of the shop in the morning."


@pytest.fixture(scope="module")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("spacy") / "model.pparc"
    model.save(path)
    return path


def pipeline(model_file):
    nlp = spacy.blank("en")
    nlp.add_pipe("pparc", config={"model": str(model_file)})
    return nlp


@pytest.fixture(scope="module")
def nlp(model_file):
    return pipeline(model_file)


def described(tokens):
    return [
        (*(t.text for t in pp[:3]), pp.probability, [(t.text, p) for t, p in pp.alternatives])
        for pp in tokens._.pps
    ]


def corrector(answers, **settings):
    component = PPAttacher(correct=True, **settings)
    component.choice.model = Scripted(answers)
    return component


def test_the_entry_point_names_the_factory():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    value = project["entry-points"]["spacy_factories"]["pparc"]
    assert EntryPoint("pparc", value, "spacy_factories").load() is make_component


def test_tokens_carry_the_models_own_answers(nlp, model, sample):
    doc = nlp(pparc.to_spacy(sample[:30], nlp.vocab))
    expected = model.attach(sample[:30])
    assert any(expected)
    for span, attachments in zip(doc.sents, expected, strict=True):
        place = {token: place for place, token in enumerate(span, 1)}.__getitem__
        assert [pp[:6] for pp in attachments] == [
            (*map(place, pp[:3]), pp[3], tuple((place(t), p) for t, p in pp[4]), pp[5])
            for pp in span._.pps
        ]
    assert [token._.pp for token in doc if token._.pp] == doc._.pps
    assert [s.heads for s in pparc.from_spacy(doc)] == [s.heads for s in sample[:30]]


def test_plain_text_is_split_and_white_space_is_ignored(nlp):
    doc = nlp(TEXT)
    assert [pp.preposition.text for pp in doc._.pps] == ["with", "of", "in"]
    assert described(doc) == [
        pp for part in TEXT.split(". ") for pp in described(nlp(part.rstrip(".") + "."))
    ]
    assert described(nlp("\n" + TEXT.replace(" ", " \n "))) == described(doc)
    assert not doc.has_annotation("SENT_START")


def test_phrases_are_spans_and_the_document_is_json(nlp, model):
    doc = nlp(TEXT)
    assert [span.text for span in doc.spans["pps"]] == [
        pp.phrase for pp in pparc.attach(doc, model)
    ]
    assert doc.spans["pps"][0].text == "with a spoon"
    exported = doc.to_json(underscore=["pps"])
    stored = json.loads(json.dumps(exported))
    assert stored == exported
    first = stored["_"]["pps"][0]
    head, preposition, child, *_ = doc._.pps[0]
    assert (first["head"], first["preposition"], first["object"]) == (head.i, 4, 6)
    assert (preposition, child, len(stored["spans"]["pps"])) == (doc[4], doc[6], 3)


def test_attach_keeps_a_documents_own_words(model):
    doc = Doc(spacy.blank("en").vocab, ["She", "ate", "\n", "with", "a", "soup-spoon", "."])
    (pp,) = pparc.attach(doc, model)
    assert (pp.object, doc.text[slice(*pp.phrase_offsets)]) == ("soup-spoon", pp.phrase)


def test_batches_give_what_single_documents_give(nlp, sample):
    texts = ["", " ", "Hello", TEXT, *(s.text for s in sample[:20])]
    singly = [described(nlp(text)) for text in texts]
    assert [described(doc) for doc in nlp.pipe(texts, batch_size=7)] == singly


def test_a_pipeline_survives_without_its_model_file(model, nlp, tmp_path):
    model.save(tmp_path / "model")
    first = pipeline(tmp_path / "model")
    first.to_disk(tmp_path / "saved")
    (tmp_path / "model").unlink()
    spacy.load(tmp_path / "saved").to_disk(tmp_path / "saved")
    from_bytes = pipeline(tmp_path / "model").from_bytes(first.to_bytes())
    for copy in spacy.load(tmp_path / "saved"), from_bytes, pickle.loads(pickle.dumps(first)):
        assert described(copy(TEXT)) == described(nlp(TEXT))


def test_a_bundled_model_is_only_named(tmp_path):
    nlp = spacy.blank("en")
    assert nlp.add_pipe("pparc").to_bytes() == b""
    nlp.to_disk(tmp_path)
    assert not any((tmp_path / "pparc").iterdir())
    assert spacy.load(tmp_path).get_pipe_config("pparc")["model"] is None


def test_phrases_follow_tokens_that_are_merged():
    nlp = spacy.blank("en")
    nlp.add_pipe("pparc", config={"model": "fast"})
    doc = nlp("Anna Maria Schmidt flew to Berlin on Monday")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
        retokenizer.merge(doc[5:7])
    for each in doc, spacy.tokens.Doc(nlp.vocab).from_bytes(doc.to_bytes()), doc.copy():
        assert [span.text for span in each.spans["pps"]] == ["to Berlin on", "Berlin on Monday"]
        assert [pp.object.text for pp in each._.pps] == ["Berlin on", "Monday"]


def test_annotations_survive_serialising_joining_cutting_and_merging(nlp):
    doc = nlp(TEXT)
    expected = described(doc)
    stored = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes())
    stored.store_user_data = True
    assert described(next(stored.get_docs(nlp.vocab))) == expected
    assert described(Doc(nlp.vocab).from_bytes(doc.to_bytes())) == expected
    assert described(Doc.from_docs([doc, doc])) == expected * 2
    assert described(doc[8:].as_doc(copy_user_data=True)) == expected[1:]
    assert described(doc[4:7].as_doc(copy_user_data=True)) == []
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[5:7])
    assert doc._.pps[0].object.text == "a spoon" and described(doc)[1:] == expected[1:]


def test_a_second_pass_forgets_the_first():
    component = corrector([[Attachment(2, 4, 6, 1.0)], []])
    doc = component(pparc.to_spacy(soup()))
    assert len(doc._.pps) == 1 and component(doc)._.pps == []


@pytest.mark.parametrize(("weight", "expected"), [(1, ("soup", "prep")), (3, ("ate", "dative"))])
def test_the_preposition_moves_and_its_label_follows(weight, expected):
    parse = tree(
        "She/PRON/2/nsubj ate/VERB/0/ROOT soup/NOUN/2/dobj for/ADP/2/dative dogs/NOUN/4/pobj"
    )
    answers = [[], [Attachment(3, 4, 5, 0.9, ((2, 0.1),))]]
    doc = corrector(answers, weight=weight)(pparc.to_spacy([parse, parse]))
    assert [(t.head.text, t.dep_) for t in (doc[3], doc[8])] == [("ate", "dative"), expected]
    assert doc[8] in doc[8].head.children and doc[9].head == doc[8]


def test_a_name_is_one_head():
    parse = tree("Ed/PROPN/2/compound Wong/PROPN/0/ROOT of/ADP/2/prep Paris/PROPN/3/pobj")
    doc = corrector([[Attachment(1, 3, 4, 0.99, ((2, 0.01),))]])(pparc.to_spacy(parse))
    assert doc[2].head.text == "Wong"


def test_the_object_moves_in_a_ud_pipeline():
    doc = corrector([[Attachment(3, 4, 6, 0.9, ((2, 0.1),))]])(pparc.to_spacy(soup(2)))
    assert (doc[5].head.text, doc[5].dep_, doc[3].head.text) == ("soup", "nmod", "spoon")


def test_wild_answers_leave_trees_with_the_same_roots():
    rng = random.Random(0)
    parses = [random_tree(rng, 12, ["prep"]) for _ in range(150)]
    parses = [
        s.replace(words=["word"] * len(s), tags=rng.choices(["ADP", "NOUN"], k=len(s)))
        for s in parses
    ]
    answers = [
        [Attachment(rng.randint(1, len(s)), i, i, 1.0) for i in range(1, len(s) + 1)]
        for s in parses
    ]
    docs = corrector(answers, convention="preposition").pipe(map(pparc.to_spacy, parses))
    moved = 0
    for before, doc in zip(parses, docs, strict=True):
        (after,) = pparc.from_spacy(doc)
        assert word_on_cycle(after.heads) is None
        assert [head == 0 for head in after.heads] == [head == 0 for head in before.heads]
        moved += after.heads != before.heads
    assert moved > 5


def test_correcting_needs_a_parse(nlp, model):
    with pytest.raises(pparc.InputError, match="after the parser"):
        list(PPAttacher(model, correct=True).pipe([nlp.make_doc(TEXT)]))


def test_the_example_prints_attachments(example, model_file):
    assert "<- with spoon (" in example("spacy_pipeline.py", "blank:en", model_file)


def test_the_rest_of_the_fact_is_tokens_that_survive_saving():
    nlp = spacy.blank("en")
    nlp.add_pipe("pparc", config={"model": "fast"})
    doc = nlp("Hello.\n\nThe police did not send the thief to Paris or Rome.")
    for copy in doc, Doc(nlp.vocab).from_bytes(doc.to_bytes()):
        pp = copy[-5]._.pp
        words = pp.subject, pp.direct_object, *pp.conjuncts
        assert [token.text for token in words] == ["police", "thief", "Rome"]
        assert (pp.negated, pp.passive) == (True, False)
    assert doc.to_json(underscore=["pps"])["_"]["pps"][0]["conjuncts"] == [len(doc) - 2]

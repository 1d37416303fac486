import pytest

from pparc.corpus.formats.interchange import from_conllu, from_spacy, to_conllu, to_spacy
from pparc.corpus.sentence import Sentence
from pparc.text.tokenising.tokenizer import tokenize
from trees import soup, tree


def test_token_lists_round_trip():
    tokens = to_conllu(soup())
    assert (tokens[5]["form"], tokens[5]["head"]) == ("spoon", 2)
    tokens.metadata["sent_id"] = "s1"
    assert (from_conllu(tokens), from_conllu(tokens).sent_id) == (soup(), "s1")


def test_spacy_documents_round_trip():
    pytest.importorskip("spacy")
    sentences = [tree("Hi/INTJ/0/ROOT !/PUNCT/1/punct"), tree("We/PRON/2/nsubj go/VERB/0/ROOT")]
    sentences[0] = sentences[0].with_misc({1: {"SpaceAfter": "No"}})
    doc = to_spacy(sentences)
    assert (doc.text, doc[2].head.text) == ("Hi! We go ", "go")
    assert from_spacy(doc) == sentences
    bare = [Sentence(["a", "b"]), Sentence(["c"], ["NN"], fine_tags=["NN"])]
    assert from_spacy(to_spacy(bare)) == bare


def test_a_multiword_token_is_not_pulled_apart():
    pytest.importorskip("spacy")
    assert to_spacy(tokenize("It isn't Jo's, is it?")).text == "It isn't Jo's, is it? "

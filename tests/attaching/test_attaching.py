import copy
import itertools
from types import SimpleNamespace

import pytest

import pparc
from pparc.attaching.texts import iter_phrases
from pparc.loading.model_choice import ModelChoice
from pparc.text.shown import parse_as_written

TEXT = "- 🎉 We sold the **house** to the Bank of\nEngland. She is in Rome."


def test_rows_hold_whole_phrases_at_true_offsets():
    outer, inner = phrases = pparc.attach(TEXT, "fast")
    assert (outer.phrase, inner.phrase) == ("to the Bank of\nEngland", "of\nEngland")
    assert TEXT[slice(*outer.phrase_offsets)] == outer.phrase
    assert TEXT[slice(*outer.sentence_offsets)] == TEXT.partition(" She")[0]
    assert (inner.marker, inner.relation, inner.head_tag) == ("of", "nmod", "PROPN")
    assert "  to the Bank of England -> " in str(phrases)
    assert phrases.to_html().count('class="word phrase') == 5 + 2


def test_predicates_are_listed_on_request():
    last = pparc.attach(TEXT, "fast", predicates=True)[-1]
    assert (last.head, last.phrase, last.relation) == ("She", "in Rome", "predicate")
    assert (last.sentence_index, last.probability > 0.5) == (1, True)


def test_what_is_no_word_is_no_preposition_or_object():
    rows = pparc.attach("I went with 🎉 to ▶ . Look at :) and in -- , ▶ the end", "fast")
    assert all(pp.preposition.isalpha() and pp.object.isalpha() for pp in rows)


def test_many_texts_give_what_each_gives_alone(sample, monkeypatch):
    monkeypatch.setattr("pparc.attaching.texts.BATCH_WORDS", 50)
    texts = ["", TEXT, *(sentence.text for sentence in sample[:20])]
    assert list(pparc.attach_many(texts, "fast")) == [pparc.attach(text, "fast") for text in texts]
    assert next(pparc.attach_many(itertools.repeat(""), "fast")) == []
    with pytest.warns(pparc.PparcWarning, match="index 1"):
        assert [len(pps) for pps in pparc.attach_many([TEXT, None, TEXT], "fast")] == [2, 0, 2]
    with pytest.raises(pparc.InputError, match="attach_many"):
        pparc.attach_many(TEXT)


def test_two_threads_give_the_same_rows_and_all_those_before_an_error(ranker, sample, monkeypatch):
    def texts():
        yield from (sentence.text for sentence in sample[:60])

    def ends_badly():
        yield from pparc.tokenize("\n\n".join(texts()))
        raise pparc.InputError("the disk is gone")

    for module in "texts", "rows":
        monkeypatch.setattr(f"pparc.attaching.{module}.BATCH_WORDS", 1)
    one, two = (copy.copy(ranker).set_params(threads=count) for count in (1, 2))
    assert list(pparc.attach_many(texts(), two)) == list(pparc.attach_many(texts(), one))
    rows = []
    with pytest.raises(pparc.InputError, match="disk"):
        rows.extend(iter_phrases(ModelChoice(two), ends_badly()))
    assert [pp.phrase for pp in rows] == [
        pp.phrase for pp in pparc.attach("\n\n".join(texts()), one)
    ]


def test_a_stanza_document_is_taken_as_it_is():
    def token(text, start):
        word = SimpleNamespace(text=text, upos=None, xpos=None, lemma=None, feats=None)
        return SimpleNamespace(text=text, start_char=start, words=[word])

    tokens = [token("Go", 0), token("to", 3), token("New York", 6)]
    sentence = SimpleNamespace(tokens=tokens, words=[t.words[0] for t in tokens])
    document = SimpleNamespace(text="Go to New York", sentences=[sentence], iter_tokens=None)
    (pp,) = pparc.attach(document, "fast")
    assert (pp.object, pp.object_offsets, pp.phrase) == ("New York", (6, 14), "to New York")


def test_a_parse_gets_its_markup_back():
    parser = pparc.load_parser("fast")
    (marked,) = parse_as_written(
        parser.iter_parse, pparc.tokenize("- The **cat** \ufb02ed.", format="markdown")
    )
    assert marked.words == ["-", "The", "**", "cat", "**", "\ufb02ed", "."]
    assert (marked.heads, marked.relations[0]) == ([4, 4, 4, 6, 6, 0, 6], "punct")


def test_the_measure_from_text_agrees_with_a_plain_count(sample):
    gold, right, rows, wanted = sample[:60], 0, 0, 0
    for sentence in gold:
        assert pparc.tokenize(sentence.text)[0].words == sentence.words
        objects = {
            h for h, r in zip(sentence.heads, sentence.relations, strict=True) if r == "case"
        }
        wanted += sum(sentence.relations[noun - 1] in ("obl", "nmod") for noun in objects)
        for head, _, noun, *_ in (pp.attachment for pp in pparc.attach(sentence.text, "fast")):
            rows, right = rows + 1, right + (noun in objects and sentence.heads[noun - 1] == head)
    result = pparc.evaluate_from_text("fast", gold)
    assert 0 < right < rows and (result.rows, result.gold_pps) == (rows, wanted)
    assert (result.precision, result.recall) == (100 * right / rows, 100 * right / wanted)
    with pytest.raises(pparc.InputError, match="no `# text`"):
        pparc.evaluate_from_text("fast", [gold[0].replace(source=None)])


def test_rows_keep_the_runner_up_and_every_head_that_is_not_negligible(sample):
    model, n_dropped = pparc.load_model("fast"), 0
    for rows in pparc.attach_many([sentence.text for sentence in sample[:100]], model):
        for row in rows:
            (pps,) = model.attach([pparc.Sentence(row.sentence.words)])
            others = next(pp for pp in pps if pp.object == row.attachment.object).alternatives
            wanted = [p for rank, (_, p) in enumerate(others) if rank == 0 or p >= 0.001]
            assert [other.probability for other in row.alternatives] == wanted
            n_dropped += len(others) - len(wanted)
    assert n_dropped > 100
